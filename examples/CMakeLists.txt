# This folder also builds by itself, against an installed Tilewright:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(tilewright_examples LANGUAGES CXX)

if(NOT TARGET tilewright::tilewright)
  find_package(tilewright 0.1 REQUIRED)
endif()

add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE tilewright::tilewright)

enable_testing()
add_test(NAME examples.quickstart COMMAND quickstart)
set_tests_properties(examples.quickstart PROPERTIES
  PASS_REGULAR_EXPRESSION "gram = 2141 2708 2708 3473"
  FAIL_REGULAR_EXPRESSION "error: ")
