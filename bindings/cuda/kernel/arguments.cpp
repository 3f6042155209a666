#include "arguments.hpp"

#include "cuda/tensors/borrowing.hpp"
#include "cuda/tensors/numbers.hpp"
#include "python/text.hpp"
#include "structs/struct.hpp"

namespace bindings::kernel {
namespace {

using dlpack::TypeCode;
using Kind = Parameter::Kind;
using Target = std::span<std::byte>;

size_t padded(size_t size) { return (size + sizeof(void*) - 1) & ~(sizeof(void*) - 1); }

NumberType number_type(const Parameter& parameter) {
  return {parameter.element.value_or(Element{}), parameter.has_sign, parameter.type};
}

bool is_instance(PyObject* value) {
  return is_cell(value) || (find_struct(value) != nullptr && !as_struct(value).info->is_record());
}

// NumPy's array of one struct is no tensor to CUDA, which has no such element.
bool is_structured(PyObject* value) {
  const Ref dtype = optional_attribute(value, "dtype");
  const Ref names = dtype ? optional_attribute(dtype.get(), "names") : Ref();
  return names && names.get() != Py_None;
}

// A NumPy or ctypes scalar, a ctypes structure, or plain bytes.
bool has_own_bytes(PyObject* value) {
  return gives_buffer(value) && (!has_length(value) || !is_tensor(value) || is_structured(value));
}

[[noreturn]] void refuse_untyped(PyObject* value, const Parameter& parameter) {
  fail(PyExc_TypeError,
       parameter.kind == Kind::Unknown
           ? text("its type is not known, so a ", type_name(value),
                  " cannot be checked. Add the kernel's parameters, as in Kernel(function, "
                  "signature=\"float a, const float* x\")")
           : text("expected a struct or a NumPy structured array of one item, got ",
                  type_name(value), ". For an enum, give its integer type in signature="));
}

size_t own_size(PyObject* value, const Parameter& parameter) {
  if (is_instance(value)) return as_instance(value).info->size;
  if (value == Py_None && parameter.kind == Kind::Unknown) return sizeof(void*);
  if (!has_own_bytes(value)) refuse_untyped(value, parameter);
  Buffer buffer;
  buffer.acquire(value);
  return buffer.size();
}

// A tensor map holds its tensor, and a struct its buffers. False as for `pack`.
bool borrow_from_struct(Struct& given, Borrower& borrower, bool knows_stream) {
  if (given.root().kept == nullptr) return true;
  const Holdings holdings = holdings_of(given);
  bool is_complete = true;
  for (const Held& held : holdings) {
    PyObject* object = held.object.get();
    if (find_struct(object) != nullptr) object = as_struct(object).owner;
    if (object == nullptr || PyCapsule_CheckExact(object) || gives_buffer(object)) continue;
    TensorRequest request = request_for({}, borrower);
    request.only_if_shown = !knows_stream;
    std::optional<ForeignTensor> tensor = find_tensor(object, request);
    if (tensor) borrow(object, *tensor, {}, borrower);
    is_complete &= tensor || knows_stream;
  }
  if (is_complete) borrower.holdings(holdings);
  return is_complete;
}

// For a value that states its own C type.
void pack_bytes_of(PyObject* value, const Parameter& parameter, Target target) {
  const auto copy = [&](const void* source, size_t size) {
    if (size != target.size()) {
      fail(PyExc_TypeError,
           text("the parameter has ", target.size(), target.size() == 1 ? " byte" : " bytes",
                ", but this ", type_name(value), " has ", size));
    }
    std::memcpy(target.data(), source, size);
  };
  if (is_instance(value)) return copy(as_instance(value).data, as_instance(value).info->size);
  const void* null = nullptr;
  if (value == Py_None && parameter.kind == Kind::Unknown) return copy(&null, sizeof null);
  if (!has_own_bytes(value)) refuse_untyped(value, parameter);
  Buffer buffer;
  buffer.acquire(value);
  copy(buffer.data(), buffer.size());
}

void pack_vector(PyObject* value, const Parameter& parameter, const Element& element,
                 Target target) {
  const size_t lane_size = element.lane_bits / 8;
  if (!has_length(value) && is_complex(value) && element.lanes == 2 &&
      element.code == TypeCode::Float) {
    pack_number(attribute(value, "real").get(), number_type(parameter), target.data());
    return pack_number(attribute(value, "imag").get(), number_type(parameter), &target[lane_size]);
  }
  if (!PyTuple_Check(value) &&
      (find_struct(value) != nullptr || is_ctypes_struct(value) || is_structured(value))) {
    return pack_bytes_of(value, parameter, target);
  }
  if (PySequence_Check(value) == 0)
    fail_type(text("a tuple of ", element.lanes, " numbers"), value);
  const Items items(value);
  if (std::cmp_not_equal(items.size(), element.lanes))
    refuse("expected ", element.lanes, " numbers, got ", items.size());
  items.for_each([&](size_t index, PyObject* item) {
    pack_number(item, number_type(parameter), &target[index * lane_size]);
  });
}

// Nothing where the tensor's library must first be told the stream.
std::optional<uintptr_t> tensor_address(PyObject* value, const Parameter& parameter,
                                        Borrower& borrower, bool knows_stream) {
  const MemoryUse use{.place = Place::Device, .is_written = !parameter.is_const};
  TensorRequest request = request_for(use, borrower);
  request.only_if_shown = !knows_stream;
  std::optional<ForeignTensor> tensor = find_tensor(value, request);
  if (!tensor && !knows_stream) return std::nullopt;
  if (!tensor) fail_type("a tensor, an address or None", value);
  const std::optional<Element>& wanted = parameter.element;
  if (wanted) require_element(*tensor, *wanted, parameter.has_sign);
  if (!parameter.is_strided && !tensor->is_row_major()) {
    refuse(
        "the tensor is not contiguous in row-major order. Pass a contiguous copy, or "
        "strided=True to Kernel if the kernel knows the strides");
  }
  const Memory memory = borrow(value, *tensor, use, borrower);
  refuse_lazy_view(value, tensor->element);
  if (wanted) require_alignment(memory, *wanted);
  return reinterpret_cast<uintptr_t>(memory.address);
}

bool pack_pointer(PyObject* value, const Parameter& parameter, Target target, Borrower& borrower,
                  bool knows_stream) {
  std::optional<uintptr_t> address;
  if (value == Py_None) {
    address = 0;
  } else if (PyLong_Check(value) ? !PyBool_Check(value) : is_cell(value)) {
    // A handle such as a graph may be a pointer to a struct, but never to numbers.
    if (parameter.element && parameter.has_sign) refuse_handle(value, "a tensor or an address");
    address = to_cell(value, kWidthOf<uintptr_t>);
  } else if (!has_length(value) && derives_from(Py_TYPE(value), "c_void_p")) {
    pack_bytes_of(value, parameter, target);
    return true;
  } else {
    address = tensor_address(value, parameter, borrower, knows_stream);
  }
  if (address) store(target.data(), *address);
  return address.has_value();
}

// False where it must be tried again, once the stream is known.
bool pack(PyObject* value, const Parameter& parameter, Target target, Borrower& borrower,
          bool knows_stream) {
  if (parameter.kind == Kind::Pointer)
    return pack_pointer(value, parameter, target, borrower, knows_stream);
  if (!parameter.element) {
    pack_bytes_of(value, parameter, target);
    if (Struct* given = find_struct(value))
      return borrow_from_struct(*given, borrower, knows_stream);
  } else if (parameter.element->lanes == 1) {
    pack_number(value, number_type(parameter), target.data());
  } else {
    pack_vector(value, parameter, *parameter.element, target);
  }
  return true;
}

void require_count(size_t count, const std::vector<Parameter>& all) {
  if (count == all.size()) return;
  fail(PyExc_TypeError,
       text("it takes ", all.size(), all.size() == 1 ? " argument" : " arguments", ", got ", count,
            ": ",
            count < all.size() ? label(all[count], count) + " is missing"
                               : text("argument ", all.size(), " is one too many")));
}

}  // namespace

PackedArguments::PackedArguments(std::span<PyObject* const> values, const Parameters& parameters,
                                 Borrower& borrower) {
  const size_t count = values.size();
  std::vector<Parameter> measured;
  if (!parameters.has_sizes) {
    measured = parameters.all;
    if (!parameters.is_count_known) measured.resize(count);
  }
  const std::vector<Parameter>& all = parameters.has_sizes ? parameters.all : measured;
  require_count(count, all);

  size_t index = 0;
  within([&] { return label(all[index], index); },
         [&] {
           size_t total = count * sizeof(void*);
           for (index = 0; index < count; ++index) {
             if (!measured.empty() && all[index].size == 0)
               measured[index].size = own_size(values[index], all[index]);
             total += padded(all[index].size);
           }
           std::byte* place = storage_.allocate(total);
           pointers_ = reinterpret_cast<void**>(place);
           place += count * sizeof(void*);
           const auto pack_current = [&](bool knows_stream) {
             const Target target{static_cast<std::byte*>(pointers_[index]), all[index].size};
             return pack(values[index], all[index], target, borrower, knows_stream);
           };
           std::vector<size_t> later;
           for (index = 0; index < count; ++index) {
             pointers_[index] = std::exchange(place, place + padded(all[index].size));
             if (!pack_current(borrower.work == Work::GivenStream)) later.push_back(index);
           }
           for (const size_t each : later) {
             index = each;
             pack_current(true);
           }
         });
}

}  // namespace bindings::kernel
