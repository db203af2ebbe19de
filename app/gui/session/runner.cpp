#include "app/gui/session/runner.h"

#include <mutex>

#include "app/gui/support/text.h"
#include "core/editing/launch_editing.h"
#include "core/editing/reference.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl::gui {

// A run as its observer has seen it so far.
struct Runner::Live {
  std::mutex mutex;
  Results results;
  Progress progress;
  bool changed = false;
  std::string unsaved_because;
  std::vector<Experiment> opened;
  std::vector<std::string> proposals;  // until the window has been told

  void propose(Lab& lab, std::vector<Experiment>& experiments, std::uint64_t tries,
               const std::stop_token& stop) {
    std::vector<std::string> notes;
    for (Experiment& experiment : experiments) {
      Proposal proposal = lab.propose_tuning(std::move(experiment), {}, stop);
      experiment = std::move(proposal.experiment);
      experiment.measure.tries = tries;
      std::ranges::move(proposal.notes, std::back_inserter(notes));
    }
    const std::scoped_lock lock(mutex);
    proposals = std::move(notes);
  }
};

History history_of(const Project& project) {
  return {data_folder() / "history", project.path()};
}

Runner::Runner(Engine& engine, Project& project, ResultsStore& results)
    : engine_(engine), project_(project), results_(results) {
  poll_timer_.setInterval(30);
  connect(&poll_timer_, &QTimer::timeout, this, &Runner::poll);
}

void Runner::begin(const std::string& activity) {
  live_.reset();
  cancelling_ = false;
  progress_ = {.activity = activity};
  emit progressed();
}

void Runner::end() {
  poll_timer_.stop();
  live_.reset();
  progress_ = {};
  emit progressed();
}

void Runner::fail(const QString& message) {
  if (live_ && results_.running()) {
    results_.load([live = live_] { return live->results; }, "Interrupted run");
  }
  end();
  if (!cancelling_) emit failed(message);
}

void Runner::cancel() {
  if (!busy()) return;
  cancelling_ = true;
  job_.request_stop();
  progress_.activity = "Cancelling";
  emit progressed();
}

void Runner::abandon() {
  job_.abandon();
  end();
}

void Runner::build(const std::vector<std::filesystem::path>& files) {
  using Built = std::pair<std::vector<Experiment>, std::vector<BuildResult>>;
  job_.start(
      [access = engine_.access(), target = project_.target(), files](const std::stop_token& stop) {
        Built done;
        if (files.empty()) done.first = target.to_build(*access.lab, stop);
        for (const std::filesystem::path& file : files) done.first.push_back(Target{file}.to_build().front());
        const RunOptions options = access.options(stop);
        for (const Experiment& experiment : done.first)
          std::ranges::move(access.lab->build(experiment, options, stop), std::back_inserter(done.second));
        if (!files.empty()) done.first.clear();
        return done;
      },
      [this](const Built& done) {
        end();
        if (!cancelling_) emit built(done.first, done.second);
      },
      [this](const QString& message) { fail(message); });
  begin("Building");
}

void Runner::try_launch() {
  const Target target = project_.target();
  job_.start(
      [access = engine_.access(), target, kernels = project_.kernels()](const std::stop_token& stop) {
        std::vector<Experiment> experiments = target.to_run(*access.lab, access.options(stop), stop);
        if (target.is_bare_kernel()) return experiments;
        const Experiment& own = experiments.front();
        const KernelSignature* kernel =
            own.variants.empty() ? nullptr : find_named(kernels, own.variants[0].steps[0].kernel);
        if (!kernel) throw Error("The first variant must be one launch of a kernel that compiles.");
        return std::vector{own, access.lab->fit(own, *kernel, stop)};
      },
      [this, target, text = project_.experiment_text()](const std::vector<Experiment>& experiments) {
        end();
        if (target.is_bare_kernel()) {
          project_.adopt_guesses(target, experiments);
          return;
        }
        if (project_.experiment_text() != text) return;
        TomlDocument document(text);
        write_sizes(document, experiments.front(), experiments.back());
        project_.set_experiment_text(document.text());
        emit noted((document.text() == text ? "No size was changed. " : "The sizes were changed. ") +
                   qs(join(experiments.back().assumptions, " ")));
      },
      [this](const QString& message) { fail(message); });
  begin("Trying the launch in a watched run");
}

