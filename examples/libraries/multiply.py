"""Multiplies two matrices with cuBLAS. Build with `--add cublas`."""

import numpy
import torch
from cuda.bindings.checked import cublas

m, n, k = 64, 16, 32
a, b = torch.rand(m, k, device="cuda"), torch.rand(k, n, device="cuda")
c = torch.empty(m, n, device="cuda")

handle = cublas.cublasCreate()
cublas.cublasSetStream(handle, torch.cuda.current_stream())
# cuBLAS reads columns first, so this computes the transpose of the product.
plain = cublas.cublasOperation_t.CUBLAS_OP_N
cublas.cublasSgemm(handle, plain, plain, n, m, k, 1.0, b, n, a, k, 0.0, c, n)
cublas.cublasDestroy(handle)

numpy.testing.assert_allclose(c.cpu(), a.cpu().numpy() @ b.cpu().numpy(), rtol=1e-5)
print("the product agrees with NumPy's")
