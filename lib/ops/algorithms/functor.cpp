#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "codegen/tokens.hpp"
#include "core/element.hpp"
#include "ops/algorithms/recipe.hpp"
#include "runtime/internals.hpp"

namespace tilewright {

using detail::Internals;

namespace {

using expression::Op;

constexpr const char* plus_body = "return a + b;";
constexpr const char* multiplies_body = "return a * b;";
constexpr const char* maximum_body = "return a < b ? b : a;";
constexpr const char* minimum_body = "return b < a ? b : a;";
constexpr const char* less_body = "return a < b;";
constexpr const char* greater_body = "return a > b;";

std::optional<Op> operator_of(const expression::UserFunction& function) {
  const auto& [parameters, captures, body] = function;
  if (!captures.empty() || parameters != std::vector<std::string>{"a", "b"}) return std::nullopt;
  if (body == plus_body) return Op::add;
  if (body == multiplies_body) return Op::multiply;
  if (body == maximum_body) return Op::maximum;
  if (body == minimum_body) return Op::minimum;
  if (body == less_body) return Op::less;
  if (body == greater_body) return Op::greater;
  return std::nullopt;
}

void check_names(const Functor::Captures& captures, std::vector<std::string> names) {
  for (const auto& capture : captures) names.push_back(capture.first);
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!codegen::is_identifier(name))
      throw ValueError(fmt::format("functor: '{}' is not a name in C", name));
    if (!seen.insert(name).second)
      throw ValueError(fmt::format("functor: the name '{}' is given twice", name));
  }
}

void check_body(const std::string& body) {
  if (body.size() > Functor::max_body_bytes) {
    throw ValueError(fmt::format("functor: a body of {} bytes exceeds the limit of {}", body.size(),
                                 Functor::max_body_bytes));
  }
  if (body.find('\0') != std::string::npos)
    throw ValueError("functor: the body holds a null character");
}

/// Puts `number` in the place of each `vector.size()`, and keeps the lines. Says if there was any.
bool replace_size_calls(std::string& body, const std::string& vector, const std::string& number) {
  const std::array<std::string_view, 5> call{vector, ".", "size", "(", ")"};
  const auto is = [](const codegen::Token& token, std::string_view text) {
    return token.text == text;
  };
  std::vector<codegen::Token> tokens = codegen::tokenize(body);
  bool is_found = false;
  for (auto at = tokens.begin();
       (at = std::search(at, tokens.end(), call.begin(), call.end(), is)) != tokens.end();) {
    std::for_each_n(at, call.size(), [](codegen::Token& token) { token.text.clear(); });
    at->text = number + " ";
    is_found = true;
  }
  body.clear();
  for (const codegen::Token& token : tokens) body.append(token.lead).append(token.text);
  return is_found;
}

Functor unary(const char* body) { return {{}, {"x"}, body}; }
Functor binary(const char* body) { return {{}, {"a", "b"}, body}; }

}  // namespace

Scalar detail::with_c_type(const Scalar& value) {
  DType dtype = core::natural_dtype(value);
  if (!value.dtype() && is_integer(dtype))
    dtype = core::fits(value, int32) ? int32 : core::fits(value, int64) ? int64 : uint64;
  return std::visit([&](auto number) { return Scalar(number, dtype); }, value.value());
}

void detail::check_arity(const Functor& functor, size_t arity, std::string_view operation) {
  const size_t own = Internals::state(functor).function->parameters.size();
  if (own == arity) return;
  throw ValueError(fmt::format("{}: the functor must have {} parameter{}, not {}", operation, arity,
                               arity == 1 ? "" : "s", own));
}

Functor::Functor(const Captures& captures, const std::vector<std::string>& parameters,
                 const std::string& body) {
  if (captures.size() > max_captures) {
    throw ValueError(
        fmt::format("functor: {} captures exceed the limit of {}", captures.size(), max_captures));
  }
  check_names(captures, parameters);
  check_body(body);

  expression::UserFunction function{parameters, {}, body};
  detail::FunctorState state;
  for (const auto& [name, value] : captures) {
    const auto* const vector = std::get_if<Vector>(&value);
    function.captures.push_back({name, vector != nullptr});
    if (vector == nullptr) {
      state.captures.emplace_back(detail::with_c_type(std::get<Scalar>(value)));
      continue;
    }
    if (!vector->size())
      throw ValueError(fmt::format("functor: the captured vector '{}' has no length", name));
    state.captures.emplace_back(*vector);
    state.weight += Internals::state(*vector).weight;
    if (!state.context) state.context = Internals::state(*vector).context;
    // The length is one more number, so that a new one compiles nothing.
    if (const std::string size = fmt::format("tw_size_of_{}", name);
        replace_size_calls(function.body, name, size)) {
      function.captures.push_back({size, false});
      state.captures.emplace_back(Scalar(*vector->size(), uint64));
    }
  }
  state.op = operator_of(function);
  state.function = std::make_shared<const expression::UserFunction>(std::move(function));
  state_ = std::make_shared<const detail::FunctorState>(std::move(state));
}

Functor functors::identity() { return unary("return x;"); }
Functor functors::negate() { return unary("return -x;"); }
Functor functors::plus() { return binary(plus_body); }
Functor functors::minus() { return binary("return a - b;"); }
Functor functors::multiplies() { return binary(multiplies_body); }
Functor functors::divides() { return binary("return a / b;"); }
Functor functors::modulus() { return binary("return a % b;"); }
Functor functors::maximum() { return binary(maximum_body); }
Functor functors::minimum() { return binary(minimum_body); }
Functor functors::equal_to() { return binary("return a == b;"); }
Functor functors::not_equal_to() { return binary("return a != b;"); }
Functor functors::greater() { return binary(greater_body); }
Functor functors::less() { return binary(less_body); }
Functor functors::greater_equal() { return binary("return a >= b;"); }
Functor functors::less_equal() { return binary("return a <= b;"); }

}  // namespace tilewright
