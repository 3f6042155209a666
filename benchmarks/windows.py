"""Measures the calls of our wheel for Windows beside those of NVIDIA's, under Wine."""

import argparse
import os
import shlex
import sys
from pathlib import Path

import cases
import report
from contenders import HERE, WORK, Contender
from run import describe_machine, measure

_BUILD_DRIVER = """
from fakes.build import build_driver, environment
from support import find_toolkit
print(environment(build_driver(find_toolkit()))["TEST_LIBRARIES"])
"""


def as_program(name: str, python: Path) -> Path:
    script = WORK / f"wine-{name}"
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f'#!/bin/sh\nexec wine {shlex.quote(str(python))} "$@"\n')
    script.chmod(0o755)
    return script


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100, help="samples of each case")
    rounds = parser.parse_args().rounds
    sys.path.insert(0, str(HERE.parent / "tests"))
    from support import wine

    our_python, their_python = wine.our_python(), wine.nvidia_python()
    fake = {"TEST_LIBRARIES": wine.run_wine(our_python, "-c", _BUILD_DRIVER).strip()}
    os.environ.update(wine.variables())
    python = as_program("ours", our_python)
    with (
        Contender(True, python, [], fake, False) as ours,
        Contender(False, as_program("nvidia", their_python), [], fake, False) as theirs,
    ):
        contenders = {"ours": ours, "nvidia": theirs}
        groups = {"calls": cases.CALLS, "objects": cases.OBJECTS}
        every = [*cases.CALLS, *cases.OBJECTS]
        jobs = [(each, "python", case.statement) for case in every for each in (ours, theirs)]
        best = measure(jobs, rounds, False)

    def row(case):
        return {who: best[each, "python", case.statement] for who, each in contenders.items()}

    figures = {
        "machine": f"{describe_machine(python, False)}, under Wine",
        "versions": {who: each.version for who, each in contenders.items()},
        "tables": {name: {case.name: row(case) for case in each} for name, each in groups.items()},
    }
    print(report.markdown(figures))


if __name__ == "__main__":
    main()
