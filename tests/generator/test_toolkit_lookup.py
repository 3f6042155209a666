"""--toolkit finds every layout, and its cache of wheels is only ever whole."""

import os
import platform
import re
import socket
import zipfile
from pathlib import Path

import pytest

from cuda_bindgen import planner, toolkit
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, MACHINES
from cuda_bindgen.toolkit import find_toolkit, releases
from cuda_bindgen.toolkit.version import cudart_version


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def cuda_h(number):
    return f"#define CUDA_VERSION {number}\n"


def make_wheel(folder, name, version, files, machine=None):
    stem = f"{name.replace('-', '_')}-{version}"
    tag = f"py3-none-linux_{machine or platform.machine()}"
    metadata = {
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{stem}.dist-info/RECORD": "".join(f"{path},,\n" for path in files),
    }
    with zipfile.ZipFile(wheel := folder / f"{stem}-{tag}.whl", "w") as archive:
        for path, text in (files | metadata).items():
            archive.writestr(path, text)
    return wheel


def library(folder, wheels):
    rules = f"""
        format = 1
        [library]
        name = "toy"
        title = "Toy"
        soname = "libtoy.so"
        status = "toyResult"
        sentinel = -1
        headers = [{{ file = "toy.h" }}]
        {wheels}
    """
    return planner.read_library(put(folder, {"toy.toml": rules}) / "toy.toml")


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    """The only place where pip looks. It holds two releases of a runtime."""
    (folder := tmp_path / "index").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    for version, number in (("13.0.7", 13000), ("13.1.4", 13010)):
        files = {"nvidia/cu13/include/cuda.h": cuda_h(number)}
        make_wheel(folder, "nvidia-cuda-runtime", version, files)
    make_wheel(folder, "nvidia-toy", "13.0.2", {"nvidia/cu13/include/toy.h": ""})
    return folder


@pytest.fixture
def runtime(tmp_path):
    return library(tmp_path, 'wheels.13 = "nvidia-cuda-runtime"')


@pytest.mark.parametrize(
    ("machine", "main", "nvvm", "archives"),
    [
        ("x86_64", "include", "nvvm/include", "lib64"),
        ("x86_64", "include", "include", "lib/x86_64-linux-gnu"),
        ("x86_64", "targets/x86_64-linux/include", "nvvm/include", "targets/x86_64-linux/lib"),
        ("aarch64", "targets/sbsa-linux/include", "nvvm/include", "targets/sbsa-linux/lib"),
        ("aarch64", "targets/aarch64-linux/include", "nvvm/include", "targets/aarch64-linux/lib"),
        ("x86_64", "nvidia/cu13/include", "nvidia/cu13/include", "nvidia/cu13/lib"),
        ("x86_64", "nvidia/a/include", "nvidia/cuda_nvcc/nvvm/include", "nvidia/a/lib"),
    ],
)
def test_each_layout_is_found(machine, main, nvvm, archives, tmp_path):
    other = "x86_64" if machine == "aarch64" else "sbsa"
    files = {f"{main}/cuda.h": cuda_h(12090), f"{nvvm}/nvvm.h": "", f"{archives}/libx.a": ""}
    root = put(tmp_path / "a toolkit", files | {f"targets/{other}-linux/include/cuda.h": ""})
    found = find_toolkit(str(root), [], machine)
    assert found.version == "12.9"
    assert [found.header("cuda.h"), found.header("nvvm.h"), found.library("libx.a")] == [
        root / name for name in files
    ]


def test_a_split_toolkit_is_joined(tmp_path):
    one = put(tmp_path / "one", {"include/cuda.h": cuda_h(13000)})
    two = put(tmp_path / "two", {"include/nvrtc.h": ""})
    assert find_toolkit(f"{one}:{two}", []).header("nvrtc.h") == two / "include/nvrtc.h"


