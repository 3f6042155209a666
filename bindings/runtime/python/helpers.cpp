#include "python/helpers.hpp"

namespace bindings {
namespace {

Helper* first_helper = nullptr;
Helper shared("_internal.shared");

// Classes and function tables are kept per process.
void refuse_second_interpreter() {
  const int64_t current = PyInterpreterState_GetID(PyInterpreterState_Get());
  static const int64_t first = current;
  if (current != first) {
    fail(PyExc_ImportError, BINDINGS_PACKAGE " can be imported in only one interpreter");
  }
}

}  // namespace

Helper::Helper(const char* path, Ref (*prepare)(PyObject*)) noexcept
    : path_(path), prepare_(prepare), next_(std::exchange(first_helper, this)) {}

void Helper::load_all() {
  refuse_second_interpreter();
  for (Helper* helper = first_helper; helper != nullptr; helper = helper->next_) {
    if (helper->object_ != nullptr || helper->path_ == nullptr) continue;
    Ref found = package_attribute(helper->path_);
    if (helper->prepare_ != nullptr) found = helper->prepare_(found.get());
    helper->object_ = found.release();
  }
}

Ref package_attribute(const std::string& path) {
  const size_t dot = path.rfind('.');
  const Ref module =
      Ref::own(PyImport_ImportModule((BINDINGS_PACKAGE "." + path.substr(0, dot)).c_str()));
  return attribute(module.get(), path.c_str() + dot + 1);
}

PyObject* shared_value(const std::string& key, const Ref& offer) {
  const Ref name = make_str(key);
  return Ref::own(offer ? Py_XNewRef(PyDict_SetDefault(shared.get(), name.get(), offer.get()))
                        : PyObject_GetItem(shared.get(), name.get()))
      .get();
}

Ref original_attribute(const std::string& path) {
  PyObject* attributes = shared_value(BINDINGS_PACKAGE "." + path.substr(0, path.rfind('.')));
  return Ref::own(PyMapping_GetItemString(attributes, short_name(path.c_str())));
}

}  // namespace bindings
