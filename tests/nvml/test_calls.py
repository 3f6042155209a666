"""What NVML's functions do beyond one plain call. tests/parity compares each with NVIDIA's."""

import ctypes
import pickle
import sys

import numpy as np
import pytest
from cuda.bindings import nvml
from cuda.bindings.checked import SizeError

from fakes import Pointer
from fakes.build import build_nvml, environment
from support import run_python
from support.cache import ROOT

INVALID_ARGUMENT, TOO_SMALL = 2, 7


def version_of(cls, number):
    return len(bytes(cls())) | number << 24


def lengthening(lengths, count, items):
    """A handler for a list that has each of these lengths in turn. It notes the room it got."""
    rooms = []

    def answer(call):
        length = lengths[min(len(rooms), len(lengths) - 1)]
        holder = call["plist"][0] if "plist" in call else None
        room = getattr(holder, count) if holder else call[count][0]
        rooms.append(room)
        setattr(holder, count, length) if holder else call[count].write(length)
        if room < length:
            return TOO_SMALL
        if length:
            (getattr(holder, items) if holder else call[items]).write(
                [{"pid": n + 1} for n in range(length)]
            )
        return 0

    return answer, rooms


@pytest.mark.parametrize(
    ("lengths", "calls"), [([0], 1), ([2], 2), ([2, 5], 3), ([2, 5, 50, 500], 5), ([5, 1], 2)]
)
def test_a_list_is_asked_for_until_it_fits(fake_nvml, lengths, calls):
    pids = list(range(1, lengths[-1] + 1))
    answer, rooms = lengthening(lengths, "infoCount", "infos")
    fake_nvml.on("nvmlDeviceGetComputeRunningProcesses_v3", answer)
    assert [each.pid for each in nvml.device_get_compute_running_processes_v3(1)] == pids
    assert len(rooms) == calls

    answer, rooms = lengthening(lengths, "numProcArrayEntries", "procArray")
    fake_nvml.on("nvmlDeviceGetRunningProcessDetailList", answer)
    assert [
        each.pid for each in nvml.device_get_running_process_detail_list(1, 0).proc_array
    ] == pids
    assert len(rooms) == calls


@pytest.mark.parametrize("kind", ["Compute", "Graphics", "MPSCompute"])
@pytest.mark.parametrize(("suffix", "size"), [("", 16), ("_v2", 24)])
def test_an_older_process_list_has_its_own_items(fake_nvml, kind, suffix, size):
    symbol = f"nvmlDeviceGet{kind}RunningProcesses{suffix}"
    fake_nvml.on(symbol, lengthening([3], "infoCount", "infos")[0])
    name = f"device_get_{kind.lower().replace('mps', 'mps_')}_running_processes{suffix}"
    processes = getattr(nvml, name)(1)
    assert [each.pid for each in processes] == [1, 2, 3]
    assert len(bytes(processes)) == 3 * size
    assert {call.symbol for call in fake_nvml.calls} == {symbol}


@pytest.mark.parametrize("length", [0, 3, 1000])
@pytest.mark.parametrize(
    ("symbol", "name", "arguments", "count"),
    [
        ("nvmlSystemGetHicVersion", "system_get_hic_version", (), "hwbcCount"),
        ("nvmlUnitGetDevices", "unit_get_devices", (1,), "deviceCount"),
        ("nvmlDeviceGetRetiredPages", "device_get_retired_pages", (1, 0), "pageCount"),
        ("nvmlDeviceGetRetiredPages_v2", "device_get_retired_pages_v2", (1, 0), "pageCount"),
        (
            "nvmlDeviceGetSupportedGraphicsClocks",
            "device_get_supported_graphics_clocks",
            (1, 2),
            "count",
        ),
        (
            "nvmlDeviceGetGpuInstancePossiblePlacements",
            "device_get_gpu_instance_possible_placements",
            (1, 2),
            "count",
        ),
    ],
)
def test_a_list_that_refuses_null_is_never_given_it(
    fake_nvml, symbol, name, arguments, count, length
):
    def answer(call):
        if not all(value for value in call.values() if isinstance(value, Pointer)):
            return INVALID_ARGUMENT
        room, call[count][0] = call[count][0], length
        return TOO_SMALL if room < length else 0

    fake_nvml.on(symbol, answer)
    result = getattr(nvml, name)(*arguments)
    assert {len(each) for each in (result if type(result) is tuple else [result])} == {length}


@pytest.mark.parametrize("text", ["Compute", "x" * 200])
@pytest.mark.parametrize(
    ("symbol", "getter"),
    [
        ("nvmlVgpuTypeGetClass", nvml.vgpu_type_get_class),
        ("nvmlVgpuInstanceGetGpuPciId", nvml.vgpu_instance_get_gpu_pci_id),
    ],
)
def test_a_text_that_refuses_null_is_never_given_it(fake_nvml, symbol, getter, text):
    def answer(call):
        _, buffer, room = call.values()
        if not buffer:
            return INVALID_ARGUMENT
        if room[0] <= len(text):
            return TOO_SMALL
        buffer.write(text.encode() + b"\0")
        return 0

    fake_nvml.on(symbol, answer)
    assert getter(1) == text


