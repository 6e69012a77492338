"""How times and likelihood ratios are written, so that a figure never contradicts the words beside it."""

import math

from framewitness.fusion.verdict import LEANS_AT, SIGNS_AT, outcome_of

STRONG_ABOVE = 2.0
"""The log10 LR, either way, beyond which support is called strong."""
DATA_DECIMALS = 4
"""Decimal places of a figure in JSON and in a batch's table."""


def timecode(seconds: float) -> str:
    """Such as `01:02.500`, with the hours in front from the first hour on."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours = f"{minutes // 60}:" if minutes >= 60 else ""
    return f"{hours}{minutes % 60:02d}:{milliseconds / 1000:06.3f}"


def time_span(start: float, end: float) -> str:
    return timecode(start) if timecode(start) == timecode(end) else f"{timecode(start)} to {timecode(end)}"


def strength(log10_lr: float) -> str:
    """Completes "... support"."""
    size = abs(log10_lr)
    if size < SIGNS_AT:
        return "no useful" if size < LEANS_AT else "weak"
    return "moderate" if size <= STRONG_ABOVE else "strong"


def rounded_lr(log10_lr: float, decimals: int = DATA_DECIMALS) -> float:
    """The nearest figure with the same outcome and strength: to two places, 0.997 becomes 0.99 and not 1.00."""
    nearest = round(log10_lr, decimals)
    if (outcome_of(nearest), strength(nearest)) != (outcome_of(log10_lr), strength(log10_lr)):
        nearest = round(nearest + math.copysign(10.0**-decimals, log10_lr - nearest), decimals)
    return nearest + 0.0  # Adding zero turns -0.0 into 0.0.


def signed(log10_lr: float) -> str:
    """To two places, with a true minus sign."""
    return f"{rounded_lr(log10_lr, 2):+.2f}".replace("-", "−")


def times_likelier(log10_lr: float) -> int:
    """The ratio itself, either way, to two digits. Weak support is never rounded up to the threshold's 10."""
    ratio = round(float(f"{10 ** abs(log10_lr):.2g}"))
    return min(ratio, round(10**SIGNS_AT) - 1) if abs(log10_lr) < SIGNS_AT else ratio
