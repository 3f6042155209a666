"""The API snapshot: what callers can depend on, in a stored format that later releases still read.

These classes are the format. A new key needs a default, and anything else needs a new FORMAT.
"""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import cattrs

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
    c_type: str | None = ""  # What a handle, an integer or a callback is; None if not recorded.
    fields: dict[str, Field] = field(default_factory=dict)  # By path, through unnamed structs.
    deprecated: bool = False


@dataclass(frozen=True)
class Library:
    functions: dict[str, Function] = field(default_factory=dict)
    types: dict[str, Type] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)  # The type that an enumerator selects.
    host: str = ""  # The module whose types it shares. Then it lists only functions.


@dataclass(frozen=True)
class Snapshot:
    toolkit: str
    libraries: dict[str, Library]  # By module.
    package: str = ""  # The import package; empty in a snapshot that does not list guests either.


def _exactly(value: object, kind: type) -> object:
    if type(value) is not kind:
        raise TypeError(kind)
    return value


_CODEC = cattrs.Converter(omit_if_default=True)
for _kind in (str, int, bool):
    _CODEC.register_structure_hook(_kind, _exactly)


def _text(value: Any, depth: int) -> str:
    """JSON with one line for each function, type, enum and constant."""
    if not depth or not isinstance(value, dict) or not value:
        return json.dumps(value)
    lines = (f"{json.dumps(key)}: {_text(item, depth - 1)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + "\n}"


def encode(snapshot: Snapshot) -> bytes:
    return (_text({_FORMAT_KEY: FORMAT, **_CODEC.unstructure(snapshot)}, depth=4) + "\n").encode()


def _migrated(snapshot: Snapshot) -> Snapshot:
    """The earliest snapshots give a callback's own name in place of its C type."""
    for library in snapshot.libraries.values():
        for name, kind in library.types.items():
            if kind.c_type == name:
                library.types[name] = replace(kind, c_type=None)
    return snapshot


def decode(content: bytes, source: str) -> Snapshot:
    """Raises a ValueError that names the source and the cause."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} is not an API snapshot: {error}") from None
    if not isinstance(document, dict) or _FORMAT_KEY not in document:
        raise ValueError(f"{source} is not an API snapshot: it has no key {_FORMAT_KEY!r}")
    if document[_FORMAT_KEY] != FORMAT:
        raise ValueError(
            f"{source} has snapshot format {document[_FORMAT_KEY]!r}, and this release reads "
            f"format {FORMAT}; upgrade cuda-bindgen"
        )
    try:
        return _migrated(_CODEC.structure(document, Snapshot))
    except cattrs.BaseValidationError as error:
        cause = cattrs.transform_error(error)[0]
        raise ValueError(f"{source} is a damaged API snapshot: {cause}") from None
