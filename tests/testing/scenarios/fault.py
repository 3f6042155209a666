"""A fault ends CUDA for a real process, so this scenario comes last."""

from cuda.bindings import driver as plain
from cuda.bindings.checked import driver

from testing.scenarios.common import kernel


def test_mistake_of_a_wild_pointer():
    kernel("tiled")(1, 1, 1 << 47)
    later = [plain.cuCtxSynchronize(), plain.cuMemAlloc(1), plain.cuStreamSynchronize(0)]
    assert {each[0] for each in later} == {driver.CUresult.CUDA_ERROR_ILLEGAL_ADDRESS}
