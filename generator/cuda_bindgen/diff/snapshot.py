"""The API snapshot: what callers can depend on, in a stored format that later releases still read.

These classes are the format. A new key needs a default, and anything else needs a new FORMAT.
"""

import dataclasses
import functools
import json
import types
import typing
from dataclasses import dataclass, field
from typing import Any

from cuda_bindgen.errors import BindgenError

FILE_NAME = "api.json"
FORMAT = 1
_FORMAT_KEY = "cuda_bindgen_api"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    optional: bool = False
    aliases: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class PythonFunction:
    name: str
    returns: str
    parameters: list[Parameter] = field(default_factory=list)


@dataclass(frozen=True)
class Function:
    symbol: str
    signature: str  # The C type, which names its Cython capsule.
    python: PythonFunction | None = None
    deprecated: bool = False


@dataclass(frozen=True)
class Field:
    offset: int
    c_type: str
    reads: str = ""  # Python types; empty where Python cannot do that.
    accepts: str = ""


@dataclass(frozen=True)
class Type:
    size: int
    alignment: int
    alias_of: str = ""  # The struct that a typedef names.
    c_type: str = ""  # What a handle, an integer or a callback is.
    fields: dict[str, Field] = field(default_factory=dict)  # By path, through unnamed structs.
    deprecated: bool = False


@dataclass(frozen=True)
class Library:
    functions: dict[str, Function] = field(default_factory=dict)
    types: dict[str, Type] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)  # The type that an enumerator selects.


@dataclass(frozen=True)
class Snapshot:
    toolkit: str
    libraries: dict[str, Library]


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        pairs = ((each, getattr(value, each.name)) for each in dataclasses.fields(value))
        return {each.name: _plain(item) for each, item in pairs if item or _is_required(each)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _is_required(key: "dataclasses.Field[Any]") -> bool:
    return key.default is dataclasses.MISSING and key.default_factory is dataclasses.MISSING


def _text(value: Any, depth: int) -> str:
    """JSON with one line for each function, type, enum and constant."""
    if not depth or not isinstance(value, dict) or not value:
        return json.dumps(value)
    lines = (f"{json.dumps(key)}: {_text(item, depth - 1)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + "\n}"


def encode(snapshot: Snapshot) -> bytes:
    return (_text({_FORMAT_KEY: FORMAT, **_plain(snapshot)}, depth=4) + "\n").encode()


@functools.cache
def _keys(kind: Any) -> "tuple[dataclasses.Field[Any], ...]":
    return dataclasses.fields(kind)


def _typed(kind: Any, value: Any, place: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _typed(arguments[0], value, place)
    expected = dict if dataclasses.is_dataclass(kind) else origin or kind
    if type(value) is not expected:
        raise ValueError(f"{place} should be of type {expected.__name__}")
    if origin is list:
        return [_typed(arguments[0], item, f"{place}/{index}") for index, item in enumerate(value)]
    if origin is dict:
        return {key: _typed(arguments[1], item, f"{place}/{key}") for key, item in value.items()}
    if expected is not dict:
        return value
    members = {}
    for key in _keys(kind):
        if key.name in value:
            members[key.name] = _typed(key.type, value[key.name], f"{place}/{key.name}")
        elif _is_required(key):
            raise ValueError(f"{place}/{key.name} is missing")
    return kind(**members)


def decode(content: bytes, source: str) -> Snapshot:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BindgenError(f"{source} is not an API snapshot: {error}") from None
    if not isinstance(document, dict) or _FORMAT_KEY not in document:
        raise BindgenError(f"{source} is not an API snapshot: it has no key {_FORMAT_KEY!r}")
    if document[_FORMAT_KEY] != FORMAT:
        raise BindgenError(
            f"{source} has snapshot format {document[_FORMAT_KEY]!r}, and this release reads "
            f"format {FORMAT}; upgrade cuda-bindgen"
        )
    try:
        snapshot: Snapshot = _typed(Snapshot, document, "")
    except ValueError as error:
        raise BindgenError(f"{source} is a damaged API snapshot: {error}") from None
    return snapshot
