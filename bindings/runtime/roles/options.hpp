// The role of option values: a void* for each option, holding either the value or its address.
#pragma once

#include "roles/keeping.hpp"
#include "roles/typed_values.hpp"

namespace bindings {

class OptionValues {
 public:
  OptionValues(PyObject* object, const ValueTable& table, const Array& keys, bool is_strict);
  ~OptionValues();

  [[nodiscard]] void** get() const;
  // A failed call is when the log's length matters most, so values are always written back.
  void finish(bool succeeded) const;
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const;

 private:
  class Storage;
  std::shared_ptr<Storage> storage_;
};

}  // namespace bindings
