#include "app/gui/capture/capture_window.h"

#include <unistd.h>

#include <QtWidgets>
#include <csignal>

#include "app/gui/capture/table_view.h"
#include "app/gui/start/templates.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/editing/own_copy.h"
#include "core/formats/capture_file.h"
#include "core/presentation/capture/summary.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

namespace fs = std::filesystem;

constexpr int most_output_lines = 5000;
constexpr int usual_mebibytes = 4096;

QLineEdit* make_field(const char* name, const QString& placeholder, const QString& help) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(placeholder);
  field->setToolTip(help);
  return field;
}

QLabel* label_for(const QString& text, QWidget* field) {
  auto* label = new QLabel(text);
  label->setBuddy(field);
  return label;
}

// "ffmpeg-capture", from "LANG=C /usr/bin/ffmpeg -i ...".
std::string folder_name(const QString& command) {
  for (const std::string& word : split_words(command.toStdString())) {
    if (!contains(word, "=")) return fs::path(word).stem().string().substr(0, 40) + "-capture";
  }
  return "capture";
}

}  // namespace

void CaptureWindow::open(QWidget* parent, Engine& engine, const Hooks& hooks) {
  auto* window = parent->findChild<QWidget*>("capture_window");
  if (!window) window = new CaptureWindow(parent, engine, hooks);
  // Or it would stay above the editor in which its experiments open.
  window->winId();
  window->windowHandle()->setTransientParent(nullptr);
  window->show();
  window->raise();
  window->activateWindow();
}

CaptureWindow::CaptureWindow(QWidget* parent, Engine& engine, Hooks hooks)
    : QWidget(parent, Qt::Window),
      engine_(engine),
      hooks_(std::move(hooks)),
      banner_(new Banner("capture_banner")),
      tabs_(new QTabWidget),
      view_(new CaptureView(hooks_.open)),
      view_page_(new EmptyState(view_,
                                "Type a command and press Capture. The program runs as it always does, and "
                                "its heaviest kernels become experiments.")),
      output_(new QPlainTextEdit) {
  setObjectName("capture_window");
  setWindowTitle("Capture a program");
  output_->setObjectName("capture_output");
  output_->setReadOnly(true);
  output_->setFont(code_font());
  output_->setLineWrapMode(QPlainTextEdit::NoWrap);
  output_->setMaximumBlockCount(most_output_lines);
  output_->setPlaceholderText("What the program prints appears here.");
  tabs_->setDocumentMode(true);
  tabs_->addTab(view_page_, "Kernels");
  tabs_->addTab(make_replay_page(), "Replay");
  tabs_->addTab(output_, "Output");
  QVBoxLayout* column = column_in(this);
  column->addLayout(make_form());
  column->addWidget(banner_);
  column->addWidget(tabs_, 1);
  resize(1000, 660);

  process_.setProcessChannelMode(QProcess::MergedChannels);
  process_.setStandardInputFile(QProcess::nullDevice());
  // So that a signal reaches all that the command starts, as Ctrl-C would.
  process_.setChildProcessModifier([] { ::setsid(); });
  connect(&process_, &QProcess::readyRead, this, [this] {
    output_->moveCursor(QTextCursor::End);
    output_->insertPlainText(decoder_(process_.readAll()));
  });
  connect(&process_, &QProcess::stateChanged, this, &CaptureWindow::update_buttons);
  connect(&process_, &QProcess::finished, this, [this] {
    banner_->hide();
    banner_->attempt(std::exchange(finished_, {}));
    update_buttons();
  });
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart)
      banner_->show_error("kernel-lab did not start: " + process_.errorString());
  });
  connect(&engine_, &Engine::inventory_changed, this, &CaptureWindow::list_devices);
  list_devices();
  update_buttons();
  command_->setFocus();
}

CaptureWindow::~CaptureWindow() {
  process_.disconnect(this);
  if (process_.processId() > 0) ::kill(-static_cast<pid_t>(process_.processId()), SIGHUP);
  process_.waitForFinished(3000);
}

