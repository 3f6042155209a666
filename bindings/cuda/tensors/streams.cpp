#include "cuda/tensors/streams.hpp"

#include "python/items.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

uintptr_t to_address(const Ref& number) { return to_integer(number.get(), kWidthOf<uintptr_t>); }

// Early versions of the protocol had the pair itself, and not a method.
uintptr_t through_protocol(Ref pair) {
  if (PyCallable_Check(pair.get()) != 0) pair = call_object(pair.get(), {});
  if (!PyTuple_Check(pair.get()) || PyTuple_GET_SIZE(pair.get()) != 2) {
    fail_type("the pair (version, handle) from __cuda_stream__", pair.get());
  }
  const Items items(pair.get());
  if (const uintptr_t version = to_address(items.item(0)); version != 0) {
    refuse("its __cuda_stream__ has version ", version, ", and only version 0 is known here");
  }
  return to_address(items.item(1));
}

}  // namespace

std::optional<uintptr_t> find_stream(PyObject* object) {
  // torch's __cuda_stream__ is written in Python, and takes several times as long.
  static Lazy<PyObject*> name;
  if (derives_from(Py_TYPE(object), "torch._C._CudaStreamBase")) {
    return to_address(
        Ref::own(PyObject_GetAttr(object, name.get([] { return intern("cuda_stream"); }))));
  }
  if (Ref pair = optional_attribute(object, "__cuda_stream__"))
    return through_protocol(std::move(pair));
  if (const Ref handle = optional_attribute(object, "cuda_stream");
      handle && is_number(handle.get()))
    return to_address(handle);
  // CuPy's events and memory have a `ptr` too.
  if (optional_attribute(object, "launch_host_func")) return to_address(attribute(object, "ptr"));
  return std::nullopt;
}

}  // namespace bindings
