"""`cuda-bindgen generate`, as a user meets it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cuda_bindgen import cli, resources
from generator.invented import make_toolkit, snapshot

COMMAND = [sys.executable, "-m", "cuda_bindgen", "generate"]
UNDECIDED = "CUresult cuToyShake(int* level);\n"


@pytest.fixture
def kit(tmp_path):
    return make_toolkit(tmp_path / "a toolkit")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "the bindings' source"


@pytest.fixture
def generate(kit, out, capsys):
    def generate(*options, status=0):
        assert cli.main(["generate", "--toolkit", str(kit), "--out", str(out), *options]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return generate


@pytest.fixture
def refuse(generate, tmp_path):
    """Returns the one error of a run, which must change nothing."""

    def refuse(*options):
        before = snapshot(tmp_path)
        _, message = generate(*options, status=2).split("cuda-bindgen: error: ")
        assert snapshot(tmp_path) == before
        return message

    return refuse


def test_the_summary_names_the_toolkit_and_counts_functions(generate, kit, out):
    make_toolkit(kit, UNDECIDED + "CUresult cuToyRest(void);\n")
    lines = [" ".join(line.split()) for line in generate("--version", "13.0.7").splitlines()]
    assert lines[0] == f"CUDA 13.0 from {kit}"
    assert "driver 2 bound, 1 undecided, 0 skipped" in lines
    assert lines[-1] == f"Wrote the source of cuda-bindings 13.0.7 to {out}"
    assert 'function = "cuToyShake"' in (out / "report.md").read_text()


def test_a_version_of_another_major_is_refused(refuse):
    assert "--version must start with 13" in refuse("--version", "12.1.0")


def test_a_folder_that_does_not_exist(refuse, kit):
    shutil.rmtree(kit)
    assert f"{kit} does not exist" in refuse()


def test_a_folder_with_no_toolkit(refuse, kit):
    (kit / "include" / "cuda.h").unlink()
    assert f"{kit} holds no CUDA Toolkit" in refuse()


@pytest.mark.parametrize(
    ("addition", "reason"),
    [
        ('#include "absent.h"\n', "'absent.h' file not found"),
        ("CUresult cuToyBreak(int x y);\n", "expected ')'"),
        (
            "CUresult cuToy(int new);\n",
            "'new' is a keyword of C++, in which the bindings include this header",
        ),
    ],
)
def test_a_bad_header_leaves_no_output_and_spares_an_earlier_one(
    addition, reason, generate, refuse, kit
):
    expected = f"{kit}/include/cuda.h:5: {reason}\n"
    make_toolkit(kit, addition)
    assert refuse() == expected
    make_toolkit(kit)
    generate()
    make_toolkit(kit, addition)
    assert refuse() == expected


def test_strict_refuses_only_what_is_undecided(generate, refuse, kit):
    generate("--strict")
    make_toolkit(kit, UNDECIDED)
    message = refuse("--strict")
    assert f"{kit}/include/cuda.h:5: cuToyShake(int* level)" in message
    assert '[[parameter]]\nfunction = "cuToyShake"\nname = "level"' in message


def test_a_folder_of_other_files_is_refused(refuse, out):
    out.mkdir()
    (out / "README.md").write_text("mine")
    assert "holds files that cuda-bindgen did not write" in refuse()


def test_a_file_is_no_output_folder(refuse, out):
    out.write_text("mine")
    assert f"{out} is a file" in refuse()


def test_concurrent_runs_leave_one_whole_tree(generate, kit, out):
    versions = ["13.0.1", "13.0.2", "13.0.3"]
    command = [*COMMAND, "--toolkit", kit, "--out", out, "--version"]
    runs = [subprocess.Popen([*command, version]) for version in versions]
    assert [run.wait() for run in runs] == [0, 0, 0]
    found = snapshot(out)
    [winner] = [each for each in versions if f'"{each}"'.encode() in found["pyproject.toml"]]
    shutil.rmtree(out)
    generate("--version", winner)
    assert found == snapshot(out)


def test_the_real_tree_is_the_same_each_time_and_names_no_local_path(toolkit, tmp_path):
    for seed, locale in (("1", "C"), ("2", "C.UTF-8")):
        environment = {**os.environ, "PYTHONHASHSEED": seed, "LC_ALL": locale}
        subprocess.run([*COMMAND, "--out", tmp_path / seed], env=environment, check=True)
    tree = snapshot(tmp_path / "1")
    assert tree == snapshot(tmp_path / "2")
    places = [tmp_path, resources.TEMPLATES.parent, Path(sys.prefix, "lib"), toolkit / "include"]
    places.append((toolkit / "include").resolve())
    texts = {name: content.decode() for name, content in tree.items() if content}
    assert [(name, each) for name in texts for each in places if str(each) in texts[name]] == []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("13000", "13010", "need the headers of CUDA 13.0"),
        ("double weight;", "double weight; int more;", "sizeof"),
        ("int width; double weight;", "double weight; int width;", "offsetof"),
        ("int colour", "long colour", "static_cast"),
    ],
)
def test_a_changed_header_stops_the_build(old, new, complaint, generate, kit, out):
    generate()
    checks = out / "src" / "driver" / "assertions.hpp"
    assert '#include "assertions.hpp"' in checks.with_name("loader.cpp").read_text()
    command = ["c++", "-std=c++20", "-fsyntax-only", "-I", kit / "include", "-I", out / "stand_ins"]
    subprocess.run([*command, checks], check=True)
    header = kit / "include" / "cuda.h"
    header.write_text(header.read_text().replace(old, new))
    compiled = subprocess.run([*command, checks], capture_output=True, text=True)
    assert compiled.returncode != 0
    assert complaint in compiled.stderr
