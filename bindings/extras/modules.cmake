# Builds the hand-written modules, which stand on the driver's module and loader.

function(add_extra name folder sources)
  file(GLOB files CONFIGURE_DEPENDS extras/${sources}/*.cpp)
  add_extension(${name} ${name} ${folder} ${files})
  find_header_folders(folders cuda.h)
  target_include_directories(${name} PRIVATE extras src stand_ins ${folders})
  target_precompile_headers(${name} REUSE_FROM support)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
endfunction()

if(TARGET python_driver)
  add_extra(tma cuda/bindings tma)
  add_extra(_kernel cuda/bindings/_internal kernel)
endif()
