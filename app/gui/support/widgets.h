#pragma once

// Small widgets and builders that the panels share.

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QStackedWidget>
#include <functional>

class QComboBox;
class QSplitter;
class QTableView;
class QToolButton;

namespace kl::gui {

// A label that never takes its text for markup. Roles are styled in style.qss.
QLabel* make_label(const QString& text = {}, const char* role = "");
// The same, wrapping and selectable.
QLabel* make_paragraph(const QString& text = {}, const char* role = "");
QToolButton* make_tool_button(QAction* action, bool with_text = false);
// As wide as its longest item.
QComboBox* make_combo_box(const char* name, const QString& help);
QSplitter* make_splitter(Qt::Orientation orientation, const char* name);

struct ActionSpec {
  const char* name;  // the object name, by which tests and saved layouts find it
  QString text;
  QString keys;  // "Ctrl+S"
  QString help;
  QString icon;
};
// An action of `owner` whose tooltip gives the help and the shortcut.
QAction* make_action(QWidget* owner, const ActionSpec& spec, const std::function<void()>& triggered);

// Layouts from a list of widgets. A null entry is a stretch.
QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets, int margin = 4);
QVBoxLayout* column_in(QWidget* parent, int margin = 0, int spacing = 0);

// Changes a property that style.qss selects on.
void restyle(QWidget* widget, const char* property, const QVariant& value);
// Compact rows, no editing, Tab leaves the table, and Ctrl+C copies the selection.
void set_up_table(QTableView* table);

// One line that shrinks with an ellipsis, and has its whole text as a tooltip.
class ElidedLabel : public QLabel {
public:
  explicit ElidedLabel(const char* role = "");
  void set_text(const QString& text);
  QSize minimumSizeHint() const override { return {20, QLabel::minimumSizeHint().height()}; }

protected:
  void paintEvent(QPaintEvent* event) override;
};

// Shows either its content or a sentence that says how to fill it.
class EmptyState : public QStackedWidget {
public:
  EmptyState(QWidget* content, const QString& hint);
  void show_content() { setCurrentIndex(1); }
  void show_hint(const QString& hint);

private:
  QLabel* hint_;
};

// An inline message with optional buttons; hidden while it has nothing to say.
class Banner : public QFrame {
public:
  enum class Tone { note, warning, error };
  struct Choice {
    QString text;
    std::function<void()> chosen;
  };

  explicit Banner(const char* name);
  void show_message(Tone tone, const QString& text, const std::vector<Choice>& choices = {});
  void show_error(const QString& text) { show_message(Tone::error, text); }
  // Runs `act`, and shows whatever it throws. Returns whether all went well.
  bool attempt(const std::function<void()>& act);
  // A banner must leave room for the panel under it, so longer text is cut.
  int most_characters = 500;

  QString text() const { return isHidden() ? QString() : label_->text(); }

private:
  QLabel* label_;
  QHBoxLayout* buttons_;
};

}  // namespace kl::gui
