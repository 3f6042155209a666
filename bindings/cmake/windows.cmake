# How modules are linked for Windows, with MinGW-w64. TARGET_PYTHON is the folder of a Python for
# Windows, and TARGET_VERSION is such as 312 or 314t.

find_package(Python REQUIRED COMPONENTS Interpreter)  # It only runs Cython.
add_library(Python::Module INTERFACE IMPORTED)
target_include_directories(Python::Module INTERFACE ${TARGET_PYTHON}/include)
target_link_libraries(Python::Module INTERFACE ${TARGET_PYTHON}/libs/python${TARGET_VERSION}.lib)
set(module_suffix .cp${TARGET_VERSION}-win_amd64.pyd)

# pyconfig.h sets the first only for MSVC, and is the same file with and without the GIL.
add_compile_definitions(MS_WIN64 NOMINMAX WIN32_LEAN_AND_MEAN)
if(TARGET_VERSION MATCHES "t$")
  add_compile_definitions(Py_GIL_DISABLED=1)
endif()

# Python's C runtime is the UCRT. Debian's compiler asks for msvcrt.dll, so that name leads there too.
add_compile_definitions(_UCRT __MSVCRT_VERSION__=0xE00)
file(CONFIGURE OUTPUT ucrt/libmsvcrt.a CONTENT "INPUT(-lucrt)\n")
link_directories(${CMAKE_BINARY_DIR}/ucrt)
# Its threads library uses one function under the name that msvcrt.dll has for it.
add_link_options(LINKER:--undefined=__intrinsic_setjmp LINKER:--defsym=_setjmp=__intrinsic_setjmp)

# Windows has no C++ runtime of GCC's, so each module holds what it needs of that.
add_link_options(-static LINKER:--gc-sections LINKER:--no-insert-timestamp)
