"""Copies and fills. Each blocks the host exactly where CUDA promises that it does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...driver import CUDA_VERSION, CUmemorytype
from .._errors import require
from .._machine import Machine
from .._memory import Span
from .registry import MODELS, models

_BAD_PITCH, _BAD_DIRECTION = 12, 21  # The runtime's own statuses.
_CHUNK = 1 << 20
# Whether the target and the source must be known to the device, by cudaMemcpyKind.
_DIRECTIONS = [(False, False), (True, False), (False, True), (True, True), (False, False)]


@dataclass
class Side:
    address: int
    is_on_device: bool
    pitch: int = 0
    rows: int = 0  # In a layer.

    def offsets(self, height: int, depth: int) -> list[int]:
        return [(z * self.rows + y) * self.pitch for z in range(depth) for y in range(height)]

    def span(self, machine: Machine, width: int, height: int, depth: int, is_written: bool) -> Span:
        status = _BAD_PITCH if machine.is_runtime else 1
        reason = f"A pitch of {self.pitch} is less than the width, {width}."
        require(height * depth == 1 or self.pitch >= width, reason, status)
        size = ((depth - 1) * self.rows + height - 1) * self.pitch + width
        return machine.memory.span(self.address, size, not self.is_on_device, is_written)


def _copy(
    machine: Machine, to: Side, of: Side, size: tuple[int, int, int], stream: int | None
) -> None:
    """With no stream, it is one of the functions that have no Async in their name."""
    queue, (width, height, depth) = machine.stream(stream or 0), size
    if 0 in size:
        return
    target, source = (
        to.span(machine, *size, is_written=True),
        of.span(machine, *size, is_written=False),
    )
    rows = list(zip(to.offsets(height, depth), of.offsets(height, depth), strict=True))
    on_device = [each.place in ("device", "managed") for each in (target, source)]
    is_within_device = target.place == source.place == "device"
    blocks = not is_within_device if stream is None else target.place is None or not any(on_device)
    if source.place is None and not blocks:  # Pageable memory is staged before the call returns.
        source = Span([memoryview(source.pieces[0].tobytes())], [])

    def run() -> None:
        for written, read in rows:
            for piece in source.part(read, width):
                target.write(written, piece)
                written += len(piece)

    queue.add(run)
    if blocks:
        queue.synchronize()


def _linear(to_device: bool, of_device: bool) -> Callable[..., None]:
    def copy(machine: Machine, to: int, of: int, size: int, stream: int | None = None) -> None:
        _copy(machine, Side(to, to_device), Side(of, of_device), (size, 1, 1), stream)

    return copy


for _name, _direction in zip(("", "HtoD", "DtoH", "DtoD"), _DIRECTIONS, strict=False):
    models(f"cuMemcpy{_name} cuMemcpy{_name}Async")(_linear(*_direction))


def _direction_of(kind: int) -> tuple[bool, bool]:
    require(0 <= kind < len(_DIRECTIONS), f"{kind} is no cudaMemcpyKind.", _BAD_DIRECTION)
    return _DIRECTIONS[kind]


@models("cudaMemcpy cudaMemcpyAsync")
def copy(
    machine: Machine, to: int, of: int, size: int, kind: int, stream: int | None = None
) -> None:
    _linear(*_direction_of(kind))(machine, to, of, size, stream)


@models("cuMemcpyPeer cuMemcpyPeerAsync cudaMemcpyPeer cudaMemcpyPeerAsync")
def copy_peer(machine: Machine, to: int, there: int, of: int, here: int, *rest: int) -> None:
    for each in (there, here):
        machine.device(each) if machine.is_runtime else machine.context(each)
    MODELS["cuMemcpyDtoD"](machine, to, of, *rest)


@models("cuMemcpyBatchAsync cudaMemcpyBatchAsync")
def copy_batch(machine: Machine, to: list[int], of: list[int], sizes: list[int], *rest: Any) -> Any:
    if CUDA_VERSION < 13000:  # There it has an output too.
        return NotImplemented
    require(rest[-1] > 1, "A batch cannot go to the legacy stream.")
    for each in zip(to, of, sizes, strict=True):
        MODELS["cuMemcpy"](machine, *each, rest[-1])
    return None


@models("cudaMemcpy2D cudaMemcpy2DAsync")
def copy_rows(
    machine: Machine,
    to: int,
    to_pitch: int,
    of: int,
    pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None = None,
) -> None:
    to_device, of_device = _direction_of(kind)
    sides = Side(to, to_device, to_pitch), Side(of, of_device, pitch)
    _copy(machine, *sides, (width, height, 1), stream)


@models("cuMemcpy2D cuMemcpy2DUnaligned cuMemcpy2DAsync cuMemcpy3D cuMemcpy3DAsync")
def copy_box(machine: Machine, box: Any, stream: int | None = None) -> Any:
    sides = []
    for side in ("dst", "src"):
        fields = {name[3:]: value for name, value in vars(box).items() if name.startswith(side)}
        kind, pitch, rows = fields["MemoryType"], fields["Pitch"], fields.get("Height", 0)
        if kind == CUmemorytype.CU_MEMORYTYPE_ARRAY:
            return NotImplemented
        require(kind in iter(CUmemorytype), f"{side}MemoryType is not set.")
        start = fields["Host" if kind == CUmemorytype.CU_MEMORYTYPE_HOST else "Device"]
        start += (fields.get("Z", 0) * rows + fields["Y"]) * pitch + fields["XInBytes"]
        sides.append(Side(start, kind == CUmemorytype.CU_MEMORYTYPE_DEVICE, pitch, rows))
    size = box.WidthInBytes, box.Height, getattr(box, "Depth", 1)
    return _copy(machine, sides[0], sides[1], size, stream)


@models("cudaMemcpy3D cudaMemcpy3DAsync")
def copy_box_by_runtime(machine: Machine, box: Any, stream: int | None = None) -> Any:
    if box.dstArray or box.srcArray:
        return NotImplemented
    ends = zip(
        (box.dstPtr, box.srcPtr), (box.dstPos, box.srcPos), _direction_of(box.kind), strict=True
    )
    to, of = (
        Side(
            end.ptr + (at.z * end.ysize + at.y) * end.pitch + at.x, on_device, end.pitch, end.ysize
        )
        for end, at, on_device in ends
    )
    return _copy(machine, to, of, (box.extent.width, box.extent.height, box.extent.depth), stream)


def _fill_rows(item: int) -> Callable[..., None]:
    def fill(
        machine: Machine,
        to: int,
        pitch: int,
        value: int,
        count: int,
        height: int,
        stream: int | None = None,
    ) -> None:
        queue, side, width = machine.stream(stream or 0), Side(to, True, pitch), count * item
        if not width * height:
            return
        require(to % item == 0, f"The address is not aligned to {item} bytes.")
        target = side.span(machine, width, height, 1, is_written=True)
        pattern = (value % 256**item).to_bytes(item, "little") * min(count, _CHUNK // item)

        def run() -> None:
            for row in side.offsets(height, 1):
                for done in range(0, width, _CHUNK):
                    target.write(row + done, pattern[: width - done])

        queue.add(run)
        if stream is None and target.place == "pinned":
            queue.synchronize()

    return fill


def _fill(item: int) -> Callable[..., None]:
    def fill(machine: Machine, to: int, value: int, count: int, stream: int | None = None) -> None:
        _fill_rows(item)(machine, to, 0, value, count, 1, stream)

    return fill


for _bits in (8, 16, 32):
    models(f"cuMemsetD{_bits} cuMemsetD{_bits}Async")(_fill(_bits // 8))
    models(f"cuMemsetD2D{_bits} cuMemsetD2D{_bits}Async")(_fill_rows(_bits // 8))
models("cudaMemset cudaMemsetAsync")(_fill(1))
models("cudaMemset2D cudaMemset2DAsync")(_fill_rows(1))
