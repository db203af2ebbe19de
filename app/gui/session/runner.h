#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "app/gui/session/project.h"
#include "app/gui/session/results_store.h"
#include "core/formats/history.h"

namespace kl::gui {

History history_of(const Project& project);

// The work that the user starts and can cancel: building, running and checking. One job runs at a time.
class Runner : public QObject {
  Q_OBJECT

public:
  Runner(Engine& engine, Project& project, ResultsStore& results);

  // The project, or else these files.
  void build(const std::vector<std::filesystem::path>& files = {});
  // With `resume`, the finished cells of the results on view are kept.
  void run(bool resume = false);
  // Only the selected cell's variant, if that cell failed.
  void check();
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
  // A run has ended, and is in the history.
  void ran();
  void failed(const QString& message);

private:
  struct Live;

  void begin(const std::string& activity);
  void end();
  void fail(const QString& message);
  void poll();

  Engine& engine_;
  Project& project_;
  ResultsStore& results_;
  Progress progress_;
  bool cancelling_ = false;
  std::shared_ptr<Live> live_;
  QTimer poll_timer_;
  QElapsedTimer since_shown_;
  Background job_;
};

}  // namespace kl::gui
