"""An open generator of CUDA's Python bindings. Its interface is the `cuda-bindgen` command."""

__version__ = "0.2.0"
