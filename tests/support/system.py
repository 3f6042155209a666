"""What differs for the tests that run under Wine. It needs only the standard library."""

import ctypes
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"

_DLLS = {
    "libcuda": "nvcuda.dll",
    "libcudart": "cudart64_{}.dll",
    "libcudla": "cudla.dll",
    "libnvfatbin": "nvfatbin_{}0_0.dll",
    "libnvidia-ml": "nvml.dll",
    "libnvJitLink": "nvJitLink_{}0_0.dll",
    "libnvrtc": "nvrtc64_{}0_0.dll",
    "libnvvm": "nvvm64_{}0_0.dll",
}


def file_name(soname: str) -> str:
    """What this system calls the library of NVIDIA's that Linux calls so."""
    stem, _, major = soname.partition(".so.")
    return _DLLS[stem].format(major) if IS_WINDOWS and major else soname


def loaded_files() -> list[str]:
    """The program and the libraries of this process."""
    if not IS_WINDOWS:
        lines = Path("/proc/self/maps").read_text().splitlines()
        return [line.split(maxsplit=5)[-1] for line in lines]
    system, size = ctypes.WinDLL("kernel32"), ctypes.c_ulong()
    handles, name = (ctypes.c_void_p * 1024)(), ctypes.create_unicode_buffer(1024)
    process = ctypes.c_void_p(-1)
    assert system.K32EnumProcessModules(
        process, handles, ctypes.sizeof(handles), ctypes.byref(size)
    )
    found = map(ctypes.c_void_p, filter(None, handles))
    return [name.value for each in found if system.GetModuleFileNameW(each, name, len(name))]


def start_foreign_thread(function, argument) -> None:
    """Calls a C function on a thread that Python has never seen, and does not wait for it."""
    if IS_WINDOWS:
        assert ctypes.WinDLL("kernel32").CreateThread(None, None, function, argument, 0, None)
    else:
        thread = ctypes.byref(ctypes.c_ulong())
        assert ctypes.CDLL(None).pthread_create(thread, None, function, argument) == 0


def call_after_python(function, argument) -> None:
    """Calls a C function when the process ends, which is after the interpreter has."""
    if IS_WINDOWS:
        system = ctypes.WinDLL("kernel32")
        assert system.FlsSetValue(system.FlsAlloc(function), argument)
    else:
        assert ctypes.CDLL(None)["__cxa_atexit"](function, argument, None) == 0


def _with_linux_paths(word: str) -> str:
    drives = f"{os.environ['WINEPREFIX']}/dosdevices"
    return re.sub(r"([A-Z]:)\\", lambda found: f"{drives}/{found[1].lower()}/", word).replace(
        "\\", "/"
    )


def run_on_linux(words: list[str], input: str = "") -> subprocess.CompletedProcess:
    """Runs a program of the machine that Wine runs on, for which subprocess cannot wait."""
    with tempfile.TemporaryDirectory() as folder:
        streams = {sign: Path(folder, str(index)) for index, sign in enumerate(["<", ">", "2>"])}
        streams["<"].write_bytes(input.encode())
        script = shlex.join(map(_with_linux_paths, words))
        for sign, path in streams.items():
            script += f" {sign}{shlex.quote(_with_linux_paths(str(path)))}"
        command = (ctypes.c_char_p * 4)(b"/bin/sh", b"-c", script.encode())
        status = ctypes.WinDLL("ntdll")["__wine_unix_spawnvp"](command, True)
        output, errors = (streams[sign].read_text("utf-8") for sign in (">", "2>"))
    return subprocess.CompletedProcess(words, status, output, errors)
