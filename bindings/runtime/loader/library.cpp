#include "loader/library.hpp"

#include "os/libraries.hpp"
#include "python/buffers.hpp"
#include "python/helpers.hpp"
#include "python/items.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

Helper search("_internal._search.load");
Helper per_thread_default_stream("_internal._loading.per_thread_default_stream");
Helper not_found_error("_internal.utils.FunctionNotFoundError");

// open(name, *folders), for the search.
PyObject* open_for_search(PyObject* /*self*/, PyObject* arguments) {
  return guarded([&] {
    std::vector<std::string> paths;
    Items(arguments).for_each([&](size_t /*index*/, PyObject* path) {
      paths.emplace_back(PyBytes_AS_STRING(to_text(path).get()));
    });
    try {
      return make_int(os::open_library(paths.at(0), {paths.begin() + 1, paths.end()}));
    } catch (const os::LoadError& error) {
      fail(PyExc_OSError, error.what());
    }
  });
}

// `places` is a list, which gets where it was sought.
void* search_for_library(const Ref& places) {
  static PyMethodDef method{"open", open_for_search, METH_VARARGS, nullptr};
  const Ref handle = call_object(
      search.get(), {Ref::own(PyCFunction_New(&method, nullptr)).get(), places.get(),
                     make_str(kLibrary.title).get(), make_str(kLibrary.soname).get(),
                     make_str(kLibrary.finder).get(), make_str(kLibrary.install).get()});
  return reinterpret_cast<void*>(to_integer(handle.get(), kWidthOf<uintptr_t>));
}

void* find_library() {
  const Ref places = Ref::own(Py_BuildValue("[s]", "the process"));
  const Hook* hook = loader.hook;
  try {
    void* handle = os::find_loaded(kLibrary.soname);
    if (handle == nullptr) handle = search_for_library(places);
    if (hook != nullptr)
      hook->searched(*hook, kLibrary.soname, places.get(), os::path_of(handle).c_str(), nullptr);
    return handle;
  } catch (const PythonError&) {
    if (hook == nullptr) throw;
    const Ref error = take_error();
    const Ref message = to_text(Ref::own(PyObject_Str(error.get())).get());
    hook->searched(*hook, kLibrary.soname, places.get(), nullptr, PyBytes_AS_STRING(message.get()));
    raise_error(error);
    throw;
  }
}

// A link or a copy can give one major version the file name of another.
void refuse_other_major(void* handle) {
  const std::string wanted = kLibrary.soname;
  const std::string found = os::other_major(handle, wanted);
  if (found.empty()) return;
  fail(PyExc_RuntimeError,
       text(os::path_of(handle), " is really ", found, ", another major version than ", wanted,
            ". Install ", kLibrary.install, "."));
}

// A failure is not remembered: the next call tries again.
void* library() {
  static Lazy<void*> lazy;
  return lazy.get([] {
    void* handle = find_library();
    refuse_other_major(handle);
    if (kLibrary.companion != nullptr) os::open_companions(handle, kLibrary.companion);
    return handle;
  });
}

const char* chosen_name(const Symbol& symbol) {
  static Lazy<bool> lazy;
  const bool per_thread =
      lazy.get([] { return call_object(per_thread_default_stream.get(), {}).get() == Py_True; });
  return per_thread && symbol.per_thread_name != nullptr ? symbol.per_thread_name : symbol.name;
}

// Such as ", which is of CUDA 12.4,".
std::string version_in_use() {
  void* tell = kLibrary.version_function != nullptr
                   ? os::find_symbol(library(), kLibrary.version_function)
                   : nullptr;
  int version = 0;
  if (tell == nullptr || reinterpret_cast<int (*)(int*)>(tell)(&version) != 0 || version == 0)
    return "";
  return text(", which is of CUDA ", version / 1000, ".", version % 1000 / 10, ",");
}

}  // namespace

void* find_function(const Symbol& symbol) {
  const char* name = chosen_name(symbol);
  if (symbol.is_linked) return name == symbol.name ? symbol.linked : symbol.linked_per_thread;
  void* address = os::find_symbol(library(), name);
  if (address != nullptr || symbol.fallback_name == nullptr) return address;
  return os::find_symbol(library(), symbol.fallback_name);
}

void* address_of_variable(const std::string& symbol) {
  if (void* address = os::find_symbol(library(), symbol.c_str())) return address;
  fail(PyExc_AttributeError, text("The ", kLibrary.title, " library in use has no ", symbol));
}

void refuse_missing(const Symbol& symbol) {
  fail(not_found_error.get(),
       text("The ", kLibrary.title, " library in use", version_in_use(), " has no function ",
            chosen_name(symbol), ". These bindings are for CUDA ", kLibrary.toolkit,
            ": for that release or a later one, install ", kLibrary.install, "."));
}

}  // namespace bindings
