"""The `init` command: writes a first rule file for some headers."""

import argparse
import glob
import json
import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.libraries import is_taken
from cuda_bindgen.machines import HOST, triple
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Plan, make_plan, read_library, shipped_libraries
from cuda_bindgen.toolkit import Toolkit, find_toolkit

_START = """\
# Written by `cuda-bindgen init`. The report.md of `cuda-bindgen generate` says what to add.
format = 1
include = ["shared/toolkit_types.toml"]

[package]
name = "{distribution}"
version = "1.0"
import = "my_{name}"

[library]
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("headers", type=Path, nargs="+", metavar="HEADER", help="a C header")
    parser.add_argument("--name", help="the module's (default: from the first header's)")
    parser.add_argument(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="a macro that the headers need; may be repeated",
    )
    parser.add_argument("--toolkit", metavar="T", help="as for `generate`")
    parser.add_argument("--out", type=Path, metavar="FILE", help="(default: NAME.toml)")


def _include_folder(header: Path) -> Path:
    return next((each for each in header.parents if each.name == "include"), header.parent)


def _quoted(value: str | list[str]) -> str:
    """JSON's strings are TOML's, but for its pairs of surrogates."""
    return json.dumps(value, ensure_ascii=False)


def _soname(names: Sequence[str], folders: Sequence[Path]) -> str:
    """The shortest file name with a number, since that is what programs are linked to."""
    stems = [f"lib{name.removeprefix('lib')}.so" for name in names if name]
    for pattern in (glob.escape(stem) + ending for stem in stems for ending in (".*", "")):
        if found := sorted(each.name for folder in folders for each in folder.glob(pattern)):
            return min(found, key=len)
    notice(f"there is no {stems[0]} beside the headers, so check `soname`")
    return stems[0]


def _rule_text(name: str, keys: dict[str, str]) -> str:
    start = _START.format(name=name, distribution=f"my-{name}".replace("_", "-").strip("-"))
    return start + "".join(f"{key} = {value}\n" for key, value in keys.items())


def _plan(text: str, toolkit: Toolkit, folders: Sequence[Path]) -> Plan:
    with tempfile.TemporaryDirectory(prefix="cuda-bindgen-") as scratch:
        (file := Path(scratch, "rules.toml")).write_text(text, "utf-8")
        return make_plan(read_library(file), toolkit.version, [*toolkit.include_folders, *folders])


def run(arguments: argparse.Namespace) -> int:
    for header in arguments.headers:
        if not header.is_file():
            raise BindgenError(f"{header}: no such file")
    headers = [Path(os.path.abspath(each)) for each in arguments.headers]  # noqa: PTH100
    files = [str(each.relative_to(_include_folder(each))) for each in headers]
    stem = re.split(r"(?<=[^\W_])[\W_]", files[0])[0]
    name = arguments.name or stem
    shipped = shipped_libraries()
    if not (name.isidentifier() and name.isascii()) or is_taken(name, shipped):
        raise BindgenError(f"'{name}' cannot be a module's name; give another with --name")
    out = arguments.out or Path(f"{name}.toml")
    if out.exists():
        raise BindgenError(f"{out} exists already; remove it, or give another --out")

    toolkit = find_toolkit(arguments.toolkit, shipped)
    includes = dict.fromkeys(_include_folder(each).resolve() for each in headers)
    folders = [each for each in includes if each not in toolkit.include_folders]
    leaves = ("lib", "lib64", f"lib/{triple(HOST)}")
    beside = [each.parent / leaf for each in folders for leaf in leaves]
    tables = [f"file = {_quoted(each)}" for each in files]
    tables[0] += f", binds = {_quoted(stem + '*')}"
    soname = _soname([stem, headers[0].stem, name], [*beside, *folders] or toolkit.library_folders)
    keys = {
        "name": _quoted(name),
        "title": _quoted(name),
        "soname": _quoted(soname),
        "headers": "[" + ", ".join(f"{{ {each} }}" for each in tables) + "]",
        "style": '"checked"',
        "exception": f'"{name[0].upper()}{name[1:]}Error"',
    }
    if folders:
        keys["folders"] = _quoted([os.path.relpath(each, out.resolve().parent) for each in folders])
    for macro, has_value, value in (each.partition("=") for each in arguments.defines):
        if not (macro.isidentifier() and macro.isascii()):
            raise BindgenError(f"-D: '{macro}' is no name of a macro without arguments")
        keys[f"defines.{macro}"] = _quoted(value if has_value else "1")
    likely = _plan(_rule_text(name, keys), toolkit, folders)["likely_status"]
    if not likely["status"]:
        notice("no type looks like a status, so no call will raise; if one is, name it as `status`")
    keys |= {key: _quoted(value) for key, value in reversed(likely.items()) if value}
    plan = _plan(text := _rule_text(name, keys), toolkit, folders)
    out.write_text(text, "utf-8")

    states = [function["state"] for function in plan["api"]["functions"]]
    raw = states.count("undecided")
    print(f"Wrote {out}: {len(states)} functions, of which {raw} take a raw address")
    again = ["--toolkit", arguments.toolkit] if arguments.toolkit else []
    print(f"Next: {shlex.join(['cuda-bindgen', 'build', *again, '--rules', str(out)])}")
    return 0
