# Builds the extension modules of each library: its loader, its Cython module and its surfaces.
# `package` names the import package that they go into, and `system` is linux or windows.
#
# The toolkit is looked for in CUDA_INCLUDE_DIRS and CUDA_LIBRARY_DIRS where those are given, and
# else under CUDA_HOME, CUDA_PATH and /usr/local/cuda.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_RPATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Vectorising the copies of small structs makes calls slower.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fno-tree-vectorize -DNDEBUG")

string(TOLOWER ${CMAKE_SYSTEM_NAME} compiler_system)
if(NOT compiler_system STREQUAL system)
  message(FATAL_ERROR "This tree is for ${system}, but the compiler is for ${compiler_system}. "
    "Use cuda-bindgen build, with the right --target.")
endif()
# It gives the target Python::Module and `module_suffix`, and says how to link.
include(${CMAKE_CURRENT_LIST_DIR}/${system}.cmake)

string(REPLACE . / package_folder ${package})
add_compile_definitions(BINDINGS_PACKAGE="${package}")

set(toolkit_roots $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda)
set(target_folders targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND target_folders targets/sbsa-linux)
endif()
list(TRANSFORM target_folders APPEND /include OUTPUT_VARIABLE target_includes)
list(TRANSFORM target_folders APPEND /lib OUTPUT_VARIABLE target_libraries)

add_compile_options(
  -ffunction-sections -fdata-sections -fno-plt -fno-strict-aliasing -Wno-deprecated-declarations
  -ffile-prefix-map=${CMAKE_SOURCE_DIR}=. -ffile-prefix-map=${CMAKE_BINARY_DIR}=.)
# A cold half would double each wrapper's unwind tables, and padding buys a wrapper nothing.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-fno-reorder-blocks-and-partition;-fno-align-jumps;-fno-align-functions>")

# For the hand-written C++. A folder's files compile faster as one. Those that fetch a Python helper
# stay apart, so that only the modules which need that link them.
function(compile_by_folder target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    file(STRINGS ${source} helpers REGEX "^Helper ")
    string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
    if(NOT helpers)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()

# Each module links the parts of the run-time library that it uses.
string(REGEX REPLACE "[][*?]" "[\\0]" support_glob ${CMAKE_SOURCE_DIR}/support)  # Its name is no pattern.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS ${support_glob}/runtime/*.cpp)
list(FILTER runtime_sources EXCLUDE REGEX "/os/[^/]+$")
add_library(support STATIC ${runtime_sources} support/runtime/os/${system}.cpp)
target_include_directories(support PUBLIC support support/runtime)
target_link_libraries(support PUBLIC Python::Module ${CMAKE_DL_LIBS})
compile_by_folder(support)
# Reading these takes longer than compiling most of the files.
target_precompile_headers(support PRIVATE
  <Python.h> <algorithm> <array> <atomic> <memory> <mutex> <optional> <span> <string> <vector>)

string(REGEX MATCH "^[^.]+" top_folder ${package})
install(DIRECTORY ${top_folder} DESTINATION . PATTERN __pycache__ EXCLUDE PATTERN *.pyx EXCLUDE)
install(FILES api.json DESTINATION ${package_folder}/_internal)

function(add_extension target name folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE support)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} SUFFIX ${module_suffix} LIBRARY_OUTPUT_DIRECTORY ${folder})
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

function(find_header_folders result)
  set(folders ${CUDA_INCLUDE_DIRS})
  if(NOT folders)
    foreach(header ${ARGN})
      find_path(FOLDER_OF_${header} ${header} REQUIRED NO_DEFAULT_PATH
        HINTS ${toolkit_roots} PATH_SUFFIXES include ${target_includes} nvvm/include)
      list(APPEND folders ${FOLDER_OF_${header}})
    endforeach()
  endif()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

# The further arguments are the folders of the library's headers.
function(add_loader name)
  add_extension(loader_${name} ${name} ${package_folder}/_internal src/${name}/loader.cpp)
  target_precompile_headers(loader_${name} REUSE_FROM support)
  target_include_directories(loader_${name} PRIVATE src headers/${name} stand_ins ${ARGN})

  add_library(thunks_${name} OBJECT src/${name}/thunks.cpp)
  target_link_libraries(thunks_${name} PRIVATE support)
  target_precompile_headers(thunks_${name} REUSE_FROM support)
  target_include_directories(thunks_${name} PRIVATE headers/${name} stand_ins ${ARGN})
  target_compile_options(thunks_${name} PRIVATE -O1)
  set_property(GLOBAL APPEND PROPERTY all_thunks thunks_${name})
