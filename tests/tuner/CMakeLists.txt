# The tests look for `tune` beside themselves, where the build puts both.
add_executable(tilewright-tuner-tests
  command_test.cpp search_test.cpp worker_test.cpp ../support/support.cpp)
target_link_libraries(tilewright-tuner-tests PRIVATE tilewright_tuner GTest::gtest)
target_compile_options(tilewright-tuner-tests PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
add_dependencies(tilewright-tuner-tests tune)
set_target_properties(tilewright-tuner-tests PROPERTIES BUILD_RPATH "$ORIGIN")

add_test(NAME tuner COMMAND tilewright-tuner-tests --gtest_brief=1)
set_tests_properties(tuner PROPERTIES COST 55 TIMEOUT 1200)
