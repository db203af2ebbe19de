#include "app/gui/results/tuning_panel.h"

#include <QtWidgets>

#include "app/gui/results/tuning_page.h"
#include "app/gui/session/session.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/analysis/winners.h"
#include "core/exchange/winners/take_home.h"
#include "core/formats/replacing.h"
#include "core/plan/configurations.h"
#include "core/support/limits.h"

namespace kl::gui {
namespace {

const char* const no_search =
    "Tune This (Ctrl+U) searches for the fastest local sizes, macros and flags. It needs no set-up.";

}  // namespace

TuningPanel::TuningPanel(Session& session) : session_(session) {
  tries_ = new QSpinBox;
  tries_->setObjectName("tries");
  tries_->setRange(1, limits::cells);
  tries_->setSuffix(" tries");
  tries_->setToolTip("Configurations to try for each device and problem");
  tries_->setValue(preference("tries", static_cast<int>(usual_tries)).toInt());
  connect(tries_, &QSpinBox::valueChanged, this, [](int count) { set_preference("tries", count); });

  go_on_ = make_action(
      this, {"tune_more", "Tune &More", "Ctrl+Shift+U", "Keep these tries, and make as many more", "add"},
      [this] { go_on(); });
  copy_ = make_action(this,
                      {"copy_winners", "Copy the Winners", "Ctrl+Alt+Shift+C",
                       "Copy the winners' options, macros and launch sizes", "copy"},
                      [this] { banner_->attempt([this] { copy_winners(); }); });
  save_ = make_action(this,
                      {"save_winners", "Save the Winners…", "Ctrl+Alt+Y",
                       "Write the winners as a C header, a JSON table or text", "export"},
                      [this] { ask_to_save_winners(); });

  copy_->setIconText("Copy");
  save_->setIconText("Save…");

  page_ = new QTextBrowser;
  page_->setObjectName("tuning_page");
  page_->setFrameShape(QFrame::NoFrame);
  QVBoxLayout* column = column_in(this);
  column->addLayout(row_of({tries_, make_tool_button(go_on_, true), nullptr, make_tool_button(copy_, true),
                            make_tool_button(save_, true)}));
  column->addWidget(banner_ = new Banner("tuning_banner"));
  column->addWidget(state_ = new EmptyState(page_, no_search), 1);

  connect(&session_.results, &ResultsStore::selection_changed, this, &TuningPanel::refresh);
  connect(&Appearance::instance(), &Appearance::changed, this, &TuningPanel::refresh);
  connect(&session_.runner, &Runner::progressed, this, &TuningPanel::update_actions);
  connect(&session_.runner, &Runner::proposed, this, [this](const auto& notes) { notes_ = notes; });
  connect(&session_.project, &Project::opened, this, [this] { notes_.clear(); });
  update_actions();
}

void TuningPanel::fill_menu(QMenu& menu) {
  menu.addActions({go_on_, copy_, save_});
}

void TuningPanel::tune() {
  banner_->hide();
  session_.runner.tune(tries_->value());
}

void TuningPanel::go_on() {
  size_t made = 0;
  for (const Winner& winner :
       find_winners(session_.results.outcome()->analysis, session_.results.experiment()))
    made = std::max(made, winner.tried.size());
  banner_->hide();
  session_.runner.tune(std::min(made + tries_->value(), limits::cells), true);
}

void TuningPanel::copy_winners() {
  const Analysis& analysis = session_.results.outcome()->analysis;
  QApplication::clipboard()->setText(
      qs(export_winners(analysis, analysis.cells_of(session_.results.experiment()), WinnersFormat::text)));
  banner_->show_message(Banner::Tone::note, "The winners are on the clipboard.");
}

void TuningPanel::ask_to_save_winners() {
  const ResultsStore::View view = session_.results.view();
  ask_where_to_save(window(), "Save the winners", qs(view.experiment) + "-tuned",
                    {"C header (*.h)", "JSON table (*.json)", "Text (*.txt)"},
                    [this, view](const std::filesystem::path& file, int) {
                      banner_->attempt([&] {
                        const Analysis& analysis = view.outcome->analysis;
                        write_own_file(file, FileKind::winners,
                                       export_winners(analysis, analysis.cells_of(view.experiment),
                                                      winners_format_of(file)));
                        banner_->show_message(Banner::Tone::note, "Wrote " + path_text(file));
                      });
                    });
}

void TuningPanel::update_actions() {
  const bool idle = !session_.runner.busy();

  for (QAction* action : {go_on_, copy_, save_}) action->setEnabled(idle && has_winners_);
}

void TuningPanel::showEvent(QShowEvent* event) {
  QWidget::showEvent(event);
  if (stale_) refresh();
}

void TuningPanel::refresh() {
  const ResultsStore::View view = session_.results.view();
  has_winners_ = view.outcome && was_searched(view.outcome->analysis, view.experiment) &&
                 view.outcome->analysis.fastest(view.outcome->analysis.cells_of(view.experiment));
  update_actions();
  stale_ = !isVisible();
  if (stale_) return;
  const size_t selected = view.outcome ? session_.results.selection().back() : 0;
  writer_.start([view, selected, notes = notes_, &colours = theme()](
                    const std::stop_token&) { return tuning_page(view, selected, notes, colours); },
                [this](const QString& html) {
                  const int scrolled = page_->verticalScrollBar()->value();
                  page_->setHtml(html);
                  page_->verticalScrollBar()->setValue(scrolled);
                  html.isEmpty() ? state_->show_hint(no_search) : state_->show_content();
                },
                [this](const QString& message) { state_->show_hint(message); });
}

}  // namespace kl::gui
