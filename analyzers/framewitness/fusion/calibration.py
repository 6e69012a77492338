"""Read and write calibration files. Each holds a list of calibrations, for several questions or sets of detectors."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.records import Calibration
from framewitness.storage import data_folder, replacing, replacing_internal

SHIPPED = Path(str(files("framewitness_resources") / "calibration.json"))
_FILE = TypeAdapter(list[Calibration])


def subset_key(modalities: Iterable[str]) -> str:
    """The key in `Calibration.fits` for exactly these modalities."""
    return "+".join(sorted(modalities))


def read_calibrations(path: Path) -> list[Calibration]:
    try:
        return _FILE.validate_json(path.read_bytes())
    except ValidationError as error:
        message = f"{path} is not a calibration that this release can use; run `framewitness calibrate` to make one."
        raise FramewitnessError(message, ErrorCode.CALIBRATION_MISMATCH) from error


def own_calibrations() -> list[Calibration]:
    """Those that `calibrate` has kept, the newest first. A file that this release cannot use is passed over."""
    found = []
    for path in sorted(data_folder("calibrations").glob("*.json"), key=lambda path: -path.stat().st_mtime):
        with suppress(FramewitnessError):
            found += read_calibrations(path)
    return found


def save_calibrations(calibrations: list[Calibration], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(_as_json(calibrations))


def keep_calibrations(calibrations: list[Calibration]) -> None:
    """Keep them in the data folder, where every later analysis with the same weights finds them."""
    first = calibrations[0]
    name = hashlib.sha256(repr((first.models, sorted(first.skill))).encode()).hexdigest()[:16]
    with replacing_internal(data_folder("calibrations") / f"{name}.json") as draft:
        draft.write_bytes(_as_json(calibrations))


def _as_json(calibrations: list[Calibration]) -> bytes:
    return _FILE.dump_json(calibrations, indent=1) + b"\n"
