"""Other libraries of the toolkit are planned from a [library] table alone."""

import functools
import re

import pytest

from cuda_bindgen import planner
from cuda_bindgen.toolkit import find_toolkit
from generator.invented import render_plans

LIBRARIES = {
    "cublas": ("cublasStatus_t", "CUBLAS_STATUS_NOT_INITIALIZED", "cublas_v2.h cublas_api.h"),
    "cudnn": ("cudnnStatus_t", "CUDNN_STATUS_NOT_INITIALIZED", "cudnn.h cudnn_graph.h cudnn_ops.h"),
    "cufft": ("cufftResult", "CUFFT_SETUP_FAILED", "cufft.h cufftXt.h"),
    "cupti": ("CUptiResult", "CUPTI_ERROR_UNKNOWN", "cupti.h cupti_activity.h cupti_callbacks.h"),
    "curand": ("curandStatus_t", "CURAND_STATUS_NOT_INITIALIZED", "curand.h"),
    "cusolver": ("cusolverStatus_t", "CUSOLVER_STATUS_NOT_INITIALIZED", "cusolverDn.h"),
    "cusparse": ("cusparseStatus_t", "CUSPARSE_STATUS_NOT_INITIALIZED", "cusparse.h"),
    "nccl": ("ncclResult_t", "ncclSystemError", "nccl.h"),
}


@functools.cache
def toolkit():
    return find_toolkit(None, planner.shipped_libraries())


def plan(folder, name, rules=""):
    status, sentinel, headers = LIBRARIES[name]
    if missing := [each for each in headers.split() if toolkit().header(each) is None]:
        pytest.skip(f"the toolkit has no {missing[0]}")
    tables = ", ".join(f'{{ file = "{each}" }}' for each in headers.split())
    file = folder / f"{name}.toml"
    file.write_text(
        f'format = 1\n[library]\nname = "{name}"\ntitle = "{name}"\nsoname = "lib{name}.so"\n'
        f'status = "{status}"\nsentinel = "{sentinel}"\nheaders = [{tables}]\n{rules}'
    )
    return planner.make_plan(
        planner.read_library(file), toolkit().version, toolkit().include_folders
    )


def roles(planned):
    functions = planned["api"]["functions"]
    return {(f["name"], each["name"]): each["role"] for f in functions for each in f["parameters"]}


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_report_s_rules_settle_everything_and_change_nothing_else(name, tmp_path):
    bare = plan(tmp_path, name)
    report = render_plans(bare)["report.md"].decode()
    settled = plan(tmp_path, name, "".join(re.findall(r"```toml\n(.*?)```", report, re.S)))
    assert bare["undecided"]
    assert settled["undecided"] == []
    assert roles(settled) == {
        key: role.replace("undecided", "address") for key, role in roles(bare).items()
    }


def test_parameters_of_one_shape_share_a_suggestion(tmp_path):
    findings = plan(tmp_path, "cublas")["undecided"]
    assert len({each["rule"] for each in findings}) < len(findings) / 20


@pytest.mark.parametrize(
    ("name", "function", "parameter"),
    [
        ("cublas", "cublasCaxpy", "x"),
        ("cublas", "cublasSgemmBatched", "Aarray"),
        ("cudnn", "cudnnGetTensorNdDescriptor", "dimA"),
        ("cufft", "cufftGetSizeMany", "n"),
        ("cupti", "cuptiActivityGetAttribute", "valueSize"),
        ("curand", "curandGenerate", "outputPtr"),
    ],
)
def test_what_may_be_an_array_or_an_input_is_not_guessed(name, function, parameter, tmp_path):
    assert roles(plan(tmp_path, name))[function, parameter] == "undecided"
