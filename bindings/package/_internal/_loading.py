"""The loaders' slow paths: searching for a library, and saying why that failed."""

import os


def per_thread_default_stream() -> bool:
    """Whether stream 0 is to mean each thread's own stream."""
    setting = os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "").strip()
    try:
        return int(setting) != 0
    except ValueError:
        return setting != ""


def search(name: str) -> Exception | str:
    """Has cuda-pathfinder load a library. Returns the path that it loaded, or its error."""
    try:
        # Importing it takes longer than importing all of the bindings.
        from cuda.pathfinder import load_nvidia_dynamic_lib

        return str(load_nvidia_dynamic_lib(name).abs_path)
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        return error


def raise_missing_library(
    title: str, soname: str, install: str, reason: str, searched: Exception | str | None
) -> None:
    """Raises the error for a library that cannot be loaded. `searched` is what search() gave."""
    message = f"Cannot load the {title} library {soname} ({reason})."
    if isinstance(searched, str):
        message += f" The search found {searched}, which is another major version."
    message += f" Install {install}."
    if searched is None or isinstance(searched, ImportError):
        raise RuntimeError(message) from searched

    from cuda.pathfinder import DynamicLibNotFoundError

    raise DynamicLibNotFoundError(message) from (None if isinstance(searched, str) else searched)
