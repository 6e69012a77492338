"""Training recipes: TOML files that say all that is needed to make a weight file again."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError

from framewitness.errors import ErrorCode, FramewitnessError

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
    redrawn: NonNegativeFloat = 0
    """Real faces, redrawn by a diffusion model's autoencoder."""


class Recipe(_Strict):
    """One stage of training, and in `then` those that follow it."""

    model: str
    steps: PositiveInt = 1000
    epochs: PositiveInt | None = None
    """Passes over the training clips, in place of `steps`."""
    learning_rate: PositiveFloat = 1e-3
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    """`linear` warms up for 40 steps and falls to zero over the last 70%."""
    patience: PositiveInt | None = None
    """Stop after this many epochs without a better AUC on the val split, and keep the best weights."""
    pairs: PositiveInt = 8
    """Half the size of a batch."""
    seed: int = 0
    weight_decay: NonNegativeFloat = 0
    """Decoupled, as in AdamW. At 0 the optimiser is plain Adam."""
    pretrained: bool | Literal["inflated"] = True
    """Start from the backbone's published weights. `inflated` gives R3D-18 those of the ImageNet ResNet-18."""
    tune: Literal["all", "head", "norms", "adapters"] = "all"
    """`norms` adds the normalisation layers to the head, and `adapters` a low-rank change to each linear layer too."""
    frozen: tuple[str, ...] = ()
    """Parameters whose names begin so are left as they are."""
    patch_drop: NonNegativeFloat = 0
    """Share of a transformer's patches left out, until the last tenth of the stage."""
    mouths: NonNegativeFloat = 0
    """Share of the temporal network's windows that show the mouth view."""
    broken: NonNegativeFloat = 0
    """Share of its windows in which half the frames are damaged."""
    bfloat16: bool = False
    """Train the temporal network at half precision. That is quicker only on a processor or card that has it."""
    seconds: tuple[PositiveFloat, PositiveFloat] = 0.5, 1.1
    """The least and the most time that its windows span."""
    benchmarks: tuple[str, ...] = ()
    """Values of the manifest's `dataset` column whose clips get the share `mix.benchmark`."""
    mix: Mix = Mix()

    sampling: Literal["pairs", "natural", "inverse_frequency"] = "pairs"
    """This key and those below it are for the published architectures."""
    loss: Literal["pairs", "cross_entropy", "focal"] = "pairs"
    augment: Literal["full", "noise_blur_jpeg", "flip_brightness"] = "full"
    frames: PositiveInt | None = None
    """Frames of a clip in a training sample, if fewer than the model reads."""
    consistency: NonNegativeFloat = 0
    """Weight of the penalty on features that change between neighbouring frames."""
    contrastive: NonNegativeFloat = 0.5
    """Weight of ICR-Net's contrastive term."""

    then: tuple[dict[str, Any], ...] = ()
    """Later stages. Each names only the keys that differ from the stage before."""

    @property
    def stages(self) -> list["Recipe"]:
        stages = [self.model_copy(update={"then": ()})]
        for changes in self.then:
            stages.append(Recipe.model_validate({**stages[-1].model_dump(), **changes, "model": self.model}))
        return stages


def read_recipe(name: str) -> Recipe:
    """Read a shipped recipe by name, or any other by path."""
    shipped = next((path for path in RECIPES.rglob("*.toml") if path.stem == name.lower()), Path(name))
    try:
        recipe = Recipe.model_validate(tomllib.loads(shipped.read_text("utf-8-sig")))
        _ = recipe.stages
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise FramewitnessError(
            f"The recipe {name} is wrong at {key!r}: {first['msg'].lower()}.", ErrorCode.INVALID_DATA
        ) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise FramewitnessError(
            f"The recipe {name} is not a UTF-8 TOML file: {error}.", ErrorCode.INVALID_DATA
        ) from error
    return recipe


def withheld_methods() -> frozenset[str]:
    """Generators that no network trains on, so that calibration can meet fakes of an unfamiliar kind."""
    return frozenset(tomllib.loads((RECIPES / "shared" / "withheld.toml").read_text("utf-8"))["methods"])
