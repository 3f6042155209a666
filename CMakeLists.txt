# Builds the planner, and installs it with the generator's data into the Python package.
cmake_minimum_required(VERSION 3.20)
project(cuda-bindgen LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "")

# Debian keeps each LLVM in a folder of its own, and its ClangConfig.cmake needs all of LLVM.
file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h
  HINTS $ENV{CONDA_PREFIX} ${llvm_folders} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang
  HINTS ${LIBCLANG_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h HINTS $ENV{CONDA_PREFIX} PATH_SUFFIXES include)
find_path(JSON_INCLUDE_DIR nlohmann/json.hpp HINTS $ENV{CONDA_PREFIX} PATH_SUFFIXES include)
if(NOT (LIBCLANG_INCLUDE_DIR AND LIBCLANG_LIBRARY AND TOMLPLUSPLUS_INCLUDE_DIR AND JSON_INCLUDE_DIR))
  message(FATAL_ERROR
    "cuda-bindgen needs libclang, toml++ and nlohmann-json, with their headers.\n"
    "  Debian, Ubuntu: apt-get install libclang-dev libtomlplusplus-dev nlohmann-json3-dev\n"
    "  conda-forge:    conda install clangdev tomlplusplus nlohmann_json")
endif()

string(REGEX REPLACE "[][*?]" "[\\0]" src ${CMAKE_SOURCE_DIR}/generator/src)  # It is no pattern.
file(GLOB stage_sources CONFIGURE_DEPENDS ${src}/*/*.cpp ${src}/*/*/*.cpp)
add_library(stages STATIC ${stage_sources})
# Reading the headers takes most of the time, so the files of one folder compile as one.
set_target_properties(stages PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source ${stage_sources})
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
target_include_directories(stages PUBLIC generator/src)
target_include_directories(stages SYSTEM PRIVATE
  ${LIBCLANG_INCLUDE_DIR} ${TOMLPLUSPLUS_INCLUDE_DIR} ${JSON_INCLUDE_DIR})
target_link_libraries(stages PRIVATE ${LIBCLANG_LIBRARY})
# libclang takes most of the run, so higher optimisation would only make installing slower.
target_compile_options(stages PUBLIC -O1 -Wall -Wextra -Wno-missing-field-initializers)

add_executable(cuda-bindgen-plan generator/src/main.cpp)
target_link_libraries(cuda-bindgen-plan PRIVATE stages)
set_target_properties(cuda-bindgen-plan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(data cuda_bindgen/_data)
install(TARGETS cuda-bindgen-plan DESTINATION ${data})
install(FILES LICENSE DESTINATION ${data})
install(DIRECTORY generator/rules generator/stand_ins DESTINATION ${data}/generator)
install(DIRECTORY bindings compat templates DESTINATION ${data}
  PATTERN __pycache__ EXCLUDE PATTERN cuda_bindgen_compat EXCLUDE)
