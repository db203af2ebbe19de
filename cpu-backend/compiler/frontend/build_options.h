#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {

/// An option string that cannot be used. The message names the option and is fit for a build log.
class OptionError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// `clBuildProgram` and `clCompileProgram` take one set of options, `clLinkProgram` another.
enum class Stage { compile, link };

struct BuildOptions {
  std::string standard = "CL1.2";
  std::vector<std::string> clang;  ///< the words that go to Clang as they are
  bool warnings_are_errors = false;
  bool create_library = false;
  bool enable_link_options = false;
  CodeOptions code;
};

/// Splits `text` into words as a shell would, and reads them. Throws `OptionError`.
BuildOptions parse_options(std::string_view text, Stage stage);

/// Compile options that `parse_options` reads back as `code`.
std::string spell(const CodeOptions& code);

}  // namespace kl::cpu
