"""Writes changes as Markdown for release notes, or as JSON for programs."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from cuda_bindgen_compat.api.compare import Change

_FORMAT = 1

_SECTIONS: dict[str, Callable[[Change], bool]] = {
    "Breaks Python callers": lambda change: "python" in change.breaks,
    "Breaks prebuilt Cython extensions": lambda change: "cython" in change.breaks,
    "Deprecated": lambda change: change.action == "deprecated",
    "Added": lambda change: change.action == "added",
    "Compatible changes": lambda change: (
        change.action in ("changed", "removed", "renamed") and not change.breaks
    ),
}


def _code(value: object) -> str:
    """A code span that nothing in `value` can end."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())
    if not text:
        return "none"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _words(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9]+([ ._][A-Za-z0-9]+)*", text) else _code(text)


def _detail(change: Change) -> str:
    if change.action == "renamed":
        return f"renamed to {_code(change.new)}"
    if change.action != "changed":
        return change.action + ("" if change.new is None else f" as {change.new}")
    old, new = (each if isinstance(each, int) else _code(each) for each in (change.old, change.new))
    return f"{_words(change.aspect)} {old} → {new}"


def _items(changes: Sequence[Change]) -> Iterator[str]:
    # One new field can move a hundred others, which is one piece of news.
    moved: dict[str, list[Change]] = {}
    for change in changes:
        if change.aspect == "offset":
            moved.setdefault(change.name.partition(".")[0], []).append(change)
    moved = {owner: fields for owner, fields in moved.items() if len(fields) > 1}
    for (kind, name), group in groupby(changes, lambda each: (each.kind, each.name)):
        is_folded = name.partition(".")[0] in moved
        details = [_detail(each) for each in group if not (is_folded and each.aspect == "offset")]
        if details:
            yield f"- {kind.capitalize()} {_code(name)}: {'; '.join(details)}"
    for owner, fields in moved.items():
        first = min(fields, key=lambda each: int(each.old or 0))
        example = f"{_code(first.name.partition('.')[2])} ({_detail(first)})"
        yield f"- Type {_code(owner)}: {len(fields)} fields moved, starting with {example}"


def as_markdown(old: str, new: str, changes: Sequence[Change]) -> str:
    breaks = sum(bool(change.breaks) for change in changes)
    lines = [f"# API changes from CUDA {_words(old)} to {_words(new)}", ""]
    lines.append(f"Changes: {len(changes)}. Breaking: {breaks}." if changes else "No changes.")
    for title, belongs in _SECTIONS.items():
        if chosen := list(filter(belongs, changes)):
            lines += ["", f"## {title}"]
        for library, group in groupby(chosen, lambda each: each.library):
            lines += ["", f"### {_words(library)}", "", *_items(list(group))]
    return "\n".join(lines)


def as_json(old: str, new: str, changes: Sequence[Change]) -> str:
    listed = [dataclasses.asdict(change) for change in changes]
    return json.dumps({"format": _FORMAT, "old": old, "new": new, "changes": listed}, indent=1)
