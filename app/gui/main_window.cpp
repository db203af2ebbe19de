// The window's frame and state. Its menus and tool bar are in main_window_menus.cpp.

#include "app/gui/main_window.h"

#include <QtWidgets>

#include "app/gui/start/start_page.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "app/gui/workspace.h"

namespace kl::gui {
namespace {

std::vector<std::filesystem::path> local_files(const QMimeData& data) {
  std::vector<std::filesystem::path> files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) files.push_back(to_path(url.toLocalFile()));
  }
  return files;
}

QString time_left(double seconds) {
  return seconds < 90 ? QString("about %1 s left").arg(std::ceil(seconds))
                      : QString("about %1 min left").arg(std::ceil(seconds / 60));
}

}  // namespace

MainWindow::MainWindow()
    : editors_(*new EditorTabs),
      banner_(new Banner("window_banner")),
      files_(session_, editors_, *banner_),
      exchange_(session_, files_, *banner_),
      pages_(new QStackedWidget),
      start_(new StartPage),
      workspace_(new Workspace(session_, editors_)) {
  setWindowIcon(QIcon(":/icons/kernel-lab.svg"));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  pages_->addWidget(start_);
  pages_->addWidget(workspace_);
  pages_->setMinimumWidth(660);  // half of a laptop's screen
  setCentralWidget(new QWidget);
  QVBoxLayout* column = column_in(centralWidget());
  column->addWidget(banner_);
  column->addWidget(pages_, 1);

  make_file_menu();
  QMenu& edit = *menuBar()->addMenu("&Edit");
  editors_.fill_menu(edit, workspace_);
  add_clipboard_commands(edit);
  make_run_menu();
  QMenu& results = *menuBar()->addMenu("Re&sults");
  add_command(
      results,
      {"keep_reference", "Set &Reference", "Ctrl+Alt+K",
       "Keep the selected cell's outputs with the experiment, and check every later run against them", "pin"},
      Needs::own_results, [this] { session_.runner.keep_reference(); });
  workspace_->fill_results_menu(results, workspace_);
  make_view_menu();
  make_help_menu();
  for (QMenu* menu : menuBar()->findChildren<QMenu*>()) menu->setToolTipsVisible(true);
  make_tool_bar();
  make_status_bar();

  connect(start_, &StartPage::library_chosen, this, [this](const std::filesystem::path& file, bool and_run) {
    if (files_.open({file}) && and_run) run();
  });
  connect(start_, &StartPage::file_chosen, this,
          [this](const std::filesystem::path& file) { files_.open({file}); });
  connect(start_, &StartPage::template_chosen, &files_, &FileCommands::open_template);
  connect(start_, &StartPage::browse_chosen, &files_, &FileCommands::ask_to_open);
  connect(start_, &StartPage::failed, banner_, &Banner::show_error);
  connect(&session_.engine, &Engine::failed, banner_, &Banner::show_error);
  connect(&session_.runner, &Runner::failed, banner_, &Banner::show_error);
  connect(&session_.runner, &Runner::reference_kept, this,
          [this] { banner_->attempt([this] { editors_.save(session_.project.path()); }); });
  connect(&session_.results, &ResultsStore::failed, banner_, &Banner::show_error);

  connect(&session_.project, &Project::opened, this, [this] { show_page(workspace_); });
  connect(&session_.project, &Project::parsed, this, &MainWindow::update_commands);
  connect(&session_.results, &ResultsStore::changed, this, &MainWindow::update_commands);
  connect(&session_.runner, &Runner::progressed, this, &MainWindow::update_commands);
  connect(&session_.engine, &Engine::inventory_changed, this, &MainWindow::update_status);
  connect(&session_.engine, &Engine::choice_changed, this, &MainWindow::update_status);
  connect(&editors_, &EditorTabs::edited, &session_.project, &Project::edited);
  connect(&editors_, &EditorTabs::saved, &session_.project, &Project::saved);
  connect(&editors_, &EditorTabs::cursor_moved, this, &MainWindow::update_status);
  connect(&editors_, &EditorTabs::saved, this, [this] {
    if (live_->isChecked() && satisfied(Needs::editable_project)) run();
  });

  constexpr QSize frame_allowance(8, 40);
  if (!restoreGeometry(preference("geometry").toByteArray()))
    resize(QSize(1500, 940).boundedTo(screen()->availableSize() - frame_allowance));
  show_page(start_);
}

MainWindow::~MainWindow() {
  // The panels refer to the session, so they must go first; and the editors go with them.
  session_.runner.abandon();
  editors_.blockSignals(true);
  delete takeCentralWidget();
}

void MainWindow::start(const std::vector<std::filesystem::path>& files) {
  session_.engine.rescan();
  if (files.empty()) {
    files_.recover();
  } else {
    files_.open(files);
  }
}

MainWindow* MainWindow::open_window(const std::vector<std::filesystem::path>& files) {
  auto* other = new MainWindow;
  other->setAttribute(Qt::WA_DeleteOnClose);
  constexpr int comfortable_width = 840;
  const QRect room = screen()->availableGeometry();
  if (const QRect left(room.topLeft(), QSize(room.width() / 2, room.height()));
      left.width() >= comfortable_width) {
    showNormal();
    setGeometry(left);
    other->setGeometry(left.translated(left.width(), 0));
  } else {
    constexpr int cascade = 40;
    other->setGeometry(geometry().adjusted(cascade, cascade, 0, 0));
  }
  other->showNormal();
  other->session_.engine.share(session_.engine);
  other->files_.open(files);
  return other;
}

