"""A library that comes with the driver takes the newest header, or the one that the user names."""

import os
import zipfile

import pytest

from cuda_bindgen import cli
from generator.invented import make_toolkit

HEADER = """\
#define TOY_RELEASE {}
typedef enum {{ TOY_OK, TOY_FAILED }} toyResult;
"""
RULES = """\
format = 1
[library]
name = "toy"
title = "Toy"
soname = "libtoy.so.1"
status = "toyResult"
sentinel = "TOY_FAILED"
headers = [{ file = "toy.h" }]
since = "12.9"
newest_wheel = "toy-dev"
"""


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only place where pip looks, and an empty cache."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def publish(version):
        with zipfile.ZipFile(
            tmp_path / "index" / f"toy_dev-{version}-py3-none-any.whl", "w"
        ) as wheel:
            wheel.writestr("nvidia/include/toy.h", HEADER.format(version.replace(".", "")))
            info = f"toy_dev-{version}.dist-info"
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: toy-dev\nVersion: {version}\n"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")

    return publish


@pytest.fixture
def generate(tmp_path, capsys, index):
    """The release of the header that was bound, and all that was printed."""
    toolkit = make_toolkit(tmp_path / "toolkit")
    (toolkit / "include" / "toy.h").write_text(HEADER.format(130))
    (tmp_path / "toy.toml").write_text(RULES)

    def generate(*options):
        command = ["generate", f"--toolkit={toolkit}", f"--rules={tmp_path / 'toy.toml'}"]
        status = cli.main(
            [*command, "--header=nvml=toolkit", f"--out={tmp_path / 'out'}", *options]
        )
        printed = "".join(capsys.readouterr())
        if status:
            return None, printed
        release = (tmp_path / "out/headers/toy/toy.h").read_text().split()[2]
        assert (
            f"TOY_RELEASE: Final = {release}"
            in (tmp_path / "out/cuda/bindings/toy.pyi").read_text()
        )
        return release, printed

    return generate


def age(tmp_path):
    (stamp,) = (tmp_path / "cache").rglob("checked")
    os.utime(stamp, (0, 0))


def test_the_newest_is_taken_and_looked_for_once_a_day(generate, index, tmp_path):
    index("13.9.1")
    index("13.10.2")
    release, printed = generate()
    assert release == "13102"
    assert "(toy.h of toy-dev 13.10.2)" in printed
    index("14.0.1")
    assert generate()[0] == "13102"
    age(tmp_path)
    assert generate()[0] == "1401"


def test_with_no_index_the_toolkit_s_is_taken_with_a_warning(generate):
    release, printed = generate()
    assert release == "130"
    assert "warning: pip could not fetch toy-dev" in printed
    assert "may fail at import" in printed


def test_with_no_index_a_newer_one_in_the_cache_serves(generate, index, tmp_path):
    index("13.5.1")
    generate()
    next((tmp_path / "index").iterdir()).unlink()
    age(tmp_path)
    release, printed = generate()
    assert (release, "warning:" in printed) == ("1351", True)


def test_the_user_names_another(generate, index, tmp_path):
    index("13.1.7")
    index("13.5.1")
    (tmp_path / "toy.h").write_text(HEADER.format(77))
    choices = {"13.1": "1317", "toolkit": "130", tmp_path: "77", tmp_path / "toy.h": "77"}
    assert {where: generate(f"--header=toy={where}")[0] for where in choices} == choices


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("toy=missing.h", "there is no file missing.h"),
        ("toy=12.1", "pip could not fetch toy-dev 12.1"),
        (f"toy={__file__}", "must be named toy.h"),
        ("driver=cuda.h", "--header is for cudla, cufile, nvml, toy, not for driver"),
    ],
)
def test_a_wrong_choice_is_named(generate, option, message):
    release, printed = generate(f"--header={option}")
    assert release is None
    assert message in printed
