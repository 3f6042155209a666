"""Tensors, scalars, descriptors and attributes, on an invented library."""

import ctypes
import random
import struct
import weakref

import numpy
import pytest
from cuda.bindings.checked import runtime

from tma.producers import CPU, Exchanged, Versioned

HANDLE, VECTOR, STREAM, NOT_READY = 0x10, 0x20, 0x30, 600
R_32F, R_64F, R_16F, R_32I, C_64F, R_16BF = 0, 1, 2, 10, 5, 14


@pytest.fixture
def toy(algebra):
    return algebra[0]


@pytest.fixture
def fake(algebra):
    algebra[1].on("toyCreateVector", vector=VECTOR)
    algebra[1].on("toyGetStream", stream=STREAM)
    return algebra[1]


def heard(fake, function, name, size):
    """The bytes behind that parameter, at each call."""
    seen = []
    fake.on(function, lambda call: seen.append(call[name].read(size)))
    return seen


def test_no_buffer_passes_for_an_incomplete_struct(toy, fake):
    for wrong in (bytearray(64), Versioned((64,))):
        with pytest.raises(TypeError, match="an address that the library gave"):
            toy.toyCheckPlan(wrong)
    toy.toyCheckPlan(1 << 40)
    assert [call["plan"] for call in fake.calls_to("toyCheckPlan")] == [1 << 40]


def test_a_tensor_gives_its_address_and_a_number_its_bytes(toy, fake):
    seen = heard(fake, "toyScale", "alpha", 8)
    for alpha in (2 - 3j, 2, numpy.complex64(1j)):
        toy.toyScale(HANDLE, 4, alpha, Versioned((4,), dtype="complex64", address=0x7000), 1)
    assert [struct.unpack("2f", each) for each in seen] == [(2, -3), (2, 0), (0, 1)]
    assert fake.calls[-1]["x"] == 0x7000


@pytest.mark.parametrize(
    ("kind", "number", "expected"),
    [
        (R_32F, 1.5, struct.pack("f", 1.5)),
        (R_64F, 3, struct.pack("d", 3)),
        (R_16F, -0.5, struct.pack("e", -0.5)),
        (R_16BF, 2, b"\0\x40"),
        (R_32I, -7, struct.pack("i", -7)),
        (C_64F, 1 + 2j, struct.pack("2d", 1, 2)),
    ],
)
def test_another_argument_types_a_scalar(toy, fake, kind, number, expected):
    seen = heard(fake, "toyScaleEx", "alpha", len(expected))
    toy.toyScaleEx(HANDLE, 4, number, kind, Versioned((4,)), R_32F, 1)
    assert seen == [expected]


@pytest.mark.parametrize(("kind", "number"), [(R_32F, 1j), (R_32I, 0.5), (R_32F, None), (999, 1)])
def test_a_scalar_that_its_type_cannot_hold_is_refused(toy, fake, kind, number):
    with pytest.raises(TypeError, match="alpha"):
        toy.toyScaleEx(HANDLE, 4, number, kind, Versioned((4,)), R_32F, 1)


@pytest.mark.parametrize(
    ("tensor", "error", "message"),
    [
        (Versioned((4,), dtype="float64"), TypeError, "of float32, got one of float64"),
        (Versioned((3,)), ValueError, r"at least 4 elements \(span\(1, n, incx\)\), got 3"),
        (None, ValueError, "at least 4 elements .*, got 0"),
        (Versioned((4,), flags=1), ValueError, "read-only"),
        (Versioned((4,), (2,)), ValueError, "not contiguous"),
        (Versioned((4,), address=0x1002), ValueError, "no multiple of 4"),
        (Versioned((4,), device=CPU), ValueError, "pageable host memory"),
        ([1.0] * 4, TypeError, "a tensor"),
    ],
)
def test_an_unfit_tensor_never_reaches_the_library(toy, fake, fake_driver, tensor, error, message):
    fake_driver.on("cuPointerGetAttribute", returns=1)
    with pytest.raises(error, match=message):
        toy.toyScaleEx(HANDLE, 4, 1, R_32F, tensor, R_32F, 1)
    assert fake.calls_to("toyScaleEx") == []


def test_a_view_passes_where_its_strides_are_those_of_the_call(toy, fake):
    columns = Versioned((3, 4), (1, 5))
    toy.toyNorm(HANDLE, 3, 4, columns, 5)
    toy.toyScale(HANDLE, 4, 1, Versioned((4,), (3,), "complex64"), -3)
    with pytest.raises(ValueError, match=r"strides \(1, 5\) .* steps by 3"):
        toy.toyNorm(HANDLE, 3, 4, columns, 3)
    with pytest.raises(ValueError, match=r"at least 19 elements .*, got 18"):
        toy.toyNorm(HANDLE, 4, 4, columns, 5)


