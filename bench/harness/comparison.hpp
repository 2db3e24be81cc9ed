/// One problem on several libraries, and tables of such.
#pragma once

#include "bench/harness/run.hpp"

namespace bench {

/// Checks and times the libraries. Throws if the first fails; any other that does is left out.
Comparison compare(Run& run, const std::vector<Contender>& libraries, const BlasProblem& problem);

/// A table with a column for each library, the first of which the others are held against.
void print_heading(const Run& run, const std::vector<Contender>& libraries);
void print_row(const Run& run, const std::vector<Contender>& libraries, const Comparison& row);

}  // namespace bench
