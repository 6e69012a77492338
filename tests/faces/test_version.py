"""Tracks and crops cannot change without `FACE_PIPELINE_VERSION`, on which caches and calibrations rely.

After raising the version, record the new output with `PYTHONPATH=tests python tests/faces/test_version.py`.
"""

import json
import tempfile
from pathlib import Path

import cv2
import numpy as np

from framewitness.faces import FACE_PIPELINE_VERSION
from framewitness.faces.align import aligned_face, aligned_mouth
from framewitness.faces.clarity import detail_loss
from framewitness.faces.identity import appearance_features
from framewitness.faces.mouth import mouth_crop, mouth_features
from framewitness.faces.observations import track_faces
from framewitness.faces.spectra import spectrum_of
from framewitness.media import Video
from framewitness.media.crop import crop, upright_view
from videos import face_frames, portrait, turned, write

RECORDED = Path(__file__).with_name(f"face-pipeline-{FACE_PIPELINE_VERSION}.json")
TOLERANCES = {"positions": 0.05, "pixels": 1}
"""In pixels and in grey levels. Processors round differently; all else must agree to two decimal places."""


def frames():
    """A face that drops out, blurs and darkens; then one that lies at a slant and recedes until it is too small."""
    for number, image in enumerate(face_frames(20, who=1)):
        blurred = cv2.GaussianBlur(image, (0, 0), (number - 5) / 2) if 5 < number < 13 else image
        yield (blurred * (number != 3) * 0.72 ** max(0, number - 12)).astype(np.uint8)
    for number in range(10):
        yield turned(portrait(0), 135, zoom=0.6 * 0.94**number)


def output(folder):
    tracked = list(track_faces(Video(write(folder / "a.mp4", frames(), crf="0")).frames()))
    faces = [face for frame in tracked for face in frame.faces]
    image, box = portrait(0, 460), np.array([135.3, 105.6, 330.2, 335.9])
    landmarks = np.array([[190.2, 192.5], [277.1, 188.3], [236.6, 236], [198.4, 276.1], [272.7, 274.8]])
    crops = [aligned_face(image, landmarks), aligned_mouth(image, landmarks)]
    crops += [crop(*upright_view(image, box, roll), 0.86, size, 0.07) for roll, size in ((0, 48), (90, 160), (45, 224))]
    mouths = mouth_crop(crops[0]), mouth_crop(crops[1])
    return {
        "cuts": [frame.frame.index for frame in tracked if frame.cut],
        "states": [[f.frame.index, f.tracklet, f.quality, f.face.roll, f.frozen, f.dropped] for f in faces],
        "positions": [[*f.face.box, *f.face.landmarks.ravel()] for f in faces],
        "clarity": [[f.detail for f in faces], [10 * f.sharpness for f in faces]],
        "detail loss": detail_loss(np.sin(np.arange(20) ** 2) / 10),
        "pixels": [each.ravel()[:: each.size // 40 + 1][:38] for each in crops],
        "appearance": appearance_features(crops[0])[::29],
        "mouth": mouth_features(*mouths)[::5],
        "spectrum": spectrum_of(image, box).profile,
    }


def test_the_output_is_that_of_its_version(tmp_path):
    recorded = json.loads(RECORDED.read_text())
    for name, values in output(tmp_path).items():
        advice = f"The {name} changed: raise FACE_PIPELINE_VERSION, record the output and calibrate again."
        np.testing.assert_allclose(
            np.array(values, float), recorded[name], 0, TOLERANCES.get(name, 0.01), err_msg=advice
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, RECORDED.open("x") as file:  # A version's record is never replaced.
        lines = (
            f'"{name}": {np.array(values, float).round(3).tolist()}' for name, values in output(Path(folder)).items()
        )
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
