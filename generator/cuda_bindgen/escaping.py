"""Template filters that keep text from headers and rules as text in each output language."""

import re
from collections.abc import Callable
from pathlib import PurePath

_C_ESCAPES = {ord("\n"): r"\n", ord('"'): r"\"", ord("\\"): r"\\", ord("?"): r"\?", 0: " "}
_C_BYTES = [
    _C_ESCAPES.get(byte, chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}") for byte in range(256)
]
# A second question mark could start a trigraph.
_C_SPECIAL = re.compile(r"[^ !#-\[\]-~]|(?<=\?)\?")


def _c_literal(line: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return "".join(_C_BYTES[byte] for byte in found[0].encode(errors="replace"))

    return f'"{_C_SPECIAL.sub(escape, line)}"'


def c_string(text: str, indent: int = 0) -> str:
    """A C++ string literal, with a line of source for each line of text."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", str(text)) or [""]
    return ("\n" + " " * indent).join(map(_c_literal, lines))


def c_string_or_null(text: str) -> str:
    return c_string(text) if text else "nullptr"


def c_integer(number: int) -> str:
    """An int64_t. C++ has no literal for the lowest."""
    return "INT64_MIN" if number == -(2**63) else str(number)


def c_name(name: str) -> str:
    """One of several adjacent literals, ended by a NUL of its own."""
    return f'"{name}\\0"'


def py_docstring(text: str, indent: int) -> str:
    def escape(found: re.Match[str]) -> str:
        return r"\"" if found[0] == '"' else found[0].encode("unicode_escape").decode()

    lines = re.sub(r"[^ !#-\[\]-~\n]", escape, text).split("\n")
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    margin = " " * indent
    rest = "".join(f"{margin}{line}\n" if line else "\n" for line in lines[1:])
    return f'"""{lines[0]}\n{rest}{margin}"""'


def markdown(text: str) -> str:
    """One line of Markdown that shows the text as it is."""
    line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()
    return re.sub(r"([\\`*_\[\]<>|&~#!$])", r"\\\1", line)


def qualify(annotation: str) -> str:
    """For use in a class, where a field may have the name of a built-in type."""
    return re.sub(r"\b(bytes|list)\b", r"builtins.\1", annotation)


def file_name(path: str) -> str:
    return PurePath(path).name


FILTERS: dict[str, Callable[..., str]] = {
    each.__name__: each
    for each in (
        c_string,
        c_string_or_null,
        c_integer,
        c_name,
        py_docstring,
        markdown,
        qualify,
        file_name,
    )
}
