"""Copy chosen byte ranges of a local or remote file, such as some of the tensors in a safetensors file.

A safetensors file is the length of its header in eight bytes, a JSON header that gives each tensor's byte range, and
the tensors. So part of a model can be fetched without the rest. The safetensors library reads only local files, and
does not promise the same bytes from one release to the next, which a pinned hash needs.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from framewitness.cache import CHUNK_BYTES

Reader = Callable[[range], Iterator[bytes]]
"""Yields a range of a file's bytes, in pieces."""
Progress = Callable[[int, int], None]
"""Is told the megabytes done and the megabytes in all. It may raise to cancel."""
LENGTH_BYTES = 8
"""The field that gives the header's length. The header is padded to a multiple of this, which aligns the tensors."""
MAX_HEADER_BYTES = 1 << 20
"""Twenty times the largest header among the backbones. A larger length means another kind of file."""


class _Tensor(BaseModel):
    dtype: str
    shape: list[int]
    data_offsets: tuple[NonNegativeInt, NonNegativeInt]


class Excerpt(NamedTuple):
    """A file that consists of `header` followed by `spans` of another file."""

    header: bytes
    spans: list[range]

    @property
    def size(self) -> int:
        return len(self.header) + sum(span.stop - span.start for span in self.spans)


def megabytes(size: int) -> int:
    return round(size / 1e6)


def file_reader(path: Path) -> Reader:
    def read(span: range) -> Iterator[bytes]:
        with path.open("rb") as file:
            file.seek(span.start)
            while chunk := file.read(min(CHUNK_BYTES, span.stop - file.tell())):
                yield chunk

    return read


def tensor_excerpt(read: Reader, keeps: Callable[[str], bool], model: str) -> Excerpt:
    """A safetensors file, marked as `model`, of the tensors whose names `keeps` accepts.

    An excerpt of an excerpt is the same file again. Raises ValueError if the source is no safetensors file.
    """
    length = int.from_bytes(b"".join(read(range(LENGTH_BYTES))), "little")
    if not 0 < length <= MAX_HEADER_BYTES:
        raise ValueError("not a safetensors file")
    data_start = LENGTH_BYTES + length
    listed = TypeAdapter(dict[str, dict]).validate_json(b"".join(read(range(LENGTH_BYTES, data_start))))
    header: dict[str, dict] = {"__metadata__": {"model": model}}
    spans: list[range] = []
    offset = 0
    for name in sorted(filter(keeps, listed)):
        tensor = _Tensor.model_validate(listed[name])
        start, stop = (data_start + each for each in tensor.data_offsets)
        if stop < start:
            raise ValueError("a tensor ends before it starts")
        header[name] = {"dtype": tensor.dtype, "shape": tensor.shape, "data_offsets": [offset, offset + stop - start]}
        offset += stop - start
        if spans and spans[-1].stop == start:  # Neighbours are fetched in one request.
            start = spans.pop().start
        spans.append(range(start, stop))
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % LENGTH_BYTES)
    return Excerpt(len(text).to_bytes(LENGTH_BYTES, "little") + text, spans)


def write_excerpt(excerpt: Excerpt, read: Reader, target: Path, progress: Progress | None = None) -> None:
    """Append to `target` as much of the excerpt as it does not hold yet."""
    with target.open("ab") as file:
        file.write(excerpt.header[file.tell() :])
        span_offset = len(excerpt.header)
        for span in excerpt.spans:
            remainder = span[max(0, file.tell() - span_offset) :]
            for chunk in read(remainder) if remainder else ():
                file.write(chunk)
                if progress:
                    progress(megabytes(file.tell()), megabytes(excerpt.size))
            span_offset += len(span)
