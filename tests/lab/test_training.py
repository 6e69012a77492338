import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from framewitness import FramewitnessError
from framewitness.lab import loop
from framewitness.lab.forge import forge
from framewitness.lab.manifest import read_manifest
from framewitness.lab.recipe import RECIPES, Recipe, read_recipe
from framewitness.lab.train_faces import train_faces
from framewitness.models.network import load_network
from framewitness.models.registry import detector, weights_of
from videos import face_frames, portrait, write


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("labelled")
    loudness = np.repeat(np.random.default_rng(0).random(16) ** 3, 1600)
    for label in "real", "fake":
        (root / label).mkdir()
        for who in 0, 1:
            frames = face_frames(40, who, fake=label == "fake")
            write(root / label / f"{who}.mp4", frames, sound=loudness * np.sin(np.arange(25600) / 4))
    return root


def test_training_learns_and_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_STEPS", 10)

    def train(out, fail_at=2.0):
        torch.manual_seed(0)
        network = torch.nn.Linear(2, 1)

        def loss_of(rng, done):
            if done >= fail_at:
                raise KeyboardInterrupt
            inputs = torch.tensor(rng.normal(size=(8, 2)) + [[-1, 0], [1, 0]] * 4, dtype=torch.float32)
            return loop.pair_loss(network(inputs.to(loop.DEVICE))[:, 0])

        loop.fit(network, loss_of, Recipe(model="line", steps=100, learning_rate=0.1), out)
        return load_file(out)["weight"][0]

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "cut", fail_at=0.55)
    assert (tmp_path / "cut.checkpoint").exists()
    whole = train(tmp_path / "whole")
    assert torch.equal(train(tmp_path / "cut"), whole) and whole[0] > 1 > abs(whole[1])


@pytest.mark.parametrize("name", ["swift", "keen"])
def test_a_detector_trains_on_an_analysts_folders(name, folders, tmp_path):
    recipe = read_recipe(name).model_copy(update={"steps": 2, "pairs": 2})
    train_faces(recipe, read_manifest(folders), None, tmp_path / "out", pretrained=False)
    assert load_network(detector(name), tmp_path / "out").head.weight.abs().max() > 0


@pytest.mark.parametrize("name", ["temporal", "spectrum", "sync", "likeness"])
def test_the_train_command_makes_weights_of_the_shipped_shape(name, folders, tmp_path, command):
    (tmp_path / "recipe.toml").write_text(f'model = "{name}"\nsteps = 2\npairs = 2\n[mix]\nforged = 1\n')
    assert command("train", tmp_path / "recipe.toml", folders, "--out", tmp_path / "out")[0] == 0
    made, shipped = load_file(tmp_path / "out"), load_file(weights_of(name))
    assert {key: value.shape for key, value in made.items()} == {key: value.shape for key, value in shipped.items()}
    assert all(value.isfinite().all() for value in made.values())


def test_every_weight_file_has_a_recipe():
    assert {read_recipe(path.stem).model for path in RECIPES.glob("*.toml")} == {
        path.stem for path in weights_of("swift").parent.iterdir()
    }


def test_a_wrong_recipe_names_its_fault(tmp_path):
    (tmp_path / "a.toml").write_text('model = "swift"\nstepz = 5\n')
    with pytest.raises(FramewitnessError, match="stepz"):
        read_recipe(str(tmp_path / "a.toml"))


def test_a_forgery_changes_only_what_its_mask_covers():
    image, landmarks = portrait(1), np.array([[0.43, 0.4], [0.6, 0.4], [0.5, 0.5], [0.43, 0.56], [0.58, 0.56]])
    fake, mask = forge(image, landmarks, np.random.default_rng(0))
    change = np.abs(fake.astype(int) - image).max(axis=2)
    assert change[mask < 1e-3].max() <= 1 and change[mask > 0.9].mean() > 2
