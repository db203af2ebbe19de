#pragma once

#include "app/gui/session/problem.h"
#include "core/run/lab.h"

namespace kl::gui {

// What the compiler says of a project's text when typing pauses. No kernel is run for it.
struct Compilation {
  bool succeeded = false;
  bool by_builtin = false;
  Experiment source;  // with its headers, and a bare kernel's macros
  std::vector<Problem> problems;
  std::vector<MacroUse> macros;
  std::vector<KernelSignature> kernels;
  std::vector<Experiment> guesses;
  std::vector<Include> missing_headers;
};

// `devices` are tried in turn if the built-in one fails. These block, and throw Error.
Compilation compile_kernel(Lab& lab, const Experiment& source, const Overrides& choices,
                           const std::vector<std::string>& devices, const std::stop_token& stop);
Compilation compile_experiment(Lab& lab, const Experiment& experiment,
                               const std::vector<std::string>& devices, const std::stop_token& stop);

// What `source` reported about an experiment whose files are shown as lying in `folder`.
std::vector<Problem> problems_of(const std::vector<Diagnostic>& diagnostics, const Experiment& experiment,
                                 const std::filesystem::path& folder, const QString& source);

}  // namespace kl::gui
