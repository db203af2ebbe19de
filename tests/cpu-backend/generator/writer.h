#pragma once

#include <random>
#include <set>
#include <string>

#include "tests/cpu-backend/generator/themes.h"

namespace kl::test {

struct IntegerType {
  const char* name = "uint";
  const char* arithmetic = "uint";  ///< the unsigned type in which it is computed
  const char* variable = "v0";
};

/// What may be written at some place in a kernel.
struct Place {
  int nesting = 3;  ///< levels of statements left
  int depth = 2;    ///< levels of expressions left
  IntegerType type;
  bool together = false;  ///< all the work-items of a group get here, or none
  bool uniform = false;   ///< the expression must be the same throughout a group
  bool in_function = false;
  bool may_return = false;  ///< no barrier lies ahead
  enum { no_loop, free_loop, collective_loop } loop = no_loop;
  std::vector<std::string> counters, uniform_counters;
};

/// What holds for a whole kernel.
struct Style {
  std::vector<const grammar::Theme*> themes;
  bool uses_groups = false;
  bool is_rich = false;
};

/// Expands the grammar's patterns into source text.
class Writer {
public:
  Writer(std::mt19937_64& random, Style style, const std::set<unsigned>& omitted, unsigned first_part)
      : random_(random), style_(std::move(style)), omitted_(omitted), parts_(first_part) {}

  std::string expand(std::string_view pattern, const Place& place);
  /// About `usual` of them.
  std::string statements(const Place& place, unsigned usual);
  unsigned parts() const { return parts_; }

private:
  unsigned below(std::size_t end) { return random_() % end; }
  bool one_in(unsigned n) { return below(n) == 0; }
  bool richly(unsigned n) { return style_.is_rich && one_in(n); }
  std::string any_of(const grammar::Patterns& patterns, const Place& place);
  template <class Generate>
  std::string part(const std::string& stand_in, Generate generate);

  std::string substitute(char letter, Place place, const std::string& name);
  std::string counter(const std::vector<std::string>& counters);
  std::string body(char letter, Place place, const std::string& name);
  std::string goto_graph(bool together, Place place, const std::string& name);
  std::string expression(char letter, Place place);
  std::string integer_leaf(const Place& place);
  std::string integer_operation(const Place& place);
  std::string condition(const Place& place);
  std::string statement(Place place);

  std::mt19937_64& random_;
  Style style_;
  const std::set<unsigned>& omitted_;
  unsigned parts_;
  unsigned names_ = 0;
};

}  // namespace kl::test
