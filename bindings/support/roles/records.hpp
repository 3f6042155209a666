// The roles of structs in the `records` style.
#pragma once

#include <initializer_list>

#include "records/numpy.hpp"
#include "roles/rooms.hpp"

namespace bindings {

Ref pack_records(const Codec& codec, const void* items, size_t count);

// The caller's own record, an address or None. The library gets a copy of one that is read-only.
class UntypedRecordPointer {
 public:
  UntypedRecordPointer(PyObject* object, const Class& info, bool is_const);
  void inspect();

 protected:
  void* address_ = nullptr;

 private:
  Ref record_;
  Ref pins_;
};

template <typename Value>
class RecordPointer : public UntypedRecordPointer {
 public:
  RecordPointer(PyObject* object, const Class& info)
      : UntypedRecordPointer(object, info, std::is_const_v<Value>) {}
  [[nodiscard]] Value* get() const { return static_cast<Value*>(address_); }
};

template <typename Value>
class RecordValue : public UntypedRecordPointer {
 public:
  RecordValue(PyObject* object, const Class& info)
      : UntypedRecordPointer(to_record(object, info).object(), info, true) {}
  [[nodiscard]] Value get() const { return load<Value>(address_); }
};

// A record that the call makes. Arguments may set its fields, and it or they are the results.
class UntypedRequest {
 public:
  struct FieldResult {
    Record& record;
    const Field& field;
    [[nodiscard]] Ref python() const;
  };

  explicit UntypedRequest(Class& info);

  // `value` is null for an argument that was left out.
  void set(size_t field, PyObject* value);
  void set_unless_none(size_t field, PyObject* value) {
    set(field, value != Py_None ? value : nullptr);
  }
  void check();
  // Gives a list as many items as another field says.
  void make_room(size_t list, size_t capacity, const char* name);
  bool wants_more(int status, size_t list, UntypedRoom& room);

  [[nodiscard]] FieldResult field(size_t index) const {
    return {record(), record().info().fields[index]};
  }
  [[nodiscard]] Ref python() const { return object_; }

 protected:
  [[nodiscard]] Record& record() const { return as_record(object_); }
  void* grow_to(size_t size);

 private:
  Ref object_;
  Ref pins_;
};

template <typename Value>
class Request : public UntypedRequest {
 public:
  using UntypedRequest::UntypedRequest;
  [[nodiscard]] Value* get() const { return reinterpret_cast<Value*>(record().item(0)); }
};

// A struct that more data follows. The room counts bytes.
template <typename Value>
class GrowingRecord : public UntypedRequest {
 public:
  GrowingRecord(Class& info, UntypedRoom& room) : UntypedRequest(info), room_(room) {
    room.start_at({{sizeof(Value)}, "its size"});
  }
  [[nodiscard]] Value* get() { return static_cast<Value*>(grow_to(room_.capacity())); }

 private:
  const UntypedRoom& room_;
};

// An array of records: the caller's own, or one made from a sequence. An item of that is a record,
// or else the values of the fields in `takes`.
class UntypedBatch {
 public:
  UntypedBatch(PyObject* object, Class& info, const Count& count,
               std::initializer_list<size_t> takes, bool accepts_address);
  void inspect();
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Ref python() const { return records_ ? records_ : Ref::none(); }

 protected:
  void* items_ = nullptr;

 private:
  size_t size_ = 0;
  Ref records_;
  Ref pins_;
};

template <typename Item>
class Batch : public UntypedBatch {
 public:
  using UntypedBatch::UntypedBatch;
  [[nodiscard]] Item* get() const { return static_cast<Item*>(items_); }
};

}  // namespace bindings
