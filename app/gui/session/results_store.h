#pragma once

#include <map>
#include <memory>

#include "app/gui/support/background.h"
#include "core/analysis/analysis.h"
#include "core/presentation/sentences/conclusions.h"

namespace kl::gui {

// Results with what is derived from them. It is made off the window's thread and never changes.
struct Outcome {
  explicit Outcome(Results source);
  Outcome(const Outcome&) = delete;
  Outcome& operator=(const Outcome&) = delete;

  // "pocl · tiled · wg=64": the device, and whatever else varies in the cell's experiment.
  std::string label(size_t cell) const;
  // The names of the files that a cell was built from, its main source first. Never empty.
  std::vector<std::string> sources(size_t cell) const;
  std::optional<size_t> find(const std::string& key) const;

  struct Summary {
    Conclusions conclusions;
    Facets varying = 0;
    size_t first_cell = 0;  // to select until the user picks one: the winner, or else a failure
  };

  const Results results;
  const Analysis analysis;
  std::map<std::string, Summary, std::less<>> summaries;  // by experiment
  std::vector<std::string> overall;                       // over several experiments
  std::unordered_map<std::string, size_t> by_key;
};

// The results on view and the one selection that all panels follow.
class ResultsStore : public QObject {
  Q_OBJECT

public:
  // What is on view, as a value for a background job.
  struct View {
    std::shared_ptr<const Outcome> outcome, pinned;
    std::string experiment;
    bool running = false;
  };
  View view() const { return {outcome_, pinned_, experiment_, running_}; }

  // Calls `source` off the window's thread, and shows what it returns. `origin` says where that is from.
  void load(const std::function<Results()>& source, const QString& origin, bool running = false);
  void clear();
  bool loading() const { return loader_.busy(); }

  // Null when there are no cells.
  const std::shared_ptr<const Outcome>& outcome() const { return outcome_; }
  const QString& origin() const { return origin_; }
  bool running() const { return running_; }
  const std::string& experiment() const { return experiment_; }
  void show_experiment(const std::string& name);

  // In the order of selecting. It stays on the same cells when new results arrive.
  const Cells& selection() const { return selection_; }
  void select(Cells cells);
  // The cell selected last, or null.
  const Cell* current() const;

  // An earlier run to compare with, or null.
  const std::shared_ptr<const Outcome>& pinned() const { return pinned_; }
  void set_pinned(std::shared_ptr<const Outcome> pinned);

signals:
  // Followed by selection_changed().
  void changed();
  void selection_changed();
  void failed(const QString& message);

private:
  void adopt(std::shared_ptr<const Outcome> outcome);

  std::shared_ptr<const Outcome> outcome_, pinned_;
  QString origin_;
  bool running_ = false;
  std::string experiment_;
  Cells selection_;
  std::vector<std::string> chosen_keys_;
  Background loader_;
};

}  // namespace kl::gui