void Runner::keep_reference() {
  const Cell cell = *results_.current();
  const Experiment* ran = results_.outcome()->results.find_experiment(cell.experiment);
  const bool bare = project_.kind() == Project::Kind::kernel;
  if (cell.samples_ns.empty() || !ran)
    throw Error("Select a cell that ran, whose outputs are to be the reference.");
  if (!cell.check.unstable.empty())
    throw Error("This cell's outputs change from launch to launch, so they cannot be the reference.");
  if (!bare && (!project_.experiment() || project_.experiment()->text != ran->text))
    throw Error("The experiment has changed since this run. Run it again first.");
  job_.start(
      [lab = engine_.access().lab, experiment = *ran, cell,
       text = bare ? ran->text : project_.experiment_text(),
       file = bare ? new_experiment_beside(project_.path()) : project_.path()](const std::stop_token& stop) {
        TomlDocument document(text);
        const std::vector<std::string> kept =
            keep_as_reference(document, file, cell.problem, lab->outputs(experiment, cell, stop));
        return std::pair(document.text(), join(kept, ", "));
      },
      [this, cell, before = project_.experiment_text()](const std::pair<std::string, std::string>& done) {
        if (project_.experiment_text() != before)
          return fail("The experiment was edited meanwhile, so no reference was set.");
        end();
        project_.set_experiment_text(done.first);
        emit reference_kept();
        emit noted(qs("Every later run is checked against " + done.second + " as " + cell.variant + " on " +
                      cell.device + " wrote it" +
                      (cell.problem.empty() ? "." : ", for " + to_string(cell.problem) + ".")));
      },
      [this](const QString& message) { fail(message); });
  begin("Keeping the reference");
}

void Runner::run(bool resume) {
  const Experiment* ran = resume && results_.outcome()
                              ? results_.outcome()->results.find_experiment(results_.experiment())
                              : nullptr;
  // The tries of Tune This belong to its proposal, and the project's own experiment would keep none of them.
  const bool asks_tuning = project_.experiment() && project_.experiment()->question == Question::tuning;
  const bool was_tuned = ran && ran->question == Question::tuning && (tuned_last_ || !asks_tuning);
  start_run(resume, was_tuned ? ran->measure.tries : 0);
}

void Runner::tune(std::uint64_t tries, bool resume) {
  start_run(resume, tries);
}

void Runner::start_run(bool resume, std::uint64_t tries) {
  tuned_last_ = tries > 0;
  const auto live = std::make_shared<Live>();
  live->progress.activity =
      project_.kind() == Project::Kind::kernel ? "Trying the guessed launch" : "Starting";
  std::shared_ptr<const Results> earlier;
  if (resume && results_.outcome()) earlier = {results_.outcome(), &results_.outcome()->results};
  job_.start(
      [access = engine_.access(), target = project_.target(), history = history_of(project_), live, earlier,
       tries](const std::stop_token& stop) {
        RunOptions options = access.options(stop);
        options.resume = earlier;
        options.audience = Audience::owner;
        std::vector<Experiment> experiments = live->opened = target.to_run(*access.lab, options, stop);
        if (tries > 0) live->propose(*access.lab, experiments, tries, stop);
        try {
          const std::filesystem::path file = history.new_file();
          require_writable(file);
          options.save_to = file;
        } catch (const Error& error) {
          live->unsaved_because = error.what();
        }
        const auto update = [&live](const auto& change) {
          const std::scoped_lock lock(live->mutex);
          change();
          live->changed = true;
        };
        const RunObserver observer{
            .planned = [&](const Results& planned) { update([&] { live->results = planned; }); },
            .progress =
                [&](const Progress& progress) {
                  const std::scoped_lock lock(live->mutex);
                  live->progress = progress;
                },
            .cell =
                [&](size_t index, const Cell& cell, bool) {
                  update([&] {
                    std::vector<Cell>& cells = live->results.cells;
                    (index < cells.size() ? cells[index] : cells.emplace_back()) = cell;
                  });
                }};
        return std::make_shared<Results>(access.lab->run(experiments, options, observer, stop));
      },
      [this, live, target = project_.target()](const std::shared_ptr<Results>& results) {
        project_.adopt_guesses(target, live->opened);
        results_.load([results] { return std::move(*results); }, {});
        end();
        emit ran();
        if (!live->unsaved_because.empty()) {
          emit failed("This run is not in the history: " + QString::fromStdString(live->unsaved_because));
        }
      },
      [this](const QString& message) { fail(message); });
  begin("Starting");
  live_ = live;
  since_shown_.invalidate();
  poll_timer_.start();
}

void Runner::poll() {
  if (!live_) return;
  // The copy below holds the lock on another thread, and the window must not wait for it.
  const std::unique_lock lock(live_->mutex, std::try_to_lock);
  if (!lock) return;
  if (!cancelling_) progress_ = live_->progress;
  if (!live_->proposals.empty()) emit proposed(std::exchange(live_->proposals, {}));
  emit progressed();

  // Redrawing competes with the measurement for the CPU. Once first timings are on view it is rare, and the
  // rarer the more cells there are.
  constexpr int redraw_pause_ms = 400, cells_per_ms = 4;
  const bool has_timing = since_shown_.isValid() && results_.running() && results_.current() &&
                          !results_.current()->samples_ns.empty();
  const auto interval_ms =
      (has_timing ? redraw_pause_ms : 0) + std::ssize(live_->results.cells) / cells_per_ms;
  if (!live_->changed || results_.loading() ||
      (since_shown_.isValid() && since_shown_.elapsed() < interval_ms))
    return;
  live_->changed = false;
  since_shown_.start();
  results_.load(
      [live = live_] {
        const std::scoped_lock copying(live->mutex);
        return live->results;
      },
      {}, true);
}

}  // namespace kl::gui
