#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "app/gui/session/project.h"
#include "app/gui/session/results_store.h"
#include "core/formats/history.h"

namespace kl::gui {

History history_of(const Project& project);

// The work that the user starts and can cancel: building, running and watching. One job runs at a time.
class Runner : public QObject {
  Q_OBJECT

public:
  Runner(Engine& engine, Project& project, ResultsStore& results);

  // The project, or else these files.
  void build(const std::vector<std::filesystem::path>& files = {});
  // With `resume`, the finished cells of the results on view are kept.
  void run(bool resume = false);
  // Proposes what to vary, and searches until each device has had that many tries, those resumed included.
  void tune(std::uint64_t tries, bool resume = false);
  // Only the selected cell's variant, if that cell failed.
  void check();
  // An empty name is the installed GPU.
  void profile(const std::string& gpu);
  // By default in the selected cell.
  void trace(const TraceRequest& request, std::optional<Cell> cell = std::nullopt);
  // Repairs a bare kernel's guesses in watched runs, or fits an experiment's sizes to its kernel.
  void try_launch();
  // Makes the selected cell's outputs the experiment's expected ones. Throws Error.
  void keep_reference();
  void cancel();
  // Stops the job and reports nothing more of it.
  void abandon();

  bool busy() const { return job_.busy(); }
  const Progress& progress() const { return progress_; }

signals:
  void progressed();
  // `experiments` is empty when the files were not the project's.
  void built(const std::vector<Experiment>& experiments, const std::vector<BuildResult>& builds);
  void checked(const Experiment& experiment, const std::vector<CheckResult>& checks);
  void profiled(const Experiment& experiment, const std::vector<Profile>& profiles);
  void traced(const Experiment& experiment, const Trace& trace);
  // Tuning has begun, and will vary what these sentences say.
  void proposed(const std::vector<std::string>& notes);
  // A run has ended, and is in the history.
  void ran();
  void reference_kept();
  void noted(const QString& message);
  void failed(const QString& message);

private:
  struct Live;

  // With 0 tries it does not tune.
  void start_run(bool resume, std::uint64_t tries);
  void begin(const std::string& activity);
  void end();
  void fail(const QString& message);
  void poll();
  // For a job to call on its own thread.
  std::function<void(const Progress&)> reporter();

  Engine& engine_;
  Project& project_;
  ResultsStore& results_;
  Progress progress_;
  bool cancelling_ = false;
  bool tuned_last_ = false;
  std::shared_ptr<Live> live_;
  QTimer poll_timer_;
  QElapsedTimer since_shown_;
  Background job_;
};

}  // namespace kl::gui
