"""Draws numbers with cuRAND's host generator, which needs no GPU."""

import numpy
from my_curand import curand

numbers = numpy.empty(100_000, "f4")
generator = curand.create_generator_host(curand.RngType.PSEUDO_DEFAULT)
curand.set_pseudo_random_generator_seed(generator, 1)
curand.generate_normal(generator, numbers, len(numbers), 5.0, 2.0)
curand.destroy_generator(generator)

print(f"mean {numbers.mean():.1f}, deviation {numbers.std():.1f}")
