"""Writes reStructuredText in which a docstring's text stays text."""

import re
import textwrap
from collections.abc import Iterable, Mapping

_SECTION = re.compile(r"(\w+)\n-{3,}\n(.*)", re.DOTALL)
# A name in backticks, or a word that is not English: it has an underscore or an inner capital.
_NAME = re.compile(r"(`[\w*.>()[\]-]+`|\b\w+[_A-Z]\w*)")

Targets = Mapping[str, str]  # The full name of each object that text may link to.


def _escaped(text: str) -> str:
    return re.sub(r"([^\w ]|_)", r"\\\1", re.sub(r"[\s\x00-\x1f\x7f]+", " ", text))


def plain(text: str) -> str:
    """One line with no markup."""
    return _escaped(text).strip()


def _name(word: str, targets: Targets) -> str:
    name = word.strip("`")
    if name in targets:
        return f":py:obj:`{plain(name)} <{targets[name]}>`"
    return plain(word) if name == word else f":literal:`{plain(name)}`"


def linked(text: str, targets: Targets) -> str:
    """One line whose only markup is for names: as code, and as links where they are known."""
    parts = _NAME.split(" ".join(text.split()))
    pieces = (_name(part, targets) if i % 2 else _escaped(part) for i, part in enumerate(parts))
    return "\\ ".join(filter(None, pieces))  # An escaped space parts markup from text, unseen.


def indented(text: str) -> str:
    return textwrap.indent(text, "   ")


def title(text: str) -> str:
    return f"{plain(text)}\n{'=' * len(plain(text))}\n\n"


def directive(name: str, argument: str, options: Iterable[str] = (), body: str = "") -> str:
    settings = "".join(f"   {option}\n" for option in options)
    return f".. {name}:: {argument}\n{settings}\n{indented(body)}\n\n"


def _items(text: str) -> list[str]:
    """Each starts at the margin, and goes on in indented lines."""
    return re.split(r"\n(?=\S)", text)


def _entry(item: str, targets: Targets) -> str:
    head, _, description = item.partition("\n")
    name, _, annotation = head.partition(" : ")
    parts = [f"**{plain(name)}**", annotation and f"({linked(annotation, targets)})"]
    parts += [description and "\N{EN DASH}", linked(description, targets)]
    return f"- {' '.join(filter(None, parts))}\n"


def _block(text: str, targets: Targets) -> str:
    if section := _SECTION.fullmatch(text):
        entries = "".join(_entry(item, targets) for item in _items(section[2]))
        return f":{plain(section[1])}:\n{indented(entries)}"
    if all(item.startswith("- ") for item in _items(text)):
        return "".join(f"- {linked(item[2:], targets)}\n" for item in _items(text))
    if re.search(r"^ ", text, re.MULTILINE):
        shown = re.sub(r"`([\w*.>-]+)`", r"\1", textwrap.dedent(text))
        return directive("code-block", "text", body=shown)
    return linked(text, targets)


def docstring(text: str | None, targets: Targets) -> str:
    """Keeps paragraphs, lists, indented blocks and NumPy's sections."""
    blocks = re.split(r"\n\s*\n", "\n".join((text or "").splitlines()).strip("\n"))
    return "".join(f"{_block(block, targets)}\n\n" for block in blocks if block.strip())
