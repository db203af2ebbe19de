#include "app/gui/editor/find_bar.h"

#include <QtWidgets>

#include "app/gui/editor/code_view.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"

namespace kl::gui {
namespace {

using Sci = QsciScintilla;

QLineEdit* make_field(const char* name, const QString& hint) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(hint);
  return field;
}

}  // namespace

FindBar::FindBar(std::function<CodeView*()> editor)
    : editor_(std::move(editor)),
      pattern_(make_field("find_pattern", "Find")),
      replacement_(make_field("find_replacement", "Replace with")),
      line_(make_field("find_line", "Go to line, or line:column")),
      match_case_(new QCheckBox("Aa")),
      regex_(new QCheckBox(".*")),
      outcome_(make_label({}, "muted")),
      find_row_(new QWidget),
      replace_row_(new QWidget) {
  match_case_->setToolTip("Match case");
  regex_->setToolTip("Regular expression; \\1 in the replacement is the first group");
  const auto button = [this](const ActionSpec& spec, const std::function<void()>& triggered) {
    return make_tool_button(make_action(this, spec, triggered));
  };
  find_row_->setLayout(row_of(
      {pattern_, outcome_, match_case_, regex_,
       button({"find_up", "Previous", {}, "Previous match (Shift+F3)", "up"}, [this] { find_next(false); }),
       button({"find_down", "Next", {}, "Next match (F3)", "down"}, [this] { find_next(true); }),
       button({"find_close", "Close", {}, "Close (Esc)", "close"}, [this] { leave(); })}));
  replace_row_->setLayout(row_of(
      {replacement_,
       button({"replace_one", "Replace", {}, "Replace this match (Enter)"}, [this] { replace_one(); }),
       button({"replace_all", "Replace all", "Alt+A", "Replace every match"}, [this] { replace_all(); })}));
  QVBoxLayout* column = column_in(this, 2);
  for (QWidget* row : {find_row_, replace_row_, static_cast<QWidget*>(line_)}) column->addWidget(row);

  connect(pattern_, &QLineEdit::textEdited, this, [this] {
    if (CodeView* view = editor_()) search(view->SendScintilla(Sci::SCI_GETSELECTIONSTART), true);
  });
  connect(pattern_, &QLineEdit::returnPressed, this, [this] { find_next(true); });
  connect(replacement_, &QLineEdit::returnPressed, this, &FindBar::replace_one);
  line_->setValidator(new QRegularExpressionValidator(QRegularExpression(R"(\d{1,8}(:\d{0,6})?)"), this));
  connect(line_, &QLineEdit::returnPressed, this, [this] {
    if (CodeView* view = editor_()) {
      view->go_to(line_->text().section(':', 0, 0).toInt(), line_->text().section(':', 1).toInt());
    }
    leave();
  });
  hide();
}

void FindBar::open(Mode mode) {
  CodeView* view = editor_();
  if (!view) return;
  find_row_->setVisible(mode != Mode::line);
  replace_row_->setVisible(mode == Mode::replace && !view->isReadOnly());
  line_->setVisible(mode == Mode::line);
  if (view->hasSelectedText() && !view->selectedText().contains('\n'))
    pattern_->setText(view->selectedText());
  outcome_->clear();
  show();
  QLineEdit* field = mode == Mode::line ? line_ : pattern_;
  field->selectAll();
  field->setFocus();
}

void FindBar::leave() {
  if (CodeView* view = editor_()) view->setFocus();
  hide();
}

bool FindBar::event(QEvent* event) {
  const bool key = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
  if (!key || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape) return QWidget::event(event);
  if (event->type() == QEvent::KeyPress) leave();
  event->accept();
  return true;
}

// Leaves the match as Scintilla's target. Searches backwards when `to` is before `from`.
bool FindBar::find_between(CodeView& view, long from, long to) const {
  const QByteArray pattern = pattern_->text().toUtf8();
  view.SendScintilla(Sci::SCI_SETSEARCHFLAGS,
                     (match_case_->isChecked() ? Sci::SCFIND_MATCHCASE : 0) |
                         (regex_->isChecked() ? Sci::SCFIND_REGEXP | Sci::SCFIND_POSIX : 0));
  view.SendScintilla(Sci::SCI_SETTARGETRANGE, from, to);
  return !pattern.isEmpty() &&
         view.SendScintilla(Sci::SCI_SEARCHINTARGET, pattern.size(), pattern.constData()) >= 0;
}

void FindBar::search(long from, bool forward) {
  CodeView& view = *editor_();
  const long first = forward ? 0 : view.length(), last = forward ? view.length() : 0;
  const bool found = find_between(view, from, last) || find_between(view, first, last);
  outcome_->setText(found || pattern_->text().isEmpty() ? "" : "No match");
  if (!found) return;
  const long start = view.SendScintilla(Sci::SCI_GETTARGETSTART),
             end = view.SendScintilla(Sci::SCI_GETTARGETEND);
  view.reveal(static_cast<int>(view.SendScintilla(Sci::SCI_LINEFROMPOSITION, start)) + 1);
  view.SendScintilla(Sci::SCI_SETSEL, start, end);
}

void FindBar::find_next(bool forward) {
  if (CodeView* view = editor_()) {
    search(view->SendScintilla(forward ? Sci::SCI_GETSELECTIONEND : Sci::SCI_GETSELECTIONSTART), forward);
  }
}

// Returns the end of the new text.
long FindBar::replace_target(CodeView& view) const {
  const QByteArray text = replacement_->text().toUtf8();
  view.SendScintilla(regex_->isChecked() ? Sci::SCI_REPLACETARGETRE : Sci::SCI_REPLACETARGET, text.size(),
                     text.constData());
  return view.SendScintilla(Sci::SCI_GETTARGETEND);
}

void FindBar::replace_one() {
  CodeView* view = editor_();
  if (!view || view->isReadOnly()) return;
  long end = view->SendScintilla(Sci::SCI_GETSELECTIONEND);
  if (find_between(*view, view->SendScintilla(Sci::SCI_GETSELECTIONSTART), end)) end = replace_target(*view);
  search(end, true);
}

void FindBar::replace_all() {
  CodeView* view = editor_();
  if (!view || view->isReadOnly()) return;
  int count = 0;
  view->beginUndoAction();
  for (long from = 0; from < view->length() && find_between(*view, from, view->length()); ++count) {
    const bool empty =
        view->SendScintilla(Sci::SCI_GETTARGETSTART) == view->SendScintilla(Sci::SCI_GETTARGETEND);
    from = replace_target(*view) + (empty ? 1 : 0);
  }
  view->endUndoAction();
  outcome_->setText(QString("%1 replaced").arg(count));
}

}  // namespace kl::gui
