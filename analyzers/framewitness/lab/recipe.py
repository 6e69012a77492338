"""Training recipes: TOML files that say all that is needed to make a weight file again."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from framewitness.errors import FramewitnessError

RECIPES = Path(str(files("framewitness_resources") / "recipes"))


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Mix(_Strict):
    """How often each source supplies a real-fake pair. Shares of absent sources go to the others."""

    crops: NonNegativeFloat = 0
    """Face crops laid out like DFDC's."""
    benchmark: NonNegativeFloat = 0
    """Clips of the data sets in `Recipe.benchmarks`."""
    clips: NonNegativeFloat = 1
    """All other clips."""
    forged: NonNegativeFloat = 0
    """Fakes derived from real faces."""


class Recipe(_Strict):
    model: str
    steps: PositiveInt = 1000
    learning_rate: PositiveFloat = 1e-3
    pairs: PositiveInt = 8
    """Real-fake pairs in a batch."""
    seed: int = 0
    weight_decay: NonNegativeFloat = 0
    tune: Literal["all", "norms"] = "all"
    """`norms` tunes only the normalisation layers and the head."""
    patch_drop: NonNegativeFloat = 0
    """Share of a transformer's patches left out, until the last tenth of training."""
    benchmarks: tuple[str, ...] = ()
    mix: Mix = Mix()


def read_recipe(name: str) -> Recipe:
    """Read a shipped recipe by name, or any other by path."""
    shipped = RECIPES / f"{name}.toml"
    try:
        return Recipe.model_validate(
            tomllib.loads((shipped if shipped.is_file() else Path(name)).read_text("utf-8-sig"))
        )
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise FramewitnessError(f"The recipe {name} is wrong at {key!r}: {first['msg'].lower()}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise FramewitnessError(f"The recipe {name} is not a UTF-8 TOML file: {error}.") from error


def withheld_methods() -> frozenset[str]:
    """Generators that no network trains on, so that calibration can meet fakes of an unfamiliar kind."""
    return frozenset(tomllib.loads((RECIPES / "shared" / "withheld.toml").read_text("utf-8"))["methods"])
