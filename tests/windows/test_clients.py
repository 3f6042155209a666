"""Programs over our wheel. NVIDIA's cuda.core is built with MSVC."""

from support import run_python


def test_cuda_core_compiles_a_kernel_and_runs_it_on_the_fake_gpu():
    code = """
        import numpy
        from cuda.bindings import __generator__, driver
        from cuda.bindings.testing import FakeGPU
        from cuda.core import Device, LaunchConfig, Program, ProgramOptions, launch

        def scale(grid, block, x, factor):
            numpy.asarray(x)[: block[0]] *= factor

        source = 'extern "C" __global__ void scale(float* x, float f) { x[threadIdx.x] *= f; }'
        with FakeGPU() as gpu:
            gpu.stand_in("scale", scale, signature="float* x, float f")
            device = Device()
            device.set_current()
            stream = device.create_stream()
            code = Program(source, "c++", ProgramOptions(arch="sm_90")).compile("cubin")
            numbers, memory = numpy.arange(4, dtype="f4"), device.allocate(16, stream=stream)
            stream.sync()
            driver.cuMemcpyHtoD(int(memory.handle), numbers, 16)
            kernel = code.get_kernel("scale")
            launch(stream, LaunchConfig(grid=1, block=4), kernel, memory, numpy.float32(2))
            stream.sync()
            driver.cuMemcpyDtoH(numbers, int(memory.handle), 16)
            memory.close(), stream.close()
        print(__generator__.split()[0], bytes(code.code)[1:4], numbers.tolist())
    """
    assert run_python(code) == "cuda-bindgen b'ELF' [0.0, 2.0, 4.0, 6.0]\n"


def test_cuda_core_links_a_program():
    code = """
        from cuda.core import Linker, LinkerOptions, Program, ProgramOptions

        options = ProgramOptions(arch="sm_80", link_time_optimization=True)
        ir = Program("__global__ void wanted() {}", "c++", options).compile("ltoir")
        linker = Linker(ir, options=LinkerOptions(arch="sm_80", link_time_optimization=True))
        print(b"wanted" in bytes(linker.link("cubin").code))
    """
    assert run_python(code) == "True\n"


def test_the_legacy_names_work_and_warn():
    code = """
        import warnings
        from cuda.bindings import driver, runtime

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            from cuda import cuda, cudart
        print(cuda.cuInit is driver.cuInit, cudart.cudaFree is runtime.cudaFree)
        print(*{each.category.__name__ for each in caught})
    """
    assert run_python(code) == "True True\nDeprecationWarning\n"
