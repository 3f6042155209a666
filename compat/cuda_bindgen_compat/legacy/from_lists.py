"""Rewrites `from cuda import a, b`, in two statements where only some of the names moved."""

import re

from cuda_bindgen_compat.findings import LINE_END, Edit, line_span
from cuda_bindgen_compat.legacy.names import NEW_PACKAGE, PACKAGE, RENAMES
from cuda_bindgen_compat.readers.syntax import Import, Item

_PRAGMA = re.compile(r"#\s*(noqa|type:|pylint:|pyright:|isort:|no-cython-lint)")
_BLANKS_AT_END = re.compile(r"(?:[ \t]|\\(?:\r\n|\r|\n))*\Z")


def rewrite_from_list(text: str, statement: Import, moved: list[Item]) -> list[Edit]:
    package = statement.origin[-1]
    if len(moved) == len(statement.items):
        renamed = [edit for item in moved for edit in _rename_in_place(item)]
        return [Edit(package.start, package.end, NEW_PACKAGE), *renamed]

    start, end = statement.start, statement.end
    origin = text[statement.origin[0].start : package.end].removesuffix(PACKAGE) + NEW_PACKAGE
    added = f"from {origin} {statement.keyword} {', '.join(map(_new_entry, moved))}"
    dropped = _offsets_to_drop(text, statement, moved)
    line_start, line_end = line_span(text, start)[0], line_span(text, end)[1]
    indent, trailing = text[line_start:start].rpartition("\f")[2], text[end:line_end].strip()
    is_continued = text.endswith(("\\\n", "\\\r", "\\\r\n"), 0, line_start)
    if indent.strip() or is_continued or trailing[:1] not in ("", "#"):
        # After `if x:` or beside a `;`, a new line would leave the block or change the order.
        return [*_deletions(dropped), Edit(end, end, f"; {added}")]

    comments = _drop_emptied_lines(text, dropped)
    if _PRAGMA.match(trailing):
        comments.append(trailing)
    newline = LINE_END.search(text, start) or LINE_END.search(text)
    added = (newline[0] if newline else "\n") + indent + added
    return [*_deletions(dropped), Edit(line_end, line_end, "  ".join([added, *comments]))]


def _new_entry(item: Item) -> str:
    new, local = RENAMES[item.path[0].text].new_leaf, item.binder.text
    # `x as x` marks a re-export: keep it where it was written, and never make one.
    is_reexport = item.alias and local == item.path[0].text
    return new if new == local and not is_reexport else f"{new} as {local}"


def _rename_in_place(item: Item) -> list[Edit]:
    name, entry = item.path[0], _new_entry(item)
    if item.alias and " as " in entry:
        return [Edit(name.start, name.end, RENAMES[name.text].new_leaf)]
    return [Edit(name.start, item.end, entry)]


def _offsets_to_drop(text: str, statement: Import, moved: list[Item]) -> set[int]:
    """The moved entries, with their commas and the blanks on one side."""
    last_kept = [item for item in statement.items if item not in moved][-1]
    dropped: set[int] = set()
    if last_kept.comma and not statement.items[-1].comma:
        dropped.add(last_kept.comma.start)
    for item in moved:
        start, end = item.path[0].start, item.comma.end if item.comma else item.end
        rest = text[end : line_span(text, end)[1]]
        if start < last_kept.end and rest.lstrip()[:1].isidentifier():
            end += len(rest) - len(rest.lstrip())
        elif blanks := _BLANKS_AT_END.search(text, statement.start, start):
            start = blanks.start()
        dropped.update(range(start, item.end))
        # A comma may stand on a later line, behind a comment that has to stay.
        if item.comma:
            has_comment = "#" in text[item.end : item.comma.start]
            dropped.update(range(item.comma.start if has_comment else item.end, end))
    return dropped


def _drop_emptied_lines(text: str, dropped: set[int]) -> list[str]:
    """Also drops the lines that have no code left, and returns their comments."""
    comments = []
    for start, end in sorted({line_span(text, at) for at in dropped if not text[at].isspace()}):
        left = "".join(text[at] for at in range(start, end) if at not in dropped).strip()
        newline = LINE_END.match(text, end)
        # A line that lost the backslash before it has become part of the line above.
        if left[:1] in ("", "#") and newline and start - 1 not in dropped:
            dropped.update(range(start, newline.end()))
            comments += [left] if left else []
    return comments


def _deletions(offsets: set[int]) -> list[Edit]:
    starts = sorted(at for at in offsets if at - 1 not in offsets)
    ends = sorted(at + 1 for at in offsets if at + 1 not in offsets)
    return [Edit(start, end, "") for start, end in zip(starts, ends, strict=True)]
