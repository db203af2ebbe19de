#include <QtWidgets>

#include "app/gui/capture/capture_window.h"
#include "app/gui/main_window.h"
#include "app/gui/start/start_page.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "app/gui/workspace.h"
#include "core/support/paths.h"

namespace kl::gui {

QAction* MainWindow::add_command(QMenu& menu, const ActionSpec& spec, Needs needs,
                                 const std::function<void()>& act) {
  QAction* action = make_action(this, spec, [this, act] { banner_->attempt(act); });
  menu.addAction(action);
  commands_.emplace_back(action, needs);
  return action;
}

void MainWindow::make_file_menu() {
  QMenu& menu = *menuBar()->addMenu("&File");
  add_command(menu,
              {"library", "&Library", "Ctrl+L", "Show the library, templates and recent files, or go back",
               "library"},
              Needs::nothing, [this] {
                const bool back =
                    pages_->currentWidget() == start_ && session_.project.kind() != Project::Kind::none;
                show_page(back ? static_cast<QWidget*>(workspace_) : start_);
              });
  add_command(menu,
              {"new", "&New Kernel", "Ctrl+N", "Start from a small kernel, or paste yours over it", "new"},
              Needs::nothing, [this] { files_.open_template(0); });
  add_command(menu, {"open", "&Open…", "Ctrl+O", "Open a kernel, an experiment or results", "open"},
              Needs::nothing, [this] { files_.ask_to_open(); });
  add_recent_menu(menu);
  add_command(menu,
              {"new_window", "New Win&dow", "Ctrl+Alt+N",
               "Open another window, for a second experiment beside this one"},
              Needs::nothing, [this] { open_window(); });
  add_command(menu,
              {"capture", "Capture a Pro&gram…", "Ctrl+Alt+C",
               "Run any program, see where its device time goes, and make experiments of its kernels"},
              Needs::nothing, [this] {
                const auto open = [this](const std::filesystem::path& experiment) {
                  activateWindow();
                  files_.open({experiment});
                };
                CaptureWindow::open(this, session_.engine, {open, [this] {
                                                              if (satisfied(Needs::editable_project))
                                                                files_.save();
                                                            }});
              });
  add_command(menu, {"merge", "&Merge Results…", "Ctrl+M", "Add the cells of results files to those on view"},
              Needs::nothing, [this] { files_.ask_to_merge(); });
  add_command(menu,
              {"compare_with_file", "Compare &with Results…", "Ctrl+Shift+M",
               "Compare the cells on view with those of an earlier results file"},
              Needs::results, [this] { files_.ask_to_compare(); });
  menu.addSeparator();
  add_command(menu, {"save", "&Save", "Ctrl+S", "Save every changed file", "save"}, Needs::editable_project,
              [this] { files_.save(); });
  add_command(menu, {"save_copy", "Save &As…", "Ctrl+Shift+S", "Save a copy elsewhere, and go on with that"},
              Needs::project, [this] { files_.ask_to_save_copy(); });
  add_command(menu,
              {"make_experiment", "Make an E&xperiment File", "Ctrl+Shift+X",
               "Write the guessed launch as an experiment beside the kernel"},
              Needs::bare_kernel,
              [this] { session_.project.set_experiment_text(session_.project.experiment_text()); });
  add_command(menu,
              {"edit_copy", "Edit a &Copy", "Ctrl+Shift+O",
               "These sources are inside a results file. Make a copy that you can change", "copy"},
              Needs::stored_project, [this] { files_.edit_copy(); });
  add_command(menu,
              {"revert", "&Revert to the Bundled Version", "Ctrl+Alt+R",
               "Put the library's text back in the editor; Undo takes it back"},
              Needs::bundled_copy, [this] { files_.revert_to_bundled(); });
  menu.addSeparator();
  add_command(menu,
              {"save_results", "Save Resu&lts…", "Ctrl+Shift+R",
               "Write the results with their sources, to open or compare later"},
              Needs::results, [this] { exchange_.ask_to_save_results(); });
  add_command(menu,
              {"export", "&Export Report…", "Ctrl+E", "Write the results as HTML, PDF, Markdown, CSV or JSON",
               "export"},
              Needs::results, [this] { exchange_.ask_to_export_report(); });
  add_command(menu,
              {"export_comparison", "Export Com&parison…", "Ctrl+Alt+E",
               "Report what has changed since the run that is pinned in the history"},
              Needs::pinned, [this] { exchange_.ask_to_export_comparison(); });
  add_command(menu,
              {"export_for_tool", "Export for Another &Tool…", "Ctrl+Alt+X",
               "Write Google Benchmark JSON, or T4 tuning results of the selected cell's device"},
              Needs::results, [this] { exchange_.ask_to_export_for_tool(); });
  add_command(menu,
              {"export_host", "Export a &Host Program…", "Ctrl+Alt+H",
               "Write a stand-alone C++ program that repeats the selected cell, for a bug report"},
              Needs::results, [this] { exchange_.ask_to_export_host_program(); });
  add_command(menu,
              {"import_t1", "&Import from Kernel Tuner…", "Ctrl+Alt+I", "Make an experiment from a T1 file"},
              Needs::nothing, [this] { exchange_.ask_to_import_t1(); });
  add_command(menu,
              {"import_capture", "Import a Capt&ured Launch…", "Ctrl+Alt+U",
               "Make an experiment from a folder that the OpenCL Intercept Layer captured"},
              Needs::nothing, [this] { exchange_.ask_to_import_capture(); });
  menu.addSeparator();
  add_command(menu, {"close_window", "Close Window", "Ctrl+W", "Close this window"}, Needs::nothing,
              [this] { close(); });
  add_command(menu, {"quit", "&Quit", "Ctrl+Q", "Close every window"}, Needs::nothing,
              [] { QApplication::closeAllWindows(); });
}

void MainWindow::add_recent_menu(QMenu& menu) {
  auto* recent = new QMenu(&menu);
  recent->setObjectName("recent_menu");
  add_command(menu, {"open_recent", "Open Recent", "Ctrl+R", "Open one of the files that you opened last"},
              Needs::nothing, [this, recent] { recent->popup(centralWidget()->mapToGlobal(QPoint())); })
      ->setMenu(recent);
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& file : StartPage::recent_files())
      recent->addAction(plain_caption(file.section('/', -2)), [this, file] { files_.open({to_path(file)}); })
          ->setToolTip(plain_tooltip(file));
    if (recent->isEmpty()) recent->addAction("Nothing yet")->setEnabled(false);
  });
}

