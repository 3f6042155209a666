"""Compiles with the headers of the toolkit under CUDA_HOME. No CUDA library is linked."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

headers = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
extension = Extension("streams._wait", ["src/streams/_wait.pyx"], include_dirs=[str(headers)])
setup(ext_modules=cythonize([extension], build_dir="build"))
