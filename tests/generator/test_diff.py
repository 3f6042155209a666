"""`cuda-bindgen diff`: the stored format, what counts as a break, and real releases.

The files test_diff_*_1.json stand for the snapshots and reports that users keep. Never change them.
"""

import json
import re
import zipfile
from pathlib import Path

import pytest

from cuda_bindgen import cli
from cuda_bindgen_compat.api import snapshot

STORED = Path(__file__).with_name("test_diff_format_1.json")
GONE = object()
BOTH, PYTHON, CYTHON, NOBODY = ["python", "cython"], ["python"], ["cython"], []
BAKE = "functions/ovenBake"
PARAMETERS = f"{BAKE}/python/parameters"
FIELDS = "types/ovenTray_st/fields"
TRAY = {"name": "tray", "type": "ovenTray | None"}
MINUTES = {"name": "minutes", "type": "Integer", "optional": True}
FAN = {"name": "fan", "type": "bool"}


@pytest.fixture
def diff(capsys):
    def run(*arguments):
        status = cli.main(["diff", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def edited(tmp_path):
    def write(edits):
        document = json.loads(STORED.read_text())
        for path, value in edits.items():
            *parents, key = path.split("/")
            table = document["libraries"]["oven"]
            for parent in parents:
                table = table[parent]
            if value is GONE:
                del table[key]
            else:
                table[key] = value
        (tmp_path / "new.json").write_text(json.dumps(document))
        return tmp_path / "new.json"

    return write


def test_format_1_is_read_and_written_without_loss():
    assert snapshot.encode(snapshot.decode(STORED.read_bytes(), "")) == STORED.read_bytes()


def test_the_earliest_snapshots_do_not_tell_a_callbacks_type(diff, tmp_path):
    earliest = STORED.with_name("test_diff_earliest_1.json")
    text = earliest.read_text().replace('"ovenBell"}', '"void(*)(int)"}').replace("_st*", "_v2*")
    (later := tmp_path / "later.json").write_text(text)
    for sides in ((earliest, later), (later, earliest)):
        changes = json.loads(diff(*sides, "--json")[1])["changes"]
        assert [change["name"] for change in changes] == ["ovenDoor"]


def test_a_guest_is_compared_only_where_both_sides_record_guests(diff, tmp_path):
    def write(name, functions):
        document = json.loads(STORED.read_text()) | {"package": "cuda.bindings"}
        document["libraries"]["checked.oven"] = {"host": "oven", "functions": functions}
        (tmp_path / name).write_text(json.dumps(document))
        return tmp_path / name

    old, new = write("old.json", {"ovenBake": BAKER}), write("new.json", {})
    [change] = json.loads(diff(old, new, "--json")[1])["changes"]
    assert (change["library"], change["name"], change["breaks"]) == (
        "checked.oven",
        "ovenBake",
        PYTHON,
    )
    for sides in ((old, STORED), (STORED, old)):
        assert diff(*sides)[1].endswith("No changes.\n")


@pytest.mark.parametrize(
    ("path", "value", "action", "name", "breaks"),
    [
        (BAKE, GONE, "removed", "ovenBake", BOTH),
        ("functions/ovenScrub", GONE, "removed", "ovenScrub", CYTHON),
        ("functions/ovenAir", {"symbol": "a", "signature": "b"}, "added", "ovenAir", NOBODY),
        (f"{BAKE}/deprecated", True, "deprecated", "ovenBake", NOBODY),
        (f"{BAKE}/symbol", "ovenBake_v3", "changed", "ovenBake", NOBODY),
        (f"{BAKE}/signature", "ovenStatus (ovenTray*, long)", "changed", "ovenBake", CYTHON),
        (f"{BAKE}/python", GONE, "changed", "ovenBake", PYTHON),
        (f"{BAKE}/python/returns", "tuple[ovenStatus, int]", "changed", "ovenBake", PYTHON),
        (PARAMETERS, [TRAY], "changed", "ovenBake", PYTHON),
        (PARAMETERS, [MINUTES, TRAY], "changed", "ovenBake", PYTHON),
        (PARAMETERS, [TRAY, MINUTES, FAN], "changed", "ovenBake", PYTHON),
        (PARAMETERS, [TRAY, MINUTES, FAN | {"optional": True}], "changed", "ovenBake", NOBODY),
        (PARAMETERS, [TRAY, MINUTES | {"optional": False}], "changed", "ovenBake", PYTHON),
        (PARAMETERS, [TRAY | {"name": "pan"}, MINUTES], "changed", "ovenBake", PYTHON),
        (PARAMETERS, [TRAY | {"type": "ovenTray"}, MINUTES], "changed", "ovenBake", PYTHON),
        (PARAMETERS, [TRAY, MINUTES | {"type": "Integer | None"}], "changed", "ovenBake", NOBODY),
        ("types/ovenDoor", GONE, "removed", "ovenDoor", PYTHON),
        ("types/ovenDoor/c_type", "long", "changed", "ovenDoor", CYTHON),
        ("types/ovenTray/size", 32, "changed", "ovenTray", CYTHON),
        ("types/ovenTray/alignment", 16, "changed", "ovenTray", CYTHON),
        (f"{FIELDS}/rows", GONE, "removed", "ovenTray.rows", BOTH),
        (f"{FIELDS}/rows/offset", 8, "changed", "ovenTray.rows", CYTHON),
        (f"{FIELDS}/rows/c_type", "short", "changed", "ovenTray.rows", CYTHON),
        (f"{FIELDS}/rows/reads", "float", "changed", "ovenTray.rows", PYTHON),
        (f"{FIELDS}/rows/accepts", GONE, "changed", "ovenTray.rows", PYTHON),
        (f"{FIELDS}/depth", {"offset": 8, "c_type": "int"}, "added", "ovenTray.depth", NOBODY),
        (f"{FIELDS}/reserved/offset", 12, "changed", "ovenTray.reserved", NOBODY),
        ("enums/ovenStatus", GONE, "removed", "ovenStatus", PYTHON),
        ("enums/ovenStatus/OVEN_COLD", GONE, "removed", "ovenStatus.OVEN_COLD", BOTH),
        ("enums/ovenStatus/OVEN_COLD", 7, "changed", "ovenStatus.OVEN_COLD", CYTHON),
        ("enums/ovenStatus/OVEN_STATUS_MAX", 3, "changed", "ovenStatus.OVEN_STATUS_MAX", NOBODY),
        ("constants/OVEN_SHELVES", "4", "changed", "OVEN_SHELVES", CYTHON),
        ("constants/OVEN_VERSION", "1010", "changed", "OVEN_VERSION", NOBODY),
        ("attributes/OVEN_HEAT", "float", "changed", "OVEN_HEAT", PYTHON),
    ],
)
def test_each_change_names_whom_it_breaks(diff, edited, path, value, action, name, breaks):
    new = edited({path: value})
    status, out, _ = diff(STORED, new, "--json", "--check")
    [change] = json.loads(out)["changes"]
    assert (change["action"], change["name"], change["breaks"]) == (action, name, breaks)
    assert status == bool(breaks)
    status, out, _ = diff(STORED, new)
    assert status == 0
    assert f"`{name}`" in out


BAKER = json.loads(STORED.read_text())["libraries"]["oven"]["functions"]["ovenBake"]
ROWS = {"offset": 0, "c_type": "int", "reads": "int", "accepts": "Integer"}
STATUS = "enums/ovenStatus"


@pytest.mark.parametrize(
    ("gone", "edits", "heir"),
    [
        (BAKE, {"functions/ovenRoast": BAKER}, "ovenRoast"),
        (BAKE, {"functions/ovenRoast": BAKER | {"symbol": "ovenRoast"}}, None),
        (BAKE, {"functions/ovenRoast": BAKER, "functions/ovenGrill": BAKER}, None),
        (f"{STATUS}/OVEN_COLD", {f"{STATUS}/OVEN_COOL": 1}, "OVEN_COOL"),
        (f"{STATUS}/OVEN_COLD", {f"{STATUS}/OVEN_RESERVED1": 1}, None),
        (f"{STATUS}/OVEN_COLD", {f"{STATUS}/OVEN_STATUS_MAX": 1}, None),
        (f"{STATUS}/OVEN_COLD", {f"{STATUS}/OVEN_HOT": 1, f"{STATUS}/OVEN_DONE": 5}, None),
        (STATUS, {"enums/ovenState": {"OVEN_DONE": 0, "OVEN_COLD": 1}}, None),
        (STATUS, {"enums/e": {"OVEN_DONE": 0, "OVEN_COLD": 1, "OVEN_STATUS_MAX": 2}}, "e"),
        (f"{FIELDS}/rows", {f"{FIELDS}/lines": ROWS}, "lines"),
        (f"{FIELDS}/rows", {f"{FIELDS}/pad0": ROWS}, None),
        (f"{FIELDS}/rows", {f"{FIELDS}/lines": ROWS | {"c_type": "float"}}, None),
        (f"{FIELDS}/rows", {f"{FIELDS}/lines": ROWS, f"{FIELDS}/columns/offset": 8}, None),
    ],
)
def test_a_successor_is_named_only_on_evidence(diff, edited, gone, edits, heir):
    changes = json.loads(diff(STORED, edited({gone: GONE} | edits), "--json")[1])["changes"]
    [change] = [each for each in changes if each["action"] in ("removed", "renamed")]
    assert (change["action"], change["new"]) == ("renamed" if heir else "removed", heir)
    assert "python" in change["breaks"]


def test_json_of_format_1_keeps_its_keys_and_values(diff, edited):
    new = edited({BAKE: GONE, "types/ovenTray/size": 32, "constants/OVEN_DOORS": "1"})
    sample = STORED.with_name("test_diff_output_1.json")
    assert json.loads(diff(STORED, new, "--json")[1]) == json.loads(sample.read_text())


def test_markdown_puts_breaks_first_and_keeps_text_as_text(diff, edited):
    new = edited(
        {
            "constants/a`\n# b": "1",
            "enums/ovenStatus/OVEN_COLD": GONE,
            "enums/ovenStatus/OVEN_COOL": 1,
            f"{FIELDS}/rows/offset": 4,
            f"{FIELDS}/columns/offset": 0,
        }
    )
    assert list(filter(None, diff(STORED, new)[1].splitlines())) == [
        "# API changes from CUDA 1.0 to 1.0",
        "Changes: 5. Breaking: 3.",
        "## Breaks Python callers",
        "### oven",
        "- Enum value `ovenStatus.OVEN_COLD`: renamed to `OVEN_COOL`",
        "## Breaks prebuilt Cython extensions",
        "### oven",
        "- Type `ovenTray`: 2 fields moved, starting with `rows` (offset 0 → 4)",
        "## Added",
        "### oven",
        "- Constant `` a` # b ``: added",
        "- Enum value `ovenStatus.OVEN_COOL`: added as 1",
    ]


def test_wheels_and_files_saved_on_windows_are_sides(diff, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        wheel.write(STORED, "cuda/bindings/_internal/api.json")
    (tmp_path / "api.json").write_text(STORED.read_text(), encoding="utf-8-sig", newline="\r\n")
    status, out, _ = diff(tmp_path / "a.whl", tmp_path, "--check")
    assert (status, out.splitlines()[-1]) == (0, "No changes.")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "{", "not an API snapshot"),
        ("a.json", "[]", "not an API snapshot"),
        ("a.json", '{"cuda_bindgen_api": 2}', "format 2.*upgrade"),
        ("a.json", '{"cuda_bindgen_api": 1}', r"missing @ \$.toolkit"),
        ("a.json", STORED.read_text().replace('"size": 8', '"size": "8"'), r"ovenDoor..\.size"),
        ("a.json", None, "No such file"),
        ("a.whl", "text", "not a wheel"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_side_is_an_error_and_not_a_break(diff, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_text(content)
    status, out, error = diff(STORED, tmp_path / name, "--check")
    assert (status, out) == (2, "")
    assert re.search(f"{name}.*{message}|{message}.*{name}", error)


def test_the_installed_snapshot_matches_its_toolkit_and_its_package(diff, toolkit):
    from cuda.bindings import _internal, cydriver, driver

    path = Path(_internal.__file__).with_name("api.json")
    assert diff(path, toolkit)[1].endswith("No changes.\n")
    library = snapshot.decode(path.read_bytes(), "").libraries["driver"]
    assert library.functions.keys() == cydriver.__pyx_capi__.keys()
    assert library.functions["cuMemAlloc"].signature == "CUresult (CUdeviceptr*, size_t)"
    value = driver.CUDA_RESOURCE_DESC()
    field = library.types["CUDA_RESOURCE_DESC_st"].fields["res.linear.devPtr"]
    assert field.offset == value.res.linear.devPtr.getPtr() - value.getPtr()
    assert field.c_type == "CUdeviceptr"
    assert not re.search(r"anon_\w+\d", path.read_text())


def test_the_known_breaks_from_12_9_to_13_0(diff):
    status, out, _ = diff("12.9", "13.0", "--check")
    python, cython = out.split("\n## ")[1:3]
    assert status == 1
    assert "`cuCtxCreate(flags, dev)` → `cuCtxCreate(ctxCreateParams, flags, dev)`" in python
    assert "`cudaDeviceProp.clockRate`: removed" in python
    assert "`cuCtxCreate_v4`: renamed to `cuCtxCreate`" in python
    assert "`cudaMemAdvise_v2`: renamed to `cudaMemAdvise`" in python
    assert "`cudaThreadExit`: removed" in python
    assert "renamed to `cudaDevAttrTimelineSemaphoreInteropSupported`" in python
    assert "`cudaDeviceAttr.cudaDevAttrCooperativeMultiDeviceLaunch`: removed" in python
    assert "`cuCtxCreate`: C signature" in cython
    assert "`cudaDeviceProp`: size 1032 → 1008" in cython
    assert "`CUtensorMap`: alignment 64 → 128" in cython
