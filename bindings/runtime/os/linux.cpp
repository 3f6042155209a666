// Every call of Linux.

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <span>

#include "os/files.hpp"
#include "os/libraries.hpp"
#include "os/memory.hpp"
#include "os/threads.hpp"

namespace bindings::os {
namespace {

const link_map& map_of(void* library) {
  link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) throw LoadError(dlerror());
  return *map;
}

// A library's own files lie beside the file, and not beside a link to it.
std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  return realpath(path.c_str(), real.data()) != nullptr ? real.data() : path;
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

// The sonames that a file needs. It also refuses one that an install left half written, for which
// dlopen would end the process with SIGBUS.
std::vector<std::string> needed_by(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&]<typename Value>(Value value, size_t offset) {
    file.seekg(static_cast<std::streamoff>(offset));
    if (!file.read(reinterpret_cast<char*>(&value), sizeof value)) {
      throw LoadError(path + " is cut short");
    }
    return value;
  };
  const auto header = read(ElfW(Ehdr){}, 0);
  const auto section = [&](size_t index) {
    return read(ElfW(Shdr){}, header.e_shoff + index * header.e_shentsize);
  };
  std::vector<std::string> names;
  if (std::memcmp(&header, ELFMAG, SELFMAG) != 0) return names;
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const ElfW(Shdr) table = section(index);
    for (size_t at = 0; table.sh_type == SHT_DYNAMIC && at < table.sh_size;) {
      const auto entry = read(ElfW(Dyn){}, table.sh_offset + at);
      at += sizeof entry;
      if (entry.d_tag != DT_NEEDED) continue;
      const size_t name = section(table.sh_link).sh_offset + entry.d_un.d_val;
      std::getline(file.seekg(static_cast<std::streamoff>(name)), names.emplace_back(), '\0');
    }
  }
  return names;
}

// Extensions that were linked with no library count on its symbols being global.
void* open_globally(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw LoadError(dlerror());
  return library;
}

// The system would take a sibling from LD_LIBRARY_PATH before the library's own RUNPATH.
void* open_with_siblings(const std::string& link, std::vector<std::string> folders,
                         std::set<std::string>& seen) {
  const std::string path = real_path(link);
  folders.insert(folders.begin(), {folder_of(path), folder_of(link)});
  for (const std::string& soname : needed_by(path)) {
    for (const std::string& folder : folders) {
      const std::string sibling = folder + "/" + soname;
      if (!std::ifstream(sibling) || !seen.insert(soname).second) continue;
      if (find_loaded(soname) == nullptr) open_with_siblings(sibling, folders, seen);
    }
  }
  return open_globally(path);
}

}  // namespace

void* find_loaded(const std::string& soname) {
  return dlopen(soname.c_str(), RTLD_NOW | RTLD_NOLOAD);
}

void* open_library(const std::string& name, const std::vector<std::string>& folders) {
  std::set<std::string> seen;
  return name.find('/') == std::string::npos ? open_globally(name)
                                             : open_with_siblings(name, folders, seen);
}

void open_companions(void* library, const std::string& pattern) {
  std::string escaped;
  for (const char each : folder_of(real_path(path_of(library)))) {
    escaped += each == '/' ? "/" : std::string{'\\', each};
  }
  glob_t found{};
  glob((escaped + "/" + pattern).c_str(), 0, nullptr, &found);
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
    try {
      open_library(path, {});
    } catch (const LoadError&) {
      // The library still looks for itself, and says what it lacks.
    }
  }
  globfree(&found);
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::string path_of(void* library) { return map_of(library).l_name; }

std::string other_major(void* library, const std::string& soname) {
  const link_map& map = map_of(library);
  ElfW(Addr) strings = 0;
  ElfW(Addr) offset = 0;
  for (const ElfW(Dyn)* entry = map.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_SONAME) offset = entry->d_un.d_val;
  }
  if (strings < map.l_addr) strings += map.l_addr;  // Not every C library relocates this entry.
  const std::string own = reinterpret_cast<const char*>(strings + offset);
  const std::string stem = soname.substr(0, soname.rfind('.') + 1);
  return own.starts_with(stem) && !(own + ".").starts_with(soname + ".") ? own : "";
}

Output::Output(int descriptor) : file_(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {}

Output::~Output() { close(static_cast<int>(file_)); }

void Output::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(::write(static_cast<int>(file_), text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(written);
  }
}

bool matches(const std::string& pattern, const char* name) {
  return fnmatch(pattern.c_str(), name, 0) == 0;
}

// The kernel checks what goes through a pipe. Sandboxes and emulators lack process_vm_readv.
bool try_copy(void* target, const void* source, size_t size) noexcept {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  bool copied = true;
  for (size_t done = 0; copied && done < size; done += PIPE_BUF) {
    const auto piece = static_cast<ssize_t>(std::min<size_t>(size - done, PIPE_BUF));
    // Not through write(), where AddressSanitizer would take the probe for a fault.
    copied = syscall(SYS_write, ends[1], static_cast<const char*>(source) + done, piece) == piece &&
             read(ends[0], static_cast<char*>(target) + done, piece) == piece;
  }
  for (const int end : ends) close(end);
  return copied;
}

void sleep_for_ever() {
  while (true) pause();
}

uint64_t thread_id() { return gettid(); }

uint64_t main_thread_id() { return getpid(); }

bool call_in_forked_child(void (*function)()) noexcept {
  return pthread_atfork(nullptr, nullptr, function) == 0;
}

bool call_around_fork(void (*before)(), void (*after)()) noexcept {
  return pthread_atfork(before, after, after) == 0;
}

}  // namespace bindings::os
