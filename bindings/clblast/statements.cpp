#include "statements.hpp"

#include <bit>

namespace tilewright::blas {
namespace {

using std::int64_t;

std::array<int64_t, 7> words_of(const Block* block) {
  if (block == nullptr) return {};
  return {static_cast<int64_t>(block->dtype),
          static_cast<int64_t>(block->form),
          block->lines,
          block->length,
          block->step,
          block->stack.count,
          block->stack.stride};
}

}  // namespace

RoutineCache::Key::Key(const Assignment& assignment)
    : formula(assignment.formula),
      blocks{words_of(&assignment.output), words_of(assignment.a), words_of(assignment.b)} {
  if (assignment.alpha == 1) alpha = assignment.alpha;
  if (assignment.beta == 0 || assignment.beta == 1) beta = assignment.beta;
}

size_t RoutineCache::Key::Hash::operator()(const Key& key) const {
  size_t hash = std::hash<BlasFormula>()(key.formula);
  for (const auto& block : key.blocks) {
    for (const int64_t word : block) hash = std::rotl(hash, 7) + word * 0x9e3779b97f4a7c15;
  }
  return hash;
}

Routine RoutineCache::build(const Assignment& assignment, const Key& key) const {
  std::vector<ArrayForm> forms;
  for (const Block* block : {&assignment.output, assignment.a, assignment.b}) {
    if (block != nullptr) forms.push_back(block->array_form());
  }
  const DType working = assignment.output.dtype == float64 ? float64 : float32;
  const auto define = [key](std::span<const Array> arrays, std::span<const Array> numbers) {
    const auto array = [&](size_t at) { return at < arrays.size() ? arrays[at] : Array(); };
    Terms terms{array(0), array(1), array(2), numbers[0], numbers[1]};
    if (key.alpha) terms.alpha = *key.alpha;
    if (key.beta) terms.beta = *key.beta;
    return key.formula(terms);
  };
  return {context_, std::move(forms), {working, working}, define};
}

Routine RoutineCache::find(const Assignment& assignment) {
  const Key key(assignment);
  const std::lock_guard lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (known_.size() == capacity) known_.clear();
  return known_.emplace(key, build(assignment, key)).first->second;
}

void RoutineCache::run(const Assignment& assignment, std::vector<Event>* events) {
  std::array<ArrayPlace, 3> places;
  size_t count = 0;
  for (const Block* block : {&assignment.output, assignment.a, assignment.b}) {
    if (block != nullptr) places[count++] = {block->buffer, block->offset};
  }
  find(assignment)
      .run({places.data(), count}, std::array{assignment.alpha, assignment.beta}, events);
}

}  // namespace tilewright::blas