endfunction()

# The one module that the trace and the fake GPU load, for all libraries.
function(add_thunks)
  add_extension(thunks _thunks ${package_folder}/_internal src/thunks.cpp)
  target_precompile_headers(thunks REUSE_FROM support)
  get_property(objects GLOBAL PROPERTY all_thunks)
  target_link_libraries(thunks PRIVATE ${objects} $<TARGET_NAME_IF_EXISTS:cuda_support>)
endfunction()

# The code that reads tensors and streams and holds memory, which stands on the driver's loader.
function(add_cuda_support)
  file(GLOB files CONFIGURE_DEPENDS ${support_glob}/cuda/*.cpp
    ${support_glob}/cuda/tensors/*.cpp ${support_glob}/cuda/holding/*.cpp
    ${support_glob}/cuda/tracing/*.cpp)
  add_library(cuda_support STATIC ${files})
  find_header_folders(folders cuda.h)
  target_include_directories(cuda_support PUBLIC src stand_ins ${folders})
  target_link_libraries(cuda_support PUBLIC support)
  target_precompile_headers(cuda_support REUSE_FROM support)
  compile_by_folder(cuda_support)
  if(NOT TARGET loader_driver)
    add_loader(driver ${folders})
  endif()
endfunction()

function(add_hand_written name folder sources)
  file(GLOB files CONFIGURE_DEPENDS ${support_glob}/cuda/${sources}/*.cpp)
  add_extension(${name} ${name} ${folder} ${files})
  target_link_libraries(${name} PRIVATE cuda_support)
  target_precompile_headers(${name} REUSE_FROM support)
  compile_by_folder(${name})
endfunction()

function(add_bindings name)
  cmake_parse_arguments(PARSE_ARGV 1 library USES_DRIVER ARCHIVE "HEADERS;NEEDS;SURFACES")

  set(forwarders ${CMAKE_BINARY_DIR}/cy${name}.cpp)
  add_custom_command(OUTPUT ${forwarders}
    COMMAND ${Python_EXECUTABLE} -m cython --cplus --no-docstrings -I .
      --module-name ${package}.cy${name} ${package_folder}/cy${name}.pyx -o ${forwarders}
    DEPENDS ${package_folder}/cy${name}.pyx ${package_folder}/cy${name}.pxd
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
    COMMENT "Cythonizing cy${name}.pyx" VERBATIM)

  add_extension(cython_${name} cy${name} ${package_folder} ${forwarders})
  set(targets cython_${name})
  foreach(module ${library_SURFACES})
    string(REPLACE . / path ${package_folder}/${module})
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME leaf)
    add_extension(python_${module} ${leaf} ${folder} src/${module}/functions.cpp src/${module}/types.cpp)
    target_precompile_headers(python_${module} REUSE_FROM support)
    list(APPEND targets python_${module})
    if(library_USES_DRIVER)
      target_link_libraries(python_${module} PRIVATE cuda_support)
    endif()
  endforeach()

  # The tree holds the headers that do not come from the toolkit, but not those that they include.
  if(EXISTS ${CMAKE_SOURCE_DIR}/headers/${name})
    set(library_HEADERS ${library_NEEDS})
  endif()
  find_header_folders(folders ${library_HEADERS})
  add_loader(${name} ${folders})
  foreach(target ${targets})
    # Not as system folders, which would come after those of CPATH and CXXFLAGS.
    target_include_directories(${target} PRIVATE src headers/${name} stand_ins ${folders})
  endforeach()

  if(library_ARCHIVE)
    find_file(ARCHIVE_OF_${name} ${library_ARCHIVE} REQUIRED NO_DEFAULT_PATH NO_CACHE
      HINTS ${CUDA_LIBRARY_DIRS} ${toolkit_roots} PATH_SUFFIXES lib64 lib ${target_libraries})
    # The loader's references are weak, and those alone would pull nothing in.
    target_link_libraries(loader_${name} PRIVATE
      -Wl,--whole-archive ${ARCHIVE_OF_${name}} -Wl,--no-whole-archive pthread rt)
  endif()
endfunction()