@pytest.mark.parametrize(
    ("shape", "strides", "sizes"),
    [
        ((4, 3, 2), (12, 2, 1), (2, 3, 2, 12, 4)),  # Every other matrix.
        ((4, 3, 2), (0, 2, 1), (2, 3, 2, 0, 4)),  # One matrix for all.
        ((4, 3, 2), (2, 8, 1), (2, 3, 8, 2, 4)),  # Interleaved.
        ((4, 2), (8, 1), (2, 1, 2, 8, 4)),  # Padded vectors.
        ((4, 3, 2), (12, 4, 1), (2, 12, 4, 0, 1)),  # Two axes that continue each other.
        ((4, 3), (5, 1), (2, 3, 5, 0, 1)),  # A part of the view.
    ],
)
def test_a_batch_may_be_any_view_that_the_call_describes(toy, fake, shape, strides, sizes):
    m, n, *steps = sizes
    toy.toyClear(HANDLE, m, n, Versioned(shape, strides), *steps)
    assert len(fake.calls_to("toyClear")) == 1


@pytest.mark.parametrize(
    ("shape", "strides", "sizes", "message"),
    [
        ((4, 3, 2), (12, 2, 1), (2, 3, 2, 6, 4), "steps by 2 and 6"),
        ((4, 3, 2), (12, 2, 1), (2, 12, 2, 0, 1), "steps by 2$"),
        ((4, 3, 2), None, (2, 3, 2, -6, 4), "before the tensor's start"),
        ((4, 2), (4, 1), (3, 2, 4, 0, 1), "into the gaps"),
        ((4,), (2,), (2, 2, 2, 0, 1), "into the gaps"),
        ((4, 3, 2), (12, 2, 1), (2, 4, 2, 12, 2), "into the gaps"),
    ],
)
def test_a_call_touches_nothing_outside_its_view(toy, fake, shape, strides, sizes, message):
    m, n, *steps = sizes
    with pytest.raises(ValueError, match=message):
        toy.toyClear(HANDLE, m, n, Versioned(shape, strides), *steps)
    assert fake.calls_to("toyClear") == []


def test_the_pointer_mode_says_where_a_scalar_is(toy, fake):
    matrix, one = Versioned((2, 2)), Versioned((1,), address=0x9000)
    fake.on("toyNorm", result=2.5)
    assert toy.toyNorm(HANDLE, 2, 2, matrix, 2) == 2.5
    with pytest.raises(TypeError, match="on the host"):
        toy.toyScaleEx(HANDLE, 4, one, R_32F, matrix, R_32F, 1)

    fake.on("toyNorm")
    fake.on("toyGetMode", mode=1)
    assert toy.toyNorm(HANDLE, 2, 2, matrix, 2, one) is one
    assert fake.calls[-1]["result"] == 0x9000
    for number in (1, 1.0):
        with pytest.raises(TypeError, match="on the device"):
            toy.toyScaleEx(HANDLE, 4, number, R_32F, matrix, R_32F, 1)
    with pytest.raises(TypeError, match="on the device"):
        toy.toyNorm(HANDLE, 2, 2, matrix, 2)


def test_a_workspace_has_the_size_that_its_query_gives_for_the_same_arguments(toy, fake):
    fake.on("toySortSize", lambda call: call["room"].write(int(12 * call["margin"])))
    toy.toySort(HANDLE, 2, Exchanged((4,)), 3, 0.5, Exchanged((6,)), 1)
    toy.toySort(HANDLE, 2, Exchanged((4,)), 3, 0.5, 0x1000, 1)  # A raw address asks nothing.
    (asked,), called = fake.calls_to("toySortSize"), fake.calls_to("toySort")[0]
    assert [int(asked[name]) for name in ("x", "n", "incx")] == [int(called["x"]), 2, 3]
    for told, needed in (1, 6), (7, 7):
        with pytest.raises(ValueError, match=rf"'work'.* at least {needed} .*toySortSize.*got 5"):
            toy.toySort(HANDLE, 2, Exchanged((4,)), 3, 0.5, Exchanged((5,)), told)
    assert len(fake.calls_to("toySort")) == 2


def test_a_failed_question_is_the_failure_of_the_call(toy, fake):
    fake.on("toyGetMode", returns=1)
    with pytest.raises(toy.AlgebraError, match=r"^toyNorm failed with TOY_FAILED \(1\)$"):
        toy.toyNorm(HANDLE, 0, 0, None, 1)
    assert fake.calls_to("toyNorm") == []


def test_work_on_the_handle_s_stream_is_ordered_with_the_tensor_s(toy, fake, fake_driver):
    def waits(current):
        fake_driver.reset()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Exchanged, "current_stream", current)
            toy.toyNorm(HANDLE, 2, 2, Exchanged((2, 2)), 2)
        return [call["hStream"] for call in fake_driver.calls_to("cuStreamWaitEvent")]

    assert waits(STREAM) == []
    assert waits(0x99) == [STREAM, 0x99]