def test_what_is_not_available_equals_the_constant_of_its_width(fake_nvml):
    unknown = {"maxMemoryUsage": 2**64 - 1, "gpuUtilization": 2**32 - 1}
    fake_nvml.on("nvmlDeviceGetAccountingStats", stats=unknown)
    stats = nvml.device_get_accounting_stats(1, 2)
    assert stats.max_memory_usage == nvml.VALUE_NOT_AVAILABLE == 2**64 - 1
    assert stats.gpu_utilization == nvml.VALUE_NOT_AVAILABLE_UINT == 2**32 - 1
    processes = nvml.ProcessInfo(2)
    processes[1].used_gpu_memory = nvml.VALUE_NOT_AVAILABLE
    assert list(processes.used_gpu_memory == nvml.VALUE_NOT_AVAILABLE) == [False, True]


def test_a_list_that_never_fits_raises_the_library_s_error(fake_nvml):
    fake_nvml.on("nvmlDeviceGetAccountingPids", returns=TOO_SMALL)
    with pytest.raises(nvml.InsufficientSizeError):
        nvml.device_get_accounting_pids(1)


def test_an_absurd_count_is_refused(fake_nvml):
    fake_nvml.on("nvmlDeviceGetAccountingPids", count=2**32 - 1, returns=TOO_SMALL)
    with pytest.raises(SizeError, match=r"device_get_accounting_pids\(\): the library's count is"):
        nvml.device_get_accounting_pids(1)


def test_metadata_grows_beyond_its_struct(fake_nvml):
    def answer(call):
        room, call["bufferSize"][0] = call["bufferSize"][0], 228
        if room < 228:
            return TOO_SMALL
        call["pgpuMetadata"][0].opaqueDataSize = 104
        ctypes.memset(call["pgpuMetadata"] + 124, ord("x"), 104)
        return 0

    fake_nvml.on("nvmlDeviceGetVgpuMetadata", answer)
    metadata = pickle.loads(pickle.dumps(nvml.device_get_vgpu_metadata(1)))
    assert bytes(metadata)[124:] == b"x" * 104
    nvml.get_vgpu_compatibility(nvml.VgpuMetadata(), metadata)
    metadata.opaque_data_size += 1
    with pytest.raises(SizeError, match="opaque_data_size is 105"):
        nvml.get_vgpu_compatibility(nvml.VgpuMetadata(), metadata)


def test_the_firmware_version_has_room_for_its_text(fake_nvml):
    fake_nvml.on("nvmlDeviceGetGspFirmwareVersion", version=b"5" * 63 + b"\0")
    assert nvml.device_get_gsp_firmware_version(1) == "5" * 63


@pytest.mark.parametrize(
    ("function", "symbol", "field", "value"),
    [
        ("device_get_cooler_info", "nvmlDeviceGetCoolerInfo", "index", 2),
        ("device_get_accounting_stats_v2", "nvmlDeviceGetAccountingStats_v2", "pid", 77),
        (
            "gpu_instance_get_vgpu_scheduler_state",
            "nvmlGpuInstanceGetVgpuSchedulerState",
            "engineId",
            1,
        ),
        ("device_set_nvlink_bw_mode_async_v1", "nvmlDeviceSetNvlinkBwModeAsync_v1", "bSetBest", 1),
    ],
)
def test_a_struct_s_input_field_is_an_optional_argument(fake_nvml, function, symbol, field, value):
    seen = []
    fake_nvml.on(symbol, lambda call: seen.append(getattr([*call.values()][1][0], field)))
    getattr(nvml, function)(1)
    getattr(nvml, function)(1, value)
    assert seen == [0, value]


def test_text_reaches_a_struct_s_pointer(fake_nvml):
    seen = []
    fake_nvml.on(
        "nvmlDeviceGetMemoryLimits_v1",
        lambda call: seen.append(call["limits"][0].nameSpace.string()),
    )
    assert nvml.device_get_memory_limits_v1(1, "/sys/é").name_space == "/sys/é"
    assert seen == ["/sys/é".encode()]


def test_error_records_come_with_the_cursor_to_go_on_from(fake_nvml):
    def answer(call):
        cper = call["cper"][0]
        cper.bufferSize = 3
        if not cper.buffer:
            return TOO_SMALL
        cper.buffer.write(b"abc")
        cper.cursor.handle += 1
        return 0

    fake_nvml.on("nvmlSystemGetCPER_v1", answer)
    first = nvml.system_get_cper_v1(nvml.CPERCursor_v1(cper_type_mask=1, handle=5))
    assert bytes(first.buffer) == b"abc"
    assert nvml.system_get_cper_v1(first.cursor).cursor.handle == 7


