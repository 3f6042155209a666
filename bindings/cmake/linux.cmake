# How modules are linked for Linux.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(TARGET_SOABI)  # The interpreter only runs Cython, and the modules are for another machine.
  set(Python_SOABI ${TARGET_SOABI})
endif()
set(module_suffix .${Python_SOABI}.so)

add_link_options(
  LINKER:--gc-sections LINKER:--as-needed
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
