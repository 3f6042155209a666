"""NVML's struct classes: one struct, or an array-like of them, over memory that NumPy can share."""

import copy
import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest
from cuda.bindings import nvml
from cuda.bindings.checked import SizeError

from support import run_python

CLASSES = [each for name in dir(nvml) if hasattr(each := getattr(nvml, name), "from_ptr")]


def processes():
    return nvml.ProcessInfo(3, pid=[1, 2, 3])


def test_each_dtype_has_the_layout_of_the_header(loaded_nvml):
    model, checked = loaded_nvml.model, 0
    for cls in CLASSES:
        if ctype := model["types"].get(f"nvml{cls.__name__}_t"):
            dtype, fields = cls()._data.dtype, model["records"][ctype["record"]]["fields"]
            found = [(dtype.fields[name][1], dtype[name].itemsize) for name in dtype.names]
            assert found == [(each["offset"], each["type"]["size"]) for each in fields.values()]
            assert dtype.itemsize == ctype["size"] == len(bytes(cls()))
            checked += 1
    assert checked > 180


def test_each_array_like_exports_its_fields():
    for cls in (each for each in CLASSES if hasattr(each, "__len__")):
        records = cls(2)
        array = np.asarray(memoryview(records))
        assert (array.shape, array.ctypes.data) == ((2,), records.ptr)
        assert array.dtype.names == records._data.dtype.names


def test_a_field_is_a_number_for_one_item_and_an_array_for_others():
    several = processes()
    assert (several[1].pid, several.pid.tolist(), several[:0].pid.tolist()) == (2, [1, 2, 3], [])
    assert several["pid"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("key", [slice(1, None), slice(None, None, -2), slice(5, 9)])
def test_a_slice_is_a_view(key):
    several, pids = processes(), np.array([1, 2, 3])
    assert (
        several[key]["pid"].tolist()
        == np.asarray(several[key])["pid"].tolist()
        == pids[key].tolist()
    )
    several[key].pid = pids[key] = 9
    assert several.pid.tolist() == pids.tolist()


def test_a_mask_chooses_items():
    several = processes()
    assert several[several.pid != 2].pid.tolist() == [1, 3]


def test_items_can_be_assigned():
    several = processes()
    several[:2] = several[1:]
    several[-1] = (7, 0, 0, 0)
    assert several.pid.tolist() == [2, 3, 7]
    with pytest.raises(IndexError):
        several[3] = several[0]
    with pytest.raises(TypeError, match=r"expected cuda\.bindings\.nvml\.ProcessInfo"):
        several[0] = nvml.Memory()


def test_a_failed_assignment_changes_nothing():
    several = processes()
    with pytest.raises((TypeError, ValueError), match=r"ProcessInfo\.pid"):
        several.pid = [7, 8, object()]
    assert several.pid.tolist() == [1, 2, 3]


def test_views_and_arrays_keep_their_record():
    def churn():
        gc.collect()
        return [nvml.ProcessInfo(3, pid=99) for _ in range(100)]

    item, column = processes()[2], processes().pid
    nested = nvml.ExcludedDeviceInfo(pci_info=nvml.PciInfo(bus_id="0:1")).pci_info
    listed = nvml.ProcessDetailList_v1(proc_array=nvml.ProcessDetail_v1(2, pid=4)).proc_array
    churn()
    assert (item.pid, column.tolist(), nested.bus_id) == (3, [1, 2, 3], "0:1")
    assert listed.pid.tolist() == [4, 4]


def test_a_list_sets_its_count_and_never_reads_beyond_its_items():
    types = nvml.VgpuTypeIdInfo_v1(vgpu_type_ids=[5, 6])
    assert types.vgpu_count == 2
    types.vgpu_count = 1000
    assert types.vgpu_type_ids.tolist() == [5, 6]
    modes = nvml.NvlinkSupportedBwModes_v1(bw_modes=[1, 2])
    assert (modes.total_bw_modes, modes.bw_modes.tolist()) == (2, [1, 2])
    modes.total_bw_modes = 255
    assert len(modes.bw_modes) == 23


def test_a_pointer_that_a_buffer_wrote_is_not_trusted():
    for cls, field in (
        (nvml.VgpuTypeIdInfo_v1, "vgpu_type_ids"),
        (nvml.SetMemoryLimits_v1, "name_space"),
    ):
        record = cls.from_buffer(b"\1\0\0\0" * (len(bytes(cls())) // 4))
        with pytest.raises(ValueError, match="does not point at"):
            getattr(record, field)


def test_from_buffer_and_from_data_share_memory():
    memory, array = bytearray(24), np.zeros(4, nvml.process_info_dtype)
    nvml.Memory.from_buffer(memory).total = 5
    nvml.ProcessInfo.from_data(array[::2]).pid = 7
    assert (memory[0], array["pid"].tolist()) == (5, [7, 0, 7, 0])


def test_a_buffer_cannot_move_under_its_record():
    memory = bytearray(24)
    record = nvml.Memory.from_buffer(memory)
    with pytest.raises(BufferError):
        memory.clear()
    del record
    memory.clear()


def test_a_read_only_source_stays_as_it_is():
    records = nvml.ProcessInfo.from_buffer(bytes(48))
    for write in (
        lambda: setattr(records, "pid", 1),
        lambda: setattr(records[0], "pid", 1),
        lambda: records.pid.fill(1),
        lambda: records.__setitem__(0, records[1]),
    ):
        with pytest.raises(ValueError, match="read-only"):
            write()


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: nvml.Memory.from_buffer(bytes(25)), ValueError),
        (lambda: nvml.ProcessInfo.from_buffer(bytes(25)), ValueError),
        (lambda: nvml.ProcessInfo.from_buffer(memoryview(bytes(48))[::2]), ValueError),
        (lambda: nvml.ProcessInfo.from_data([1]), TypeError),
        (lambda: nvml.ProcessInfo.from_data(np.zeros(3)), ValueError),
        (lambda: nvml.ProcessInfo.from_data(np.zeros((2, 2), nvml.process_info_dtype)), ValueError),
        (lambda: nvml.Memory.from_data(np.zeros(2, nvml.memory_dtype)), ValueError),
        (lambda: nvml.Memory.from_ptr(0), ValueError),
        (lambda: nvml.Memory.from_ptr(8), ValueError),
        (lambda: nvml.ProcessInfo(-1), SizeError),
        (lambda: nvml.ProcessInfo(2**60), SizeError),
        (lambda: nvml.Memory(1), TypeError),
        (lambda: nvml.Memory(totl=1), TypeError),
        (lambda: nvml.Memory.__base__(), TypeError),
        (lambda: nvml.PciInfo(bus_id="x" * 32), ValueError),
    ],
)
def test_what_cannot_be_a_record_is_refused(make, error):
    with pytest.raises(error):
        make()


