"""What the Python of the bindings knows of Windows."""

from os import environ
from os.path import splitdrive

from .._version import toolkit_major

CONDA_FOLDER = "/Library"
ASKS_PATHFINDER = False  # It would take a DLL from the working folder.

_RELEASE_VARIABLE = "CUDA_PATH_V"
_FROM_ADDRESS, _UNCOUNTED = 4, 2
_RESET, _READ_AND_WRITE = 0x80000, 4
_LONGEST_PATH = 32768


def toolkit_prefixes() -> list[str]:
    """The installer sets a variable for each release, and CUDA_PATH to the last one installed."""
    installed = sorted(name for name in environ if name.startswith(_RELEASE_VARIABLE))
    own = [name for name in installed if name.startswith(f"{_RELEASE_VARIABLE}{toolkit_major}_")]
    others = {environ[name] for name in installed if name not in own}
    found = filter(None, map(environ.get, ("CUDA_PATH", "CUDA_HOME", *reversed(own))))
    return [prefix for prefix in dict.fromkeys(found) if prefix not in others]


def library_folders(prefixes: list[str]) -> list[str]:
    names = ("bin/x86_64", "bin/x64", "bin", "nvvm/bin/x64", "nvvm/bin")
    return [f"{prefix}/{name}" for prefix in prefixes for name in names]


def path_folders() -> list[str]:
    """Those of PATH, but for any that would depend on the working folder."""
    entries = (splitdrive(each.strip('"')) for each in environ.get("PATH", "").split(";"))
    return [drive + rest for drive, rest in entries if drive and rest.startswith(("/", "\\"))]


def _fits_code_page(text: str) -> bool:
    return text.encode("mbcs", "replace").decode("mbcs") == text


def narrow_path(path: str) -> bytes:
    """As a C library's fopen takes it: in the code page, or else by its short name if any."""
    import ctypes

    if not _fits_code_page(path):
        short = ctypes.create_unicode_buffer(_LONGEST_PATH)
        ctypes.WinDLL("kernel32").GetShortPathNameW(path, short, _LONGEST_PATH)
        path = short.value or path
    # A letter that only looks alike could name another folder.
    return "".join(each if _fits_code_page(each) else "?" for each in path).encode("mbcs")


def sparse_pages(size: int) -> memoryview:
    """Zeros. Only what is touched takes memory, but the paging file must have room for all."""
    import mmap

    return memoryview(mmap.mmap(-1, size))


def discard_pages(pages: memoryview) -> None:
    """Gives back the memory of `sparse_pages`, whose addresses stay valid."""
    import ctypes

    start, size = ctypes.byref(ctypes.c_char.from_buffer(pages)), ctypes.c_size_t(pages.nbytes)
    ctypes.WinDLL("kernel32").VirtualAlloc(start, size, _RESET, _READ_AND_WRITE)


def file_at(address: int) -> str:
    """That of the library which holds the address, if one does."""
    import ctypes

    system, library = ctypes.WinDLL("kernel32"), ctypes.c_void_p()
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    flags = _FROM_ADDRESS | _UNCOUNTED
    if system.GetModuleHandleExW(flags, ctypes.c_void_p(address), ctypes.byref(library)):
        system.GetModuleFileNameW(library, path, _LONGEST_PATH)
    return str(path.value)
