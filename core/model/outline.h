#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What the built-in driver's Clang says of a source, whether or not it compiles. docs/driver.md defines each
/// member.
namespace kl {

struct Include {
  std::string file;  ///< The one that asks.
  std::string name;  ///< As it is spelled there.
};

struct KernelOutline {
  std::string name;
  std::vector<std::string> builtins;
  int dimensions = 1;
  bool loops = false;
  std::vector<std::string> factors;
  std::vector<std::vector<std::uint64_t>> local_variables;
};

struct Outline {
  std::vector<std::string> includes;
  std::vector<Include> missing;
  std::vector<KernelOutline> kernels;
};

}  // namespace kl
