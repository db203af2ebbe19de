#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/error.h"

namespace kl {

enum class Severity { error, warning, note, remark };
std::string_view to_string(Severity severity);

/// A compiler's message, a vectoriser's remark, a finding or a piece of advice.
struct Diagnostic {
  Severity severity = Severity::error;
  Location location;  ///< `file` is a key of Experiment::files when the message is about the user's source.
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

enum class CodeLanguage { assembly, llvm_ir, ptx, text };
std::string_view to_string(CodeLanguage language);  ///< As in the file: "asm".

/// Generated code. Assembly and PTX keep their .file and .loc directives, which give the source lines.
struct Listing {
  CodeLanguage language = CodeLanguage::text;
  std::string text;
};

struct KernelResources {
  std::string kernel;
  std::uint64_t max_work_group_size = 0;
  std::uint64_t preferred_multiple = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t private_bytes = 0;
};

/// What building one program on one device gave.
struct Build {
  std::string options;  ///< The final option string, with the -D values.
  std::string log;
  std::vector<Diagnostic> diagnostics;  ///< From the log, and the vectoriser's remarks.
  double time_ns = 0;                   ///< With any JIT time up to the measured code.
  std::optional<bool> cached;           ///< Whether the driver's disk cache served it; empty when unknown.
  std::vector<Listing> listings;
  std::string code_hash;    ///< Equal on one device for identical code; empty when the driver shows none.
  std::string specialised;  ///< What the built-in driver specialised the measured code for.
  std::vector<KernelResources> resources;
};

}  // namespace kl
