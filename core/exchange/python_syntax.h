#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// The small part of Python's syntax that tuning files use. It is parsed and translated, never run: anything
/// else throws Error, saying what is supported.
namespace kl {

/// Lists by name. An expression can index one by a number, or take its min() or max().
using NamedLists = std::map<std::string, std::vector<double>, std::less<>>;

/// Arithmetic, comparisons, `and`, `or`, `not`, `in` and `if ... else`, as an experiment's expression.
std::string translate_python(std::string_view text, const NamedLists& lists = {});

/// The numbers of a list, a range() or a comprehension over one, or of several joined by `+`.
std::vector<double> read_python_list(std::string_view text);

}  // namespace kl
