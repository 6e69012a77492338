"""Nothing leaves the machine, whatever a file asks for. Every file made here names only the test's own listener."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading

import c2pa
import pytest

from content_credentials import (
    AGENCY,
    AUTHORITY,
    TIME_STAMPING,
    cose_sign1,
    identity,
    picture,
    sign,
    sign_irregularly,
    time_stamp_authority,
)
from framewitness.evidence.origin.credentials import provenance_of
from videos import CORPUS, ffmpeg, needs_corpus

JPEG = picture()
needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


class Listener:
    """Counts connections to a loopback port, and hangs up on each."""

    def __init__(self, server):
        self.port, self.calls = server.getsockname()[1], 0
        self.url = f"http://127.0.0.1:{self.port}/"
        threading.Thread(target=self._count, args=[server], daemon=True).start()

    def _count(self, server):
        try:
            while True:
                with server.accept()[0]:
                    self.calls += 1
        except OSError:
            return


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield Listener(server)


def identity_assertion(port):
    """A CAWG identity whose credential has a `did:web` issuer, which a reader would look up."""
    payload = {"referenced_assertions": [], "sig_type": "cawg.identity_claims_aggregation"}
    provider = {"id": f"https://localhost:{port}/", "name": "Example"}
    account = {"type": "cawg.social_media", "verifiedAt": "2020-01-01T00:00:00Z", "provider": provider}
    credential = {
        "@context": ["https://www.w3.org/ns/credentials/v2", "https://cawg.io/identity/1.1/ica/context/"],
        "type": ["VerifiableCredential", "IdentityClaimsAggregationCredential"],
        "issuer": f"did:web:localhost%3A{port}",
        "validFrom": "2020-01-01T00:00:00Z",
        "credentialSubject": {"verifiedIdentities": [account], "c2paAsset": payload},
    }
    signature = cose_sign1(AGENCY, {1: -8, 3: "application/vc"}, json.dumps(credential).encode(), detached=False)
    return {"signer_payload": payload, "signature": signature, "pad1": b""}


def signed_files(listener, folder):
    """Pictures by name, each with the status that it must get."""
    url = listener.url
    remote = sign(JPEG, embed=False, url=url)[0]
    checkable = sign(JPEG, signer=identity("Example News Agency", AUTHORITY, url=url))[0]
    cloud_data = {"label": "a.b", "size": 9, "location": {"url": url, "alg": "sha256", "hash": bytes(32)}}
    asset_reference = {"references": [{"reference": {"uri": url}}]}
    files = {
        "remote-manifest": (remote, "remote"),
        "embedded-and-remote": (sign(JPEG, url=url)[0], "valid"),
        "revocation": (checkable, "valid"),
        "ingredient": (sign(JPEG, ingredient=({"title": "a", "relationship": "componentOf"}, checkable))[0], "valid"),
        "identity": (sign_irregularly(JPEG, {"cawg.identity": identity_assertion(listener.port)}), "valid"),
        "cloud-data": (sign_irregularly(JPEG, {"c2pa.cloud-data": cloud_data}), "valid"),
        "asset-reference": (sign_irregularly(JPEG, {"c2pa.asset-ref": asset_reference}), "valid"),
    }
    if shutil.which("openssl"):
        with time_stamp_authority(folder, identity("Stamper", AUTHORITY, TIME_STAMPING, url=url)) as address:
            files["time-stamp"] = sign(JPEG, tsa=address)[0], "valid"
    for name, (content, _) in files.items():
        (folder / f"{name}.jpg").write_bytes(content)
    return {folder / f"{name}.jpg": status for name, (_, status) in files.items()}


def referring_files(listener, folder):
    """Playlists, scripts and a movie whose content is said to lie at the listener, each under the name of a video."""
    url = f"{listener.url}a.ts"
    stream = '<Representation id="1" bandwidth="1" mimeType="video/mp4"><BaseURL>{}</BaseURL></Representation>'
    texts = {
        "hls": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
        "hls-variants": f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{listener.url}a.m3u8\n",
        "hls-key": f'#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-KEY:METHOD=AES-128,URI="{url}"\n#EXTINF:1,\na.ts\n',
        "dash": '<?xml version="1.0"?><MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static">'
        f'<Period><AdaptationSet contentType="video">{stream.format(url)}</AdaptationSet></Period></MPD>',
        "concat": f"ffconcat version 1.0\nfile {url}\n",
        "sdp": f"v=0\nc=IN IP4 127.0.0.1\nm=video {listener.port} RTP/AVP 96\na=rtpmap:96 H264/90000\n",
        "asx": f'<asx version="3.0"><entry><ref href="{url}"/></entry></asx>',
        "svg": f'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"><image href="{url}"/></svg>',
    }
    for name, text in texts.items():
        (folder / f"{name}.mp4").write_text(text)
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=0.2:s=64x64", folder / "reference.mp4")
    movie = bytearray((folder / "reference.mp4").read_bytes())
    # The data reference loses its "in this file" flag and gains an address. The index is last, so no offset moves.
    entry, address = movie.rindex(b"url ") - 4, url.encode() + b"\0"
    for box in b"url ", b"dref", b"dinf", b"minf", b"mdia", b"trak", b"moov":
        start = movie.rindex(box, 0, entry + 8) - 4
        struct.pack_into(">I", movie, start, struct.unpack_from(">I", movie, start)[0] + len(address))
    movie[entry + 8 : entry + 12] = bytes(4) + address
    (folder / "reference.mp4").write_bytes(movie)
    return [folder / f"{name}.mp4" for name in (*texts, "reference")]


def traced(folder, script, *arguments, prefix=()):
    """Run Python, watching its system calls so that native libraries are seen too. Fails if it made an IP socket."""
    tracer = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", "trace"]
    command = [*prefix, *tracer, sys.executable, "-c", script, *map(os.fspath, arguments)]
    printed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    assert "AF_INET" not in (folder / "trace").read_text()
    return printed


def test_credentials_are_checked_without_a_call(listener, tmp_path):
    files = signed_files(listener, tmp_path)
    (tmp_path / "trust.pem").write_bytes(AUTHORITY.pem)
    for trust_list in None, tmp_path / "trust.pem":
        assert {path: provenance_of(path, trust_list).status for path in files} == files
    assert "cawg" not in str(provenance_of(tmp_path / "identity.jpg").details)
    assert listener.calls == 0


def test_the_bait_works_on_a_reader_that_is_not_held_back(listener, tmp_path):
    """Without this, the other tests could pass only because their files ask for nothing."""
    signed_files(listener, tmp_path)
    eager = {"verify": {"remote_manifest_fetch": True, "ocsp_fetch": True}}

    def read(name):
        with c2pa.Context.from_dict(eager) as context, c2pa.Reader(tmp_path / name, context=context) as reader:
            return reader.json()

    with pytest.raises(c2pa.C2paError):
        read("remote-manifest.jpg")
    calls = listener.calls
    read("revocation.jpg")
    assert 0 < calls < listener.calls
    # The library refuses `did:web` hosts on this machine, so here the sign of a look-up is that the identity is judged.
    assert '"code": "cawg.' in read("identity.jpg")


@needs_strace
def test_no_command_opens_a_socket_for_any_of_them(listener, tmp_path):
    signed, referring = signed_files(listener, tmp_path), referring_files(listener, tmp_path)
    script = (
        "import sys; from framewitness.cli import main;"
        "main(['analyze', '--json', *sys.argv[1:]]);"
        "sys.exit(main('analyze identity.jpg --case a.fwcase --report a.pdf'.split()))"
    )
    lines = traced(tmp_path, script, *signed, *referring).splitlines()[: len(signed)]
    assert [json.loads(line)["provenance"]["status"] for line in lines] == list(signed.values())
    assert listener.calls == 0


@needs_corpus
@needs_strace
def test_identities_from_other_programs(tmp_path):
    """These two name hosts of other people's, so they are read only where there is no network at all."""
    cut_off = ["unshare", "--net"]
    if not shutil.which("unshare") or subprocess.run([*cut_off, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    script = (
        "import sys, pathlib; from framewitness.evidence.origin.credentials import provenance_of;"
        "print(*(provenance_of(pathlib.Path(name)).status for name in sys.argv[1:]))"
    )
    files = [CORPUS / "provenance" / name for name in ("with-identity.jpg", "names-a-host.jpg")]
    assert traced(tmp_path, script, *files, prefix=cut_off).split() == ["valid", "altered"]
