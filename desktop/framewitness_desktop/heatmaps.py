"""The Grad-CAM map for the frame on screen: from the analysis if it kept one, otherwise computed in a worker."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from framewitness.case.heat import ceiling, stored_heat
from framewitness.isolation import Worker
from framewitness.media.crop import square_around
from framewitness.media.heat import Heat
from framewitness.models.inputs import view_of
from framewitness.models.registry import DETECTORS, MODELS, weights_of
from framewitness.records import FaceQuality, Person
from framewitness_desktop import jobs
from framewitness_desktop.background import Background
from framewitness_desktop.session import Session

_KEPT = 500
_REACH = 15
"""Frames over which the map of a model that reads runs of frames is carried."""


class Heatmaps(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model, self.opacity, self.visible = next(iter(DETECTORS)), 0.6, True
        self.pending = False
        self._session, self._worker, self._thread = session, Worker(), Background(self)
        self._computed: dict[tuple[str, int, bytes], Heat | None] = {}
        session.opened.connect(self._forget)

    def set(self, model: str | None = None, opacity: float | None = None, visible: bool | None = None) -> None:
        self.model = model or self.model
        self.opacity = self.opacity if opacity is None else opacity
        self.visible = self.visible if visible is None else visible
        self.changed.emit()

    def of(self, person: Person) -> Heat | None:
        """None while it is being computed; `changed` follows."""
        session, record = self._session, MODELS[self.model]
        frame, image = session.shown_frame, session.image
        row = person.track.row(frame)
        if not self.visible or row is None or image is None or person.track.unfit[row] != FaceQuality.USABLE:
            return None
        # Only the shipped detectors answer to the verdict; another model's map is shown as that model drew it.
        top = ceiling(person, row) if record.shipped else np.inf
        stored = stored_heat(person, frame, self.model, _REACH * record.sequential)
        runnable = record.shipped or (not record.sequential and weights_of(record.name).exists())
        if (stored and record.every_frame) or session.video is None or not runnable:
            return stored and stored._replace(ceiling=top)
        box = person.track.boxes[row]
        key = self.model, frame, box.tobytes()
        if key not in self._computed and not self.pending:
            self.pending = True
            square = square_around(box, record.heat_scale, record.drop)
            if record.shipped:
                work = partial(self._worker.stream, jobs.explain, record.name, record.crop(image, box))
            else:
                work = partial(self._worker.stream, jobs.explain_installed, record.name, view_of(record, image, box))

            def keep(logits: np.ndarray) -> None:
                logits = record.placed(logits, box) if record.shipped else logits
                self._computed = dict([*self._computed.items(), (key, Heat(logits, square))][-_KEPT:])

            def ended(problem: str | None) -> None:
                self.pending = False
                self._computed.setdefault(key, None)
                self.changed.emit()
                if problem:
                    session.problem.emit(problem)

            self._thread.start(work, keep, ended)
        heat = self._computed.get(key)
        return heat and heat._replace(ceiling=top)

    def close(self) -> None:
        self._thread.cancel()
        self._worker.close()

    def _forget(self) -> None:
        self._thread.cancel()
        self._computed, self.pending = {}, False
