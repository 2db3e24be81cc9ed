#include "runtime/step_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "planner/family.hpp"
#include "planner/isolate.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace tilewright::runtime {
namespace {

using expression::Edge;
using expression::Graph;
using expression::Kind;
using expression::UserFunction;
using expression::Vertex;
using support::Json;
using Place = support::Place<ValueError>;

/// By Kind.
constexpr std::array<std::string_view, 9> kind_names{"data",        "scalar",        "positions",
                                                     "elementwise", "gather",        "scatter",
                                                     "choice",      "concatenation", "core"};
constexpr size_t max_items = 1 << 16;
constexpr int64_t max_extent = int64_t{1} << 56;

/// Any bytes, as printable ASCII: the others, and '%', are written as in a URL.
std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '%') {
      text += c;
    } else {
      text += fmt::format("%{:02x}", static_cast<unsigned char>(c));
    }
  }
  return text;
}

std::string unescaped(const Place& place) {
  const std::string text = place.text();
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%' && at + 2 < text.size()) {
      std::from_chars(text.data() + at + 1, text.data() + at + 3, byte, 16);
      at += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

/// Texts may be longer than those of a profile.
Json parse(std::string_view text) {
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > support::max_nesting) throw ValueError("its values are nested too deep");
    return true;
  };
  Json json = Json::parse(text, is_shallow, false);
  if (json.is_discarded()) throw ValueError("it is not whole JSON");
  return json;
}

Json to_json(const Dims& dims) { return std::vector<int64_t>(dims.begin(), dims.end()); }

Dims read_dims(const Place& place, int64_t lowest) {
  Dims dims;
  for (const Place& each : place.items(max_rank)) dims.push_back(each.integer(lowest, max_extent));
  return dims;
}

/// Its shape is left out where that is the reader's.
Json to_json(const Edge& edge, const Shape& shape) {
  Json json{{"of", edge.vertex}};
  if (edge.layout.shape != shape) json["shape"] = to_json(edge.layout.shape);
  json["strides"] = to_json(edge.layout.strides);
  if (edge.layout.offset != 0) json["offset"] = edge.layout.offset;
  return json;
}

Edge read_edge(const Place& place, const Shape& shape, const Graph& graph) {
  const Edge edge{static_cast<int>(place["of"].integer(0, std::ssize(graph.vertices) - 1)),
                  {place.has("shape") ? read_dims(place["shape"], 1) : shape,
                   read_dims(place["strides"], -max_extent),
                   place.has("offset") ? place["offset"].integer(0, max_extent) : 0}};
  const core::Layout& layout = edge.layout;
  if (layout.strides.size() != layout.shape.size()) place.fail("each axis needs one stride");
  auto first = static_cast<double>(layout.offset);
  double last = first;
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    (layout.strides[axis] < 0 ? first : last) +=
        static_cast<double>(layout.strides[axis]) * static_cast<double>(layout.shape[axis] - 1);
  }
  if (first < 0 || last >= static_cast<double>(core::count(graph.vertices[edge.vertex].shape)))
    place.fail("the view reaches outside its array");
  return edge;
}

Json to_json(const UserFunction& function) {
  Json captures = Json::array();
  for (const auto& [name, is_vector] : function.captures)
    captures.push_back({{"name", name}, {"is_vector", is_vector}});
  return {{"parameters", function.parameters},
          {"captures", captures},
          {"body", escaped(function.body)}};
}

std::shared_ptr<const UserFunction> read_function(const Place& owner) {
  if (!owner.has("function")) return nullptr;
  const Place place = owner["function"];
  UserFunction function{{}, {}, unescaped(place["body"])};
  for (const Place& each : place["parameters"].items(max_items))
    function.parameters.push_back(each.text());
  for (const Place& each : place["captures"].items(max_items))
    function.captures.push_back({each["name"].text(), each["is_vector"].boolean()});
  return std::make_shared<const UserFunction>(std::move(function));
}

Json core_to_json(const Vertex& vertex) {
  const kernels::CoreDescription core = planner::matcher_of(vertex).describe().value();
  Json json{{"words", core.words}};
  if (core.function) json["function"] = to_json(*core.function);
  for (const auto& [name, value] : core.sizes) json["sizes"][name] = value;
  if (!vertex.siblings) return json;
  for (const auto& [dtype, shape] : vertex.siblings->results)
    json["results"].push_back({{"dtype", name_of(dtype)}, {"shape", to_json(shape)}});
  return json;
}

/// An operation with only its `core` and `siblings`.
expression::Operation read_core(const Place& place, const kernels::Template& tmpl) {
  kernels::CoreDescription description{{}, read_function(place)};
  for (const std::string& name : place["words"].keys())
    description.words[name] = place["words"][name].text();
  for (const std::string& name :
       place.has("sizes") ? place["sizes"].keys() : std::vector<std::string>())
    description.sizes.set(name, place["sizes"][name].integer(1, max_extent));
  expression::Operation operation;
  try {
    operation.core = tmpl.make_core(description);
  } catch (const std::exception&) {
    place.fail(fmt::format("this is no operation of {}", tmpl.name));
  }
  if (!place.has("results")) return operation;
  expression::Siblings siblings;
  for (const Place& each : place["results"].items(256))
    siblings.results.push_back({parse_dtype(each["dtype"].text()), read_dims(each["shape"], 1)});
  operation.siblings = std::make_shared<const expression::Siblings>(std::move(siblings));
  return operation;
}

