"""Reads a C++ parameter list: a demangled one, or the one that a user gives as a signature."""

from struct import calcsize

# A parameter's kind, and DLPack's type codes.
_UNKNOWN, _NUMBER, _STRUCT, _POINTER = range(4)
_INT, _UINT, _FLOAT, _BFLOAT, _COMPLEX, _BOOL, _E4M3, _E5M2, _E8M0 = 0, 1, 2, 4, 5, 6, 10, 12, 14

# A type's code, the bits of a lane, the lanes, and whether its sign is fixed.
Element = tuple[int, int, int, bool]
_NO_ELEMENT, _ADDRESS = (0, 0, 0, True), (_UINT, 64, 1, False)
# A parameter's kind, name and type, whether it points at const, and its element.
Parsed = tuple[int, str, str, bool, Element]

_QUALIFIERS = {"const", "volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__"}
_TAGS = {"struct", "class", "union", "enum"}
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}
_TYPE_WORDS = _INTEGER_WORDS | {"double", "__int128"}
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
# A kernel's `long` is as wide as the host's.
_WIDTHS = {"char": 8, "short": 16, "int": 32, "long": 8 * calcsize("l"), "longlong": 64}


def _named_types() -> dict[str, Element]:
    lanes = {"float": (_FLOAT, 32), "double": (_FLOAT, 64)}
    lanes |= {name: (_INT, bits) for name, bits in _WIDTHS.items()}
    lanes |= {f"u{name}": (_UINT, bits) for name, bits in _WIDTHS.items()}
    types = {
        f"{name}{count}{alignment}": (*lane, count, True)
        for name, lane in lanes.items()
        for count in range(1, 5)
        for alignment in ("", "_16a", "_32a")
    }
    for names, code, bits, count in [
        ("float", _FLOAT, 32, 1),
        ("double", _FLOAT, 64, 1),
        ("bool", _BOOL, 8, 1),
        ("half __half nv_half _Float16", _FLOAT, 16, 1),
        ("half2 __half2 nv_half2", _FLOAT, 16, 2),
        ("nv_bfloat16 __nv_bfloat16", _BFLOAT, 16, 1),
        ("nv_bfloat162 __nv_bfloat162", _BFLOAT, 16, 2),
        ("__nv_fp8_e4m3", _E4M3, 8, 1),
        ("__nv_fp8_e5m2", _E5M2, 8, 1),
        ("__nv_fp8_e8m0", _E8M0, 8, 1),
        ("cuComplex cuFloatComplex", _FLOAT, 32, 2),
        ("cuDoubleComplex", _FLOAT, 64, 2),
        ("complex<float>", _COMPLEX, 64, 1),
        ("complex<double>", _COMPLEX, 128, 1),
        *((f"u{name}", _UINT, bits, 1) for name, bits in _WIDTHS.items()),
        ("dim3", _UINT, 32, 3),
        ("size_t uintptr_t CUdeviceptr cudaTextureObject_t cudaSurfaceObject_t", _UINT, 64, 1),
        ("ssize_t ptrdiff_t intptr_t", _INT, 64, 1),
        *((f"int{bits}_t", _INT, bits, 1) for bits in (8, 16, 32, 64)),
        *((f"uint{bits}_t", _UINT, bits, 1) for bits in (8, 16, 32, 64)),
    ]:
        types |= dict.fromkeys(names.split(), (code, bits, count, True))
    return types


_NAMED_TYPES = _named_types()


def _tokens(text: str) -> list[str]:
    """Words and signs. A template's arguments stay in their word, and a bracket is one token."""
    tokens: list[str] = []
    open_brackets: list[str] = []
    in_word = False
    for character in text:
        is_word = character.isalnum() or character in "_:"
        if open_brackets or (in_word and (is_word or character == "<")):
            tokens[-1] += character
        elif not character.isspace():
            tokens.append(character)
        if character in _CLOSERS and not (character == "<" and ")" in open_brackets):
            open_brackets.append(_CLOSERS[character])
        elif open_brackets and character == open_brackets[-1]:
            open_brackets.pop()
        in_word = is_word or character in ")>"
    if open_brackets:
        raise ValueError(f"the signature {text!r} lacks a {open_brackets[-1]!r}")
    return tokens


