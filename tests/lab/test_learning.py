"""Training learns. The networks are tiny and each fake has a green patch, so that a few steps are enough."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from framewitness.faces.detect import detect_faces
from framewitness.lab.data.manifest import read_manifest
from framewitness.lab.train.faces import train_faces
from framewitness.lab.train.published import train_published
from framewitness.lab.train.recipe import Mix, read_recipe
from framewitness.media import pictures
from framewitness.models import registry
from framewitness.models.architectures import ClipNetwork
from framewitness.models.inputs import crops_of, view_of
from framewitness.models.network import load_network
from videos import face_mask, portrait, write

TINY_CNN = {"backbone": "test_resnet", "size": 32, "options": {}}
TINY_VIT = {"backbone": "test_vit", "size": 48, "options": {"img_size": 48}, "blocks": 2}


def face(who, fake, side=160, opacity=1.0):
    image = portrait(who, side)
    mask = opacity * fake * face_mask(image, np.array([0.2, 0.1]), -0.25)
    return (image * (1 - mask) + mask * [40, 220, 40]).astype(np.uint8)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Only the first person. The second is kept for measuring."""
    root = tmp_path_factory.mktemp("green")
    for label in "real", "fake":
        (root / label).mkdir()
        write(root / label / "0.mp4", [face(0, label == "fake")] * 4)
    return read_manifest(root)


def shrink(name, changes, monkeypatch):
    monkeypatch.setitem(registry.MODELS, name, replace(registry.MODELS[name], **changes))
    return registry.MODELS[name]


def unseen_person():
    """A real picture, its fake, and the face's box."""
    return face(1, False), face(1, True), detect_faces(portrait(1, 160), 40)[0].box


@pytest.mark.parametrize(("name", "tiny"), [("swift", TINY_CNN), ("keen", TINY_VIT)], ids=["swift", "keen"])
def test_a_detector_learns_to_tell_another_persons_fake(name, tiny, clips, tmp_path, monkeypatch):
    record = shrink(name, tiny, monkeypatch)
    brief = {"steps": 40, "pairs": 3, "learning_rate": 0.01, "pretrained": False, "mix": Mix(clips=4, forged=1)}
    then = [{**stage, **brief, "steps": 10} for stage in read_recipe(name).then[:1]]
    train_faces(read_recipe(name).model_copy(update={**brief, "then": then}), clips, None, tmp_path / "out")
    *images, box = unseen_person()
    crops = torch.from_numpy(np.stack([record.crop(image, box) for image in images]))
    real, fake = load_network(record, tmp_path / "out")(crops).tolist()
    assert fake > max(0, real + 1)


@pytest.mark.parametrize("name", ["resnet18", "cnn-lstm", "icr-net", "xception-wide"])
def test_each_kind_of_published_recipe_learns(name, clips, tmp_path, monkeypatch):
    record = shrink(name, {**TINY_CNN, "frames": 2, "margin": 0}, monkeypatch)
    epochs = 50 if name == "icr-net" else 30  # Half of what ICR-Net sees is corrupted.
    brief = {"epochs": epochs, "pairs": 2, "learning_rate": 3e-3, "pretrained": False, "patience": None}
    recipe = read_recipe(name).stages[-1].model_copy(update=brief)
    train_published(recipe, clips, clips, tmp_path / "out")
    network, (*images, box) = ClipNetwork(record).eval(), unseen_person()
    network.load_state_dict(load_file(tmp_path / "out"))
    crops = np.stack([crops_of(record, [view_of(record, image, box)] * 2, None) for image in images])
    real, fake = network(torch.from_numpy(crops)).tolist()
    assert fake > max(0, real + 1)


def test_a_model_is_trained_added_calibrated_and_then_gives_the_verdict(tmp_path, command, monkeypatch):
    shrink("resnet18", TINY_CNN, monkeypatch)
    for label in "real", "fake":
        (tmp_path / label).mkdir()
        for number in range(11):
            picture = face(number % 2, label == "fake", 230 + 4 * number, opacity=0.4)  # Opaque, it would be a cover.
            pictures.write(picture, (tmp_path / label if number else tmp_path) / f"{label}{number}.png")
    recipe, weights = tmp_path / "brief.toml", tmp_path / "mine.safetensors"
    recipe.write_text(
        'model = "resnet18"\nsteps = 40\npairs = 2\nframes = 1\nlearning_rate = 0.01\npretrained = false\n'
    )

    def analyse(name):
        return json.loads(command("analyze", tmp_path / name, "--model", "resnet18", "--json")[1])

    assert command("train", recipe, tmp_path, "--out", weights)[0] == 0
    assert "Installed resnet18" in command("models", "add", weights)[1]
    assert "not counted" in " ".join(analyse("fake0.png")["caveats"])
    assert "10 real and 10 manipulated" in command("calibrate", tmp_path, "--model", "resnet18")[1]
    real, fake = analyse("real0.png"), analyse("fake0.png")
    assert real["verdict"]["log10_lr"] < 0 < fake["verdict"]["log10_lr"]
    assert "not counted" not in " ".join(fake["caveats"])