QLayout* CaptureWindow::make_form() {
  command_ =
      make_field("capture_command", "python3 simulate.py --steps 100", "As you would type it in a terminal");
  command_->setText(preference("capture/command").toString());
  folder_ = make_field("capture_folder", {}, "The folder that the program runs in");
  folder_->setText(preference("capture/folder", QDir::currentPath()).toString());
  kernels_ = make_field("capture_kernels", "the heaviest", "Names of the kernels to make experiments of");
  device_ = make_combo_box("capture_device", "Runs the program on this device, whichever it asks for");
  launch_ = new QSpinBox;
  launch_->setRange(0, INT_MAX);
  launch_->setSpecialValueText("a large one");
  launch_->setToolTip("Which of each kernel's launches to capture, counted from 1");
  size_ = new QSpinBox;
  size_->setRange(1, 1 << 24);
  size_->setValue(usual_mebibytes);
  size_->setSuffix(" MiB");
  size_->setToolTip("The disk space for captured data");

  const auto action = [this](const ActionSpec& spec, const std::function<void()>& act) {
    return make_action(this, spec, [this, act] { banner_->attempt(act); });
  };
  capture_ = action(
      {"start_capture", "Capture", "F5", "Run the program, and make experiments of its kernels", "run"},
      [this] { capture(); });
  replay_ = action(
      {"start_replay", "Replay", "F6", "Run the program with your edits in place of its kernels", "refresh"},
      [this] { replay(); });
  stop_ = action({"stop_capture", "Stop", "Esc",
                  "Interrupt the program and keep what was captured; a second time kills it", "cancel"},
                 [this] { stop(); });
  open_ = action({"open_capture", "Open…", "Ctrl+O", "Show an earlier capture", "open"}, [this] {
    ask_for_folder(this, "Open a capture's folder",
                   [this](const fs::path& folder) { banner_->attempt([&] { show_capture(folder); }); });
  });
  QAction* browse = action(
      {"choose_working_folder", "Choose…", "Ctrl+Shift+O", "Choose the folder that the program runs in"},
      [this] {
        ask_for_folder(this, "Choose the working folder",
                       [this](const fs::path& folder) { folder_->setText(path_text(folder)); });
      });
  connect(command_, &QLineEdit::returnPressed, capture_, &QAction::trigger);

  auto* form = new QFormLayout;
  form->setContentsMargins(10, 10, 10, 6);
  form->setSpacing(6);
  const auto add_row = [&](const QString& label, std::initializer_list<QWidget*> widgets) {
    form->addRow(label_for(label, *widgets.begin()), row_of(widgets, 0));
  };
  add_row("&Command", {command_, make_tool_button(capture_, true), make_tool_button(replay_, true),
                       make_tool_button(stop_, true), make_tool_button(open_, true)});
  add_row("&In", {folder_, make_tool_button(browse, true), label_for("  &Device", device_), device_});
  add_row("&Kernels",
          {kernels_, label_for("  &Launch", launch_), launch_, label_for("  Disk &space", size_), size_});
  return form;
}

QWidget* CaptureWindow::make_replay_page() {
  auto* page = new QWidget;
  replay_conclusion_ = make_paragraph();
  replay_conclusion_->setObjectName("replay_conclusion");
  replay_conclusion_->setMargin(10);
  replay_table_ = new TableView("replayed_kernels");
  QVBoxLayout* column = column_in(page);
  column->addWidget(replay_conclusion_);
  column->addWidget(replay_table_, 1);
  return replay_page_ = new EmptyState(page,
                                       "Open a captured kernel, edit it and press Replay, to see what the "
                                       "edit does to the whole program.");
}

void CaptureWindow::list_devices() {
  const QVariant chosen = device_->currentData();
  device_->clear();
  device_->addItem("the program's own choice", QString());
  const Inventory& inventory = engine_.inventory();
  for (const Device& device : inventory.devices) {
    if (device.machine != inventory.machines.front().name) continue;
    device_->addItem(device_icon(engine_.colour(device.id)), qs(device.id), qs(device.id));
    device_->setItemData(device_->count() - 1, plain_tooltip(qs(device.name)), Qt::ToolTipRole);
  }
  device_->setCurrentIndex(std::max(0, device_->findData(chosen)));
}

void CaptureWindow::update_buttons() {
  capture_->setEnabled(!is_running());
  open_->setEnabled(!is_running());
  replay_->setEnabled(!is_running() && !view_->folder().empty());
  stop_->setEnabled(is_running());
}

