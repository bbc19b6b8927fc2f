"""Values on disk, whose arrays are memory-mapped when they are read back."""

import io
import mmap
import pickle
from collections.abc import Iterable
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO
from weakref import WeakSet

import cloudpickle
import numpy as np
from numba.core.dispatcher import Dispatcher
from numpy.typing import DTypeLike

from ..util.atomic import replacing

_ALIGNMENT = 64
_TRAILER_BYTES = 8
_MAPPED_FROM = 1 << 20  # bytes; each mapping holds a file open
_WRITE_BYTES = 1 << 24

_mappings: WeakSet["_Mapping"] = WeakSet()
_lock = Lock()


class _Mapping(mmap.mmap):
    path: Path


def save(path: Path, value: Any, *, by_reference: bool = False) -> None:
    """Writes `value` to `path` atomically. With `by_reference`, an array in a file is named, not copied."""
    buffers: list[pickle.PickleBuffer] = []
    head = io.BytesIO()
    (_ReferringPickler if by_reference else cloudpickle.Pickler)(head, 5, buffers.append).dump(value)
    with replacing(path) as file:
        spans = []
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append((file.tell(), file.tell() + buffer.raw().nbytes))
            _write(file, buffer.raw())
        trailer = pickle.dumps((head.getvalue(), spans))
        file.write(trailer + len(trailer).to_bytes(_TRAILER_BYTES))


def load(path: Path) -> Any:
    """Returns the value saved in `path`, with read-only arrays.

    The file is a pickle, so it must lie where only its user can write.
    """
    data = _contents(path)
    size = int.from_bytes(data[-_TRAILER_BYTES:])
    head, spans = pickle.loads(data[-_TRAILER_BYTES - size : -_TRAILER_BYTES])
    return pickle.loads(head, buffers=[data[start:stop] for start, stop in spans])


def save_joined(path: Path, parts: Iterable[np.ndarray], dtype: DTypeLike) -> None:
    """Writes `parts` end to end to `path`, as one flat array of `dtype`."""
    with replacing(path) as file:
        for part in parts:
            _write(file, np.ascontiguousarray(part, dtype).reshape(-1).view(np.uint8).data)


def load_joined(path: Path, dtype: DTypeLike) -> np.ndarray:
    """Returns the read-only array that `save_joined` wrote."""
    return np.frombuffer(_contents(path), dtype)


def release(*arrays: np.ndarray) -> None:
    """Takes the pages of these arrays' files, or of all, out of the process. They come back when used."""
    with _lock:
        mappings = [_mapping_of(array) for array in arrays] if arrays else list(_mappings)
    for mapping in mappings:
        if mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            mapping.madvise(mmap.MADV_DONTNEED)


def _write(file: BinaryIO, data: memoryview) -> None:
    for start in range(0, len(data), _WRITE_BYTES):
        file.write(data[start : start + _WRITE_BYTES])


def _contents(path: Path) -> memoryview:
    with path.open("rb") as file:
        is_small = path.stat().st_size < _MAPPED_FROM
        return memoryview(file.read() if is_small else _map(file, path))


def _map(file: BinaryIO, path: Path) -> _Mapping:
    mapping = _Mapping(file.fileno(), 0, access=mmap.ACCESS_READ)
    mapping.path = path
    with _lock:
        _mappings.add(mapping)
    return mapping


def _mapping_of(owner: Any) -> _Mapping | None:
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    return owner if isinstance(owner, _Mapping) else None


def _view(
    path: Path, shape: tuple[int, ...], dtype: np.dtype, offset: int, strides: tuple[int, ...]
) -> np.ndarray:
    return np.ndarray(shape, dtype, _contents(path), offset, strides)


class _ReferringPickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Dispatcher):  # by name, or the reader would compile it afresh
            return vars(value)["__name__"]
        if isinstance(value, np.ndarray) and (mapping := _mapping_of(value)) is not None:
            offset = value.ctypes.data - np.frombuffer(mapping, np.uint8).ctypes.data
            return _view, (mapping.path, value.shape, value.dtype, offset, value.strides)
        return super().reducer_override(value)
