// The class `cuda.bindings.checked.Kernel`.

#include <Python.h>
#include <structmember.h>

#include <array>
#include <optional>

#include "cuda/driver.hpp"
#include "cuda/wrappers.hpp"
#include "launch.hpp"
#include "python/text.hpp"

namespace bindings::kernel {
namespace {

struct Kernel {
  PyObject ob_base;
  vectorcallfunc call;
  Class* handle_class;
  uint64_t handle;
  std::vector<size_t>* sizes;  // Null where the driver cannot tell.
};

Kernel& as_kernel(PyObject* object) { return *reinterpret_cast<Kernel*>(object); }

Helper not_found_error("_internal.utils.FunctionNotFoundError");

// The driver refuses the index after the last.
template <typename Handle, typename Function>
std::optional<std::vector<size_t>> ask_for_sizes(const char* name, Function entry,
                                                 uint64_t handle) {
  constexpr size_t kMostBytes = 32764;
  std::vector<size_t> sizes;
  try {
    for (size_t total = 0; total <= kMostBytes && sizes.size() <= kMostBytes;) {
      size_t offset = 0;
      size_t size = 0;
      const CUresult status =
          call(entry, reinterpret_cast<Handle>(handle), sizes.size(), &offset, &size);
      if (status == CUDA_ERROR_INVALID_VALUE) return sizes;
      if (status == CUDA_ERROR_NOT_SUPPORTED) return std::nullopt;
      if (status != CUDA_SUCCESS) fail_call(name, status);
      total += sizes.emplace_back(std::min(size, kMostBytes + 1));
    }
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(not_found_error.get()) == 0) throw;
    PyErr_Clear();
    return std::nullopt;
  }
  fail(PyExc_RuntimeError, text(name, " tells of more parameters than a kernel can have"));
}

std::optional<std::vector<size_t>> parameter_sizes([[maybe_unused]] bool is_kernel,
                                                   [[maybe_unused]] uint64_t handle) {
#if CUDA_VERSION >= 12040
  return is_kernel ? ask_for_sizes<CUkernel>("cuKernelGetParamInfo",
                                             driver::fn_cuKernelGetParamInfo, handle)
                   : ask_for_sizes<CUfunction>("cuFuncGetParamInfo", driver::fn_cuFuncGetParamInfo,
                                               handle);
#else
  return std::nullopt;
#endif
}

PyObject* call_kernel(PyObject* self, PyObject* const* values, size_t count, PyObject* keywords) {
  const Kernel& kernel = as_kernel(self);
  try {
    launch(reinterpret_cast<CUfunction>(kernel.handle), kernel.sizes,
           {values, static_cast<size_t>(PyVectorcall_NARGS(count))}, keywords);
    Py_RETURN_NONE;
  } catch (...) {
    raise_current("Kernel launch");
    return nullptr;
  }
}

PyObject* new_kernel(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  try {
    PyObject* function = nullptr;
    Signature{"function", 1, 1}.bind(arguments, keywords, &function);
    const uint64_t handle = to_handle(function, classes().function, &kFrameworks, classes().kernel);
    if (handle == 0) refuse("the function's handle is null");
    const bool is_kernel =
        is_cell(function) && as_instance(function).info->identity == classes().kernel.identity;
    std::optional<std::vector<size_t>> sizes = parameter_sizes(is_kernel, handle);
    Ref self = Ref::own(type->tp_alloc(type, 0));
    Kernel& kernel = as_kernel(self.get());
    kernel.call = call_kernel;
    kernel.handle_class = is_kernel ? &classes().kernel : &classes().function;
    kernel.handle = handle;
    if (sizes) kernel.sizes = new std::vector(std::move(*sizes));
    return self.release();
  } catch (...) {
    raise_current("Kernel()");
    return nullptr;
  }
}

void deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete as_kernel(self).sizes;
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* get_function(PyObject* self, void* /*unused*/) {
  return guarded([&] { return make_cell(*as_kernel(self).handle_class, as_kernel(self).handle); });
}

PyObject* get_sizes(PyObject* self, void* /*unused*/) {
  return guarded([&] {
    const std::vector<size_t>* sizes = as_kernel(self).sizes;
    if (sizes == nullptr) return Ref::none();
    const Ref list =
        make_list(sizes->size(), [&](size_t index) { return make_int((*sizes)[index]); });
    return Ref::own(PyList_AsTuple(list.get()));
  });
}

PyObject* represent(PyObject* self) {
  return guarded([&] {
    return Ref::own(
        PyUnicode_FromFormat("Kernel(%R)", Ref::own(get_function(self, nullptr)).get()));
  });
}

constexpr const char* kDoc =
    "Kernel(function)\n--\n\n"
    "Launches a CUfunction or a CUkernel, and checks the arguments against its parameters.\n\n"
    "kernel(grid, block, /, *arguments, stream=None, shared=0)\n\n"
    "`grid` and `block` are an int, or up to three. `shared` is the dynamic shared memory, in "
    "bytes.\n"
    "An argument is a tensor, a number, a NumPy or ctypes value, a handle, a struct or None.\n"
    "The driver tells only each parameter's size, so an int that is given for a float passes.\n\n"
    "Launch attributes have the keywords `cluster`, `cooperative`, `priority`,\n"
    "`programmatic_stream_serialization`, `cluster_scheduling_policy` and `mem_sync_domain`.\n"
    "`attributes` is a list of driver.CUlaunchAttribute for any others.";

int execute(PyObject* module) {
  static std::array accessors{
      PyGetSetDef{"function", get_function, nullptr, "The handle that is launched."},
      PyGetSetDef{"parameter_sizes", get_sizes, nullptr,
                  "In bytes, or None where the driver is too old to tell."},
      PyGetSetDef{}};
  static std::array members{
      PyMemberDef{"__vectorcalloffset__", T_PYSSIZET, offsetof(Kernel, call), READONLY},
      PyMemberDef{}};
  return guarded(-1, [&] {
    check(connect_to_driver(module));
    std::array slots{slot(Py_tp_new, new_kernel),
                     slot(Py_tp_dealloc, deallocate),
                     slot(Py_tp_call, PyVectorcall_Call),
                     slot(Py_tp_repr, represent),
                     slot(Py_tp_getset, accessors.data()),
                     slot(Py_tp_members, members.data()),
                     slot(Py_tp_doc, kDoc),
                     PyType_Slot{}};
    PyType_Spec spec{BINDINGS_PACKAGE ".checked.Kernel", sizeof(Kernel), 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE,
                     slots.data()};
    return PyModule_AddObjectRef(module, "Kernel", Ref::own(PyType_FromSpec(&spec)).get());
  });
}

}  // namespace
}  // namespace bindings::kernel

PyMODINIT_FUNC PyInit__kernel() {  // NOLINT(bugprone-reserved-identifier): Python chose the name.
  static PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                                .m_name = BINDINGS_PACKAGE "._internal._kernel",
                                .m_slots = bindings::module_slots(bindings::kernel::execute)};
  return PyModuleDef_Init(&definition);
}
