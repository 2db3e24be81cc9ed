// A template that is declared in JSON, as data. docs/templates.md describes the file, and
// templates/declared makes a Template of it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <tilewright/scalar.hpp>

#include "kernel/exercise.hpp"
#include "kernel/integer_expression.hpp"
#include "kernel/variant.hpp"

namespace tilewright::kernels {

using Extents = std::vector<IntegerExpression>;

/// The largest number in a declaration, and the most elements of an array: what a profile can hold.
constexpr int64_t max_integer = int64_t{1} << 50;

struct DeclaredArgument {
  enum Kind { input, inout, output, workspace, local, scalar };

  std::string name;
  Kind kind = input;
  /// If none, the call's.
  std::optional<DType> dtype{};
  Extents shape{};
  /// For a scalar that the caller does not give.
  std::optional<IntegerExpression> value{};
  /// For tuning: what the caller would give for a scalar, and the elements of an array.
  std::optional<Scalar> example{};
  Filling filling{};
  /// Whether it holds values as a fused kernel computes with them: float32 for a 16-bit call.
  bool is_widened = false;

  DType dtype_in(DType call) const {
    return dtype.value_or(is_widened && is_floating(call) && size_of(call) == 2 ? float32 : call);
  }
  bool is_read() const { return kind == input || kind == inout; }
  bool is_result() const { return kind == inout || kind == output; }
  bool is_given_scalar() const { return kind == scalar && !value; }
};

struct DeclaredLaunch {
  std::string kernel;
  /// One to three of each.
  Extents items;
  Extents group;
  /// Places among the declaration's arguments.
  std::vector<size_t> arguments;
};

struct DeclaredConstraint {
  IntegerExpression holds;
  std::string reason;
};

struct DeclaredParameter : Parameter {
  /// Whether an override or a profile may give it values that are not searched.
  bool has_range = false;
};

struct DeclaredVariant {
  std::string name;
  /// How errors that concern it start.
  std::string where;
  /// Its files, each after a `#line` that names it.
  std::string source{};
  std::vector<DeclaredParameter> parameters{};
  /// Those that are computed, beside the parameters.
  std::map<std::string, IntegerExpression> macros{};
  std::vector<DeclaredConstraint> constraints{};
  /// What the kernels themselves declare, beside their `local` arguments.
  std::optional<IntegerExpression> local_bytes{};
  std::vector<DeclaredLaunch> launches{};
};

/// All that a declaration is read from, so that another process can read it again with no file.
struct DeclarationText {
  /// What errors call it.
  std::string origin;
  std::string json;
  /// The bytes of each file that it names.
  std::map<std::string, std::string> files{};
};

struct Declaration {
  DeclarationText text;
  /// Equal for equal texts, wherever they came from.
  std::string identity{};

  std::string name{};
  std::vector<std::string> sizes{};
  std::vector<DType> dtypes{};
  std::vector<DeclaredArgument> arguments{};
  std::vector<Sizes> shapes{};
  bool is_fused = false;
  std::vector<DeclaredVariant> variants{};
  std::optional<DeclaredVariant> reference{};
  std::optional<double> tolerance{};

  /// Whether the expression names a size.
  bool depends_on_sizes(const IntegerExpression& expression) const;
};

/// Gives a file's bytes by the name that the declaration has for it, or throws Error.
using FileReader = std::function<std::string(const std::string&)>;

/// What expressions may ask of the device, such as "device.is_cpu".
std::vector<std::string> device_property_names();

// These throw ValueError, with the file, the place and the cause.

Declaration parse_declaration(std::string origin, std::string json, FileReader read_file);
/// Every file that it names must be among the text's.
Declaration parse_declaration(const DeclarationText& text);
/// The files that it names are found from its folder.
Declaration read_declaration(const std::filesystem::path& path);

/// The value of an expression that names only sizes.
int64_t evaluate(const IntegerExpression& expression, const Sizes& sizes);
/// The value of any expression of the setting's variant.
int64_t evaluate(const IntegerExpression& expression, const Setting& setting);
/// The shape of an input or a result. Every extent is at least 1.
Shape shape_of(const DeclaredArgument& argument, const Sizes& sizes);

}  // namespace tilewright::kernels
