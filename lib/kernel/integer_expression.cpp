#include "kernel/integer_expression.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "support/checked.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace tilewright::kernels {
namespace {

/// A cause, before its place is known.
struct UnplacedError : ValueError {
  using ValueError::ValueError;
};

int64_t fitting(std::optional<int64_t> value) {
  if (!value) throw UnplacedError("an overflow of 64 bits");
  return *value;
}

/// It has the sign of `b`.
int64_t floor_modulo(int64_t a, int64_t b) {
  if (b == 0) throw UnplacedError("a division by zero");
  const int64_t rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

int64_t floor_divide(int64_t a, int64_t b) {
  const bool is_exact = floor_modulo(a, b) == 0;
  if (b == -1) return fitting(checked_difference(0, a));
  return a / b - (!is_exact && (a < 0) != (b < 0) ? 1 : 0);
}

int64_t ceil_divide(int64_t a, int64_t b) {
  return floor_divide(a, b) + (floor_modulo(a, b) != 0 ? 1 : 0);
}

int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) throw UnplacedError("a negative exponent");
  int64_t result = 1;
  // Past 64, all but -1, 0 and 1 have overflowed, and for those only the parity counts.
  for (int64_t left = std::min(exponent, 64 + exponent % 2); left > 0; --left)
    result = fitting(checked_product(result, base));
  return result;
}

int64_t shift_right(int64_t a, int64_t count) {
  if (count < 0) throw UnplacedError("a negative shift");
  return a >> std::min<int64_t>(count, 63);
}

int64_t shift_left(int64_t a, int64_t count) {
  if (count < 0) throw UnplacedError("a negative shift");
  for (int64_t left = std::min<int64_t>(count, 64); left > 0; --left)
    a = fitting(checked_sum(a, a));
  return a;
}

/// From the loosest binding to the tightest.
enum Level { comparison, bit_or, bit_xor, bit_and, shift, sum, product, unary, exponent, call };

struct Operator {
  std::string_view spelling;
  Level level;
  int64_t (*apply)(int64_t, int64_t);
};

constexpr std::array<Operator, 20> operators{{
    {"==", comparison, [](int64_t a, int64_t b) -> int64_t { return a == b; }},
    {"!=", comparison, [](int64_t a, int64_t b) -> int64_t { return a != b; }},
    {"<=", comparison, [](int64_t a, int64_t b) -> int64_t { return a <= b; }},
    {">=", comparison, [](int64_t a, int64_t b) -> int64_t { return a >= b; }},
    {"<", comparison, [](int64_t a, int64_t b) -> int64_t { return a < b; }},
    {">", comparison, [](int64_t a, int64_t b) -> int64_t { return a > b; }},
    {"|", bit_or, [](int64_t a, int64_t b) { return a | b; }},
    {"^", bit_xor, [](int64_t a, int64_t b) { return a ^ b; }},
    {"&", bit_and, [](int64_t a, int64_t b) { return a & b; }},
    {"<<", shift, shift_left},
    {">>", shift, shift_right},
    {"+", sum, [](int64_t a, int64_t b) { return fitting(checked_sum(a, b)); }},
    {"-", sum, [](int64_t a, int64_t b) { return fitting(checked_difference(a, b)); }},
    {"*", product, [](int64_t a, int64_t b) { return fitting(checked_product(a, b)); }},
    {"//", product, floor_divide},
    {"%", product, floor_modulo},
    {"**", exponent, power},
    {"min", call, [](int64_t a, int64_t b) { return std::min(a, b); }},
    {"max", call, [](int64_t a, int64_t b) { return std::max(a, b); }},
    {"ceil_div", call, ceil_divide},
}};

const Operator* find_operator(std::string_view spelling, Level level) {
  const auto* found = std::ranges::find(operators, spelling, &Operator::spelling);
  return found != operators.end() && found->level == level ? found : nullptr;
}

struct Term {
  /// A `fold` combines its operands from the left. A `chain` compares each with the next. A
  /// `choice` has the operands of `a if b else c`.
  enum Kind { number, name, fold, chain, all, any, choice };

  Kind kind = number;
  /// For a name, its place among the names.
  int64_t value = 0;
  std::vector<Term> operands{};
  /// In a fold or a chain, what joins it to the operand before.
  const Operator* joined_by = nullptr;
};

