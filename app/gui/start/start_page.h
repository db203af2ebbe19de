#pragma once

#include <QWidget>
#include <filesystem>

#include "app/gui/support/background.h"
#include "core/formats/experiment_file.h"

class QLineEdit;
class QListWidget;

namespace kl::gui {

// The first thing on view: the library, templates and recent files.
class StartPage : public QWidget {
  Q_OBJECT

public:
  StartPage();

  static void add_recent(const std::filesystem::path& file);
  // Those that still exist, the latest first.
  static QStringList recent_files();
  // Opens the library's selected experiment.
  void open_selected(bool run);

signals:
  void library_chosen(const std::filesystem::path& bundled_file, bool run);
  void template_chosen(int index);
  void file_chosen(const std::filesystem::path& file);
  void browse_chosen();
  void failed(const QString& message);

protected:
  void showEvent(QShowEvent* event) override;

private:
  QWidget* make_library_column();
  QWidget* make_files_column();
  void list_library();
  void filter_library();

  QLineEdit* search_;
  QListWidget *library_, *recent_;
  Background job_;
};

}  // namespace kl::gui
