"""The Grad-CAM map for the frame on screen: from the analysis if it kept one, otherwise computed in a worker."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from framewitness.case.heat import ceiling, stored_heat
from framewitness.isolation import Worker
from framewitness.media.crop import square_around
from framewitness.media.heat import Heat
from framewitness.models.registry import DETECTORS
from framewitness.records import Person, Unfit
from framewitness_desktop import jobs
from framewitness_desktop.background import Background
from framewitness_desktop.session import Session

_KEPT = 500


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
        session, record = self._session, DETECTORS[self.model]
        frame, image = session.shown_frame, session.image
        row = person.track.row(frame)
        if not self.visible or row is None or image is None or person.track.unfit[row] != Unfit.FIT:
            return None
        stored = stored_heat(person, frame, self.model)
        if (stored and record.every_frame) or session.video is None:
            return stored
        box = person.track.boxes[row]
        key = self.model, frame, box.tobytes()
        if key not in self._computed and not self.pending:
            self.pending = True
            face, square = record.crop(image, box), square_around(box, record.scale, record.drop)

            def keep(logits: np.ndarray) -> None:
                self._computed = dict([*self._computed.items(), (key, Heat(logits, square))][-_KEPT:])

            def ended(problem: str | None) -> None:
                self.pending = False
                self._computed.setdefault(key, None)
                self.changed.emit()
                if problem:
                    session.problem.emit(problem)

            self._thread.start(lambda: self._worker.stream(jobs.explain, record.name, face), keep, ended)
        heat = self._computed.get(key)
        return heat and heat._replace(ceiling=ceiling(person, row))

    def close(self) -> None:
        self._thread.cancel()
        self._worker.close()

    def _forget(self) -> None:
        self._thread.cancel()
        self._computed, self.pending = {}, False
