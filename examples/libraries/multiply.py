"""Multiplies two matrices with cuBLAS, on a stream of cuda.bindings."""

import cupy
import numpy
from cuda.bindings import runtime
from my_cublas import cublas

random = numpy.random.default_rng(0)
left, right = random.random((64, 32), "f4"), random.random((32, 16), "f4")
a, b, c = cupy.asarray(left), cupy.asarray(right), cupy.empty((64, 16), "f4")
one, zero = numpy.ones(1, "f4"), numpy.zeros(1, "f4")

_, stream = runtime.cudaStreamCreate()
handle = cublas.create()
cublas.set_stream(handle, stream)
# cuBLAS reads columns first, so this computes the transpose of the product.
plain = cublas.Operation.N
cublas.sgemm(
    handle, plain, plain, 16, 64, 32, one, b.data.ptr, 16, a.data.ptr, 32, zero, c.data.ptr, 16
)
runtime.cudaStreamSynchronize(stream)
cublas.destroy(handle)

numpy.testing.assert_allclose(c.get(), left @ right, rtol=1e-4)
print("the product agrees with NumPy's")
