"""Look inside case files, and alter them."""

import hashlib
import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from framewitness.case import signing

FIXTURES = Path(__file__).parent / "fixtures"


def plain(value):
    """Every field of every record, in a form that `==` compares. A field that the format forgets shows up here."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.name != "recorded"}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def contents(case):
    return plain(case.state), case.log, case.verdict, case.default_verdict


def members(path):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def rewrite(path, files, reseal=False):
    """With `reseal`, as a forger who puts every hash right would."""
    if reseal:
        manifest = json.loads(files["manifest.json"])
        listed = files.keys() - {"manifest.json", "seal.json"}
        manifest["members"] = {name: hashlib.sha256(files[name]).hexdigest() for name in listed}
        text, signature = json.dumps(manifest).encode(), json.loads(files["seal.json"])["signature"]
        files = {
            **files,
            "manifest.json": text,
            "seal.json": signing.seal_of(hashlib.sha256(text).hexdigest(), signature),
        }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return path


def edited(files, change):
    manifest = json.loads(files["manifest.json"])
    change(manifest)
    return {**files, "manifest.json": json.dumps(manifest).encode()}