def test_two_releases_are_never_mixed(tmp_path):
    files = {"nvidia/cu13/include/cuda.h": cuda_h(13000), "nvidia/a/include/cuda.h": cuda_h(12090)}
    with pytest.raises(BindgenError, match="different releases"):
        find_toolkit(str(put(tmp_path, files)), [])


@pytest.mark.parametrize(
    ("main", "version", "stray"), [("cuda_runtime", 12090, "cu13"), ("cu13", 13000, "cuda_nvrtc")]
)
def test_wheels_of_another_major_version_are_passed_over(tmp_path, main, version, stray):
    files = {
        f"nvidia/{main}/include/cuda.h": cuda_h(version),
        f"nvidia/{stray}/include/nvrtc.h": "",
    }
    assert find_toolkit(str(put(tmp_path, files)), []).header("nvrtc.h") is None


def test_a_conda_environment_is_found_with_its_version(tmp_path, monkeypatch):
    header = f"targets/{platform.machine()}-linux/include/cuda.h"
    put(tmp_path, {header: cuda_h(12040), "conda-meta/cuda-cudart-12.4.127-h0_2.json": ""})
    monkeypatch.delenv("CUDA_HOME", raising=False)
    monkeypatch.delenv("CUDA_PATH", raising=False)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path))
    assert cudart_version(find_toolkit(None, [])) == "12.4.127"


def test_with_no_toolkit_the_default_is_fetched(runtime, monkeypatch, capsys):
    monkeypatch.delenv("CUDA_HOME", raising=False)
    monkeypatch.delenv("CUDA_PATH", raising=False)
    monkeypatch.setattr(toolkit, "_usual_places", list)
    assert cudart_version(find_toolkit(None, [runtime])) == "13.0.7"
    assert "no CUDA Toolkit is installed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("13.7", "pip could not fetch CUDA 13.7"),
        ("11.8", "no wheels for CUDA 11"),
        ("13.0.2", "two parts"),
        ("", "needs a folder or a version"),
        ("nowhere", "nowhere does not exist"),
        (".", "holds no CUDA Toolkit"),
    ],
)
def test_a_wrong_toolkit_is_named(wanted, message, runtime, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BindgenError, match=message):
        find_toolkit(wanted, [runtime])


def test_latest_is_the_highest_release_that_the_rules_know(runtime, index, capsys):
    for version, number in (("13.10.1", 13100), ("13.11.0rc1", 13110), ("14.0.1", 14000)):
        files = {"nvidia/cu13/include/cuda.h": cuda_h(number)}
        make_wheel(index, "nvidia-cuda-runtime", version, files)
    assert cudart_version(find_toolkit("latest", [runtime])) == "13.10.1"
    assert "passing over CUDA 14" in capsys.readouterr().err
    assert releases.published([runtime]) == ["13.0", "13.1", "13.10"]


def test_latest_is_not_guessed_where_pip_lists_nothing(tmp_path):
    with pytest.raises(BindgenError, match="could not list the releases of absent"):
        find_toolkit("latest", [library(tmp_path, 'wheels.13 = "absent"')])


@pytest.mark.parametrize("wanted", [None, "13.0", "latest"])
def test_another_machine_gets_its_own_wheels(wanted, runtime, index):
    other = next(each for each in MACHINES if each != HOST)
    files = {"nvidia/cu13/include/cuda.h": cuda_h(13000)}
    make_wheel(index, "nvidia-cuda-runtime", "13.0.5", files, machine=other)
    assert cudart_version(find_toolkit("13.0", [runtime])) == "13.0.7"
    assert cudart_version(find_toolkit(wanted, [runtime], other)) == "13.0.5"


def test_the_cache_follows_the_rules_and_then_needs_no_index(runtime, index, tmp_path):
    toy = library(tmp_path, 'wheels.13 = "nvidia-toy"')
    assert find_toolkit("13.0", [runtime]).header("toy.h") is None
    assert find_toolkit("13.0", [runtime, toy]).header("toy.h")
    for wheel in list(index.iterdir()):
        wheel.unlink()
    assert find_toolkit("13.0", [runtime, toy]).header("toy.h")


