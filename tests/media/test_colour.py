"""Every colour encoding comes out as the colours that went in."""

import colorsys

import cv2
import numpy as np
import pytest
from PIL import Image

from framewitness.media.colour import tone_mapped
from videos import CORPUS, PICTURE, distance, ffmpeg, first_frame, needs_corpus, write

PQ, HLG, BT2020 = 16, 18, 9


@pytest.mark.parametrize("levels", ["tv", "pc"])
@pytest.mark.parametrize("matrix", ["bt709", "smpte170m"])
def test_range_and_matrix(levels, matrix, tmp_path):
    colours = np.kron([[[200, 30, 30], [30, 200, 30]], [[20, 20, 20], [235, 235, 235]]], np.ones((32, 32, 1)))
    Image.fromarray(colours.astype(np.uint8)).save(tmp_path / "a.png")
    convert = f"-vf scale=out_range={levels}:out_color_matrix={matrix},format=yuv420p"
    ffmpeg(
        "-i",
        tmp_path / "a.png",
        *f"{convert} -color_range {levels} -colorspace {matrix} -qp 0".split(),
        tmp_path / "a.mkv",
    )
    assert np.abs(first_frame(tmp_path / "a.mkv")[16::32, 16::32] - colours[16::32, 16::32]).max() <= 4


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_brought_back_to_ordinary_colours(transfer, tmp_path):
    light = (PICTURE / 255) ** 2.4 @ np.array(
        [[0.6274, 0.0691, 0.0164], [0.3293, 0.9195, 0.088], [0.0433, 0.0114, 0.8956]]
    )
    if transfer == "smpte2084":
        power = (light * 203 / 10000) ** 0.1593017578125
        coded = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = (light * 203 / 1000) ** (1 / 1.2)
        coded = np.where(
            scene <= 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(np.abs(12 * scene - 0.28466892)) + 0.55991073
        )
    cv2.imwrite(str(tmp_path / "a.png"), (coded[..., ::-1] * 65535).astype(np.uint16))
    tags = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer} -qp 0"
    ffmpeg(
        "-i",
        tmp_path / "a.png",
        "-vf",
        "scale=out_color_matrix=bt2020,format=yuv420p10le",
        *tags.split(),
        tmp_path / "a.mp4",
    )
    assert distance(first_frame(tmp_path / "a.mp4"), PICTURE) < 4


@pytest.mark.parametrize(
    ("matrix", "transfer"),
    [("ycgco", "709"), ("ictcp", "smpte2084"), ("chroma-derived-nc", "709")],
)
def test_rare_matrices_agree_with_zimg(matrix, transfer, tmp_path):
    """The same picture is encoded by zimg with the rare matrix and with an ordinary one."""
    Image.fromarray(PICTURE).save(tmp_path / "a.png")
    primaries, ordinary = ("709", "709") if transfer == "709" else ("2020", "2020_ncl")
    for name in matrix, ordinary:
        convert = f"zscale=min=gbr:tin=709:pin=709:m={name}:t={transfer}:p={primaries}:r=tv:npl=203:agamma=0"
        options = f"-vf format=gbrp,{convert},format=yuv444p10le -qp 0"
        ffmpeg("-i", tmp_path / "a.png", *options.split(), tmp_path / f"{name}.mkv")
    assert distance(first_frame(tmp_path / f"{matrix}.mkv"), first_frame(tmp_path / f"{ordinary}.mkv")) < 2


@pytest.mark.parametrize("tag", [3, *range(8, 18), 200])
def test_grey_stays_grey_under_any_matrix_tag(tag, tmp_path):
    ramp = np.broadcast_to(np.arange(0, 256, 4, np.uint8)[:, None, None], (64, 64, 3))
    source = write(tmp_path / "a.mp4", [ramp] * 9, crf="1")
    ffmpeg("-i", source, "-c", "copy", "-bsf", f"h264_metadata=matrix_coefficients={tag}", tmp_path / "a.ts")
    assert distance(first_frame(tmp_path / "a.ts"), ramp) < 2


def from_planes(folder, luma, first_chroma, second_chroma, tags):
    planes = np.round([64 + 876 * luma, 512 + 896 * first_chroma, 512 + 896 * second_chroma])
    (folder / "a.yuv").write_bytes(planes.astype("<u2").tobytes())
    source = "-s", "{1}x{0}".format(*luma.shape), "-pix_fmt", "yuv444p10le", "-i", folder / "a.yuv"
    ffmpeg(*source, *tags.split(), "-qp", 0, folder / "a.mkv")
    return first_frame(folder / "a.mkv")


def test_constant_luminance(tmp_path):
    """Encoded by the formulas of ITU-R BT.2020."""
    coded = PICTURE / 255
    luminance = np.where(coded < 0.081, coded / 4.5, ((coded + 0.099) / 1.099) ** (1 / 0.45)) @ [0.2627, 0.678, 0.0593]
    luma = np.where(luminance < 0.018, 4.5 * luminance, 1.099 * luminance**0.45 - 0.099)
    blue, red = coded[..., 2] - luma, coded[..., 0] - luma
    chroma = blue / np.where(blue < 0, 1.9404, 1.5816), red / np.where(red < 0, 1.7184, 0.9936)
    assert distance(from_planes(tmp_path, luma, *chroma, "-colorspace bt2020c"), PICTURE) < 1


def test_smpte_2085_white_is_white(tmp_path):
    luma, dz, dx = 0.58, (0.986566 * 0.589 - 0.58) / 2, (0.5746 - 0.991902 * 0.58) / 2  # D65 at 203 nits, in PQ.
    planes = (np.full((64, 64), value) for value in (luma, dz, dx))
    shown = from_planes(tmp_path, *planes, "-colorspace smpte2085 -color_trc smpte2084")
    reference_white = tone_mapped(np.full((64, 64, 3), 0.58 * 65535, np.uint16), PQ, BT2020)
    assert distance(shown, reference_white) < 2


def test_hlg_highlights_keep_their_steps_and_bright_skin_its_hue():
    greys = np.repeat(np.linspace(0.75, 0.95, 5), 3).reshape(1, 5, 3)
    shown = tone_mapped((greys * 65535).astype(np.uint16), HLG, BT2020)[0, :, 1].astype(int)
    assert (np.diff(shown) >= 3).all() and shown.max() < 255
    skin = np.array([1, 0.68, 0.52]) * np.array([0.17, 0.35, 0.7])[None, :, None]
    coded = 0.17883277 * np.log(12 * skin - 0.28466892) + 0.55991073
    hues = [360 * colorsys.rgb_to_hsv(*rgb / 255)[0] for rgb in tone_mapped(np.uint16(coded * 65535), HLG, BT2020)[0]]
    assert np.ptp(hues) < 2


@needs_corpus
def test_a_phone_s_hlg_colour_chart():
    image = first_frame(CORPUS / "formats" / "hlg10-color-test.mp4")
    assert (image.min(axis=2) >= 250).mean() < 0.01
    light_skin = image[80:200, 490:610].mean(axis=(0, 1))
    assert 10 < 360 * colorsys.rgb_to_hsv(*light_skin / 255)[0] < 30
