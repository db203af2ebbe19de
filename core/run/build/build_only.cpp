#include "core/run/build/build_only.h"

#include <algorithm>
#include <set>

#include "core/plan/job.h"
#include "core/plan/plan.h"
#include "core/plan/sweep.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/trial.h"
#include "core/support/names.h"

namespace kl {
namespace {

struct Program {
  Variant variant;
  Values scope;
};

/// One for each different source and set of macros, with the first values that meet the constraints.
std::vector<Program> programs_of(const Experiment& experiment) {
  if (experiment.variants.empty() && experiment.source.empty()) return {};
  const std::vector<Values> problems = problem_values(experiment);
  std::vector<Program> programs;
  std::set<std::string> seen;
  for (const Variant& variant : experiment.variants.empty() ? std::vector<Variant>(1) : experiment.variants) {
    for (const Values& problem : problems) {
      const std::optional<Values> tuning =
          Sweep(experiment, problem, tuning_used(experiment, variant), variant.constraints).first();
      if (!tuning) continue;
      const Values scope = full_scope(experiment, problem, *tuning);
      if (seen.insert(variant.source + "\n" + build_options(experiment, variant, "", scope)).second)
        programs.push_back({variant, scope});
      break;
    }
  }
  return programs;
}

void add_kernels(const std::vector<Step>& steps, std::vector<std::string>& kernels) {
  for (const Step& step : steps) {
    if (!step.kernel.empty() && !has(kernels, step.kernel)) kernels.push_back(step.kernel);
    add_kernels(step.steps, kernels);
  }
}

void build(const Session& session, const Experiment& experiment, protocol::BuildRequest request,
           BuildResult& result) {
  try {
    request.outline = true;
    offer_headers(session, experiment, request);
    WorkerCell worker(session, *session.fleet.route(result.device));
    protocol::BuildReply reply = build_with_headers(session, experiment, worker, request);
    result.status = reply.built ? Status::ok : Status::build_failed;
    if (!reply.built) result.message = build_failure_message(reply);
    result.build = std::move(reply.build);
    result.kernels = std::move(reply.kernels);
    result.outline = std::move(reply.outline);
    worker.release();
  } catch (const protocol::Failed& failed) {
    result.status =
        failed.failure.status == Status::launch_failed ? Status::build_failed : failed.failure.status;
    result.message = failed.what();
  } catch (const Cancelled&) {
    return;
  }
}

}  // namespace

Build list_code(const Session& session, const Experiment& experiment) {
  const std::vector<Program> programs = programs_of(experiment);
  if (programs.empty() || session.fleet.route(builtin_device) == nullptr) return {};
  const Program& first = programs.front();
  protocol::BuildRequest request =
      build_request(experiment, first.variant, experiment.flags.front().options, first.scope);
  request.salt = "signatures";
  add_kernels(first.variant.steps, request.listed);
  BuildResult result{.device = builtin_device};
  build(session, experiment, request, result);
  return std::move(result.build);
}

std::vector<BuildResult> build_experiment(const Session& session, const Experiment& experiment,
                                          const std::vector<Device>& devices, bool until_built) {
  std::vector<BuildResult> results;
  for (const Program& program : programs_of(experiment)) {
    for (const FlagSet& set : experiment.flags) {
      protocol::BuildRequest request = build_request(experiment, program.variant, set.options, program.scope);
      // Reading the signatures must not warm the cache for the cells that follow.
      if (until_built) request.salt = "signatures";
      for (const Device& device : devices) {
        if (device.type == DeviceType::native) continue;
        BuildResult& result = results.emplace_back(
            BuildResult{experiment.name, request.file, device.id, set.name, set.options});
        result.build.options = request.options;
        result.message = unmet(set.only, device);
        // Other variants may share the program, and they may apply where this one does not.
        const bool is_its_own = !program.variant.source.empty() || !program.variant.defines.empty() ||
                                experiment.variants.size() == 1;
        if (result.message.empty() && is_its_own) result.message = unmet(program.variant.only, device);
        if (result.message.empty()) {
          build(session, experiment, request, result);
        } else {
          result.status = Status::skipped;
        }
        if (until_built && result.status == Status::ok) return results;
      }
    }
  }
  return results;
}

}  // namespace kl
