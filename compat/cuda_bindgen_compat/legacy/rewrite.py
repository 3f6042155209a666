"""Decides, for one source, which legacy names to rewrite and which to report."""

from collections.abc import Iterator
from dataclasses import dataclass

from cuda_bindgen_compat.findings import Edit, Finding, Level
from cuda_bindgen_compat.legacy import names
from cuda_bindgen_compat.legacy.fallbacks import FALLBACK, is_fallback
from cuda_bindgen_compat.legacy.from_lists import rewrite_from_list
from cuda_bindgen_compat.legacy.names import (
    NEW_PACKAGE,
    OLD_LEAVES,
    PACKAGE,
    REMOVALS,
    RENAMES,
    Rename,
)
from cuda_bindgen_compat.legacy.strings import in_strings
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Assignment,
    Attribute,
    Call,
    Import,
    Item,
    Jump,
    Language,
    Name,
    String,
    Word,
    assignment_to,
    dotted,
    last_word,
    listed,
)


@dataclass(frozen=True)
class _Use:
    """A legacy name that is reached through the package, as in `cuda.cudart.cudaFree`."""

    root: Name
    leaf: str  # Empty where the package itself is passed on.
    attribute: Word | None  # The leaf, if it follows a dot.
    items: list[Item]  # The imports of the package that may have bound the root.
    is_ambiguous: bool  # Whether something else may have bound it too.


def legacy_findings(source: Source) -> list[Finding]:
    return _Migration(source).run()


