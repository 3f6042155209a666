"""Values whose type an attribute or an option decides."""

import pytest
from cuda.bindings import driver
from cuda.bindings.checked import SizeError

Jit = driver.CUjit_option
LOG = [Jit.CU_JIT_ERROR_LOG_BUFFER, Jit.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("CONTEXT", b"\x07", driver.CUcontext(7)),
        ("IS_MANAGED", b"\x01", True),
        ("DEVICE_ORDINAL", b"\xfe\xff\xff\xff", -2),
        ("MAPPING_SIZE", b"\0\0\0\0\x01", 2**32),
    ],
)
def test_an_attribute_types_the_result(fake_driver, name, written, expected):
    attribute = driver.CUpointer_attribute[f"CU_POINTER_ATTRIBUTE_{name}"]
    fake_driver.on("cuPointerGetAttribute", data=written)
    fake_driver.on("cuPointerGetAttributes", lambda call: call["data"][1].write(written))
    _, value = driver.cuPointerGetAttribute(attribute, 0)
    assert (type(value), value) == (type(expected), expected)
    assert driver.cuPointerGetAttributes(2, [attribute] * 2, 0)[1][1] == expected


def test_a_list_attribute_is_as_long_as_the_size_says(fake_driver):
    fake_driver.on(
        "cuMemRangeGetAttribute", lambda call: call["data"].cast("int").write([0, 1, -2])
    )
    attribute = driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY
    assert driver.cuMemRangeGetAttribute(12, attribute, 0, 1) == (0, [0, 1, -2])


def test_an_attribute_types_the_argument(fake_driver):
    seen = []
    fake_driver.on("cuMemPoolSetAttribute", lambda call: seen.append(call["value"].read(8)))
    threshold = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    for value in (2**64 - 1, driver.cuuint64_t(2**64 - 1)):
        driver.cuMemPoolSetAttribute(0, threshold, value)
    assert seen == [b"\xff" * 8] * 2


def test_a_text_attribute(fake_driver):
    file = driver.CUcoredumpSettings.CU_COREDUMP_FILE
    fake_driver.on("cuCoredumpGetAttribute", value=b"core\0")
    assert driver.cuCoredumpGetAttribute(file) == (0, b"core")
    with pytest.raises(SizeError, match="fewer than 1024"):
        driver.cuCoredumpSetAttribute(file, "x" * 1024)


def test_options_are_written_back_on_failure_and_can_be_passed_again(fake_driver):
    offered = []

    def fail_to_load(call):
        values = call["optionValues"]
        offered.append(values[1])
        values[0].write(b"oops")
        values[1], values[2] = 4, 0x3FC00000
        return 218

    fake_driver.on("cuModuleLoadDataEx", fail_to_load)
    values = [bytearray(6), 6, 0]
    for _ in range(2):
        assert driver.cuModuleLoadDataEx(b"ptx", 3, [*LOG, Jit.CU_JIT_WALL_TIME], values)[0] == 218
        assert values == [b"oops\0\0", 4, 1.5]
    assert offered == [6, 6]


def test_a_log_size_beyond_its_buffer_is_refused(fake_driver):
    with pytest.raises(SizeError, match=r"SIZE_BYTES is 7, but .* has a length of 6"):
        driver.cuModuleLoadDataEx(b"ptx", 2, LOG, [bytearray(6), 7])


def test_a_link_holds_its_options_until_it_is_destroyed(fake_driver):
    fake_driver.on("cuLinkCreate", stateOut=0x40)
    values = [bytearray(6), 6]
    _, link = driver.cuLinkCreate(2, LOG, values)
    slots = fake_driver.calls[0]["optionValues"]

    def complete(_):
        slots[0].write(b"late")
        slots[1] = 4

    fake_driver.on("cuLinkComplete", complete)
    driver.cuLinkComplete(link)
    assert values == [b"late\0\0", 4]
    with pytest.raises(BufferError):
        values[0].clear()
    driver.cuLinkDestroy(link)
    values[0].clear()
