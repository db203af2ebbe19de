#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <QWidget>

#include "app/gui/editor/source_editor.h"
#include "core/formats/experiment_file.h"

class QMenu;
class QTabWidget;

namespace kl::gui {

class Banner;
class FindBar;

// The open files. Opening and saving throw Error.
class EditorTabs : public QWidget {
  Q_OBJECT

public:
  EditorTabs();
  ~EditorTabs() override;

  // Adds a tab unless the file has one. The file need not exist yet.
  SourceEditor& open(const std::filesystem::path& path);
  SourceEditor& open_read_only(const std::filesystem::path& path, std::string_view text);
  void close(SourceEditor& editor);
  void close_all();
  SourceEditor* find(const std::filesystem::path& path) const;
  SourceEditor* current() const;
  std::vector<SourceEditor*> editors() const;
  // Brings the file's tab to the front, and puts the cursor there if `line` is not 0.
  void activate(const std::filesystem::path& path, int line = 0, int column = 1);

  // The bytes of every file with unsaved changes.
  Overlay unsaved() const;
  void save_all();
  void show_problems(const std::vector<Problem>& problems);
  void fill_menu(QMenu& menu, QWidget* owner);

signals:
  void edited();
  // By this window, or by another program and then reloaded.
  void saved();
  void cursor_moved();

private:
  SourceEditor& add(SourceEditor* editor);
  void update_titles();
  void check_disk();
  void set_zoom(int steps);

  QTabWidget* tabs_;
  Banner* banner_;
  FindBar* find_bar_;
  QFileSystemWatcher watcher_;
  QTimer disk_timer_;
  std::vector<Problem> problems_;
  int zoom_;
};

}  // namespace kl::gui
