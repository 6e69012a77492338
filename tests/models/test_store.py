"""Installing models. The checkpoints are written here in the published layouts, from random weights."""

import json
import os
from collections import OrderedDict
from dataclasses import replace

import numpy as np
import pytest
import torch
import torchvision
from torch import nn

from checkpoints import ensemble_checkpoint, published_resnet
from framewitness import examine, open_case
from framewitness.case.file import save_case
from framewitness.case.heat import stored_heat
from framewitness.evidence.face.spatial import vote
from framewitness.fusion.calibration import keep_calibrations
from framewitness.models import installed, store
from framewitness.models.architectures import ClipNetwork
from framewitness.models.checkpoints import match_tensors
from framewitness.models.inputs import view_of
from framewitness.models.registry import chosen, detector, weights_of
from framewitness.pipeline import fingerprint, model_digests
from framewitness.pipeline.selection import selected
from framewitness.records import DetectorResult, Options
from videos import portrait


@pytest.mark.parametrize(
    ("name", "classifier"), [("resnet18", "fc"), ("efficientnet-b4", "classifier"), ("r3d18", "fc")]
)
def test_a_published_checkpoint_scores_as_its_own_network_does(name, classifier, tmp_path, command):
    record = detector(name)
    theirs = ensemble_checkpoint(record, classifier, tmp_path)
    assert command("models", "add", tmp_path)[0] == 0
    view = view_of(record, portrait(0), np.array([80.0, 50, 170, 170]))
    kinetics = (0.43216, 0.394666, 0.37645), (0.22803, 0.22145, 0.216989)
    statistics = kinetics if name == "r3d18" else ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    face = torchvision.transforms.Normalize(*statistics)(torch.tensor(record.frame(*view[:2])).permute(2, 0, 1) / 255)
    real, fake = theirs(torch.stack([face] * 2, 1)[None] if name == "r3d18" else face[None])[0].tolist()
    assert installed.read_views(name, [view] * 2)[0] == pytest.approx(fake - real, rel=1e-3, abs=1e-5)


def test_an_installed_model_is_shown_and_counts_only_once_calibrated(face_clip, tmp_path, command):
    assert "no trained weights" in command("analyze", face_clip, "--model", "resnet18")[2]
    command("models", "add", published_resnet(tmp_path))
    assert "not for forensic use" in next(
        line for line in command("models", "list")[1].splitlines() if "ResNet" in line
    )
    plain, shown = examine(face_clip), examine(face_clip, models="ResNet18")
    assert shown.verdict == plain.verdict
    assert "not counted" in shown.summary()["caveats"][0] and "forensic use" in shown.summary()["caveats"][1]

    save_case(shown, tmp_path / "a.fwcase")
    models = ("resnet18",)
    calibration = replace(plain.analysis.calibration, models=model_digests(models), fingerprint=fingerprint(models))
    keep_calibrations([calibration])
    result = json.loads(command("analyze", face_clip, "--model", "resnet18", "--json")[1])
    assert result["verdict"]["log10_lr"] != plain.summary()["verdict"]["log10_lr"] and result["frames_scored"] == 5
    assert "not counted" not in " ".join(result["caveats"]) and "forensic use" in result["caveats"][0]

    command("models", "add", "resnet18", "--from", published_resnet(tmp_path, seed=1))
    assert selected(Options(models=("resnet18",)))[0].uncalibrated == ("resnet18",)
    assert command("models", "remove", "resnet18")[0] == 0 and not weights_of("resnet18").exists()
    (person,) = open_case(tmp_path / "a.fwcase").analysis.people
    assert np.isfinite(person.detectors["resnet18"].lane).all()
    assert stored_heat(person, 0, "resnet18").square.side > stored_heat(person, 0).square.side


