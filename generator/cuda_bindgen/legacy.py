"""The table of old and new names, `compat/legacy.json`, as plain values."""

import json
from dataclasses import dataclass
from functools import cache

from cuda_bindgen.resources import COMPAT


@dataclass(frozen=True)
class Rename:
    """A name that moved, such as `cuda.cudart` to `cuda.bindings.runtime`."""

    old: str
    new: str

    @property
    def old_leaf(self) -> str:
        return self.old.rpartition(".")[2]

    @property
    def new_leaf(self) -> str:
        return self.new.rpartition(".")[2]

    @property
    def new_parent(self) -> str:
        return self.new.rpartition(".")[0]

    @property
    def warning(self) -> str:
        return (
            f"{self.old} is deprecated and will be removed: use {self.new}. "
            "The command 'cuda-bindgen migrate PATH' makes this change in your sources."
        )


@dataclass(frozen=True)
class Removal:
    """A private package that has no successor."""

    old: str
    advice: str


@dataclass(frozen=True)
class LegacyNames:
    python_modules: tuple[Rename, ...]
    cython_modules: tuple[Rename, ...]
    attributes: tuple[Rename, ...]
    removed: tuple[Removal, ...]

    @property
    def modules(self) -> tuple[Rename, ...]:
        return self.python_modules + self.cython_modules

    @property
    def renames(self) -> tuple[Rename, ...]:
        return self.modules + self.attributes


@cache
def load() -> LegacyNames:
    table = json.loads((COMPAT / "legacy.json").read_text(encoding="utf-8"))

    def renames(section: str) -> tuple[Rename, ...]:
        return tuple(Rename(old, new) for old, new in table[section].items())

    return LegacyNames(
        python_modules=renames("python_modules"),
        cython_modules=renames("cython_modules"),
        attributes=renames("attributes"),
        removed=tuple(Removal(old, advice) for old, advice in table["removed"].items()),
    )