QStringList CaptureWindow::program_arguments() const {
  if (command_->text().trimmed().isEmpty()) throw Error("Type the command that runs the program.");
  if (!QFileInfo(path_text(with_home(folder_->text().toStdString()))).isDir())
    throw Error("There is no folder '" + folder_->text().toStdString() + "' to run the program in.");
  set_preference("capture/command", command_->text());
  set_preference("capture/folder", folder_->text());
  const QString device = device_->currentData().toString();
  return (device.isEmpty() ? QStringList() : QStringList{"--device", device}) +
         QStringList{"--", "sh", "-c", command_->text()};
}

void CaptureWindow::start(const QStringList& arguments, const QString& activity,
                          std::function<void()> finished) {
  finished_ = std::move(finished);
  stops_ = 0;
  output_->clear();
  tabs_->setCurrentWidget(output_);
  banner_->show_message(Banner::Tone::note, activity);
  process_.setWorkingDirectory(path_text(with_home(folder_->text().toStdString())));
  process_.start(path_text(program_path("kernel-lab")), arguments);
}

void CaptureWindow::capture() {
  const QStringList program = program_arguments();
  const fs::path folder = make_new_folder(own_experiments_folder(), folder_name(command_->text()));
  QStringList choices{"capture", "-o", path_text(folder), QString("--max-size=%1").arg(size_->value())};
  for (const QString& kernel : kernels_->text().split(QRegularExpression("[,\\s]+"), Qt::SkipEmptyParts))
    choices.push_back("--kernel=" + kernel);
  if (launch_->value() > 0) choices.push_back(QString("--launch=%1").arg(launch_->value()));
  start(choices + program, "Capturing…", [this, folder, choices] { finish_capture(folder, choices); });
}

void CaptureWindow::finish_capture(const fs::path& folder, const QStringList& choices) {
  std::error_code ignored;
  if (fs::exists(folder / capture_file_name, ignored)) {
    show_capture(folder);
    if (process_.exitStatus() != QProcess::NormalExit || process_.exitCode() != 0)
      banner_->show_message(Banner::Tone::warning, qs("The program " + view_->capture().ending +
                                                      ". This is what it did until then."));
  } else if (fs::is_empty(folder, ignored)) {
    fs::remove(folder, ignored);
    banner_->show_error(complaint());
  } else {
    banner_->show_message(Banner::Tone::warning,
                          "The program was recorded, but its experiments were not written. " + complaint(),
                          {{"Write Them", [this, folder, choices] {
                              start(choices, "Writing the experiments…",
                                    [this, folder, choices] { finish_capture(folder, choices); });
                            }}});
  }
}

void CaptureWindow::replay() {
  const QStringList program = program_arguments();
  hooks_.save();
  fs::remove(view_->folder() / replay_file_name);
  start(QStringList{"replay", path_text(view_->folder())} + program, "Replaying…", [this] { show_replay(); });
}

void CaptureWindow::stop() {
  ++stops_;
  if (process_.processId() > 0)
    ::kill(-static_cast<pid_t>(process_.processId()), stops_ == 1 ? SIGINT : SIGKILL);
}

void CaptureWindow::show_capture(const fs::path& folder) {
  view_->load(folder);
  view_page_->show_content();
  tabs_->setCurrentWidget(view_page_);
  replay_page_->setCurrentIndex(0);
  view_->setFocus();
  update_buttons();
}

void CaptureWindow::show_replay() {
  const fs::path file = view_->folder() / replay_file_name;
  if (!fs::exists(file)) return banner_->show_error(complaint());
  const Capture replayed = load_capture(file);
  replay_conclusion_->setText(qs(join(replay_conclusions(view_->capture(), replayed), " ")));
  replay_table_->set_table(replay_table(view_->capture(), replayed));
  replay_page_->show_content();
  tabs_->setCurrentWidget(replay_page_);
  if (!replayed.warnings.empty())
    banner_->show_message(Banner::Tone::warning, qs(join(replayed.warnings, "\n")));
}

QString CaptureWindow::complaint() const {
  const QString prefix = "kernel-lab: ";
  const QString text = output_->toPlainText();
  return text.contains(prefix) ? text.mid(text.lastIndexOf(prefix) + prefix.size()).trimmed()
                               : "The command was stopped.";
}

}  // namespace kl::gui
