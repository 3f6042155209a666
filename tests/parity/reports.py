"""Gets the reports of `parity.calls` from an interpreter, and reads them."""

from collections.abc import Mapping
from pathlib import Path

from fakes.build import environment, model_of
from parity import run_script, unmet

PER_THREAD = "CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM"


def function_names(library: Path) -> list[str]:
    return [name for entry in model_of(library)["functions"].values() for name in entry["names"]]


def call_all(
    module: str, library: Path, python: Path, env: Mapping[str, str] | None = None
) -> dict:
    """Reports by function and case, among them one case with per-thread default streams."""
    env = {**(env or {}), **environment(library)}
    reports = run_script("calls", module, library, python=python, env=env | {PER_THREAD: None})
    twins = run_script(
        "calls", module, library, "plain", python=python, env=env | {PER_THREAD: "1"}
    )
    for symbol, entry in model_of(library)["functions"].items():
        for name in reports.keys() & entry["names"]:
            for report in reports[name].values():
                report["wanted"]["C symbol"] = symbol
            twin = reports[name]["per-thread streams"] = twins[name]["plain"]
            twin["wanted"]["C symbol"] = entry["per_thread"] or symbol
    return reports


def disagreements(ours: dict, theirs: dict, both_ways: bool = True):
    """The case, the fact and a description, for each fact that is not the same on both sides."""
    for case in theirs | ours:
        mine, other = (side[case]["found"] if case in side else {} for side in (ours, theirs))
        for fact in other | mine if both_ways else other:
            found, wanted = mine.get(fact, "nothing"), other.get(fact, "nothing")
            if found != wanted:
                yield case, fact, f"[{case}] {fact}: NVIDIA has {wanted!r}, ours {found!r}"


def stale(differences, ours: dict, theirs: dict, both_ways: bool = True) -> list[str]:
    """The listed differences that a function of both packages does not show."""
    return [
        f"{function}: {difference.reason}"
        for difference in differences
        for function in difference.functions.split()
        if function in theirs
        and not any(
            difference.covers(function, case, fact)
            for case, fact, _ in disagreements(ours[function], theirs[function], both_ways)
        )
    ]


def surprises(cases: dict) -> list[str]:
    """Where C did not get what Python was given, or Python did not return what C wrote."""
    return [
        f"[{case}] {line}"
        for case, report in cases.items()
        for line in unmet(report["wanted"], report["found"])[
            : 1 if report["found"]["raised"] else 9
        ]
    ]
