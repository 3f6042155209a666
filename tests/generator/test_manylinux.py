"""A wheel gets a manylinux tag only where that is true, and lets it be installed here."""

import os
import zipfile

import pytest
from packaging import tags

from cuda_bindgen import manylinux
from cuda_bindgen.machines import HOST
from fakes.headers import CC
from support.interpreters import run


def make_wheel(folder, *flags):
    source = "#include <stdio.h>\nint hello(void) { return puts(0); }"
    run(CC, "-w", "-shared", "-fPIC", "-xc", "-", *flags, "-o", folder / "toy.so", input=source)
    tag = f"py3-none-linux_{HOST}"
    with zipfile.ZipFile(wheel := folder / f"toy-1-{tag}.whl", "w") as archive:
        archive.write(folder / "toy.so", "toy.so")
        archive.writestr("toy-1.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        archive.writestr("toy-1.dist-info/RECORD", "toy.so,,\n")
    return wheel


def test_a_wheel_that_needs_another_library_keeps_its_tag(tmp_path, capsys):
    run(CC, "-shared", "-xc", os.devnull, "-o", tmp_path / "libown.so")
    wheel = make_wheel(tmp_path, "-Wl,--no-as-needed", f"-L{tmp_path}", "-lown")
    assert manylinux.tagged(wheel, HOST, dict(os.environ)) == wheel
    assert "libown.so" in capsys.readouterr().err


@pytest.mark.parametrize(("glibc", "is_tagged"), [(36, True), (4, False)])
def test_the_tag_is_one_that_this_system_accepts(glibc, is_tagged, tmp_path, monkeypatch, capsys):
    accepted = [f"manylinux_2_{minor}_{HOST}" for minor in range(glibc + 1)]
    monkeypatch.setattr(tags, "platform_tags", lambda: accepted)
    wheel = manylinux.tagged(make_wheel(tmp_path), HOST, dict(os.environ))
    assert ("manylinux" in wheel.name) == is_tagged
    assert ("pip would refuse" in capsys.readouterr().err) != is_tagged
