"""Graphs on a real GPU: built, captured, inspected and updated."""

import gc

import pytest
from cuda.bindings import driver, runtime

from gpu.device import COUNT, SIZE, arguments, check, first_device, kernel, launch, read

pytestmark = pytest.mark.gpu
NodeType = driver.CUgraphNodeType
GLOBAL = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL


def kernel_parameters(name, values, number):
    shape = {"gridDimX": 1, "gridDimY": 1, "gridDimZ": 1, "blockDimY": 1, "blockDimZ": 1}
    return driver.CUDA_KERNEL_NODE_PARAMS(
        func=kernel(name), blockDimX=COUNT, kernelParams=arguments(values, number), **shape
    )


def capture(stream, values, *steps):
    launches = [(kernel(name), arguments(values, number)) for name, number in steps]
    check(driver.cuStreamBeginCapture(stream, GLOBAL))
    for function, parameters in launches:
        launch(function, parameters, stream)
    return check(driver.cuStreamEndCapture(stream))


def test_a_graph_built_node_by_node(context, stream, values):
    graph = check(driver.cuGraphCreate(0))
    fill = driver.CUDA_MEMSET_NODE_PARAMS(dst=values, value=5, elementSize=4, width=COUNT, height=1)
    first = check(driver.cuGraphAddMemsetNode(graph, None, 0, fill, context))
    add, multiply = kernel_parameters("add", values, 2), kernel_parameters("multiply", values, 3)
    gc.collect()  # The structs alone now hold the packed arguments.
    second = check(driver.cuGraphAddKernelNode(graph, [first], 1, add))
    third = check(driver.cuGraphAddKernelNode(graph, [], 0, multiply))
    check(driver.cuGraphAddDependencies(graph, [second], [third], None, 1))

    executable = check(driver.cuGraphInstantiate(graph, 0))
    check(driver.cuGraphLaunch(executable, stream))
    assert read(values) == [21] * COUNT

    changed = kernel_parameters("multiply", values, 10)
    check(driver.cuGraphExecKernelNodeSetParams(executable, third, changed))
    check(driver.cuGraphLaunch(executable, stream))
    assert read(values) == [70] * COUNT


def test_a_captured_graph_can_be_inspected(stream, values):
    graph = capture(stream, values, ("add", 1), ("multiply", 2), ("add", 3))
    assert check(driver.cuGraphGetNodes(graph)) == ([], 3)
    nodes, _ = check(driver.cuGraphGetNodes(graph, 3))
    assert {check(driver.cuGraphNodeGetType(n)) for n in nodes} == {
        NodeType.CU_GRAPH_NODE_TYPE_KERNEL
    }
    (root,), _ = check(driver.cuGraphGetRootNodes(graph, 1))
    sources, targets, edges, count = check(driver.cuGraphGetEdges(graph, 2))
    assert count == 2
    assert [(edge.type, edge.from_port, edge.to_port) for edge in edges] == [(0, 0, 0)] * 2

    following = dict(zip(sources, targets, strict=True))
    chain = [root, following[root], following[following[root]]]
    parameters = [check(driver.cuGraphKernelNodeGetParams(node)) for node in chain]
    names = [check(driver.cuFuncGetName(each.func)) for each in parameters]
    assert names == [b"add", b"multiply", b"add"]
    assert parameters[0].blockDimX == COUNT
    assert check(driver.cuGraphNodeGetDependencies(chain[2], 1))[0] == [chain[1]]


def test_a_capture_in_progress_shows_its_last_nodes(stream, values):
    add = kernel("add")
    check(driver.cuStreamBeginCapture(stream, GLOBAL))
    launch(add, arguments(values, 1), stream)
    state, _, capturing, last, edges, count = check(driver.cuStreamGetCaptureInfo(stream))
    graph = check(driver.cuStreamEndCapture(stream))
    assert state is driver.CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE
    assert (capturing, count, len(edges)) == (graph, 1, 1)
    assert last == check(driver.cuGraphGetNodes(graph, 1))[0]


@pytest.mark.parametrize(
    "update", [driver.cuGraphExecUpdate, runtime.cudaGraphExecUpdate], ids=["driver", "runtime"]
)
def test_an_update_applies_or_says_why_not(stream, values, update):
    executable = check(driver.cuGraphInstantiate(capture(stream, values, ("add", 1)), 0))
    assert check(update(executable, capture(stream, values, ("add", 7)))).result == 0
    check(driver.cuGraphLaunch(executable, stream))
    assert read(values) == [7] * COUNT

    status, why = update(executable, capture(stream, values, ("add", 1), ("add", 2)))
    assert status == driver.CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE
    assert why.result == driver.CUgraphExecUpdateResult.CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED
    runtime.cudaGetLastError()


def test_an_allocation_node_writes_its_address_into_the_parameters(stream):
    graph = check(driver.cuGraphCreate(0))
    parameters = driver.CUgraphNodeParams(type=NodeType.CU_GRAPH_NODE_TYPE_MEM_ALLOC)
    parameters.alloc.bytesize = SIZE
    parameters.alloc.poolProps.allocType = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    parameters.alloc.poolProps.location = first_device()
    check(driver.cuGraphAddNode(graph, None, None, 0, parameters))

    check(driver.cuGraphLaunch(check(driver.cuGraphInstantiate(graph, 0)), stream))
    check(driver.cuMemsetD32Async(parameters.alloc.dptr, 9, COUNT, stream))
    assert read(parameters.alloc.dptr) == [9] * COUNT
    used = driver.CUgraphMem_attribute.CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT
    assert int(check(driver.cuDeviceGetGraphMemAttribute(0, used))) >= SIZE
    check(driver.cuMemFree(parameters.alloc.dptr))


@pytest.mark.parametrize(("condition", "expected"), [(0, 0), (1, 4)])
def test_a_conditional_node_lends_its_body(context, stream, values, condition, expected):
    graph = check(driver.cuGraphCreate(0))
    parameters = driver.CUgraphNodeParams(type=NodeType.CU_GRAPH_NODE_TYPE_CONDITIONAL)
    flags = driver.CU_GRAPH_COND_ASSIGN_DEFAULT
    handle = check(driver.cuGraphConditionalHandleCreate(graph, context, condition, flags))
    parameters.conditional.handle = handle
    parameters.conditional.type = driver.CUgraphConditionalNodeType.CU_GRAPH_COND_TYPE_IF
    parameters.conditional.size = 1
    parameters.conditional.ctx = context
    check(driver.cuGraphAddNode(graph, None, None, 0, parameters))

    (body,) = parameters.conditional.phGraph_out
    check(driver.cuGraphAddKernelNode(body, None, 0, kernel_parameters("add", values, 4)))
    check(driver.cuGraphLaunch(check(driver.cuGraphInstantiate(graph, 0)), stream))
    assert read(values) == [expected] * COUNT
