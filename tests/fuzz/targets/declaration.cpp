// A declaration is refused, or every candidate that is chosen for its shapes can be described. The
// same bytes are also tried as an expression, and as a .npy file.
#include <tilewright/error.hpp>

#include "core/npy.hpp"
#include "kernel/candidate.hpp"
#include "templates/declared/choice.hpp"
#include "templates/declared/declared.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tilewright::fuzzing {
namespace {

void read_declaration(const std::string& text) {
  const kernels::Template tmpl =
      kernels::template_of(kernels::parse_declaration({"fuzzed", text, {{"k.cl", "kernel"}}}));
  for (const core::Sizes& sizes :
       std::span(tmpl.exercise.shapes).first(tmpl.exercise.shapes.empty() ? 0 : 1)) {
    const kernels::Problem problem = tmpl.problem(sizes, tmpl.declaration->dtypes.front());
    for (const Candidate& candidate : kernels::untuned(tmpl, {}, problem)) {
      require(!kernels::find_fault_at_sizes(tmpl, candidate, {}, problem));
      kernels::describe_choice(*tmpl.declaration, candidate, {}, problem);
    }
  }
}

void read_expression(const std::string& text) {
  kernels::IntegerExpression(text, "fuzzed").evaluate([](const std::string& name) {
    return name.size() == 1 ? INT64_MIN : std::ssize(name) - 2;
  });
}

void read_data(const std::string& bytes) { core::parse_npy(bytes); }

}  // namespace

void fuzz(std::string_view bytes) {
  for (const auto read : {read_declaration, read_expression, read_data}) {
    try {
      read(std::string(bytes));
    } catch (const ValueError&) {
      continue;
    }
  }
}

}  // namespace tilewright::fuzzing