@pytest.mark.parametrize(("is_folder", "cleaned"), [(False, "*"), (False, "*.h"), (True, "*.h")])
def test_a_cache_that_lost_files_is_filled_again(runtime, index, tmp_path, is_folder, cleaned):
    next(index.glob("*13.1.4*")).unlink()
    wanted = str(index) if is_folder else "13.0"
    header = find_toolkit(wanted, [runtime]).header("cuda.h")
    for file in filter(Path.is_file, list((tmp_path / "cache").rglob(cleaned))):
        file.unlink()
    assert find_toolkit(wanted, [runtime]).header("cuda.h") == header
    assert header.read_text() == cuda_h(13000)


def test_an_unreachable_index_is_not_a_missing_release(runtime, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/simple"
        for name, value in {"CONFIG_FILE": os.devnull, "RETRIES": "1", "INDEX_URL": url}.items():
            monkeypatch.setenv(f"PIP_{name}", value)
        with pytest.raises(BindgenError, match=r"(?s)pip could not fetch CUDA 13\.0.*[cC]onnect"):
            find_toolkit("13.0", [runtime])


@pytest.mark.parametrize("in_file", [False, True])
def test_settings_for_the_users_installs_do_not_count(runtime, tmp_path, monkeypatch, in_file):
    (pins := tmp_path / "pins").write_text("nvidia-cuda-runtime==13.0.7")
    settings = dict.fromkeys(["quiet", "user", "dry_run", "require_hashes"], "1")
    settings |= {"constraint": pins, "requirement": pins, "prefix": tmp_path, "root": tmp_path}
    if in_file:
        lines = ["[global]", *(f"{name} = {value}" for name, value in settings.items())]
        settings = {"config_file": put(tmp_path, {"pip.conf": "\n".join(lines)}) / "pip.conf"}
    for name, value in settings.items():
        monkeypatch.setenv(f"PIP_{name.upper()}", str(value))
    assert cudart_version(find_toolkit("latest", [runtime])) == "13.1.4"


def test_a_part_that_was_not_published_anew_keeps_its_number(runtime, tmp_path, capsys):
    found = find_toolkit("13.1", [runtime, library(tmp_path, 'wheels.13 = "nvidia-toy"')])
    assert (found.version, found.header("toy.h").name) == ("13.1", "toy.h")
    assert "there is no nvidia-toy 13.1, so using 13.0.2" in capsys.readouterr().err


def test_a_wheel_is_not_asked_for_before_its_first_release(tmp_path):
    late = library(tmp_path, 'wheels."12.4" = "late"')
    assert [late.wheels_of(12, 3), late.wheels_of(12, 10), late.wheels_of(13, 5)] == [
        [],
        ["late"],
        [],
    ]


def test_an_interrupted_fetch_is_completed(runtime, tmp_path, monkeypatch):
    libraries = [runtime, library(tmp_path, 'wheels.13 = "nvidia-toy"')]

    def interrupted_replace(source, target, replace=os.replace):
        if Path(source).name == "toy.h":
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupted_replace)
        find_toolkit("13.0", libraries)
    assert find_toolkit("13.0", libraries).header("toy.h")


def test_a_folder_of_wheel_files_is_unpacked_elsewhere(index):
    with pytest.raises(BindgenError, match="keep one"):
        find_toolkit(str(index), [])
    next(index.glob("*13.1.4*")).unlink()
    make_wheel(index, "nvidia-toy", "13.0.2", {}, machine="other")
    before = sorted(index.iterdir())
    found = find_toolkit(str(index), [])
    assert (cudart_version(found), found.header("toy.h").name) == ("13.0.7", "toy.h")
    assert sorted(index.iterdir()) == before

    (damaged := next(index.glob("*13.0.7*"))).write_text("cut short")
    with pytest.raises(BindgenError, match=re.escape(f"{damaged} is invalid")):
        find_toolkit(str(index), [])
