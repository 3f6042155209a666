#include "roles/checks.hpp"

#include "python/text.hpp"
#include "values/enums.hpp"

namespace bindings {
namespace {

using Holds = Class::Holds;

[[noreturn]] void refuse_class(PyObject* object, const Class& info) {
  const char* other = info.holds == Holds::Stream         ? ", another library's stream"
                      : info.holds == Holds::DeviceMemory ? ", a tensor"
                                                          : "";
  fail_type(text("a ", short_name(info.name), other, " or an int"), object);
}

}  // namespace

void refuse_handle(PyObject* object, const char* wanted) {
  if (is_cell(object) && as_instance(object).info->kind == Class::Kind::Handle)
    fail_type(wanted, object);
}

uint64_t to_number(PyObject* object, Width width, Checks checks) {
  if (checks != nullptr && !is_cell(object) && PyIndex_Check(object) == 0)
    fail_type("an int", object);
  if (checks != nullptr) refuse_handle(object, "an int");
  return convert_integer(object, width);
}

uint64_t to_handle(PyObject* object, const Class& info, Checks checks) {
  if (checks == nullptr || object == Py_None) return to_cell(object, width_of(info));
  if (is_cell(object)) {
    const Class& own = *as_instance(object).info;
    const bool are_numbers = own.holds == Holds::Number && info.holds == Holds::Number;
    if (own.identity != info.identity && !are_numbers) refuse_class(object, info);
  } else if (PyLong_Check(object)) {
    if (info.holds != Holds::Number && is_enum_member(object)) refuse_class(object, info);
  } else {
    if (const auto stream =
            info.holds == Holds::Stream ? checks->find_stream(object) : std::nullopt) {
      return *stream;
    }
    if (!is_number(object)) refuse_class(object, info);
  }
  return to_cell(object, width_of(info));
}

uint64_t to_handle(PyObject* object, const Class& info, Checks checks, const Class& other) {
  const bool is_other = is_cell(object) && as_instance(object).info->identity == other.identity;
  return to_handle(object, is_other ? other : info, checks);
}

std::optional<Memory> borrow_for_handle(PyObject* object, const Class& info, Borrower& borrower,
                                        MemoryUse use) {
  if (borrower.checks() == nullptr || info.holds != Holds::DeviceMemory) return std::nullopt;
  refuse_boxed_address(object);
  return use.place != Place::Device && PyObject_CheckBuffer(object) != 0
             ? borrower.tensor_or_buffer(object, use)
             : borrower.tensor(object, use);
}

uint64_t to_handle(PyObject* object, const Class& info, Checks checks, Borrower& borrower,
                   MemoryUse use, const Count& size) {
  const std::optional<Memory> memory = borrow_for_handle(object, info, borrower, use);
  if (!memory) return to_handle(object, info, checks);
  size.require_at_most(memory->room, "byte");
  return reinterpret_cast<uintptr_t>(memory->address);
}

uint64_t to_member(PyObject* object, const Enumeration& info, size_t size, Checks checks) {
  if (checks != nullptr &&
      (is_enum_member(object) ? !is_member_of(object, info) : is_cell(object))) {
    fail_type(text("a ", short_name(info.name), " or an int"), object);
  }
  return to_enum(object, size);
}

ClassCheck::ClassCheck(PyObject* object, const Codec& codec, Checks checks) {
  if (object == nullptr) return;
  if (codec.kind == Codec::Kind::Enum) to_member(object, *codec.enumeration, codec.size, checks);
  if (codec.kind == Codec::Kind::Cell) to_handle(object, *codec.cls, checks);
}

}  // namespace bindings
