"""Say in plain words what the C2PA library's report on a manifest store proves, and what it only claims."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from framewitness.errors import printable
from framewitness.records import Provenance

Json = dict[str, Any]

ALTERED_INGREDIENTS = "Altered ingredients"
"""The label of the detail that is there only if the file was made from tampered material."""
MAX_DETAIL_LENGTH = 500
"""Characters. The signer chooses these texts, and must not be able to fill a page with them."""
_AI_SOURCE_TYPES = ("trainedalgorithmicmedia", "trainedalgorithmicdata", "compositesynthetic")
"""Endings of the IPTC and C2PA digital source types that declare generative AI, alone or in a composite."""
_CAUSES = {
    "signingCredential.expired": "the signer's certificate has expired, and no trusted time stamp shows that it was "
    "in force at signing",
    "claimSignature.outsideValidity": "they were signed when the signer's certificate was not in force",
    "signingCredential.ocsp.revoked": "the signer's certificate was revoked",
    "signingCredential.invalid": "the signer's certificate is not fit for signing them",
    "algorithm.unsupported": "they use an algorithm that is not supported",
    "timeStamp": "their time stamp is not trusted",
    "assertion.action": "their list of actions is malformed",
    "assertion.dataHash": "their hash does not cover the file in the way that C2PA requires",
    "assertion.boxesHash": "their hash does not cover the file in the way that C2PA requires",
    "assertion.bmffHash": "their hash does not cover the file in the way that C2PA requires",
    "claimSignature": "their signature could not be read",
    "": "they do not follow the C2PA specification",
}
"""Why a check failed, by the start of its status code. The first entry that matches a failure is given."""
_CONTENT_HASHES = {"assertion.dataHash.mismatch", "assertion.boxesHash.mismatch"}
_INGREDIENT_HASHES = {
    "ingredient.manifest.mismatch",
    "ingredient.hashedURI.mismatch",
    "ingredient.claimSignature.mismatch",
}
_OTHER_HASHES = {
    "assertion.bmffHash.mismatch",
    "assertion.collectionHash.mismatch",
    "assertion.hashedURI.mismatch",
    "hashedURI.mismatch",
}
_UNREADABLE_SIGNATURE = ("unsupported signature format", "unsupported or missing Cose", "could not parse signature")
"""How the library explains a signature that it never compared. It reports a mismatch for those as well."""


def unconfirmed(cause: str, library_message: str = "") -> Provenance:
    """Credentials that are there, but that could not be read at all."""
    return Provenance("unreadable", _not_confirmed(cause), False, _details({"Cause": library_message}))


def describe_store(store: Json, sidecar: str | None = None) -> Provenance:
    """Sum up the library's JSON. `sidecar` names the file that held the store, if it was not embedded."""
    manifests = store.get("manifests", {})
    active = manifests.get(store.get("active_manifest"), {})
    results = store.get("validation_results", {})
    own_failures = results.get("activeManifest", {}).get("failure", [])
    # Failures in ingredients that their signer did not record at the time, by the URI of the ingredient's assertion.
    new_failures = {
        delta["ingredientAssertionURI"]: delta["validationDeltas"]["failure"]
        for delta in results.get("ingredientDeltas", [])
    }
    failures = [
        failure
        for failure in own_failures + [each for group in new_failures.values() for each in group]
        if failure["code"] != "signingCredential.untrusted"
    ]
    passed = {
        check["code"]: check.get("explanation", "") for check in results.get("activeManifest", {}).get("success", [])
    }
    signature = active.get("signature_info", {})
    signer = _clipped(signature.get("issuer") or signature.get("common_name") or "an unnamed signer")

    status: Literal["valid", "altered", "unreadable"]
    if _shows_alteration(own_failures) or any(failure["code"] in _INGREDIENT_HASHES for failure in failures):
        status, summary = "altered", _altered(sidecar)
    elif store.get("validation_state") not in ("Valid", "Trusted"):
        status, summary = "unreadable", _not_confirmed(_cause(failures, own_failures))
    else:
        status, summary = "valid", "Content Credentials are valid: the file is as it was signed."
    trusted = status == "valid" and "signingCredential.trusted" in passed
    if trusted:
        summary += f" The signer, {signer}, is confirmed by the trust list."
    elif status == "valid":
        summary += " Who signed it is not confirmed: anyone can put any name in a certificate."

    tampered = list(_tampered_ingredients(manifests, new_failures))
    if tampered:
        summary += " It was made from material whose own credentials show that it was altered after signing."
    declares_ai = _declares_ai([[m.get("assertions"), m.get("ingredients")] for m in manifests.values()])
    if declares_ai:
        summary = f"The file declares that it was made with generative AI. {summary}"

    # The library calls any time stamp on a version 1 claim trusted, without looking at who made it.
    time_confirmed = trusted and not passed.get("timeStamp.trusted", "legacy").startswith("legacy")
    tools = [info.get("name", "") for info in active.get("claim_generator_info", [])]
    details = {
        "Signed by" if trusted else "Claimed signer (not confirmed)": signer,
        "Signed at" if time_confirmed else "Claimed time (not confirmed)": signature.get("time"),
        "Says it was made with": active.get("claim_generator") or _listed(tools),
        "Actions": _listed(_actions(manifests)),
        ALTERED_INGREDIENTS: _listed(tampered),
        "Credentials read from": sidecar,
        "Checks failed": _listed(failure["code"] for failure in failures),
    }
    return Provenance(status, summary, declares_ai, _details(details))


