#include "core/experiment/expression.h"

#include <muParser.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <numbers>
#include <ranges>

#include "core/data/pattern.h"
#include "core/model/scalar_types.h"
#include "core/support/limits.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

[[noreturn]] void fail(const Expression& expression, const std::string& message) {
  throw Error(expression.location, expression.key, message);
}

std::optional<double> as_literal(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

int read_hexadecimal(const char* text, int* position, double* value) {
  if (text[0] != '0' || text[1] != 'x') return 0;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text + 2, text + std::strlen(text), number, 16);
  if (error != std::errc{}) return 0;
  *position += static_cast<int>(end - text);
  *value = static_cast<double>(number);
  return 1;
}

std::int64_t bits(double value) {
  return convert<std::int64_t>(value);
}

void define_language(mu::Parser& parser) {
  // The optimiser folds && and || on truncated operands.
  parser.EnableOptimizer(false);
  parser.AddValIdent(read_hexadecimal);
  parser.DefineConst("_pi", std::numbers::pi);
  // "n % wg == 0" must hold for a local size of "auto", which is 0.
  parser.DefineOprt("%", +[](double a, double b) { return b == 0 ? 0 : std::fmod(a, b); }, mu::prMUL_DIV);
  parser.DefineInfixOprt("!", +[](double a) { return a == 0 ? 1.0 : 0.0; });
  parser.ClearFun();
  const std::map<std::string, double (*)(double)> unary{
      {"abs", std::fabs},
      {"floor", std::floor},
      {"ceil", std::ceil},
      {"round", std::round},
      {"sqrt", std::sqrt},
      {"exp", std::exp},
      {"log", std::log},
      {"log2", std::log2},
      {"log10", std::log10},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tan", std::tan},
      {"hash", [](double i) { return random_fraction(0, bits(i)); }}};
  const std::map<std::string, double (*)(double, double)> binary{
      {"atan2", std::atan2},
      {"pow", std::pow},
      {"div", [](double a, double b) { return std::floor(a / b); }},
      {"ceil_div", [](double a, double b) { return std::ceil(a / b); }},
      // A local size of "auto" is 0, and asks for no rounding.
      {"round_up", [](double a, double b) { return b == 0 ? a : std::ceil(a / b) * b; }},
      {"bit_and", [](double a, double b) { return static_cast<double>(bits(a) & bits(b)); }},
      {"bit_or", [](double a, double b) { return static_cast<double>(bits(a) | bits(b)); }},
      {"bit_xor", [](double a, double b) { return static_cast<double>(bits(a) ^ bits(b)); }}};
  for (const auto& [name, function] : unary) parser.DefineFun(name, function);
  for (const auto& [name, function] : binary) parser.DefineFun(name, function);
  parser.DefineFun("min", mu::MathImpl<double>::Min);
  parser.DefineFun("max", mu::MathImpl<double>::Max);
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
    define_language(state_->parser);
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
    const std::optional<double> value = find_value(values, name);
    if (!value) {
      std::vector<std::string> known;
      for (const auto& entry : values) known.push_back(entry.first);
      fail(expression, "unknown name '" + name + "'" + suggestion(name, known));
    }
    variable = *value;
  }
}

double Formula::operator()() const {
  return state_->parser.Eval();
}

double evaluate(const Expression& expression, const Values& values) {
  if (const auto literal = as_literal(expression.text)) return *literal;
  if (const auto value = find_value(values, expression.text)) return *value;
  Formula& formula = compiled(expression);
  formula.assign(expression, values);
  return formula();
}

std::uint64_t evaluate_size(const Expression& expression, const Values& values, std::uint64_t minimum) {
  const double value = evaluate(expression, values);
  if (value >= static_cast<double>(minimum) && value <= 0x1p53 && value == std::floor(value)) {
    return static_cast<std::uint64_t>(value);
  }
  Values used;
  for (const std::string& name : names_in(expression)) used.emplace_back(name, *find_value(values, name));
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