def _element(words: list[str]) -> Element:
    if _INTEGER_WORDS.issuperset(words):
        bits = next((_WIDTHS[each] for each in ("char", "short", "long") if each in words), 32)
        bits = _WIDTHS["longlong"] if words.count("long") > 1 else bits
        return _UINT if "unsigned" in words else _INT, bits, 1, words != ["char"]
    name = " ".join(words).removeprefix("::")
    if name.startswith(("std::", "cuda::std::", "thrust::")):
        name = name.rpartition("::")[2]
    return _NAMED_TYPES.get(name, _NO_ELEMENT)


def _parameter(tokens: list[str], may_depend: bool) -> Parsed:
    # A reference is passed as a pointer, and so is an array, of however many dimensions.
    is_array = any(each.startswith(("[", "(*", "(&")) for each in tokens)
    tokens = [
        "*" if each == "&" else each for each in tokens if each[0] not in "[(" or "::" in each
    ]
    words = [each for each in tokens if each not in _QUALIFIERS | _TAGS]
    is_named = len(words) > 1 and words[-1].isidentifier() and words[-1] not in _TYPE_WORDS
    name = words.pop() if is_named else ""
    tokens = [each for each in tokens if each != name] + ["*"] * is_array
    spelled = " ".join(tokens).replace(" *", "*")
    base = [each for each in words if each != "*"]
    if not base or not all(each[0].isalpha() or each[0] in "_:(" for each in base):
        raise ValueError(f"{spelled!r} in the signature is no type that a kernel can take")
    element = _element(base)
    if may_depend and element == _NO_ELEMENT and (">::" in spelled or "decltype" in spelled):
        return _UNKNOWN, name, spelled, False, element
    stars = [index for index, each in enumerate(tokens) if each == "*"]
    if not stars and element != _NO_ELEMENT and element[0] <= _BOOL:
        return _NUMBER, name, spelled, False, element
    if not stars:
        return _STRUCT, name, spelled, False, _NO_ELEMENT
    if len(stars) > 1:  # It points at addresses, which tensors hold as integers.
        return _POINTER, name, spelled, "const" in tokens[stars[-2] : stars[-1]], _ADDRESS
    return _POINTER, name, spelled, "const" in tokens[: stars[0]], element


def _without_comments(text: str) -> str:
    first, *others = text.split("/*")
    text = " ".join([first, *(each.partition("*/")[2] for each in others)])
    return " ".join(line.partition("//")[0] for line in text.splitlines())


def parse(text: object, may_depend: bool = False) -> list[Parsed]:
    """With `may_depend`, it is a template's mangled name, whose dependent types are unresolved."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str as the signature, got {type(text).__name__}")
    groups: list[list[str]] = [[]]
    tokens = _tokens(_without_comments(text))
    if len(tokens) == 1 and tokens[0].startswith("(") and tokens[0].endswith(")"):
        return parse(tokens[0][1:-1], may_depend)
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return [] if groups in ([[]], [["void"]]) else [_parameter(each, may_depend) for each in groups]


def parse_function(demangled: str) -> tuple[str, list[Parsed] | None]:
    """Its name, and its parameters unless they hold an expression that is beyond this reader."""
    depth = 0
    for start in reversed(range(len(demangled))):
        depth += {")": 1, "(": -1}.get(demangled[start], 0)
        if depth == 0:
            break
    name = demangled[:start].removeprefix("void ")
    try:
        return name, parse(demangled[start + 1 : -1], may_depend=name.endswith(">"))
    except ValueError:
        return name, None


def in_probe(demangled: str) -> str | None:
    """The parameter list in a name such as `type_of<void (float*, int)>`."""
    return demangled.partition("(")[2][:-2] if demangled.endswith(")>") else None
