"""The hub backbones. Each is tried as a tiny model of its architecture, in a file laid out like its repository's."""

import hashlib
import socket
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from framewitness import FramewitnessError, modalities
from framewitness.errors import ErrorCode
from framewitness.models import scorers, store
from framewitness.models.excerpt import tensor_excerpt
from framewitness.models.hub import BACKBONES, HUB_FILE, is_installed, missing_reason

WHISPER = {"d_model": 16, "encoder_attention_heads": 2, "encoder_ffn_dim": 16}
TRANSFORMER = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
WAV2VEC2 = {**TRANSFORMER, "conv_dim": (8,) * 7}
SIGLIP = {**TRANSFORMER, "image_size": 32}
CONFIGS = {"whisper-base": WHISPER, "wav2vec2-base": WAV2VEC2, "siglip2-base": SIGLIP}


@cache
def whole_model(name):
    """With the decoder, classifier or text tower that the repository holds too."""
    torch.manual_seed(0)
    if name == "whisper-base":
        config = transformers.WhisperConfig(**WHISPER, encoder_layers=6, decoder_attention_heads=2, decoder_layers=1)
        return transformers.WhisperForConditionalGeneration(config).eval()
    if name == "wav2vec2-base":
        return transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(**WAV2VEC2)).eval()
    text = {**TRANSFORMER, "num_hidden_layers": 1}
    return transformers.SiglipModel(transformers.SiglipConfig(text_config=text, vision_config=SIGLIP)).eval()


@pytest.fixture
def tiny(monkeypatch):
    """Pins a backbone's record to its tiny model, and returns that model's whole file."""

    def pin(name):
        whole = safetensors.torch.save({key: value.clone() for key, value in whole_model(name).state_dict().items()})
        excerpt = tensor_excerpt(lambda span: [whole[span.start : span.stop]], BACKBONES[name].keeps, name)
        kept = excerpt.header + b"".join(whole[span.start : span.stop] for span in excerpt.spans)
        pinned = {"size": len(kept), "sha256": hashlib.sha256(kept).hexdigest(), "config": CONFIGS[name]}
        monkeypatch.setitem(BACKBONES, name, replace(BACKBONES[name], **pinned))
        return whole

    return pin


@pytest.fixture
def needed(monkeypatch):
    """An analyzer that declares that it needs Whisper."""
    monkeypatch.setitem(
        modalities.ANALYZERS, "sync", replace(modalities.ANALYZERS["sync"], backbones=("whisper-base",))
    )


@torch.no_grad()
def expected_states(name, inputs):
    model, inputs = whole_model(name), torch.from_numpy(inputs)
    if name == "whisper-base":
        return model.model.encoder(inputs, output_hidden_states=True).hidden_states[1:4]
    if name == "wav2vec2-base":
        outputs = model.wav2vec2(inputs, output_hidden_states=True)
        return outputs.extract_features, *outputs.hidden_states[1:4]
    pixels = (inputs.permute(0, 3, 1, 2) / 255 - 0.5) / 0.5
    return model.vision_model(pixels, output_hidden_states=True).hidden_states[4::4]


@pytest.mark.parametrize(
    ("name", "shape"), [("whisper-base", (1, 80, 3000)), ("wav2vec2-base", (1, 7000)), ("siglip2-base", (1, 32, 32, 3))]
)
def test_the_kept_layers_give_the_whole_models_states_without_a_socket(
    name, shape, tiny, tmp_path, command, monkeypatch
):
    (tmp_path / "repository").mkdir()
    (tmp_path / "repository" / HUB_FILE).write_bytes(tiny(name))
    opened = []
    monkeypatch.setattr(socket.socket, "__init__", lambda *arguments, **_: opened.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: opened.append(arguments))
    assert command("models", "add", tmp_path)[1].startswith(f"Installed {name}")
    inputs = np.random.default_rng(0).uniform(0, 255 if "siglip" in name else 1, shape).astype(np.float32)
    states = scorers.network.__wrapped__(name)(inputs)
    for ours, theirs in zip(states, expected_states(name, inputs), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
    assert not opened


def test_add_default_fetches_only_what_an_analyzer_needs(hub, tiny, command, request):
    hub.files[HUB_FILE] = whole = tiny("whisper-base")
    assert command("models", "add", "default")[:2] == (
        0,
        "Nothing is missing: every model that the default analysis needs is installed.\n",
    )
    assert not hub.asked

    request.getfixturevalue("needed")
    record = BACKBONES["whisper-base"]
    assert "framewitness models add default" in missing_reason(["whisper-base"])
    status, printed, _ = command("models", "add", "default")
    assert status == 0 and " MB" in printed and missing_reason(["whisper-base"]) is None
    assert set(hub.asked) == {f"/openai/whisper-base/resolve/{record.revision}/{HUB_FILE}"}
    assert hub.sent < record.size + 20_000 < len(whole) / 10
    assert [name for name in BACKBONES if is_installed(name)] == ["whisper-base"]
    assert "Nothing is missing" in command("models", "add", "default")[1]

    record.path.write_bytes(record.path.read_bytes()[:-4] + b"oops")
    with pytest.raises(FramewitnessError, match="missing or damaged"):
        scorers.network.__wrapped__("whisper-base")
    assert "Installed whisper-base" in command("models", "add", "default")[1]
    assert not store.missing_backbones(["whisper-base"])


def test_list_and_remove_know_the_backbones(tiny, needed, tmp_path, command):
    def row(name):
        return next(line for line in command("models", "list")[1].splitlines() if line.startswith(name))

    assert row("siglip2-base").endswith("343 MB") and row("default").endswith("swift, keen, whisper-base")
    (tmp_path / "any name").write_bytes(tiny("whisper-base"))
    command("models", "add", "default", "--from", tmp_path / "any name")
    assert row("whisper-base").split()[1] == "installed"
    copy = tmp_path / "from a colleague.safetensors"
    copy.write_bytes(BACKBONES["whisper-base"].path.read_bytes())
    assert command("models", "remove", "Whisper_Base")[0] == 0 and row("whisper-base").split()[1] == "-"
    assert command("models", "add", copy)[0] == 0 and is_installed("whisper-base")


def test_a_file_without_the_pinned_hash_is_refused_and_the_installed_copy_stays(tiny, tmp_path):
    whole, path = tiny("whisper-base"), tmp_path / HUB_FILE
    path.write_bytes(whole)
    store.install("whisper-base", path)
    kept = BACKBONES["whisper-base"].path.read_bytes()
    for content in b"", b"<html>Sign in</html>", kept[:-100], kept[:-1] + b"!", kept.replace(b"shape", b"shade"):
        path.write_bytes(content)
        with pytest.raises(FramewitnessError, match="not an intact copy") as refusal:
            store.install("whisper-base", path)
        assert refusal.value.code == ErrorCode.INVALID_MODEL
    assert [file.read_bytes() for file in BACKBONES["whisper-base"].path.parent.iterdir()] == [kept]


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_cut_download_of_a_backbone_goes_on(honours_ranges, hub, tiny, command):
    hub.files[HUB_FILE], hub.allowance = tiny("whisper-base"), 80_000
    status, _, complaint = command("models", "add", "whisper-base")
    assert status == 1 and "the connection was cut" in complaint and not is_installed("whisper-base")
    hub.allowance, hub.honours_ranges = 10**12, honours_ranges
    assert command("models", "add", "whisper-base")[0] == 0 and not store.missing_backbones(["whisper-base"])
