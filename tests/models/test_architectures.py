"""The published architectures. Pictures are small here, and backbones start from random weights."""

from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import load_file
from torchvision.ops import StochasticDepth

from framewitness.lab.train.loop import DEVICE, fit
from framewitness.lab.train.published import batch_loss
from framewitness.lab.train.recipe import read_recipe
from framewitness.media.crop import square_around
from framewitness.models.architectures import ClipNetwork
from framewitness.models.backbones import backbone_of, inflate
from framewitness.models.gradcam import clip_gradcam
from framewitness.models.icr import Correction
from framewitness.models.inputs import crops_of, frame_indices, view_of
from framewitness.models.registry import OPTIONAL, detector

DISTINCT = {(r.backbone, r.head, r.interpolated, r.consecutive): r.name for r in OPTIONAL.values()}.values()


def small(name):
    record = detector(name)
    options = {"img_size": 32, "depth": 2} if "vit" in name else {}
    size = 32 if options or record.head == "volume" else 48
    return replace(record, size=size, frames=2 if record.sequential else 1, options=options)


def shift(x):
    return lambda before, after: np.full((*before.shape[:3], 2), (x, 0), np.float32)


def task(record, rng, pairs):
    """Real, fake, real, fake. A fake's patch at the top left is red, and a real one's blue."""
    clips = []
    for number in range(2 * pairs):
        images = rng.integers(126, 130, (len(frame_indices(record, 9, record.frames)), 64, 64, 3), np.uint8)
        images[:, :32, :32] = (255, 0, 0) if number % 2 else (0, 0, 255)
        plain = replace(record, scale=1, margin=0)
        clips.append(crops_of(plain, [view_of(plain, image, np.array([0, 0, 64, 64])) for image in images], shift(1)))
    return torch.from_numpy(np.stack(clips))


@pytest.mark.parametrize("name", DISTINCT)
def test_it_learns_survives_a_save_and_shows_heat(name, tmp_path):
    record, fake = small(name), torch.tensor([0.0, 1.0] * 2, device=DEVICE)
    torch.manual_seed(0)
    network = ClipNetwork(record)
    for layer in network.modules():
        if hasattr(layer, "momentum"):
            layer.momentum = 1.0  # So that its statistics keep up with so brief a training.
        if isinstance(layer, StochasticDepth):
            layer.p = 0

    def loss_of(stage, rng, _):
        crops = task(record, rng, 2).to(DEVICE)
        return batch_loss(network, stage, torch.cat([crops, crops // 2]) if name == "icr-net" else crops, fake, 0.5)

    brief = {
        "steps": 20 if "efficientnet" in record.backbone else 8,
        "epochs": None,
        "patience": None,
        "learning_rate": 1e-4,
        "schedule": "cosine",
    }
    fit(network, loss_of, read_recipe(name).stages[-1].model_copy(update=brief), tmp_path / "out")
    again, clips = ClipNetwork(record).eval(), task(record, np.random.default_rng(99), 3)
    again.load_state_dict(load_file(tmp_path / "out"))
    with torch.no_grad():
        logits = again(clips)
        assert logits[1::2].min() > logits[0::2].max()
        for tensor in network.state_dict().values():
            tensor.copy_(tensor.half() if tensor.ndim > 1 else tensor)  # As precise as a saved file.
        assert torch.allclose(logits, network(clips), atol=1e-5)
    logit, maps = clip_gradcam(again, clips[1])
    assert logit == pytest.approx(logits[1].item(), abs=1e-3)
    assert maps.ndim == 3 and maps.shape[1] == maps.shape[2] > 1 and np.ptp(maps, axis=(1, 2)).min() > 0


@pytest.mark.parametrize(
    ("name", "millions"),
    [("xception", 20.8), ("efficientnet-b3", 10.7), ("cnn-lstm", 13.7), ("vit-base", 85.8), ("cnn-transformer", 74.9)],
)
def test_the_parameter_counts_are_the_published_ones(name, millions):
    with torch.device("meta"):
        assert round(sum(each.numel() for each in ClipNetwork(detector(name)).parameters()) / 1e6, 1) == millions


def test_every_architecture_has_a_recipe():
    assert [read_recipe(name).model for name in OPTIONAL] == list(OPTIONAL)


def test_an_inflated_network_starts_by_seeing_what_the_flat_one_does():
    flat, (volume, _) = timm.create_model("resnet18", num_classes=0).eval(), backbone_of(detector("r3d18"), False)
    inflate(volume.eval(), flat)
    image = torch.randn(1, 3, 32, 32)
    seen = volume.layer1(volume.stem(image[:, :, None].expand(-1, -1, 3, -1, -1)))[:, :, 1]
    assert torch.allclose(seen, flat.layer1(flat.act1(flat.bn1(flat.conv1(image)))), atol=1e-5)


def test_mid_frames_are_read_from_half_the_flow_further_on_as_their_authors_do():
    record, image = replace(detector("r3d18-raft"), size=128, scale=1), np.zeros((256, 512, 3), np.uint8)
    image[:, 150] = 255
    views = [view_of(record, image, np.array([100, 64, 228, 192]))] * len(frame_indices(record, 50, record.frames))
    crops = crops_of(record, views, shift(10))  # At the flow's width of 256, so 20 px of the frame.
    assert len(views) == 9 and crops[:, 64, :, 0].argmax(axis=1).tolist() == [50, 40] * 8


@pytest.mark.parametrize("name", ["resnet18", "xception", "xception-wide", "icr-net"])
def test_a_map_lands_where_its_crop_came_from(name):
    record, image, box = detector(name), np.zeros((600, 600, 3), np.uint8), np.array([220.0, 180, 380, 420])
    image[230:250, 240:260] = 255
    (crop,) = crops_of(record, [view_of(record, image, box)], None)
    placed = record.heat_map(crop[..., 0].astype(np.float32), box)
    square = square_around(box, record.heat_scale)
    assert np.argwhere(placed > 128).mean(axis=0)[::-1] * square.side / len(placed) + square[:2] == pytest.approx(
        [250, 240], abs=2
    )


def test_integrity_and_correction_follow_the_papers_formulas():
    embeddings = torch.randn(2, 5, 512)
    result = Correction(512)(embeddings)
    assert (result.integrity[:, 0] == 1).all() and torch.equal(result.embeddings[:, 0], embeddings[:, 0])
    assert torch.allclose(result.integrity.log(), -5 * result.prediction_error.norm(dim=2) / 512, atol=1e-6)
    assert torch.allclose(
        result.embeddings - embeddings, (1 - result.integrity[..., None]) * result.residual, atol=1e-6
    )
