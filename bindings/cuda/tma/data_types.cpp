#include "data_types.hpp"

#include "python/text.hpp"

namespace bindings::tma {
namespace {

using dlpack::TypeCode;

#define NAMED(name) CU_TENSOR_MAP_DATA_TYPE_##name, #name
constexpr std::array kDataTypes {
  DataType{NAMED(UINT8), 8}, DataType{NAMED(UINT16), 16}, DataType{NAMED(UINT32), 32},
      DataType{NAMED(INT32), 32}, DataType{NAMED(UINT64), 64}, DataType{NAMED(INT64), 64},
      DataType{NAMED(FLOAT16), 16, true}, DataType{NAMED(BFLOAT16), 16, true},
      DataType{NAMED(FLOAT32), 32, true}, DataType{NAMED(FLOAT32_FTZ), 32, true},
      DataType{NAMED(TFLOAT32), 32, true}, DataType{NAMED(TFLOAT32_FTZ), 32, true},
      DataType{NAMED(FLOAT64), 64, true},
#if BINDINGS_TMA_HAS_BLACKWELL
      DataType{NAMED(16U4_ALIGN8B), 4}, DataType{NAMED(16U4_ALIGN16B), 4, false, true},
      DataType{NAMED(16U6_ALIGN16B), 6, false, true},
#endif
};
#undef NAMED

// Empty where none fits. A copy moves bits, so unsigned types stand in for those that CUDA lacks.
std::string_view natural_name(const Element& element) {
  const TypeCode code = element.code;
  const bool is_signed = code == TypeCode::Int;
  const bool is_integer = is_signed || code == TypeCode::UInt;
  const bool is_float = code == TypeCode::Float;
  if (element.lane_bits >= 8 && element.lanes != 1) return "";
  const bool is_plain_bits = is_integer || is_narrow_float(code) || code == TypeCode::Bool;
  switch (element.lane_bits) {
    case 4: return is_plain_bits ? "16U4_ALIGN8B" : "";
    case 6: return is_plain_bits ? "16U6_ALIGN16B" : "";
    case 8: return is_plain_bits ? "UINT8" : "";
    case 16:
      if (code == TypeCode::BFloat) return "BFLOAT16";
      return is_float ? "FLOAT16" : is_integer ? "UINT16" : "";
    case 32: return is_float ? "FLOAT32" : is_signed ? "INT32" : is_integer ? "UINT32" : "";
    case 64: return is_float ? "FLOAT64" : is_signed ? "INT64" : is_integer ? "UINT64" : "";
    default: return "";
  }
}

}  // namespace

const DataType& data_type_of(const Element& element) {
  const std::string_view name = natural_name(element);
  for (const DataType& type : kDataTypes) {
    if (type.name == name) return type;
  }
  if (!name.empty()) {
    fail(PyExc_NotImplementedError,
         text(describe(element), " needs the data type ", name,
              ", which takes bindings generated from CUDA 12.8 or later"));
  }
  refuse("tensor maps have no data type for ", describe(element), "; pass a dtype of ",
         element.bits(), " bits, or view the tensor as another type");
}

const DataType& data_type_instead_of(const Element& element, int value) {
  for (const DataType& type : kDataTypes) {
    if (type.value != value) continue;
    if (type.is_packed() || type.bits == element.bits()) return type;
    refuse(type.name, " has ", type.bits, " bits, but the tensor's ", describe(element), " has ",
           element.bits(), "; view the tensor as a type of that size first");
  }
  fail(PyExc_NotImplementedError, text("the size of data type ", value, " is not known here"));
}

}  // namespace bindings::tma