Json to_json(const Vertex& vertex) {
  Json json{{"kind", kind_names.at(static_cast<size_t>(vertex.kind))},
            {"dtype", name_of(vertex.dtype)},
            {"shape", to_json(vertex.shape)}};
  if (vertex.op != expression::Op::cast) json["op"] = expression::operator_of(vertex.op).name;
  if (vertex.function) json["function"] = to_json(*vertex.function);
  if (vertex.result != 0) json["result"] = vertex.result;
  if (vertex.kind == Kind::gather || vertex.kind == Kind::scatter)
    json["indexed"] = {{"length", vertex.indexed.length}, {"stride", vertex.indexed.stride}};
  if (vertex.indexed.is_one_of_many) json["indexed"]["is_one_of_many"] = true;
  for (const Edge& operand : vertex.operands)
    json["operands"].push_back(to_json(operand, vertex.shape));
  return json;
}

Kind read_kind(const Place& place) {
  const auto* const found = std::ranges::find(kind_names, place.text());
  const auto kind = static_cast<Kind>(found - kind_names.begin());
  if (found == kind_names.end() || kind == Kind::concatenation) place.fail("the kind is unknown");
  return kind;
}

/// The vertex that comes next in `graph`.
Vertex read_vertex(const Place& place, const Graph& graph, const expression::Operation& core) {
  Vertex vertex{{.kind = read_kind(place["kind"]),
                 .dtype = parse_dtype(place["dtype"].text()),
                 .shape = read_dims(place["shape"], 1),
                 .function = read_function(place)}};
  core::check_shape(vertex.shape, vertex.dtype);
  if (!vertex.is_pending()) return vertex;
  for (const Place& each : place["operands"].items(255))
    vertex.operands.push_back(read_edge(each, vertex.shape, graph));
  vertex.arity = static_cast<std::uint8_t>(vertex.operands.size());
  if (place.has("op")) vertex.op = expression::find_operator(place["op"].text()).op;
  if (vertex.arity == 0 || (vertex.kind == Kind::elementwise && !vertex.function &&
                            vertex.arity != expression::operator_of(vertex.op).arity))
    place["operands"].fail("the operation takes another number of operands");
  if (place.has("indexed")) {
    vertex.indexed = {place["indexed"]["length"].integer(0, max_extent),
                      place["indexed"]["stride"].integer(-max_extent, max_extent),
                      place["indexed"].has("is_one_of_many")};
  }
  if (vertex.kind != Kind::core) return vertex;
  if (!core.core) place.fail(R"(the step has no "core")");
  vertex.core = core.core;
  vertex.siblings = core.siblings;
  if (core.siblings && place.has("result"))
    vertex.result = place["result"].integer(0, std::ssize(core.siblings->results) - 1);
  return vertex;
}

std::string checksum_of(const kernels::DeclarationText& text) {
  std::string all = text.json;
  for (const auto& [name, bytes] : text.files) all.append(name).append(bytes);
  return support::fingerprint(all);
}

}  // namespace

std::string write_step(const Graph& graph, std::span<const uint64_t> scalars) {
  Json json{{"vertices", Json::array()}};
  for (const Vertex& vertex : graph.vertices) {
    Json written = to_json(vertex);
    if (vertex.kind == Kind::scalar && !scalars.empty()) {
      written["bits"] = fmt::format("{:x}", scalars.front());
      scalars = scalars.subspan(1);
    }
    if (vertex.kind == Kind::core) {
      // The step's is the first. A chain has others too.
      const Json core = core_to_json(vertex);
      if (!json.contains("core")) json["core"] = core;
      if (json["core"] != core) written["core"] = core;
    }
    json["vertices"].push_back(std::move(written));
  }
  for (const expression::Store& store : graph.stores) {
    json["stores"].push_back({{"vertex", store.vertex},
                              {"to", to_json(store.target, graph.vertices[store.vertex].shape)}});
  }
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

StepGraph read_step(std::string_view text, const kernels::Template& tmpl) {
  const Json json = parse(text);
  const std::string source = "its graph";
  const Place top(json, source);
  const expression::Operation core =
      top.has("core") ? read_core(top["core"], tmpl) : expression::Operation{};
  StepGraph step;
  Graph& graph = step.graph;
  for (const Place& place : top["vertices"].items(max_items)) {
    graph.vertices.push_back(
        read_vertex(place, graph, place.has("core") ? read_core(place["core"], tmpl) : core));
    const std::string digits = place.has("bits") ? place["bits"].text() : "0";
    std::from_chars(digits.data(), digits.data() + digits.size(), step.bits.emplace_back(), 16);
  }
  for (const Place& place : top["stores"].items(256)) {
    const auto vertex =
        static_cast<int>(place["vertex"].integer(0, std::ssize(graph.vertices) - 1));
    const Edge target = read_edge(place["to"], graph.vertices[vertex].shape, graph);
    if (!graph.vertices[vertex].is_pending() || graph.vertices[target.vertex].kind != Kind::data)
      place.fail("a store must go from an operation to data");
    graph.stores.push_back({vertex, target, planner::is_whole_buffer(target.layout)});
  }
  return step;
}

std::string write_declaration(const kernels::DeclarationText& text) {
  Json files = Json::array();
  for (const auto& [name, bytes] : text.files)
    files.push_back({{"name", escaped(name)}, {"bytes", escaped(bytes)}});
  return Json{{"origin", escaped(text.origin)},
              {"json", escaped(text.json)},
              {"files", files},
              {"checksum", checksum_of(text)}}
      .dump();
}

kernels::DeclarationText read_declaration_text(std::string_view text) {
  const Json json = parse(text);
  const std::string source = "its declaration";
  const Place top(json, source);
  kernels::DeclarationText read{unescaped(top["origin"]), unescaped(top["json"])};
  for (const Place& file : top["files"].items(max_items))
    read.files[unescaped(file["name"])] = unescaped(file["bytes"]);
  if (checksum_of(read) != top["checksum"].text())
    throw ValueError("it is damaged: it does not have its checksum");
  return read;
}

}  // namespace tilewright::runtime
