#include "core/helpers.hpp"

namespace bindings {
namespace {

Helper* first_helper = nullptr;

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

}  // namespace bindings
