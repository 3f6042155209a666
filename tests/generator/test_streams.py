"""The commands, when their standard streams are closed, full, or stand for a file."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("test_diff_format_1.json")
COMMANDS = [["diff", STORED, STORED], ["migrate", "--diff", "."]]


@pytest.fixture
def run(tmp_path):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text("from cuda import cudart\n")

    def run(arguments, redirection="", **options):
        shell = ["bash", "-c", f'"$0" -m cuda_bindgen "$@" {redirection}', sys.executable]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([*shell, *arguments], cwd=tmp_path, text=True, **options)

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_a_reader_that_left_is_no_fault(run, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(command, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("redirection", "cause"),
    [(">&-", "standard output is closed"), (">/dev/full", "[Errno 28] No space left on device")],
)
def test_output_that_cannot_be_written_is_one_error(run, command, redirection, cause):
    done = run(command, redirection)
    assert (done.returncode, done.stderr) == (2, f"cuda-bindgen: error: {cause}\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_unbuffered_output_that_is_cut_short_is_an_error(run, command, tmp_path):
    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    (tmp_path / "b.py").unlink()  # So that there is no later write to fail.
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    done = run(command, ">out", env=unbuffered, preexec_fn=leave_little_room)
    assert done.returncode == 2
    assert done.stderr == "cuda-bindgen: error: [Errno 27] File too large\n"


def test_without_standard_error_no_message_enters_the_results(run):
    assert run(COMMANDS[1], "2>&-").stdout.endswith("import runtime as cudart\n")


@pytest.mark.parametrize("rules", ["/dev/stdin", "<(cat)"])
def test_rules_from_a_pipe_are_refused(run, rules):
    done = run(["generate", "--out", "out"], f"--rules {rules}", input="format = 1\n")
    assert done.returncode == 2
    assert done.stderr.endswith(" is a pipe; save the rules in a file\n")
