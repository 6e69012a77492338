"""Triage a folder: a case for each video, and one table ranked by strength of evidence."""

from framewitness.batch.folder import Batch, Row
from framewitness.batch.runners import cluster_runner, default_runner, local_runner

__all__ = ["Batch", "Row", "cluster_runner", "default_runner", "local_runner"]
