#include "core/run/launch/setup.h"

#include "core/experiment/validate.h"
#include "core/plan/plan.h"

namespace kl {

std::optional<Cell> prepare_inputs(const Session& session, ProblemData& data,
                                   const std::vector<const Route*>& devices) {
  const Experiment& experiment = data.experiment();
  if (experiment.prepare.empty()) return std::nullopt;
  const Variant recipe{.name = "prepare",
                       .source = experiment.source.empty() ? experiment.variants.at(0).source : "",
                       .steps = experiment.prepare};
  Cell failed{.status = Status::skipped, .message = "no OpenCL device can run them"};
  for (const Route* route : devices) {
    if (route->device.type == DeviceType::native) continue;
    Trial trial(session, *route, data, {.variant = recipe.name, .problem = data.problem()}, &recipe);
    trial.launch_only();
    std::map<std::size_t, std::shared_ptr<const BufferData>> made;
    for (std::size_t i = 0; trial.running() && i < experiment.buffers.size(); ++i) {
      if (trial.outputs()[i].changed) made[i] = trial.output(i);
    }
    const bool succeeded = trial.running();
    failed = trial.cell;
    trial.release();
    if (!succeeded) continue;
    for (const auto& [buffer, contents] : made) data.set_input(buffer, contents->bytes);
    return std::nullopt;
  }
  failed.message = "the preparing steps failed: " + failed.message;
  return failed;
}

std::unique_ptr<Trial> launch_reference(const Session& session, ProblemData& data) {
  const Baseline* baseline = reference_baseline(data.experiment());
  if (baseline == nullptr) return nullptr;
  std::unique_ptr<Trial> trial;
  for (const Device& compiler : session.fleet.inventory().compilers) {
    const bool usable = compiler.unavailable.empty();
    if (!can_compile(compiler, *baseline) || (trial && !usable)) continue;
    trial = std::make_unique<Trial>(session, *session.fleet.route(compiler.id), data,
                                    Cell{.experiment = data.experiment().name,
                                         .variant = baseline->name,
                                         .problem = data.problem(),
                                         .device = compiler.id,
                                         .flags = baseline->flags[0].options,
                                         .threading = baseline->threading,
                                         .status = Status::skipped,
                                         .message = compiler.unavailable,
                                         .threads = compiler.compute_units});
    if (usable) trial->launch_only();
    // Another compiler cannot help a baseline that builds and then faults.
    if (trial->cell.status != Status::skipped && trial->cell.status != Status::build_failed) break;
  }
  return trial;
}

}  // namespace kl
