"""Reports legacy names in strings. They are never rewritten: only the author knows their use."""

import re
from collections.abc import Iterator

from cuda_bindgen_compat.findings import Finding
from cuda_bindgen_compat.legacy import names
from cuda_bindgen_compat.legacy.names import NEW_PACKAGE, OLD_LEAVES, PACKAGE, advice
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import Call, Node, String, last_word

_INCOMPLETE_NAME = re.compile(rf"{PACKAGE}(\.([{{%].*)?)?")
_ONLY_A_NAME = re.compile(r"[\w.:\[\], |]+")
_PROSE = re.compile(r"\w \w")


def notes_on_strings(source: Source) -> Iterator[Finding]:
    for string in source.nodes:
        if not isinstance(string, String) or PACKAGE not in string.source:
            continue
        for code in names.IMPORT_STATEMENT.finditer(string.source):
            yield Finding(string.start + code.start(), f"in a string: {advice(code['leaf'])}")
        value = string.content
        name = names.DOTTED_NAME.search(value)
        call = next((node for node in string.upward() if isinstance(node, Call)), None)
        if name and _ONLY_A_NAME.fullmatch(value) and not _PROSE.search(value):
            yield Finding(string.start, f"in a string: {advice(name['leaf'])}")
        elif (
            call
            and _INCOMPLETE_NAME.fullmatch(value)
            and last_word(call.function) in names.IMPORTERS
        ):
            yield Finding(string.start, f"imported at run time: {_advice_for(call)}")


def _advice_for(call: Call) -> str:
    for node in (call.parent or call).find(Node):
        leaf = node.content.lstrip(".") if isinstance(node, String) else last_word(node)
        if leaf in OLD_LEAVES and leaf != PACKAGE:
            return advice(leaf)
    return f"the legacy names of {PACKAGE} are now in {NEW_PACKAGE}"