def test_unpublished_names_are_matched_and_a_run_of_frames_is_scored(face_clip, tmp_path, command):
    ours = ClipNetwork(detector("cnn-lstm"))
    nn.init.normal_(ours.head[-1].weight)
    theirs = nn.Sequential(
        OrderedDict(cnn=nn.Sequential(*ours.backbone.children()), lstm=ours.over_time, fc=ours.head[-1])
    )
    torch.save({"model_state_dict": theirs.state_dict(), "epoch": 3}, tmp_path / "CNN_LSTM.pt")
    command("models", "add", tmp_path / "CNN_LSTM.pt")
    kept = installed._loaded("cnn-lstm", "").state_dict()
    assert all(torch.equal(value, kept[key].cpu()) for key, value in ours.state_dict().items())
    (person,) = examine(face_clip, models=["keen", "cnn_lstm"]).analysis.people
    assert np.isfinite(person.detectors["cnn-lstm"].lane).all()
    assert stored_heat(person, 1, "cnn-lstm", reach=3) and not stored_heat(person, 1, "cnn-lstm", reach=0)


def test_the_raft_model_needs_raft(face_clip, tmp_path, command):
    ensemble_checkpoint(detector("r3d18-raft"), "fc", tmp_path)
    command("models", "add", tmp_path)
    assert "raft has no trained weights" in command("analyze", face_clip, "--model", "r3d18-raft")[2]
    torch.save(torchvision.models.optical_flow.raft_small().state_dict(), tmp_path / store.RAFT_FILE)
    command("models", "add", tmp_path / store.RAFT_FILE)
    views = [view_of(detector("r3d18-raft"), portrait(0), np.array([80.0, 50, 170, 170]))] * 2
    logit, maps = installed.read_views("r3d18-raft", views)
    assert np.isfinite(logit) and [each.shape for each in maps] == [(14, 14)] * 2


def test_tensors_are_paired_only_where_there_is_no_doubt():
    a, b, c = torch.ones(2, 3), torch.ones(3, 3), 2 * torch.ones(3, 3)
    assert match_tensors({"y.weight": b, "x.weight": a}, {"a.weight": a, "b.weight": c}, False)["b.weight"] is b
    with pytest.raises(ValueError, match="ambiguous"):
        match_tensors(
            {"y.weight": b, "z.weight": c, "x.weight": a}, {"a.weight": a, "b.weight": b, "c.weight": c}, False
        )
    with pytest.raises(ValueError, match="other shapes"):
        match_tensors({"x.weight": a}, {"a.weight": b}, False)
    with pytest.raises(ValueError, match="missing"):
        match_tensors({"x.weight": a}, {"a.weight": a}, True)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_bad_files_are_refused_and_the_installed_copy_stays(tmp_path, command):
    good = published_resnet(tmp_path)
    command("models", "add", good)
    before, state = weights_of("resnet18").read_bytes(), torch.load(good)["state_dict"]
    for cause, content in {
        "cannot be read safely": {"state_dict": state, "meta": Trap(tmp_path / "ran")},
        "holds no weights": [1, 2],
        "left over": {"state_dict": {**state, "extra": torch.ones(1)}},
        "not finite": {"state_dict": {**state, "head.1.bias": torch.tensor([0, torch.nan])}},
        "not been trained": {"state_dict": {**state, "head.1.weight": torch.zeros(2, 512)}},
    }.items():
        torch.save(content, tmp_path / "bad.pth")
        status, _, complaint = command("models", "add", "resnet18", "--from", tmp_path / "bad.pth")
        assert status == 1 and cause in complaint
    assert "does not fit r3d18" in command("models", "add", "r3d18", "--from", good)[2]
    assert "comes with the program" in command("models", "remove", "keen")[2]
    assert "nothing for efficientnet-b4" in command("models", "add", "soft-vote", "--from", tmp_path)[2]
    assert weights_of("resnet18").read_bytes() == before and not (tmp_path / "ran").exists()


def test_the_presets_vote_on_probabilities():
    records = chosen(("soft-vote",))
    lanes = {record.name: np.array([logit]) for record, logit in zip(records, [40, 0, 0, -40, -40], strict=True)}
    detectors = {name: DetectorResult(lane, np.zeros((1, 1, 1)), 1.0, 0.0, lane) for name, lane in lanes.items()}
    assert vote(detectors) == pytest.approx(np.log(0.4 / 0.6))
    assert [record.margin for record in chosen(("pair",))] == [40, 40]
