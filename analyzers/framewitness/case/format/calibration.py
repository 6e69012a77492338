"""How a case stores the calibration of one question, and how format 1 stored it."""

from typing import Annotated, Any

from pydantic import Field

from framewitness.case.format.arrays import require
from framewitness.case.format.base import Items, Stored, Table
from framewitness.records import Calibration, Fit, Reliability, Skill, TimeModel

Rate = Annotated[float, Field(ge=0)]


class StoredKind(Stored):
    weights: Table[str, float]
    centres: Table[str, float]


class StoredFit(StoredKind):
    kinds: Table[str, StoredKind] = Field(default_factory=dict)

    def record(self) -> Fit:
        return Fit(
            self.weights, self.centres, {name: Fit(each.weights, each.centres) for name, each in self.kinds.items()}
        )


class StoredReliability(Stored):
    accusing: Table[str, Rate]
    clearing: Table[str, Rate]


class StoredTimeModel(Stored):
    switch_cost: float = Field(ge=0)
    edge: float
    least_jump: float = 0.25
    price: float = Field(ge=0.1)


class StoredSkill(Stored):
    auc: float | None
    real: int
    fake: int


class StoredCalibration(Stored):
    fits: Table[str, StoredFit] = Field(default_factory=dict)
    skill: Table[str, StoredSkill] = Field(default_factory=dict)
    cap: float = Field(ge=0)
    single_frame_factor: float = 1.0
    basis: str
    models: Table[str, str]
    error_rates: Items[str] = ()
    fingerprint: str = ""
    reliability: Table[str, StoredReliability] = Field(default_factory=dict)
    clearing_factor: float = Field(1.0, ge=0)
    time_model: StoredTimeModel | None = None

    def record(self) -> Calibration:
        for key, fit in self.fits.items():
            for kind in fit, *fit.kinds.values():
                require(
                    set(key.split("+")) == kind.weights.keys() == kind.centres.keys(), "the calibration does not fit"
                )
        timing = self.time_model
        return Calibration(
            fits={key: fit.record() for key, fit in self.fits.items()},
            skill={name: Skill(auc=skill.auc, real=skill.real, fake=skill.fake) for name, skill in self.skill.items()},
            cap=self.cap,
            single_frame_factor=self.single_frame_factor,
            basis=self.basis,
            models=self.models,
            error_rates=list(self.error_rates),
            fingerprint=self.fingerprint,
            reliability={name: Reliability(each.accusing, each.clearing) for name, each in self.reliability.items()},
            clearing_factor=self.clearing_factor,
            time_model=TimeModel(timing.switch_cost, timing.edge, timing.least_jump, timing.price)
            if timing
            else TimeModel(),
        )


def calibration_from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in old.items() if key != "brief"}
    return {**kept, "single_frame_factor": old["brief"]}
