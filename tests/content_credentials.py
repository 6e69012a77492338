"""Files with C2PA Content Credentials, signed with certificates that the tests generate."""

import hashlib
import io
import json
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import c2pa
import cbor2
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.x509.oid import AuthorityInformationAccessOID, NameOID
from PIL import Image

EMAIL, TIME_STAMPING, DOCUMENT_SIGNING = "1.3.6.1.5.5.7.3.4", "1.3.6.1.5.5.7.3.8", "1.3.6.1.5.5.7.3.36"
CLAIM_SIGNING, WEB_SERVER = "1.3.6.1.4.1.62558.2.1", "1.3.6.1.5.5.7.3.1"
SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
CAPTURED = {"action": "c2pa.created", "digitalSourceType": SOURCE_TYPES + "digitalCapture"}


@dataclass
class Identity:
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @property
    def pem(self):
        return self.certificate.public_bytes(serialization.Encoding.PEM)

    @property
    def key_pem(self):
        encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        return self.key.private_bytes(encoding, layout, serialization.NoEncryption())

    def sign(self, data):
        halves = decode_dss_signature(self.key.sign(data, ec.ECDSA(hashes.SHA256())))
        return b"".join(half.to_bytes(32, "big") for half in halves)


def identity(name, issuer=None, purpose=EMAIL, days=30, url=None, organisation=True):
    """A key and its certificate: an authority's, without `issuer`. `url` is where it says to ask about its status."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    fields = [NameOID.COMMON_NAME, *[NameOID.ORGANIZATION_NAME] * organisation]
    subject = x509.Name([x509.NameAttribute(field, name) for field in fields])
    issuer_key, issuer_name = (issuer.key, issuer.certificate.subject) if issuer else (key, subject)
    start, end = now - timedelta(60), now + timedelta(days)
    builder = x509.CertificateBuilder(issuer_name, subject, key.public_key(), x509.random_serial_number(), start, end)
    critical = [x509.BasicConstraints(not issuer, None), x509.KeyUsage(True, *[False] * 4, not issuer, *[False] * 3)]
    if issuer:
        critical.append(x509.ExtendedKeyUsage([x509.ObjectIdentifier(purpose)]))
    optional = [
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
    ]
    if url:
        address = x509.UniformResourceIdentifier(url)
        ways = AuthorityInformationAccessOID.OCSP, AuthorityInformationAccessOID.CA_ISSUERS
        optional.append(x509.AuthorityInformationAccess([x509.AccessDescription(way, address) for way in ways]))
        optional.append(x509.CRLDistributionPoints([x509.DistributionPoint([address], None, None, None)]))
    for extension in critical + optional:
        builder = builder.add_extension(extension, critical=extension in critical)
    return Identity(key, builder.sign(issuer_key, hashes.SHA256()))


AUTHORITY = identity("Example Authority")
AGENCY = identity("Example News Agency", AUTHORITY)


def picture(kind="JPEG", colour="teal"):
    buffer = io.BytesIO()
    Image.new("RGB", (96, 64), colour).save(buffer, kind)
    return buffer.getvalue()


def actions(*steps, **more):
    return {"label": "c2pa.actions.v2", "data": {"actions": list(steps), **more}}


def sign(asset, *assertions, signer=AGENCY, kind="image/jpeg", ingredient=None, embed=True, url=None, tsa=None):
    """Sign with the C2PA library. Returns the signed file and its manifest store.

    `ingredient` is a description and a JPEG. `url` is where the file says that its credentials are kept.
    """
    manifest = {
        "claim_generator_info": [{"name": "Test camera"}],
        "assertions": list(assertions or [actions(CAPTURED)]),
    }
    settings = {"verify": {"verify_after_sign": False, "remote_manifest_fetch": False}}
    chain, out = (signer.pem + AUTHORITY.pem).decode(), io.BytesIO()
    with (
        c2pa.Context.from_dict(settings) as context,
        c2pa.Builder(json.dumps(manifest), context=context) as builder,
        c2pa.Signer.from_callback(signer.sign, c2pa.C2paSigningAlg.ES256, chain, tsa) as key,
    ):
        if ingredient:
            builder.add_ingredient(json.dumps(ingredient[0]), "image/jpeg", io.BytesIO(ingredient[1]))
        if url:
            builder.set_remote_url(url)
        if not embed:
            builder.set_no_embed()
        store = builder.sign(key, kind, io.BytesIO(asset), out)
    return out.getvalue(), store


def _box(kind, content):
    return (len(content) + 8).to_bytes(4, "big") + kind + content


def _superbox(kind, label, content):
    description = kind + bytes.fromhex("00110010800000aa00389b71") + b"\x03" + label.encode() + b"\0"
    return _box(b"jumb", _box(b"jumd", description) + content)


def cose_sign1(signer, headers, payload, detached=True):
    protected = cbor2.dumps(headers)
    signature = signer.sign(cbor2.dumps(["Signature1", protected, b"", payload]))
    return cbor2.dumps(cbor2.CBORTag(18, [protected, {}, None if detached else payload, signature]))


def sign_irregularly(jpeg, assertions=None, signer=AGENCY, also_excluded=0, algorithm=-7):
    """Sign a JPEG without the library, which refuses to write what some cameras and programs do.

    `assertions` are by label. The hash also leaves out `also_excluded` bytes after the manifest. -7 is COSE's ES256.
    """
    label, segment = "urn:c2pa:00000000-0000-4000-8000-000000000000", b""
    for _ in range(3):  # The manifest states its own length, which settles in three rounds.
        binding = {
            "exclusions": [{"start": 2, "length": len(segment) + also_excluded}],
            "hash": hashlib.sha256(jpeg[:2] + jpeg[2 + also_excluded :]).digest(),
            "alg": "sha256",
            "pad": b"",
        }
        contents = {"c2pa.actions.v2": {"actions": [CAPTURED]}, **(assertions or {}), "c2pa.hash.data": binding}
        boxes = {name: _superbox(b"cbor", name, _box(b"cbor", cbor2.dumps(data))) for name, data in contents.items()}
        claim = cbor2.dumps({
            "instanceID": "xmp:iid:1",
            "claim_generator_info": {"name": "Test camera"},
            "signature": f"self#jumbf=/c2pa/{label}/c2pa.signature",
            "alg": "sha256",
            "created_assertions": [
                {"url": f"self#jumbf=c2pa.assertions/{name}", "hash": hashlib.sha256(box[8:]).digest()}
                for name, box in boxes.items()
            ],
        })  # fmt: skip
        chain = [each.certificate.public_bytes(serialization.Encoding.DER) for each in (signer, AUTHORITY)]
        manifest = (
            _superbox(b"c2as", "c2pa.assertions", b"".join(boxes.values()))
            + _superbox(b"c2cl", "c2pa.claim.v2", _box(b"cbor", claim))
            + _superbox(b"c2cs", "c2pa.signature", _box(b"cbor", cose_sign1(signer, {1: algorithm, 33: chain}, claim)))
        )
        content = b"JP\x02\x11\0\0\0\x01" + _superbox(b"c2pa", "c2pa", _superbox(b"c2ma", label, manifest))
        segment = b"\xff\xeb" + (len(content) + 2).to_bytes(2, "big") + content
    return jpeg[:2] + segment + jpeg[2:]


@contextmanager
def time_stamp_authority(folder, stamper):
    """The address of an RFC 3161 service on loopback, which OpenSSL answers for."""
    (folder / "tsa.pem").write_bytes(stamper.pem + stamper.key_pem)
    (folder / "tsa.cnf").write_text(
        "[tsa]\ndefault_tsa=test\n[test]\nserial=serial\nsigner_cert=tsa.pem\nsigner_key=tsa.pem\n"
        "signer_digest=sha256\ndefault_policy=1.2.3\ndigests=sha256\ness_cert_id_alg=sha256\n"
    )

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            (folder / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            command = ["openssl", "ts", "-reply", "-config", "tsa.cnf", "-queryfile", "query"]
            reply = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
            self.send_response(200)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
