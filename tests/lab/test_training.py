import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from framewitness import FramewitnessError
from framewitness.lab.data.forge import forge
from framewitness.lab.data.manifest import read_manifest
from framewitness.lab.train import loop
from framewitness.lab.train.losses import label_loss, pair_loss
from framewitness.lab.train.recipe import RECIPES, Recipe, read_recipe
from framewitness.lab.train.tuning import tunable
from framewitness.models.registry import weights_of
from videos import portrait


def test_training_learns_and_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_STEPS", 10)

    def train(out, fail_at=2.0):
        torch.manual_seed(0)
        network = torch.nn.Linear(2, 1)

        def loss_of(stage, rng, done):
            if stage.seed + done >= fail_at:
                raise KeyboardInterrupt
            inputs = torch.tensor(rng.normal(size=(8, 2)) + [[-1, 0], [1, 0]] * 4, dtype=torch.float32)
            return pair_loss(network(inputs.to(loop.DEVICE))[:, 0])

        loop.fit(network, loss_of, Recipe(model="line", steps=100, learning_rate=0.1, then=[{"seed": 1}]), out)
        return load_file(out)["weight"][0]

    for moment in 0.55, 1.01, 1.35:
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "cut", fail_at=moment)
    assert (tmp_path / "cut.checkpoint").exists()
    whole = train(tmp_path / "whole")
    assert torch.equal(train(tmp_path / "cut"), whole) and whole[0] > 1 > abs(whole[1])


@pytest.mark.parametrize("name", ["temporal", "cover", "integrity", "spectrum", "sync", "likeness"])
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


def test_adapters_change_only_linear_layers_and_fold_away(tmp_path):
    network = torch.nn.ModuleDict({"backbone": torch.nn.Sequential(torch.nn.Linear(6, 3))})
    before, inputs = network.backbone[0].bias.clone(), torch.randn(4, 2, 6)
    plain = network.backbone(inputs)
    with tunable(network, Recipe(model="", tune="adapters")) as tuned:
        for parameter in tuned:
            parameter.data.normal_()
        adapted = network.backbone(inputs)
    assert not torch.allclose(adapted, plain, atol=0.01)
    assert type(network.backbone[0]) is torch.nn.Linear and torch.equal(network.backbone[0].bias, before)
    assert torch.allclose(network.backbone(inputs), adapted, atol=1e-5)


def test_stopping_early_keeps_the_best_epoch(tmp_path):
    network, aucs, seen = torch.nn.Linear(1, 1), [0.6, 0.8, 0.7, 0.8, 0.9], []

    def validate():
        seen.append(network.bias.item())
        return aucs[len(seen) - 1]

    recipe = Recipe(model="line", epochs=25, patience=2, schedule="cosine", pairs=1)
    loop.fit(network, lambda *_: network.bias.sum(), recipe, tmp_path / "out", clips=6, validate=validate)
    assert len(seen) == 4 and load_file(tmp_path / "out")["bias"].item() == seen[1] != seen[3]


def test_the_focal_loss_weighs_fakes_by_the_share_of_real_samples():
    fake, real = (label_loss("focal", torch.zeros(1), torch.tensor([label]), 0.14) for label in (1.0, 0.0))
    assert (fake.item(), real.item()) == pytest.approx((0.14 * np.log(2) / 4, 0.86 * np.log(2) / 4))


def test_splits_keep_people_and_sources_together(tmp_path, command):
    rows = [f"r{n}.mp4,real,person {n // 2},{n:03}" for n in range(40)]
    rows += [f"-f{n}.mp4,fake,actor {n},{n:03}_{n ^ 2:03}" for n in range(40)]
    for row in rows:
        (tmp_path / row.split(",")[0]).touch()
    (tmp_path / "all.csv").write_text("\n".join(["file,label,identity_group,source_id", *rows]))
    assert command("split", tmp_path / "all.csv", "--out", tmp_path / "split.csv")[1].startswith("train: 24 real, 24")
    clips = read_manifest(tmp_path / "split.csv")
    assert len({(int(clip.source_id[:3]) // 4, clip.split) for clip in clips}) == 10
    assert len(clips) == 80 and all(clip.path.exists() for clip in clips)


def test_a_split_keeps_each_clips_region(tmp_path, command):
    for number in range(3):
        (tmp_path / f"{number}.mp4").touch()
    (tmp_path / "all.csv").write_text("file,label,region_xywh\n0.mp4,real,8:0:50:60\n1.mp4,fake,\n2.mp4,real,\n")
    command("split", tmp_path / "all.csv", "--out", tmp_path / "split.csv")
    assert {clip.region for clip in read_manifest(tmp_path / "split.csv")} == {(8, 0, 58, 60), None}


@pytest.mark.parametrize("content", [b"", b"my notes"])
def test_a_file_in_the_checkpoints_place_is_refused_and_kept(content, tmp_path):
    (tmp_path / "out.checkpoint").write_bytes(content)
    with pytest.raises(FramewitnessError, match="is no checkpoint"):
        loop.fit(torch.nn.Linear(1, 1), None, Recipe(model="line"), tmp_path / "out")
    assert (tmp_path / "out.checkpoint").read_bytes() == content
