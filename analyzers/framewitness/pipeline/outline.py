"""An analysis before anything has been decoded: the file, the options as they will run, and the calibrations."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from framewitness.errors import printable
from framewitness.media import Media
from framewitness.models.registry import chosen, detector, weight_names
from framewitness.models.scorers import digest
from framewitness.pipeline.omissions import missing_analyzers
from framewitness.pipeline.selection import other_calibrations, selected
from framewitness.records import FACE_QUESTION, Analysis, Calibration, Options, Provenance, Source
from framewitness.storage import sha256_of
from framewitness.version import __version__


def outline_of(
    media: Media, options: Options, calibration: Calibration | Mapping[str, Calibration] | Path | None
) -> Analysis:
    """`calibration` is as for `Run`."""
    if isinstance(calibration, Mapping):
        calibrations = dict(calibration)
    elif isinstance(calibration, Calibration):
        calibrations = {FACE_QUESTION: calibration, **other_calibrations()}
    else:
        options, for_faces = selected(options, calibration)
        calibrations = {FACE_QUESTION: for_faces, **other_calibrations(calibration)}
    shown = map(detector, options.uncalibrated)
    video, no_frames = media.video, np.zeros(0, np.int32)
    return Analysis(
        source=_source_of(media),
        options=replace(options, models=tuple(record.name for record in chosen(options.models))),
        times=np.zeros(0) if video is None else video.times,
        stamps=np.zeros(0, np.int64) if video is None else video.stamps,
        cuts=no_frames,
        damaged=no_frames,
        people=(),
        omissions=missing_analyzers(),
        provenance=Provenance("absent", "Content Credentials were not checked."),
        calibrations=calibrations,
        uncalibrated_models={name: digest(name) for each in shown for name in weight_names(each)},
        program=__version__,
        thumbnails=np.zeros((0, 1, 1, 3), np.uint8),
        thumbnail_frames=no_frames,
        reached=0,
        complete=False,
    )


def _source_of(media: Media) -> Source:
    path, video = media.path, media.video
    frames, width, height = (0, 0, 0) if video is None else (len(video), video.width, video.height)
    return Source(
        name=printable(path.name),
        sha256=sha256_of(path),
        size=path.stat().st_size,
        frames=frames,
        duration=media.duration,
        width=width,
        height=height,
        has_audio=media.sound is not None,
        metadata=media.metadata,
    )
