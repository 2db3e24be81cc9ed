# The tests look for `tune` beside themselves, where the build puts both.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tilewright_keep_own_system(sources)
add_executable(tilewright-tuner-tests ${sources} ${test_support})
set_source_files_properties(cluster_posix_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "TILEWRIGHT_MPI_LAUNCHER=\"$<TARGET_PROPERTY:tilewright_tuner,MPI_LAUNCHER>\"")
target_link_libraries(tilewright-tuner-tests PRIVATE tilewright_tuner)
tilewright_test_program(tilewright-tuner-tests)
tilewright_unite_folders(tilewright-tuner-tests)
add_dependencies(tilewright-tuner-tests tune)

add_test(NAME tuner COMMAND tilewright-tuner-tests --gtest_brief=1)
set_tests_properties(tuner PROPERTIES COST 100 TIMEOUT 1200)

if(TARGET tilewright-search-bench)
  # On recorded timings, tune's search needs under a third of chance's 316 evaluations.
  add_test(NAME tuner.replay COMMAND tilewright-search-bench replay
           "${PROJECT_SOURCE_DIR}/bench/search/h200-gemm.json" 5)
  set_tests_properties(tuner.replay PROPERTIES
    PASS_REGULAR_EXPRESSION "\nmean +random search[^\n]*\n +tune, knowing nothing +[1-9][0-9] ")
  # The file is left open, as Kernel Tuner leaves it when it is stopped.
  add_test(NAME tuner.replay_kernel_tuner COMMAND tilewright-search-bench replay
           "${CMAKE_CURRENT_SOURCE_DIR}/kernel_tuner_cache.txt")
  set_tests_properties(tuner.replay_kernel_tuner PROPERTIES
    PASS_REGULAR_EXPRESSION "scale: 5 programs on Made Up.*untuned choices +[2-5] +[2-5] +1.000")
endif()

# The profiles of an earlier release, and the choices that it made from them.
foreach(file IN ITEMS gpu.json cpu.json choices.csv)
  string(REPLACE "." "_" name ${file})
  file(READ ../profile/format1/${file} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../profile/format1/${file})
endforeach()
file(READ ../profile/format2/cpu.json format2_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../profile/format2/cpu.json)
configure_file(../profile/format1/frozen.h.in format1/frozen.h @ONLY)
target_sources(tilewright-tuner-tests PRIVATE
  ../profile/format1/frozen_test.cpp ../profile/format2/frozen_test.cpp)
target_include_directories(tilewright-tuner-tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

if(WIN32)
  return()
endif()

# tests/fuzz/run builds these with clang. Here they only stay compiling, and reach the linter.
file(GLOB fuzz_targets CONFIGURE_DEPENDS ../fuzz/targets/*.cpp)
add_library(tilewright-fuzz-targets OBJECT ${fuzz_targets})
target_link_libraries(tilewright-fuzz-targets PRIVATE tilewright_tuner)
target_compile_options(tilewright-fuzz-targets PRIVATE -O0)