def test_telemetry_fills_the_caller_s_lists(fake_nvml):
    def answer(call):
        sample = call["samples"][0].telemetrySamples[0]
        sample.samples.write([sample.linkId] * sample.sampleCount)

    fake_nvml.on("nvmlDeviceGetNvLinkTelemetrySamples_v1", answer)
    asked = nvml.NvlinkTelemetrySample_v1(link_id=4, samples=[0, 0])
    answered = nvml.device_get_nv_link_telemetry_samples_v1(1, asked)
    assert answered.telemetry_samples.samples.tolist() == asked.samples.tolist() == [4, 4]
    asked.sample_count = 3
    with pytest.raises(SizeError, match="sample_count is 3, but samples has a length of 2"):
        nvml.device_get_nv_link_telemetry_samples_v1(1, asked)


@pytest.mark.parametrize("form", ["instance", "wrong version", "read-only", "address"])
def test_a_setter_gets_the_struct_s_version(fake_nvml, form):
    offsets = nvml.ClockOffset_v1(clock_offset_m_hz=-5, version=(form == "wrong version") * 999)
    given = {"read-only": nvml.ClockOffset_v1.from_buffer(bytes(offsets)), "address": offsets.ptr}
    seen = []
    fake_nvml.on(
        "nvmlDeviceSetClockOffsets",
        lambda call: seen.append((call["info"][0].version, call["info"][0].clockOffsetMHz)),
    )
    nvml.device_set_clock_offsets(1, given.get(form, offsets))
    assert seen == [(version_of(nvml.ClockOffset_v1, 1), -5)]
    assert given["read-only"].version == (form == "wrong version") * 999


def test_a_struct_of_another_class_is_refused(fake_nvml):
    with pytest.raises(
        TypeError, match=r"argument 'info': expected .*ClockOffset_v1.*got .*Memory"
    ):
        nvml.device_set_clock_offsets(1, nvml.Memory())
    assert fake_nvml.calls == []


def test_gpm_computes_the_metrics_that_are_asked_for(fake_nvml):
    def answer(call):
        request = call["metricsGet"][0]
        assert (request.version, request.sample1, request.sample2) == (1, 8, 8)
        for metric in request.metrics[: request.numMetrics]:
            metric.value = metric.metricId / 2
            metric.metricInfo.unit = fake_nvml.allocate(b"%")

    fake_nvml.on("nvmlGpmSampleAlloc", gpmSample=8)
    fake_nvml.on("nvmlGpmMetricsGet", answer)
    sample = nvml.gpm_sample_alloc()
    request = nvml.GpmMetricsGet(sample1=sample, sample2=sample, num_metrics=2)
    request.metrics.metric_id = [nvml.GpmMetricId.GRAPHICS_UTIL, 3]
    nvml.gpm_metrics_get(request)
    assert request.metrics.value.tolist() == [0.5, 1.5]
    request.num_metrics = 100_000
    with pytest.raises(SizeError, match="num_metrics is 100000"):
        nvml.gpm_metrics_get(request)


@pytest.mark.parametrize(
    "given", [[5, (6, 7)], (np.int32(5), [6, 7]), np.array([[5, 0], [6, 7]]), "records", "strided"]
)
def test_field_values_take_ids_pairs_or_records(fake_nvml, given):
    def answer(call):
        for value in call["values"][: call["valuesCount"]]:
            value.value.ulVal = large + 10 * value.fieldId + value.scopeId

    large = 1 << 8 * ctypes.sizeof(ctypes.c_ulong) - 1
    records = nvml.FieldValue(2, field_id=[5, 6], scope_id=[0, 7])
    if isinstance(given, str):
        given = (
            records
            if given == "records"
            else nvml.FieldValue(3, field_id=[5, 0, 6], scope_id=[0, 0, 7])[::2]
        )
    fake_nvml.on("nvmlDeviceGetFieldValues", answer)
    assert (nvml.device_get_field_values(1, given).value.ul_val - large).tolist() == [50, 67]


def test_no_field_values_need_no_call(fake_nvml):
    assert len(nvml.device_get_field_values(1, [])) == 0
    assert fake_nvml.calls == []


def test_text_that_is_not_utf8_is_still_text(fake_nvml):
    fake_nvml.on("nvmlSystemGetProcessName", name=b"caf\xe9\0")
    assert nvml.system_get_process_name(1) == "caf\ufffd"


def test_a_nul_in_an_argument_is_refused(fake_nvml):
    with pytest.raises(ValueError, match="NUL at byte 1"):
        nvml.device_get_handle_by_uuid("a\0b")


