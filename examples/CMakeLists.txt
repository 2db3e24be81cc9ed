# This folder also builds by itself, against an installed Tilewright:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(tilewright_examples LANGUAGES CXX)

if(NOT TARGET tilewright::tilewright)
  find_package(tilewright 0.1 REQUIRED)
endif()

add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE tilewright::tilewright)

find_package(OpenCL REQUIRED)
add_executable(own_opencl templates/own_opencl.cpp)
target_link_libraries(own_opencl PRIVATE tilewright::tilewright OpenCL::OpenCL)

enable_testing()
add_test(NAME examples.quickstart COMMAND quickstart)
set_tests_properties(examples.quickstart PROPERTIES
  PASS_REGULAR_EXPRESSION "gram = 2141 2708 2708 3473"
  FAIL_REGULAR_EXPRESSION "error: ")
add_test(NAME examples.own_opencl COMMAND own_opencl "${CMAKE_CURRENT_SOURCE_DIR}/templates")
set_tests_properties(examples.own_opencl PROPERTIES
  PASS_REGULAR_EXPRESSION "counts = 500000 300000 100000 100000"
  FAIL_REGULAR_EXPRESSION "error: |skipping")
