#include "structs/conversion.hpp"

#include "python/text.hpp"
#include "structs/inspection.hpp"

namespace bindings {

Ref decode(const Codec& codec, const void* source) {
  return codec.kind == Codec::Kind::Struct ? pack_structs(codec, source, 1)
                                           : decode_scalar(codec, source);
}

Ref decode_list(const Codec& codec, const void* source, size_t count) {
  return make_list(count, [&](size_t index) {
    return decode(codec, static_cast<const std::byte*>(source) + index * codec.size);
  });
}

Ref pack_structs(const Codec& codec, const void* source, size_t count) {
  Ref structs = new_struct(*codec.cls, count);
  if (count != 0) std::memcpy(as_struct(structs).data, source, count * codec.size);
  adopt_lists(as_struct(structs));
  return structs;
}

void encode(const Codec& codec, PyObject* value, std::byte* target, size_t offset,
            Holdings& holdings) {
  if (codec.kind == Codec::Kind::Struct) {
    Struct& source = to_struct(value, *codec.cls);
    if (source.length != 1) fail(size_error(), text("expected 1 item, got ", source.length));
    return copy_out(source, source.data, target, offset, holdings);
  }
  // A struct that is pointed at is held itself, and so is checked with the one that points.
  Struct* pointee = codec.kind == Codec::Kind::Address ? find_struct(value) : nullptr;
  if (pointee == nullptr) return encode_scalar(codec, value, target, offset, holdings);
  if (!pointee->is_contiguous()) refuse("its items have gaps between them");
  holdings.push_back({offset, pointee->is_array() ? view_of_all(*pointee) : Ref::share(value)});
  store(target + offset, pointee->data);
}

void encode_items(const Codec& codec, const Items& items, std::byte* target, Holdings& holdings) {
  items.for_each([&](size_t index, PyObject* item) {
    encode(codec, item, target, index * codec.size, holdings);
  });
}

}  // namespace bindings
