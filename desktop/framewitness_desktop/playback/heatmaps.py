"""The heat map of each face on screen: from the analysis if it kept one, and otherwise computed in a worker."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from framewitness.case.heat import STAND_IN_ROWS, ceiling, stored_heat
from framewitness.isolation import Worker
from framewitness.media.crop import upright_view
from framewitness.media.heat import Heat, heat_on_face
from framewitness.models.inputs import view_of
from framewitness.models.record import ModelRecord
from framewitness.models.registry import DETECTORS, MODELS, weights_of
from framewitness.records import Person
from framewitness_desktop.background import Background
from framewitness_desktop.playback import heat_worker
from framewitness_desktop.session import Session

_MAX_CACHED_MAPS = 500
"""Twenty seconds of one face, so that stepping back and forth over a stretch computes nothing twice."""
COMBINED = "combined"
"""Chosen in place of a model's name: the mean of the detectors' maps, which is also what every export shows."""


class Heatmaps(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model, self.opacity, self.visible = COMBINED, 0.6, True
        self.computing = False
        self._session, self._worker, self._thread = session, Worker(), Background(self)
        self._computed: dict[tuple[str, int, bytes], Heat | None] = {}
        session.opened.connect(self._forget)

    def set(self, model: str | None = None, opacity: float | None = None, visible: bool | None = None) -> None:
        self.model = model or self.model
        self.opacity = self.opacity if opacity is None else opacity
        self.visible = self.visible if visible is None else visible
        self.changed.emit()

    def of(self, person: Person) -> Heat | None:
        """For the frame on screen. None if there is no map, or while one is being computed; `changed` then follows."""
        frame, image, record = self._session.shown_frame, self._session.image, MODELS.get(self.model)
        row = person.track.row(frame)
        if not self.visible or row is None or image is None or not person.track.usable[row]:
            return None
        if self.model == COMBINED:
            return stored_heat(person, frame)
        heat = stored_heat(person, frame, self.model, STAND_IN_ROWS if record and record.sequential else 0)
        if record and not (heat and record.every_frame) and self._can_compute(record):
            key = self.model, frame, person.track.boxes[row].tobytes()
            if key not in self._computed and not self.computing:
                self._compute(key, record, image, person.track.boxes[row], float(person.track.rolls[row]))
            heat = self._computed.get(key)
        # The shipped detectors' heat is capped by their joint score. Another model's is shown as that model drew it.
        return heat and heat._replace(ceiling=ceiling(person, row) if self.model in DETECTORS else np.inf)

    def close(self) -> None:
        self._thread.cancel()
        self._worker.close()

    def _can_compute(self, record: ModelRecord) -> bool:
        """It takes the real frame, not a case's shrunken key frame, and a model that reads single frames."""
        installed = record.shipped or weights_of(record.name).exists()
        return self._session.video is not None and installed and not record.sequential

    def _compute(
        self, key: tuple[str, int, bytes], record: ModelRecord, image: np.ndarray, box: np.ndarray, roll: float
    ) -> None:
        self.computing, face = True, upright_view(image, box, roll)
        if record.has_patch_head:
            work = partial(self._worker.stream, heat_worker.explain, record.name, record.crop(*face))
        else:
            work = partial(self._worker.stream, heat_worker.explain_installed, record.name, view_of(record, *face))

        def keep(logits: np.ndarray) -> None:
            logits = record.heat_map(logits, face.box) if record.has_patch_head else logits
            heat = heat_on_face(logits, box, roll, record.heat_scale, record.drop)
            self._computed = dict([*self._computed.items(), (key, heat)][-_MAX_CACHED_MAPS:])

        def ended(problem: str | None) -> None:
            self.computing = False
            self._computed.setdefault(key, None)
            self.changed.emit()
            if problem:
                self._session.problem.emit(problem)

        self._thread.start(work, keep, ended)

    def _forget(self) -> None:
        self._thread.cancel()
        self._computed, self.computing = {}, False
