find_program(PYTHON3 python3)
if(PYTHON3)
  add_test(NAME layers
           COMMAND "${PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/layers/check.py" "${PROJECT_SOURCE_DIR}")
  add_test(NAME layers.check COMMAND "${PYTHON3}" "${CMAKE_CURRENT_SOURCE_DIR}/layers/check_test.py")
else()
  message(STATUS "The check of layers is off: python3 was not found")
endif()

find_package(GTest)
if(NOT TARGET GTest::gtest)
  message(STATUS "The tests are off: GoogleTest (libgtest-dev) was not found")
  return()
endif()

# What every test program has.
file(GLOB test_support CONFIGURE_DEPENDS support/support.cpp support/system_*.cpp)
tilewright_keep_own_system(test_support)

file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER test_sources EXCLUDE REGEX "/(tuner|family|clblast)/[^/]*$")
tilewright_keep_own_system(test_sources)
add_executable(tilewright-tests ${test_sources})
target_link_libraries(tilewright-tests PRIVATE tilewright tilewright_internals)
tilewright_test_program(tilewright-tests)
tilewright_unite_folders(tilewright-tests)

# Tests run in groups, since those in one process share compiled kernels. ctest starts the groups
# of highest cost first.
function(add_group name cost filter)
  add_test(NAME ${name} COMMAND tilewright-tests --gtest_brief=1 "--gtest_filter=${filter}")
  set_tests_properties(${name} PROPERTIES COST ${cost} TIMEOUT 1200 ENVIRONMENT "${ARGN}")
endfunction()

# A group for the default device. Its twin with five rounds belongs to the configuration "long",
# which `./run tests --long` adds.
function(add_device_group name cost filter)
  add_group(${name} ${cost} "${filter}")
  add_test(NAME ${name}-long CONFIGURATIONS long
           COMMAND tilewright-tests --gtest_brief=1 "--gtest_filter=${filter}")
  set_tests_properties(${name}-long PROPERTIES
    COST ${cost}0 TIMEOUT 14400 ENVIRONMENT TILEWRIGHT_TEST_ROUNDS=5)
endfunction()

add_device_group(processes 30 "*Process.*")
add_device_group(library 80 "-Sweep/*:*Process.*:Compilers/*")
if(CMAKE_CROSSCOMPILING)
  # The kernels are those that the host's own build tests, and so is the driver.
  set(sweeps sweep-untuned)
  add_device_group(sweep-untuned 60 "Sweep/*Untuned*")
else()
  set(sweeps sweep-gemm sweep-images sweep-memory)
  add_device_group(sweep-gemm 90 "Sweep/*gemm*")
  add_device_group(sweep-images 70 "Sweep/*conv_*:Sweep/*window*")
  add_device_group(sweep-memory 60 "Sweep/*-*gemm*:*conv_*:*window*")
  add_device_group(other-gpus 40 "Compilers/*")
endif()

# What `./run tests --driver` runs, in full and with --short. Tests of the configuration "drivers"
# run only then.
set_tests_properties(${sweeps} processes library PROPERTIES LABELS driver)
add_test(NAME short CONFIGURATIONS drivers COMMAND tilewright-tests --gtest_brief=1
         "--gtest_filter=Sweep/*Untuned*:Portability.*:Quirks.*:Exactness.*:Advice.*:Structs.*:Indexing.*:RandomNumbers.*")
set_tests_properties(short PROPERTIES LABELS short TIMEOUT 600)

find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(OCLGRIND_ICD)
  set(vendors "${CMAKE_CURRENT_BINARY_DIR}/oclgrind")
  file(WRITE "${vendors}/oclgrind.icd" "${OCLGRIND_ICD}\n")
  # Oclgrind only logs what it finds; tests/support/main.cpp fails the test that was running.
  function(add_oclgrind_group name cost filter)
    add_group(${name} ${cost} "${filter}" "OCL_ICD_VENDORS=${vendors}/" TILEWRIGHT_DEVICE=Oclgrind
              OCLGRIND_DATA_RACES=1 OCLGRIND_NUM_THREADS=1
              "OCLGRIND_LOG=${CMAKE_CURRENT_BINARY_DIR}/${name}.log" ${ARGN})
  endfunction()
  add_oclgrind_group(oclgrind-gemm 70 "Sweep/*gemm*")
  add_oclgrind_group(oclgrind-memory 50 "Sweep/*-*gemm*")
  add_oclgrind_group(oclgrind-library 15 "Laziness.*:Process.Exits*:Failures.AnEvent*:PlainTemplate.*:FusedTemplate.*:*/Joined.*:*/Layers.*:Indexing.*")
  set(untuned "Sweep/*Untuned*:Portability.*")
  add_oclgrind_group(oclgrind-64-items 20 "${untuned}:Algorithms.*-*EveryFunction*"
                     OCLGRIND_MAX_WGSIZE=64 OCLGRIND_LOCAL_MEM_SIZE=4096)
  add_oclgrind_group(oclgrind-1-item 10 "${untuned}:Algorithms.*-*EveryFunction*"
                     OCLGRIND_MAX_WGSIZE=1 OCLGRIND_LOCAL_MEM_SIZE=1024)
  # The compiler loses double too, which it does only without its precompiled header.
  add_oclgrind_group(oclgrind-no-float64 25 "${untuned}" TILEWRIGHT_TEST_NO_FLOAT64=1
                     OCLGRIND_BUILD_OPTIONS=-cl-ext=-cl_khr_fp64 OCLGRIND_DISABLE_PCH=1)
else()
  message(STATUS "The checks for races and bad accesses are off: Oclgrind was not found")
endif()

if(TARGET tune)
  add_test(NAME device-check CONFIGURATIONS drivers COMMAND tune check)
  set_tests_properties(device-check PROPERTIES LABELS driver COST 100 TIMEOUT 1800
                       ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
  add_subdirectory(tuner)
  add_subdirectory(family)
endif()

if(TARGET tilewright_clblast)
  add_subdirectory(clblast)
endif()
