// The parts of the package that are written in Python.
//
// They are fetched when an extension module is imported. By their first use the import system may
// be shut down, or a test may have patched what they are made from.
#pragma once

#include "python/python.hpp"

namespace bindings {

// Define it as a global. A module then fetches just those whose code it links.
class Helper : Pinned {
 public:
  // `path` is within the package, as in "_internal.utils.SizeError". `prepare` may make something
  // else of it. Null stands for a helper that this module does not need.
  explicit Helper(const char* path, Ref (*prepare)(PyObject*) = nullptr) noexcept;

  [[nodiscard]] PyObject* get() const { return object_; }

  // Each extension module calls this first.
  static void load_all();

 private:
  const char* path_;
  Ref (*prepare_)(PyObject*);
  Helper* next_;
  PyObject* object_ = nullptr;
};

// Imports a module of this package, and takes one attribute.
Ref package_attribute(const std::string& path);

// What the package's modules have in common, and keep for the life of the process. The first to
// offer a value for a key wins.
PyObject* shared_value(const std::string& key, const Ref& offer = {});
// An attribute that an extension module was imported with, such as "driver.CUstream", whatever
// has become of the module since.
Ref original_attribute(const std::string& path);

}  // namespace bindings
