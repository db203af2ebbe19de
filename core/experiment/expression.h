#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>
#include "core/model/experiment.h"

namespace kl {

/// These throw Error, at the expression's location, for bad syntax or an unknown name. Integers are exact up
/// to 2^64.
Exact evaluate(const Expression& expression, const Values& values);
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
  Exact operator()() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kl
