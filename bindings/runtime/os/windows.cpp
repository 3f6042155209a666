// Every call of Windows. Text is UTF-8 outside this file, as Python's file names are.

#include <io.h>
#include <windows.h>
// This one needs windows.h first.
#include <tlhelp32.h>

#include <array>
#include <cstdlib>

#include "os/files.hpp"
#include "os/libraries.hpp"
#include "os/memory.hpp"
#include "os/threads.hpp"

// The UCRT has it, but MinGW's headers may not.
extern "C" _invalid_parameter_handler _set_thread_local_invalid_parameter_handler(
    _invalid_parameter_handler handler);

namespace bindings::os {
namespace {

constexpr DWORD kLongestPath = 32768;

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

// The loader takes only absolute paths, and only backslashes.
std::wstring full_path(const std::string& path) {
  std::wstring full(kLongestPath, L'\0');
  full.resize(GetFullPathNameW(widen(path).c_str(), kLongestPath, full.data(), nullptr));
  return full;
}

std::string describe(DWORD error) {
  std::array<wchar_t, 512> buffer{};
  constexpr DWORD kFlags =
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  FormatMessageW(kFlags, nullptr, error, 0, buffer.data(), buffer.size(), nullptr);
  std::string text = narrow(buffer.data());
  text.erase(text.find_last_not_of(". ") + 1);
  return text + " [WinError " + std::to_string(error) + "]";
}

template <typename Part>
const Part* part_of(void* library, size_t offset) {
  return reinterpret_cast<const Part*>(static_cast<const char*>(library) + offset);
}

// The C runtime would end the process for a descriptor that is closed.
HANDLE handle_of(int descriptor) {
  const auto earlier = _set_thread_local_invalid_parameter_handler(
      [](const wchar_t*, const wchar_t*, const wchar_t*, unsigned, uintptr_t) {});
  const intptr_t handle = _get_osfhandle(descriptor);
  _set_thread_local_invalid_parameter_handler(earlier);
  return handle < 0 ? nullptr : reinterpret_cast<HANDLE>(handle);
}

// The length of the pattern's first item if that fits the letter, and else zero.
size_t match_letter(std::string_view pattern, char letter) {
  const size_t first = pattern.starts_with("[!") || pattern.starts_with("[^") ? 2 : 1;
  const size_t end = pattern.starts_with('[') ? pattern.find(']', first + 1) : std::string::npos;
  if (end == std::string::npos) return pattern.starts_with('?') || pattern.starts_with(letter);
  bool is_listed = false;
  for (size_t at = first; at < end; ++at) {
    const char lowest = pattern[at];
    if (at + 2 < end && pattern[at + 1] == '-') at += 2;
    is_listed |= lowest <= letter && letter <= pattern[at];
  }
  return is_listed == (first == 1) ? end + 1 : 0;
}

// A snapshot lists each process's threads in the order in which they began.
DWORD first_thread() {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 thread{.dwSize = sizeof thread};
  BOOL is_found = Thread32First(snapshot, &thread);
  while (is_found && thread.th32OwnerProcessID != GetCurrentProcessId()) {
    is_found = Thread32Next(snapshot, &thread);
  }
  CloseHandle(snapshot);
  return is_found ? thread.th32ThreadID : 0;
}

}  // namespace

// Unlike GetModuleHandle, this keeps the library when its first user frees it.
void* find_loaded(const std::string& soname) {
  HMODULE library = nullptr;
  GetModuleHandleExW(0, widen(soname).c_str(), &library);
  return library;
}

// With these flags, neither the library nor what it needs comes from the working folder or PATH.
void* open_library(const std::string& name, const std::vector<std::string>& folders) {
  const bool is_path = name.find_first_of("/\\") != std::string::npos;
  const DWORD places = is_path ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS
                               : LOAD_LIBRARY_SEARCH_SYSTEM32;
  const std::wstring file = is_path ? full_path(name) : widen(name);
  std::vector<DLL_DIRECTORY_COOKIE> added;
  for (const std::string& folder : folders) {
    if (auto* cookie = AddDllDirectory(full_path(folder).c_str())) added.push_back(cookie);
  }
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // Or a damaged file opens a dialog.
  HMODULE library = LoadLibraryExW(file.c_str(), nullptr, places);
  const DWORD error = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  for (auto* cookie : added) RemoveDllDirectory(cookie);
  if (library != nullptr) return library;
  if (error != ERROR_MOD_NOT_FOUND) throw LoadError(narrow(file) + ": " + describe(error));
  throw LoadError(narrow(file) +
                  (is_path ? " needs a DLL that is missing" : " is not in the system's folder"));
}

void open_companions(void* library, const std::string& pattern) {
  std::string folder = path_of(library);
  folder.erase(folder.rfind('\\') + 1);
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW(widen(folder + pattern).c_str(), &found);
  if (search == INVALID_HANDLE_VALUE) return;
  do {
    try {
      open_library(folder + narrow(found.cFileName), {});
    } catch (const LoadError&) {
      // The library still looks for itself, and says what it lacks.
    }
  } while (FindNextFileW(search, &found));
  FindClose(search);
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string path_of(void* library) {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(static_cast<HMODULE>(library), path.data(), kLongestPath));
  return narrow(path);
}

// The version follows the first underscore.
std::string other_major(void* library, const std::string& soname) {
  const LONG start = part_of<IMAGE_DOS_HEADER>(library, 0)->e_lfanew;
  const auto& parts = part_of<IMAGE_NT_HEADERS>(library, start)->OptionalHeader.DataDirectory;
  const DWORD exports = parts[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress;
  const size_t stem = soname.find('_') + 1;
  if (exports == 0 || stem == 0) return "";
  const char* own = part_of<char>(library, part_of<IMAGE_EXPORT_DIRECTORY>(library, exports)->Name);
  const bool is_other =
      _strnicmp(own, soname.c_str(), stem) == 0 &&
      std::strtol(own + stem, nullptr, 10) != std::strtol(&soname[stem], nullptr, 10);
  return is_other ? own : "";
}

Output::Output(int descriptor) : file_(0) {
  DuplicateHandle(GetCurrentProcess(), handle_of(descriptor), GetCurrentProcess(),
                  reinterpret_cast<HANDLE*>(&file_), 0, FALSE, DUPLICATE_SAME_ACCESS);
}

Output::~Output() {
  if (file_ != 0) CloseHandle(reinterpret_cast<HANDLE>(file_));
}

void Output::write(std::string_view text) const {
  auto* file = reinterpret_cast<HANDLE>(file_);
  const DWORD kind = GetFileType(file);
  DWORD done = 0;
  if (kind == FILE_TYPE_CHAR && GetConsoleMode(file, &done)) {
    const std::wstring wide = widen(text);
    return void(WriteConsoleW(file, wide.data(), wide.size(), &done, nullptr));
  }
  while (!text.empty()) {
    // The C runtime appends by a seek and a write, between which another process may write.
    OVERLAPPED end{};
    end.Offset = end.OffsetHigh = MAXDWORD;
    OVERLAPPED* place = kind == FILE_TYPE_DISK ? &end : nullptr;
    if (!WriteFile(file, text.data(), text.size(), &done, place) || done == 0) return;
    text.remove_prefix(done);
  }
}

// PathMatchSpec ignores case, and knows no brackets.
bool matches(const std::string& pattern, const char* name) {
  std::string_view rest = pattern;
  std::string_view after_star;
  const char* starred = nullptr;  // The first letter that the last star has not taken.
  while (*name != '\0') {
    if (rest.starts_with('*')) {
      rest = after_star = rest.substr(1);
      starred = name;
    } else if (const size_t length = match_letter(rest, *name)) {
      rest.remove_prefix(length);
      ++name;
    } else if (starred != nullptr) {
      rest = after_star;
      name = ++starred;
    } else {
      return false;
    }
  }
  return rest.find_first_not_of('*') == std::string::npos;
}

bool try_copy(void* target, const void* source, size_t size) noexcept {
  return size == 0 || ReadProcessMemory(GetCurrentProcess(), source, target, size, nullptr);
}

void sleep_for_ever() {
  while (true) Sleep(INFINITE);
}

uint64_t thread_id() { return GetCurrentThreadId(); }

uint64_t main_thread_id() {
  static const DWORD first = first_thread();
  return first;
}

// Windows does not fork.
bool call_in_forked_child(void (* /*function*/)()) noexcept { return true; }
bool call_around_fork(void (* /*before*/)(), void (* /*after*/)()) noexcept { return true; }

}  // namespace bindings::os
