"""Turns a notebook cell into plain Python or Cython of the same length, by masking its magics.

As the length stays, an offset in the masked code is the same offset in the cell.
"""

import io
import re
import tokenize
from dataclasses import dataclass
from pathlib import PurePath

from cuda_bindgen_compat.readers.syntax import LANGUAGES, Language

_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(?P<name>\w+)(?P<arguments>[^\r\n]*)")
_RUN_IN_KERNEL = ("time", "timeit", "capture", "prun", "debug")
# A backslash continues a magic, as it does a statement.
_LINE = re.compile(r"(?:\\(?:\r\n|\r|\n)|[^\r\n])+")
_PREFIX = r"(?P<prefix>[ \t]*(?P<assignment>[\w.,()\[\] ]+=[ \t]*)?)"
_OPTIONS = r"(?:[ \t]+-(?:[nrplsTD][ \t]*\S+|[\w-]+))*"
_RUNS_CODE = re.compile(rf"{_PREFIX}(?P<magic>%(?:time|timeit|prun){_OPTIONS}[ \t]+)(?=\S)")
_OPAQUE = re.compile(rf"{_PREFIX}(?:[%!]|(?:pip|conda|cd|ls|cat) +[\w~/-])")
_HELP = re.compile(r"[ \t]*(?:\?{1,2}[\w.]+|[\w.]+\?{1,2})[ \t]*")


@dataclass(frozen=True)
class Masked:
    code: str
    language: Language | None  # None where the cell is in neither language.
    shares_names: bool  # Whether it runs in the kernel's namespace, like most cells.


def mask_cell(text: str) -> Masked:
    magic = _CELL_MAGIC.match(text)
    if not magic:
        return Masked(_mask_lines(text), Language.PYTHON, shares_names=True)
    body = _blank(magic[0]) + text[magic.end() :]
    if magic["name"] in _RUN_IN_KERNEL:
        return mask_cell(body)
    language = _language_of(magic["name"], magic["arguments"].split())
    return Masked(body if language else _blank(text), language, shares_names=False)


def _language_of(magic: str, arguments: list[str]) -> Language | None:
    if magic.startswith("cython"):
        return Language.CYTHON
    if magic in ("python", "python3"):
        return Language.PYTHON
    if magic in ("writefile", "file") and arguments:
        return LANGUAGES.get(PurePath(arguments[-1].strip("'\"")).suffix)
    return None


def _mask_lines(text: str) -> str:
    for line in _LINE.finditer(text):
        masked = _mask_line(line[0])
        # Inside brackets or a string, a line that starts with % or ! is no magic.
        if masked != line[0] and _is_complete(text[: line.start()]):
            text = text[: line.start()] + masked + text[line.end() :]
    return text


def _mask_line(line: str) -> str:
    if timed := _RUNS_CODE.match(line):
        # Blanks alone would indent the statement, so an expression takes the magic's place.
        filler = "" if timed["assignment"] else "0;"
        return timed["prefix"] + filler.ljust(len(timed["magic"])) + line[timed.end() :]
    if opaque := _OPAQUE.match(line):
        return f"{opaque['prefix']}0".ljust(len(line))
    if _HELP.fullmatch(line):
        return line.replace("?", "+" if line.lstrip().startswith("?") else " ")
    return line


def _is_complete(code: str) -> bool:
    try:
        # Indentation is no concern here, and would only raise errors of its own.
        lines = (line.lstrip(" \t") for line in io.StringIO(code, newline=None))
        list(tokenize.generate_tokens(lines.__next__))
    except (tokenize.TokenError, SyntaxError):
        return False
    return True


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)
