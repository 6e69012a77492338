"""How a case stores the analyst's own work: settings, annotations and details."""

from typing import Annotated

from pydantic import Field

from framewitness.case.format.arrays import require
from framewitness.case.format.base import Items, Stored, Table
from framewitness.case.state import MAX_TEXT, MAX_WEIGHT, Annotation, Details, Shape
from framewitness.records import Box, Settings

Text = Annotated[str, Field(max_length=MAX_TEXT)]


class StoredSettings(Stored):
    off: Items[str] = ()
    weights: Table[str, Annotated[float, Field(ge=0, le=MAX_WEIGHT)]] = Field(default_factory=dict)
    excluded: Items[int] = ()

    def record(self) -> Settings:
        return Settings(off=self.off, weights=self.weights, excluded=self.excluded)


class StoredAnnotation(Stored):
    id: int
    first: int
    last: int
    text: Text
    shape: Shape = "note"
    points: Box | None = None

    def record(self, frame_count: int) -> Annotation:
        require(0 <= self.first <= self.last < frame_count, "an annotation is out of range")
        require((self.shape == "note") == (self.points is None), "an annotation's points do not fit its shape")
        return Annotation(**dict(self))


class StoredDetails(Stored):
    number: Text = ""
    examiner: Text = ""
    conclusion: Text = ""

    def record(self) -> Details:
        return Details(**dict(self))


class StoredWork(Stored):
    settings: StoredSettings
    annotations: Items[StoredAnnotation]
    details: StoredDetails