Term joined(Term left, const Operator* by, Term right) {
  right.joined_by = by;
  Term both{Term::fold};
  both.operands.push_back(std::move(left));
  both.operands.push_back(std::move(right));
  return both;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_name(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Characters beyond ASCII count, so that an error shows them whole.
bool is_in_word(char c) { return is_in_name(c) || c == '.' || (c & 0x80) != 0; }

/// Stops soon after the text has grown too long.
std::string written_out(std::string_view text, const IntegerExpression::Definitions& definitions) {
  std::string result;
  while (!text.empty() && result.size() <= IntegerExpression::max_length) {
    const size_t length = std::ranges::find_if_not(text, is_in_word) - text.begin();
    const std::string_view word = text.substr(0, std::max<size_t>(length, 1));
    const auto found = definitions.find(word);
    result += found != definitions.end() ? fmt::format("({})", found->second) : std::string(word);
    text.remove_prefix(word.size());
  }
  return result;
}

class Parser {
 public:
  Parser(std::string_view text, std::vector<std::string>& names) : rest_(text), names_(names) {
    advance();
  }

  Term whole() {
    Term term = choice();
    if (!token_.empty()) refuse("an operator");
    return term;
  }

 private:
  void advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    size_t length = std::ranges::find_if_not(rest_, is_in_word) - rest_.begin();
    if (length == 0) {
      length = std::ranges::count(operators, rest_.substr(0, 2), &Operator::spelling) > 0 ? 2 : 1;
    }
    token_ = rest_.substr(0, length);
    rest_.remove_prefix(token_.size());
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("'{}'", token));
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    if (token_ == "/") throw UnplacedError("'/' where an integer needs '//' or ceil_div");
    throw UnplacedError(fmt::format("{} where {} should be",
                                    token_.empty() ? "the end" : fmt::format("'{}'", token_),
                                    expected));
  }

  template <class Parse>
  Term nested(const Parse& parse) {
    if (++depth_ > IntegerExpression::max_nesting)
      throw UnplacedError(fmt::format("nesting more than {} deep", IntegerExpression::max_nesting));
    Term term = parse();
    --depth_;
    return term;
  }

  Term inner() {
    return nested([&] { return choice(); });
  }

  Term choice() {
    Term first = disjunction();
    if (!accept("if")) return first;
    Term term{Term::choice};
    term.operands.push_back(std::move(first));
    term.operands.push_back(disjunction());
    expect("else");
    term.operands.push_back(inner());
    return term;
  }

  template <class Parse>
  Term list(Term::Kind kind, std::string_view separator, const Parse& parse) {
    Term term{kind};
    do {
      term.operands.push_back(parse());
    } while (accept(separator));
    return term;
  }

  static Term simplest(Term term) {
    return term.operands.size() == 1 ? std::move(term.operands.front()) : std::move(term);
  }

  Term disjunction() {
    const auto conjunction = [&] {
      return simplest(list(Term::all, "and", [&] { return negation(); }));
    };
    return simplest(list(Term::any, "or", conjunction));
  }

  Term negation() {
    if (!accept("not")) return binary(comparison);
    return joined({}, find_operator("==", comparison), nested([&] { return negation(); }));
  }

  Term binary(Level level) {
    if (level == unary) return signed_power();
    const auto tighter = static_cast<Level>(level + 1);
    Term term{level == comparison ? Term::chain : Term::fold};
    term.operands.push_back(binary(tighter));
    while (const Operator* by = find_operator(token_, level)) {
      advance();
      term.operands.emplace_back(binary(tighter)).joined_by = by;
    }
    return simplest(std::move(term));
  }

  Term signed_power() {
    const auto rest = [&] {
      advance();
      return nested([&] { return signed_power(); });
    };
    if (const Operator* sign = find_operator(token_, sum)) return joined({}, sign, rest());
    Term base = atom();
    const Operator* raise = find_operator(token_, exponent);
    return raise != nullptr ? joined(std::move(base), raise, rest()) : std::move(base);
  }

  Term atom() {
    if (accept("(")) {
      Term term = inner();
      expect(")");
      return term;
    }
    if (accept("True")) return {Term::number, 1};
    if (accept("False")) return {Term::number, 0};
    const std::string_view word = token_;
    if (!word.empty() && is_digit(word.front())) return number();
    if (!std::ranges::all_of(support::split(word, '.'), is_name)) refuse("a value");
    advance();
    if (accept("(")) return called(word);
    const auto known = std::ranges::find(names_, word) - names_.begin();
    if (known == std::ssize(names_)) names_.emplace_back(word);
    return {Term::name, known};
  }

  Term number() {
    const std::optional<int64_t> value = support::parse_integer(token_);
    if (!value || (token_.front() == '0' && *value != 0))
      throw UnplacedError(fmt::format("'{}', which is no decimal integer of 64 bits", token_));
    advance();
    return {Term::number, *value};
  }

  Term called(std::string_view name) {
    const Operator* function = find_operator(name, call);
    if (function == nullptr)
      throw UnplacedError(
          fmt::format("the unknown function '{}'; there are min, max and ceil_div", name));
    Term term = list(Term::fold, ",", [&] { return inner(); });
    expect(")");
    const size_t count = term.operands.size();
    if (count < 2 || (count > 2 && name == "ceil_div"))
      throw UnplacedError(fmt::format("a call of {} with {} values", name, count));
    for (Term& operand : term.operands) operand.joined_by = function;
    return term;
  }

  std::string_view rest_;
  std::string_view token_;
  std::vector<std::string>& names_;
  int depth_ = 0;
};

