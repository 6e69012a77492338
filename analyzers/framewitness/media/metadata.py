"""What a file says about itself. Anyone can rewrite these fields, so they are shown and never scored."""

from collections.abc import Mapping
from math import isfinite

import av
from av.container import InputContainer
from av.format import Flags
from av.video.reformatter import ColorRange, ColorTrc

_MATRICES = {
    **{1: "BT.709", 5: "BT.601", 6: "BT.601", 8: "YCgCo", 9: "BT.2020"},
    **{10: "BT.2020 constant luminance", 11: "SMPTE 2085", 14: "ICtCp"},
}
"""By their numbers in ITU-T H.273."""
HDR_TRANSFERS: dict[int, str] = {ColorTrc.SMPTE2084: "HDR (PQ)", ColorTrc.ARIB_STD_B67: "HDR (HLG)"}
_MAX_TAG_CHARACTERS, _MAX_TAGS = 500, 100
"""A file may hold megabytes of tags, and whatever is kept goes into the case and the report."""


def declared_rate(stream: av.VideoStream) -> float | None:
    """Frames a second. A bare stream has no container to say so, and its rate is the one in the codec's headers."""
    rate = stream.average_rate
    if stream.container.format.flags & Flags.no_timestamps.value:  # type: ignore[operator]
        rate = stream.guessed_rate if stream.codec_context.framerate else None
    return float(rate) if rate else None


def _tags(owner: str, tags: Mapping[str, str]) -> dict[str, str]:
    kept = list(tags.items())[:_MAX_TAGS]
    return {f"{owner} tag {key[:_MAX_TAG_CHARACTERS]}": value[:_MAX_TAG_CHARACTERS] for key, value in kept}


def describe_container(container: InputContainer) -> dict[str, str]:
    """Facts about the file as a whole and about its sound, by the names under which they are shown."""
    facts = {"Container": container.format.long_name}
    if container.bit_rate:
        facts["Bit rate"] = f"{container.bit_rate / 1000:,.0f} kbit/s"
    codecs = [sound.codec_context for sound in container.streams.audio if sound.codec_context is not None]
    sounds = (f"{codec.codec.canonical_name}, {codec.sample_rate} Hz, {codec.layout.name}" for codec in codecs)
    return {**facts, "Sound": "; ".join(sounds) or "none", **_tags("File", container.metadata)}


def describe_video(container: InputContainer, stream: av.VideoStream, first: av.VideoFrame) -> dict[str, str]:
    """`describe_container`, with facts about the examined stream and its first frame."""
    colour = (
        first.format.name,
        _MATRICES.get(first.colorspace),
        "full range" if first.color_range == ColorRange.JPEG else None,
        HDR_TRANSFERS.get(first.color_trc),
        "interlaced" if first.interlaced_frame else None,
    )
    facts = {
        "Container": container.format.long_name,
        "Video codec": " ".join(filter(None, [stream.codec_context.codec.canonical_name, stream.profile])),
        "Stored size": f"{first.width} x {first.height}",
        "Colour": ", ".join(filter(None, colour)),
    }
    if rate := declared_rate(stream):
        facts["Declared frame rate"] = f"{rate:.5g} fps"
    if len(container.streams.video) > 1:
        facts["Video streams"] = f"{len(container.streams.video)}; only stream {stream.index} is examined"
    return {**facts, **describe_container(container), **_tags("Video", stream.metadata)}


def declared_duration(stream: av.VideoStream) -> float | None:
    """For how many seconds the header says the picture runs, where the format records that rather than guessing it."""
    name = stream.container.format.name
    if name == "avi":
        return float(stream.frames * (stream.time_base or 0)) or None
    if name.startswith("mov") and stream.frames and stream.duration:
        return float(stream.duration * (stream.time_base or 0))
    if name.startswith("matroska"):
        try:
            hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
        except ValueError:
            return None
        end = 3600 * hours + 60 * minutes + seconds
        return end - float((stream.start_time or 0) * (stream.time_base or 0)) if isfinite(end) else None
    return None
