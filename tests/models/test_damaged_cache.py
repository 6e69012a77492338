"""Whatever happens to a file in the cache, it is made again and gives the same numbers."""

import numpy as np
import pytest
import torch

from framewitness import FramewitnessError, cache, runtime
from framewitness.lab.data import extract, redraw
from framewitness.lab.data.manifest import Clip

DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "one wrong byte, so that it still loads": lambda data: (
        data[: len(data) * 3 // 4] + bytes([data[len(data) * 3 // 4] ^ 64]) + data[len(data) * 3 // 4 + 1 :]
    ),
}
each_damage = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Stands in for every folder of the cache. Networks that are loaded already stay as they are."""
    monkeypatch.setattr(cache, "cache_folder", lambda _: tmp_path)
    return tmp_path


def spoil(folder, pattern, damage):
    files = list(folder.glob(pattern))
    assert files
    for file in files:
        file.write_bytes(damage(file.read_bytes()))


def small_network(builds):
    def build():
        builds.append(1)
        torch.manual_seed(0)
        return torch.nn.Linear(64, 64), torch.zeros(1, 64), ()

    return runtime.Network("small", build)


@each_damage
@pytest.mark.parametrize("pattern", ["*.onnx", "*.crc32"])
def test_a_damaged_network_is_converted_again(damage, pattern, folder):
    builds, inputs = [], np.ones((1, 64))
    expected = small_network(builds)(inputs)
    small_network(builds)
    assert len(builds) == 1
    spoil(folder, pattern, damage)
    assert np.array_equal(small_network(builds)(inputs), expected) and len(builds) == 2


def test_a_damaged_network_in_the_bundle_is_refused(folder, monkeypatch):
    small_network([])
    monkeypatch.setattr(runtime, "BUNDLED", folder)
    small_network([])
    spoil(folder, "*.onnx", DAMAGE["cut short"])
    with pytest.raises(FramewitnessError, match="install Framewitness again"):
        small_network([])


@each_damage
@pytest.mark.parametrize("extracted", [extract.faces_of, extract.boxes_of, extract.aligned_sequence_of])
def test_damaged_faces_are_extracted_again(extracted, damage, face_clip, folder):
    expected = [np.array(array) for array in extracted(Clip(face_clip, False))]
    spoil(folder, "*.npy", damage)
    assert len(expected[0]) and all(map(np.array_equal, extracted(Clip(face_clip, False)), expected))


def test_a_damaged_redrawn_face_is_drawn_again(folder, monkeypatch):
    class Negative:
        def __init__(self, pictures):
            self.sample = -pictures

    monkeypatch.setattr(redraw, "_autoencoder", lambda: Negative)
    image = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    redraw.redrawn(image)
    spoil(folder, "*.npy", DAMAGE["cut short"])
    assert np.array_equal(redraw.redrawn(image)[1], 255 - image)


@pytest.mark.parametrize(("setting", "value"), [("FACE_PIPELINE_VERSION", -1), ("SCALE", 1.5), ("MAX_SIDE", 64)])
def test_faces_are_extracted_again_when_the_tracker_or_crop_changes(setting, value, face_clip, folder, monkeypatch):
    opened, video = [], extract.Video
    monkeypatch.setattr(extract, "Video", lambda path: opened.append(path) or video(path))
    for _ in range(2):
        extract.faces_of(Clip(face_clip, False))
    assert len(opened) == 1
    monkeypatch.setattr(extract, setting, value)
    extract.faces_of(Clip(face_clip, False))
    assert len(opened) == 2