class _Migration:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.packages = {item.binder: item for item in source.items if _binds_package(item)}
        self.findings = list(in_strings(source))
        # `import cuda.cudart` and its dotted uses change together or not at all.
        self.held = {
            leaf.text
            for item in self.packages.values()
            if (leaf := _old_leaf(item)) and is_fallback(item, leaf.text)
        }

    def run(self) -> list[Finding]:
        decided = [use for use in self._uses() if self._decide(use)]
        self._rewrite_uses(decided)
        for statement in self.source.nodes:
            if isinstance(statement, Import) and not statement.dots:
                self._rewrite_import(statement)
        return self.findings

    def _report(
        self, word: Word, circumstance: str, leaf: str, level: Level = "break", *edits: Edit
    ) -> None:
        message = ": ".join(filter(None, [circumstance, names.advice(leaf)]))
        self.findings.append(Finding(word.start, message, level, f"{PACKAGE}.{leaf}", edits))

    def _uses(self) -> Iterator[_Use]:
        """Each use whose root is, or may be, the package. An unbound root may be."""
        spellings = {PACKAGE, *(binder.text for binder in self.packages)}
        for root in self.source.nodes:
            if not isinstance(root, Name) or root.text not in spellings or assignment_to(root):
                continue
            attribute = root.parent.name if isinstance(root.parent, Attribute) else None
            leaf = attribute.text if attribute else _looked_up_name(root)
            if leaf not in OLD_LEAVES and (leaf or not _is_passed_on(root)):
                continue
            binders = self.source.binders(root.text, root)
            items = [self.packages[binder] for binder in binders if binder in self.packages]
            if items or (attribute and not binders):
                others = (each for each in binders if each not in self.packages)
                yield _Use(root, leaf, attribute, items, not all(map(_is_placeholder, others)))

    def _decide(self, use: _Use) -> bool:
        """Whether a use can be rewritten. If not, says why and holds its import back."""
        if not use.leaf:
            for leaf in filter(None, map(_old_leaf, use.items)):
                if leaf.text in RENAMES:
                    circumstance = f"cannot follow '{use.root.text}' from here"
                    self._report(use.root, circumstance, leaf.text, "note")
                    self.held.add(leaf.text)
            return False
        obstacle = "" if use.leaf in REMOVALS else self._obstacle(use)
        if obstacle is not None:
            self._report(use.root, obstacle, use.leaf, "note" if obstacle else "break")
            self.held.add(use.leaf)
        return obstacle is None

    def _obstacle(self, use: _Use) -> str | None:
        rename = RENAMES[use.leaf]
        if not use.attribute:
            return "looked up at run time"
        if use.is_ambiguous:
            return f"'{use.root.text}' has more than one meaning here"
        if is_fallback(use.root, use.leaf):
            return FALLBACK
        if self.source.language is Language.CYTHON and rename.keyword == "cimport":
            return None  # Its cimport may well be in the module's .pxd, or in an included file.
        if self._is_imported(use, rename):
            return None
        extensible = _extensible(use, rename)
        if not extensible:
            return f"cannot tell where '{use.root.text}' is imported"
        if any(item.alias for item in extensible) and self._package_name_is_taken():
            return f"cannot import {rename.module} without rebinding '{PACKAGE}'"
        return None

    def _is_imported(self, use: _Use, rename: Rename) -> bool:
        """Whether the new module is sure to be loaded at a use, once the imports are rewritten."""
        return any(
            dotted(item.path) == rename.old
            or (
                self._loads(item, rename)
                and item.statement.parent in set(use.root.upward())
                and item.end < use.root.start
            )
            for item in use.items
        )

    def _loads(self, item: Item, rename: Rename) -> bool:
        leaf = _old_leaf(item)
        moved = RENAMES.get(leaf.text) if leaf and leaf.text not in self.held else None
        loaded = moved.new if moved else dotted(item.path)
        is_same_kind = item.statement.keyword == rename.keyword
        return is_same_kind and names.is_within(loaded, rename.module)

    def _package_name_is_taken(self) -> bool:
        """Whether `cuda` may mean anything but the package, anywhere in the source."""
        others = [item.binder for item in self.source.items if not _binds_package(item)]
        return any(word.text == PACKAGE for word in (*others, *self.source.module.find(Name)))

    def _rewrite_uses(self, uses: list[_Use]) -> None:
        lacking: dict[Item, set[str]] = {}
        for use in uses:
            rename = RENAMES[use.leaf]
            if use.leaf in self.held and any(dotted(item.path) == rename.old for item in use.items):
                continue
            assert use.attribute
            self._replace_leaf(use.attribute)
            for item in [] if self._is_imported(use, rename) else _extensible(use, rename):
                if not self._loads(item, rename):
                    lacking.setdefault(item, set()).add(rename.module)
        for item, modules in lacking.items():
            added = ", ".join(sorted(modules))
            # `import cuda.bindings` binds `cuda` too, so it can take the bare import's place.
            is_bare = len(item.path) == 1 and not item.alias
            start, text = (item.start, added) if is_bare else (item.end, f", {added}")
            edit = Edit(start, item.end, text)
            self.findings.append(Finding(item.start, f"import {added}", "break", PACKAGE, (edit,)))

    def _rewrite_import(self, statement: Import) -> None:
        moved: list[Item] = []
        for item in statement.items:
            if dotted(item.target) == f"{PACKAGE}.*":
                message = f"cannot tell what * binds: the legacy names are now in {NEW_PACKAGE}"
                self.findings.append(Finding(item.start, message, "note", PACKAGE))
            if not (leaf := _old_leaf(item)):
                continue
            if leaf.text in REMOVALS:
                self._report(leaf, "", leaf.text)
            elif is_fallback(item, leaf.text):
                self._report(leaf, FALLBACK, leaf.text, "note")
            elif _binds_package(item) and leaf.text in self.held:
                self._report(leaf, "kept until its other uses are settled", leaf.text)
            elif statement.origin and leaf is item.path[0]:
                moved.append(item)
            else:
                self._replace_leaf(leaf)
        edits = rewrite_from_list(self.source.text, statement, moved) if moved else []
        for item in moved:
            name = item.path[0].text
            self._report(item.path[0], "", name, "break", *edits)
            is_reexport = self.source.language is Language.STUB and last_word(item.alias) == name
            if is_reexport and RENAMES[name].new_leaf != name:
                self._report(
                    item.binder, f"add '{name}' to __all__ to go on exporting it", name, "note"
                )

    def _replace_leaf(self, leaf: Word) -> None:
        edit = Edit(leaf.start, leaf.end, RENAMES[leaf.text].new.removeprefix(f"{PACKAGE}."))
        self._report(leaf, "", leaf.text, "break", edit)


def _binds_package(item: Item) -> bool:
    """Whether the item's local name stands for the package `cuda` itself."""
    is_package = item.path[0].text == PACKAGE and (len(item.path) == 1 or not item.alias)
    return is_package and not item.statement.has_from


def _old_leaf(item: Item) -> Word | None:
    """The word after `cuda` in what an item imports, if that is a legacy name."""
    path = item.target
    is_legacy = len(path) > 1 and path[0].text == PACKAGE and path[1].text in OLD_LEAVES
    return path[1] if is_legacy else None


def _extensible(use: _Use, rename: Rename) -> list[Item]:
    """The imports behind a use that could load the new module as well."""
    return [item for item in use.items if item.statement.keyword == rename.keyword]


def _is_placeholder(binder: Word) -> bool:
    """`except ImportError: cuda = None` gives the name no second meaning."""
    assignment = assignment_to(binder)
    return assignment is not None and last_word(assignment.value) == "None"


def _is_passed_on(root: Name) -> bool:
    return isinstance(root.parent, Argument | Assignment | Jump) or bool(listed(root.parent))


def _looked_up_name(root: Name) -> str:
    """The name in `getattr(cuda, "name")`, and in calls of that shape."""
    match root.parent and root.parent.parent:
        case Call(arguments=[first, Argument(value=String() as name), *_]) if first.value is root:
            return name.content
    return ""
