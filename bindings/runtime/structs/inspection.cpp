#include "structs/inspection.hpp"

#include "python/buffers.hpp"
#include "python/text.hpp"
#include "structs/runs.hpp"

namespace bindings {
namespace {

// Only a list whose items point back at it comes near this.
constexpr int kMaxDepth = 32;

void require_items(const std::byte* item, const Field& field, size_t length) {
  const size_t count = count_of(item, field, 0);
  if (count <= length) return;
  const std::string shown =
      field.counter.is_signed ? text(static_cast<int64_t>(count)) : text(count);
  fail(size_error(),
       text(field.counter.name, " is ", shown, ", but ", field.name, " has a length of ", length));
}

class Check final : public Inspector {
 public:
  // `whole` is the object that has these bytes, if any.
  Check(std::span<std::byte> bytes, const Struct* whole, Holdings& holdings, int depth,
        bool is_strict)
      : bytes_(bytes), whole_(whole), holdings_(holdings), depth_(depth), is_strict_(is_strict) {}

  void run(const Class& info, size_t count) {
    if (depth_ == kMaxDepth) refuse("its lists hold each other");
    std::ranges::sort(holdings_, {}, &Held::offset);
    Holdings further;
    for (const Held& held : holdings_) check_held(held, further);
    items(info, bytes_.data(), count);
    std::ranges::move(further, std::back_inserter(holdings_));
    for (size_t index = 0; depth_ == 0 && !info.layout->presets.empty() && index < count; ++index) {
      store_all(info.layout->presets, &bytes_[index * info.size]);
    }
  }

 private:
  // A list that is set has been checked as one of the holdings, which no union hides.
  void counted(std::byte* item, const Field& field) override {
    if (!field.is_list()) {
      require_items(item, field, whole_ != nullptr ? capacity_of(*whole_, field) : field.length);
    } else if (field.role != Field::Role::lent_list &&
               load<void*>(item + field.offset) == nullptr) {
      require_items(item, field, 0);
    }
  }

  [[nodiscard]] PyObject* held_for(const std::byte* pointer) const {
    const auto offset = static_cast<size_t>(pointer - bytes_.data());
    const auto held = std::ranges::lower_bound(holdings_, offset, {}, &Held::offset);
    return held != holdings_.end() && held->offset == offset ? held->object.get() : nullptr;
  }

  bool holds(std::byte* pointer) override { return held_for(pointer) != nullptr; }

  void buffer(std::byte* pointer, const char* name, Extent size, bool is_written) override {
    PyObject* held = held_for(pointer);
    const std::optional<size_t> room = room_behind(load<void*>(pointer), held);
    if (!room) return;
    if (size.value > *room) {
      fail(size_error(),
           text("the call reaches ", size.value, " bytes into ", name, ", which has ", *room));
    }
    const Py_buffer* view = view_kept_by(held);
    if (!is_written || view == nullptr || size.value == 0) return;
    within([&] { return std::string(name); }, [&] { require_writable(*view, is_strict_); });
  }

  void check_held(const Held& held, Holdings& further) const {
    PyObject* object = held.object.get();
    Struct* inner = find_struct(object);
    if (inner == nullptr || held.offset + sizeof(void*) > bytes_.size()) return;
    auto* address = load<std::byte*>(&bytes_[held.offset]);
    if (list_behind({address, held.object}) != nullptr) {
      const Field& field = *inner->field;
      // Another member of a union can cover the pointer without covering the rest of its struct.
      const size_t start = held.offset - field.offset;
      if (held.offset < field.offset ||
          start + field.counter.offset + field.counter.size > bytes_.size()) {
        return;
      }
      require_items(&bytes_[start], field, capacity_of(*inner));
    } else if (address != inner->data) {
      return;
    }
    Holdings own = holdings_of(*inner);
    if (!inner->layout().fields.empty()) {
      Check(inner->bytes(), inner, own, depth_ + 1, is_strict_).run(*inner->info, inner->size());
    }
    for (Held& each : own) further.push_back({SIZE_MAX, std::move(each.object)});
  }

  std::span<std::byte> bytes_;
  const Struct* whole_;
  Holdings& holdings_;
  int depth_;
  bool is_strict_;
};

class Adoption final : public Inspector {
 public:
  explicit Adoption(Struct& self) : self_(self) { items(*self.info, self.data, self.size()); }

 private:
  void counted(std::byte* item, const Field& field) override {
    if (!field.is_list() || field.role == Field::Role::lent_list) return;
    const HeldPointer pointer = held_pointer_of(self_, item + field.offset);
    if (pointer.address == nullptr || list_behind(pointer) != nullptr) return;
    const Ref list = copy_foreign_list(field, pointer.address, count_of(item, field, 0));
    if (list && as_struct(list).length != 0) attach_list(self_, item, list, false);
  }

  Struct& self_;
};

}  // namespace

void Inspector::field(std::byte* item, const Field& field) {
  if (field.is_counted()) counted(item, field);
  if (field.is_pointer() || field.codec.kind != Codec::Kind::Struct) return;
  const size_t all = field.size() / field.codec.size;
  items(*field.codec.cls, item + field.offset, std::min(count_of(item, field, all), all));
}

void Inspector::items(const Class& info, std::byte* first, size_t count) {
  for (size_t index = 0; info.layout->inspect != nullptr && index < count; ++index) {
    info.layout->inspect(*this, first + index * info.size);
  }
}

void prepare_structs(const Class& info, std::span<std::byte> items, Holdings& holdings,
                     bool is_strict) {
  Check(items, nullptr, holdings, 0, is_strict).run(info, items.size() / info.size);
}

Holdings prepare_for_call(Struct& self, bool is_strict) {
  Holdings holdings = holdings_of(self);
  Check(self.bytes(), &self, holdings, 0, is_strict).run(*self.info, self.size());
  return holdings;
}

std::optional<size_t> room_behind(const void* pointer, PyObject* held) {
  const std::span memory = bytes_of(held);
  const size_t skipped =
      reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(memory.data());
  if (memory.data() == nullptr || skipped > memory.size()) return std::nullopt;
  return memory.size() - skipped;
}

void adopt_lists(Struct& self) { Adoption{self}; }

}  // namespace bindings
