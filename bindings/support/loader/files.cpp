#include "loader/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <unistd.h>

#include <cstring>

#include "core/memory.hpp"
#include "core/numbers.hpp"

namespace bindings {
namespace {

// dlopen would end the process with SIGBUS on a file that an install left half written.
bool is_cut_short(const char* path) {
  const int file = std::strchr(path, '/') != nullptr ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return false;
  ElfW(Ehdr) header{};
  const bool is_elf =
      read(file, &header, sizeof header) >= SELFMAG && std::memcmp(&header, ELFMAG, SELFMAG) == 0;
  const auto size = static_cast<size_t>(lseek(file, 0, SEEK_END));
  close(file);
  return is_elf && header.e_shoff + size_t{header.e_shentsize} * header.e_shnum > size;
}

PyObject* open_file(PyObject* /*self*/, PyObject* name) {
  return guarded([&] {
    const Ref bytes = to_text(name);
    const char* path = PyBytes_AS_STRING(bytes.get());
    if (is_cut_short(path)) fail(PyExc_OSError, std::string(path) + " is cut short");
    void* handle = dlopen(path, kOpenFlags);
    if (handle == nullptr) fail(PyExc_OSError, dlerror());
    return make_int(handle);
  });
}

}  // namespace

Ref make_opener() {
  static PyMethodDef method{"open_library", open_file, METH_O, nullptr};
  return Ref::own(PyCFunction_New(&method, nullptr));
}

// Where this fails, the library still looks for itself, and says what it lacks.
void open_companion(void* library, const char* pattern) {
  link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return;
  const std::string own = map->l_name;
  const std::string folder = own.substr(0, own.rfind('/') + 1);
  DIR* entries = opendir(folder.c_str());
  if (entries == nullptr) return;
  while (const dirent* entry = readdir(entries)) {
    const std::string path = folder + entry->d_name;
    if (fnmatch(pattern, entry->d_name, 0) == 0 && !is_cut_short(path.c_str())) {
      dlopen(path.c_str(), RTLD_NOW);
    }
  }
  closedir(entries);
}

}  // namespace bindings
