"""What a file says about itself. Anyone can rewrite these fields, so they are shown and never scored."""

import av
from av.container import InputContainer
from av.video.reformatter import ColorRange, ColorTrc

_MATRICES = {1: "BT.709", 5: "BT.601", 6: "BT.601", 9: "BT.2020"}
_TRANSFERS: dict[int, str] = {ColorTrc.SMPTE2084: "HDR (PQ)", ColorTrc.ARIB_STD_B67: "HDR (HLG)"}
_LONGEST_TAG = 500
_MOST_TAGS = 100


def describe(container: InputContainer, stream: av.VideoStream, first: av.VideoFrame) -> dict[str, str]:
    colour = (
        first.format.name,
        _MATRICES.get(first.colorspace),
        "full range" if first.color_range == ColorRange.JPEG else None,
        _TRANSFERS.get(first.color_trc),
        "interlaced" if first.interlaced_frame else None,
    )
    facts = {
        "Container": container.format.long_name,
        "Video codec": " ".join(filter(None, [stream.codec_context.codec.canonical_name, stream.profile])),
        "Stored size": f"{first.width} x {first.height}",
        "Colour": ", ".join(filter(None, colour)),
    }
    if stream.average_rate:
        facts["Declared frame rate"] = f"{float(stream.average_rate):.5g} fps"
    if container.bit_rate:
        facts["Bit rate"] = f"{container.bit_rate / 1000:,.0f} kbit/s"
    if len(container.streams.video) > 1:
        facts["Video streams"] = f"{len(container.streams.video)}; only stream {stream.index} is examined"
    sounds = [sound.codec_context for sound in container.streams.audio if sound.codec_context is not None]
    facts["Sound"] = (
        "; ".join(f"{c.codec.canonical_name}, {c.sample_rate} Hz, {c.layout.name}" for c in sounds) or "none"
    )
    for owner, tags in ("File", container.metadata), ("Video", stream.metadata):
        for key, value in list(tags.items())[:_MOST_TAGS]:
            facts[f"{owner} tag {key[:_LONGEST_TAG]}"] = value[:_LONGEST_TAG]
    return facts


def declared_duration(stream: av.VideoStream) -> float | None:
    """How long the header says the picture runs, where the format records that rather than guessing it."""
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
        return 3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * (stream.time_base or 0))
    return None
