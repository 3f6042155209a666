"""Writing a tree harms neither other people's files nor earlier output, whatever happens."""

import signal
import subprocess
import sys

import pytest

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.output import write_tree
from generator.invented import snapshot

OLD = {"same": b"1", "changed": b"1", "gone/file": b"1"}
NEW = {"same": b"1", "changed": b"2", "added/file": b"2" * 5000}


@pytest.fixture
def out(tmp_path):
    write_tree(OLD, tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def fresh(tmp_path):
    write_tree(NEW, tmp_path / "fresh")
    return snapshot(tmp_path / "fresh")


def update_in_process(folder, preparation):
    code = "\n".join(
        [
            "import itertools, os, pathlib, resource, sys",
            "from cuda_bindgen.output import write_tree",
            preparation,
            f"write_tree({NEW}, pathlib.Path(sys.argv[1]))",
        ]
    )
    return subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True)


def signal_at_rename(number, index):
    return (
        "renames = itertools.count()\n"
        f"sys.addaudithook(lambda event, _: event == 'os.rename' and next(renames) == {index}"
        f" and os.kill(os.getpid(), {int(number)}))"
    )


def test_an_update_touches_only_what_changed_and_is_ours(out, fresh):
    (out / "notes").write_bytes(b"mine")
    before = (out / "same").stat()
    write_tree(NEW, out)
    assert snapshot(out) == {**fresh, "notes": b"mine"}
    assert (out / "same").stat().st_mtime_ns == before.st_mtime_ns


def test_a_folder_that_we_leave_stays_where_it_holds_other_files(out):
    (out / "gone" / "notes").write_bytes(b"mine")
    write_tree(NEW, out)
    assert snapshot(out / "gone") == {"notes": b"mine"}


@pytest.mark.parametrize("theirs", ["added/file", "added", "changed/notes", "gone/file/notes"])
def test_whatever_is_in_the_way_stops_the_update_before_it_starts(theirs, out):
    path = out / theirs
    if path.parent.is_file():
        path.parent.unlink()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"mine")
    before = snapshot(out)
    with pytest.raises(BindgenError, match="is in the way"):
        write_tree(NEW, out)
    assert snapshot(out) == before


def test_a_damaged_manifest_removes_nothing_outside(out, tmp_path):
    outside = tmp_path / "outside"
    outside.write_bytes(b"mine")
    with (out / ".cuda-bindgen").open("a") as manifest:
        manifest.write(f"../outside\n{outside}\n")
    write_tree(NEW, out)
    assert outside.read_bytes() == b"mine"


@pytest.mark.parametrize("name", ["out", "new"])
def test_a_full_disk_changes_nothing(name, out, tmp_path):
    before = snapshot(tmp_path)
    done = update_in_process(tmp_path / name, "resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))")
    assert "File too large" in done.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_waits_for_the_whole_tree(number, out, fresh):
    default = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    assert update_in_process(out, default + signal_at_rename(number, 2)).returncode == -number
    assert snapshot(out) == fresh


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize("name", ["out", "new"])
def test_the_next_run_mends_a_killed_one(name, index, out, fresh, tmp_path):
    done = update_in_process(tmp_path / name, signal_at_rename(signal.SIGKILL, index))
    assert done.returncode == -signal.SIGKILL
    write_tree(NEW, tmp_path / name)
    assert snapshot(tmp_path / name) == fresh
