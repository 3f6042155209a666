"""What the Python of the bindings knows of Linux."""

from os import environ, fsdecode, fsencode, uname

CONDA_FOLDER = ""
ASKS_PATHFINDER = True

_NO_RESERVE = 0x4000


def toolkit_prefixes() -> list[str]:
    return list(dict.fromkeys(filter(None, map(environ.get, ("CUDA_PATH", "CUDA_HOME")))))


def library_folders(prefixes: list[str]) -> list[str]:
    machine = uname().machine
    targets = [f"{machine}-linux", *(["sbsa-linux"] if machine == "aarch64" else [])]
    names = ["lib64", "lib", "nvvm/lib64", *(f"targets/{target}/lib" for target in targets)]
    return [f"{prefix}/{name}" for prefix in prefixes for name in names]


def path_folders() -> list[str]:
    """The system's own search takes in LD_LIBRARY_PATH."""
    return []


def narrow_path(path: str) -> bytes:
    """As a C library's fopen takes it."""
    return fsencode(path)


def sparse_pages(size: int) -> memoryview:
    """Zeros, which cost only what is touched."""
    import mmap

    return memoryview(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _NO_RESERVE))


def discard_pages(pages: memoryview) -> None:
    """Gives back the memory of `sparse_pages`, whose addresses stay valid."""
    import mmap

    if isinstance(pages.obj, mmap.mmap):
        pages.obj.madvise(mmap.MADV_DONTNEED)


def file_at(address: int) -> str:
    """That of the library which holds the address, if one does."""
    import ctypes

    info = (ctypes.c_char_p * 4)()  # A Dl_info, which starts with the file's name.
    name = info[0] if ctypes.CDLL(None).dladdr(ctypes.c_void_p(address), info) else None
    return fsdecode(name or "")
