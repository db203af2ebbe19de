#include "app/gui/support/widgets.h"

#include <QtWidgets>

#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"

namespace kl::gui {
namespace {

void copy_selection(const QTableView& table) {
  constexpr int most_rows = 100'000;  // selecting all of a large buffer must not exhaust memory
  QString text;
  for (const QItemSelectionRange& range : table.selectionModel()->selection()) {
    for (int row = range.top(); row <= std::min(range.bottom(), range.top() + most_rows); ++row) {
      for (int column = range.left(); column <= range.right(); ++column) {
        text += table.model()->index(row, column).data().toString() + (column == range.right() ? '\n' : '\t');
      }
    }
  }
  QApplication::clipboard()->setText(text);
}

}  // namespace

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QLabel* make_paragraph(const QString& text, const char* role) {
  QLabel* label = make_label(text, role);
  label->setWordWrap(true);
  label->setMinimumWidth(40);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setFocusPolicy(Qt::NoFocus);
  return label;
}

QToolButton* make_tool_button(QAction* action, bool with_text) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  if (with_text) button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return button;
}

QComboBox* make_combo_box(const char* name, const QString& help) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setToolTip(help);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  return box;
}

QSplitter* make_splitter(Qt::Orientation orientation, const char* name) {
  auto* splitter = new QSplitter(orientation);
  splitter->setObjectName(name);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  return splitter;
}

QAction* make_action(QWidget* owner, const ActionSpec& spec, const std::function<void()>& triggered) {
  auto* action = new QAction(spec.text, owner);
  action->setObjectName(spec.name);
  action->setShortcut(QKeySequence(spec.keys));
  if (!spec.icon.isEmpty()) action->setIcon(icon(spec.icon));
  const QString keys = action->shortcut().toString(QKeySequence::NativeText);
  action->setToolTip(keys.isEmpty() ? spec.help : QString("%1 (%2)").arg(spec.help, keys));
  action->setWhatsThis(spec.help);
  owner->addAction(action);
  QObject::connect(action, &QAction::triggered, owner, triggered);
  return action;
}

QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets, int margin) {
  auto* row = new QHBoxLayout;
  row->setContentsMargins(margin, margin / 2, margin, margin / 2);
  row->setSpacing(4);
  for (QWidget* widget : widgets) {
    if (widget) {
      row->addWidget(widget);
    } else {
      row->addStretch();
    }
  }
  return row;
}

QVBoxLayout* column_in(QWidget* parent, int margin, int spacing) {
  auto* column = new QVBoxLayout(parent);
  column->setContentsMargins(margin, margin, margin, margin);
  column->setSpacing(spacing);
  return column;
}

void restyle(QWidget* widget, const char* property, const QVariant& value) {
  if (widget->property(property) == value) return;
  widget->setProperty(property, value);
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
}

void set_up_table(QTableView* table) {
  table->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table->setTabKeyNavigation(false);
  table->setWordWrap(false);
  table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table->horizontalHeader()->setHighlightSections(false);
  table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  table->horizontalHeader()->setTextElideMode(Qt::ElideRight);
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
  table->verticalHeader()->hide();
  new QShortcut(QKeySequence::Copy, table, [table] { copy_selection(*table); }, Qt::WidgetShortcut);
}

ElidedLabel::ElidedLabel(const char* role) {
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
}

void ElidedLabel::set_text(const QString& text) {
  setText(text);
  setToolTip(plain_tooltip(text));
}

void ElidedLabel::paintEvent(QPaintEvent*) {
  QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()),
                          fontMetrics().elidedText(text(), Qt::ElideMiddle, contentsRect().width() + 1));
}

EmptyState::EmptyState(QWidget* content, const QString& hint) : hint_(make_paragraph(hint, "empty")) {
  hint_->setAlignment(Qt::AlignCenter);
  hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  addWidget(hint_);
  addWidget(content);
}

void EmptyState::show_hint(const QString& hint) {
  hint_->setText(hint);
  setCurrentIndex(0);
}

Banner::Banner(const char* name) : label_(make_paragraph()), buttons_(row_of({}, 0)) {
  setObjectName(name);
  auto* dismiss = make_tool_button(
      make_action(this, {"dismiss", "Dismiss", {}, "Hide this message", "close"}, [this] { hide(); }));
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 2, 2, 2);
  row->addWidget(label_, 1);
  row->addLayout(buttons_);
  row->addWidget(dismiss);
  hide();
}

bool Banner::attempt(const std::function<void()>& act) {
  try {
    act();
    return true;
  } catch (const std::exception& error) {
    show_error(QString::fromUtf8(error.what()));
    return false;
  }
}

void Banner::show_message(Tone tone, const QString& text, const std::vector<Choice>& choices) {
  restyle(this, "banner", tone == Tone::note ? "note" : tone == Tone::warning ? "warning" : "error");

  label_->setText(text.size() > most_characters ? text.left(most_characters) + "…" : text);
  label_->setToolTip(text.size() > most_characters ? plain_tooltip(text) : QString());
  while (QLayoutItem* item = buttons_->takeAt(0)) {
    item->widget()->hide();
    item->widget()->deleteLater();
    delete item;
  }
  for (const Choice& choice : choices) {
    auto* button = new QPushButton(choice.text);
    connect(button, &QPushButton::clicked, this, [this, chosen = choice.chosen] {
      hide();
      chosen();
    });
    buttons_->addWidget(button);
  }
  setVisible(!text.isEmpty());
}

}  // namespace kl::gui
