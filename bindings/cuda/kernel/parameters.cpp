#include "parameters.hpp"

#include <algorithm>

#include "driver.hpp"
#include "python/demangle.hpp"
#include "python/text.hpp"

namespace bindings::kernel {
namespace {

Helper not_found_error("_internal.utils.FunctionNotFoundError");
Helper parse_list("_internal._signature.parse");
Helper parse_function("_internal._signature.parse_function");

constexpr size_t kMostBytes = 32764;

// Nothing where the driver or the toolkit is too old for the question.
template <typename Ask>
std::optional<CUresult> if_supported(Ask ask) {
  try {
    const CUresult status = ask();
    return status != CUDA_ERROR_NOT_SUPPORTED ? std::optional(status) : std::nullopt;
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(not_found_error.get()) == 0) throw;
    PyErr_Clear();
    return std::nullopt;
  }
}

struct Handle {
  uint64_t bits;
  bool is_kernel;

  template <typename OfKernel, typename OfFunction>
  [[nodiscard]] std::optional<CUresult> ask(OfKernel of_kernel, OfFunction of_function) const {
    return if_supported([&] {
      return is_kernel ? of_kernel(reinterpret_cast<CUkernel>(bits))
                       : of_function(reinterpret_cast<CUfunction>(bits));
    });
  }
};

std::string symbol_of([[maybe_unused]] Handle handle) {
  const char* name = nullptr;
#if CUDA_VERSION >= 12030
  std::ignore = handle.ask([&](auto each) { return call(driver::fn_cuKernelGetName, &name, each); },
                           [&](auto each) { return call(driver::fn_cuFuncGetName, &name, each); });
#endif
  return name != nullptr ? name : "";
}

// SIZE_MAX where the driver or the toolkit is too old to tell.
size_t count_of([[maybe_unused]] Handle handle) {
  size_t count = SIZE_MAX;
#if CUDA_VERSION >= 13020
  std::ignore =
      handle.ask([&](auto each) { return call(driver::fn_cuKernelGetParamCount, each, &count); },
                 [&](auto each) { return call(driver::fn_cuFuncGetParamCount, each, &count); });
#endif
  return count;
}

// The driver refuses the index after the last, and logs that. So a known count is not put to it.
std::optional<std::vector<size_t>> sizes_of([[maybe_unused]] Handle handle,
                                            [[maybe_unused]] size_t known_count) {
#if CUDA_VERSION >= 12040
  const uint64_t log_mark = library_log->mark();
  const char* name = handle.is_kernel ? "cuKernelGetParamInfo" : "cuFuncGetParamInfo";
  std::vector<size_t> sizes;
  for (size_t total = 0; total <= kMostBytes && sizes.size() <= kMostBytes;) {
    if (sizes.size() == known_count) return sizes;
    const size_t index = sizes.size();
    size_t offset = 0;
    size_t size = 0;
    const auto status = handle.ask(
        [&](auto each) {
          return call(driver::fn_cuKernelGetParamInfo, each, index, &offset, &size);
        },
        [&](auto each) {
          return call(driver::fn_cuFuncGetParamInfo, each, index, &offset, &size);
        });
    if (!status) return std::nullopt;
    if (status == CUDA_ERROR_INVALID_VALUE) return sizes;
    if (PyErr_Occurred() != nullptr) throw PythonError{};  // A fake GPU's.
    if (status != CUDA_SUCCESS) fail_call(name, *status, log_mark, Ref::own(PyDict_New()));
    total += sizes.emplace_back(std::min(size, kMostBytes + 1));
  }
  fail(PyExc_RuntimeError, text(name, " tells of more parameters than a kernel can have"));
#else
  return std::nullopt;
#endif
}

// `parsed` is what _signature.py made of a parameter list.
std::vector<Parameter> to_parameters(const Ref& parsed) {
  std::vector<Parameter> all;
  Items(parsed.get()).for_each([&](size_t /*index*/, PyObject* item) {
    const char* name = nullptr;
    const char* type = nullptr;
    int kind = 0;
    int code = 0;
    int bits = 0;
    int lanes = 0;
    int is_const = 0;
    int has_sign = 0;
    check(PyArg_ParseTuple(item, "issp(iiip)", &kind, &name, &type, &is_const, &code, &bits, &lanes,
                           &has_sign) -
          1);
    Parameter& each = all.emplace_back(Parameter{static_cast<Parameter::Kind>(kind), name, type});
    if (bits != 0) each.element = {static_cast<dlpack::TypeCode>(code), bits, lanes};
    each.is_const = is_const != 0;
    each.has_sign = has_sign != 0;
    each.size = each.kind == Parameter::Kind::Pointer ? sizeof(void*) : size_t(bits) * lanes / 8;
  });
  return all;
}

void take_sizes(std::vector<Parameter>& all, const std::vector<size_t>& sizes) {
  if (all.size() != sizes.size()) {
    refuse("the signature has ", all.size(), " parameters, but the kernel has ", sizes.size());
  }
  for (size_t index = 0; index < all.size(); ++index) {
    if (all[index].size != 0 && all[index].size != sizes[index]) {
      refuse("the signature gives ", all[index].size, " bytes to ", label(all[index], index),
             ", but the kernel takes ", sizes[index]);
    }
    all[index].size = sizes[index];
  }
}

void mark_strided(std::vector<Parameter>& all, PyObject* strided) {
  if (PyBool_Check(strided)) {
    for (Parameter& each : all) each.is_strided = strided == Py_True;
    return;
  }
  Items(strided).for_each([&](size_t /*index*/, PyObject* item) {
    const size_t index = PyUnicode_Check(item)
                             ? std::ranges::find(all, utf8(item), &Parameter::name) - all.begin()
                             : to_integer(item, kWidthOf<size_t>);
    if (index >= all.size() || all[index].kind != Parameter::Kind::Pointer) {
      refuse(repr(item), " is no pointer parameter. A name needs a signature= that has it");
    }
    all[index].is_strided = true;
  });
}

}  // namespace

