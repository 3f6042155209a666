"""Narrows a source down, by spelling alone, to the nodes that an upgrade may concern."""

from collections.abc import Iterable, Sequence

from cuda_bindgen_compat.readers.source import Source, scope_of
from cuda_bindgen_compat.readers.syntax import (
    Assignment,
    Item,
    Jump,
    Node,
    String,
    Word,
    is_starred,
    last_word,
    listed,
)


def suspects_in(source: Source, words: Iterable[str]) -> set[Node]:
    """The nodes that hold a broken name, or a variable that is made of one.

    Only they are evaluated, since that may mean reading other files.
    """
    spelled: dict[str, list[Node]] = {}
    for node in source.nodes:
        if isinstance(node, Word | String):
            word = node.text if isinstance(node, Word) else node.content.rpartition(".")[2]
            spelled.setdefault(word, []).append(node)
    suspects: set[Node] = set()
    pending = [node for word in spelled.keys() & words for node in spelled.pop(word)]
    while pending:
        for node in pending.pop().upward():
            if node in suspects:
                break
            suspects.add(node)
            for name in _receivers(node):
                pending += spelled.pop(last_word(name), [])
    return suspects


def _receivers(node: Node) -> Sequence[Node | None]:
    """The names by which the value in a node goes on."""
    match node:
        case Assignment():
            inner = (each for target in node.targets for each in listed(target) or ())
            return [*node.targets, *(each.children[0] for each in inner if is_starred(each))]
        case Item():
            return [node.binder]
        case Jump(keyword="return"):
            return [scope_of(node).name]
    return []
