// How a recording holds an isolated step, and a user's template: each as one line of JSON.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "expression/graph.hpp"
#include "kernel/declaration.hpp"
#include "kernel/template.hpp"

namespace tilewright::runtime {

struct StepGraph {
  /// As planner::IsolatedStep has it.
  expression::Graph graph;
  /// By vertex: a scalar's Node::bits.
  std::vector<uint64_t> bits;
};

/// `scalars` are the bits of each in turn; with none, they are left out.
std::string write_step(const expression::Graph& graph, std::span<const uint64_t> scalars);
/// Throws ValueError with the place and the cause.
StepGraph read_step(std::string_view text, const kernels::Template& tmpl);

/// With all the files that it names, and a checksum.
std::string write_declaration(const kernels::DeclarationText& text);
/// Throws ValueError.
kernels::DeclarationText read_declaration_text(std::string_view text);

}  // namespace tilewright::runtime
