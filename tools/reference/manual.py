"""The pages of the manual, and one for each source file or folder that it links to."""

import re
from collections.abc import Iterator
from pathlib import Path

from reference import rst

FIRST_PAGE = "README"
_LINK = re.compile(r"(!?)\[[^\]\n]*\]\(([\w./-]+)[#)]")
_SECTION = re.compile(r"^### (.*)\n([^#]*)", re.MULTILINE)
_ROW = re.compile(r"^\| \[(.*?)\]\((.*?\.md)\)", re.MULTILINE)
_LANGUAGES = {".py": "python", ".pyx": "cython", ".toml": "toml", ".cpp": "cpp", ".hpp": "cpp"}


def _listing(root: Path, place: Path) -> str:
    parts = [":orphan:\n\n", rst.title(str(place.relative_to(root)))]
    for file in sorted(place.iterdir()) if place.is_dir() else [place]:
        if file.is_file():
            language, caption = _LANGUAGES.get(file.suffix, "text"), rst.plain(file.name)
            options = [f":caption: {caption}", ":force:"]
            parts.append(rst.directive("code-block", language, options, file.read_text("utf-8")))
    return "".join(parts)


def _contents(caption: str, pages: list[str], *options: str) -> str:
    return "\n".join(
        ["\n```{toctree}", ":hidden:", f":caption: {caption}", *options, *pages, "```\n"]
    )


def pages(root: Path) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file. The README's tables of pages become the sidebar."""
    first = root / f"{FIRST_PAGE}.md"
    queue = [first]
    for page in queue:
        text = page.read_text("utf-8")
        if page != first:
            yield str(page.relative_to(root)), text.encode()
        for is_image, link in _LINK.findall(text):
            place = (page.parent / link).resolve()
            if not place.exists():
                continue  # Sphinx reports it, with its line.
            if is_image:
                yield str(place.relative_to(root)), place.read_bytes()
            elif place.suffix != ".md":
                yield f"{place.relative_to(root)}.rst", _listing(root, place).encode()
            elif place not in queue:
                queue.append(place)
    text = first.read_text("utf-8")
    for caption, table in _SECTION.findall(text):
        text += _contents(caption, [f"{title} <{page}>" for title, page in _ROW.findall(table)])
    yield first.name, (text + _contents("Modules", ["reference/*"], ":glob:")).encode()
