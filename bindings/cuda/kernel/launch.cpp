#include "launch.hpp"

#include <algorithm>
#include <array>

#include "arguments.hpp"
#include "cuda/driver.hpp"
#include "cuda/wrappers.hpp"
#include "python/text.hpp"
#include "roles/values.hpp"
#include "shared_memory.hpp"
#include "structs/struct.hpp"

namespace bindings::kernel {
namespace {

enum Keyword : uint8_t { Stream, Shared, Cluster, Attributes, FirstNumber };

// The attributes whose value is one int, in the order of their keywords.
constexpr std::array kNumbers{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                              CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                              CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                              CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN};

constexpr Signature kKeywords{
    "stream\0shared\0cluster\0attributes\0cooperative\0priority\0"
    "programmatic_stream_serialization\0cluster_scheduling_policy\0mem_sync_domain",
    FirstNumber + kNumbers.size(), 0};

using Dimensions = std::array<unsigned, 3>;

template <typename Integer>
Integer to_whole(PyObject* value) {
  return Number<Integer>(value, &kFrameworks).get();
}

Dimensions to_dimensions(PyObject* value) {
  Dimensions dimensions{1, 1, 1};
  if (PyLong_Check(value) || PySequence_Check(value) == 0) {
    dimensions[0] = to_whole<unsigned>(value);
    return dimensions;
  }
  const Items items(value);
  if (items.size() == 0 || items.size() > dimensions.size()) {
    refuse("expected 1 to 3 ints, got ", items.size());
  }
  items.for_each(
      [&](size_t index, PyObject* item) { dimensions[index] = to_whole<unsigned>(item); });
  return dimensions;
}

template <typename Convert>
auto named(const char* name, PyObject* value, Convert convert) {
  return within([&] { return text("argument '", name, "'"); }, [&] { return convert(value); });
}

class Keywords {
 public:
  Keywords(PyObject* const* values, PyObject* names) {
    if (names != nullptr) kKeywords.bind(values, 0, names, given_.data());
  }

  [[nodiscard]] bool has(size_t index) const {
    return given_[index] != nullptr && given_[index] != Py_None;
  }

  // Zero where it is not given.
  template <typename Convert>
  [[nodiscard]] auto get(size_t index, Convert convert) const {
    using Value = decltype(convert(nullptr));
    return has(index) ? named(kKeywords.name(index), given_[index], convert) : Value{};
  }

 private:
  std::array<PyObject*, kKeywords.count> given_{};
};

std::vector<Ref> to_attributes(PyObject* list) {
  std::vector<Ref> attributes;
  Items(list).for_each([&](size_t /*index*/, PyObject* item) {
    attributes.push_back(Ref::share(to_struct(item, classes().attribute).object()));
  });
  return attributes;
}

std::vector<CUlaunchAttribute> all_attributes(const std::vector<Ref>& given,
                                              const Keywords& keywords) {
  std::vector<CUlaunchAttribute> attributes(given.size());
  std::ranges::transform(given, attributes.begin(), [](const Ref& each) {
    return load<CUlaunchAttribute>(as_struct(each).data);
  });
  const auto add = [&](CUlaunchAttributeID id, auto value) {
    store(&attributes.emplace_back(CUlaunchAttribute{.id = id}).value, value);
  };
  if (keywords.has(Cluster)) {
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, keywords.get(Cluster, to_dimensions));
  }
  for (size_t index = 0; index < kNumbers.size(); ++index) {
    if (!keywords.has(FirstNumber + index)) continue;
    add(kNumbers[index], keywords.get(FirstNumber + index, to_whole<int>));
  }
  return attributes;
}

CUstream to_stream(PyObject* value) {
  return reinterpret_cast<CUstream>(to_handle(value, classes().stream, &kFrameworks));
}

// A function of the driver that launches, for `call_queued`. By then the context is the right one.
template <typename Function>
struct Launcher {
  Function entry;
  const Launchable& kernel;
  unsigned shared;

