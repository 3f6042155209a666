"""Computes a Fourier transform with cuFFT."""

import cupy
import numpy
from my_cufft import cufft

signal = numpy.exp(1j * numpy.arange(256) ** 2 / 100).astype("c8")
data = cupy.asarray(signal)

plan = cufft.plan1d(len(signal), cufft.Type.C2C, 1)
cufft.exec_c2c(plan, data.data.ptr, data.data.ptr, cufft.CUFFT_FORWARD)
cufft.destroy(plan)

numpy.testing.assert_allclose(data.get(), numpy.fft.fft(signal), atol=1e-3)
print("the transform agrees with NumPy's")