void MainWindow::show_page(QWidget* page) {
  pages_->setCurrentWidget(page);
  for (QAction* action : workspace_->actions()) action->setEnabled(page == workspace_);
  SourceEditor* editor = editors_.current();
  (page == workspace_ && editor ? editor : page)->setFocus();
  update_commands();
}

void MainWindow::run() {
  if (pages_->currentWidget() == start_) {
    start_->open_selected(true);
    return;
  }
  banner_->hide();
  session_.runner.run();
}

bool MainWindow::satisfied(Needs needs) const {
  const Project::Kind kind =
      pages_->currentWidget() == workspace_ ? session_.project.kind() : Project::Kind::none;
  switch (needs) {
    case Needs::nothing:
      return true;
    case Needs::project:
      return kind != Project::Kind::none;
    case Needs::idle_project:
      return kind != Project::Kind::none && !session_.runner.busy();
    case Needs::editable_project:
      return kind == Project::Kind::kernel || kind == Project::Kind::experiment;
    case Needs::bare_kernel:
      return kind == Project::Kind::kernel && session_.project.experiment();
    case Needs::bundled_copy:
      return satisfied(Needs::editable_project) && !files_.bundled_folder().empty();
    case Needs::stored_project:
      return kind == Project::Kind::results;
    case Needs::job:
      return session_.runner.busy();
    case Needs::results:
      return kind != Project::Kind::none && session_.results.outcome();
    case Needs::own_results:
      return satisfied(Needs::results) && satisfied(Needs::idle_editable_project);
    case Needs::idle_editable_project:
      return satisfied(Needs::idle_project) && satisfied(Needs::editable_project);
    case Needs::pinned:
      return satisfied(Needs::results) && session_.results.pinned();
  }
  return false;
}

void MainWindow::update_commands() {
  for (const auto& [action, needs] : commands_) {
    if (needs == Needs::stored_project) action->setVisible(satisfied(needs));
    action->setEnabled(satisfied(needs));
  }
  const std::filesystem::path& path = session_.project.path();
  const QString name =
      path_text(path.filename() == "experiment.toml" ? path.parent_path().filename() : path.filename());
  setWindowTitle(satisfied(Needs::project) ? name + " — Kernel Lab" : "Kernel Lab");
  update_status();
}

void MainWindow::make_status_bar() {
  activity_ = new ElidedLabel("muted");
  activity_->setObjectName("activity");
  activity_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  progress_ = new QProgressBar;
  progress_->setTextVisible(false);
  progress_->setRange(0, 1000);
  progress_->setFixedWidth(160);
  position_ = make_label({}, "muted");
  devices_ = make_label({}, "muted");
  auto* bar = new QWidget;
  bar->setLayout(row_of({progress_, activity_, position_, devices_}, 0));
  bar->layout()->setContentsMargins(6, 0, 6, 0);
  bar->layout()->setSpacing(14);
  static_cast<QHBoxLayout*>(bar->layout())->setStretchFactor(activity_, 1);
  statusBar()->addPermanentWidget(bar, 1);
  statusBar()->setSizeGripEnabled(false);
}

void MainWindow::update_status() {
  const Progress& progress = session_.runner.progress();
  QStringList parts;
  if (session_.runner.busy()) {
    if (progress.total > 0)
      parts.push_back(QString("%L1 of %2").arg(progress.finished).arg(counted(progress.total, "cell")));
    if (progress.seconds_left) parts.push_back(time_left(*progress.seconds_left));
    parts.push_back(qs(progress.activity));
  } else if (satisfied(Needs::project)) {
    const QString path = path_text(session_.project.path());
    parts.push_back(path.startsWith(QDir::homePath() + "/") ? "~" + path.mid(QDir::homePath().size()) : path);
  }
  activity_->set_text(parts.join(" · "));
  progress_->setVisible(session_.runner.busy());
  progress_->setValue(static_cast<int>(progress.fraction * 1000));

  int line = 0, column = 0;
  const SourceEditor* editor = satisfied(Needs::project) ? editors_.current() : nullptr;
  if (editor) editor->getCursorPosition(&line, &column);
  position_->setText(editor ? QString("Line %1, column %2").arg(line + 1).arg(column + 1) : QString());

  const std::vector<Device>& devices = session_.engine.inventory().devices;
  const auto chosen = std::ranges::count_if(
      devices, [this](const Device& device) { return session_.engine.chosen(device.id); });
  devices_->setText(session_.engine.discovering()
                        ? "Looking for devices…"
                        : (chosen < std::ssize(devices) ? QString("%1 of ").arg(chosen) : QString()) +
                              counted(devices.size(), "device"));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(files_.may_close());
  if (!event->isAccepted()) return;
  set_preference("geometry", saveGeometry());
  if (session_.project.kind() != Project::Kind::none) workspace_->save_layout();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!local_files(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->acceptProposedAction();
  // The drag's source waits for this event, so any question comes after it.
  QTimer::singleShot(0, this, [this, files = local_files(*event->mimeData())] { files_.open(files); });
}

}  // namespace kl::gui
