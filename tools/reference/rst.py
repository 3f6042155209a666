"""Writes reStructuredText in which a docstring's text stays text."""

import re
import textwrap
from collections.abc import Iterable

_SECTION = re.compile(r"(\w+)\n-{3,}\n(.*)", re.DOTALL)


def plain(text: str) -> str:
    """One line with no markup."""
    line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()
    return re.sub(r"([^\w ]|_)", r"\\\1", line)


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


def _entry(item: str) -> str:
    head, _, description = item.partition("\n")
    name, _, annotation = map(plain, head.partition(" : "))
    parts = [f"**{name}**", annotation and f"({annotation})", description and "\N{EN DASH}"]
    return f"- {' '.join(filter(None, [*parts, plain(description)]))}\n"


def _block(text: str) -> str:
    if section := _SECTION.fullmatch(text):
        return f":{plain(section[1])}:\n{indented(''.join(map(_entry, _items(section[2]))))}"
    if all(item.startswith("- ") for item in _items(text)):
        return "".join(f"- {plain(item[2:])}\n" for item in _items(text))
    if re.search(r"^ ", text, re.MULTILINE):
        return directive("code-block", "text", body=textwrap.dedent(text))
    return plain(text)


def docstring(text: str | None) -> str:
    """Keeps paragraphs, lists, indented blocks and NumPy's sections."""
    blocks = re.split(r"\n\s*\n", "\n".join((text or "").splitlines()).strip("\n"))
    return "".join(f"{_block(block)}\n\n" for block in blocks if block.strip())
