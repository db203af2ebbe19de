#include "app/gui/compare/text_columns.h"

#include <QtWidgets>

#include "app/gui/editor/code_view.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/widgets.h"

namespace kl::gui {
namespace {

class LogView : public CodeView {
public:
  explicit LogView(std::function<void(const std::string&)> chosen)
      : CodeView(Language::log), chosen_(std::move(chosen)) {
    setWrapMode(WrapWord);
    setWrapIndentMode(WrapIndentIndented);
  }

protected:
  void mouseReleaseEvent(QMouseEvent* event) override {
    CodeView::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && !hasSelectedText()) choose();
  }
  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() == Qt::Key_Return) {
      choose();
    } else {
      CodeView::keyPressEvent(event);
    }
  }

private:
  void choose() { chosen_(text(cursor_line() - 1).toStdString()); }

  std::function<void(const std::string&)> chosen_;
};

}  // namespace

class TextColumns::Pane : public QWidget {
public:
  explicit Pane(const std::function<void(const std::string&)>& chosen) : view_(new LogView(chosen)) {
    setMinimumWidth(250);
    dot_->setFixedSize(14, 14);
    QHBoxLayout* heading = row_of({dot_, title_}, 6);
    heading->setStretchFactor(title_, 1);
    subtitle_->setContentsMargins(8, 0, 6, 3);
    for (QWidget* label : {title_, subtitle_}) label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    QVBoxLayout* column = column_in(this);
    column->addLayout(heading);
    column->addWidget(subtitle_);
    column->addWidget(view_);
    setFocusProxy(view_);
    connect(&Appearance::instance(), &Appearance::changed, this, [this] { paint_dot(); });
  }

  void show_column(const TextColumn& column) {
    if (column.text != shown_.text) view_->set_bytes(column.text);
    shown_ = column;
    title_->set_text(column.title);
    subtitle_->set_text(column.subtitle);
    paint_dot();
    show();
  }

private:
  void paint_dot() { dot_->setPixmap(device_icon(shown_.colour).pixmap(dot_->size(), devicePixelRatio())); }

  TextColumn shown_;
  QLabel* dot_ = new QLabel;
  ElidedLabel* title_ = new ElidedLabel("heading");
  ElidedLabel* subtitle_ = new ElidedLabel("muted");
  LogView* view_;
};

TextColumns::TextColumns() : row_(row_of({}, 0)) {
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  row_->setSpacing(3);
  setWidget(new QWidget);
  widget()->setLayout(row_);
}

void TextColumns::set_columns(const std::vector<TextColumn>& columns) {
  for (size_t i = panes_.size(); i < columns.size(); ++i) {
    panes_.push_back(new Pane([this, i](const std::string& line) {
      if (on_line) on_line(i, line);
    }));
    row_->addWidget(panes_.back(), 1);
    setFocusProxy(panes_.front());
  }
  for (size_t i = 0; i < panes_.size(); ++i)
    i < columns.size() ? panes_[i]->show_column(columns[i]) : panes_[i]->hide();
}

}  // namespace kl::gui