def test_a_binary_uuid_has_sixteen_bytes(fake_nvml):
    seen = []
    fake_nvml.on(
        "nvmlDeviceGetHandleByUUIDV", lambda call: seen.append(call["uuid"][0].value.bytes)
    )
    nvml.device_get_handle_by_uuidv(nvml.UUIDType.BINARY, bytes(range(16)))
    assert seen == [bytes(range(16))]


def test_a_numpy_integer_is_a_handle(fake_nvml):
    nvml.device_get_power_usage(np.int64(9))
    assert fake_nvml.calls[0]["device"] == 9


def test_each_status_has_an_exception_with_the_library_s_text(fake_nvml):
    fake_nvml.on("nvmlErrorString", returns=fake_nvml.allocate(b"No fan"))
    classes = set()
    for status in [*list(nvml.Return)[1:], 555]:
        fake_nvml.on("nvmlDeviceGetFanSpeed", returns=status)
        with pytest.raises(nvml.NvmlError, match=r"^No fan$") as raised:
            nvml.device_get_fan_speed(1)
        copy = pickle.loads(pickle.dumps(raised.value))
        assert (type(copy), copy.status, str(copy)) == (raised.type, status, "No fan")
        classes.add(raised.type)
    assert len(classes) == len(nvml.Return)
    assert raised.type is nvml.NvmlError
    assert nvml.TimeoutError is nvml.NvmlTimeoutError


def test_the_checkers(fake_nvml):
    assert (nvml.check_status(0), nvml.check_status_size(TOO_SMALL)) == (0, 0)
    with pytest.raises(nvml.InsufficientSizeError):
        nvml.check_status(TOO_SMALL)


def test_macro_enums_have_every_macro_of_their_pattern():
    macros = {name[3:]: getattr(nvml, name) for name in dir(nvml) if name.startswith("FI_")}
    assert len(macros) > 300
    assert dict(nvml.FieldId.__members__) == macros
    assert nvml.DeviceArch.RUBIN == nvml.DEVICE_ARCH_RUBIN
    assert nvml.RUSD.POLL_ALL == 2**64 - 1


def test_numpy_is_needed_only_for_arrays():
    code = """
        import sys
        sys.modules["numpy"] = None
        from cuda.bindings.nvml import *
        from fakes import Fake

        with Fake("libnvidia-ml.so.1") as fake:
            fake.on("nvmlDeviceGetComputeRunningProcesses_v3", infoCount=2)
            processes = device_get_compute_running_processes_v3(1)
            pids = [each.pid for each in processes]
            print(pids, device_get_pci_info_v3(1).bus, repr(processes)[:5])
        try:
            processes.pid
        except ImportError as error:
            print(error.name)
    """
    assert run_python(code, env=environment(build_nvml())) == "[0, 0] 0 <2 of\nnumpy\n"


def test_a_function_that_the_driver_lacks_is_named():
    code = """
        from cuda.bindings import nvml
        from cuda.bindings._internal.utils import FunctionNotFoundError

        try:
            nvml.device_get_pdi(1)
        except FunctionNotFoundError as error:
            print(error)
        print(nvml.NotSupportedError(3))
    """
    library = build_nvml(without=["nvmlDeviceGetPdi", "nvmlErrorString"])
    first, second = run_python(code, env=environment(library)).splitlines()
    assert "has no function nvmlDeviceGetPdi" in first
    assert second == "ERROR_NOT_SUPPORTED (3)"


def test_the_example_prints_a_table(fake_nvml, monkeypatch, capsys):
    fake_nvml.on("nvmlSystemGetDriverVersion", version=b"580.1")
    fake_nvml.on("nvmlSystemGetCudaDriverVersion_v2", cudaDriverVersion=13000)
    fake_nvml.on("nvmlDeviceGetCount_v2", deviceCount=1)
    fake_nvml.on("nvmlDeviceGetName", name=b"Toy GPU")
    fake_nvml.on("nvmlDeviceGetTemperatureV", temperature={"temperature": 41})
    fake_nvml.on("nvmlDeviceGetPowerUsage", returns=3)
    fake_nvml.on("nvmlDeviceGetMemoryInfo_v2", memory={"used": 5 << 20, "total": 80 << 20})
    fake_nvml.on(
        "nvmlDeviceGetComputeRunningProcesses_v3", lengthening([2], "infoCount", "infos")[0]
    )
    monkeypatch.setattr(sys, "path", [str(ROOT / "examples"), *sys.path])
    __import__("list_gpus").main()
    assert capsys.readouterr().out.splitlines() == [
        "Driver 580.1, CUDA 13.0",
        "GPU  Name     Temp  Power  Memory      Busy  Processes",
        "0    Toy GPU  41 C  n/a    5 / 80 MiB  0%    1 2",
    ]
