"""Every function of the libraries that raise gives the same C call and result in both packages."""

import pytest

from fakes.build import build_cudla, build_cufile, build_library, build_nvml, environment
from parity import run_script
from parity.differences import OBSERVED_IN, RAISING_DIFFERENCES
from parity.reports import disagreements, stale, surprises
from support import run_python
from support.toolkit import find_header, toolkit_version

LIBRARIES = {
    "nvfatbin": ("libnvfatbin.so.{}", "nvFatbin.h"),
    "nvjitlink": ("libnvJitLink.so.{}", "nvJitLink.h"),
    "nvvm": ("libnvvm.so.4", "nvvm.h"),
}


@pytest.fixture(scope="module", params=[*LIBRARIES, "nvml", "cufile", "cudla"])
def reports(request, toolkit, our_python, their_python, their_release):
    module = request.param
    exists = f"import importlib.util as u; print(bool(u.find_spec('cuda.bindings.{module}')))"
    if run_python(exists, python=their_python) == "False\n":
        pytest.skip(f"NVIDIA's {their_release} has no {module}")
    if module == "cufile" and their_release == OBSERVED_IN:
        pytest.skip(
            f"ours follows NVIDIA's newest cufile, which differs from that of {their_release}"
        )
    script = "raw_calls" if module in ("cufile", "cudla") else "raising"
    if script == "raw_calls":
        library = build_cufile(toolkit) if module == "cufile" else build_cudla()
    elif module == "nvml":
        library = build_nvml()
    else:
        soname, header = LIBRARIES[module]
        major, _ = toolkit_version(toolkit)
        library = build_library(soname.format(major), find_header(toolkit, header))
    return [
        run_script(script, module, library, python=python, env=environment(library))
        for python in (our_python, their_python)
    ]


def test_both_packages_agree(reports):
    ours, theirs = reports
    assert len(theirs) > 10
    assert theirs.keys() <= ours.keys()
    problems = [
        f"{name} {text}"
        for name in theirs
        # Our structs show their counts and reserved fields too.
        for case, fact, text in disagreements(ours[name], theirs[name], both_ways=False)
        if not any(each.covers(name, case, fact) for each in RAISING_DIFFERENCES)
    ]
    assert not problems, "\n".join(problems[:40])


def test_no_argument_or_result_is_lost(reports):
    """This also holds for the functions that NVIDIA leaves out."""
    ours, _ = reports
    problems = [f"{name} {line}" for name, cases in ours.items() for line in surprises(cases)]
    assert not problems, "\n".join(problems[:40])


def test_no_listed_difference_is_stale(reports):
    assert stale(RAISING_DIFFERENCES, *reports, both_ways=False) == []
