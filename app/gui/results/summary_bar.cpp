#include "app/gui/results/summary_bar.h"

#include <QtWidgets>

#include "app/gui/session/session.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/data/digest.h"

namespace kl::gui {
namespace {

size_t count_changed_outputs(const ResultsStore& results) {
  if (!results.pinned() || results.running()) return 0;
  return std::ranges::count_if(results.outcome()->analysis.cells_of(results.experiment()), [&](size_t index) {
    const Cell& cell = results.outcome()->results.cells[index];
    const std::optional<size_t> before = results.pinned()->find(cell.key());
    return before &&
           same_answer(results.pinned()->results.cells[*before].check.outputs, cell.check.outputs) == false;
  });
}

}  // namespace

SummaryBar::SummaryBar(Session& session)
    : session_(session),
      experiments_(make_combo_box("experiments", "The experiment on view")),
      conclusion_(make_paragraph({}, "heading")),
      further_(make_paragraph()),
      origin_(make_label({}, "muted")),
      more_(new QToolButton),
      doubts_(new Banner("doubts")) {
  conclusion_->setObjectName("conclusion");
  doubts_->most_characters = 4000;
  experiments_->setMaximumWidth(220);
  more_->setToolTip("Show or hide all the conclusions and warnings (Ctrl+Shift+A)");
  further_->setContentsMargins(10, 0, 10, 5);
  QHBoxLayout* row = row_of({experiments_, conclusion_, origin_, more_}, 10);
  row->setSpacing(10);
  row->setStretchFactor(conclusion_, 1);
  QVBoxLayout* column = column_in(this);
  column->addLayout(row);
  column->addWidget(further_);
  column->addWidget(doubts_);
  connect(more_, &QToolButton::clicked, this, &SummaryBar::toggle_all_sentences);
  connect(experiments_, &QComboBox::textActivated, this,
          [this](const QString& name) { session_.results.show_experiment(name.toStdString()); });
  connect(&session_.results, &ResultsStore::changed, this, &SummaryBar::refresh);
  refresh();
}

void SummaryBar::toggle_all_sentences() {
  expanded_ = !expanded_;
  refresh();
}

void SummaryBar::refresh() {
  const ResultsStore& results = session_.results;
  const Outcome* outcome = results.outcome().get();
  QStringList names, sentences, doubts;
  if (outcome) {
    for (const std::string& name : outcome->analysis.experiments()) names.push_back(qs(name));
    const Conclusions& conclusions = outcome->summaries.at(results.experiment()).conclusions;
    for (const std::string& sentence : conclusions.sentences) sentences.push_back(qs(sentence));
    for (const std::string& sentence : outcome->overall) sentences.push_back(qs(sentence));
    if (const size_t changed = count_changed_outputs(results); changed > 0 && !sentences.empty())
      sentences.front().prepend("The output changed since the pinned run, in " + counted(changed, "cell") +
                                ". ");
    // What is said of these cells matters more than what is said of the machine.
    for (const std::string& warning : conclusions.warnings) doubts.push_back(qs(warning));
    for (const std::string& warning : outcome->results.warnings) doubts.push_back(qs(warning));
    doubts.removeDuplicates();
  }
  if (results.running()) {
    sentences = {"Measuring…"};
    doubts.clear();
  }
  if (!experiments_->view()->isVisible()) {
    experiments_->clear();
    experiments_->addItems(names);
    experiments_->setCurrentText(qs(results.experiment()));
  }
  experiments_->setVisible(names.size() > 1);
  conclusion_->setText(sentences.value(0, "No results yet."));
  origin_->setText(outcome ? results.origin() : QString());
  further_->setText(sentences.mid(1).join('\n'));
  further_->setVisible(expanded_ && sentences.size() > 1);
  // More would leave the matrix no room, so the rest are counted until they are asked for.
  constexpr qsizetype most_doubts = 5;
  const qsizetype hidden =
      std::max<qsizetype>(sentences.size() - 1, 0) + std::max<qsizetype>(doubts.size() - most_doubts, 0);
  more_->setText(expanded_ ? "Less" : QString("%1 more").arg(hidden));
  more_->setVisible(hidden > 0);

  // A banner that the user has dismissed stays away until it has something new to say.
  if (!expanded_ && doubts.size() > most_doubts)
    doubts = doubts.first(most_doubts) << "And " + counted(doubts.size() - most_doubts, "more warning") + ".";
  const QString text = doubts.size() > 1 ? "• " + doubts.join("\n• ") : doubts.value(0);
  const bool unfinished = outcome && !results.running() && !outcome->results.complete;
  const QString message = text.isEmpty() && unfinished ? "This run was interrupted." : text;
  if (std::exchange(shown_doubts_, message) == message) return;
  std::vector<Banner::Choice> choices;
  if (unfinished) choices.push_back({"Resume", [this] { session_.runner.run(true); }});
  doubts_->show_message(Banner::Tone::warning, message, choices);
}

}  // namespace kl::gui
