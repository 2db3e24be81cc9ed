#include "statements.hpp"

#include <bit>

namespace tilewright::blas {
namespace {

using std::int64_t;

std::array<int64_t, 8> words_of(const Region* region) {
  if (region == nullptr) return {};
  return {static_cast<int64_t>(region->dtype),
          static_cast<int64_t>(region->form),
          region->offset,
          region->lines,
          region->length,
          region->step,
          region->stack.count,
          region->stack.stride};
}

cl_mem buffer_of(const Region* region) { return region != nullptr ? region->buffer : nullptr; }

}  // namespace

Statements::Key::Key(const Assignment& assignment)
    : formula(assignment.formula),
      regions{words_of(&assignment.output), words_of(assignment.a), words_of(assignment.b)} {
  if (assignment.alpha == 1) alpha = assignment.alpha;
  if (assignment.beta == 0 || assignment.beta == 1) beta = assignment.beta;
}

size_t Statements::Key::Hash::operator()(const Key& key) const {
  size_t hash = std::hash<Formula>()(key.formula);
  for (const auto& region : key.regions) {
    for (const int64_t word : region) hash = std::rotl(hash, 7) + word * 0x9e3779b97f4a7c15;
  }
  return hash;
}

runtime::OpenStatement Statements::build(const Assignment& assignment, const Key& key) const {
  runtime::OpenStatement statement(context_);
  const auto blank = [&](const Region* region) {
    return region != nullptr ? statement.blank_buffer(region->dtype, region->layout()) : Array();
  };
  const DType working = assignment.output.dtype == float64 ? float64 : float32;
  Terms terms{blank(&assignment.output), blank(assignment.a), blank(assignment.b),
              statement.blank_number(working), statement.blank_number(working)};
  if (key.alpha) terms.alpha = *key.alpha;
  if (key.beta) terms.beta = *key.beta;
  statement.define(assignment.formula(terms));
  return statement;
}

bool Statements::run(const Assignment& assignment, std::vector<Event>* events) {
  const Key key(assignment);
  const std::lock_guard lock(mutex_);
  const runtime::OpenStatement* statement = known_.find(key);
  if (statement == nullptr) statement = &known_.insert(key, build(assignment, key));
  return statement->run(
      std::array{assignment.output.buffer, buffer_of(assignment.a), buffer_of(assignment.b)},
      std::array{assignment.alpha, assignment.beta}, events);
}

}  // namespace tilewright::blas
