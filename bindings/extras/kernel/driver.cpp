#include "driver.hpp"

#include "objects/classes.hpp"

namespace bindings::kernel {
namespace {

Helper cuda_error("_internal._errors.CudaError");
Helper any_member("_internal._enums.any_member");

Class& class_named(const std::string& name) {
  const Ref type = original_attribute("driver." + name);
  return const_cast<Class&>(*descriptor_of(reinterpret_cast<PyTypeObject*>(type.get())));
}

}  // namespace

const DriverClasses& classes() {
  static Lazy<DriverClasses> lazy;
  return lazy.get([] {
    return DriverClasses{class_named("CUfunction"), class_named("CUkernel"),
                         class_named("CUstream"), class_named("CUlaunchAttribute_st")};
  });
}

void fail_call(const char* function, CUresult status) {
  const char* text = status_text(driver::fn_cuGetErrorString, status);
  const Ref member = call_object(any_member.get(), {original_attribute("driver.CUresult").get(),
                                                    make_int(static_cast<uint64_t>(status)).get()});
  const Ref error = call_object(cuda_error.get(), {member.get(), make_str(function).get(),
                                                   make_str(text != nullptr ? text : "").get()});
  PyErr_SetObject(cuda_error.get(), error.get());
  throw PythonError{};
}

}  // namespace bindings::kernel
