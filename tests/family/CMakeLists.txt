# A program of its own, since it is also the `tune` that it tests.
add_executable(tilewright-family-test center_test.cpp ${test_support})
target_link_libraries(tilewright-family-test PRIVATE tilewright_tuner)
tilewright_test_program(tilewright-family-test)
add_test(NAME new-family COMMAND tilewright-family-test --gtest_brief=1)
set_tests_properties(new-family PROPERTIES COST 25 TIMEOUT 600)
