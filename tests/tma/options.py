"""The driver's enum members by their short names."""

from cuda.bindings import driver

_ENUMS = {
    "dtype": ("CUtensorMapDataType", "DATA_TYPE"),
    "interleave": ("CUtensorMapInterleave", "INTERLEAVE"),
    "swizzle": ("CUtensorMapSwizzle", "SWIZZLE"),
    "l2_promotion": ("CUtensorMapL2promotion", "L2_PROMOTION"),
    "oob_fill": ("CUtensorMapFloatOOBfill", "FLOAT_OOB_FILL"),
    "mode": ("CUtensorMapIm2ColWideMode", "IM2COL_WIDE_MODE"),
}
NAN = "NAN_REQUEST_ZERO_FMA"
HAS_BLACKWELL = hasattr(driver, "cuTensorMapEncodeIm2colWide")


def member(option, name):
    enum, prefix = _ENUMS[option]
    return getattr(driver, enum)[f"CU_TENSOR_MAP_{prefix}_{name}"]


def options(**named):
    """The same keywords, with members in place of names."""
    return {key: member(key, name) if key in _ENUMS else name for key, name in named.items()}
