"""Decides, for one Python or Cython source, what to rewrite and what to report."""

from collections import defaultdict
from enum import Enum

from cuda_bindgen.legacy import Rename
from cuda_bindgen.migrate import names
from cuda_bindgen.migrate.changes import Changes, Edit, Note, ParseError
from cuda_bindgen.migrate.cython_scopes import CythonScopes
from cuda_bindgen.migrate.fallbacks import is_fallback
from cuda_bindgen.migrate.from_lists import rewrite_from_list
from cuda_bindgen.migrate.imports import Import, Item, dotted, find_imports
from cuda_bindgen.migrate.names import NEW_PACKAGE, OLD_LEAVES, PACKAGE, REMOVALS, RENAMES
from cuda_bindgen.migrate.python_scopes import PythonScopes, check_syntax
from cuda_bindgen.migrate.strings import notes_on_strings
from cuda_bindgen.migrate.tokens import Line, Token, scan
from cuda_bindgen.migrate.uses import (
    Binding,
    Scopes,
    Use,
    find_uses,
    package_bindings,
    package_names,
)

_FALLBACK = "kept as a fallback for old releases"


class Language(Enum):
    PYTHON = (".py",)
    STUB = (".pyi",)
    CYTHON = (".pyx", ".pxd", ".pxi")


LANGUAGES = {suffix: language for language in Language for suffix in language.value}


def migrate_source(text: str, language: Language) -> Changes:
    try:
        if language is not Language.CYTHON:
            check_syntax(text)
            if PACKAGE not in text:
                return Changes()
        return _Migration(text, language).run()
    except ParseError as error:
        return Changes(notes=[error.note(text)])
    except RecursionError:
        return Changes(notes=[ParseError(0, "nested too deeply").note(text)])


