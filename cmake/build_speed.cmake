# What keeps a first build short. Tools that read compile_commands.json, such as clang-tidy and
# clangd, need a build folder with -DTILEWRIGHT_QUICK_BUILD=OFF.

# tilewright_precompile(TARGET [HEADER...]) precompiles the standard headers that most files need,
# fmt, and any others given.
#
# nlohmann/json.hpp and CL/opencl.hpp are left out. Their cost is in templates that GCC instantiates
# anew for each file, precompiled or not, and every file of the target would then pay it.
function(tilewright_precompile target)
  if(NOT TILEWRIGHT_QUICK_BUILD)
    return()
  endif()
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <cstdint> <cstring> <filesystem> <functional>
    <limits> <map> <memory> <mutex> <numeric> <optional> <set> <span> <stdexcept> <string>
    <string_view> <unordered_map> <utility> <variant> <vector> <fmt/core.h> ${ARGN})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # Clang would refuse a header that ccache restored, for the times of the files in it.
    target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # With <string> precompiled, GCC 12 warns about a branch that moving a long string never takes.
    target_compile_options(${target} PRIVATE
      -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
  endif()
endfunction()

# Compiles each folder of the target's sources as one file, so that its templates are instantiated
# once. The files of such a folder must not define the same name, even in anonymous namespaces. Files
# in different folders never meet, so a new file cannot cause a clash elsewhere.
#
# It does so under TILEWRIGHT_UNITE_FOLDERS, or if a further argument is true. Sources that are added
# later stay apart.
function(tilewright_unite_folders target)
  if(NOT TILEWRIGHT_UNITE_FOLDERS AND NOT ARGN)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  if(TILEWRIGHT_QUICK_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC takes an included source for a header, where a member of an anonymous type is a mistake.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The settings that all test programs share. Their time goes to the device's compiler, so more
# optimization would only slow the build.
function(tilewright_test_program target)
  target_link_libraries(${target} PRIVATE GTest::gtest)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  tilewright_precompile(${target} <gtest/gtest.h>)
  # A copy on another machine finds the library beside it.
  set_target_properties(${target} PROPERTIES BUILD_RPATH "$ORIGIN")
endfunction()