def test_from_ptr_copies_one_struct_unless_it_has_an_owner():
    source = (ctypes.c_uint64 * 3)(1)
    address = ctypes.addressof(source)
    copied, view = nvml.Memory.from_ptr(address), nvml.Memory.from_ptr(address, owner=source)
    source[0] = 2
    alive = weakref.ref(source)
    del source
    assert (copied.total, view.total, alive() is not None) == (1, 2, True)


def test_records_compare_copy_and_pickle_by_value():
    for record in processes(), processes()[::2], nvml.Memory(total=5):
        assert record == copy.copy(record) == pickle.loads(pickle.dumps(record)) != type(record)()
    with pytest.raises(TypeError, match="unhashable"):
        hash(nvml.Memory())
    with pytest.raises(TypeError, match="holds a pointer"):
        pickle.dumps(nvml.SetMemoryLimits_v1(name_space="a"))


def test_repr_shows_the_fields():
    assert repr(nvml.Utilization(gpu=5)) == "Utilization(gpu=5, memory=0)"
    placements = nvml.GpuInstancePlacement(2, start=[0, 4])
    assert repr(placements).startswith("<2 of GpuInstancePlacement: GpuInstancePlacement(start=0,")


def test_a_subclass_of_two_structs_has_only_the_first_one_s_fields():
    class Both(nvml.Utilization, nvml.PciInfo):
        pass

    assert Both(gpu=3).gpu == 3
    with pytest.raises(AttributeError, match="another struct"):
        _ = Both().bus_id


def test_a_cycle_through_an_owner_is_collected():
    class Owner(bytearray):
        pass

    owner = Owner(24)
    owner.record, alive = nvml.Memory.from_buffer(owner), weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None


def test_a_column_of_structs_is_a_recarray():
    values = nvml.FieldValue(2).value
    values.ui_val = [3, 4]
    assert isinstance(values, np.recarray) and type(values.ui_val) is np.ndarray
    assert (values[1].ui_val, values[1:].ui_val.tolist(), values.size) == (4, [4], 2)
    with pytest.raises(AttributeError):
        _ = values.no_field