class _Migration:
    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language
        self.lines = scan(text)
        self.imports = list(find_imports(self.lines))
        self.changes = Changes(notes=list(notes_on_strings(self.lines)))
        # `import cuda.cudart` and its dotted uses change together or not at all.
        self.held: set[str] = set()
        self.modules_to_add: defaultdict[Binding, set[str]] = defaultdict(set)

    def run(self) -> Changes:
        for statement, item in package_bindings(self.imports).values():
            leaf = _old_leaf(statement, item)
            if leaf and self._is_fallback(statement.line, leaf.text):
                self.held.add(leaf.text)
        uses = find_uses(self.lines, self.imports, self._scopes())
        decided = [use for use in uses if self._decide(use)]
        for use in decided:
            self._rewrite_use(use)
        for statement in self.imports:
            self._rewrite_import(statement)
        for (_, item), modules in self.modules_to_add.items():
            self._add_modules(item, sorted(modules))
        return self.changes

    def _scopes(self) -> Scopes:
        if self.language is Language.CYTHON:
            return CythonScopes(self.lines, self.imports, package_names(self.imports))
        return PythonScopes(self.text, self.lines, package_names(self.imports))

    def _note(self, token: Token, circumstance: str, leaf: str) -> None:
        message = ": ".join(filter(None, [circumstance, names.advice(leaf)]))
        self.changes.notes.append(Note(token.start, message))

    def _is_fallback(self, line: Line, leaf: str) -> bool:
        return leaf in RENAMES and is_fallback(line, RENAMES[leaf], self.imports)

    def _decide(self, use: Use) -> bool:
        """Whether a use can be rewritten. If not, says why and holds its import back."""
        if not use.leaf:
            for binding in use.bindings:
                if (leaf := _old_leaf(*binding)) and leaf.text in RENAMES:
                    self._note(use.root, f"cannot follow '{use.root.text}' from here", leaf.text)
                    self.held.add(leaf.text)
            return False
        obstacle = "" if use.leaf in REMOVALS else self._obstacle(use)
        if obstacle is not None:
            self._note(use.root, obstacle, use.leaf)
            self.held.add(use.leaf)
        return obstacle is None

    def _obstacle(self, use: Use) -> str | None:
        rename = RENAMES[use.leaf]
        if not use.attribute:
            return "looked up at run time"
        if use.is_ambiguous:
            return f"'{use.root.text}' has more than one meaning here"
        if self._is_fallback(use.line, use.leaf):
            return _FALLBACK
        keyword = names.import_keyword(rename)
        if self.language is Language.CYTHON and keyword == "cimport":
            return None  # Its cimport may well be in the module's .pxd, or in an included file.
        if self._is_imported(use, rename):
            return None
        extensible = _extensible(use, rename)
        if not extensible:
            return f"cannot tell where '{use.root.text}' is imported"
        if any(item.alias for _, item in extensible) and self._package_name_is_taken():
            return f"cannot import {names.module_of(rename)} without rebinding '{PACKAGE}'"
        return None

    def _is_imported(self, use: Use, rename: Rename) -> bool:
        """Whether the new module is sure to be loaded at a use, once the imports are rewritten."""
        return any(
            dotted(item.path) == rename.old
            or (
                self._loads(statement, item, rename)
                and statement.tokens[0] is statement.line.tokens[0]
                and statement.line.parent in list(use.line.and_enclosing())
                and item.end < use.root.start
            )
            for statement, item in use.bindings
        )

    def _loads(self, statement: Import, item: Item, rename: Rename) -> bool:
        leaf = _old_leaf(statement, item)
        moved = RENAMES.get(leaf.text) if leaf and leaf.text not in self.held else None
        loaded = moved.new if moved else dotted(item.path)
        is_same_kind = statement.keyword == names.import_keyword(rename)
        return is_same_kind and names.is_within(loaded, names.module_of(rename))

    def _package_name_is_taken(self) -> bool:
        """Whether `cuda` may mean anything but the package, anywhere in the source."""
        imported = {token for statement in self.imports for token in statement.tokens}
        return any(
            item.binder.text == PACKAGE and not statement.binds_package(item)
            for statement in self.imports
            for item in statement.items
        ) or any(
            token.text == PACKAGE and token not in imported and line.word(index - 1) != "."
            for line in self.lines
            for index, token in enumerate(line.tokens)
        )

    def _rewrite_use(self, use: Use) -> None:
        assert use.attribute
        rename = RENAMES[use.leaf]
        if use.leaf in self.held and any(dotted(i.path) == rename.old for _, i in use.bindings):
            return
        self._replace_leaf(use.attribute)
        if not self._is_imported(use, rename):
            for binding in _extensible(use, rename):
                if not self._loads(*binding, rename):
                    self.modules_to_add[binding].add(names.module_of(rename))

    def _rewrite_import(self, statement: Import) -> None:
        listed: list[Item] = []
        for item in statement.items:
            if dotted(statement.target(item)) == f"{PACKAGE}.*":
                message = f"cannot tell what * binds: the legacy names are now in {NEW_PACKAGE}"
                self.changes.notes.append(Note(item.binder.start, message))
            if not (leaf := _old_leaf(statement, item)):
                continue
            if leaf.text in REMOVALS:
                self._note(leaf, "", leaf.text)
            elif self._is_fallback(statement.line, leaf.text):
                self._note(leaf, _FALLBACK, leaf.text)
            elif statement.binds_package(item) and leaf.text in self.held:
                self._note(leaf, "kept until its other uses are settled", leaf.text)
            elif statement.origin and leaf is item.path[0]:
                listed.append(item)
                self._check_reexport(item)
            else:
                self._replace_leaf(leaf)
        if listed:
            self.changes.edits += rewrite_from_list(self.text, statement, listed)

    def _check_reexport(self, item: Item) -> None:
        name = item.path[0].text
        is_reexport = self.language is Language.STUB and item.alias and item.alias.text == name
        if is_reexport and RENAMES[name].new_leaf != name:
            self._note(item.binder, f"add '{name}' to __all__ to go on exporting it", name)

    def _replace_leaf(self, leaf: Token) -> None:
        edit = Edit(leaf.start, leaf.end, names.new_tail(RENAMES[leaf.text]))
        # The items of `from cuda.cudart import a, b` share one leaf.
        if edit not in self.changes.edits[-1:]:
            self.changes.edits.append(edit)

    def _add_modules(self, item: Item, modules: list[str]) -> None:
        listed = ", ".join(modules)
        if len(item.path) == 1 and not item.alias:
            # `import cuda.bindings` binds `cuda` too, so it can take the bare import's place.
            self.changes.edits.append(Edit(item.binder.start, item.end, listed))
        else:
            self.changes.edits.append(Edit(item.end, item.end, f", {listed}"))


def _old_leaf(statement: Import, item: Item) -> Token | None:
    """The word after `cuda` in what an item imports, if that is a legacy name."""
    path = statement.target(item)
    is_legacy = len(path) > 1 and path[0].text == PACKAGE and path[1].text in OLD_LEAVES
    return path[1] if is_legacy else None


def _extensible(use: Use, rename: Rename) -> list[Binding]:
    """The imports behind a use that could load the new module as well."""
    keyword = names.import_keyword(rename)
    return [binding for binding in use.bindings if binding[0].keyword == keyword]
