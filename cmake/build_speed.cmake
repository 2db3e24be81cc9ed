# What keeps a first build short. -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns it off.

# tilewright_precompile(TARGET [HEADER...]) precompiles the standard headers that most files need,
# fmt, and any others given.
#
# nlohmann/json.hpp and CL/opencl.hpp are left out. Their cost is in templates that GCC instantiates
# anew for each file, precompiled or not, and every file of the target would then pay it.
function(tilewright_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <cstdint> <cstring> <filesystem> <functional>
    <limits> <map> <memory> <mutex> <numeric> <optional> <set> <span> <stdexcept> <string>
    <string_view> <unordered_map> <utility> <variant> <vector> <fmt/core.h> ${ARGN})
  # Clang would refuse a header that ccache restored, for the times of the files in it.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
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
