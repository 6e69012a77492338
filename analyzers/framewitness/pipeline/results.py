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
from framewitness.records import Analysis
from framewitness.storage import cache_folder, replacing_internal

SHORTEST = 20.0
"""Seconds. A shorter video is quick to analyse again."""
ROOM = 1 << 30
"""Bytes. Beyond it, the entries that were used longest ago are dropped."""
_NONCE = 12


class Entry:
    def __init__(self, video: Path, outline: Analysis, digests: dict[str, str]) -> None:
        self._outline = outline
        with video.open("rb") as file:
            job = repr((outline.source.sha256, outline.options, digests, outline.program)).encode()
            secret = hashlib.sha512(job + file.read(1 << 16)).digest()
        self._cipher, self._name = AESGCM(secret[:32]), secret[32:48].hex()

    def load(self) -> Analysis | None:
        """What was measured, with this file's own name, credentials and calibration."""
        try:
            path = cache_folder("results") / self._name
            data = path.read_bytes()
            analysis = unpack_analysis(self._cipher.decrypt(data[:_NONCE], data[_NONCE:], None))
            path.touch()
        except (OSError, InvalidTag, ValueError):
            return None
        now = self._outline
        source = replace(now.source, frames=analysis.source.frames, duration=analysis.source.duration)
        return replace(analysis, source=source, provenance=now.provenance, calibration=now.calibration)

    def store(self, analysis: Analysis) -> None:
        """A cache that cannot be written costs only time."""
        nonce = os.urandom(_NONCE)
        with suppress(OSError, FramewitnessError):
            with replacing_internal(cache_folder("results") / self._name) as draft, draft.open("wb") as file:
                file.writelines([nonce, self._cipher.encrypt(nonce, pack_analysis(analysis), None)])
            used = 0
            for path in sorted(cache_folder("results").iterdir(), key=lambda each: -each.stat().st_mtime):
                if (used := used + path.stat().st_size) > ROOM:
                    path.unlink()
