// The integer expressions of declarations. The expected values are Python's.
#include "kernel/integer_expression.hpp"
#include "tests/support/support.hpp"

namespace tilewright::kernels {
namespace {

int64_t value_of(const std::string& text) {
  return IntegerExpression(text, "f.json: at x").evaluate([](const std::string& name) {
    return name == "N" ? 12 : name == "device.is_cpu" ? 1 : 0;
  });
}

TEST(IntegerExpression, MeansWhatPythonMeans) {
  const std::vector<std::pair<std::string, int64_t>> cases{
      {"1 + 2 * 3", 7},
      {"(1 + 2) * 3", 9},
      {"10 - 3 - 2", 5},
      {"100 // 7 // 2", 7},
      {"-7 // 2", -4},
      {"7 // -2", -4},
      {"-7 // -2", 3},
      {"-7 % 3", 2},
      {"7 % -3", -2},
      {"-2 ** 2", -4},
      {"2 ** 3 ** 2", 512},
      {"(-1) ** 1001", -1},
      {"0 ** 0", 1},
      {"--N", 12},
      {"+N", 12},
      {"1 << 4 + 1", 32},
      {"-9 >> 1", -5},
      {"-9 >> 99", -1},
      {"0 << 99", 0},
      {"N & 6 | 1 ^ 3", 6},
      {"-N & 255", 244},
      {"N & 4 == 4", 1},
      {"1 < N <= 12", 1},
      {"3 > 2 > 2", 0},
      {"(3 > 2) > 0", 1},
      {"1 != 2 == 2", 1},
      {"N and 5", 5},
      {"Z and 5", 0},
      {"Z or 7", 7},
      {"N or 1 // Z", 12},
      {"Z and 1 // Z", 0},
      {"1 > 2 > 1 // Z", 0},
      {"not N", 0},
      {"not Z + 1", 0},
      {"not N == 3", 1},
      {"not Z and not Z", 1},
      {"1 or 0 and 0", 1},
      {"4 if N > 9 else 1 // Z", 4},
      {"1 if Z else 2 if Z else 3", 3},
      {"min(N, 5, 9)", 5},
      {"max(-N, -5)", -5},
      {"ceil_div(N, 5)", 3},
      {"ceil_div(-N, 5)", -2},
      {"ceil_div(N, 4)", 3},
      {"True + True", 2},
      {"8 if device.is_cpu else 64", 8},
      {"N%(2*3)==0", 1},
      {"9223372036854775807", 9223372036854775807},
      {"-9223372036854775807 - 1 + 1", -9223372036854775807},
      {"(-9223372036854775807 - 1) % -1", 0},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(value_of(text), expected) << text;
}

TEST(IntegerExpression, NamesThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"N // Z", "division by zero with N = 12, Z = 0"},
      {"N % 0", "division by zero"},
      {"ceil_div(N, Z)", "division by zero"},
      {"9223372036854775807 + 1", "overflow"},
      {"N ** 99999999999", "overflow"},
      {"1 << 63", "overflow"},
      {"-9223372036854775807 << 9999", "overflow"},
      {"(-9223372036854775807 - 1) // -1", "overflow"},
      {"2 ** -1", "negative exponent"},
      {"1 << -1", "negative shift"},
      {"9223372036854775808", "no decimal integer"},
      {"1.5", "no decimal integer"},
      {"010", "no decimal integer"},
      {"N / 2", "'//'"},
      {"", "the end where a value should be"},
      {"N N", "'N' where an operator should be"},
      {"N \u2013 2", "'\u2013' where an operator should be"},
      {"(N", "')'"},
      {"N && 1", "'&' where a value"},
      {"1 if N", "'else'"},
      {"sqrt(N)", "unknown function 'sqrt'"},
      {"min(N)", "min with 1 values"},
      {std::string(100, '(') + "1" + std::string(100, ')'), "nesting more than 32"},
      {std::string(100, '-') + "1", "nesting more than 32"},
      {std::string(10'000, '('), "more than 1024 bytes"},
  };
  for (const auto& each : cases)
    EXPECT_ERROR(ValueError, value_of(each.first), "f.json: at x: ", each.second);
}

}  // namespace
}  // namespace tilewright::kernels
