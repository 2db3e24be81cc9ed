/// The list of problems, from a file like shapes.csv.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/problem.hpp"

namespace bench {

/// The rows of one suite, "gpu" or "cpu". With no file name, from the built-in shapes.csv.
std::vector<BlasProblem> read_suite(const std::string& file, const std::string& suite);

}  // namespace bench
