"""The fixtures and options that every test can use."""

import ctypes
import importlib
import sys
from pathlib import Path

import pytest

from fakes import Fake
from fakes.build import build_cudart, build_cudla, build_cufile, build_driver, build_nvml
from support import find_toolkit
from support.gpu import IsolatedTest, why_no_gpu
from support.system import IS_WINDOWS
from windows.skipped import why_not_on_windows

collect_ignore = [] if IS_WINDOWS else ["windows"]  # test_windows.py runs those under Wine.

FAKES = {
    f"fake_{name}": f"loaded_{name}" for name in ("driver", "cudart", "nvml", "cufile", "cudla")
}


def pytest_addoption(parser):
    parser.addoption("--large", action="store_true", help="also run the tests marked `large`")
    parser.addoption("--our-python", default=sys.executable, help="has our package, for parity")
    parser.addoption("--nvidia-release", help="to compare with; by default it follows the toolkit")


def pytest_make_collect_report(collector):
    """A file that Windows cannot run may not even import there."""
    if IS_WINDOWS and (reason := why_not_on_windows(collector.nodeid)):
        return pytest.CollectReport(collector.nodeid, "skipped", (collector.nodeid, 0, reason), [])
    return None


@pytest.hookimpl(trylast=True)  # After -k and -m have made their choice.
def pytest_collection_modifyitems(config, items):
    # A process has one libcuda.so.1, so GPU tests run in this one only if they have it alone.
    mixed = not all(item.get_closest_marker("gpu") for item in items)
    for index, item in enumerate(items):
        needs_gpu = item.get_closest_marker("gpu")
        if needs_gpu and FAKES.keys() & item.fixturenames:
            raise pytest.UsageError(f"{item.nodeid} is a GPU test, so it cannot use a fake")
        if item.get_closest_marker("large") and not config.getoption("large"):
            item.add_marker(pytest.mark.skip(reason="downloads or builds a lot: pass --large"))
        elif IS_WINDOWS and (reason := why_not_on_windows(item.nodeid)):
            item.add_marker(pytest.mark.skip(reason=reason))
        elif needs_gpu and why_no_gpu():
            item.add_marker(pytest.mark.skip(reason=why_no_gpu()))
        elif needs_gpu and mixed:
            items[index] = IsolatedTest.from_parent(item.parent, name=item.name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Makes a failure in a handler the failure of the test, and not of its teardown."""
    try:
        return (yield)
    finally:
        for name in FAKES.keys() & getattr(item, "funcargs", {}).keys():
            item.funcargs[name].check()


@pytest.fixture(scope="session")
def toolkit() -> Path:
    return find_toolkit()


@pytest.fixture(scope="session")
def loaded_driver(toolkit) -> Fake:
    fake = Fake(build_driver(toolkit))
    # The first checked call also starts to listen to the driver's log, which no test expects.
    with fake:
        importlib.import_module("cuda.bindings.checked.driver").cuDriverGetVersion()
        fake.listeners = [call["callbackFunc"] for call in fake.calls if "Logs" in call.name]
    return fake


@pytest.fixture(scope="session")
def loaded_cudart(toolkit) -> Fake:
    return Fake(build_cudart(toolkit))


@pytest.fixture(scope="session")
def loaded_nvml() -> Fake:
    return Fake(build_nvml())


@pytest.fixture(scope="session")
def loaded_cufile(toolkit) -> Fake:
    return Fake(build_cufile(toolkit))


@pytest.fixture(scope="session")
def loaded_cudla() -> Fake:
    return Fake(build_cudla())


@pytest.fixture(scope="session", autouse=True)
def _load_fakes_first(request):
    """Otherwise an earlier test could load the real library, which would then keep the name."""
    items = [item for item in request.session.items if not item.get_closest_marker("skip")]
    used = {name for item in items for name in getattr(item, "fixturenames", ())}
    for name in FAKES.keys() & used:
        request.getfixturevalue(FAKES[name])


@pytest.fixture
def fake_driver(loaded_driver):
    """The driver of this process: recording, with no calls and no handlers yet."""
    with loaded_driver as fake:
        yield fake


@pytest.fixture
def driver_log(fake_driver):
    """Writes a line into the driver's log, on the calling thread."""
    if not fake_driver.listeners:
        pytest.skip("this toolkit's driver has no log")
    log = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t)

    def write(line):
        text = line.encode() if isinstance(line, str) else line
        log(fake_driver.listeners[0])(None, 0, text, len(text))

    return write


@pytest.fixture
def fake_cudart(loaded_cudart):
    """The shared cudart of this process: recording, with no calls and no handlers yet."""
    with loaded_cudart as fake:
        yield fake


@pytest.fixture
def fake_nvml(loaded_nvml):
    """The NVML of this process: recording, with no calls and no handlers yet."""
    with loaded_nvml as fake:
        yield fake


@pytest.fixture
def fake_cufile(loaded_cufile):
    with loaded_cufile as fake:
        yield fake


@pytest.fixture
def fake_cudla(loaded_cudla):
    with loaded_cudla as fake:
        yield fake
