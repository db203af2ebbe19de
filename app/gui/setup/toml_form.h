#pragma once

#include <QScrollArea>
#include <functional>
#include <optional>

#include "core/editing/launch_editing.h"

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QToolButton;

namespace kl::gui {

class Project;

// A form whose fields are places in the project's experiment file. Every key typed is an edit of that file's
// text, and a mistake is shown under the field that holds it. A subclass lays out the fields in build().
class TomlForm : public QScrollArea {
public:
  explicit TomlForm(Project& project);

protected:
  using Edit = std::function<void(TomlDocument&)>;

  virtual void build() = 0;
  // For a bare kernel that has no launch yet.
  virtual void build_without_document() {}
  // Called after a field has changed the document, for texts that depend on it.
  virtual void document_edited() {}
  void rebuild();
  // An edit that changes which fields there are.
  void restructure(const Edit& edit);

  const TomlDocument& document() const { return *document_; }
  Project& project() const { return project_; }

  // Rows. `label` may be null, and widgets then take the whole width.
  void add_heading(const QString& title, const QString& help, std::initializer_list<QWidget*> buttons = {});
  void add_row(QWidget* label, std::initializer_list<QWidget*> widgets);
  void add_field(const QString& label, const TomlPath& path, Spelling spelling, const QString& hint,
                 const QString& help);

  // Widgets, named after their paths: "buffers.x.count", "variants.0.global".
  QLineEdit* field(const TomlPath& path, Spelling spelling, const QString& hint, const QString& help);
  QLineEdit* key_field(const TomlPath& path);
  // The first option is what a missing key means.
  QComboBox* choice(const TomlPath& path, const QStringList& options, const QString& help);
  QComboBox* selector(const QString& name, const QStringList& options, int current, const QString& help,
                      const std::function<void(int)>& chosen);
  // Picks which of several like things the form shows. It changes nothing in the file.
  QComboBox* switcher(const QString& name, const QStringList& options, int& shown, const QString& help);
  QWidget* toggle(const TomlPath& path, const QString& text, bool fallback, const QString& help);
  QToolButton* button(const QString& name, const QString& icon, const QString& help, const Edit& edit);
  QToolButton* remove_button(const TomlPath& path);
  static QString name_of(const TomlPath& path);

  void showEvent(QShowEvent* event) override;

private:
  struct Field {
    TomlPath path;
    QWidget* widget;
    QLabel* message = nullptr;
  };

  void follow_project();
  void type_into(QLineEdit* line, const Edit& edit);
  void show_error();

  Project& project_;
  std::optional<TomlDocument> document_;
  std::string shown_text_, shown_kernels_;
  // Each key typed is applied to the document as it was before the first, so that a field that passes
  // through being empty keeps its key's place and comment.
  QLineEdit* typing_in_ = nullptr;
  std::optional<TomlDocument> before_typing_;
  QString typing_error_;
  QGridLayout* grid_ = nullptr;
  QLabel* general_error_ = nullptr;
  std::vector<Field> fields_;
};

}  // namespace kl::gui
