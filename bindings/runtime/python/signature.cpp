#include "python/signature.hpp"

#include <algorithm>
#include <cstring>

namespace bindings {
namespace {

[[noreturn]] void refuse(std::string message) {
  throw Error{PyExc_TypeError, std::move(message), true};
}

const char* next_name(const char* name) { return name + std::strlen(name) + 1; }

}  // namespace

const char* Signature::name(size_t index) const {
  const char* found = names;
  for (; index > 0; --index) found = next_name(found);
  return found;
}

void Signature::bind_positional(PyObject* const* values, Py_ssize_t positional,
                                PyObject** places) const {
  if (positional > count) {
    refuse("takes " + std::string(required < count ? "at most " : "") + std::to_string(count) +
           (count == 1 ? " argument" : " arguments") + ", got " + std::to_string(positional));
  }
  std::copy_n(values, positional, places);
}

void Signature::bind_keyword(PyObject* keyword, PyObject* value, PyObject** places) const {
  if (!PyUnicode_Check(keyword)) refuse("keywords must be strings");
  const char* meant = "";
  for (const char* alias = aliases; *alias != '\0'; alias = next_name(next_name(alias))) {
    if (is_named(keyword, alias)) meant = next_name(alias);
  }
  const char* candidate = names;
  for (size_t index = 0; index < count; ++index, candidate = next_name(candidate)) {
    if (!is_named(keyword, candidate) && (*meant == '\0' || std::strcmp(meant, candidate) != 0))
      continue;
    if (places[index] != nullptr) refuse("got two values for argument '" + utf8(keyword) + "'");
    places[index] = value;
    return;
  }
  refuse("got an unexpected keyword argument '" + utf8(keyword) + "'");
}

void Signature::check_required(PyObject** places) const {
  for (size_t index = 0; index < required; ++index) {
    if (places[index] == nullptr) refuse("missing argument '" + std::string(name(index)) + "'");
  }
}

void Signature::bind(PyObject* const* values, Py_ssize_t positional, PyObject* keyword_names,
                     PyObject** places) const {
  bind_positional(values, positional, places);
  const Py_ssize_t keywords = keyword_names != nullptr ? PyTuple_GET_SIZE(keyword_names) : 0;
  for (Py_ssize_t index = 0; index < keywords; ++index) {
    bind_keyword(PyTuple_GET_ITEM(keyword_names, index), values[positional + index], places);
  }
  check_required(places);
}

void Signature::bind(PyObject* tuple, PyObject* keywords, PyObject** places) const {
  bind_positional(PySequence_Fast_ITEMS(tuple), PyTuple_GET_SIZE(tuple), places);
  Py_ssize_t position = 0;
  PyObject* keyword = nullptr;
  PyObject* value = nullptr;
  while (keywords != nullptr && PyDict_Next(keywords, &position, &keyword, &value) != 0) {
    bind_keyword(keyword, value, places);
  }
  check_required(places);
}

}  // namespace bindings
