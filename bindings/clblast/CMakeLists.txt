find_path(CLBLAST_HEADERS clblast_c.h)
if(NOT CLBLAST_HEADERS)
  message(STATUS "tilewright_clblast is off: CLBlast's headers (libclblast-dev) were not found")
  return()
endif()

file(GLOB_RECURSE clblast_sources CONFIGURE_DEPENDS *.cpp)
tilewright_keep_own_system(clblast_sources)
add_library(tilewright_clblast SHARED ${clblast_sources})
add_library(tilewright::clblast ALIAS tilewright_clblast)
target_include_directories(tilewright_clblast SYSTEM PUBLIC $<BUILD_INTERFACE:${CLBLAST_HEADERS}>)
target_compile_definitions(tilewright_clblast PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(tilewright_clblast PRIVATE -fno-semantic-interposition)
tilewright_precompile(tilewright_clblast)
tilewright_unite_folders(tilewright_clblast)
target_link_libraries(tilewright_clblast PRIVATE
  tilewright OpenCL::OpenCL ${CMAKE_DL_LIBS})

set_target_properties(tilewright_clblast PROPERTIES
  EXPORT_NAME clblast LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" BUILD_RPATH "$ORIGIN")

# A DLL overrides nothing, so it may export all its names.
if(NOT WIN32)
  # -Bsymbolic-functions: the C functions call our templates even where CLBlast was loaded first.
  # nodelete: the queues that it holds must not outlive the code that can release them.
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_options(tilewright_clblast PRIVATE
    "LINKER:--version-script=${exports}" LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  set_target_properties(tilewright_clblast PROPERTIES LINK_DEPENDS "${exports}")
endif()