void MainWindow::add_clipboard_commands(QMenu& menu) {
  const QList<QAction*> actions = menu.actions();
  QAction* const after_undo = *std::ranges::find_if(actions, &QAction::isSeparator);
  menu.insertSeparator(after_undo);
  for (const ActionSpec& spec : {ActionSpec{"cut", "Cu&t", "Ctrl+X", "Move the selection to the clipboard"},
                                 {"copy", "Cop&y", "Ctrl+C", "Copy the selection"},
                                 {"paste", "Pa&ste", "Ctrl+V", "Insert the clipboard's text"},
                                 {"select_all", "Select A&ll", "Ctrl+A", "Select everything"}}) {
    // Editors, fields and tables take these keys themselves, so the command only presses them.
    QAction* action = make_action(this, spec, [keys = QKeySequence(spec.keys)[0]] {
      QKeyEvent press(QEvent::KeyPress, keys.key(), keys.keyboardModifiers());
      if (QWidget* focus = QApplication::focusWidget()) QApplication::sendEvent(focus, &press);
    });
    removeAction(action);
    action->setShortcutContext(Qt::WidgetShortcut);
    menu.insertAction(after_undo, action);
  }
}

void MainWindow::make_run_menu() {
  QMenu& menu = *menuBar()->addMenu("&Run");
  add_command(menu, {"run", "&Run", "F5", "Build, verify and measure on every chosen device"}, Needs::nothing,
              [this] { run(); })
      ->setIcon(icon("run", &charts::Theme::good));
  add_command(menu, {"cancel", "C&ancel", "Esc", "Stop, and keep the finished cells"}, Needs::job, [this] {
    session_.runner.cancel();
  })->setIcon(icon("cancel", &charts::Theme::bad));
  add_command(menu, {"build", "&Build", "F7", "Build on every chosen device and show the logs", "build"},
              Needs::idle_project, [this] { session_.runner.build(); });
  add_command(
      menu,
      {"build_files", "Build Other &Files…", "Shift+F7",
       "Build any number of kernel files on every chosen device"},
      Needs::idle_project, [this] {
        ask_what_to_open(
            this, "Build on every chosen device", {"Kernels and experiments (*.cl *.toml)"},
            [this](const std::vector<std::filesystem::path>& files) { session_.runner.build(files); });
      });
  add_command(menu,
              {"check", "&Check", "F6", "Look for races, bad accesses and uninitialised values", "check"},
              Needs::idle_project, [this] { session_.runner.check(); });
  add_command(
      menu,
      {"profile", "Pro&file", "Shift+F6", "Say what each line costs on a GPU, and what to change", "profile"},
      Needs::idle_project, [this] { workspace_->start_profile(); });
  add_command(menu,
              {"try_launch", "&Try the Launch", "Ctrl+T",
               "Repair a guessed launch in a watched run, or fit an experiment's buffers to its kernel"},
              Needs::idle_editable_project, [this] { session_.runner.try_launch(); });
  add_command(
      menu,
      {"tune", "T&une This", "Ctrl+U", "Search for the fastest local sizes, macros and flags", "target"},
      Needs::idle_project, [this] { workspace_->tune(); });
  // Never remembered, so that opening a file and saving it cannot run it unasked.
  live_ = add_command(
      menu,
      {"live", "&Live", "Shift+F5", "Run again whenever a file is saved, here or by another editor", "live"},
      Needs::editable_project, [] {});
  live_->setCheckable(true);
  connect(&session_.project, &Project::opened, live_, [this] { live_->setChecked(false); });
  menu.addSeparator();
  workspace_->fill_run_menu(menu, this);
  add_command(menu,
              {"rescan", "Look for Devices A&gain", "Ctrl+F5", "Restart the drivers and list their devices",
               "refresh"},
              Needs::nothing, [this] { session_.engine.rescan(); });
}

