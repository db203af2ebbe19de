#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What the built-in driver's Clang says of a source, whether or not it compiles. docs/driver.md defines each
/// member.
namespace kl {

struct Include {
  std::string file;  ///< The one that asks.
  std::string name;  ///< As it is spelled there.
};

enum class MacroKind {
  number,
  size,
  type,
  function,
  code,
  toggle,  ///< Asked for by `#ifdef`.
  choice,  ///< Asked for by `#if`.
  preset,  ///< The source gives it a default.
  fixed    ///< The source overrides its `-D`.
};

/// As the driver spells it.
inline std::string_view to_string(MacroKind kind) {
  constexpr std::array names{"number", "size",   "type",    "function", "code",
                             "switch", "choice", "default", "fixed"};
  return names.at(static_cast<std::size_t>(kind));
}

struct MacroUse {
  std::string name;
  MacroKind use = MacroKind::number;
  bool lacking = false;
  bool tested = false;
  bool misspelt = false;
  int count = 0;
  bool in_signature = false;
  std::string value;
  std::vector<std::string> compared;
  std::string file;
  int line = 0;
};

struct Factor {
  std::uint64_t value = 0;
  std::string macro;
};

struct ParameterUse {
  std::string name;
  std::vector<std::string> roles;
  std::vector<int> bounds;
  std::vector<int> scales;
  std::uint64_t step = 0;
  std::string accessed_as;
  Factor per_item;
};

struct Definition {
  std::string file;  ///< Empty for a kernel that a macro makes.
  int first_line = 0;
  int name_line = 0;
  int name_column = 0;
  int last_line = 0;
  int last_column = 0;
};

struct KernelOutline {
  std::string name;
  std::vector<std::string> builtins;
  int dimensions = 1;
  bool loops = false;
  std::vector<ParameterUse> parameters;
  Definition definition;
  std::vector<std::vector<std::uint64_t>> local_variables;
  std::vector<Factor> group_sizes;
};

struct Outline {
  std::vector<std::string> includes;
  std::vector<Include> missing;
  std::vector<KernelOutline> kernels;
  std::vector<MacroUse> macros;
  std::vector<MacroUse> constants;
  int errors = 0;
};

}  // namespace kl
