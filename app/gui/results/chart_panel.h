#pragma once

#include <QWidget>

#include "app/gui/session/results_store.h"
#include "core/presentation/charts/charts.h"

class QCheckBox;
class QComboBox;
class QMenu;
class QScrollArea;

namespace kl::charts {
class Plot;
}

namespace kl::gui {

class EmptyState;

// One chart of the results at a time, following the selection.
class ChartPanel : public QWidget {
public:
  explicit ChartPanel(ResultsStore& results);

  void fill_menu(QMenu& menu, QWidget* owner);
  // The extension picks PNG, SVG or PDF. Throws Error.
  void save(const std::filesystem::path& file) const;

protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

private:
  struct Made {
    ChartRequest request;
    Chart chart;
    std::vector<std::string> parameters;
    std::shared_ptr<const Outcome> outcome;
  };

  void recompute();
  void show_chart(Made made);
  void fit_plot();
  void ask_to_save();

  ResultsStore& results_;
  // What the user has asked for; the rest is what suits the results.
  std::optional<ChartKind> kind_choice_;
  std::optional<Metric> metric_choice_;
  std::optional<bool> log_choice_, transfers_choice_;
  std::string parameter_choice_, second_parameter_choice_, experiment_;
  std::shared_ptr<const Outcome> shown_;

  charts::Plot* plot_;
  QScrollArea* scroll_;
  EmptyState* state_;
  QComboBox *kind_, *metric_, *parameter_, *second_parameter_;
  QCheckBox *log_, *transfers_;
  QWidget* controls_;
  Background job_;
};

}  // namespace kl::gui
