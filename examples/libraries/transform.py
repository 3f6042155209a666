"""Computes the Fourier transform of a real signal with cuFFT. Build with `--add cufft`."""

import cupy
import numpy
from cuda.bindings.checked import cufft

signal = numpy.cos(numpy.arange(256) ** 2 / 100).astype("f4")
spectrum = cupy.empty(len(signal) // 2 + 1, "c8")

plan = cufft.cufftPlan1d(len(signal), cufft.cufftType.CUFFT_R2C, 1)
cufft.cufftSetStream(plan, cupy.cuda.get_current_stream())
cufft.cufftExecR2C(plan, cupy.asarray(signal), spectrum)
cufft.cufftDestroy(plan)

numpy.testing.assert_allclose(spectrum.get(), numpy.fft.rfft(signal), atol=1e-3)
print("the transform agrees with NumPy's")
