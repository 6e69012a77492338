"""The results of `evaluate` as text."""

from typing import Any


def _number(value: float | None) -> str:
    return "     -" if value is None else f"{value:6.3f}"


def _joined_lines(joined: dict[str, Any]) -> list[str]:
    among = joined["fake_among_others"] or {}
    shares = {
        "Flagged share of a caught fake": joined["share_of_a_fake_flagged"],
        "Caught fakes of 10 s that stay caught among 10 real people": among.get("kept"),
        "Those that rank first": among.get("ranked_first"),
        "Real ten-minute compilations accused": joined["compilations_accused"],
    }
    return [
        f"Two-second splices of caught fakes located: {joined['splices_located']} of {joined['splices']}",
        *(f"{title}: {share:.0%}" for title, share in shares.items() if share is not None),
    ]


def evaluation_text(results: dict[str, Any]) -> str:
    def row(name: str, group: dict[str, Any]) -> str:
        calls = "  ".join("/".join(map(str, counts.values())).rjust(13) for counts in group["outcomes"].values())
        figures = " ".join(_number(group[key]) for key in ("auc", "eer", "cllr"))
        return f"{name[:28]:28} {group['real']:5} {group['fake']:5} {figures}  {calls}"

    interval = " (95% by person: {:.3f} to {:.3f})".format(*results["auc_interval"]) if results["auc_interval"] else ""
    lines = [
        f"Video AUC {_number(results['auc']).strip()}{interval} on {results['clips']} clips",
        "Outcomes are counted as signs / no signs / inconclusive / not assessed.",
        "",
        f"{'':28} {'real':>5} {'fake':>5} {'AUC':>6} {'EER':>6} {'Cllr':>6}  {'real clips':>13}  {'fakes':>13}",
        row("all", results),
        *(row(f"{by} {name}", group) for by, groups in results["by"].items() for name, group in groups.items()),
        "",
        f"{'modality':10} {'clips':>5} {'raw AUC':>8}   alone: AUC   Cllr   without: AUC   Cllr",
    ]
    for name, each in results["modalities"].items():
        alone, without = (f"{_number(each[key]['auc'])} {_number(each[key]['cllr'])}" for key in ("alone", "without"))
        lines.append(f"{name:10} {each['measured']:5} {_number(each['raw_auc']):>8} {alone:>19} {without:>21}")
    shortcuts = ", ".join(f"{name} {_number(value).strip()}" for name, value in results["shortcut_auc"].items())
    models = ", ".join(f"{name} {_number(value).strip()}" for name, value in results["model_auc"].items())
    lines += ["", f"AUC of each detector's raw score: {models}", f"AUC of shortcuts alone: {shortcuts}"]
    if "edits" in results:
        lines += ["", f"{'edit':12} {'AUC':>6} {'AUC lost':>9}  real clips accused  fakes caught  fakes cleared"]
    for name, each in results.get("edits", {}).items():
        counts = f"{each['real_accused']:18}  {each['fakes_caught']:12}  {each['fakes_cleared']:13}"
        lines.append(f"{name:12} {_number(each['auc'])} {each['auc_lost']:9.3f}  {counts}")
    if "joined" in results:
        lines += ["", *_joined_lines(results["joined"])]
    if "corruptions" in results:
        lines += ["", f"{'corruption':12} {'AUC by severity':>20} {'AUC lost':>9}  real clips accused  further"]
    for name, each in results.get("corruptions", {}).items():
        aucs = " ".join(_number(row["auc"]) for row in each["severities"])
        accused = " / ".join(str(row["real_accused"]) for row in each["severities"])
        lines.append(f"{name:12} {aucs} {each['auc_lost']:9.3f}  {accused:>18}  {each['further_accused']:7.1f}")
    return "\n".join([*lines, *results["caveats"]])
