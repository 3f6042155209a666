#include "driver.hpp"

#include "values/classes.hpp"

namespace bindings::kernel {
namespace {

Helper cuda_error("_internal._errors.CudaError");
Helper any_member("_internal._enums.any_member");

Class& class_named(const std::string& name) {
  const Ref type = original_attribute("driver." + name);
  return *descriptor_of(as_type(type.get()));
}

}  // namespace

const DriverClasses& classes() {
  static Lazy<DriverClasses> lazy;
  return lazy.get([] {
    return DriverClasses{class_named("CUfunction"), class_named("CUkernel"),
                         class_named("CUstream"), class_named("CUlaunchAttribute_st")};
  });
}

void fail_call(const char* function, CUresult status, uint64_t log_mark, const Ref& arguments) {
  const Ref member = call_object(any_member.get(), {original_attribute("driver.CUresult").get(),
                                                    make_int(static_cast<uint64_t>(status)).get()});
  const Ref log =
      call_object(attribute(cuda_error.get(), "_explain").get(),
                  {member.get(), make_str(library_log->since(log_mark)).get(), arguments.get()});
  raise_error(call_object(cuda_error.get(), {member.get(), make_str(function).get(), log.get()}));
  throw PythonError{};
}

}  // namespace bindings::kernel
