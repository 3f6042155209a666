"""The loaders' settings."""

from os import environ


def envvar_bool(name: str, default: bool = False) -> bool:
    """An environment variable as a switch, or `default` where it is unset or blank.

    "false", "no", "off" in any case, and an integer that is zero, are False. All else is True.
    """
    setting = environ.get(name, "").strip().lower()
    try:
        return int(setting) != 0
    except ValueError:
        return setting not in ("false", "no", "off") if setting else default


def per_thread_default_stream() -> bool:
    """Whether stream 0 is to mean each thread's own stream."""
    return envvar_bool("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM")
