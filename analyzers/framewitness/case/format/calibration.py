"""How a case stores the calibration of one question, and how format 1 stored it."""

from typing import Any

from pydantic import Field

from framewitness.case.format.arrays import require
from framewitness.case.format.base import Items, Stored, Table
from framewitness.records import Calibration, Fit, Skill


class StoredFit(Stored):
    weights: Table[str, float]
    centres: Table[str, float]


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

    def record(self) -> Calibration:
        for key, fit in self.fits.items():
            require(set(key.split("+")) == fit.weights.keys() == fit.centres.keys(), "the calibration does not fit")
        return Calibration(
            fits={key: Fit(weights=fit.weights, centres=fit.centres) for key, fit in self.fits.items()},
            skill={name: Skill(auc=skill.auc, real=skill.real, fake=skill.fake) for name, skill in self.skill.items()},
            cap=self.cap,
            single_frame_factor=self.single_frame_factor,
            basis=self.basis,
            models=self.models,
            error_rates=list(self.error_rates),
            fingerprint=self.fingerprint,
        )


def calibration_from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in old.items() if key != "brief"}
    return {**kept, "single_frame_factor": old["brief"]}
