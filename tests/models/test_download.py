"""Downloads, from a stand-in for the hub that can fail in the ways that a real connection does."""

import hashlib

import huggingface_hub
import pytest
import torch
import torchvision

from checkpoints import published_resnet
from framewitness import FramewitnessError, cache
from framewitness.errors import ErrorCode
from framewitness.models import download, store
from framewitness.models.registry import weights_of

FILE = "resnet18_best.pth"


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return published_resnet(tmp_path_factory.mktemp("published")).read_bytes()


def unfinished():
    return list((cache.location() / "downloads").glob("*"))


def test_a_download_is_pinned_counted_and_leaves_nothing_behind(hub, checkpoint):
    hub.files[FILE], reported = checkpoint, []
    store.download("resnet18", lambda *state: reported.append(state))
    assert hub.asked[0] == f"/abraraltaf92/deepfake-detection-models/resolve/v2-2026-05-07/{FILE}"
    assert reported == sorted(reported) and reported[-1] == (45, 45)
    assert store.entry("resnet18").origin.endswith("at c0ffeec0ffee") and not unfinished()


def test_a_cut_download_gives_one_sentence_and_loses_nothing(hub, checkpoint, tmp_path, command):
    command("models", "add", published_resnet(tmp_path, seed=1))
    before = weights_of("resnet18").read_bytes()
    hub.files[FILE], hub.allowance = checkpoint, 30_000_000
    assert command("models", "add", "resnet18")[::2] == (
        1,
        "framewitness: Cannot download resnet18 from 127.0.0.1: the connection was cut; what has arrived is kept, so "
        "try again to go on from there.\n",
    )
    assert weights_of("resnet18").read_bytes() == before
    hub.allowance = len(checkpoint)  # Enough only if no byte is sent twice.
    assert command("models", "add", "resnet18")[0] == 0 and weights_of("resnet18").read_bytes() != before


def test_a_cancelled_download_that_is_then_damaged_starts_again(hub, checkpoint):
    def cancel(done, _total):
        if done >= 5:
            raise KeyboardInterrupt

    hub.files[FILE] = checkpoint
    with pytest.raises(KeyboardInterrupt):
        store.download("resnet18", cancel)
    (part,) = unfinished()
    part.write_bytes(bytes(part.stat().st_size))
    store.download("resnet18", lambda *_: None)
    assert store.entry("resnet18").installed


@pytest.mark.parametrize("cause", ["answered 404", "not the expected file", "cannot be reached", "OFFLINE is set"])
def test_other_failures_name_their_cause(cause, hub, monkeypatch):
    if cause == "not the expected file":
        hub.files[FILE], hub.corrupts = b"weights" * 100, True
    elif cause == "cannot be reached":
        hub.shutdown()
        hub.server_close()
    elif cause == "OFFLINE is set":
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(FramewitnessError, match=cause) as failure:
        store.download("resnet18", lambda *_: None)
    assert failure.value.code == ErrorCode.DOWNLOAD_FAILED and not weights_of("resnet18").exists() and not unfinished()


def test_raft_is_checked_against_its_hash(hub, tmp_path, command, monkeypatch):
    torch.save(torchvision.models.optical_flow.raft_small().state_dict(), tmp_path / "raft.pth")
    hub.files["raft.pth"] = content = (tmp_path / "raft.pth").read_bytes()
    assert "not the expected file" in command("models", "add", "raft")[2]
    monkeypatch.setattr(download, "RAFT_SHA256_PREFIX", hashlib.sha256(content).hexdigest()[:8])
    assert command("models", "add", "raft")[0] == 0 and store.entry("raft").installed


def test_a_model_without_published_weights_asks_no_server(hub, command):
    assert "No weights are published" in command("models", "add", "icr-net")[2] and not hub.asked
