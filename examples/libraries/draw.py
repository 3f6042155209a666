"""Draws normally distributed numbers with cuRAND. Build with `--add curand`."""

import cupy
import scipy.stats
from cuda.bindings.checked import curand

numbers = cupy.empty(100_000, "f4")

generator = curand.curandCreateGenerator(curand.curandRngType_t.CURAND_RNG_PSEUDO_DEFAULT)
curand.curandSetPseudoRandomGeneratorSeed(generator, 1)
curand.curandSetStream(generator, cupy.cuda.get_current_stream())
curand.curandGenerateNormal(generator, numbers, len(numbers), 5.0, 2.0)
curand.curandDestroyGenerator(generator)

assert scipy.stats.kstest(numbers.get(), scipy.stats.norm(5.0, 2.0).cdf).pvalue > 0.01
print("the distribution agrees with SciPy's")
