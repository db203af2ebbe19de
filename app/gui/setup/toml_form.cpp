#include "app/gui/setup/toml_form.h"

#include <QtWidgets>

#include "app/gui/session/project.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/experiment_file.h"

namespace kl::gui {
namespace {

constexpr int label_width = 84;

// Scrolling the form must not change the box that passes under the pointer.
class SteadyComboBox : public QComboBox {
protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

// Whether `line` lies in a later element of an array of tables than the one that `path` leads into.
bool is_before_element(const TomlDocument& document, const TomlPath& path, int line) {
  const int* element = path.size() > 2 ? std::get_if<int>(&path[1]) : nullptr;
  const int next = element ? document.line({path[0], *element + 1}) : 0;
  return next > 0 && next <= line;
}

std::string summary_of(const Project& project) {
  std::string summary = std::to_string(static_cast<int>(project.kind() == Project::Kind::results));
  for (const MacroUse& macro : project.macros())
    summary += macro.name + std::string(to_string(macro.use)) + macro.value;
  for (const Include& header : project.missing_headers()) summary += header.name;
  if (project.kind() == Project::Kind::kernel) {
    for (const NamedExpression& define : project.source().defines) summary += define.name + to_toml(define);
  }
  for (const KernelSignature& kernel : project.kernels()) {
    summary += kernel.name + "(";
    for (const KernelParameter& parameter : kernel.parameters) {
      summary += parameter.type + std::to_string(static_cast<int>(parameter.kind)) + parameter.name + ",";
    }
  }
  return summary;
}

}  // namespace

TomlForm::TomlForm(Project& project) : project_(project) {
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFocusPolicy(Qt::NoFocus);
  connect(&project_, &Project::parsed, this, &TomlForm::follow_project);
}

void TomlForm::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  follow_project();
}

void TomlForm::follow_project() {
  if (!isVisible()) return;
  if (!grid_ || project_.experiment_text() != shown_text_ || summary_of(project_) != shown_kernels_)
    rebuild();
  show_error();
}

void TomlForm::rebuild() {
  const QWidget* focus = QApplication::focusWidget();
  const QString focus_name = isAncestorOf(focus) ? focus->objectName() : QString();
  const auto* focus_line = qobject_cast<const QLineEdit*>(focus);
  const int cursor = focus_line ? focus_line->cursorPosition() : 0;
  const int scrolled = verticalScrollBar()->value();

  shown_text_ = project_.experiment_text();
  shown_kernels_ = summary_of(project_);
  fields_.clear();
  typing_in_ = nullptr;
  auto* page = new QWidget;
  page->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  grid_ = new QGridLayout;
  grid_->setHorizontalSpacing(6);
  grid_->setVerticalSpacing(3);
  grid_->setColumnStretch(1, 1);
  general_error_ = make_paragraph({}, "error");
  general_error_->hide();
  QVBoxLayout* column = column_in(page, 8, 4);
  column->addWidget(general_error_);
  column->addLayout(grid_);
  column->addStretch();
  try {
    document_.emplace(shown_text_);
    if (shown_text_.empty()) {
      add_row(nullptr,
              {make_paragraph("The launch appears once the file has a kernel that compiles.", "muted")});
      build_without_document();
    } else {
      build();
    }
  } catch (const std::runtime_error&) {
    add_row(nullptr,
            {make_paragraph("The form returns once the experiment's tab holds valid TOML.", "muted")});
  }

  // The old page may be in the middle of sending the signal that led here.
  if (QWidget* old = takeWidget()) {
    for (QWidget* child : old->findChildren<QWidget*>()) child->blockSignals(true);
    old->deleteLater();
  }
  setWidget(page);
  page->adjustSize();
  verticalScrollBar()->setValue(scrolled);
  if (auto* again = focus_name.isEmpty() ? nullptr : page->findChild<QWidget*>(focus_name)) {
    again->setFocus();
    if (auto* line = qobject_cast<QLineEdit*>(again)) line->setCursorPosition(cursor);
  }
}

void TomlForm::restructure(const Edit& edit) {
  try {
    TomlDocument edited(project_.experiment_text());
    edit(edited);
    shown_text_ = edited.text();
    project_.set_experiment_text(edited.text());
    rebuild();
  } catch (const std::runtime_error& error) {
    general_error_->setText(error.what());
    general_error_->show();
  }
}

void TomlForm::type_into(QLineEdit* line, const Edit& edit) {
  try {
    if (std::exchange(typing_in_, line) != line) before_typing_.emplace(project_.experiment_text());
    TomlDocument edited = *before_typing_;
    edit(edited);
    typing_error_.clear();
    document_ = edited;
    shown_text_ = edited.text();
    project_.set_experiment_text(edited.text());
    document_edited();
  } catch (const std::runtime_error& error) {
    typing_error_ = error.what();
  }
  show_error();
}

void TomlForm::show_error() {
  const Field* culprit = nullptr;
  QString message;
  if (typing_in_ && !typing_error_.isEmpty()) {
    culprit = &*std::ranges::find(fields_, typing_in_, &Field::widget);
    message = typing_error_;
  } else if (const std::optional<Error>& error = project_.error()) {
    message = error->what();
    static const QRegularExpression index(R"(\[\d+\]|\.\d+(?=\.|$))");
    const QString key = qs(error->key()).remove(index) + ".";
    // Of the fields for that key, the one whose value starts nearest above the error's line.
    int nearest = 0;
    for (const Field& field : fields_) {
      const int line = document_->line(field.path);
      const bool is_for_key = key.startsWith(qs(dotted_key(field.path)) + ".");
      if (!is_for_key || line > error->location().line || line < nearest) continue;
      if (is_before_element(*document_, field.path, error->location().line)) continue;
      nearest = line;
      culprit = &field;
      message = qs(error->message());
    }
  }
  for (const Field& field : fields_) {
    restyle(field.widget, "invalid", &field == culprit);
    if (field.message && (!culprit || field.message != culprit->message)) field.message->hide();
  }
  QLabel* label = culprit && culprit->message ? culprit->message : general_error_;
  if (label != general_error_) general_error_->hide();
  label->setText(message);
  label->setVisible(!message.isEmpty());
}

void TomlForm::add_heading(const QString& title, const QString& help,
                           std::initializer_list<QWidget*> buttons) {
  QLabel* label = make_label(title, "heading");
  label->setToolTip(plain_tooltip(help));
  QHBoxLayout* row = row_of({label, nullptr}, 0);
  row->setContentsMargins(0, grid_->count() > 0 ? 8 : 0, 0, 0);
  row->setSpacing(0);
  for (QWidget* widget : buttons) row->addWidget(widget);
  grid_->addLayout(row, grid_->rowCount(), 0, 1, 2);
}

void TomlForm::add_row(QWidget* label, std::initializer_list<QWidget*> widgets) {
  const int row = grid_->rowCount();
  if (label) {
    label->setFixedWidth(label_width);
    grid_->addWidget(label, row, 0);
  }
  grid_->addLayout(row_of(widgets, 0), row, label ? 1 : 0, 1, label ? 1 : 2);
  QLabel* message = nullptr;
  for (Field& field : fields_) {
    if (field.message || (field.widget != label && std::ranges::count(widgets, field.widget) == 0)) continue;
    if (!message) {
      message = make_paragraph({}, "error");
      message->setObjectName(name_of(field.path) + ":error");
      message->hide();
      grid_->addWidget(message, row + 1, 0, 1, 2);
    }
    field.message = message;
  }
}

void TomlForm::add_field(const QString& label, const TomlPath& path, Spelling spelling, const QString& hint,
                         const QString& help) {
  auto* name = new ElidedLabel;
  name->set_text(label);
  add_row(name, {field(path, spelling, hint, help)});
}

QString TomlForm::name_of(const TomlPath& path) {
  QStringList steps;
  for (const auto& step : path) {
    const auto* key = std::get_if<std::string>(&step);
    steps.push_back(key ? qs(*key) : QString::number(std::get<int>(step)));
  }
  return steps.join('.');
}

QLineEdit* TomlForm::field(const TomlPath& path, Spelling spelling, const QString& hint,
                           const QString& help) {
  auto* line = new QLineEdit(qs(field_text(document(), path, spelling)));
  line->setObjectName(name_of(path));
  line->setAccessibleName(help);
  line->setPlaceholderText(hint);
  line->setToolTip(plain_tooltip(help));
  line->setCursorPosition(0);
  line->setReadOnly(project_.kind() == Project::Kind::results);
  connect(line, &QLineEdit::textEdited, this, [this, line, path, spelling](const QString& typed) {
    type_into(line, [&](TomlDocument& edited) { set_field(edited, path, spelling, typed.toStdString()); });
  });
  fields_.push_back({path, line});
  return line;
}

QLineEdit* TomlForm::key_field(const TomlPath& path) {
  auto* line = new QLineEdit(qs(std::get<std::string>(path.back())));
  line->setObjectName(name_of(path) + ":name");
  line->setToolTip("Its name");
  line->setCursorPosition(0);
  line->setReadOnly(project_.kind() == Project::Kind::results);
  connect(line, &QLineEdit::editingFinished, this, [this, line, path] {
    if (!line->isModified() || line->text().trimmed().isEmpty()) return;
    line->setModified(false);
    // The focus has to settle first. The field that it moves to is then found again under the new name.
    QTimer::singleShot(0, line, [this, line, path] {
      TomlPath renamed = path;
      renamed.back() = line->text().trimmed().toStdString();
      if (QWidget* focus = QApplication::focusWidget(); isAncestorOf(focus)) {
        focus->setObjectName(focus->objectName().replace(name_of(path), name_of(renamed)));
      }
      restructure([&](TomlDocument& edited) { edited.rename(path, std::get<std::string>(renamed.back())); });
    });
  });
  return line;
}

QComboBox* TomlForm::selector(const QString& name, const QStringList& options, int current,
                              const QString& help, const std::function<void(int)>& chosen) {
  auto* box = new SteadyComboBox;
  box->setObjectName(name);
  box->setFocusPolicy(Qt::StrongFocus);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(4);
  box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  box->addItems(options);
  box->setCurrentIndex(current);
  box->setToolTip(plain_tooltip(help));
  box->setEnabled(project_.kind() != Project::Kind::results);
  connect(box, &QComboBox::activated, this, chosen);
  return box;
}

QComboBox* TomlForm::switcher(const QString& name, const QStringList& options, int& shown,
                              const QString& help) {
  QComboBox* box = selector(name, options, shown, help, [this, &shown](int index) {
    shown = index;
    rebuild();
  });
  box->setEnabled(true);
  return box;
}

QComboBox* TomlForm::choice(const TomlPath& path, const QStringList& options, const QString& help) {
  QStringList all = options;
  const QString value = qs(document().get(path));
  if (!value.isEmpty() && !all.contains(value)) all.push_back(value);
  QComboBox* box = selector(
      name_of(path), all, static_cast<int>(std::max<qsizetype>(all.indexOf(value), 0)), help,
      [this, path, all](int index) {
        restructure([&](TomlDocument& edited) { edited.set(path, toml_string(all[index].toStdString())); });
      });
  fields_.push_back({path, box});
  return box;
}

QWidget* TomlForm::toggle(const TomlPath& path, const QString& text, bool fallback, const QString& help) {
  auto* box = new QCheckBox(text);
  box->setObjectName(name_of(path));
  box->setToolTip(plain_tooltip(help));
  box->setChecked(document().kind(path) == TomlDocument::Kind::missing ? fallback
                                                                       : document().get(path) == "true");
  box->setEnabled(project_.kind() != Project::Kind::results);
  connect(box, &QCheckBox::clicked, this, [this, path, fallback](bool on) {
    restructure([&](TomlDocument& edited) {
      on == fallback ? edited.erase(path) : edited.set(path, on ? "true" : "false");
    });
  });
  return box;
}

QToolButton* TomlForm::button(const QString& name, const QString& icon_name, const QString& help,
                              const Edit& edit) {
  auto* tool = new QToolButton;
  tool->setObjectName(name);
  tool->setIcon(icon(icon_name, &charts::Theme::muted));
  tool->setIconSize({14, 14});
  tool->setFixedSize(22, 22);
  tool->setToolTip(plain_tooltip(help));
  tool->setAccessibleName(help);
  tool->setEnabled(project_.kind() != Project::Kind::results);
  if (edit) connect(tool, &QToolButton::clicked, this, [this, edit] { restructure(edit); });
  return tool;
}

QToolButton* TomlForm::remove_button(const TomlPath& path) {
  return button(name_of(path) + ":remove", "close", "Remove it",
                [path](TomlDocument& edited) { edited.erase(path); });
}

}  // namespace kl::gui
