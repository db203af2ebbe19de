#include "app/gui/results/chart_panel.h"

#include <QtWidgets>

#include "app/charts/plot.h"
#include "app/charts/render.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/replacing.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

constexpr int kind_count = static_cast<int>(ChartKind::transfers) + 1;
constexpr int saved_width = 900;
// A chart with many rows scrolls, but is never so tall that drawing it stalls the window.
constexpr int tallest_chart = 2400;
const char* const no_chart = "The chart appears here with the first timings. Press Run (F5).";

// An empty choice leaves the parameter to the chart.
void list_parameters(QComboBox& box, const QString& axis, const std::vector<std::string>& names,
                     const std::string& choice, bool wanted) {
  box.clear();
  box.addItem(axis + ": auto", QString());
  for (const std::string& name : names) box.addItem(axis + ": " + qs(name), qs(name));
  box.setCurrentIndex(std::max(box.findData(qs(choice)), 0));
  box.setVisible(wanted && names.size() > 1);
}

}  // namespace

ChartPanel::ChartPanel(ResultsStore& results)
    : results_(results),
      plot_(new charts::Plot),
      scroll_(new QScrollArea),
      state_(new EmptyState(scroll_, no_chart)),
      kind_(make_combo_box("chart_kind", "The kind of chart (Ctrl+Shift+N shows the next)")),
      metric_(make_combo_box("chart_metric",
                             "What is plotted. Rates need the operation or byte counts of the Launch form.")),
      parameter_(make_combo_box("chart_parameter", "The parameter on the horizontal axis")),
      second_parameter_(make_combo_box("chart_second_parameter", "The parameter on the vertical axis")),
      log_(new QCheckBox("Log")),
      transfers_(new QCheckBox("Transfers")),
      controls_(new QWidget) {
  plot_->setObjectName("chart");
  scroll_->setWidget(plot_);
  scroll_->setWidgetResizable(true);
  for (int kind = 0; kind < kind_count; ++kind) kind_->addItem(qs(chart_name(static_cast<ChartKind>(kind))));
  metric_->addItems({"Time", "GFLOP/s", "GB/s"});
  log_->setObjectName("chart_log");
  log_->setToolTip("Logarithmic scale (Ctrl+Shift+L)");
  transfers_->setToolTip("Count uploads and downloads as part of the time");
  parameter_->hide();
  second_parameter_->hide();
  controls_->setLayout(row_of({kind_, metric_, parameter_, second_parameter_, log_, transfers_, nullptr}, 6));
  controls_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  controls_->setEnabled(false);
  QVBoxLayout* column = column_in(this);
  column->addWidget(controls_);
  column->addWidget(state_);
  setFocusProxy(kind_);

  const auto on_choice = [this](QComboBox* box, const std::function<void(int)>& store) {
    connect(box, &QComboBox::activated, this, [this, store](int index) {
      store(index);
      log_choice_.reset();
      recompute();
    });
  };
  on_choice(kind_, [this](int index) { kind_choice_ = static_cast<ChartKind>(index); });
  on_choice(metric_, [this](int index) { metric_choice_ = static_cast<Metric>(index); });
  on_choice(parameter_,
            [this](int) { parameter_choice_ = parameter_->currentData().toString().toStdString(); });
  on_choice(second_parameter_, [this](int) {
    second_parameter_choice_ = second_parameter_->currentData().toString().toStdString();
  });
  for (const auto& [box, choice] :
       {std::pair(log_, &log_choice_), std::pair(transfers_, &transfers_choice_)}) {
    connect(box, &QCheckBox::clicked, this, [this, choice = choice](bool on) {
      *choice = on;
      recompute();
    });
  }
  plot_->on_cell_clicked = [this](size_t shown) {
    const auto cell =
        results_.outcome() ? results_.outcome()->find(shown_->results.cells[shown].key()) : std::nullopt;
    if (!cell) return;
    Cells cells =
        QApplication::keyboardModifiers().testFlag(Qt::ControlModifier) ? results_.selection() : Cells();
    if (std::erase(cells, *cell) == 0) cells.push_back(*cell);
    results_.select(cells);
  };
  connect(&results_, &ResultsStore::selection_changed, this, &ChartPanel::recompute);
  connect(&Appearance::instance(), &Appearance::changed, this, &ChartPanel::recompute);
}

void ChartPanel::fill_menu(QMenu& menu, QWidget* owner) {
  menu.addAction(make_action(
      owner, {"next_chart", "&Next Chart", "Ctrl+Shift+N", "Show the next kind of chart"}, [this] {
        kind_->setCurrentIndex((kind_->currentIndex() + 1) % kind_count);
        emit kind_->activated(kind_->currentIndex());
      }));
  menu.addAction(
      make_action(owner, {"log_scale", "&Log Scale", "Ctrl+Shift+L", "Switch the chart's logarithmic scale"},
                  [this] { log_->click(); }));
  menu.addAction(make_action(
      owner, {"zoom_chart", "&Zoom the Chart", "Alt+=", "Zoom in; dragging and Ctrl+wheel do too"},
      [this] { plot_->zoom(1.5); }));
  for (QAction* action : {make_action(owner,
                                      {"fit_chart", "Fi&t the Chart", "Alt+-",
                                       "Show the whole chart. Drag or Ctrl+wheel zooms in", "fit"},
                                      [this] { plot_->reset_zoom(); }),
                          make_action(owner,
                                      {"save_chart", "Save Ch&art…", "Ctrl+Shift+E",
                                       "Save the chart as PNG, SVG or PDF", "export"},
                                      [this] { ask_to_save(); })}) {
    menu.addAction(action);
    controls_->layout()->addWidget(make_tool_button(action));
  }
}

