"""Multiplies a sparse matrix by a vector with cuSPARSE. Build with `--add cusparse`."""

import cupy
import numpy
import scipy.sparse
from cuda.bindings.checked import cusparse

matrix = scipy.sparse.random(200, 100, 0.05, "csr", "f4", 0)
vector = numpy.linspace(0, 1, 100, dtype="f4")
product = cupy.zeros(200, "f4")

real, index = cusparse.cudaDataType.CUDA_R_32F, cusparse.cusparseIndexType_t.CUSPARSE_INDEX_32I
# Only the descriptors hold these arrays.
a = cusparse.cusparseCreateCsr(
    *(*matrix.shape, matrix.nnz, *map(cupy.asarray, (matrix.indptr, matrix.indices, matrix.data))),
    *(index, index, cusparse.cusparseIndexBase_t.CUSPARSE_INDEX_BASE_ZERO, real),
)
x = cusparse.cusparseCreateDnVec(len(vector), cupy.asarray(vector), real)
y = cusparse.cusparseCreateDnVec(len(product), product, real)

handle = cusparse.cusparseCreate()
cusparse.cusparseSetStream(handle, cupy.cuda.get_current_stream())
plain = cusparse.cusparseOperation_t.CUSPARSE_OPERATION_NON_TRANSPOSE
algorithm = cusparse.cusparseSpMVAlg_t.CUSPARSE_SPMV_ALG_DEFAULT
problem = handle, plain, 1.0, a, x, 0.0, y, real, algorithm
cusparse.cusparseSpMV(*problem, cupy.empty(cusparse.cusparseSpMV_bufferSize(*problem), "u1"))

cusparse.cusparseDestroySpMat(a)
cusparse.cusparseDestroyDnVec(x)
cusparse.cusparseDestroyDnVec(y)
cusparse.cusparseDestroy(handle)

numpy.testing.assert_allclose(product.get(), matrix @ vector, rtol=1e-5)
print("the product agrees with SciPy's")
