"""What cuDLA does that the comparison with NVIDIA's package does not show."""

import pytest
from cuda.bindings import cudla


def test_a_task_holds_its_lists(fake_cudla):
    def note(call):
        task = call["ptrToTasks"][0]
        seen.append(task.inputTensor[: task.numInputTensors])

    seen, task = [], cudla.Task(input_tensor=[5, 6])
    fake_cudla.on("cudlaSubmitTask", note)
    cudla.submit_task(1, task, 1, 0, 0)
    assert seen == [[5, 6]]
    task.num_input_tensors = 3
    with pytest.raises(ValueError, match="num_input_tensors is 3"):
        cudla.submit_task(1, task, 1, 0, 0)
    events = cudla.WaitEvents(pre_fences=[cudla.Fence(fence=7), cudla.Fence(fence=8)])
    assert [each.fence for each in events.pre_fences] == [7, 8]


@pytest.mark.parametrize("field", ["wait_events", "signal_events"])
def test_a_struct_that_a_task_points_at_is_checked_with_it(fake_cudla, field):
    events = cudla.WaitEvents(pre_fences=[cudla.Fence()])
    task = cudla.Task(**{field: events})
    cudla.submit_task(1, task, 1, 0, 0)
    events.num_events = 50
    with pytest.raises(ValueError, match="num_events is 50, but pre_fences has a length of 1"):
        cudla.submit_task(1, task, 1, 0, 0)
    assert len(fake_cudla.calls) == 1
