"""The loaders' settings."""

import os


def per_thread_default_stream() -> bool:
    """Whether stream 0 is to mean each thread's own stream."""
    setting = os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "").strip()
    try:
        return int(setting) != 0
    except ValueError:
        return setting != ""