struct Evaluator {
  const std::vector<std::string>& names;
  const IntegerExpression::Scope& scope;

  int64_t operator()(const Term& term) const {
    if (term.kind == Term::number) return term.value;
    if (term.kind == Term::name) return scope(names[term.value]);
    if (term.kind == Term::choice)
      return (*this)(term.operands[(*this)(term.operands[1]) != 0 ? 0 : 2]);
    int64_t value = (*this)(term.operands.front());
    for (const Term& next : std::span(term.operands).subspan(1)) {
      if (term.kind == (value == 0 ? Term::all : Term::any)) return value;
      const int64_t right = (*this)(next);
      if (term.kind == Term::chain && next.joined_by->apply(value, right) == 0) return 0;
      value = term.kind == Term::fold ? next.joined_by->apply(value, right) : right;
    }
    return term.kind == Term::chain ? 1 : value;
  }
};

bool is_polynomial_term(const Term& term) {
  const auto is_ring_operation = [](const Term& next) {
    return next.joined_by->level == sum || next.joined_by->spelling == "*";
  };
  if (term.kind != Term::fold) return term.operands.empty();
  return std::ranges::all_of(term.operands, is_polynomial_term) &&
         std::ranges::all_of(std::span(term.operands).subspan(1), is_ring_operation);
}

}  // namespace

struct IntegerExpression::Tree {
  std::string text;
  std::string where;
  std::vector<std::string> names{};
  Term root{};
};

IntegerExpression::IntegerExpression(std::string text, std::string where,
                                     const Definitions& definitions) {
  if (!definitions.empty()) text = written_out(text, definitions);
  const auto tree = std::make_shared<Tree>(Tree{std::move(text), std::move(where)});
  tree_ = tree;
  if (tree->text.size() > max_length) fail(fmt::format("has more than {} bytes", max_length));
  try {
    tree->root = Parser(tree->text, tree->names).whole();
  } catch (const UnplacedError& fault) {
    fail(fmt::format("has {}", fault.what()));
  }
}

int64_t IntegerExpression::evaluate(const Scope& scope) const {
  try {
    return Evaluator{tree_->names, scope}(tree_->root);
  } catch (const UnplacedError& fault) {
    std::vector<std::string> values;
    for (const std::string& name : names())
      values.push_back(fmt::format("{} = {}", name, scope(name)));
    fail(fmt::format("meets {}{}{}", fault.what(), values.empty() ? "" : " with ",
                     fmt::join(values, ", ")));
  }
}

const std::string& IntegerExpression::text() const { return tree_->text; }
const std::vector<std::string>& IntegerExpression::names() const { return tree_->names; }
bool IntegerExpression::is_polynomial() const { return is_polynomial_term(tree_->root); }

void IntegerExpression::fail(std::string_view cause) const {
  constexpr size_t shown = 80;
  throw ValueError(
      support::printable(fmt::format("{}: \"{}{}\" {}", tree_->where, text().substr(0, shown),
                                     text().size() > shown ? "..." : "", cause)));
}

bool is_name(std::string_view text) {
  constexpr std::array<std::string_view, 7> keywords{"and",  "or",   "not",  "if",
                                                     "else", "True", "False"};
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_in_name) &&
         std::ranges::count(keywords, text) == 0;
}

}  // namespace tilewright::kernels
