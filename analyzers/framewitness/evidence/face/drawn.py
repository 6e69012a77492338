"""Tell drawn, painted and rendered faces from filmed ones. The detectors' scores mean nothing for them."""

import numpy as np

from framewitness.models.scorers import table

FINDER = "keen"
"""The detector whose embeddings are read."""


def drawn_logit(embedding: np.ndarray) -> float:
    return float(embedding @ table("drawn")["weights"] + table("drawn")["bias"][0])


def fault(series: dict[str, np.ndarray]) -> str | None:
    logits = series.get("drawn", np.zeros(0))
    logits = logits[np.isfinite(logits)]
    return "the face looks drawn, painted or rendered, not filmed" if len(logits) and np.median(logits) > 0 else None
