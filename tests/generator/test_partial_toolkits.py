"""A toolkit that lacks an optional header still gives modules that fit each other."""

import shutil

from cuda_bindgen.libraries import plan_toolkit
from support.toolkit import pinned_headers


def test_a_handle_whose_base_is_left_out_stands_alone(tmp_path, capsys):
    toolkit = tmp_path / "toolkit"
    shutil.copytree(pinned_headers("12.0"), toolkit, ignore=shutil.ignore_patterns("cudaEGL.h"))
    modules = {
        plan["library"]["name"]: plan["surfaces"][0] for plan in plan_toolkit(str(toolkit)).plans
    }
    classes = {each["name"]: each for each in modules["runtime"]["classes"]}
    assert "CUeglStreamConnection" not in modules["driver"]["exports"]
    connection = classes["cudaEglStreamConnection"]
    assert (connection["base_module"], connection["base"], connection["has_index"]) == (
        "",
        "",
        True,
    )
    assert classes["cudaStream_t"]["base"] == "CUstream"
    assert "the absent driver.CUeglStreamConnection" in capsys.readouterr().err
