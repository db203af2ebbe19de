#pragma once

#include <string>
#include <vector>

#include "core/model/build.h"
#include "core/model/signature.h"

namespace kl {

/// A bare source, with what it needs in order to build.
struct SourceReading {
  Experiment source;  ///< With no launch. Its `assumptions` say what was proposed.
  std::vector<MacroUse>
      macros;  ///< All that the source lacks or tests, whether or not they have a value now.
  std::vector<std::string> proposed;     ///< The macros whose values are the lab's.
  std::vector<Diagnostic> diagnostics;   ///< The built-in driver's.
  std::vector<Include> missing_headers;  ///< For want of which it fails there.
  std::string built_by;                  ///< A device's id; empty when none builds it.
  std::vector<KernelSignature> kernels;  ///< Only their names, when none does.
};

}  // namespace kl
