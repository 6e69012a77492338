"""Say which part of a damaged or truncated file could be read."""

import numpy as np

from framewitness.media.index import frame_step
from framewitness.series import stretches

_MAX_LISTED = 4
"""Damaged stretches that the sentence names. The rest are counted."""
_END_TOLERANCE_SECONDS = 0.25
"""Intact files often end this much before their header says, because of edit lists and the length of the last frame."""


def describe_damage(times: np.ndarray, damaged: np.ndarray, stored: int, declared: float | None) -> str | None:
    """Sentences for the user, or None for an intact file.

    `times` are those of the frames that were decoded, and `damaged` lists frames by number. `stored` is the number of
    frames that the packets promised, and `declared` the seconds that the header did.
    """
    step = frame_step(times)
    end, notes = float(times[-1]) + step, []
    longest = float(np.diff(times).max(initial=step))
    if declared and declared - end > max(_END_TOLERANCE_SECONDS, 3 * longest):
        notes.append(
            f"The file is cut short: only the first {end:.1f} s of its declared {declared:.1f} s could be read."
        )
    elif len(times) < stored - 1 and not 0.48 < len(times) / stored < 0.52:  # Half means a packet for each field.
        notes.append(f"{stored - len(times):,} of {stored:,} stored frames could not be decoded and were not analysed.")
    flags = np.zeros(len(times), bool)
    flags[damaged] = True
    if spans := stretches(flags):
        listed = ", ".join(f"{times[first]:.1f}-{times[last] + step:.1f} s" for first, last in spans[:_MAX_LISTED])
        more = f" and {len(spans) - _MAX_LISTED} more places" if len(spans) > _MAX_LISTED else ""
        notes.append(f"The stream is damaged at {listed}{more}; faces there were left out.")
    return " ".join(notes) or None
