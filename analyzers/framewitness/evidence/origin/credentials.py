"""C2PA Content Credentials, checked without the network."""

import json
from pathlib import Path
from typing import Any

from framewitness.records import Provenance

_OFFLINE = {"verify": {"remote_manifest_fetch": False, "ocsp_fetch": False}}
_AI_SOURCES = ("trainedalgorithmicmedia", "compositesynthetic")
"""Endings of the IPTC digital source types that declare generated content."""
_ABSENT = Provenance("absent", "No Content Credentials. Most files have none, so this says nothing.")


def _kind(head: bytes) -> str | None:
    if head[4:8] == b"ftyp":
        return "video/mp4"
    if head[:4] == b"RIFF":
        return {b"AVI ": "video/avi", b"WEBP": "image/webp"}.get(head[8:12])
    starts = {b"\xff\xd8": "image/jpeg", b"\x89P": "image/png", b"GI": "image/gif", b"II": "image/tiff"}
    return starts.get(head[:2])


def provenance_of(path: Path) -> Provenance:
    import c2pa

    with path.open("rb") as file:
        kind = _kind(file.read(12))
        if kind is None:
            return _ABSENT
        file.seek(0)
        try:
            with c2pa.Context.from_dict(_OFFLINE) as context, c2pa.Reader(kind, file, context=context) as reader:
                return interpret(json.loads(reader.json()))
        except c2pa.C2paError.ManifestNotFound:
            return _ABSENT
        except c2pa.C2paError as error:
            if "remote" in str(error).lower():
                return Provenance(
                    "remote", "The file points to Content Credentials kept online; they were not fetched."
                )
            return Provenance("unreadable", "Content Credentials could not be checked.", False, {"Cause": str(error)})


def interpret(store: dict[str, Any]) -> Provenance:
    """Sum up a manifest store as the C2PA library reports it."""
    manifests = store.get("manifests", {})
    active = manifests.get(store.get("active_manifest"), {})
    actions = [
        action
        for manifest in manifests.values()
        for assertion in manifest.get("assertions", [])
        if assertion.get("label", "").startswith("c2pa.actions")
        for action in assertion.get("data", {}).get("actions", [])
    ]
    declares_ai = any(str(action.get("digitalSourceType", "")).lower().endswith(_AI_SOURCES) for action in actions)
    signature = active.get("signature_info", {})
    tools = [info.get("name", "") for info in active.get("claim_generator_info", [])]
    details = {
        "Signed by": signature.get("issuer") or signature.get("common_name"),
        "Signed at": signature.get("time"),
        "Made with": active.get("claim_generator") or ", ".join(tools),
        "Actions": ", ".join(dict.fromkeys(str(action.get("action", "")).removeprefix("c2pa.") for action in actions)),
        "Checks failed": ", ".join(dict.fromkeys(item["code"] for item in store.get("validation_status", []))),
    }
    state = store.get("validation_state")
    summary = {
        "Trusted": "Content Credentials are valid.",
        "Valid": "Content Credentials are valid: the file is as it was signed. Who signed it is not confirmed.",
    }.get(str(state), "Content Credentials fail their checks: the file or the credentials were altered after signing.")
    if declares_ai:
        summary = f"The file declares that it was made with generative AI. {summary}"
    kept = {name: str(value)[:500] for name, value in details.items() if value}
    return Provenance("valid" if state in ("Valid", "Trusted") else "altered", summary, declares_ai, kept)
