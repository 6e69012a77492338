"""The selected person's face, enlarged and held still."""

from framewitness.faces.align import aligned_face
from framewitness_desktop.panels.base import Panel
from framewitness_desktop.panels.picture import Picture
from framewitness_desktop.session import Session
from framewitness_desktop.widgets import column

_MAX_PIXELS = 512
"""The largest side at which the face is resampled for each frame. Qt stretches it further at no cost."""


class FacePanel(Panel):
    title = "Face"
    delay_milliseconds = 0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picture = Picture("Stabilised face", 180)
        self.setLayout(column(self.picture, margin=2))

    def show_frame(self) -> None:
        person, row, image = self.session.person, self.session.row, self.session.image
        if person is None or row is None or image is None:
            self.picture.show_image(None)
        else:
            side = min(_MAX_PIXELS, round(min(self.picture.width(), self.picture.height()) * self.devicePixelRatioF()))
            self.picture.show_image(aligned_face(image, person.track.landmarks[row], side))
