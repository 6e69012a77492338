"""The commands that train, calibrate and measure."""

import json
from argparse import Namespace, _SubParsersAction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from framewitness.cli.analysis import add_analysis_options
from framewitness.cli.output import harmless

if TYPE_CHECKING:
    from framewitness.lab.manifest import Clip


def add_commands(commands: _SubParsersAction) -> None:
    evaluator = commands.add_parser("evaluate", help="measure accuracy on labelled clips")
    trainer = commands.add_parser("train", help="make a weight file from a recipe")
    calibrator = commands.add_parser("calibrate", help="fit the verdict to labelled clips")
    trainer.add_argument(
        "recipe", metavar="RECIPE", help="swift, keen, temporal, spectrum, sync, likeness, or a TOML file"
    )
    for parser, run, split in (evaluator, evaluate, "all"), (trainer, train, "train"), (calibrator, calibrate, "val"):
        parser.add_argument("manifest", type=Path, metavar="MANIFEST.csv", help="or a folder with real/ and fake/")
        parser.add_argument("--split", metavar="NAME", help=f"default: {split}")
        parser.set_defaults(run=run)
    evaluator.add_argument("--json", action="store_true")
    evaluator.add_argument("--plots", type=Path, metavar="FILE.png", help="draw the ROC and calibration curves")
    add_analysis_options(evaluator)
    trainer.add_argument("--crops", type=Path, metavar="FOLDER", help="face crops laid out like DFDC's")
    trainer.add_argument("--out", type=Path, metavar="FILE.safetensors", required=True)
    calibrator.add_argument("--out", type=Path, metavar="FILE.json", required=True)
    calibrator.add_argument(
        "--measure", action="append", default=[], metavar="SPLIT", help="record this split's error rates for reports"
    )


def _clips(options: Namespace, usual: str | None = None) -> list["Clip"]:
    """A manifest without splits is used whole."""
    from framewitness.lab.manifest import read_manifest, require_files

    clips = read_manifest(options.manifest, options.split)
    if options.split is None and usual and any(clip.split for clip in clips):
        clips = read_manifest(options.manifest, usual)
    require_files(clips)
    return clips


def train(options: Namespace) -> None:
    from framewitness.lab.recipe import read_recipe

    recipe, clips = read_recipe(options.recipe), _clips(options, "train")
    from framewitness.lab.train import train

    train(recipe, clips, options.out, options.crops)


def calibrate(options: Namespace) -> None:
    from framewitness.fusion.calibration import save_calibrations
    from framewitness.fusion.wording import trust
    from framewitness.lab.analyses import analyse_all
    from framewitness.lab.calibrate import UNCALIBRATED, calibrate, for_calibration
    from framewitness.lab.error_rates import with_error_rates
    from framewitness.lab.manifest import read_manifest
    from framewitness.records import Options
    from framewitness.storage import check_outputs

    clips = for_calibration(_clips(options, "val"))
    held_out = {split: read_manifest(options.manifest, split) for split in options.measure}
    check_outputs([options.out], [options.manifest, *(clip.path for clip in clips)])
    calibrations = calibrate(clips, analyse_all(clips, Options(), UNCALIBRATED))
    measured = {split: (listed, analyse_all(listed, Options(), calibrations[0])) for split, listed in held_out.items()}
    calibrations[0] = with_error_rates(calibrations[0], measured)
    save_calibrations(calibrations, options.out)
    print(calibrations[0].basis)
    for name in calibrations[0].skill:
        print(f"{name:9} {trust(calibrations[0], name)}")


def evaluate(options: Namespace) -> None:
    from framewitness.fusion.calibration import load_calibration
    from framewitness.lab.analyses import analyse_all
    from framewitness.lab.evaluate import evaluate
    from framewitness.pipeline.run import model_digests
    from framewitness.records import Options
    from framewitness.storage import check_outputs

    clips, models = _clips(options), tuple(options.model)
    check_outputs([options.plots] if options.plots else [], [options.manifest, *(clip.path for clip in clips)])
    calibration = load_calibration(model_digests(models), options.calibration)
    results = evaluate(clips, analyse_all(clips, Options(options.depth, models), calibration))
    print(json.dumps(results) if options.json else harmless(evaluation_text(results)))
    if options.plots:
        from framewitness.lab.curves import write_curves

        write_curves(results, options.plots)


def _number(value: float | None) -> str:
    return "     -" if value is None else f"{value:6.3f}"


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
    return "\n".join([*lines, "", f"AUC of shortcuts alone: {shortcuts}"])
