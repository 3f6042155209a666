#include "python/call_site.hpp"

#include "python/foreign_thread.hpp"
#include "python/helpers.hpp"

// The public functions make frame objects and count references, which needs the GIL.
#define Py_BUILD_CORE
#if PY_VERSION_HEX >= 0x030E0000
#include <internal/pycore_interpframe_structs.h>
#elif PY_VERSION_HEX >= 0x030B0000
#include <internal/pycore_frame.h>
#else
#include <frameobject.h>
#endif

namespace bindings {
namespace {

Helper package_folder("_internal._hooks.PACKAGE_FOLDER");
Helper installed_folders("_internal._hooks.INSTALLED_FOLDERS");

struct Position {
  PyCodeObject* code = nullptr;
  int offset = 0;
};

// Calls visit(position) from the innermost frame on, for as long as that returns true. The frames
// stay as they are, since their thread is here.
template <typename Visit>
void walk_frames(const PyThreadState& thread, Visit visit) {
#if PY_VERSION_HEX < 0x030B0000
  for (const PyFrameObject* frame = thread.frame; frame != nullptr; frame = frame->f_back) {
    if (!visit(Position{frame->f_code, 2 * frame->f_lasti})) return;
  }
#else
#if PY_VERSION_HEX >= 0x030D0000
  const _PyInterpreterFrame* frame = thread.current_frame;
#else
  const _PyInterpreterFrame* frame = thread.cframe->current_frame;
#endif
  for (; frame != nullptr; frame = frame->previous) {
    if (frame->owner > FRAME_OWNED_BY_FRAME_OBJECT) continue;  // The interpreter's own.
#if PY_VERSION_HEX >= 0x030E0000
    auto* code = reinterpret_cast<PyCodeObject*>(frame->f_executable.bits & ~uintptr_t{3});
#elif PY_VERSION_HEX >= 0x030D0000
    auto* code = reinterpret_cast<PyCodeObject*>(frame->f_executable);
#else
    PyCodeObject* code = frame->f_code;
#endif
#if PY_VERSION_HEX >= 0x030D0000
    const void* instruction = frame->instr_ptr;
#else
    const void* instruction = frame->prev_instr;
#endif
    if (!PyCode_Check(code)) continue;
    const char* first = code->co_code_adaptive;
#ifdef Py_GIL_DISABLED
    first = code->co_tlbc->entries[frame->tlbc_index];
#endif
    if (!visit(Position{code, static_cast<int>(static_cast<const char*>(instruction) - first)}))
      return;
  }
#endif
}

bool starts_with(PyObject* text, PyObject* start) {
  if (PyUnicode_GET_LENGTH(text) < PyUnicode_GET_LENGTH(start)) return false;
  for (Py_ssize_t index = PyUnicode_GET_LENGTH(start); index-- > 0;) {
    if (PyUnicode_READ_CHAR(text, index) != PyUnicode_READ_CHAR(start, index)) return false;
  }
  return true;
}

bool is_installed(PyObject* file) {
  PyObject* folders = installed_folders.get();
  for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(folders); ++index) {
    if (starts_with(file, PyTuple_GET_ITEM(folders, index))) return true;
  }
  return false;
}

// Python's own encoder allocates.
std::string encode_without_gil(PyObject* text) {
  if (PyUnicode_IS_ASCII(text))
    return {static_cast<const char*>(PyUnicode_DATA(text)),
            static_cast<size_t>(PyUnicode_GET_LENGTH(text))};
  std::string bytes;
  for (Py_ssize_t index = 0; index < PyUnicode_GET_LENGTH(text); ++index) {
    const Py_UCS4 code = PyUnicode_READ_CHAR(text, index);
    const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    bytes += static_cast<char>(more == 0 ? code : 0xff80U >> more | code >> 6 * more);
    for (int rest = more; rest-- > 0;) bytes += static_cast<char>(0x80 | (code >> 6 * rest & 0x3f));
  }
  return bytes;
}

}  // namespace

CallSite call_site() {
  const InterpreterLife life;
  const PyThreadState* thread = life ? PyGILState_GetThisThreadState() : nullptr;
  if (thread == nullptr) return {};
  CallSite site;
  Position found;
  bool is_innermost = true;
  walk_frames(*thread, [&](Position each) {
    const bool is_in_package = starts_with(each.code->co_filename, package_folder.get());
    if (std::exchange(is_innermost, false)) site.is_in_package = is_in_package;
    if (is_in_package) return true;
    const bool is_program = !is_installed(each.code->co_filename);
    if (is_program || found.code == nullptr) found = each;
    return !is_program;
  });
  if (found.code == nullptr) return site;
  site.file = encode_without_gil(found.code->co_filename);
  site.line = PyCode_Addr2Line(found.code, found.offset);
  return site;
}

}  // namespace bindings
