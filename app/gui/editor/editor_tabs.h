#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <QWidget>

#include "app/gui/editor/source_editor.h"
#include "app/gui/session/open_files.h"

class QMenu;
class QTabWidget;

namespace kl::gui {

class Banner;
class FindBar;

// The open files, a tab each. Opening and saving throw Error.
class EditorTabs : public QWidget, public OpenFiles {
  Q_OBJECT

public:
  EditorTabs();
  ~EditorTabs() override;

  void add(const std::filesystem::path& path) override { open(path); }
  void add_read_only(const std::filesystem::path& path, std::string_view text) override;
  void edit(const std::filesystem::path& path, std::string_view bytes) override;
  void close_all_but(const std::vector<std::filesystem::path>& wanted) override;
  void close_all() override;
  void go_to(const std::filesystem::path& path, int line, int column) override;
  size_t count() const override { return editors().size(); }
  std::string text_of(const std::filesystem::path& open_file) const override {
    return find(open_file)->bytes();
  }
  Overlay unsaved() const override;

  SourceEditor& open(const std::filesystem::path& path);
  SourceEditor* find(const std::filesystem::path& path) const;
  SourceEditor* current() const;
  std::vector<SourceEditor*> editors() const;
  // Brings the file's tab to the front, and leaves the focus where it is.
  void activate(const std::filesystem::path& path);

  void save_all();
  void save(const std::filesystem::path& open_file);
  void show_problems(const std::vector<Problem>& problems);
  void show_heat(std::vector<LineHeat> heat);
  void show_step(std::optional<LineValues> step);
  void fill_menu(QMenu& menu, QWidget* owner);

signals:
  void edited();
  // By this window, or by another program and then reloaded.
  void saved();
  void cursor_moved();

private:
  SourceEditor& add_tab(SourceEditor* editor);
  void close_tab(SourceEditor* editor);
  void update_titles();
  void check_disk();
  void set_zoom(int steps);

  QTabWidget* tabs_;
  Banner* banner_;
  FindBar* find_bar_;
  QFileSystemWatcher watcher_;
  QTimer disk_timer_;
  std::vector<Problem> problems_;
  LineOverlay overlay_;
  int zoom_;
};

}  // namespace kl::gui
