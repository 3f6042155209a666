// The class `cuda.bindings.checked.Kernel`.

#include <Python.h>
#include <structmember.h>

#include <array>

#include "cuda/driver.hpp"
#include "cuda/wrappers.hpp"
#include "launch.hpp"
#include "python/demangle.hpp"
#include "python/text.hpp"

namespace bindings::kernel {
namespace {

struct Kernel {
  PyObject ob_base;
  vectorcallfunc call;
  Launchable* launchable;
};

const Launchable& launchable_of(PyObject* object) {
  return *reinterpret_cast<Kernel*>(object)->launchable;
}

Helper compile_source("_internal._compile.compile_kernel");
Helper signature_in_probe("_internal._signature.in_probe");

PyObject* call_kernel(PyObject* self, PyObject* const* values, size_t count, PyObject* keywords) {
  const Launchable& kernel = launchable_of(self);
  try {
    launch(kernel, {values, static_cast<size_t>(PyVectorcall_NARGS(count))}, keywords);
    Py_RETURN_NONE;
  } catch (...) {
    raise_current("Launch of " + kernel.parameters.kernel);
    return nullptr;
  }
}

Ref make_kernel(PyTypeObject* type, PyObject* function, PyObject* signature, PyObject* strided,
                Ref code = {}, bool is_signature_true = false) {
  const uint64_t handle = to_handle(function, classes().function, &kFrameworks, classes().kernel);
  if (handle == 0) refuse("the function's handle is null");
  const bool is_kernel =
      is_cell(function) && as_instance(function).info->identity == classes().kernel.identity;
  if (is_cell(function) && as_cell(function).parent != nullptr) code = Ref::share(function);
  std::unique_ptr<Launchable> launchable(new Launchable{
      handle, is_kernel, learn_parameters(handle, is_kernel, signature, strided, is_signature_true),
      std::move(code)});
  Ref self = Ref::own(type->tp_alloc(type, 0));
  reinterpret_cast<Kernel*>(self.get())->call = call_kernel;
  reinterpret_cast<Kernel*>(self.get())->launchable = launchable.release();
  return self;
}

PyObject* given_or(PyObject* given, PyObject* fallback) {
  return given != nullptr ? given : fallback;
}

PyObject* new_kernel(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return guarded(
      [&] {
        std::array<PyObject*, 3> given{};
        Signature{"function\0signature\0strided", 3, 1}.bind(arguments, keywords, given.data());
        return make_kernel(type, given[0], given_or(given[1], Py_None),
                           given_or(given[2], Py_False));
      },
      "Kernel()");
}

PyObject* compile(PyObject* type, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {
  return guarded(
      [&] {
        std::array<PyObject*, 5> given{};
        Signature{"source\0name\0options\0signature\0strided", 5, 2}.bind(values, count, keywords,
                                                                          given.data());
        const Ref loaded =
            call_object(compile_source.get(), {given[0], given[1], given_or(given[2], Py_None)});
        const Items parts(loaded.get());
        Ref signature = Ref::share(given_or(given[3], Py_None));
        const bool is_probed = signature.get() == Py_None;
        if (is_probed) {
          const Ref probe = make_str(demangle(utf8(parts.item(1).get())));
          signature = call_object(signature_in_probe.get(), {probe.get()});
        }
        return make_kernel(as_type(type), parts.item(0).get(), signature.get(),
                           given_or(given[4], Py_False), parts.item(2),
                           is_probed && signature.get() != Py_None);
      },
      "Kernel.compile()");
}

void deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete reinterpret_cast<Kernel*>(self)->launchable;
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* get_function(PyObject* self, void* /*unused*/) {
  Launchable& kernel = *reinterpret_cast<Kernel*>(self)->launchable;
  return guarded([&] {
    Class& info = kernel.is_kernel ? classes().kernel : classes().function;
    // The handle holds this object, and so keeps compiled code loaded.
    return read_cell(info, self, reinterpret_cast<std::byte*>(&kernel.handle), nullptr);
  });
}

PyObject* get_sizes(PyObject* self, void* /*unused*/) {
  const Parameters& parameters = launchable_of(self).parameters;
  return guarded([&] {
    if (!parameters.has_sizes) return Ref::none();
    return make_tuple(parameters.all.size(),
                      [&](size_t index) { return make_int(parameters.all[index].size); });
  });
}

PyObject* represent(PyObject* self) {
  return guarded([&] {
    return Ref::own(
        PyUnicode_FromFormat("Kernel(%R)", Ref::own(get_function(self, nullptr)).get()));
  });
}

constexpr const char* kDoc =
    "Kernel(function, signature=None, strided=False)\n--\n\n"
    "Launches a CUfunction or a CUkernel, and converts each argument to its parameter's type.\n\n"
    "The types come from a C++ kernel's name. For an extern \"C\" kernel, give its `signature`,\n"
    "such as \"float a, const float* x\". `strided` lets tensors pass that are not contiguous:\n"
    "True for all, or the positions or names of some parameters.\n\n"
    "kernel(grid, block, /, *arguments, stream=None, shared=0)\n\n"
    "`grid` and `block` are an int, or up to three. `shared` is the dynamic shared memory, in "
    "bytes.\n"
    "With no `stream`, the launch goes to the current stream of its tensors' library.\n\n"
    "Launch attributes have the keywords `cluster`, `cooperative`, `priority`,\n"
    "`programmatic_stream_serialization`, `cluster_scheduling_policy` and `mem_sync_domain`.\n"
    "`attributes` is a list of driver.CUlaunchAttribute for any others.";

int execute(PyObject* module) {
  static std::array accessors{
      PyGetSetDef{"function", get_function, nullptr, "The handle that is launched."},
      PyGetSetDef{"parameter_sizes", get_sizes, nullptr,
                  "In bytes, or None where the driver is too old to tell."},
      PyGetSetDef{}};
  static std::array methods{
      fast_method(
          "compile", compile,
          "compile($type, source, name, options=None, signature=None, strided=False)\n--\n\n"
          "Compiles CUDA C++ for the current device, and gives its kernel of that name.\n\n"
          "`name` may be a template's instance, such as \"scale<float>\". `options` are\n"
          "NVRTC's. The toolkit's headers are found with none.",
          METH_CLASS),
      PyMethodDef{}};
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
                     slot(Py_tp_methods, methods.data()),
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
