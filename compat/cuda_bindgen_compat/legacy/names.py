"""The legacy names and their successors, for the package's shims and for `migrate` alike."""

import re
from dataclasses import dataclass

PACKAGE = "cuda"
NEW_PACKAGE = "cuda.bindings"


@dataclass(frozen=True)
class Rename:
    """A name that moved, such as `cuda.cudart` to `cuda.bindings.runtime`."""

    old_leaf: str
    new_leaf: str

    @property
    def old(self) -> str:
        return f"{PACKAGE}.{self.old_leaf}"

    @property
    def new(self) -> str:
        return f"{NEW_PACKAGE}.{self.new_leaf}"

    @property
    def module(self) -> str:
        """What must be imported before the new name can be used."""
        return NEW_PACKAGE if self in ATTRIBUTES else self.new

    @property
    def keyword(self) -> str:
        return "cimport" if self in CYTHON_MODULES else "import"

    @property
    def warning(self) -> str:
        return (
            f"{self.old} is deprecated and will be removed: use {self.new}. "
            "The command 'cuda-bindgen migrate PATH' makes this change in your sources."
        )


PYTHON_MODULES = (Rename("cuda", "driver"), Rename("cudart", "runtime"), Rename("nvrtc", "nvrtc"))
CYTHON_MODULES = tuple(Rename(f"c{each.old_leaf}", f"cy{each.new_leaf}") for each in PYTHON_MODULES)
MODULES = PYTHON_MODULES + CYTHON_MODULES
ATTRIBUTES = (Rename("__version__", "__version__"),)
RENAMES = {each.old_leaf: each for each in MODULES + ATTRIBUTES}
# Private packages that have no successor.
REMOVALS = {
    "_cuda": "use cuda.bindings.cydriver or cuda.bindings.cynvrtc",
    "_lib": "use the public modules of cuda.bindings",
}
OLD_LEAVES = (*RENAMES, *REMOVALS)

_LEAF = rf"(?P<leaf>{'|'.join(OLD_LEAVES)})\b"
DOTTED_NAME = re.compile(rf"(?<![\w./-]){PACKAGE}\.{_LEAF}")
IMPORT_STATEMENT = re.compile(
    rf"\b(?:from {PACKAGE} c?import [\w, (]*?\b|(?:from|c?import) {PACKAGE}\.){_LEAF}"
)
# A function that takes a module's name, such as import_module or a project's optional_import.
IMPORTER = re.compile(r"(?i:(?<![a-z])import(?!an|ed|error)|find_spec)\w*")

_GAP = r"[\s\\]*"
_MENTION = re.compile(
    rf"""{PACKAGE}{_GAP}(?:(?:\.|,{_GAP}['"]){_GAP}{_LEAF}|as\b)
       | from{_GAP}(?:cython\.cimports\.)?{PACKAGE}{_GAP}c?import | {IMPORTER.pattern}\(""",
    re.VERBOSE,
)


def may_be_in(text: str) -> bool:
    """False only for a text without a legacy name, which then need not be parsed."""
    return PACKAGE in text and bool(_MENTION.search(text))


def advice(leaf: str) -> str:
    if leaf in REMOVALS:
        return f"{PACKAGE}.{leaf} was private and is gone: {REMOVALS[leaf]}"
    return f"{RENAMES[leaf].old} is now {RENAMES[leaf].new}"


def is_within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")
