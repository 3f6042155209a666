"""Finds the name under which something lives on, where the declarations of two releases show it."""

import re
from collections.abc import Iterable, Mapping

from cuda_bindgen_compat.api.snapshot import Field, Function

# Room that a header keeps for later fields, and the last member that only counts the others.
PADDING = re.compile(
    r"(^|\.)_*(reserved|pad|(internal_)?padding|unused|oversize)\d*_*$", re.IGNORECASE
)
COUNTER = re.compile(r"(MAX|COUNT|NUM_\w+|Max|Count)$")

_RETIRED = re.compile(r"reserved|unused|deprecated|obsolete", re.IGNORECASE)
_VERSION_SUFFIX = re.compile(r"_v\d+$")


def _only(names: Iterable[str]) -> str | None:
    found = list(names)
    return found[0] if len(found) == 1 else None


def of_function(name: str, old: Mapping[str, Function], new: Mapping[str, Function]) -> str | None:
    """The one that has its symbol, or else its plain name, if that took its signature over."""
    was, plain = old[name], _VERSION_SUFFIX.sub("", name)
    heirs = [each for each, now in new.items() if now.symbol == was.symbol]
    # A library with a new soname may drop the suffix from the symbol too.
    takes_over = plain in new and new[plain].signature == was.signature
    return plain if plain in heirs or (takes_over and not heirs) else _only(heirs)


def of_member(name: str, old: Mapping[str, int], new: Mapping[str, int]) -> str | None:
    """An alias that stays, or else a new name for its number, unless the enum was renumbered."""
    heirs = [
        each
        for each, value in new.items()
        if value == old[name] and not _RETIRED.search(each) and not COUNTER.search(each)
    ]
    if aliases := [each for each in heirs if old.get(each) == old[name]]:
        return _only(aliases)
    kept = (each for each in old.keys() & new.keys() if not COUNTER.search(each))
    if _RETIRED.search(name) or any(old[each] != new[each] for each in kept):
        return None
    return _only(each for each in heirs if each not in old)


def of_enum(
    name: str, old: Mapping[str, Mapping[str, int]], new: Mapping[str, Mapping[str, int]]
) -> str | None:
    """The one that has all its members."""
    members = old[name].items()
    return _only(each for each in new if members and members <= new[each].items())


def of_field(path: str, old: Mapping[str, Field], new: Mapping[str, Field]) -> str | None:
    """A new field of its place and type, if no other field moved and no other one left there."""

    def in_its_place(these: Mapping[str, Field], those: Mapping[str, Field]) -> str | None:
        return _only(
            each
            for each, field in these.items()
            if each not in those
            and (field.offset, field.c_type) == (old[path].offset, old[path].c_type)
            and each.rpartition(".")[0] == path.rpartition(".")[0]
            and not (PADDING.search(each) or _RETIRED.search(each))
        )

    kept = (each for each in old.keys() & new.keys() if not PADDING.search(each))
    if in_its_place(old, new) != path or any(old[each].offset != new[each].offset for each in kept):
        return None
    return in_its_place(new, old)
