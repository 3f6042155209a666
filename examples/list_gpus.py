"""Prints a table of the GPUs and their processes, as nvidia-smi does. It only reads."""

from collections.abc import Callable

from cuda.bindings import nvml

HEADINGS = ["GPU", "Name", "Temp", "Power", "Memory", "Busy", "Processes"]


def unless_unsupported(describe: Callable[[], str]) -> str:
    try:
        return describe()
    except (nvml.NotSupportedError, nvml.NoPermissionError):
        return "n/a"


def row(index: int) -> list[str]:
    gpu = nvml.device_get_handle_by_index_v2(index)

    def temperature() -> str:
        return f"{nvml.device_get_temperature_v(gpu, nvml.TemperatureSensors.GPU)} C"

    def power() -> str:
        used, limit = nvml.device_get_power_usage(gpu), nvml.device_get_enforced_power_limit(gpu)
        return f"{used // 1000} / {limit // 1000} W"

    def memory() -> str:
        info = nvml.device_get_memory_info_v2(gpu)
        return f"{info.used >> 20} / {info.total >> 20} MiB"

    def busy() -> str:
        return f"{nvml.device_get_utilization_rates(gpu).gpu}%"

    def processes() -> str:
        running = nvml.device_get_compute_running_processes_v3(gpu)
        return " ".join(str(process.pid) for process in running) or "none"

    cells = map(unless_unsupported, (temperature, power, memory, busy, processes))
    return [str(index), nvml.device_get_name(gpu), *cells]


def main() -> None:
    nvml.init_v2()
    try:
        major, rest = divmod(nvml.system_get_cuda_driver_version_v2(), 1000)
        print(f"Driver {nvml.system_get_driver_version()}, CUDA {major}.{rest // 10}")
        rows = [HEADINGS, *map(row, range(nvml.device_get_count_v2()))]
    finally:
        nvml.shutdown()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())


if __name__ == "__main__":
    main()
