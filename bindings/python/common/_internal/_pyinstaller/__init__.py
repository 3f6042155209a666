"""The folder of this package's PyInstaller hook, which an entry point names."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
