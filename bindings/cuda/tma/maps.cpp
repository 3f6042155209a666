#include "maps.hpp"

#include "encode.hpp"
#include "python/text.hpp"
#include "structs/struct.hpp"

namespace bindings::tma {
namespace {

constexpr const char* kOriginCapsule = "cuda.bindings.tma.origin";

// What a map was made from. Its own bytes are opaque.
struct Origin {
  Layout layout;
  Export exported;
};

Origin* origin_in(PyObject* capsule) {
  return static_cast<Origin*>(PyCapsule_GetPointer(capsule, kOriginCapsule));
}

PyObject* map_class() {
  static Lazy<Ref> lazy;
  return lazy.get([] { return original_attribute("driver.CUtensorMap"); }).get();
}

void fill(PyObject* map, const CUtensorMap& bytes, const Layout& layout, Source source) {
  auto origin = std::make_unique<Origin>(Origin{layout, std::move(source.tensor.exported)});
  const Ref capsule = Ref::own(
      PyCapsule_New(origin.get(), kOriginCapsule, [](PyObject* self) { delete origin_in(self); }));
  std::ignore = origin.release();
  overwrite(as_struct(map), as_struct(map).data, &bytes, sizeof bytes,
            {{0, capsule}, {sizeof(void*), Ref::share(source.object)}});
}

}  // namespace

Ref make_map(const Request& request, Source source) {
  CUtensorMap bytes{};
  encode(bytes, request);
  Ref map = call_object(map_class(), {});
  fill(map.get(), bytes, request.layout, std::move(source));
  return map;
}

OpenMap::OpenMap(PyObject* map) : object(map) {
  if (PyObject_TypeCheck(map, as_type(map_class())) == 0) {
    fail_type("a driver.CUtensorMap", map);
  }
  Holdings holdings;
  copy_out(as_struct(map), as_struct(map).data, reinterpret_cast<std::byte*>(&bytes), 0, holdings);
  for (const Held& held : holdings) {
    if (PyCapsule_IsValid(held.object.get(), kOriginCapsule) == 0) continue;
    layout = origin_in(held.object.get())->layout;
    return;
  }
  refuse(
      "this module did not make the map, so its layout is unknown; use "
      "driver.cuTensorMapReplaceAddress");
}

void OpenMap::store(Source source) { fill(object, bytes, layout, std::move(source)); }

}  // namespace bindings::tma
