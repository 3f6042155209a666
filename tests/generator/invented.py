"""Plans and renders invented libraries, and makes invented toolkits."""

import re
from pathlib import Path

from cuda_bindgen import planner
from cuda_bindgen.render import Package, render

GOLDEN = Path(__file__).parent / "golden"
STATUS = "typedef enum { TOY_OK, TOY_FAILED } toyResult;\n"

_PACKAGE = Package(
    version="1.2.3",
    major=1,
    minor=2,
    static_libraries=(),
    runtime_wheels=(),
    legacy_stage="removed",
)

_DRIVER_HEADER = """\
#define CUDA_VERSION 13000
typedef enum { CUDA_SUCCESS, CUDA_ERROR_NOT_FOUND, CUDA_ERROR_INVALID_VALUE } CUresult;
typedef struct CUtoy_st { int width; double weight; } CUtoy;
CUresult cuToyPaint(const CUtoy* toy, int colour);
"""


def plan_library(folder, header, rules="", name="toy"):
    """Plans the text of a header. `rules` continues the [library] table, whose keys it may set."""
    library = {
        "name": f'"{name}"',
        "title": '"Toy"',
        "soname": f'"lib{name}.so"',
        "status": '"toyResult"',
        "sentinel": '"TOY_FAILED"',
        "headers": f'[{{ file = "{name}.h" }}]',
    }
    own = re.findall(r"^(\w+) =", rules.partition("[[")[0], re.MULTILINE)
    defaults = "".join(f"{key} = {value}\n" for key, value in library.items() if key not in own)
    text = f"format = 1\nmany_releases = true\n[library]\n{defaults}{rules}"
    (folder / f"{name}.toml").write_text(text, "utf-8")
    content = header if isinstance(header, bytes) else header.encode()
    path = folder / f"{name}.h"
    if not path.exists() or path.read_bytes() != content:  # Keeps a build beside it up to date.
        path.write_bytes(content)
    return planner.make_plan(planner.read_library(folder / f"{name}.toml"), "1.2", [folder])


def plan_files(folder, header: Path):
    """Plans a header with the rules that lie beside it, if any."""
    rules = header.with_suffix(".toml")
    text = rules.read_text("utf-8") if rules.exists() else ""
    return plan_library(folder, header.read_bytes(), text, header.stem)


def render_plans(*plans):
    return render(_PACKAGE, plans)


def make_toolkit(folder, addition=""):
    """A toolkit with a driver header of four lines, and then `addition`."""
    (folder / "include").mkdir(parents=True, exist_ok=True)
    (folder / "include" / "cuda.h").write_text(_DRIVER_HEADER + addition)
    return folder


def snapshot(folder):
    """All that is under the folder, hidden and empty folders too."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
