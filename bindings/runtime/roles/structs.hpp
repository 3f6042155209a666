// The roles of structs that the caller gives, or whose fields stand for arguments and results.
#pragma once

#include <initializer_list>

#include "roles/borrowing.hpp"
#include "roles/rooms.hpp"
#include "structs/inspection.hpp"

namespace bindings {

// The caller's own struct or None, and for a record an address too. The library gets a copy of one
// that is read-only.
class StructPointer {
 public:
  StructPointer(PyObject* object, const Class& info, bool is_const);
  void inspect(Borrower& borrower);
  [[nodiscard]] const Ref& python() const { return given_; }
  // Refuses an array-like that has fewer items.
  void require_items(const Count& count) const;
  // Refuses a buffer that one of its pointers holds, if that is smaller or cannot be written.
  void require_target(const void* pointer, const Count& size, Checks checks) const;
  [[nodiscard]] AnyPointer get() const { return {address_}; }

 private:
  void* address_ = nullptr;
  Ref given_;
  Holdings holdings_;
};

template <typename Value>
class StructValue : public StructPointer {
 public:
  StructValue(PyObject* object, const Class& info)
      : StructPointer(to_struct(object, info).object(), info, true) {}
  [[nodiscard]] Value get() const { return load<Value>(StructPointer::get()); }
};

// A struct that the call makes. Arguments may set its fields, and it or they are the results.
class Request {
 public:
  struct FieldResult {
    Struct& self;
    const Field& field;
    [[nodiscard]] Ref python() const;
  };

  explicit Request(const Class& info);

  // `value` is null for an argument that was left out.
  void set(size_t field, PyObject* value);
  void set_unless_none(size_t field, PyObject* value) {
    set(field, value != Py_None ? value : nullptr);
  }
  void check(Borrower& borrower);
  // Gives a list as many items as another field says.
  void make_room(size_t list, size_t capacity, const char* name);
  bool wants_more(int status, size_t list, UntypedRoom& room);

  [[nodiscard]] AnyPointer get() const { return {self().data}; }
  [[nodiscard]] FieldResult field(size_t index) const {
    return {self(), self().layout().fields[index]};
  }
  [[nodiscard]] Ref python() const { return object_; }

 protected:
  [[nodiscard]] Struct& self() const { return as_struct(object_); }

  Ref object_;
  Holdings holdings_;
};

// A struct that more data follows. The room counts bytes.
class GrowingStruct : public Request {
 public:
  GrowingStruct(const Class& info, UntypedRoom& room) : Request(info), room_(room) {
    room.start_at({{info.size}, "its size"});
  }
  [[nodiscard]] AnyPointer get();

 private:
  const UntypedRoom& room_;
};

// An array of records: the caller's own, or one made from a sequence. An item of that is a record,
// or else the values of the fields in `takes`.
class Batch {
 public:
  Batch(PyObject* object, const Class& info, const Count& count,
        std::initializer_list<size_t> takes, bool accepts_address);
  void inspect(Borrower& borrower);
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Ref python() const { return records_ ? records_ : Ref::none(); }
  [[nodiscard]] AnyPointer get() const { return {items_}; }

 private:
  void* items_ = nullptr;
  size_t size_ = 0;
  Ref records_;
  Holdings holdings_;
};

}  // namespace bindings
