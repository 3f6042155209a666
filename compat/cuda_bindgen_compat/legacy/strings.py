"""Finds legacy names in strings. Only one that is handed to an importer has a certain use."""

import re
from collections.abc import Iterator

from cuda_bindgen_compat.findings import Edit, Finding
from cuda_bindgen_compat.legacy import names
from cuda_bindgen_compat.legacy.fallbacks import FALLBACK, is_fallback
from cuda_bindgen_compat.legacy.names import NEW_PACKAGE, OLD_LEAVES, PACKAGE, RENAMES, advice
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import Call, Clause, Node, Scope, String, last_word

_INCOMPLETE_NAME = re.compile(rf"{PACKAGE}(\.([{{%].*)?)?")
_ONLY_A_NAME = re.compile(r"[\w.:\[\], |]+")
_PROSE = re.compile(r"\w \w")


def in_strings(source: Source) -> Iterator[Finding]:
    strings = [each for each in source.nodes if isinstance(each, String) and PACKAGE in each.source]
    spelled = {each.content for each in strings}
    for string in strings:
        for code in names.IMPORT_STATEMENT.finditer(string.source):
            yield Finding(string.start + code.start(), f"in a string: {advice(code['leaf'])}")
        value = string.content
        name = names.DOTTED_NAME.search(value)
        call = next((node for node in string.upward() if isinstance(node, Call)), None)
        is_imported = call and names.IMPORTER.search(last_word(call.function))
        if name and _ONLY_A_NAME.fullmatch(value) and not _PROSE.search(value):
            if call and is_imported and string.parent in call.arguments[:1] and not name.start():
                yield _imported(string, name["leaf"], last_word(call.function), spelled)
            else:
                yield Finding(string.start, f"in a string: {advice(name['leaf'])}")
        elif call and is_imported and _INCOMPLETE_NAME.fullmatch(value):
            yield Finding(string.start, f"imported at run time: {_advice_for(call)}")


def _imported(string: String, leaf: str, importer: str, spelled: set[str]) -> Finding:
    rename, name = RENAMES.get(leaf), f"{PACKAGE}.{leaf}"
    if rename and (rename.new in spelled or is_fallback(string, leaf)):
        return Finding(string.start, f"{FALLBACK}: {advice(leaf)}", "note", name)
    start = string.start + string.source.index(name)
    # The one gives the top package, to be followed by the old name. The other may probe the layout.
    is_certain = importer != "__import__" and "find_spec" not in importer
    edits = (Edit(start, start + len(name), rename.new),) if rename and is_certain else ()
    return Finding(string.start, f"imported at run time: {advice(leaf)}", "break", name, edits)


def _advice_for(call: Call) -> str:
    is_statement = isinstance(call.parent, Scope | Clause)  # Its neighbours say nothing about it.
    for node in (call if is_statement else call.parent or call).find(Node):
        leaf = node.content.lstrip(".") if isinstance(node, String) else last_word(node)
        if leaf in OLD_LEAVES and leaf != PACKAGE:
            return advice(leaf)
    return f"the legacy names of {PACKAGE} are now in {NEW_PACKAGE}"