def _altered(sidecar: str | None) -> str:
    if sidecar:
        return (
            f"The Content Credentials in {_clipped(sidecar)} do not match: the file or the credentials were altered "
            "after signing, or they belong to another file."
        )
    return "Content Credentials do not match: the file or the credentials were altered after signing."


def _not_confirmed(cause: str) -> str:
    return printable(f"Content Credentials could not be confirmed: {cause}.")


def _cause(failures: list[Json], own_failures: list[Json]) -> str:
    own = [failure for failure in failures if failure in own_failures]
    codes = [failure["code"] for failure in own or failures] or [""]
    cause = next(words for start, words in _CAUSES.items() if any(code.startswith(start) for code in codes))
    return cause if own or not failures else "the credentials of an ingredient fail their checks"


def _shows_alteration(failures: list[Json]) -> bool:
    """Whether a hash or a signature was computed and differs. The library also says "mismatch" where it was not."""
    codes = {failure["code"] for failure in failures}
    explained = [(failure["code"], failure.get("explanation", "")) for failure in failures]
    if codes & (_OTHER_HASHES | _INGREDIENT_HASHES):
        return True
    if any(code in _CONTENT_HASHES and "Hashes do not match" in words for code, words in explained):
        return True
    compared = not any(words.startswith(_UNREADABLE_SIGNATURE) for _, words in explained)
    return "claimSignature.mismatch" in codes and compared


def _tampered_ingredients(manifests: Json, new_failures: dict[str, list[Json]]) -> Iterator[str]:
    """The titles of ingredients, at any depth, that failed a hash when they were taken in or that fail one now."""
    for label, manifest in manifests.items():
        for ingredient in manifest.get("ingredients", []):
            recorded = ingredient.get("validation_results", {}).get("activeManifest", {}).get("failure", [])
            # Version 1 and 2 ingredients record a flat list, in which a hash's failure may have no explanation.
            recorded = recorded or ingredient.get("validation_status", [])
            recorded = [{"explanation": "Hashes do not match", **failure} for failure in recorded]
            uri = f"self#jumbf=/c2pa/{label}/c2pa.assertions/{ingredient.get('label')}"
            if _shows_alteration(recorded) or _shows_alteration(new_failures.get(uri, [])):
                yield ingredient.get("title") or "untitled"


def _declares_ai(value: Any, is_source_type: bool = False) -> bool:
    """Looks at every depth, because actions, their templates, ingredients and metadata can each name a source type."""
    if isinstance(value, dict):
        return any(
            _declares_ai(item, is_source_type or key.lower().replace("_", "").endswith("digitalsourcetype"))
            for key, item in value.items()
        )
    if isinstance(value, list):
        return any(_declares_ai(item, is_source_type) for item in value)
    return is_source_type and str(value).strip().lower().endswith(_AI_SOURCE_TYPES)


def _actions(manifests: Json) -> list[str]:
    """The library lists manifests in no fixed order, so they are taken in the order of their labels."""
    return [
        str(action.get("action", "")).removeprefix("c2pa.")
        for _, manifest in sorted(manifests.items())
        for assertion in manifest.get("assertions", [])
        if assertion.get("label", "").removesuffix(".v2") == "c2pa.actions"
        for action in assertion.get("data", {}).get("actions", [])
    ]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def _clipped(text: object) -> str:
    """On one line, so that a signer's text cannot pose as a further line of ours."""
    return printable(" ".join(str(text).split()))[:MAX_DETAIL_LENGTH]


def _details(values: Json) -> dict[str, str]:
    return {name: _clipped(value) for name, value in values.items() if value}
