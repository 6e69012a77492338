"""A cache of finished analyses, so that a long video is not analysed twice.

Each entry holds faces, so it is encrypted with a key made from the video's own bytes: it is of no use without them.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from framewitness.case.format import pack_analysis, unpack_analysis
from framewitness.errors import FramewitnessError
from framewitness.evidence.face.detectors import running_detectors
from framewitness.modalities import ANALYZERS
from framewitness.models.scorers import digest
from framewitness.pipeline.fingerprints import fingerprint, model_digests
from framewitness.records import Analysis, Options
from framewitness.storage import cache_folder, replacing_internal
from framewitness.version import __version__

MIN_SECONDS = 20.0
"""A shorter video is quick to analyse again, and is not kept."""
MAX_BYTES = 1 << 30
"""Beyond this, the entries that were used longest ago are dropped."""
_NONCE_BYTES = 12
"""The size that AES-GCM is specified for."""
_SECRET_BYTES = 1 << 16
"""So much of the file goes into the key. Its hash alone would not do, because reports publish that."""


def method_of(options: Options) -> object:
    """All that shapes what an analysis measures, besides the file. Its `repr` serves as a key."""
    detectors = tuple(record.name for record in running_detectors(options))
    weights = model_digests(detectors) | {name: digest(name) for each in ANALYZERS.values() for name in each.weights}
    return __version__, options, weights, fingerprint(detectors, ANALYZERS)


class CacheEntry:
    """The place of one analysis. `outline` is that analysis before anything has been decoded."""

    def __init__(self, path: Path, outline: Analysis) -> None:
        self._outline = outline
        method = method_of(outline.options), outline.omissions
        with path.open("rb") as file:
            secret = hashlib.sha512(repr((outline.source.sha256, method)).encode() + file.read(_SECRET_BYTES)).digest()
        self._cipher, self._name = AESGCM(secret[:32]), secret[32:48].hex()

    def load(self) -> Analysis | None:
        """What was measured, under the file's present name and with today's calibrations. None if there is nothing."""
        try:
            path = cache_folder("results") / self._name
            data = path.read_bytes()
            analysis = unpack_analysis(self._cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None))
            path.touch()
        except (OSError, InvalidTag, ValueError):
            return None
        source = replace(analysis.source, name=self._outline.source.name)
        return replace(analysis, source=source, calibrations=self._outline.calibrations)

    def store(self, analysis: Analysis) -> None:
        """A cache that cannot be written costs only time, so that is no error."""
        nonce = os.urandom(_NONCE_BYTES)
        with suppress(OSError, FramewitnessError):
            with replacing_internal(cache_folder("results") / self._name) as draft, draft.open("wb") as file:
                file.writelines([nonce, self._cipher.encrypt(nonce, pack_analysis(analysis), None)])
            used = 0
            for path in sorted(cache_folder("results").iterdir(), key=lambda each: -each.stat().st_mtime):
                if (used := used + path.stat().st_size) > MAX_BYTES:
                    path.unlink()
