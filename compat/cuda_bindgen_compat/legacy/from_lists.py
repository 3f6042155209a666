"""Rewrites `from cuda import a, b`, in two statements where only some of the names moved."""

import re

from cuda_bindgen_compat.findings import LINE_END, Edit, line_span
from cuda_bindgen_compat.legacy.names import NEW_PACKAGE, PACKAGE, RENAMES
from cuda_bindgen_compat.readers.syntax import Import, Item

_PRAGMA = re.compile(r"#\s*(noqa|type:|pylint:|pyright:|isort:|no-cython-lint)")
_COMMENT = re.compile(r"[ \t]*#[^\r\n]*")
_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r\n|\r|\n)")
_OPENING = re.compile(rf"[\s\\]*c?import(?:[\s\\]*\((?:{_REST_OF_LINE.pattern})?|[\s\\]*)")


def rewrite_from_list(text: str, statement: Import, moved: list[Item]) -> list[Edit]:
    package, start, end = statement.origin[-1], statement.start, statement.end
    if len(moved) == len(statement.items):
        renamed = [Edit(item.start, item.end, _new_entry(text, item)) for item in moved]
        return [Edit(package.start, package.end, NEW_PACKAGE), *renamed]

    kept = _with_only(text, statement, [item for item in statement.items if item not in moved])
    added = _with_only(text, statement, moved, is_new=True)
    added = text[start : package.end].removesuffix(PACKAGE) + NEW_PACKAGE + added
    line_start, line_end = line_span(text, start)[0], line_span(text, end)[1]
    indent, trailing = text[line_start:start].rpartition("\f")[2], text[end:line_end].strip()
    is_continued = text.endswith(("\\\n", "\\\r", "\\\r\n"), 0, line_start)
    if indent.strip() or is_continued or trailing[:1] not in ("", "#"):
        # After `if x:` or beside a `;`, a new line would leave the block or change the order.
        return [Edit(package.end, end, f"{kept}; {added}")]
    newline = LINE_END.search(text, start) or LINE_END.search(text)
    added += f"  {trailing}" if _PRAGMA.match(trailing) else ""
    added = (newline[0] if newline else "\n") + indent + added
    return [Edit(package.end, end, kept), Edit(line_end, line_end, added)]


def _new_entry(text: str, item: Item) -> str:
    name, local = item.path[0], item.binder.text
    new = RENAMES[name.text].new_leaf
    # `x as x` marks a re-export: keep it where it was written, and never make one.
    if new == local and not (item.alias and local == name.text):
        return new
    return new + (text[name.end : item.end] or f" as {local}")


def _with_only(text: str, statement: Import, chosen: list[Item], is_new: bool = False) -> str:
    """What follows the package's name. An entry takes along the comments above and after it."""
    opening = _OPENING.match(text, statement.origin[-1].end, statement.end)
    assert opening
    entries, at = [], opening.end()
    for item in statement.items:
        start, end = at, (item.comma or item).end
        at = rest.end() if (rest := _REST_OF_LINE.match(text, end, statement.end)) else end
        if item in chosen:
            is_bare = item is chosen[-1] and not statement.items[-1].comma
            after = text[item.end : end].removesuffix("," * is_bare) + text[end:at]
            entry = _new_entry(text, item) if is_new else text[item.start : item.end]
            entries.append(text[start : item.start] + entry + after)
    head, listed, tail = opening[0], "".join(entries), text[at : statement.end]
    if is_new:  # The comments on the whole list stay with the old one, but for pragmas.
        head = head if _PRAGMA.search(head) else _COMMENT.sub("", head)
        tail = LINE_END.split(tail)[-1]
    return head + (listed if head[-1] in "\r\n" else listed.lstrip(" \t\\\r\n")) + tail