Parameters learn_parameters(uint64_t handle, bool is_kernel, PyObject* signature, PyObject* strided,
                            bool is_signature_true) {
  const OwnCalls own = driver::table.own_calls();
  const std::string symbol = symbol_of({handle, is_kernel});
  Parameters found{symbol.empty() ? "the kernel" : symbol};
  Ref list = signature != Py_None ? call_object(parse_list.get(), {signature}) : Ref();
  size_t known_count = is_signature_true ? Items(list.get()).size() : SIZE_MAX;
  if (const std::string spelled = demangle(symbol); spelled.ends_with(')')) {
    const Ref parts = call_object(parse_function.get(), {make_str(spelled).get()});
    found.kernel = utf8(Items(parts.get()).item(0).get());
    const Ref in_name = Items(parts.get()).item(1);
    if (in_name.get() != Py_None) known_count = Items(in_name.get()).size();
    if (in_name.get() != Py_None && !list) list = in_name;
  }
  if (known_count == SIZE_MAX) known_count = count_of({handle, is_kernel});
  const std::optional<std::vector<size_t>> sizes = sizes_of({handle, is_kernel}, known_count);
  found.all = list ? to_parameters(list) : std::vector<Parameter>(sizes ? sizes->size() : 0);
  found.is_count_known = list || sizes;
  found.has_sizes = sizes.has_value();
  if (sizes) take_sizes(found.all, *sizes);
  within([] { return std::string("argument 'strided'"); },
         [&] { mark_strided(found.all, strided); });
  return found;
}

std::string label(const Parameter& parameter, size_t position) {
  const std::string declared =
      parameter.type + (parameter.name.empty() ? "" : " ") + parameter.name;
  return text("argument ", position, declared.empty() ? "" : " (" + declared + ")");
}

}  // namespace bindings::kernel
