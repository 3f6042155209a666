"""The loaders' settings."""

from cuda.bindings.utils import envvar_bool


def per_thread_default_stream() -> bool:
    """Whether stream 0 is to mean each thread's own stream."""
    return envvar_bool("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM")
