"""The rules about steps between releases, `rules.toml`, as plain values."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Release = tuple[int, ...]


def release_of(version: str) -> Release:
    """The major and minor number."""
    return tuple(int(part) for part in [*re.findall(r"\d+", version), "0", "0"][:2])


@dataclass(frozen=True)
class CallChange:
    since: str
    new_parameter: str = ""  # None for it keeps the old meaning.
    earlier_parameters: tuple[str, ...] = ()  # Where there is no such parameter.


@dataclass(frozen=True)
class UpgradeRules:
    """By qualified name, such as `driver.cuInit`."""

    calls: dict[str, list[CallChange]]
    advice: dict[str, str]

    def changes(self, function: str, after: Release, until: Release) -> list[CallChange]:
        changes = self.calls.get(function, [])
        return [each for each in changes if after < release_of(each.since) <= until]


@cache
def load() -> UpgradeRules:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    calls: dict[str, list[CallChange]] = {}
    for since, functions in table["none_keeps_meaning"].items():
        for name, parameter in functions.items():
            calls.setdefault(name, []).append(CallChange(since, new_parameter=parameter))
    for since, functions in table["earlier_parameters"].items():
        for name, names in functions.items():
            calls.setdefault(name, []).append(CallChange(since, earlier_parameters=tuple(names)))
    return UpgradeRules(calls, table["advice"])
