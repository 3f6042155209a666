"""A call in an earlier release's form is told what changed, and other faults are not."""

import inspect

import pytest
from cuda.bindings import checked, driver, runtime

from cuda_bindgen_compat.upgrade import rules as upgrade_rules

pytestmark = pytest.mark.skipif(driver.CUDA_VERSION < 13000, reason="these changed in CUDA 13")


def refusal(function, *arguments, **keywords):
    with pytest.raises(TypeError) as caught:
        function(*arguments, **keywords)
    return str(caught.value)


def test_the_message_says_what_changed_and_what_to_write():
    advice = (
        ". Since CUDA 13.0 it takes (ctxCreateParams, flags, dev), not (flags, dev): "
        "write cuCtxCreate(None, flags, dev)"
    )
    assert refusal(driver.cuCtxCreate, 0, 0) == f"cuCtxCreate(): missing argument 'dev'{advice}"
    assert refusal(driver.cuCtxCreate, flags=0, dev=0).endswith(advice)


@pytest.mark.parametrize(("name", "changes"), upgrade_rules.load().calls.items())
def test_each_rule_reaches_its_function(name, changes):
    module, _, name = name.partition(".")
    function = getattr({"driver": driver, "runtime": runtime}[module], name)
    was = changes[-1].earlier_parameters or [
        each for each in inspect.signature(function).parameters if each != changes[-1].new_parameter
    ]
    for message in (refusal(function, *[1] * len(was)), refusal(function, **dict.fromkeys(was, 1))):
        assert f"not ({', '.join(was)}): " in message


def test_a_checked_call_is_told_in_its_own_form():
    assert refusal(checked.driver.cuCtxCreate, 0, 0).endswith("write cuCtxCreate(None, flags, dev)")
    assert refusal(checked.runtime.cudaGraphAddNode, 0, [], None).endswith(
        "write cudaGraphAddNode(graph, pDependencies, None, nodeParams)"
    )
    assert "give a cudaMemLocation" in refusal(checked.runtime.cudaMemAdvise, 1, 1, 1, 0)


def test_other_faults_get_no_advice():
    messages = [
        refusal(driver.cuCtxCreate, 0),
        refusal(driver.cuCtxCreate, 0, device=0),
        refusal(driver.cuCtxCreate, "params", 0, 0),
        refusal(driver.cuMemAdvise, 1, "count", 1, driver.CUmemLocation()),
    ]
    assert [message for message in messages if "Since" in message] == []