void ChartPanel::showEvent(QShowEvent* event) {
  QWidget::showEvent(event);
  recompute();
}

void ChartPanel::resizeEvent(QResizeEvent* event) {
  QWidget::resizeEvent(event);
  fit_plot();
}

void ChartPanel::fit_plot() {
  plot_->setMinimumHeight(
      std::min(plot_->height_for_rows(width() - 12, charts::Plot::tight_bar), tallest_chart));
}

void ChartPanel::recompute() {
  controls_->setEnabled(results_.outcome() != nullptr);
  if (!results_.outcome()) {
    job_.abandon();
    shown_.reset();
    plot_->set_chart({}, theme());
    state_->show_hint(no_chart);
    return;
  }
  if (std::exchange(experiment_, results_.experiment()) != results_.experiment()) {
    kind_choice_.reset();
    metric_choice_.reset();
    log_choice_.reset();
    transfers_choice_.reset();
    parameter_choice_ = second_parameter_choice_ = {};
  }
  if (!isVisible()) return;
  job_.start(
      [view = results_.view(), focus = results_.selection().back(), kind = kind_choice_,
       metric = metric_choice_, transfers = transfers_choice_, first = parameter_choice_,
       second = second_parameter_choice_](const std::stop_token&) {
        const Analysis& analysis = view.outcome->analysis;
        const std::vector<ChartRequest> suitable = suitable_charts(analysis, view.experiment);
        const auto found = kind ? std::ranges::find(suitable, *kind, &ChartRequest::kind) : suitable.begin();
        ChartRequest request = found != suitable.end()
                                   ? *found
                                   : ChartRequest{kind.value_or(ChartKind::devices), view.experiment};
        request.focus = focus;
        request.metric = metric.value_or(request.metric);
        request.with_transfers = transfers.value_or(request.with_transfers);
        if (!first.empty()) request.parameter = first;
        if (!second.empty()) request.second_parameter = second;
        return Made{request, make_chart(analysis, request), analysis.swept(view.experiment), view.outcome};
      },
      [this](Made made) { show_chart(std::move(made)); },
      [this](const QString& message) { state_->show_hint(message); });
}

void ChartPanel::show_chart(Made made) {
  const ChartKind kind = made.request.kind;
  const bool swept = kind == ChartKind::sweep || kind == ChartKind::heat_map;
  made.chart.value.log = log_choice_.value_or(made.chart.value.log);
  kind_->setCurrentIndex(static_cast<int>(kind));
  metric_->setCurrentIndex(static_cast<int>(made.request.metric));
  metric_->setEnabled(swept || kind == ChartKind::devices || kind == ChartKind::distribution);
  log_->setChecked(made.chart.value.log);
  transfers_->setChecked(made.request.with_transfers);
  transfers_->setEnabled(swept || kind == ChartKind::devices);
  list_parameters(*parameter_, "x", made.parameters, parameter_choice_, swept);
  list_parameters(*second_parameter_, "y", made.parameters, second_parameter_choice_,
                  kind == ChartKind::heat_map);
  if (made.chart.series.empty()) {
    state_->show_hint(results_.running() ? "Waiting for timings…" : qs(made.chart.subtitle));
  } else {
    state_->show_content();
  }
  shown_ = made.outcome;
  plot_->set_chart(std::move(made.chart), theme());
  plot_->select(results_.selection());
  fit_plot();
}

void ChartPanel::save(const std::filesystem::path& file) const {
  const Chart& chart = plot_->chart();
  const QSize size = charts::natural_size(chart, saved_width);
  const std::string extension = lower_case(file.extension().string());
  static const std::map<std::string, decltype(&charts::render_png)> renderers{
      {".png", charts::render_png}, {".svg", charts::render_svg}, {".pdf", charts::render_pdf}};
  if (!renderers.contains(extension))
    throw Error("A chart can be saved as .png, .svg or .pdf, not as " + file.filename().string() + ".");
  write_own_file(file, FileKind::chart, renderers.at(extension)(chart, size, charts::light_theme()),
                 results_.outcome() ? files_read_by(results_.outcome()->results.experiments) : Paths());
}

void ChartPanel::ask_to_save() {
  if (plot_->chart().series.empty()) return;
  ask_where_to_save(this, "Save the chart", qs(results_.experiment()),
                    {"PNG picture (*.png)", "SVG drawing (*.svg)", "PDF (*.pdf)"},
                    [this](const std::filesystem::path& file, int) {
                      try {
                        save(file);
                      } catch (const Error& error) {
                        emit results_.failed(error.what());
                      }
                    });
}

}  // namespace kl::gui
