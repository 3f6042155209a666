# Builds cuda.bindings.tma, which stands on the driver's module and loader.

if(TARGET python_driver)
  file(GLOB tma_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  add_extension(tma tma cuda/bindings ${tma_sources})
  find_header_folders(tma_header_folders cuda.h)
  target_include_directories(tma PRIVATE src stand_ins ${tma_header_folders})
  target_compile_options(tma PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
endif()
