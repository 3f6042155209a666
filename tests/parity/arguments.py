"""Decides the part of each C parameter in a call, from its type and name in the header.

The package has one say: a parameter that its signature lacks is an output.
"""

from parity import kernel_arguments
from parity.sampler import Argument, Sampler, is_handle, points_to
from parity.typed_values import typed_arguments
from parity.values import Form, Pointee

_RANK = 4
_FIXED_LENGTHS = {
    "tensorRank": _RANK,
    "globalDim": _RANK,
    "globalStrides": _RANK - 1,
    "boxDim": _RANK,
    "elementStrides": _RANK,
    "pixelBoxLowerCorner": _RANK - 2,
    "pixelBoxUpperCorner": _RANK - 2,
    "pBorderColor": 4,
}
_RETURNED_AGAIN = {"mode", "iterator"}
_TEXT_SIZE = 16


def plan(sampler: Sampler, parameters: dict[str, dict], passed: set[str]) -> dict[str, Argument]:
    """An argument for each parameter, in C order. `passed` are those that Python takes."""
    lengths = sampler.lengths(parameters) | _FIXED_LENGTHS
    special = typed_arguments(sampler, parameters, passed) | _irregular(sampler, parameters, passed)
    # Where the call also reports a count, it can be less than there was room for.
    reports = any(n in lengths and n in passed and _is_count(n, t) for n, t in parameters.items())
    spare = int(reports and sampler.choose("full outputs", "spare room") == "spare room")

    arguments = {}
    for name, ctype in parameters.items():
        if name in special:
            arguments[name] = special[name]
        elif name in lengths:
            arguments[name] = _counted(sampler, name, ctype, name in passed, lengths[name], spare)
        elif name in passed:
            arguments[name] = _input(sampler, name, ctype)
        else:
            arguments[name] = _output(sampler, ctype)
    return arguments


def _is_count(name: str, ctype: dict) -> bool:
    """Whether this is a pointer to a count."""
    return ctype["kind"] == "pointer" and name.startswith(("num", "pNum", "nb", "count"))


def _irregular(sampler: Sampler, parameters: dict, passed: set) -> dict[str, Argument]:
    def has(*names: str) -> bool:
        return all(name in parameters for name in names)

    text = b"text\0"
    if has("luid"):
        return {"luid": Argument(written=b"ab\0cdefg", returned=b"ab\0cdefg")}
    if has("len", "name") or has("len", "pciBusId"):
        output = Argument(written=text, returned=text.ljust(_TEXT_SIZE))
        return {"len": Argument(_TEXT_SIZE), "name": output, "pciBusId": output}
    if has("iterator", "buffer", "size"):
        buffer = Form(bytearray(b" " * _TEXT_SIZE), b" " * _TEXT_SIZE)
        return {
            "buffer": Argument(buffer, written=text, afterwards=text.ljust(_TEXT_SIZE)),
            "size": Argument(Pointee(_TEXT_SIZE), Pointee(len(text)), len(text)),
        }
    if has("vdpGetProcAddress"):  # VDPAU's own header makes this a function's address.
        return {"vdpGetProcAddress": Argument(sampler.number(parameters["vdpGetProcAddress"]))}
    if has("state", "data", "size"):  # Ours ends the text there.
        return {"size": Argument(_TEXT_SIZE)}
    if has("count", "resources"):  # NVIDIA takes one handle here, and no list.
        return {"count": Argument(1)}
    if has("summaryGranularity"):  # NVIDIA has room for one region's location.
        target = parameters["location_out"]["to"]
        sent, written = (Pointee(sampler.value(target, output=each)) for each in (False, True))
        return {
            "size": Argument(4096),
            "summaryGranularity": Argument(8192),
            "location_out": Argument(sent, written, afterwards=written),
        }
    if has("pCudaDeviceCount"):
        count = sampler.lengths(parameters)["cudaDeviceCount"]
        return {"pCudaDeviceCount": Argument(written=Pointee(count), returned=count)}
    kernel = [n for n in ("kernelParams", "args") if has(n) and points_to(parameters[n], "pointer")]
    arguments = {name: Argument(kernel_arguments.sample(sampler)) for name in kernel}
    if "extra" in passed:
        arguments["extra"] = Argument(sampler.number(parameters["extra"]))
    return arguments


def _counted(sampler: Sampler, name: str, ctype: dict, passed: bool, length: int, spare: int):
    """An array or its count."""
    if ctype["kind"] == "int":
        return Argument(length)
    if _is_count(name, ctype):
        # Asked with no room at all, the library tells how much it needs.
        count = length - spare if length or not passed else 3
        return Argument(Pointee(length) if passed else None, Pointee(count), count)
    if passed:
        return Argument(sampler.values(ctype["to"], length))
    if name.endswith("_out"):  # The array belongs to the library.
        items = sampler.values(ctype["to"]["to"], length, output=True)
        return Argument(written=Pointee(Form(None, items)), returned=items)
    items = sampler.values(ctype["to"], length - spare, output=True)
    padding = [{} if ctype["to"]["kind"] == "record" else 0] * spare
    return Argument([None] * length, written=items, returned=items + padding)


def _input(sampler: Sampler, name: str, ctype: dict) -> Argument:
    if ctype["kind"] != "pointer":
        is_class = ctype["kind"] == "int" and "enum" not in ctype
        is_class = is_class and hasattr(sampler.module, ctype["name"])
        return Argument(_handle(sampler, ctype) if is_class else sampler.value(ctype))
    if is_handle(ctype):
        return Argument(_handle(sampler, ctype))
    target = ctype["to"]
    if target.get("name") == "char":
        text = sampler.text(7)
        return Argument(Form(text, text + b"\0"))
    if name != "mode" and sampler.choose("pointers", "None as pointers") != "pointers":
        return Argument(Form(None, 0), returned=Form(None, None) if name == "iterator" else None)
    if target["kind"] == "void":
        return Argument(sampler.memory(ctype))
    argument = Argument(Pointee(sampler.value(target)))
    if not target.get("const"):
        argument.written = Pointee(sampler.value(target, output=True))
        setattr(argument, "returned" if name in _RETURNED_AGAIN else "afterwards", argument.written)
    return argument


def _handle(sampler: Sampler, ctype: dict):
    number = sampler.number(ctype)
    forms = {
        "handles": number,
        "ints as handles": Form(number, number),
        "None as handles": Form(None, 0),
    }
    return forms[sampler.choose(*forms)]


def _output(sampler: Sampler, ctype: dict) -> Argument:
    target = ctype["to"]
    if target["kind"] == "void":
        address = sampler.number(ctype)
        return Argument(written=Pointee(address, "void*"), returned=address)
    if points_to(target, "int") and target["to"]["name"] == "char":
        text = sampler.text(7)
        return Argument(written=Pointee(Form(None, text)), returned=text)
    sample = sampler.value(target, output=True)
    return Argument(written=Pointee(sample), returned=sample)
