"""Look-ups in the table of legacy names, by the word that follows `cuda.`."""

import re

from cuda_bindgen import legacy
from cuda_bindgen.legacy import Rename

PACKAGE = "cuda"
NEW_PACKAGE = "cuda.bindings"

_TABLE = legacy.load()
RENAMES = {rename.old_leaf: rename for rename in _TABLE.renames}
REMOVALS = {removal.old.rpartition(".")[2]: removal for removal in _TABLE.removed}
OLD_LEAVES = (*RENAMES, *REMOVALS)

_LEAF = rf"(?P<leaf>{'|'.join(OLD_LEAVES)})\b"
DOTTED_NAME = re.compile(rf"(?<![\w./-]){PACKAGE}\.{_LEAF}")
IMPORT_STATEMENT = re.compile(
    rf"\b(?:from {PACKAGE} c?import [\w, (]*?\b|(?:from|c?import) {PACKAGE}\.){_LEAF}"
)
IMPORTERS = ("__import__", "import_module", "importorskip", "find_spec", "lazy_import")

_GAP = r"[\s\\]*"
_MENTION = re.compile(rf"{PACKAGE}{_GAP}(?:(?:\.|,{_GAP}['\"]){_GAP}{_LEAF}|as\b)")
_FROM_PACKAGE = re.compile(rf"from{_GAP}(?:cython\.cimports\.)?{PACKAGE}{_GAP}c?import")


def may_be_in(text: str) -> bool:
    """False only for a text without a legacy name, which then need not be parsed."""
    return PACKAGE in text and bool(
        _MENTION.search(text)
        or _FROM_PACKAGE.search(text)
        or any(importer in text for importer in IMPORTERS)
    )


def advice(leaf: str) -> str:
    if removal := REMOVALS.get(leaf):
        return f"{removal.old} was private and is gone: {removal.advice}"
    return f"{RENAMES[leaf].old} is now {RENAMES[leaf].new}"


def new_tail(rename: Rename) -> str:
    """What replaces the word after `cuda.`."""
    return rename.new.removeprefix(f"{PACKAGE}.")


def module_of(rename: Rename) -> str:
    """The module that must be imported before the new name can be used."""
    return rename.new_parent if rename in _TABLE.attributes else rename.new


def import_keyword(rename: Rename) -> str:
    return "cimport" if rename in _TABLE.cython_modules else "import"


def is_within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")
