# CLBlast itself is loaded at run time, from beside the executable or from the system.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tilewright_keep_own_system(sources)
add_executable(tilewright-clblast-tests ${sources} ../support/main.cpp ${test_support})
target_link_libraries(tilewright-clblast-tests PRIVATE
  tilewright_clblast tilewright tilewright_internals ${CMAKE_DL_LIBS})
tilewright_test_program(tilewright-clblast-tests)

add_test(NAME clblast COMMAND tilewright-clblast-tests --gtest_brief=1)
set_tests_properties(clblast PROPERTIES COST 50 TIMEOUT 1200)
add_test(NAME clblast-long CONFIGURATIONS long COMMAND tilewright-clblast-tests --gtest_brief=1)
set_tests_properties(clblast-long PROPERTIES
  COST 500 TIMEOUT 14400 ENVIRONMENT TILEWRIGHT_TEST_ROUNDS=2)

# The rest is about preloading.
if(WIN32)
  return()
endif()

add_test(NAME clblast-exports
         COMMAND "${CMAKE_NM}" --dynamic --defined-only $<TARGET_FILE:tilewright_clblast>)
set_tests_properties(clblast-exports PROPERTIES
  PASS_REGULAR_EXPRESSION "^([0-9a-f]+ [TW] (CLBlast|_ZN7clblast)[^\n]*\n)+$")

find_program(CLBLAST_TEST_PROGRAM clblast_test_xaxpy)
if(CLBLAST_TEST_PROGRAM)
  add_test(NAME clblast-preloaded COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/compare.sh"
           $<TARGET_FILE:tilewright_clblast> axpy amax)
  set(home "${CMAKE_CURRENT_BINARY_DIR}/home")
  set_tests_properties(clblast-preloaded PROPERTIES COST 15 TIMEOUT 1200
    ENVIRONMENT "XDG_DATA_HOME=${home};XDG_CACHE_HOME=${home};TILEWRIGHT_DISK_CACHE=0")
else()
  message(STATUS "CLBlast's own tests are off: they (clblast-tests) were not found")
endif()
