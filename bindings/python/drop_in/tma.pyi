"""Tensor maps for the Tensor Memory Accelerator, straight from tensors."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

from cuda.bindings import driver

class _SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...

class _SupportsArrayInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...

_Tensor: TypeAlias = _SupportsDLPack | _SupportsArrayInterface
_PerAxis: TypeAlias = Sequence[SupportsIndex]

def tiled(
    tensor: _Tensor,
    box: _PerAxis,
    *,
    element_strides: _PerAxis | None = None,
    interleave: driver.CUtensorMapInterleave | None = None,
    swizzle: driver.CUtensorMapSwizzle | None = None,
    l2_promotion: driver.CUtensorMapL2promotion | None = None,
    oob_fill: driver.CUtensorMapFloatOOBfill | None = None,
    dtype: driver.CUtensorMapDataType | None = None,
) -> driver.CUtensorMap:
    """A map for copying tiles of the shape `box` to and from `tensor`."""

def im2col(
    tensor: _Tensor,
    lower_corner: _PerAxis,
    upper_corner: _PerAxis,
    channels_per_pixel: SupportsIndex,
    pixels_per_column: SupportsIndex,
    *,
    element_strides: _PerAxis | None = None,
    interleave: driver.CUtensorMapInterleave | None = None,
    swizzle: driver.CUtensorMapSwizzle | None = None,
    l2_promotion: driver.CUtensorMapL2promotion | None = None,
    oob_fill: driver.CUtensorMapFloatOOBfill | None = None,
    dtype: driver.CUtensorMapDataType | None = None,
) -> driver.CUtensorMap:
    """A map for gathering the pixels of an NWC, NHWC or NDHWC tensor."""

def im2col_wide(
    tensor: _Tensor,
    lower_corner: SupportsIndex,
    upper_corner: SupportsIndex,
    channels_per_pixel: SupportsIndex,
    pixels_per_column: SupportsIndex,
    *,
    element_strides: _PerAxis | None = None,
    interleave: driver.CUtensorMapInterleave | None = None,
    swizzle: driver.CUtensorMapSwizzle | None = None,
    l2_promotion: driver.CUtensorMapL2promotion | None = None,
    oob_fill: driver.CUtensorMapFloatOOBfill | None = None,
    dtype: driver.CUtensorMapDataType | None = None,
    mode: int | None = None,  # A driver.CUtensorMapIm2ColWideMode, which old toolkits lack.
) -> driver.CUtensorMap:
    """Like `im2col`, but along W alone. It needs compute capability 10.0."""

def replace_address(tensor_map: driver.CUtensorMap, tensor: _Tensor) -> None:
    """Points a map at another tensor of the same type, shape and strides."""
