#include "app/gui/compare/diff_panel.h"

#include <QtWidgets>

#include "app/gui/editor/code_view.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/editing/code_map.h"
#include "core/editing/line_diff.h"

namespace kl::gui {

// Both texts, padded so that equal lines face each other.
struct DiffPanel::Aligned {
  struct Side {
    std::string text;
    std::vector<int> shades, numbers;
    int changed = 0;
  };
  std::array<Side, 2> sides;
  std::vector<int> changes;

  explicit Aligned(const std::array<std::string, 2>& texts) {
    const std::array lines = {text_lines(texts[0]), text_lines(texts[1])};
    bool was_same = true;
    for (const DiffRow& row : diff_lines(lines[0], lines[1])) {
      for (size_t i = 0; i < 2; ++i) {
        const int line = i == 0 ? row.left : row.right;
        Side& side = sides[i];
        side.text.append(line < 0 ? "" : lines[i][line]) += '\n';
        side.numbers.push_back(line + 1);
        side.shades.push_back(row.same   ? -1
                              : line < 0 ? CodeView::absent
                              : i == 0   ? CodeView::removed
                                         : CodeView::added);
        side.changed += !row.same && line >= 0 ? 1 : 0;
      }
      if (std::exchange(was_same, row.same) && !row.same)
        changes.push_back(static_cast<int>(sides[0].numbers.size()));
    }
  }
};

QString listing_caption(CodeLanguage language) {
  static constexpr std::array captions{"Assembly", "LLVM IR", "PTX", "Text"};
  return captions.at(static_cast<std::size_t>(language));
}

DiffPanel::DiffPanel(ResultsStore& results)
    : SelectionPanel(results),
      language_(make_combo_box("diff_language", "The kind of generated code")),
      other_(new QComboBox),
      summary_(make_label()) {
  setObjectName("diff");
  summary_->setObjectName("diff_summary");
  other_->setToolTip("Which of the selected cells to compare with the first");
  auto* content = new QWidget;
  auto* grid = new QGridLayout;
  grid->setSpacing(3);
  for (int i = 0; i < 2; ++i) {
    views_[i] = new CodeView(Language::assembly);
    views_[i]->setObjectName(i == 0 ? "diff_left" : "diff_right");
    titles_[i] = new ElidedLabel("heading");
    titles_[i]->setContentsMargins(8, 0, 4, 0);
    titles_[i]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    grid->addWidget(titles_[i], 0, i);
    grid->addWidget(views_[i], 1, i);
    grid->setColumnStretch(i, 1);
  }
  for (int i = 0; i < 2; ++i) {
    connect(views_[i]->verticalScrollBar(), &QScrollBar::valueChanged, views_[1 - i],
            &CodeView::setFirstVisibleLine);
  }
  const auto stepper = [this](const ActionSpec& spec, bool forward) {
    return make_tool_button(make_action(this, spec, [this, forward] { step(forward); }));
  };
  QVBoxLayout* column = column_in(content);
  column->addLayout(
      row_of({language_, other_, summary_, nullptr,
              stepper({"previous_change", "Previous", "Alt+Up", "Previous difference", "up"}, false),
              stepper({"next_change", "Next", "Alt+Down", "Next difference", "down"}, true)},
             8));
  column->addLayout(grid, 1);
  state_ = new EmptyState(content, {});
  column_in(this)->addWidget(state_);
  setFocusProxy(views_[1]);
  for (QComboBox* box : {language_, other_}) {
    connect(box, &QComboBox::activated, this, [this] {
      shown_ = {};
      refresh();
    });
  }
}

void DiffPanel::refresh() {
  const Cells& cells = results_.selection();
  const auto give_up = [this](const QString& hint) {
    job_.abandon();
    shown_ = {};
    state_->show_hint(hint);
  };
  if (cells.size() < 2) {
    give_up(
        "Select two cells of the matrix, with Ctrl+click or Shift+arrow, to compare their generated code.");
    return;
  }
  const Outcome& outcome = *results_.outcome();
  const int chosen = std::clamp(other_->currentIndex(), 0, static_cast<int>(cells.size()) - 2);
  other_->clear();
  for (size_t i = 1; i < cells.size(); ++i) other_->addItem(qs(outcome.label(cells[i])));
  other_->setCurrentIndex(chosen);
  other_->setVisible(cells.size() > 2);

  const std::array pair = {cells.front(), cells[chosen + 1]};
  const std::array builds = {outcome.results.cells[pair[0]].build, outcome.results.cells[pair[1]].build};
  for (size_t i = 0; i < 2; ++i) {
    if (builds[i] && !builds[i]->listings.empty()) continue;
    give_up(
        qs(outcome.label(pair[i])) +
        " has no generated code to show. The built-in driver gives assembly and IR, and NVIDIA's gives PTX.");
    return;
  }
  titles_[0]->set_text(qs(outcome.label(pair[0])));
  titles_[1]->set_text(qs(outcome.label(pair[1])));
  if (std::exchange(shown_, builds) == builds) return;
  const QString wanted = language_->currentText().isEmpty() ? "Assembly" : language_->currentText();
  language_->clear();
  for (const Listing& listing : builds[0]->listings) language_->addItem(listing_caption(listing.language));
  language_->setCurrentText(wanted);
  language_->show();
  compare(
      [builds, index = language_->currentIndex()] {
        // Two drivers may have no language in common; each then shows its first.
        const Listing& left = builds[0]->listings[index];
        const auto right = std::ranges::find(builds[1]->listings, left.language, &Listing::language);
        return std::array{
            map_code(left, {}).text,
            map_code(right == builds[1]->listings.end() ? builds[1]->listings.front() : *right, {}).text};
      },
      {titles_[0]->text(), titles_[1]->text()}, Language::assembly);
}

void DiffPanel::show_sources(const QString& left_title, const std::string& left, const QString& right_title,
                             const std::string& right) {
  mark_fresh();
  shown_ = {};
  language_->hide();
  other_->hide();
  compare([left, right] { return std::array{left, right}; }, {left_title, right_title}, Language::opencl);
}

void DiffPanel::compare(const std::function<std::array<std::string, 2>()>& texts,
                        const std::array<QString, 2>& titles, Language language) {
  summary_->setText("Comparing…");
  job_.start([texts](const std::stop_token&) { return Aligned(texts()); },
             [this, titles, language](Aligned aligned) {
               for (size_t i = 0; i < 2; ++i) {
                 titles_[i]->set_text(titles[i]);
                 views_[i]->set_language(language);
               }
               show_aligned(std::move(aligned));
             },
             [this](const QString& message) { state_->show_hint(message); });
}

void DiffPanel::show_aligned(Aligned aligned) {
  state_->show_content();
  for (size_t i = 0; i < 2; ++i) {
    views_[i]->set_bytes(aligned.sides[i].text);
    views_[i]->set_shades(std::move(aligned.sides[i].shades));
    views_[i]->set_numbers(std::move(aligned.sides[i].numbers));
  }
  changes_ = std::move(aligned.changes);
  summary_->setText(changes_.empty() ? "Identical"
                                     : counted(aligned.sides[0].changed, "line") + " removed, " +
                                           counted(aligned.sides[1].changed, "line") + " added");
  if (!changes_.empty()) views_[1]->go_to(changes_.front());
}

void DiffPanel::step(bool forward) {
  if (changes_.empty()) return;
  const int line = views_[1]->cursor_line();
  const auto next =
      forward ? std::ranges::upper_bound(changes_, line) : std::ranges::lower_bound(changes_, line);
  views_[1]->go_to(forward ? (next == changes_.end() ? changes_.front() : *next)
                           : (next == changes_.begin() ? changes_.back() : *(next - 1)));
}

}  // namespace kl::gui
