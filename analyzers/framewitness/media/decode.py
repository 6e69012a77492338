"""Decode packets into frames, going on past damage and noting it."""

from collections.abc import Iterator
from itertools import chain

import av
from av.container import InputContainer

from framewitness.media.container import packets


def decode(
    container: InputContainer, stream: av.VideoStream, skip_before: int | None = None
) -> Iterator[tuple[av.VideoFrame, bool]]:
    """Yield each frame and whether damage may show in it.

    Damage spreads to every frame up to the next key frame. With the timestamp `skip_before`, earlier frames on which
    no other depends are not decoded.
    """
    codec, damaged, just_damaged = stream.codec_context, False, False
    for packet in chain(packets(container, stream), [None]):
        early = skip_before is not None and packet is not None and packet.pts is not None and packet.pts < skip_before
        codec.skip_frame = "NONREF" if early else "DEFAULT"
        try:
            frames = codec.decode(packet)
        except av.FFmpegError:
            damaged = just_damaged = True
            continue
        if packet is not None and packet.is_corrupt:
            damaged = just_damaged = True
        for frame in frames:
            damaged = frame.is_corrupt or (damaged and (just_damaged or not frame.key_frame))
            just_damaged = False
            yield frame, damaged
