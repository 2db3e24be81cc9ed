cmake_minimum_required(VERSION 3.20)
project(tilewright VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Array expressions fused into tuned OpenCL kernels")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CMakeDependentOption)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(TILEWRIGHT_SHARED "Build a shared library rather than a static one" ON)
option(TILEWRIGHT_TUNER "Build the tune program" ON)
option(TILEWRIGHT_CLBLAST "Build the library that stands in for CLBlast" ON)
option(TILEWRIGHT_TESTS "Build the tests" ${top_level})
cmake_dependent_option(TILEWRIGHT_BENCH "Build the benchmark" ${top_level} "NOT WIN32" OFF)
option(TILEWRIGHT_EXAMPLES "Build the examples" ${top_level})
option(TILEWRIGHT_PYTHON "Build the Python package" OFF)
option(TILEWRIGHT_QUICK_BUILD "Precompile headers, and compile some folders as one file each" ON)
option(TILEWRIGHT_UNITE_FOLDERS "Compile most folders as one file each, as the linter reads them" OFF)
option(TILEWRIGHT_WERROR "Treat compiler warnings as errors" OFF)
set(TILEWRIGHT_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_compile_options(-Wall -Wextra $<$<BOOL:${TILEWRIGHT_WERROR}>:-Werror>)
if(MINGW)
  # A folder that is compiled as one file has more sections than a plain object file can hold.
  add_compile_options(-Wa,-mbig-obj)
endif()
if(TILEWRIGHT_SANITIZE)
  # A finding ends the program, so that it fails the test that met it.
  add_compile_options(-fsanitize=${TILEWRIGHT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${TILEWRIGHT_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/build_speed.cmake)
include(cmake/embed.cmake)
include(cmake/systems.cmake)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# What the project's own programs need to include the headers under lib/ and templates/.
add_library(tilewright_internals INTERFACE)
target_include_directories(tilewright_internals INTERFACE lib .)
target_compile_definitions(tilewright_internals INTERFACE
  CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(tilewright_internals INTERFACE
  OpenCL::OpenCL Threads::Threads fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/*.cpp templates/*.cpp)
tilewright_keep_own_system(sources)
tilewright_embed(codegen_files lib/codegen "*.cl" sources)
tilewright_embed(kernel_files templates "*.cl;*.json" sources)
tilewright_embed(shipped_profiles profiles "*.json" sources)

if(TILEWRIGHT_SHARED)
  add_library(tilewright SHARED ${sources})
else()
  add_library(tilewright STATIC ${sources})
endif()
add_library(tilewright::tilewright ALIAS tilewright)
set_target_properties(tilewright PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
target_compile_features(tilewright PUBLIC cxx_std_20)
set_source_files_properties(lib/driver/program_cache.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEWRIGHT_VERSION="${PROJECT_VERSION}")
tilewright_precompile(tilewright)
tilewright_unite_folders(tilewright ${TILEWRIGHT_QUICK_BUILD})
# A cached call is a chain of small functions: let them inline and call each other directly.
target_compile_options(tilewright PRIVATE -fno-semantic-interposition)
if(TILEWRIGHT_SHARED AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(tilewright PRIVATE LINKER:-Bsymbolic-functions)
endif()
target_include_directories(tilewright PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(tilewright PRIVATE
  $<BUILD_INTERFACE:tilewright_internals> OpenCL::OpenCL Threads::Threads fmt::fmt ${CMAKE_DL_LIBS}
  $<$<PLATFORM_ID:Windows>:ntdll>)

if(TILEWRIGHT_CLBLAST)
  add_subdirectory(bindings/clblast)
endif()

if(TILEWRIGHT_TESTS)
  enable_testing()
endif()
foreach(part IN ITEMS tuner bench tests examples)
  string(TOUPPER ${part} option)
  if(TILEWRIGHT_${option})
    add_subdirectory(${part})
  endif()
endforeach()

if(TILEWRIGHT_PYTHON)
  add_subdirectory(bindings/python)
endif()

include(cmake/install.cmake)
