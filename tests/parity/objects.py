"""Makes, sets, reads, aliases and drops instances of every struct class, in seeded random order.

The steps follow from the header alone, so both packages take the same ones. After each, all that
is alive is read, and what changed is noted.
"""

import importlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cuda.bindings

from parity.crashes import in_child
from parity.sampler import Sampler
from parity.values import Form, is_blob, to_python

SEQUENCES, STEPS = 12, 14
IS_OURS = hasattr(cuda.bindings, "__generator__")
# NVIDIA sets the first two only through a method, and hides the third. The last is the driver's.
_LEFT_OUT = ("dsts", "srcs", "unused", "perDeviceData")


@dataclass
class Held:
    """Something that the program holds: a struct that it made, or what it read from one."""

    value: object
    ctype: dict
    shape: object  # A sample with the fields that are in use.
    root: object  # NVIDIA's views do not hold their parent.
    label: str


def main(module_name: str, library: str) -> dict:
    """By class and sequence, each step's description and the changes that it made."""
    module = importlib.import_module(f"cuda.bindings.{module_name}")
    model = json.loads(Path(library).with_name("model.json").read_text())
    structs = {
        name: ctype | {"name": name}
        for name, ctype in model["types"].items()
        if ctype["kind"] == "record" and hasattr(getattr(module, name, None), "getPtr")
    }

    def run(name: str) -> list:
        def run_some(*indices: int) -> list | None:
            sequences = (Sequence(module, model, structs[name], f"{name} {n}") for n in indices)
            return in_child(lambda: [list(each.run()) for each in sequences])

        crash = [[("the process crashed", {})]]
        return run_some(*range(SEQUENCES)) or [(run_some(n) or crash)[0] for n in range(SEQUENCES)]

    return {name: run(name) for name in structs}


class RandomSampler(Sampler):
    """It stays with each union's member, since another's bytes would be read as a pointer."""

    def __init__(self, module, model: dict, random: Random):
        super().__init__(module, model, ())
        self.random, self.chosen = random, {}

    def _record(self, ctype: dict, output: bool) -> dict:
        sample = super()._record(ctype, output)
        return {name: item for name, item in sample.items() if name not in _LEFT_OUT}

    def choose(self, *options: str) -> str:
        if options[0] == "addresses":
            return options[0]
        return self.chosen.setdefault(options, self.random.choice(options))


def _usable(shape: dict) -> list[str]:
    """Kernel arguments read as an address that the package chose."""
    skipped = (name for name, item in shape.items() if isinstance(item, Form))
    return [] if is_blob(shape) else sorted(shape.keys() - set(skipped))


def _has_list(shape) -> bool:
    return isinstance(shape, list) or (
        isinstance(shape, dict) and any(map(_has_list, shape.values()))
    )


def _read(path: str, shape, value) -> Iterator[tuple[str, object]]:
    if isinstance(value, list):
        yield path, f"{len(value)} items"
        for index, item in enumerate(value):
            yield from _read(f"{path}[{index}]", shape[0] if shape else 0, item)
    elif isinstance(shape, dict):
        for name in _usable(shape):
            yield from _read(f"{path}.{name}", shape[name], _field(value, name))
    elif isinstance(value, bytes | float):
        yield path, repr(value)
    else:
        yield path, int(value or 0)


def _field(struct, name: str):
    try:
        return getattr(struct, name)
    except ValueError:  # Zero is no member of some enums.
        return None


class Sequence:
    def __init__(self, module, model: dict, ctype: dict, seed: str):
        self.module, self.model, self.ctype = module, model, ctype
        self.random = Random(seed)
        self.sampler = RandomSampler(module, model, self.random)
        self.shape = self.sampler.value(ctype)
        self.viewed: list[object] = []
        self.held: dict[int, Held] = {}

    def run(self) -> Iterator[tuple[str, dict]]:
        steps = [self.make, self.view, self.drop, *[self.set, self.hold] * 3, self.copy, self.copy]
        seen = {}
        for number in range(STEPS if _usable(self.shape) else 0):
            self.number, self.step = number, "nothing"
            try:
                (self.random.choice(steps) if self._structs() else self.make)()
                state = {
                    fact: value
                    for key, each in self.held.items()
                    for fact, value in _read(f"#{key} {each.label}", each.shape, each.value)
                }
            except Exception as error:
                yield self.step, {"raised": type(error).__name__}
                return
            yield (
                self.step,
                {fact: value for fact, value in state.items() if seen.get(fact, ()) != value},
            )
            seen = state

    def _structs(self) -> list[Held]:
        held = self.held.values()
        return [each for each in held if isinstance(each.shape, dict) and _usable(each.shape)]

    def _pick(self) -> tuple[Held, str, dict]:
        owner = self.random.choice(self._structs())
        name = self.random.choice(_usable(owner.shape))
        return owner, name, self.model["records"][owner.ctype["record"]]["fields"][name]["type"]

    def _add(self, value, root) -> None:
        self.held[self.number] = Held(value, self.ctype, self.shape, root, self.ctype["name"])

    def _replace(self, verb: str, owner: Held, name: str, value) -> None:
        path = f"{owner.label}.{name}"
        self.step = f"{verb} {path}"
        if _has_list(owner.shape[name]):
            is_viewed = any(owner.root is each for each in self.viewed)
            self.step += ", a list" + " seen through _ptr" * is_viewed
        setattr(owner.value, name, value)
        for key, each in list(self.held.items()):  # NVIDIA has freed or overwritten these.
            if (
                each.root is owner.root
                and each.label.startswith(f"{path}[")
                and "list" in self.step
            ):
                del self.held[key]

    def make(self) -> None:
        self.step = "make"
        is_filled = self.random.random() < 0.5
        sample = self.sampler.value(self.ctype) if is_filled else {}
        value = to_python(self.module, self.model, self.ctype, sample)
        self._add(value, value)

    def view(self) -> None:
        root = self.random.choice(list(self.held.values())).root
        self.step = "view through _ptr"
        self.viewed.append(root)
        self._add(type(root)(_ptr=root.getPtr()), root)

    def drop(self) -> None:
        key = self.random.choice(list(self.held))
        self.step = f"drop #{key}"
        del self.held[key]

    def set(self) -> None:
        owner, name, ctype = self._pick()
        sample = self.sampler.value(owner.ctype)[name]
        if not isinstance(sample, dict):
            self._replace("set", owner, name, to_python(self.module, self.model, ctype, sample))

    def hold(self) -> None:
        owner, name, ctype = self._pick()
        self.step = f"hold {owner.label}.{name}"
        value, shape, label = _field(owner.value, name), owner.shape[name], f"{owner.label}.{name}"
        if isinstance(value, list) and value and shape:
            value, shape, label = value[0], shape[0], f"{label}[0]"
            ctype = ctype.get("of") or ctype["to"]
        # NVIDIA's handle would follow the field. Ours must keep the value that was read.
        if not isinstance(shape, dict | list) and hasattr(value, "getPtr") and not IS_OURS:
            value = int(value)
        self.held[self.number] = Held(value, ctype, shape, owner.root, label)

    def copy(self) -> None:
        target, name, _ = self._pick()
        source = self.random.choice(
            [each for each in self._structs() if each.label == target.label]
        )
        if (value := _field(source.value, name)) or not isinstance(value, int | None):
            self._replace("copy", target, name, value)
