#include "roles/options.hpp"

#include <mutex>

#include "python/buffers.hpp"
#include "python/helpers.hpp"

namespace bindings {
namespace {

using Shape = ValueType::Shape;

// An int that the library wrote, which remembers the one that it replaced. A program that passes
// the same list again therefore still offers its whole log buffer.
Helper written_int("_internal._options.WrittenInt");

Ref as_given(PyObject* value) {
  if (!Py_IS_TYPE(value, as_type(written_int.get()))) return Ref::share(value);
  return attribute(value, "given");
}

}  // namespace

class OptionValues::Storage : public Keepsake {
 public:
  Storage(PyObject* object, const ValueTable& table, const Array& keys, bool is_strict) {
    const Items items(object);
    keys.count().require_at_most(items.size(), "item");
    options_.resize(keys.count().value());
    slots_.resize(options_.size());
    if (PyList_Check(object)) list_ = Ref::share(object);
    items.for_each([&](size_t index, PyObject* item) {
      if (index >= options_.size()) return;
      options_[index].type = &table.at(keys.bits(index));
      options_[index].shown = Ref::share(item);
      convert(item, options_[index], slots_[index], is_strict);
    });
    for (const Option& option : options_) check_length(option);
  }

  void** slots() { return slots_.empty() ? nullptr : slots_.data(); }

  void refresh() override {
    if (!list_) return;
    for (size_t index = 0; index < options_.size(); ++index) {
      if (options_[index].type->written) write_back(options_[index], index);
    }
  }

 private:
  struct Option {
    const ValueType* type = nullptr;
    Ref given;
    Ref shown;                 // What the caller's list holds, unless the caller changed it.
    size_t length = SIZE_MAX;  // Of a buffer or a list, where it is known.
    std::vector<std::byte> items;
  };

  void convert(PyObject* item, Option& option, void*& slot, bool is_strict) {
    const ValueType& type = *option.type;
    option.given = type.written ? as_given(item) : Ref::share(item);
    if (type.written && PyLong_Check(option.given.get())) {
      // An int also stands in for a float that only the library writes.
      store(&slot, to_integer(option.given.get(), {type.codec.size, Sign::Unsigned}));
    } else if (type.shape == Shape::Scalar && type.codec.size <= sizeof slot) {
      encode(type.codec, option.given.get(), reinterpret_cast<std::byte*>(&slot), 0, holdings_);
    } else if (type.shape == Shape::List) {
      const Items items(item);
      option.length = items.size();
      option.items.resize(items.size() * type.codec.size);
      encode_items(type.codec, items, option.items.data(), holdings_);
      slot = option.items.data();
    } else if (type.codec.kind == Codec::Kind::Struct) {
      slot = to_struct(item, *type.codec.cls).data;
      std::ranges::move(holdings_of(as_struct(item)), std::back_inserter(holdings_));
    } else {
      KeptAddress buffer = keep_address(item);
      const bool is_log = type.shape == Shape::Buffer;
      if (buffer.keeper) require_writable(*view_kept_by(buffer.keeper.get()), is_strict && is_log);
      slot = buffer.address;
      option.length = buffer.size;
      holdings_.push_back({0, std::move(buffer.keeper)});
    }
  }

  void check_length(const Option& option) const {
    for (size_t index = 0; index < options_.size(); ++index) {
      const ValueType& counter = *options_[index].type;
      const uint64_t count = load_integer(&slots_[index], sizeof(uint32_t), false);
      if (counter.key != option.type->count_key || count <= option.length) continue;
      fail(size_error(), std::string(counter.name) + " is " + std::to_string(count) + ", but " +
                             option.type->name + " has a length of " +
                             std::to_string(option.length));
    }
  }

  void write_back(Option& option, size_t index) {
    const auto position = static_cast<Py_ssize_t>(index);
    Ref value = decode(option.type->codec, &slots_[index]);
    if (PyLong_CheckExact(value.get())) {
      value = call_object(written_int.get(), {value.get(), option.given.get()});
    }
    if (position >= PyList_Size(list_.get())) return;
    const Ref current = Ref::own(PySequence_GetItem(list_.get(), position));
    {
      const std::lock_guard lock(mutex_);
      if (current.get() != option.shown.get()) return;
      option.shown = value;
    }
    check(PyList_SetItem(list_.get(), position, value.release()));
  }

  std::vector<Option> options_;
  std::vector<void*> slots_;
  Holdings holdings_;
  Ref list_;
  Mutex mutex_;
};

OptionValues::OptionValues(PyObject* object, const ValueTable& table, const Array& keys,
                           bool is_strict)
    : storage_(std::make_shared<Storage>(object, table, keys, is_strict)) {}

OptionValues::~OptionValues() = default;

void** OptionValues::get() const { return storage_->slots(); }

void OptionValues::finish(bool /*succeeded*/) const { storage_->refresh(); }

std::shared_ptr<Keepsake> OptionValues::keepsake() const { return storage_; }

}  // namespace bindings