void MainWindow::make_view_menu() {
  QMenu& menu = *menuBar()->addMenu("&View");
  workspace_->fill_view_menu(menu, workspace_);
  menu.addSeparator();
  auto* group = new QActionGroup(this);
  const ActionSpec schemes[] = {
      {"system_theme", "System Colours", "Ctrl+Alt+1", "Be light or dark as the desktop is"},
      {"light_theme", "Light", "Ctrl+Alt+2", "Always be light"},
      {"dark_theme", "Dark", "Ctrl+Alt+3", "Always be dark"}};
  for (int i = 0; i < 3; ++i) {
    QAction* action = add_command(menu, schemes[i], Needs::nothing, [i] {
      set_preference("colours", i);
      Appearance::instance().set_scheme(static_cast<ColourScheme>(i));
    });
    action->setCheckable(true);
    group->addAction(action);
    if (i == preference("colours", 0).toInt()) action->setChecked(true);
  }
}

void MainWindow::make_help_menu() {
  QMenu& menu = *menuBar()->addMenu("&Help");
  add_command(menu, {"shortcuts", "&Commands and Keys", "F1", "List every command with its shortcut"},
              Needs::nothing, [this] { show_shortcuts(); });
  add_command(menu, {"about", "&About Kernel Lab", "Shift+F1", "The version and licence"}, Needs::nothing,
              [this] {
                QMessageBox::about(this, "About Kernel Lab",
                                   "Kernel Lab " + qs(lab_version()) +
                                       "\n\nCompares OpenCL kernels across devices and compiler flags.\n"
                                       "Free software under the GNU General Public License, version "
                                       "3.\nBuilt with Qt, QScintilla and QCustomPlot.");
              });
}

void MainWindow::show_shortcuts() {
  auto* list = new QTreeWidget;
  list->setHeaderLabels({"Command", "Keys", "What it does"});
  for (const QAction* title : menuBar()->actions()) {
    auto* group = new QTreeWidgetItem(list, {title->iconText()});
    for (const QAction* action : title->menu()->actions()) {
      if (action->isSeparator()) continue;
      new QTreeWidgetItem(
          group, {action->iconText().trimmed(), action->shortcut().toString(QKeySequence::NativeText),
                  action->whatsThis()});
    }
  }
  list->expandAll();
  list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  auto* dialog = new QDialog(this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Commands and keys");
  column_in(dialog)->addWidget(list);
  dialog->resize(900, 620);
  dialog->show();
}

void MainWindow::make_tool_bar() {
  QToolBar* bar = addToolBar("Commands");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  for (const QString name : {"library", "new", "open", "save", "edit_copy", "", "run", "cancel", "build",
                             "check", "profile", "tune", "live", "", "keep_reference", "export"}) {
    if (name.isEmpty()) {
      bar->addSeparator();
      continue;
    }
    auto* action = findChild<QAction*>(name);
    action->setIconText(" " + action->iconText().remove(u'…'));  // a style sheet leaves no gap after the icon
    bar->addAction(action);
  }
}

}  // namespace kl::gui
