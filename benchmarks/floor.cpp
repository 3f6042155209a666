// What no binding can beat: each benchmarked call from C, and extension functions that do nothing.

#include <Python.h>
#include <cuda.h>

#include <array>
#include <string>
#include <string_view>

namespace {

struct Handles {
  CUstream stream;
  CUevent event;
  CUdeviceptr memory;
  CUfunction kernel;
};

#define QUOTE(name) #name
#define SYMBOL(name) QUOTE(name)
#define DRIVER(name) lookup<decltype(name)>(table, SYMBOL(name))

template <typename Function>
Function* lookup(PyObject* table, const std::string& symbol) {
  PyObject* address = PyDict_GetItemString(table, ("__" + symbol).c_str());
  return reinterpret_cast<Function*>(PyLong_AsVoidPtr(address));
}

template <typename Function, typename... Arguments>
bool loop(long count, Function function, Arguments... arguments) {
  int status = 0;
  for (long round = 0; round < count; ++round) status = function(arguments...);
  return status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY;
}

bool repeat_launch(long count, std::string_view name, PyObject* table, const Handles& with) {
  std::array<void*, 512> arguments{};
  CUdeviceptr value = with.memory;
  arguments.fill(&value);
  if (name == "launch") {
    return loop(count, DRIVER(cuLaunchKernel), with.kernel, 1, 1, 1, 1, 1, 1, 0, with.stream,
                arguments.data(), nullptr);
  }
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, with.stream, nullptr, 0};
  return loop(count, DRIVER(cuLaunchKernelEx), &config, with.kernel, arguments.data(), nullptr);
}

bool repeat_encode(long count, PyObject* table, const Handles& with) {
  CUtensorMap map;
  const std::array<cuuint64_t, 2> shape{256, 256};
  const cuuint64_t stride = 1024;
  const std::array<cuuint32_t, 2> box{32, 32};
  const std::array<cuuint32_t, 2> steps{1, 1};
  return loop(count, DRIVER(cuTensorMapEncodeTiled), &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2,
              reinterpret_cast<void*>(with.memory), shape.data(), &stride, box.data(), steps.data(),
              CUtensorMapInterleave{}, CUtensorMapSwizzle{}, CUtensorMapL2promotion{},
              CUtensorMapFloatOOBfill{});
}

bool repeat_call(long count, std::string_view name, PyObject* table, const Handles& with) {
  int number = 0;
  CUcontext context = nullptr;
  CUdeviceptr memory = 0;
  const std::array<char, 256> buffer{};
  if (name.starts_with("launch")) return repeat_launch(count, name, table, with);
  if (name == "encode") return repeat_encode(count, table, with);
  if (name == "get_context") return loop(count, DRIVER(cuCtxGetCurrent), &context);
  if (name == "get_attribute") {
    return loop(count, DRIVER(cuDeviceGetAttribute), &number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
  }
  if (name == "query_stream") return loop(count, DRIVER(cuStreamQuery), with.stream);
  if (name == "synchronize") return loop(count, DRIVER(cuStreamSynchronize), with.stream);
  if (name == "record_event") return loop(count, DRIVER(cuEventRecord), with.event, with.stream);
  if (name == "allocate") return loop(count, DRIVER(cuMemAllocAsync), &memory, 256, with.stream);
  if (name == "allocate_and_free") {
    return loop(count, [&, allocate = DRIVER(cuMemAllocAsync), release = DRIVER(cuMemFreeAsync)] {
      allocate(&memory, 256, with.stream);
      return release(memory, with.stream);
    });
  }
  if (name == "copy") {
    return loop(count, DRIVER(cuMemcpyHtoDAsync), with.memory, buffer.data(), buffer.size(),
                with.stream);
  }
  if (name == "get_pointer") {
    return loop(count, DRIVER(cuPointerGetAttribute), &number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                with.memory);
  }
  if (name == "runtime_get_device")
    return loop(count, lookup<int(int*)>(table, "cudaGetDevice"), &number);
  if (name == "runtime_query_stream") {
    return loop(count, lookup<int(CUstream)>(table, "cudaStreamQuery"), with.stream);
  }
  return name == "runtime_record_event" &&
         loop(count, lookup<int(CUevent, CUstream)>(table, "cudaEventRecord"), with.event,
              with.stream);
}

PyObject* repeat(PyObject* /*module*/, PyObject* arguments) {
  long count = 0;
  const char* name = nullptr;
  PyObject* table = nullptr;
  Handles with{};
  if (PyArg_ParseTuple(arguments, "lsOKKKK", &count, &name, &table, &with.stream, &with.event,
                       &with.memory, &with.kernel) == 0) {
    return nullptr;
  }
  if (!repeat_call(count, name, table, with))
    return PyErr_Format(PyExc_RuntimeError, "%s failed", name);
  Py_RETURN_NONE;
}

PyObject* nothing(PyObject* /*module*/, PyObject* const* /*values*/, Py_ssize_t /*count*/) {
  Py_RETURN_NONE;
}

PyObject* release_gil(PyObject* /*module*/, PyObject* const* /*values*/, Py_ssize_t /*count*/) {
  PyEval_RestoreThread(PyEval_SaveThread());
  Py_RETURN_NONE;
}

std::array methods{
    PyMethodDef{"repeat", repeat, METH_VARARGS, nullptr},
    PyMethodDef{"nothing", reinterpret_cast<PyCFunction>(nothing), METH_FASTCALL, nullptr},
    PyMethodDef{"release_gil", reinterpret_cast<PyCFunction>(release_gil), METH_FASTCALL, nullptr},
    PyMethodDef{}};

std::array slots{
#ifdef Py_GIL_DISABLED
    PyModuleDef_Slot{Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    PyModuleDef_Slot{}};

}  // namespace

PyMODINIT_FUNC PyInit_floor() {
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "floor",     nullptr, 0,
                                methods.data(),        slots.data()};
  return PyModuleDef_Init(&definition);
}
