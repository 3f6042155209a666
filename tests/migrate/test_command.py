"""The command's options and exit codes, which files it visits, and how it writes them."""

import errno
import os
import re
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import cuda_bindgen_compat
from cuda_bindgen.errors import BindgenError
from cuda_bindgen_compat.examiner import Examiner

OLD = "from cuda import nvrtc\n"
NEW = "from cuda.bindings import nvrtc\n"


def create(name, text=OLD):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_check_then_write_then_check(migrate):
    path = create("a.py")
    summary = "1 of 1 file, 0 notes, 0 errors"
    assert migrate("--check", ".") == (1, b"", ["a.py: would change", f"would change {summary}"])
    assert path.read_text() == OLD
    assert migrate(".") == (0, b"", ["a.py: changed", f"changed {summary}"])
    assert path.read_text() == NEW
    assert migrate("--check", ".").status == 0


def test_diff_ends_a_name_that_has_a_space_with_a_tab(migrate):
    create("a b.py", OLD)
    assert migrate("--diff", "a b.py")[1].startswith(b"--- a b.py\t\n+++ a b.py\t\n")


@pytest.mark.parametrize("name", ["a\tb.py", "a\nb.py", ' a "b" \\.py', "[a]; b/é.py"])
def test_patch_applies_the_diff_of_any_path(migrate, tmp_path, name):
    path = create(name)
    Path("link.py").symlink_to(name)
    for given in (tmp_path, "link.py"):
        path.write_text(OLD)
        subprocess.run(["patch", "-p0"], input=migrate("--diff", str(given)).output, check=True)
        assert path.read_text() == NEW


def test_diff_of_a_path_above_says_where_to_apply_it(migrate, tmp_path, monkeypatch):
    path = create("src/a.py").resolve()
    monkeypatch.chdir(create("docs/conf.py").parent)
    _, diff, messages = migrate("--diff", "../src")
    assert messages[0] == f"the diff's names start at {tmp_path}, so run patch -p0 there"
    subprocess.run(["patch", "-p0"], input=diff, cwd=tmp_path, check=True)
    assert path.read_text() == NEW


def test_diff_only_shows(migrate):
    path = create("a.py", f"{OLD}f()")
    diff = f"--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n-{OLD}+{NEW} f()\n\\ No newline at end of file\n"
    assert migrate("--diff", "a.py")[:2] == (0, diff.encode())
    assert migrate("--diff", "--check", "a.py")[:2] == (1, diff.encode())
    assert path.read_text() == f"{OLD}f()"


def test_broken_files_stay_and_the_rest_go_on(migrate):
    broken, good = create("a.py", f"{OLD}f(\n"), create("c.py")
    Path("b.py").write_bytes(b"\n\n# \xe9\n" + OLD.encode())
    assert migrate(".") == (
        2,
        b"",
        [
            "a.py:2: error: does not parse, left as it is: unexpected EOF while parsing",
            "b.py: error: cannot decode, left as it is: "
            "'utf-8' codec can't decode byte 0xe9 in position 4: invalid continuation byte",
            "c.py: changed",
            "changed 1 of 3 files, 0 notes, 2 errors",
        ],
    )
    assert (broken.read_text(), good.read_text()) == (f"{OLD}f(\n", NEW)


def test_file_without_a_name_of_interest_is_not_parsed(migrate):
    create("a.py", "import cuda.bindings\nf(\n")
    assert migrate(".") == (0, b"", ["changed 0 of 1 file, 0 notes, 0 errors"])


@pytest.mark.parametrize("name", ["a.py", "a.pyx"])
@pytest.mark.parametrize(
    "code",
    ["if a: pass\n" + "elif a: pass\n" * 2000, "a" + " + a" * 2000, "a" + ".b()" * 1000],
    ids=["elif", "sum", "calls"],
)
def test_long_chains_are_read(rewrite, name, code):
    assert rewrite(name, OLD + code) == (NEW + code, [])


def test_brackets_nest_as_deeply_as_python_allows(rewrite):
    quoted = "".join(f"{mark}{'(' * 300}{mark}\n" for mark in ("#", "'", '"', "'''"))
    code = f"{quoted}a = {'[' * 200}{']' * 200}"
    assert rewrite("a.py", OLD + code) == (NEW + code, [])
    text = f"{OLD}a = {'(' * 100_000}{')' * 100_000}"
    error = "2: error: does not parse, left as it is: more than 200 nested brackets"
    assert rewrite("a.py", text) == (text, [error])


