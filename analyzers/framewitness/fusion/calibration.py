"""Read and write calibrations."""

import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from framewitness.errors import FramewitnessError
from framewitness.records import Calibration
from framewitness.storage import data_folder, replacing, replacing_internal

SHIPPED = Path(str(files("framewitness_resources") / "calibration.json"))
_FILE = TypeAdapter(list[Calibration])


def subset_key(modalities: list[str]) -> str:
    return "+".join(sorted(modalities))


def own_calibrations() -> list[Path]:
    """Those that `calibrate` has kept for installed models, the newest first."""
    return sorted(data_folder("calibrations").glob("*.json"), key=lambda path: -path.stat().st_mtime)


def find_calibration(models: dict[str, str], paths: Sequence[Path]) -> Calibration | None:
    """The first calibration that was fitted on exactly these weight files."""
    for path in paths:
        try:
            calibrations = _FILE.validate_json(path.read_bytes())
        except ValidationError as error:
            raise FramewitnessError(f"{path} is not a calibration written by `framewitness calibrate`.") from error
        for calibration in calibrations:
            if calibration.models == models:
                return calibration
    return None


def save_calibrations(calibrations: list[Calibration], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(_as_json(calibrations))


def keep_calibrations(calibrations: list[Calibration]) -> None:
    """Keep them where every later analysis with the same weights finds them."""
    name = hashlib.sha256(repr(calibrations[0].models).encode()).hexdigest()[:16]
    with replacing_internal(data_folder("calibrations") / f"{name}.json") as draft:
        draft.write_bytes(_as_json(calibrations))


def _as_json(calibrations: list[Calibration]) -> bytes:
    return _FILE.dump_json(calibrations, indent=1) + b"\n"