def test_a_column_of_texts_is_never_cut():
    samples = nvml.VgpuProcessUtilizationSample(2, process_name=["a", b"b"])
    for wrong, error in (["c", "x" * 64], ValueError), (["c"], ValueError), (["c", 1], TypeError):
        with pytest.raises(error):
            samples.process_name = wrong
    assert [bytes(each).count(b"a") + bytes(each).count(b"b") for each in samples] == [1, 1]


@pytest.mark.parametrize("key", [[0], np.array([True, False])])
def test_chosen_items_hold_their_lists_and_keep_their_checks(key, fake_nvml):
    several, copied = nvml.NvlinkTelemetrySample_v1(2), nvml.NvlinkTelemetrySample_v1(1)
    several[0].samples = [11] * 100
    copied[:] = several[key]
    several[0].sample_count = 10**6
    with pytest.raises(SizeError):
        nvml.device_get_nv_link_telemetry_samples_v1(1, several[key])
    del several
    litter = [bytearray(b"w" * 815) for _ in range(50)]
    assert copied.samples.tolist() == [11] * 100, len(litter)


@pytest.mark.parametrize("key", [0, slice(2), [1, 2]])
def test_a_failed_assignment_of_items_changes_nothing(key):
    several = processes()
    with pytest.raises(OverflowError):
        several[key] = (5, 6, -1, 4)
    assert several == processes()


@pytest.mark.parametrize(
    "link",
    [
        "rest[1:]",
        "nvml.Sample.from_buffer(rest)",
        "nvml.Sample.from_ptr(rest.ptr, owner=rest)",
    ],
)
def test_a_long_chain_is_freed_without_recursion(link):
    run_python(f"""
        from cuda.bindings import nvml

        rest = nvml.Sample(300_000)
        for _ in range(300_000):
            rest = {link}
        del rest
    """)


def test_a_subclass_says_how_long_it_is():
    class Processes(nvml.ProcessInfo):
        def __init__(self, pid, size):
            super().__init__(size * 2, pid=pid)

    assert Processes(4242, size=2).pid.tolist() == [4242] * 4
    view = processes()[1:]
    with pytest.raises(ValueError, match="its length cannot change"):
        view.__init__(5)


def test_equality_reads_only_what_the_fields_hold():
    def stained(record, *places):
        for place in places:
            memoryview(record).cast("B")[place] = 0x55
        return record

    one = nvml.ProcessInfo.from_buffer(bytearray(24))
    assert one == nvml.ProcessInfo.from_buffer(stained(bytearray(24), 4, 7))
    assert one != nvml.ProcessInfo.from_buffer(stained(bytearray(24), 3))
    assert nvml.PciInfo(bus_id_legacy="a") == stained(nvml.PciInfo(bus_id_legacy="a"), 5)
    modes = nvml.NvlinkSupportedBwModes_v1
    assert modes(bw_modes=[1, 2]) == stained(modes(bw_modes=[1, 2]), 9) != modes(bw_modes=[1, 3])
    types = nvml.VgpuTypeIdInfo_v1
    assert types(vgpu_type_ids=[5]) == types(vgpu_type_ids=[5]) != types(vgpu_type_ids=[6])


@pytest.mark.parametrize("values", [[-1, 2], [2**32 + 5, 2]])
@pytest.mark.parametrize("form", [np.array, list, lambda each: list(np.array(each))])
def test_an_array_that_does_not_fit_raises(values, form):
    several, nested = nvml.ProcessInfo(2, pid=9), nvml.FieldValue(2).value
    for assign in (
        lambda: setattr(several, "pid", form(values)),
        lambda: several.__setitem__(0, (*form(values), 0, 0)),
        lambda: setattr(nested, "ui_val", form(values)),
        lambda: nested.__setitem__("ui_val", form(values)),
    ):
        with pytest.raises(OverflowError):
            assign()
    assert (several.pid.tolist(), nested.ui_val.tolist()) == ([9, 9], [0, 0])


def test_a_misspelt_nested_field_raises():
    with pytest.raises(AttributeError, match="uint_val"):
        nvml.FieldValue().value.uint_val = 7


def test_opaque_bytes_are_whole():
    data = b"ab\0\xffcdef"
    head = bytes(nvml.VgpuMetadata())[:-8]
    metadata = nvml.VgpuMetadata.from_buffer(head + len(data).to_bytes(4, "little") + data)
    assert metadata.opaque_data == data == copy.copy(metadata).opaque_data
