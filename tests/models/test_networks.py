import copy

import numpy as np
import pytest
import torch

from framewitness.faces.align import aligned_face, grey
from framewitness.faces.detect import detect_faces
from framewitness.media.crop import square_around
from framewitness.media.heat import Heat, paste
from framewitness.models.gradcam import gradcam, torch_detector
from framewitness.models.registry import DETECTORS
from framewitness.models.scorers import read_face, read_window
from videos import altered, face_frames, face_mask, portrait

each_detector = pytest.mark.parametrize("record", DETECTORS.values(), ids=DETECTORS)
CLEAN = portrait(0, 460)


HEAT_BOUNDS = {"keen": (40, 2), "swift": (20, 1.5)}
"""The least brightness on an altered patch, and its least ratio to another part of the face. See docs/models.md."""


def heat_on_frame(record, image):
    """The brightness of the heat as the window draws it, where the detectors' joint score limits it."""
    box = detect_faces(CLEAN, 60)[0].box
    scores = [read_face(each.name, each.crop(image, box)).logit for each in DETECTORS.values()]
    joint = np.average(scores, weights=[each.vote_weight for each in DETECTORS.values()])
    logits = record.heat_map(gradcam(torch_detector(record.name), record.crop(image, box)), box)
    heat = Heat(logits, square_around(box, record.scale, record.drop), joint)
    canvas = np.zeros_like(image)
    paste(canvas, heat.rgba(heat.square.side), heat.square.left, heat.square.top)
    return canvas.max(axis=2).astype(float)


@each_detector
def test_the_fast_path_gives_torchs_score_and_captums_map(record):
    face = record.crop(altered(CLEAN), detect_faces(CLEAN, 60)[0].box)
    reading = read_face(record.name, face)
    assert reading.logit == pytest.approx(torch_detector(record.name)(torch.from_numpy(face[None])).item(), abs=2e-3)
    assert reading.patch_logits == pytest.approx(gradcam(torch_detector(record.name), face), abs=5e-3)


@each_detector
@pytest.mark.parametrize("drop", [0.24, -0.1], ids=["mouth", "eyes"])
def test_heat_lands_on_an_altered_patch(record, drop):
    reach = np.array([0.36, 0.15])
    heat = heat_on_frame(record, altered(CLEAN, reach, drop))
    patch, elsewhere = (face_mask(CLEAN, reach, each)[..., 0] > 0.5 for each in (drop, 0.14 - drop))
    brightness, ratio = HEAT_BOUNDS[record.name]
    assert heat[patch].mean() > brightness and heat[patch].mean() > ratio * heat[elsewhere].mean()
    assert heat_on_frame(record, CLEAN)[patch].mean() < heat[patch].mean() / 3


@each_detector
def test_heat_depends_on_the_weights(record):
    face, network = (
        record.crop(altered(CLEAN), detect_faces(CLEAN, 60)[0].box),
        copy.deepcopy(torch_detector(record.name)),
    )
    torch.manual_seed(0)
    for parameter in network.parameters():
        parameter.data = parameter.data.flatten()[torch.randperm(parameter.numel())].view_as(parameter)
    trained, scrambled = gradcam(torch_detector(record.name), face), gradcam(network, face)
    assert np.abs(trained - scrambled).mean() > 0.5 * trained.std()


def test_the_temporal_network_uses_the_order_of_frames():
    frames = face_frames(16, who=1)
    landmarks = detect_faces(frames[8], 40)[0].landmarks
    window = grey(np.stack([aligned_face(frame, landmarks) for frame in frames]))
    assert abs(read_window(np.random.default_rng(0).permutation(window)) - read_window(window)) > 0.5
