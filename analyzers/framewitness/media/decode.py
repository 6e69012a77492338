"""Decode packets into frames, going on past damage and noting it."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import av
from av.codec.context import ThreadType
from av.container import InputContainer

from framewitness.media.container import packets


class RawFrame(NamedTuple):
    picture: av.VideoFrame
    damaged: bool
    """Damage may show in it. Damage spreads to every frame up to the next key frame."""
    pixel_aspect: Fraction | None
    """A pixel's width over its height, if the codec's headers give it."""


def decode_frames(
    container: InputContainer, stream: av.VideoStream, skip_before: int | None = None
) -> Iterator[RawFrame]:
    """With the timestamp `skip_before`, earlier frames on which no other depends are not decoded."""
    codec, damaged, just_damaged = stream.codec_context, False, False
    # PyAV tells only the decoder's pixel aspect, which runs ahead of the frames. It changes only at key frames.
    key_aspects: dict[int | None, Fraction | None] = {}
    aspect, first = None, True
    frame_threads = ThreadType.FRAME in codec.thread_type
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
        if packet is not None and packet.is_keyframe and packet.pts is not None and not frame_threads:
            key_aspects[packet.pts] = codec.sample_aspect_ratio
        for frame in frames:
            if frame.key_frame or first:
                aspect = key_aspects.pop(frame.pts, codec.sample_aspect_ratio)
            damaged = frame.is_corrupt or (damaged and (just_damaged or not frame.key_frame))
            just_damaged = first = False
            yield RawFrame(frame, damaged, aspect)
