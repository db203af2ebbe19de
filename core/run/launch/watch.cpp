#include "core/run/launch/watch.h"

#include <algorithm>

#include "core/formats/source_tree.h"
#include "core/run/launch/trial.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

void name_files(Watched& seen, const std::string& main_file) {
  const auto name = [&](Location& at) {
    at.file = at.file.empty() || at.file == "<source>" ? main_file : file_key(at.file);
  };
  for (Finding& finding : seen.findings) {
    name(finding.visit.location);
    if (finding.other) name(finding.other->location);
  }
  for (KernelCounts& kernel : seen.kernels) {
    for (AccessCounts& access : kernel.accesses) name(access.location);
    for (WorkCounts& work : kernel.work) name(work.location);
  }
  for (LineSamples& line : seen.samples) name(line.location);
  for (TraceStep& step : seen.steps) name(step.location);
  if (seen.writer) name(seen.writer->location);
}

}  // namespace

std::string portable_flags(const std::string& flags) {
  std::vector<std::string> kept;
  bool is_value = false;
  for (const Word& word : shell_words(flags)) {
    const std::string& option = word.value;
    if (is_value || option.starts_with("-D") || option.starts_with("-I") || option.starts_with("-cl-std=") ||
        option == "-cl-single-precision-constant")
      kept.push_back(word.spelling);
    is_value = !is_value && (option == "-D" || option == "-I");
  }
  return join(kept, " ");
}

Watched watch_cell(const Session& session, ProblemData& data, const Cell& cell, const WatchRequest& request) {
  const Route* builtin = session.fleet.route(builtin_device);
  if (builtin == nullptr) return {.status = Status::skipped, .message = "the built-in driver did not load"};
  const Experiment& experiment = data.experiment();
  const Variant* variant = find_named(experiment.variants, cell.variant);
  if (variant == nullptr)
    throw Error("only OpenCL kernels can be watched, and '" + cell.variant + "' is none");
  const bool samples = request.use == WatchRequest::Use::sample;
  Trial trial(session, *builtin, data,
              {.experiment = cell.experiment,
               .variant = cell.variant,
               .problem = cell.problem,
               .tuning = cell.tuning,
               .device = builtin->device.id,
               .flags = samples ? cell.flags : portable_flags(cell.flags) + " -kl-watch"});
  Watched seen = trial.watch(request);
  trial.release();
  // A watched run knows a pointer's object from its high bits, which a pointer in a buffer's data lacks.
  const auto is_stray = [](const Finding& finding) {
    return finding.kind == FindingKind::out_of_bounds && finding.space == Space::none;
  };
  const auto may_hold_pointers = [](const Buffer& buffer) { return buffer.address != 0; };
  if (std::ranges::any_of(seen.findings, is_stray) &&
      std::ranges::any_of(experiment.buffers, may_hold_pointers))
    return {.status = Status::skipped,
            .message = "a watched run cannot follow the pointers in shared memory"};
  seen.status = trial.cell.status;
  seen.message = trial.cell.message;
  if (const auto& build = trial.cell.build) {
    seen.log = build->log;
    std::ranges::copy_if(build->diagnostics, std::back_inserter(seen.remarks), [&](const Diagnostic& note) {
      return samples && note.severity == Severity::remark;
    });
  }
  name_files(seen, file_key(variant->source.empty() ? experiment.source : variant->source));
  return seen;
}

}  // namespace kl
