#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/support/error.h"

namespace kl {

/// Parameters' values, in the experiment's order.
using Values = std::vector<std::pair<std::string, double>>;

std::optional<double> find_value(const Values& values, std::string_view name);
/// "n=4096 wg=64".
std::string to_string(const Values& values);

/// Arithmetic over parameters (docs/experiments.md), with where it was written, for messages.
struct Expression {
  std::string text;
  Location location;
  std::string key;

  bool empty() const { return text.empty(); }
};

/// These throw Error, at the expression's location, for bad syntax or an unknown name.
double evaluate(const Expression& expression, const Values& values);
/// Also throws unless the result is a whole number from `minimum` to 2^53.
std::uint64_t evaluate_size(const Expression& expression, const Values& values, std::uint64_t minimum = 1);
/// The parameters that it mentions.
std::vector<std::string> names_in(const Expression& expression);

/// An expression made ready to be evaluated many times.
class Formula {
public:
  explicit Formula(const Expression& expression);
  ~Formula();

  std::vector<std::string> names() const;
  /// Where to put a name's value before evaluating; null when the expression does not use it.
  double* variable(const std::string& name);
  /// Sets every variable, or throws Error at `expression` for one that `values` lacks.
  void assign(const Expression& expression, const Values& values);
  double operator()() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kl
