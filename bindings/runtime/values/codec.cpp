#include "values/codec.hpp"

#include <bit>

#include "python/buffers.hpp"
#include "values/cells.hpp"
#include "values/enums.hpp"

namespace bindings {

using Kind = Codec::Kind;

Ref decode_scalar(const Codec& codec, const void* source) {
  switch (codec.kind) {
    case Kind::Signed: return make_int(load_integer(source, codec.size, true), true);
    case Kind::Unsigned:
    case Kind::Address: return make_int(load_integer(source, codec.size, false));
    case Kind::Bool:
      return Ref::share(load_integer(source, codec.size, false) != 0 ? Py_True : Py_False);
    case Kind::Float:
      return Ref::own(PyFloat_FromDouble(codec.size == sizeof(float) ? load<float>(source)
                                                                     : load<double>(source)));
    case Kind::Enum:
      return enum_member(
          *codec.enumeration,
          static_cast<int64_t>(load_integer(source, codec.size, codec.enumeration->is_signed)));
    case Kind::Text:
    case Kind::Bytes:
    case Kind::Str: {
      const char* text = load<const char*>(source);
      if (text == nullptr && codec.kind == Kind::Text) return Ref::none();
      if (text == nullptr) text = "";
      return codec.kind == Kind::Str ? make_str(text) : Ref::own(PyBytes_FromString(text));
    }
    default: return make_cell(*codec.cls, load_integer(source, codec.size, false));
  }
}

Ref pack_memoryview(const Codec& codec, const void* source, size_t count) {
  const Ref bytes = Ref::own(PyByteArray_FromStringAndSize(
      static_cast<const char*>(source), static_cast<Py_ssize_t>(count * codec.size)));
  const Ref view = Ref::own(PyMemoryView_FromObject(bytes.get()));
  return Ref::own(PyObject_CallMethod(view.get(), "cast", "C", format_character(codec)));
}

Ref pack_bytes(const Codec& /*codec*/, const void* source, size_t count) {
  return Ref::own(
      PyBytes_FromStringAndSize(static_cast<const char*>(source), static_cast<Py_ssize_t>(count)));
}

Ref pack_str(const Codec& /*codec*/, const void* source, size_t count) {
  const char* text = count != 0 ? static_cast<const char*>(source) : "";
  return make_str({text, strnlen(text, count)});
}

char format_character(const Codec& codec) {
  if (codec.kind == Kind::Bool) return '?';
  if (codec.kind == Kind::Float) return codec.size == sizeof(float) ? 'f' : 'd';
  return (codec.kind == Kind::Unsigned ? "BHIQ" : "bhiq")[std::countr_zero(codec.size)];
}

void encode_scalar(const Codec& codec, PyObject* value, std::byte* target, size_t offset,
                   Holdings& holdings) {
  std::byte* place = target + offset;
  const size_t size = codec.size;
  switch (codec.kind) {
    case Kind::Signed: return store_integer(place, size, to_integer(value, {size, Sign::Signed}));
    case Kind::Unsigned:
      return store_integer(place, size, to_integer(value, {size, Sign::Unsigned}));
    case Kind::Bool: return store_integer(place, size, to_bool(value) ? 1 : 0);
    case Kind::Enum: return store_integer(place, size, to_enum(value, size));
    case Kind::Cell: return store_integer(place, size, to_cell(value, width_of(*codec.cls)));
    case Kind::Float:
      if (size == sizeof(float)) return store(place, static_cast<float>(to_double(value)));
      return store(place, to_double(value));
    case Kind::Address: {
      KeptAddress kept = keep_address(value);
      if (kept.keeper) holdings.push_back({offset, std::move(kept.keeper)});
      return store(place, kept.address);
    }
    default:
      holdings.push_back({offset, to_text(value)});
      return store(place, PyBytes_AS_STRING(holdings.back().object.get()));
  }
}

}  // namespace bindings