def test_work_that_would_miss_the_tensor_s_capture_is_refused(toy, fake, fake_driver, monkeypatch):
    monkeypatch.setattr(Exchanged, "current_stream", 0x99)
    fake_driver.on("cuStreamIsCapturing", lambda c: c["captureStatus"].write(c["hStream"] == 0x99))
    with pytest.raises(ValueError, match="being captured"):
        toy.toyNorm(HANDLE, 2, 2, Exchanged((2, 2)), 2)
    assert fake.calls_to("toyNorm") == []


def test_a_descriptor_holds_its_tensors_and_then_the_stream_does(toy, fake, fake_driver, catch_up):
    values, weights = Versioned((4,)), Versioned((4,), address=0x5000)
    alive = [weakref.ref(values), weakref.ref(weights)]
    vector = toy.toyCreateVector(4, values)
    seen = heard(fake, "toySetAttribute", "value", 8)
    toy.toySetAttribute(vector, toy.toyAttribute.TOY_WEIGHTS, weights)
    del values, weights
    assert seen == [struct.pack("P", 0x5000)] and all(each() for each in alive)

    fake_driver.on("cuEventQuery", returns=NOT_READY)
    toy.toyNegate(HANDLE, vector)
    toy.toyDestroyVector(vector)  # C takes its const twin here.
    catch_up()
    assert all(each() for each in alive)
    fake_driver.on("cuEventQuery")
    catch_up()
    assert not any(each() for each in alive)


def test_a_tensor_that_has_moved_is_refused(toy, fake):
    vector = toy.toyCreateVector(4, values := Versioned((4,)))
    values.address += 0x100
    with pytest.raises(ValueError, match="has moved"):
        toy.toyNegate(HANDLE, vector)
    toy.toyDestroyVector(vector)


def test_attributes_are_values_with_no_size(toy, fake):
    def tell(data):
        def answer(call):
            call["written"][0] = len(data)
            if call["size"] >= len(data):
                ctypes.memmove(call["value"], data, len(data))

        fake.on("toyGetAttribute", answer)

    seen = heard(fake, "toySetAttribute", "value", 8)
    toy.toySetAttribute(VECTOR, toy.toyAttribute.TOY_LENGTH, -5)
    assert (seen, fake.calls[-1]["size"]) == ([struct.pack("q", -5)], 8)
    tell(seen[0])
    assert toy.toyGetAttribute(VECTOR, toy.toyAttribute.TOY_LENGTH) == -5
    tell(struct.pack("3H", 7, 8, 9))
    assert toy.toyGetAttribute(VECTOR, toy.toyAttribute.TOY_STEPS) == [7, 8, 9]


def test_a_type_of_the_toolkit_is_one_in_every_module(toy, fake):
    real = runtime.cudaDataType.CUDA_R_32F
    toy.toyScaleEx(HANDLE, 0, 1, real, None, real, 1)
    with pytest.raises(TypeError, match="cudaDataType"):
        toy.toyScaleEx(HANDLE, 0, 1, toy.toyMode.TOY_ON_HOST, None, real, 1)
    with pytest.raises(TypeError, match="toyHandle"):
        toy.toyNegate(toy.toyVector_t(VECTOR), VECTOR)


def test_no_value_crashes_a_call(toy, fake, fake_driver):
    fake_driver.on("cuPointerGetAttribute", returns=1)
    tensor = Exchanged((4,))
    calls = {
        toy.toyScaleEx: [HANDLE, 4, 1, R_32F, tensor, R_32F, 1],
        toy.toyNorm: [HANDLE, 2, 2, tensor, 2, None],
        toy.toyCreateVector: [4, tensor],
        toy.toySetAttribute: [VECTOR, 1, tensor],
    }
    odd = [None, object(), "1", b"", [1], (), 1j, float("nan"), 1e300, -1, 0, 2, 2**31, 2**64]
    odd += [numpy.zeros(()), numpy.float16(1), numpy.array([None]), ctypes.c_char_p(b"x")]
    odd += [Versioned(()), Versioned((0,)), Versioned((2, 2), (0, 0)), Versioned((2,), (-1,))]
    odd += [Versioned((2**62, 4)), Versioned((4,), dtype="float4"), Versioned((4,), address=0)]
    generator, outcomes = random.Random(0), set()
    for _ in range(2000):
        function, good = generator.choice(list(calls.items()))
        fake.on("toyGetMode", mode=generator.randrange(2))
        try:
            function(*(generator.choice(odd) if generator.random() < 0.3 else v for v in good))
            outcomes.add("passed")
        except (TypeError, ValueError, OverflowError, BufferError) as error:
            outcomes.add(function.__name__ in str(error))
    toy.toyDestroyVector(VECTOR)
    assert outcomes == {"passed", True}
