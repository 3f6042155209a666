"""Computes relu(x @ weights + bias) in one cuBLASLt call. Build with `--add cublasLt`."""

import numpy
import torch
from cuda.bindings.checked import cublasLt as lt

rows, inputs, outputs = 64, 32, 16
x, weights = torch.randn(rows, inputs, device="cuda"), torch.randn(inputs, outputs, device="cuda")
bias, y = torch.randn(outputs, device="cuda"), torch.empty(rows, outputs, device="cuda")
workspace = torch.empty(2**22, dtype=torch.uint8, device="cuda")

real = lt.cudaDataType.CUDA_R_32F
handle = lt.cublasLtCreate()
operation = lt.cublasLtMatmulDescCreate(lt.cublasComputeType_t.CUBLAS_COMPUTE_32F, real)
attribute = lt.cublasLtMatmulDescAttributes_t
epilogue = lt.cublasLtEpilogue_t.CUBLASLT_EPILOGUE_RELU_BIAS
lt.cublasLtMatmulDescSetAttribute(operation, attribute.CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)
lt.cublasLtMatmulDescSetAttribute(operation, attribute.CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias)

# A layout reads columns first, so each stands for its tensor's transpose.
layouts = [lt.cublasLtMatrixLayoutCreate(real, *t.T.shape, t.stride(0)) for t in (weights, x, y)]
of_weights, of_x, of_y = layouts
preference = lt.cublasLtMatmulPreferenceCreate()
limit = lt.cublasLtMatmulPreferenceAttributes_t.CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
lt.cublasLtMatmulPreferenceSetAttribute(preference, limit, len(workspace))
(best,) = lt.cublasLtMatmulAlgoGetHeuristic(handle, operation, *layouts, of_y, preference, 1)

lt.cublasLtMatmul(
    *(handle, operation, 1.0, weights, of_weights, x, of_x, 0.0, y, of_y, y, of_y),
    *(best.algo, workspace, len(workspace), torch.cuda.current_stream()),
)

for layout in layouts:
    lt.cublasLtMatrixLayoutDestroy(layout)
lt.cublasLtMatmulPreferenceDestroy(preference)
lt.cublasLtMatmulDescDestroy(operation)
lt.cublasLtDestroy(handle)

expected = numpy.maximum(x.cpu().numpy() @ weights.cpu().numpy() + bias.cpu().numpy(), 0)
numpy.testing.assert_allclose(y.cpu(), expected, atol=1e-4)
print("the layer agrees with NumPy's")
