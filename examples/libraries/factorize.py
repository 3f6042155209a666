"""Computes an LU factorisation with cuSOLVER. Build with `--add cusolverDn`."""

import cupy
import numpy
import scipy.linalg
from cuda.bindings.checked import cusolverDn as solver

n = 50
matrix = numpy.random.default_rng(0).random((n, n))
factors, pivots, info = cupy.array(matrix, order="F"), cupy.empty(n, "i4"), cupy.empty(1, "i4")

handle = solver.cusolverDnCreate()
solver.cusolverDnSetStream(handle, cupy.cuda.get_current_stream())
workspace = cupy.empty(solver.cusolverDnDgetrf_bufferSize(handle, n, n, factors, n))
solver.cusolverDnDgetrf(handle, n, n, factors, n, workspace, pivots, info)
solver.cusolverDnDestroy(handle)

expected_factors, expected_pivots = scipy.linalg.lu_factor(matrix)
assert info.item() == 0
numpy.testing.assert_allclose(factors.get(), expected_factors, atol=1e-10)
numpy.testing.assert_array_equal(pivots.get() - 1, expected_pivots)
print("the factorisation agrees with SciPy's")
