"""Read and write calibrations."""

from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from framewitness.errors import FramewitnessError
from framewitness.records import Calibration
from framewitness.storage import replacing

SHIPPED = Path(str(files("framewitness_resources") / "calibration.json"))
_FILE = TypeAdapter(list[Calibration])


def subset_key(modalities: list[str]) -> str:
    return "+".join(sorted(modalities))


def load_calibration(models: dict[str, str], path: Path | None = None) -> Calibration:
    """The calibration that was fitted on exactly these weight files."""
    path = path or SHIPPED
    try:
        calibrations = _FILE.validate_json(path.read_bytes())
    except ValidationError as error:
        raise FramewitnessError(f"{path} is not a calibration written by `framewitness calibrate`.") from error
    for calibration in calibrations:
        if calibration.models == models:
            return calibration
    raise FramewitnessError(f"{path} was fitted for other weights; run `framewitness calibrate` again.")


def save_calibrations(calibrations: list[Calibration], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(_FILE.dump_json(calibrations, indent=1) + b"\n")