  [[nodiscard]] auto resolve() const {
    return [this, function = entry.resolve()](auto... values) {
      if (shared != 0) allow_shared_memory(kernel, shared);
      return function(values...);
    };
  }
};

// The launch under the names that _reasons.py knows from the driver's functions.
[[noreturn]] void fail_launch(const char* function, CUresult status, uint64_t log_mark,
                              const Launchable& kernel, const CUlaunchConfig& config) {
  if (PyErr_Occurred() != nullptr) throw PythonError{};  // A fake GPU's.
  Dimensions cluster{};
  for (const CUlaunchAttribute& each : std::span(config.attrs, config.numAttrs)) {
    if (each.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) cluster = load<Dimensions>(&each.value);
  }
  const Class& info = kernel.is_kernel ? classes().kernel : classes().function;
  fail_call(
      function, status, log_mark,
      Ref::own(Py_BuildValue(
          "{sOsOsIsIsIsIsIsIsIs(III)}", "kernel", make_str(kernel.parameters.kernel).get(), "f",
          call_object(as_object(info.type), {make_int(kernel.handle).get()}).get(), "gridDimX",
          config.gridDimX, "gridDimY", config.gridDimY, "gridDimZ", config.gridDimZ, "blockDimX",
          config.blockDimX, "blockDimY", config.blockDimY, "blockDimZ", config.blockDimZ,
          "sharedMemBytes", config.sharedMemBytes, "cluster", cluster[0], cluster[1], cluster[2])));
}

}  // namespace

void launch(const Launchable& kernel, std::span<PyObject* const> values, PyObject* keywords) {
  if (values.size() < 2) {
    fail(PyExc_TypeError, "expected the grid and the block, and then the kernel's arguments");
  }
  const Keywords options(values.data() + values.size(), keywords);
  const Dimensions grid = named("grid", values[0], to_dimensions);
  const Dimensions block = named("block", values[1], to_dimensions);
  const unsigned shared = options.get(Shared, to_whole<unsigned>);
  const std::vector<Ref> given = options.get(Attributes, to_attributes);
  std::vector<CUlaunchAttribute> attributes = all_attributes(given, options);
  Borrower borrower(&kFrameworks);
  borrower.expect(options.has(Stream) ? Work::GivenStream : Work::InferredStream,
                  key_of(options.get(Stream, to_stream)));
  const PackedArguments arguments(values.subspan(2), kernel.parameters, borrower);
  if (std::ranges::count(grid, 0) != 0) return;
  if (kernel.code) borrower.add({.object = kernel.code, .stream = kAnyStream});

  auto* function = reinterpret_cast<CUfunction>(kernel.handle);
  auto* stream = reinterpret_cast<CUstream>(borrower.stream);
  // The default stream is that of the current device, which need not be the tensors'.
  borrower.follows_tensors = kernel.is_kernel && borrower.work == Work::InferredStream;
  const CUlaunchConfig config{
      grid[0],  grid[1], grid[2], block[0],          block[1],
      block[2], shared,  stream,  attributes.data(), static_cast<unsigned>(attributes.size())};
  const uint64_t log_mark = library_log->mark();
  if (attributes.empty()) {
    const CUresult status = call_queued(
        borrower,
        Launcher<decltype(driver::fn_cuLaunchKernel)>{driver::fn_cuLaunchKernel, kernel, shared},
        function, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared, stream,
        arguments.get(), nullptr);
    if (status != CUDA_SUCCESS) fail_launch("cuLaunchKernel", status, log_mark, kernel, config);
    return;
  }
  const CUresult status = call_queued(
      borrower,
      Launcher<decltype(driver::fn_cuLaunchKernelEx)>{driver::fn_cuLaunchKernelEx, kernel, shared},
      &config, function, arguments.get(), nullptr);
  if (status != CUDA_SUCCESS) fail_launch("cuLaunchKernelEx", status, log_mark, kernel, config);
  // The driver answers in some attributes.
  for (size_t index = 0; index < given.size(); ++index)
    store(as_struct(given[index]).data, attributes[index]);
}

}  // namespace bindings::kernel
