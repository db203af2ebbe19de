#include "core/experiment/expression.h"

#include <muParser.h>

#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include "core/experiment/arithmetic.h"
#include "core/support/limits.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

[[noreturn]] void fail(const Expression& expression, const std::string& message) {
  throw Error(expression.location, expression.key, message);
}

/// One that a double holds.
std::optional<double> as_literal(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_read = error == std::errc{} && end == text.data() + text.size();
  return is_read && !(std::abs(value) >= largest_safe_integer && std::abs(value) <= 0x1p64)
             ? std::optional(value)
             : std::nullopt;
}

void check_form(const Expression& expression) {
  const std::string& text = expression.text;
  if (text.size() > limits::expression_length) {
    fail(expression, "the expression is longer than the limit of " +
                         std::to_string(limits::expression_length) + " characters");
  }
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += (text[i] == '(') - (text[i] == ')');
    if (depth > limits::nesting)
      fail(expression, "brackets are nested deeper than the limit of " + std::to_string(limits::nesting));
    if (text[i] == ',' && depth == 0) {
      fail(expression,
           "'" + text + "' has a comma; write numbers with a decimal point and no thousands separator");
    }
    if (static_cast<unsigned char>(text[i]) > '~' || text[i] == '"') {
      fail(expression, "'" + valid_utf8(text) + "' has a character that is no part of arithmetic");
    }
    if (text[i] == '=' && text[i + 1] != '=' && (i == 0 || !contains("=!<>", text.substr(i - 1, 1)))) {
      fail(expression, "'" + text + "' has a single '='; compare with '=='");
    }
  }
}

/// Sweeps evaluate the same few expressions many thousands of times.
Formula& compiled(const Expression& expression) {
  thread_local std::map<std::string, Formula> cache;
  constexpr std::size_t most_cached = 500;
  if (cache.size() > most_cached) cache.clear();
  return cache.try_emplace(expression.text, expression).first->second;
}

}  // namespace

struct Formula::State {
  mu::Parser parser;
  std::map<std::string, double> variables;
};

Formula::Formula(const Expression& expression) : state_(std::make_unique<State>()) {
  check_form(expression);
  try {
    define_arithmetic(state_->parser);
    state_->parser.SetVarFactory(
        [](const char* name, void* state) { return &static_cast<State*>(state)->variables[name]; },
        state_.get());
    state_->parser.SetExpr(expression.text);
    state_->parser.Eval();
  } catch (const mu::ParserError& error) {
    fail(expression, "cannot read the expression '" + expression.text + "': " + error.GetMsg());
  }
  for (const std::string& name : names()) {
    if (!is_identifier(name)) fail(expression, "cannot read the number '" + name + "'");
  }
}

Formula::~Formula() = default;

std::vector<std::string> Formula::names() const {
  std::vector<std::string> names;
  names.reserve(state_->variables.size());
  for (const auto& [name, value] : state_->variables) names.push_back(name);
  return names;
}

double* Formula::variable(const std::string& name) {
  const auto found = state_->variables.find(name);
  return found != state_->variables.end() ? &found->second : nullptr;
}

void Formula::assign(const Expression& expression, const Values& values) {
  for (auto& [name, variable] : state_->variables) {
    const std::optional<Exact> value = find_exact(values, name);
    if (!value) {
      std::vector<std::string> known;
      for (const auto& entry : values) known.push_back(entry.first);
      fail(expression, "unknown name '" + name + "'" + suggestion(name, known));
    }
    variable = to_operand(*value);
  }
}

Exact Formula::operator()() const {
  const OperandScope scope;
  return from_operand(state_->parser.Eval());
}

Exact evaluate(const Expression& expression, const Values& values) {
  if (const auto literal = as_literal(expression.text)) return *literal;
  if (const auto value = find_exact(values, expression.text)) return *value;
  Formula& formula = compiled(expression);
  const OperandScope scope;
  formula.assign(expression, values);
  return formula();
}

std::uint64_t evaluate_size(const Expression& expression, const Values& values, std::uint64_t minimum) {
  const Exact value = evaluate(expression, values);
  if (value >= static_cast<double>(minimum) && value <= 0x1p53 && value == std::floor(value)) {
    return static_cast<std::uint64_t>(value);
  }
  Values used;
  for (const std::string& name : names_in(expression)) used.emplace_back(name, *find_exact(values, name));
  std::string found = "'" + expression.text + "'";
  if (!as_literal(expression.text))
    found += " is " + format_exact(value) + (used.empty() ? "" : " for " + to_string(used)) + ", which";
  fail(expression,
       found + (value > 0x1p53 ? " is too large for a size"
                               : " is not a whole number of at least " + std::to_string(minimum)));
}

std::vector<std::string> names_in(const Expression& expression) {
  if (expression.empty() || as_literal(expression.text)) return {};
  if (is_identifier(expression.text) && !expression.text.starts_with('_')) return {expression.text};
  return compiled(expression).names();
}

}  // namespace kl
