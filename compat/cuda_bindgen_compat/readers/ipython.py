"""Turns a notebook cell into plain Python or Cython of the same length, by masking the rest.

IPython's own transformer does not tell where each character of its result came from.
"""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath

from cuda_bindgen_compat.readers.syntax import LANGUAGES, Language
from cuda_bindgen_compat.readers.tokens import depths

GAP = "\uffff"  # Masks what stands before code, where a blank would indent that.

_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*[\s\uffff]*%%(?P<name>\w+)(?P<arguments>[^\r\n]*)")
_RUN_IN_KERNEL = ("time", "timeit", "capture", "prun", "debug")
_FIRST_INDENT = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?[\r\n])*([ \t]*)")
_PROMPT = r"[ \t]*(?:>>>|\.\.\.:?|In \[\d+\]:)(?: |$)"
_FIRST_PROMPT = re.compile(r"\s*(?:.*\n[ \t]*)?(?:>>>|In \[\d+\]:) ")
# A backslash continues a magic, as it does a statement.
_LINE = re.compile(r"(?:\\(?:\r\n|\r|\n)|[^\r\n])*")
_INDENT = r"[ \t\uffff]*"
_PREFIX = rf"""(?P<prefix>{_INDENT}(?:[\w(\[*][\w.,:*'"()\[\] ]*=[ \t]*)?)"""
_OPTIONS = r"(?:[ \t]+-(?:[nrplsTD][ \t]*\S+|[\w-]+))*"
_RUNS_CODE = re.compile(rf"{_PREFIX}(?P<magic>%%?(?:time|timeit|prun){_OPTIONS}(?:[ \t]+|$))")
_OPAQUE = re.compile(rf"{_PREFIX}[%!]")
# These magics often go without their sign, as in `cd ..`.
_SIGNLESS = "pip|conda|uv|cd|ls|cat|cp|mv|rm|mkdir|rmdir|env|run|load_ext|matplotlib|time|timeit"
_SHELL_LIKE = rf"""(?:{_SIGNLESS}) +(?:(?!(?:if|in|is|and|or|not)\b)\w|[-/.~$'"](?![ =]))"""
_COMMAND = re.compile(rf"(?P<prefix>{_INDENT})(?:{_SHELL_LIKE}|[,;/?]|[^\s#]+\? *$)")
_HELP = re.compile(rf"(?P<prefix>{_INDENT})(?P<marks>\?*)(?P<name>[\w.]*\w)\?* *")


@dataclass(frozen=True)
class Masked:
    code: str
    language: Language | None  # None where the cell is in neither language.
    shares_names: bool  # Whether it runs in the kernel's namespace, like most cells.


def mask_cell(text: str) -> Masked:
    text = _mask_margin(text)
    magic = _CELL_MAGIC.match(text)
    if not magic:
        return Masked(_mask_lines(text), Language.PYTHON, shares_names=True)
    head, body = text[: magic.end()], text[magic.end() :]
    if magic["name"] in _RUN_IN_KERNEL:
        inner = mask_cell(body)
        return replace(inner, code=_mask_lines(head) + inner.code)  # %%timeit may have setup code.
    language = _language_of(magic["name"], magic["arguments"].split())
    return Masked(_blank(head) + (body if language else _blank(body)), language, shares_names=False)


def _language_of(magic: str, arguments: list[str]) -> Language | None:
    if magic.startswith("cython"):
        return Language.CYTHON
    if magic in ("python", "python3"):
        return Language.PYTHON
    if magic in ("writefile", "file") and arguments:
        return LANGUAGES.get(PurePath(arguments[-1].strip("'\"")).suffix)
    return None


def _mask_margin(text: str) -> str:
    """A cell may be pasted with its prompts, or be indented as a whole."""
    margin = next(_FIRST_INDENT.finditer(text))[1]
    margin = f"(?:{_PROMPT}|{margin})" if _FIRST_PROMPT.match(text) else margin
    return re.sub(f"(?m)^{margin}", lambda found: GAP * len(found[0]), text)


def _mask_lines(text: str) -> str:
    pieces, start = [], 0
    while start < len(text) and (line := _LINE.match(text, start)):
        masked, is_code = _mask_line(line[0])
        # Inside brackets or a string, a line that starts with % or ! is no magic.
        ends = (at.start() for at, depth in depths(text, start) if at["line_end"] and depth <= 0)
        end = max(line.end(), next(ends, len(text)) if is_code else 0)
        pieces += [masked, text[line.end() : end + 1]]
        start = end + 1
    return "".join(pieces)


def _mask_line(line: str) -> tuple[str, bool]:
    """Also tells whether code is left, which may go on in the next line."""
    if timed := _RUNS_CODE.match(line):
        return _mask_line(timed["prefix"] + GAP * len(timed["magic"]) + line[timed.end() :])
    if asked := _HELP.fullmatch(line):
        return (asked["prefix"] + GAP * len(asked["marks"]) + asked["name"]).ljust(len(line)), False
    if opaque := _OPAQUE.match(line) or _COMMAND.match(line):
        return f"{opaque['prefix']}0".ljust(len(line)), False
    return line, True


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)
