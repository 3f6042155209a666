"""Generates, compiles and caches the fake libraries for a toolkit."""

import json
import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

from fakes.fake import symbols_by_name
from fakes.headers import CC, Headers, read
from support.cache import cached
from support.interpreters import run
from support.system import IS_WINDOWS, file_name
from support.toolkit import include_folders, own_header, toolkit_version

_HERE = Path(__file__).parent

_DRIVER_HEADERS = (
    "cudaTypedefs.h",
    "cudaProfiler.h",
    "cudaGLTypedefs.h",
    "cudaEGLTypedefs.h",
    "cudaVDPAUTypedefs.h",
    "cudaEGL.h",  # From here on for Windows, whose toolkit lacks the last two.
    "vdpau/vdpau.h",
    "cudaVDPAU.h",
)
_CUDART_HEADERS = (
    "cuda_runtime_api.h",
    "cuda_profiler_api.h",
    "cuda_gl_interop.h",
    "cuda_egl_interop.h",
    "cuda_vdpau_interop.h",
)

# What a function returns unless a handler says otherwise, where that is not zero.
_RESULTS = {
    # NVIDIA's package finds every function through this one.
    "cuGetProcAddress_v2": "FindEntryPoint({arguments})",
    # Real NVRTC asks any driver that it finds for a table, and would use it after a success.
    "cuGetExportTable": "CUDA_ERROR_NOT_SUPPORTED",
}

_FUNCTION = """
#undef {symbol}
{declaration} {{
  {result_type} fake_result = {result};
  if (fake_hook) fake_hook("{symbol}", (const void*[]){{{addresses}}}, &fake_result);
  return {returned};
}}
"""


def build_driver(toolkit: Path, without: Collection[str] = ()) -> Path:
    """The path of a fake libcuda.so.1, which lacks the functions or symbols in `without`."""
    return _build("libcuda.so.1", Headers(_DRIVER_HEADERS, include_folders(toolkit)), without)


def build_cudart(toolkit: Path, without: Collection[str] = ()) -> Path:
    """The path of a fake libcudart.so.<major>, which lacks those in `without`."""
    soname = f"libcudart.so.{toolkit_version(toolkit)[0]}"
    return _build(soname, Headers(_CUDART_HEADERS, include_folders(toolkit)), without)


def build_nvml(without: Collection[str] = ()) -> Path:
    """The path of a fake libnvidia-ml.so.1, from the header that the generator takes by default."""
    header = own_header("nvml")
    with_older_versions = Headers([header.name], [header.parent], ["NVML_NO_UNVERSIONED_FUNC_DEFS"])
    return _build("libnvidia-ml.so.1", with_older_versions, without)


def build_cufile(toolkit: Path) -> Path:
    header = own_header("cufile")
    return _build(
        "libcufile.so.0", Headers([header.name], [header.parent, *include_folders(toolkit)]), ()
    )


def build_cudla() -> Path:
    return build_library("libcudla.so.1", own_header("cudla"))


def build_library(
    soname: str, header: Path, without: Collection[str] = (), folders: Collection[Path] = ()
) -> Path:
    """The path of a fake of any library that has one header. `folders` has what that includes."""
    # nvJitLink exports the plain names too, where its header has wrappers of versioned ones.
    text = header.read_text("latin-1")
    versioned = sorted(set(re.findall(r"\b(__(nvJitLink\w+)_\d+_\d+)\b", text)))
    versioned = [names for names in versioned if f"extern nvJitLinkResult {names[1]}" not in text]
    macros = ["NVJITLINK_NO_INLINE", *(" ".join(names) for names in versioned)]
    return _build(soname, Headers([header.name], [header.parent, *folders], macros), without)


def environment(*libraries: Path) -> dict[str, str]:
    """The variables with which a subprocess finds these libraries by their sonames."""
    if IS_WINDOWS:  # No variable leads to a driver there, so support.wine has Python load these.
        return {"TEST_LIBRARIES": os.pathsep.join(map(str, libraries))}
    folders = [*(str(library.parent) for library in libraries), os.environ.get("LD_LIBRARY_PATH")]
    return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}


def model_of(library: Path) -> dict:
    """What `fakes.headers` read for this library, without loading it into the process."""
    return json.loads(library.with_name("model.json").read_text())


def _build(soname: str, headers: Headers, without: Collection[str]) -> Path:
    soname = file_name(soname)

    def compile_(folder: Path) -> None:
        model = read(headers, folder)
        (folder / "model.json").write_text(json.dumps(model))
        flags = ["-O1", "-fPIC", "-fno-stack-protector", "-D_GNU_SOURCE", f"-I{_HERE}"]
        headers.compile(_source(model), *flags, "-c", "-o", folder / "fake.o")

    # Symbols are hidden when linking, so that a variant costs no compilation.
    def link(folder: Path) -> None:
        shutil.copy(compiled / "model.json", folder)
        symbols = symbols_by_name(model_of(folder / soname))
        hidden = "".join(f"{symbol}; " for name in without for symbol in symbols[name])
        script = folder / "exports.map"
        script.write_text(f"{{ global: *; {hidden and 'local:'} {hidden} }};")
        own = ["-static"] if IS_WINDOWS else [f"-Wl,-soname,{soname},-Bsymbolic", "-ldl"]
        flags = ["-shared", "-pthread", f"-Wl,--version-script,{script}", *own]
        run(CC, compiled / "fake.o", *flags, "-o", folder / soname)

    recipe = [(_HERE / name).read_text() for name in ("build.py", "headers.py", "core.h")]
    compiled = cached(f"{soname}-object", [CC, *recipe, headers.compile("", "-E", "-P")], compile_)
    return cached(soname, [compiled.name, *sorted(without)], link) / soname


def _source(model: dict) -> str:
    parts = ['#include "core.h"\n', f"const char* fake_model = {json.dumps(json.dumps(model))};\n"]
    for declared, function in model["functions"].items():
        names = [name for name, _ in function["parameters"]]
        arguments = ", ".join(names)
        is_void = function["result"]["kind"] == "void"
        parts += [
            _FUNCTION.format(
                declaration=function["declaration"].replace(f"{declared}(", f"{symbol}("),
                result_type="int" if is_void else f"__typeof__({declared}({arguments}))",
                returned="" if is_void else "fake_result",
                symbol=symbol,
                addresses="".join(f"&{name}, " for name in names) + "NULL",
                result=_RESULTS.get(declared, "{{0}}").format(arguments=arguments),
            )
            for symbol in filter(None, [declared, function["per_thread"]])
        ]
    if "cuGetProcAddress_v2" in model["functions"]:
        rows = "".join(f"{{{json.dumps(entry)[1:-1]}}},\n" for entry in model["entry_points"])
        parts.append(f"const EntryPoint fake_entry_points[] = {{\n{rows}{{NULL}}}};\n")
    return "".join(parts)
