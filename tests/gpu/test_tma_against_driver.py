"""Over many random inputs, `tma` agrees with the raw driver calls and with cuda.core."""

import collections
import ctypes
import dataclasses
import random
import re

import pytest
from cuda.bindings import driver, tma

from tma.options import HAS_BLACKWELL, member, options
from tma.producers import TYPES, Versioned, item_size
from tma.random_inputs import random_input

pytestmark = pytest.mark.gpu

COUNT = 20_000
DROPPED_STEP = "cuda.core drops the last axis's element stride"
OPTIONS = ("interleave", "mode", "swizzle", "l2_promotion", "oob_fill")
DUMP = """
struct __align__(64) Map { unsigned char bytes[128]; };
extern "C" __global__ void dump(const __grid_constant__ Map map, Map* out) { *out = map; }
"""


@pytest.fixture(scope="module")
def cupy():
    cupy = pytest.importorskip("cupy")
    if int(cupy.cuda.Device().compute_capability) < 90:
        pytest.skip("tensor maps need compute capability 9.0")
    return cupy


@pytest.fixture
def base(cupy):
    memory = cupy.zeros(4096, "uint8")
    yield memory.data.ptr


def inputs():
    rng = random.Random(6)
    return (random_input(rng) for _ in range(COUNT))


def comparable(data):
    """Without bit 85. Drivers before 13.2 get it wrong, so cuda.core and `tma` may change it."""
    return (int.from_bytes(data, "little") & ~(1 << 85)).to_bytes(128, "little")


def bytes_of(tensor_map):
    return comparable(ctypes.string_at(tensor_map.getPtr(), 128))


def raw_encode(case, base):
    """The driver's own answer, through ctypes: the map's bytes, or None."""

    def backwards(kind, values):
        return (kind * 5)(*reversed(values))

    chosen = options(**{"dtype": TYPES[case.dtype][3], **case.options})
    if case.function == "tiled":
        function, box = "cuTensorMapEncodeTiled", [backwards(ctypes.c_uint32, case.arguments[0])]
    elif case.function == "im2col_wide":
        function, box = "cuTensorMapEncodeIm2colWide", case.arguments
    else:
        corners = [backwards(ctypes.c_int, corner) for corner in case.arguments[:2]]
        function, box = "cuTensorMapEncodeIm2col", corners + case.arguments[2:]
    strides = [stride * item_size(case.dtype) for stride in case.strides[:-1]]
    result = driver.CUtensorMap()
    status = getattr(ctypes.CDLL("libcuda.so.1"), function)(
        ctypes.c_void_p(result.getPtr()),
        chosen["dtype"],
        len(case.shape),
        ctypes.c_void_p(base + case.offset),
        backwards(ctypes.c_uint64, case.shape),
        backwards(ctypes.c_uint64, strides),
        *box,
        backwards(ctypes.c_uint32, chosen["element_strides"]),
        *(chosen[key] for key in OPTIONS if key in chosen),
    )
    assert status in (0, 1), status
    return None if status else bytes_of(result)


def test_accepts_what_the_driver_accepts_and_names_a_rule_for_the_rest(base):
    outcomes, unexplained = collections.Counter(), []
    for case in inputs():
        expected = raw_encode(case, base)
        try:
            actual = bytes_of(case.encode(base))
        except (ValueError, RuntimeError) as error:  # The second says that the GPU is too old.
            assert expected is None, (case, error)
            outcomes[re.sub(r"-?\d+", "N", str(error))] += 1
            if "for interleave 32B" in str(error):  # Not every driver has that rule.
                case.options["swizzle"] = "32B"
                unexplained += [] if raw_encode(case, base) else [case]
            elif not re.search("must|needs", str(error)):
                unexplained.append(case)
            continue
        if expected is None:  # Only the strides of axes of size 1 may be to blame.
            assert 1 in case.shape[:-1], case
            outcomes["accepted once the stride of an axis of size 1 was replaced"] += 1
        else:
            assert actual == expected, case
            outcomes["accepted"] += 1
    print(*(f"{count:6} {outcome}" for outcome, count in outcomes.most_common()), sep="\n")
    assert not unexplained, (len(unexplained), unexplained[:3])
    assert COUNT / 4 < outcomes["accepted"] < COUNT * 3 / 4


def with_dense_rows(case):
    steps = [*case.options["element_strides"][:-1], 1]
    return dataclasses.replace(case, options=case.options | {"element_strides": steps})


def test_bytes_equal_those_of_cuda_core(cupy, base):
    core = pytest.importorskip("cuda.core", minversion="1.0")
    from cuda.core import _tensor_map
    from cuda.core.utils import StridedMemoryView

    enums = {
        "interleave": _tensor_map.TensorMapInterleave,
        "swizzle": _tensor_map.TensorMapSwizzle,
        "l2_promotion": _tensor_map.TensorMapL2Promotion,
        "oob_fill": _tensor_map.TensorMapOOBFill,
        "dtype": _tensor_map.TensorMapDataType,
    }
    device = core.Device()
    device.set_current()
    program = core.Program(DUMP, "c++", core.ProgramOptions(arch=f"sm_{device.arch}"))
    dump = program.compile("cubin").get_kernel("dump")
    out = cupy.zeros(128, "uint8")

    outcomes, different = collections.Counter(), []
    for case in inputs():
        if case.function != "tiled":  # cuda.core has no public way to make the others.
            continue
        chosen = {
            key.replace("dtype", "data_type"): enums[key](value) if key in enums else tuple(value)
            for key, value in options(**case.options).items()
        }
        try:
            view = StridedMemoryView.from_dlpack(case.tensor(base), stream_ptr=-1)
            theirs = view.as_tensor_map(tuple(case.arguments[0]), **chosen)
        except Exception as error:  # Its refusals are of many classes.
            reason = re.sub(r"-?\d+", "N", str(error))[:80]
            outcomes[reason if raw_encode(case, base) else "the driver refuses"] += 1
            continue
        if not raw_encode(case, base):
            outcomes["only cuda.core accepts it"] += 1
            continue
        config = core.LaunchConfig(grid=1, block=1)
        core.launch(device.default_stream, config, dump, theirs, out.data.ptr)
        device.sync()
        made = comparable(out.get().tobytes())
        if made == bytes_of(case.encode(base)):
            outcomes["equal"] += 1
        elif made == raw_encode(with_dense_rows(case), base):
            outcomes[DROPPED_STEP] += 1
        else:
            different.append(case)
    print(f"cuda.core {core.__version__}: {dict(outcomes)}, {len(different)} different")
    assert not different, "\n".join(map(str, different[:10]))
    assert outcomes["equal"] + outcomes[DROPPED_STEP] > COUNT / 20


@pytest.mark.skipif(not HAS_BLACKWELL, reason="the toolkit is older than 12.8")
def test_features_of_newer_gpus_work_or_name_what_they_need(cupy, base):
    pairs = Versioned((4, 8, 128), dtype="float4x2", address=base)
    floats = Versioned((4, 8, 32), address=base)
    for attempt in (
        lambda: tma.tiled(pairs, (1, 8, 128)),
        lambda: tma.tiled(floats, (1, 8, 32), swizzle=member("swizzle", "128B_ATOM_32B")),
    ):
        if int(cupy.cuda.Device().compute_capability) >= 100:
            assert any(bytes_of(attempt()))
        else:
            with pytest.raises(ValueError, match="needs compute capability 10"):
                attempt()
