// Walks a Python sequence, which converting its items may change.
#pragma once

#include "python/python.hpp"

namespace bindings {

// No list that CUDA takes or fills comes near this, so a larger count is a mistake.
inline constexpr size_t kMaxItems = size_t{1} << 24;

class Items {
 public:
  // None has no items. Text is no sequence here.
  explicit Items(PyObject* sequence) : sequence_(sequence) {
    if (PyList_CheckExact(sequence) || PyTuple_CheckExact(sequence)) [[likely]] {
      size_ = static_cast<size_t>(Py_SIZE(sequence));
    } else if (sequence != Py_None) {
      measure();
    }
  }

  [[nodiscard]] size_t size() const { return size_; }

  // Calls visit(index, item). An error says which item it was about.
  template <typename Visit>
  void for_each(Visit visit) const {
    for_each_of("item", size_, [&](size_t index) { visit(index, item(index).get()); });
  }

  [[nodiscard]] Ref item(size_t index) const {
    const auto position = static_cast<Py_ssize_t>(index);
    if (PyTuple_CheckExact(sequence_) && position < PyTuple_GET_SIZE(sequence_)) {
      return Ref::share(PyTuple_GET_ITEM(sequence_, position));
    }
    if (kHasGil && PyList_CheckExact(sequence_) && position < PyList_GET_SIZE(sequence_)) {
      return Ref::share(PyList_GET_ITEM(sequence_, position));
    }
    return Ref::own(PySequence_GetItem(sequence_, position));
  }

 private:
  [[gnu::noinline]] void measure() {
    if (PySequence_Check(sequence_) == 0 || PyUnicode_Check(sequence_) ||
        PyBytes_Check(sequence_) || PyByteArray_Check(sequence_)) {
      fail_type("a list or a tuple", sequence_);
    }
    const Py_ssize_t size = PySequence_Size(sequence_);
    if (size < 0) throw PythonError{};
    size_ = static_cast<size_t>(size);
    if (size_ > kMaxItems) fail(size_error(), std::to_string(size_) + " items are too many");
  }

  PyObject* sequence_;
  size_t size_ = 0;
};

// A new list of make(0) to make(size - 1).
template <typename Make>
Ref make_list(size_t size, Make make) {
  Ref list = Ref::own(PyList_New(0));
  for (size_t index = 0; index < size; ++index) check(PyList_Append(list.get(), make(index).get()));
  return list;
}

template <typename Make>
Ref make_tuple(size_t size, Make make) {
  return Ref::own(PyList_AsTuple(make_list(size, make).get()));
}

}  // namespace bindings
