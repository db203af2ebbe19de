// The runner's jobs that use the watched run.

#include "app/gui/session/runner.h"

#include "core/analysis/differences.h"

namespace kl::gui {
namespace {

// The project's experiments as they are now, or the one on view of a results file.
std::vector<Experiment> experiments_of(const LabAccess& access, const Target& target,
                                       const std::string& shown, const std::stop_token& stop) {
  std::vector<Experiment> experiments = target.to_run(*access.lab, access.options(stop), stop);
  std::erase_if(experiments, [&](const Experiment& experiment) {
    return !target.stored.empty() && experiment.name != shown;
  });
  for (Experiment& experiment : experiments) access.lab->read_headers(experiment, stop);
  return experiments;
}

// The cell may be of text that has been edited since.
bool belongs_to(const std::optional<Cell>& cell, const Experiment& experiment) {
  return cell && cell->experiment == experiment.name &&
         std::ranges::count(experiment.variants, cell->variant, &Variant::name) > 0;
}

}  // namespace

std::function<void(const Progress&)> Runner::reporter() {
  return [this](const Progress& now) {
    QMetaObject::invokeMethod(this, [this, now] {
      if (!busy() || cancelling_) return;
      progress_ = now;
      emit progressed();
    });
  };
}

void Runner::check() {
  using Checked = std::pair<Experiment, std::vector<CheckResult>>;
  const Cell* selected = results_.current();
  const bool one = selected && is_failure(selected->status) && !selected->is_baseline();
  job_.start(
      [access = engine_.access(), target = project_.target(),
       cell = one ? std::optional(*selected) : std::nullopt, shown = results_.experiment(),
       report = reporter()](const std::stop_token& stop) {
        Checked done;
        for (const Experiment& experiment : experiments_of(access, target, shown, stop)) {
          done.first = experiment;
          std::ranges::move(access.lab->check(experiment, belongs_to(cell, experiment) ? &*cell : nullptr,
                                              access.options(stop), stop, report),
                            std::back_inserter(done.second));
        }
        return done;
      },
      [this](const Checked& done) {
        end();
        if (!cancelling_) emit checked(done.first, done.second);
      },
      [this](const QString& message) { fail(message); });
  begin("Checking");
}

void Runner::profile(const std::string& gpu) {
  using Profiled = std::pair<Experiment, std::vector<Profile>>;
  const Cell* selected = results_.current();
  job_.start(
      [access = engine_.access(), target = project_.target(),
       cell = selected ? std::optional(*selected) : std::nullopt, shown = results_.experiment(),
       report = reporter(), gpu](const std::stop_token& stop) {
        const RunOptions options = access.options(stop);
        Profiled done;
        for (const Experiment& experiment : experiments_of(access, target, shown, stop)) {
          done.first = experiment;
          std::vector<Profile> profiles =
              access.lab->profile(experiment, nullptr, gpu, options, stop, report);
          // Of a long sweep only the first launches are profiled, and the selected one must be among them.
          for (Profile& profile : profiles) {
            if (profile.status != Status::skipped || !belongs_to(cell, experiment) ||
                !is_profile_of(profile, *cell))
              continue;
            for (Profile& own : access.lab->profile(experiment, &*cell, gpu, options, stop, report))
              profile = std::move(own);
          }
          std::ranges::move(profiles, std::back_inserter(done.second));
        }
        return done;
      },
      [this](const Profiled& done) {
        end();
        if (!cancelling_) emit profiled(done.first, done.second);
      },
      [this](const QString& message) { fail(message); });
  begin("Profiling");
}

void Runner::trace(const TraceRequest& request, std::optional<Cell> cell) {
  if (busy()) return;
  if (const Cell* selected = results_.current(); !cell && selected && !selected->is_baseline())
    cell = *selected;
  job_.start(
      [access = engine_.access(), target = project_.target(), cell, shown = results_.experiment(),
       request](const std::stop_token& stop) {
        const std::vector<Experiment> experiments = experiments_of(access, target, shown, stop);
        if (experiments.empty()) throw Error("There is no kernel to trace.");
        const auto own =
            std::ranges::find_if(experiments, [&](const Experiment& each) { return belongs_to(cell, each); });
        const Experiment& experiment = own != experiments.end() ? *own : experiments.front();
        return std::pair(experiment,
                         access.lab->trace(experiment, own != experiments.end() ? &*cell : nullptr, request,
                                           access.options(stop), stop));
      },
      [this](const std::pair<Experiment, Trace>& done) {
        end();
        if (!cancelling_) emit traced(done.first, done.second);
      },
      [this](const QString& message) { fail(message); });
  begin("Tracing");
}

}  // namespace kl::gui
