#pragma once

#include <QProcess>
#include <QStringDecoder>
#include <QWidget>

#include "app/gui/capture/capture_view.h"
#include "app/gui/session/engine.h"

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;
class QTabWidget;

namespace kl::gui {

class Banner;
class EmptyState;

// Captures and replays a program, through the command line. It is a window of its own, so that it stays on
// view while a kernel is edited.
class CaptureWindow : public QWidget {
public:
  struct Hooks {
    CaptureView::Open open;
    std::function<void()> save;  // the edits that a replay is to use
  };

  // Raises the parent's one, which the first call makes.
  static void open(QWidget* parent, Engine& engine, const Hooks& hooks);
  ~CaptureWindow() override;

  bool is_running() const { return process_.state() != QProcess::NotRunning; }

private:
  CaptureWindow(QWidget* parent, Engine& engine, Hooks hooks);
  QLayout* make_form();
  QWidget* make_replay_page();
  void list_devices();
  void update_buttons();

  void capture();
  void replay();
  void stop();
  // Throws Error for a form that is not filled in.
  QStringList program_arguments() const;
  // Runs kernel-lab, and then `finished`.
  void start(const QStringList& arguments, const QString& activity, std::function<void()> finished);
  void finish_capture(const std::filesystem::path& folder, const QStringList& choices);
  void show_capture(const std::filesystem::path& folder);
  void show_replay();
  // The command line's last complaint, or how it ended.
  QString complaint() const;

  Engine& engine_;
  Hooks hooks_;
  QLineEdit *command_ = nullptr, *folder_ = nullptr, *kernels_ = nullptr;
  QComboBox* device_ = nullptr;
  QSpinBox *launch_ = nullptr, *size_ = nullptr;
  QAction *capture_ = nullptr, *replay_ = nullptr, *stop_ = nullptr, *open_ = nullptr;
  Banner* banner_;
  QTabWidget* tabs_;
  CaptureView* view_;
  EmptyState* view_page_;
  EmptyState* replay_page_ = nullptr;
  QLabel* replay_conclusion_ = nullptr;
  TableView* replay_table_ = nullptr;
  QPlainTextEdit* output_;
  QStringDecoder decoder_{QStringDecoder::Utf8};
  std::function<void()> finished_;
  int stops_ = 0;
  QProcess process_;
};

}  // namespace kl::gui