@pytest.mark.parametrize(("name", "cause"), [("b.py", "no such file"), ("b.txt", "reads only .py")])
def test_bad_path_stops_before_any_write(migrate, name, cause):
    path = create("a.py")
    create("b.txt")
    with pytest.raises(BindgenError, match=cause):
        migrate("a.py", name)
    assert path.read_text() == OLD


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("first_line", "codec"),
    [
        ("# é\f\u2028", "utf-8"),
        ("\ufeff# é", "utf-8"),
        ("# coding: latin-1 é", "latin-1"),
        ("# coding: shift_jis 表", "shift_jis"),
    ],
)
def test_other_bytes_stay(migrate, first_line, codec, newline):
    def content(name):
        lines = [first_line, f"import {name} ", "\f", "if a:", f"\t{name}.f( )\t"]
        return newline.join(lines).encode(codec)

    Path("a.py").write_bytes(content("cuda.cuda"))
    assert migrate("a.py").status == 0
    assert Path("a.py").read_bytes() == content("cuda.bindings.driver")


def test_a_file_that_python_could_not_decode_is_an_error(migrate):
    Path("a.py").write_text(OLD, "utf-16")
    status, _, messages = migrate("--check", "a.py")
    assert status == 2
    assert messages[0].startswith("a.py: error: cannot decode, left as it is: 'utf-8' codec")


@pytest.mark.parametrize("mode", [0o755, 0o640, 0o444])
def test_mode_stays(migrate, mode):
    path = create("a.py")
    path.chmod(mode)
    migrate("a.py")
    assert (path.read_text(), path.stat().st_mode & 0o777) == (NEW, mode)


def acl(*entries):
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


# The owner and one other user may write, and the group may only read.
SHARED = acl((1, 6, -1), (2, 6, 1234), (4, 4, -1), (16, 6, -1), (32, 4, -1))


@pytest.mark.parametrize(
    ("holder", "name", "value"),
    [
        ("a.py", "system.posix_acl_access", SHARED),
        ("a.py", "user.origin", b"kept"),
        (".", "system.posix_acl_default", SHARED),
    ],
)
def test_acl_and_extended_attributes_stay(migrate, holder, name, value):
    def rights():
        return path.stat().st_mode, {each: os.getxattr(path, each) for each in os.listxattr(path)}

    path = create("a.py")
    try:
        os.setxattr(holder, name, value)
    except OSError as error:
        pytest.skip(f"this file system has no {name}: {error.strerror}")
    before = rights()
    migrate("a.py")
    assert (path.read_text(), rights()) == (NEW, before)


def test_suffix_in_capitals(migrate):
    path = create("A.PY")
    migrate(".")
    assert path.read_text() == NEW


def test_unchanged_file_is_not_written(migrate):
    path = create("a.py", NEW)
    before = path.stat()
    migrate("a.py")
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_failed_write_leaves_the_old_file_and_nothing_else(migrate, monkeypatch):
    def disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = create("a.py")
    monkeypatch.setattr(os, "fsync", disk_full)
    status, _, messages = migrate("a.py")
    assert (status, messages[0]) == (2, "a.py: error: left as it is: No space left on device")
    assert (list(Path().iterdir()), path.read_text()) == ([path], OLD)


def test_a_rewritten_file_is_newer(migrate):
    os.utime(path := create("a.py"), (0, 0))
    migrate("a.py")
    assert path.stat().st_mtime > 0


def test_what_is_saved_during_the_run_stays(migrate, monkeypatch):
    def examine_while_an_editor_saves(*arguments, examine=Examiner.examine):
        path.write_text(f"{OLD}saved()")
        return examine(*arguments)

    path = create("a.py")
    monkeypatch.setattr(Examiner, "examine", examine_while_an_editor_saves)
    status, _, messages = migrate("a.py")
    error = "a.py: error: left as it is: it was changed during this run, so run again"
    assert (status, messages[0]) == (2, error)
    assert (list(Path().iterdir()), path.read_text()) == ([path], f"{OLD}saved()")


