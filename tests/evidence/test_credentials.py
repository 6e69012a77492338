import json
import shutil

import pytest

from content_credentials import (
    AGENCY,
    AUTHORITY,
    CAPTURED,
    CLAIM_SIGNING,
    DOCUMENT_SIGNING,
    SOURCE_TYPES,
    TIME_STAMPING,
    WEB_SERVER,
    actions,
    identity,
    picture,
    sign,
    sign_irregularly,
    time_stamp_authority,
)
from framewitness import FramewitnessError
from framewitness.evidence.origin.credentials import provenance_of
from videos import CORPUS, ffmpeg, needs_corpus

JPEG = picture()
GENERATED = SOURCE_TYPES + "trainedAlgorithmicMedia"
CLAIMED = "Claimed signer (not confirmed)"


@pytest.fixture
def read(tmp_path):
    def provenance(content, *trusted):
        (tmp_path / "a.jpg").write_bytes(content)
        (tmp_path / "trust.pem").write_bytes(b"".join(each.pem for each in trusted))
        return provenance_of(tmp_path / "a.jpg", tmp_path / "trust.pem" if trusted else None)

    return provenance


def tampered(content):
    return content[:-4] + bytes([content[-4] ^ 1]) + content[-3:]


def as_ingredient(content):
    return {"title": "source.jpg", "relationship": "componentOf"}, content


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "mp4", "wav", "mp3"])
def test_every_format_is_absent_then_valid_then_altered(kind, read, tmp_path):
    if kind.isupper():
        plain = picture(kind)
    else:
        ffmpeg("-f", "lavfi", "-i", "sine=d=0.2", tmp_path / f"made.{kind}")
        plain = (tmp_path / f"made.{kind}").read_bytes()
    signed = sign(plain, kind=kind.lower())[0]
    assert [read(plain).status, read(signed).status] == ["absent", "valid"]
    assert read(plain + b"what a phone appends").status == "absent"
    # A byte of the content itself, wherever the manifest was put.
    sample = plain[len(plain) // 2 :][:12] if kind in ("TIFF", "mp4", "wav", "mp3") else plain[-30:-18]
    place = signed.rindex(sample) + 6
    assert read(signed[:place] + bytes([signed[place] ^ 1]) + signed[place + 1 :]).status == "altered"


def test_a_changed_assertion_claim_or_layout_is_altered(read):
    signed = sign_irregularly(JPEG)
    for changed in (
        signed.replace(b"digitalCapture", b"digitalCapturE"),
        signed.replace(b"Test camera", b"Best camera"),
        signed[:2] + b"\xff\xfe\0\4ab" + signed[2:],
        tampered(sign_irregularly(JPEG, also_excluded=18)),
        tampered(sign_irregularly(JPEG, signer=identity("Lapsed", AUTHORITY, days=-1))),
    ):
        found = read(changed, AUTHORITY)
        assert found.status == "altered" and "altered after signing" in found.summary
        assert "Signed by" not in found.details


@pytest.mark.parametrize(
    ("irregularity", "cause"),
    [
        ({"signer": identity("Lapsed", AUTHORITY, days=-1)}, "has expired"),
        ({"signer": identity("A web site", AUTHORITY, WEB_SERVER)}, "not fit for signing"),
        ({"signer": AUTHORITY}, "not fit for signing"),
        ({"assertions": {"c2pa.actions.v2": {"actions": [{"action": "c2pa.edited"}]}}}, "actions is malformed"),
        ({"assertions": {"c2pa.actions.v2": {"actions": 5}}}, "damaged or irregular"),
        ({"also_excluded": 18}, "does not cover the file"),
        ({"algorithm": -257}, "algorithm that is not supported"),
    ],
)
def test_an_untouched_file_is_never_called_altered(irregularity, cause, read):
    found = read(sign_irregularly(JPEG, **irregularity), AUTHORITY)
    assert found.status == "unreadable" and "Signed by" not in found.details
    assert "could not be confirmed" in found.summary and cause in found.summary and "altered" not in found.summary


@pytest.mark.parametrize("purpose", [CLAIM_SIGNING, DOCUMENT_SIGNING])
def test_certificates_meant_only_for_c2pa_or_documents_are_accepted(purpose, read):
    signed = sign_irregularly(JPEG, signer=identity("A camera", AUTHORITY, purpose))
    assert read(signed).status == "valid" and read(signed, AUTHORITY).details["Signed by"] == "A camera"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_time_is_a_claim_unless_its_authority_is_trusted(read, tmp_path):
    clock = identity("Example Clock")
    with time_stamp_authority(tmp_path, identity("Stamper", clock, TIME_STAMPING)) as address:
        signed = sign(JPEG, tsa=address)[0]
    assert read(signed).status == "valid" and "Claimed time (not confirmed)" in read(signed, AUTHORITY).details
    assert "Signed at" in read(signed, AUTHORITY, clock).details


def test_a_name_is_a_claim_unless_the_trust_list_vouches_for_it(read):
    signed, impostor = sign(JPEG)[0], identity("Example Authority")
    forged = sign_irregularly(JPEG, signer=identity("Example News Agency", impostor))
    for found in read(signed), read(signed, impostor), read(forged, AUTHORITY), read(forged, AGENCY):
        assert found.status == "valid" and found.details[CLAIMED] == "Example News Agency"
        assert "Signed by" not in found.details and "Example News Agency" not in found.summary
    for found in read(signed, impostor, AUTHORITY), read(signed, AGENCY):
        assert found.details["Signed by"] == "Example News Agency" and "confirmed by the trust list" in found.summary


def test_a_bad_trust_list_is_refused(tmp_path):
    (tmp_path / "a.jpg").write_bytes(JPEG)
    (tmp_path / "key.pem").write_bytes(AGENCY.key_pem)
    for name, cause in ("key.pem", "not a trust list"), ("a.jpg", "not a trust list"), ("none.pem", "does not exist"):
        with pytest.raises(FramewitnessError, match=cause):
            provenance_of(tmp_path / "a.jpg", tmp_path / name)


def test_the_command_takes_a_trust_list_or_keeps_one(command, tmp_path):
    (tmp_path / "a.jpg").write_bytes(sign(JPEG)[0])
    (tmp_path / "trust.pem").write_bytes(b"# Our partners\r\n" + AUTHORITY.pem.replace(b"\n", b"\r\n"))

    def confirmed(*options):
        printed = command("analyze", tmp_path / "a.jpg", "--json", *options)[1]
        return "Signed by" in json.loads(printed)["provenance"]["details"]

    assert confirmed("--trust-list", tmp_path / "trust.pem") and not confirmed()
    assert "Example Authority" in command("trust", "set", tmp_path / "trust.pem")[1] and confirmed()
    assert command("trust", "set", tmp_path / "a.jpg")[0] == 1 and "Example Authority" in command("trust")[1]
    assert command("trust", "clear")[0] == 0 and not confirmed()


def test_a_tampered_ingredient_is_shown_under_a_valid_signature(read):
    source = sign(JPEG, actions({**CAPTURED, "description": "harbour"}))[0]
    honest, laundered = (sign(JPEG, ingredient=as_ingredient(each))[0] for each in (source, tampered(source)))
    assert read(honest).status == "valid" and "altered" not in read(honest).summary
    twice = sign(JPEG, ingredient=({"title": "edit.jpg", "relationship": "componentOf"}, laundered))[0]
    for found in read(laundered, AUTHORITY), read(twice):
        assert found.status == "valid" and "altered after signing" in found.summary
        assert found.details["Altered ingredients"] == "source.jpg"
    changed_since = read(honest.replace(b"harbour", b"airport"))
    assert changed_since.status == "altered" and changed_since.details["Altered ingredients"] == "source.jpg"


def test_generative_ai_is_found_wherever_it_is_declared(read):
    def declared(source_type):
        step = {"action": "c2pa.edited", "digitalSourceType": source_type}
        context = {"Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"}
        metadata = {"@context": context, "Iptc4xmpExt:DigitalSourceType": source_type}
        return [
            sign(JPEG, actions(CAPTURED, step))[0],
            sign(JPEG, actions({**CAPTURED, "related": [step]}))[0],
            sign(JPEG, actions(CAPTURED, {"action": "c2pa.edited"}, templates=[step]))[0],
            sign(JPEG, ingredient=as_ingredient(sign(JPEG, actions(CAPTURED, step))[0]))[0],
            sign_irregularly(JPEG, {"c2pa.ingredient.v3": {"relationship": "inputTo", **step}}),
            *(
                sign(JPEG, actions(CAPTURED), {"label": label, "kind": "Json", "data": metadata})[0]
                for label in ("cawg.metadata", "c2pa.metadata", "stds.iptc")
            ),
        ]

    for source_type in GENERATED, SOURCE_TYPES + "compositeWithTrainedAlgorithmicMedia":
        for found in map(read, declared(source_type)):
            assert found.declares_ai and found.summary.startswith("The file declares that it was made with generative")
    mentioned = sign(JPEG, actions({**CAPTURED, "description": f"This is not {GENERATED}"}))[0]
    assert not any(read(each).declares_ai for each in [mentioned, *declared(SOURCE_TYPES + "humanEdits")])


@pytest.mark.parametrize("name", ["a.c2pa", "a.jpg.c2pa"])
def test_credentials_beside_the_file(name, read, tmp_path):
    content, store = sign(JPEG, actions({**CAPTURED, "digitalSourceType": GENERATED}), embed=False)
    (tmp_path / name).write_bytes(store)
    found = read(content)
    assert (found.status, found.declares_ai, found.details["Credentials read from"]) == ("valid", True, name)
    assert "or they belong to another file" in read(picture(colour="red")).summary
    assert not read(sign(JPEG)[0]).declares_ai  # Embedded credentials come first.
    for junk in b"", b"junk":
        (tmp_path / name).write_bytes(junk)
        assert read(content).status == "unreadable"


def test_credentials_beside_a_format_that_cannot_hold_them(faceless_clip, tmp_path):
    ffmpeg("-i", faceless_clip, "-c", "copy", tmp_path / "a.mkv")
    assert provenance_of(tmp_path / "a.mkv").status == "absent"
    (tmp_path / "a.c2pa").write_bytes(sign((tmp_path / "a.mkv").read_bytes(), kind="video/x-matroska", embed=False)[1])
    assert provenance_of(tmp_path / "a.mkv").status == "valid"


def test_odd_neighbours_and_names_are_no_credentials(read, tmp_path):
    (tmp_path / "a.jpg.c2pa").mkdir()
    assert read(JPEG).status == "absent"
    longest = shutil.copy(tmp_path / "a.jpg", tmp_path / f"{'a' * 251}.jpg")
    assert provenance_of(longest).status == "absent"


def test_a_signed_video_that_was_cut_short_is_not_called_unsigned(read, faceless_clip):
    signed = sign(faceless_clip.read_bytes(), kind="video/mp4")[0]
    assert "could not be confirmed" in read(signed[:-50]).summary
    assert read(faceless_clip.read_bytes()[:-50]).status == "absent"


@needs_corpus
@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("video1.mp4", "valid"),
        ("CA.jpg", "valid"),
        ("video1_no_manifest.mp4", "absent"),
        ("no_manifest.jpg", "absent"),
        ("XCA.jpg", "altered"),
        ("E-sig-CA.jpg", "altered"),
        ("expired-certificate.jpg", "unreadable"),
    ],
)
def test_files_signed_by_other_programs(name, status):
    assert provenance_of(CORPUS / "provenance" / name).status == status
