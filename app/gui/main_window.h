#pragma once

#include <QMainWindow>

#include "app/gui/editor/editor_tabs.h"
#include "app/gui/exchange_commands.h"
#include "app/gui/file_commands.h"
#include "app/gui/session/session.h"

class QLabel;
class QProgressBar;
class QStackedWidget;

namespace kl::gui {

class ElidedLabel;
class StartPage;
class Workspace;
struct ActionSpec;

class MainWindow : public QMainWindow {
public:
  MainWindow();
  ~MainWindow() override;

  // Looks for devices, and opens the files or else recovers lost work. Call it once the window shows.
  void start(const std::vector<std::filesystem::path>& files = {});

  // Another window beside this one, which shares its drivers. It deletes itself when it is closed.
  MainWindow* open_window(const std::vector<std::filesystem::path>& files = {});

  Session& session() { return session_; }
  EditorTabs& editors() { return editors_; }
  FileCommands& files() { return files_; }

protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

private:
  // When an action can be used.
  enum class Needs {
    nothing,
    project,
    idle_project,
    editable_project,
    bare_kernel,
    bundled_copy,
    stored_project,
    job,
    results,
    own_results,
    idle_editable_project,
    pinned
  };

  QAction* add_command(QMenu& menu, const ActionSpec& spec, Needs needs, const std::function<void()>& act);
  void make_file_menu();
  void make_run_menu();
  void make_view_menu();
  void make_help_menu();
  void make_tool_bar();
  void make_status_bar();
  void add_recent_menu(QMenu& menu);
  void add_clipboard_commands(QMenu& menu);
  void show_shortcuts();

  bool satisfied(Needs needs) const;
  void update_commands();
  void update_status();
  void show_page(QWidget* page);
  void run();

  EditorTabs& editors_;  // owned by the workspace, which shows it
  Session session_{editors_};
  Banner* banner_;
  FileCommands files_;
  ExchangeCommands exchange_;
  QStackedWidget* pages_;
  StartPage* start_;
  Workspace* workspace_;
  std::vector<std::pair<QAction*, Needs>> commands_;
  QAction* live_ = nullptr;
  ElidedLabel* activity_ = nullptr;
  QProgressBar* progress_ = nullptr;
  QLabel *position_ = nullptr, *devices_ = nullptr;
};

}  // namespace kl::gui