def test_a_parted_hard_link_and_a_killed_runs_copy_are_told_of(migrate):
    Path("a.txt").hardlink_to(create("a.py"))
    create(".migrate-x1")
    assert migrate(".").messages[:3] == [
        ".migrate-x1: note: a run that was killed left this copy, so delete it",
        "a.py: changed",
        "a.py: note: its other hard links keep the old text",
    ]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_an_examination_that_never_would(tmp_path, number):
    code = """if True:
        import signal, threading
        from cuda_bindgen import cli
        from cuda_bindgen_compat.examiner import Examiner
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Examiner.examine = lambda *_: print(flush=True) or threading.Event().wait()
        cli.main(["migrate", "."])
    """
    path = create(tmp_path / "a.py")
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, stdout=subprocess.PIPE
    ) as run:
        try:
            run.stdout.readline()
            run.send_signal(number)
            assert run.wait(60) == -number
        finally:
            run.kill()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], OLD)


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_the_status_names_a_signal_that_comes_during_a_write(tmp_path, name, status):
    code = f"""if True:
        import os, signal, sys
        from cuda_bindgen import cli
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.fsync = lambda _: signal.raise_signal(signal.{name})
        sys.exit(cli.main(["migrate", "."]))
    """
    path = create(tmp_path / "a.py")
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == status
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], OLD)


def test_skipped_folders_unless_named(migrate):
    create("env/pyvenv.cfg")
    create("conda/conda-meta/history")
    folders = [".git", "env", "conda", "lib/site-packages", "third_party", "src"]
    paths = [create(f"{folder}/a.py") for folder in folders]
    migrate(".", "--exclude", "third_*")
    assert [path.read_text() for path in paths] == [OLD] * 5 + [NEW]
    migrate(*folders)
    assert [path.read_text() for path in paths] == [NEW] * 6


@pytest.mark.parametrize("pattern", ["third_party", "third_party/x/*.py", "{}/third_party"])
@pytest.mark.parametrize("given", [".", "{}", "third_party/x", "third_party/x/a.py"])
def test_what_is_excluded_stays_however_it_is_reached(migrate, tmp_path, pattern, given):
    paths = [create("third_party/x/a.py"), create("a.py")]
    excludes = ["--exclude", pattern.format(tmp_path), "--exclude", tmp_path.parent.name]
    migrate(given.format(tmp_path), str(tmp_path / "a.py"), *excludes)
    assert [path.read_text() for path in paths] == [OLD, NEW]


@pytest.mark.parametrize("pattern", ["third_party", "{}/third_party"])
@pytest.mark.parametrize("given", ["..", "../third_party/a.py", "link.py"])
def test_what_is_excluded_stays_from_beside_it(migrate, tmp_path, monkeypatch, pattern, given):
    paths = [create("third_party/a.py").absolute(), create("src/b.py").absolute()]
    monkeypatch.chdir("src")
    Path("link.py").symlink_to(paths[0])
    migrate(given, "b.py", "--exclude", pattern.format(tmp_path))
    assert [path.read_text() for path in paths] == [OLD, NEW]


def test_links(migrate):
    inside, outside = create("src/b.py"), create("other/c.py")
    links = {"a.py": "b.py", "c.py": "../other/c.py", "d.py": "d.py", "folder": "../other"}
    for name, target in links.items():
        Path("src", name).symlink_to(target)
    assert migrate("src").messages == [
        "src/c.py: note: not followed: the link leads out of the given paths",
        "src/a.py: changed",
        "src/d.py: note: skipped: not a regular file",
        "changed 1 of 2 files, 2 notes, 0 errors",
    ]
    assert (inside.read_text(), outside.read_text()) == (NEW, OLD)
    migrate("src/c.py")
    assert outside.read_text() == NEW
    assert all(Path("src", name).is_symlink() for name in links)


def test_compat_imports_nothing_of_the_generator():
    sources = Path(cuda_bindgen_compat.__file__).parent.rglob("*.py")
    texts = {path.name: path.read_text() for path in sources}
    assert "survey.py" in texts
    assert [name for name, text in texts.items() if re.search(r"\bcuda_bindgen\b", text)] == []


def test_other_commands_do_not_load_libcst():
    code = "import sys, cuda_bindgen.cli; sys.exit('libcst' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
