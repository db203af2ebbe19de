// File > Capture a Program, with a real program.

#include "app/gui/capture/capture_window.h"
#include "app/gui/capture/timeline_view.h"
#include "tests/app/gui/rig.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {
namespace {

bool activate(QWidget* window) {
  return Rig::wait([&] {
    window->activateWindow();
    return window->isActiveWindow();
  });
}

// With the built-in device chosen, and the command typed.
CaptureWindow* open_capture(const Rig& rig, const QString& command) {
  if (!Rig::wait([&] { return !rig.session().engine.inventory().devices.empty(); })) return nullptr;
  Rig::press("Ctrl+Alt+C");
  auto* window = rig.find<CaptureWindow>("capture_window");
  if (!window || !activate(window)) return nullptr;
  rig.find<QComboBox>("capture_device")->setCurrentText("builtin");
  rig.find<QLineEdit>("capture_folder")->setText(path_text(rig.folder));
  Rig::paste(command);
  return window;
}

QString subject(const QString& scenario) {
  return "'" + QCoreApplication::applicationDirPath() + "/kl-subject' " + scenario;
}

}  // namespace

class Capturing : public QObject {
  Q_OBJECT

private slots:
  void capture_edit_and_replay() {
    const Rig rig;
    CaptureWindow* window = open_capture(rig, subject("uneven"));
    QVERIFY(window);
    rig.find<QLineEdit>("capture_kernels")->setText("heavy");
    Rig::press("Return");
    auto* kernels = rig.find<QTableWidget>("captured_kernels");
    EVENTUALLY(kernels->rowCount() > 0);
    QVERIFY(rig.find<QLabel>("capture_conclusion")->text().contains("of device time"));

    auto* timeline = rig.find<TimelineView>("timeline");
    QVERIFY(timeline->isVisible());
    const double whole_ns = timeline->visible_ns();
    QTest::keyClick(timeline, Qt::Key_Plus);
    QVERIFY(timeline->visible_ns() < whole_ns);

    kernels->setCurrentItem(kernels->findItems("heavy", Qt::MatchExactly).at(0));
    const QSignalSpy compiled(&rig.session().project, &Project::compiled);
    QTest::keyClick(kernels, Qt::Key_Return);
    EVENTUALLY(!compiled.empty());
    QVERIFY(activate(rig.window.get()));
    Rig::press("Ctrl+4,Ctrl+A");
    Rig::paste("kernel void heavy(global float* y, local float* room) { y[get_global_id(0)] = 1; }");

    QVERIFY(activate(window));
    Rig::press("F6");
    EVENTUALLY(rig.find<QLabel>("replay_conclusion")->isVisible());
    QVERIFY(rig.find<QPlainTextEdit>("capture_output")->toPlainText().startsWith("65536.0"));
  }

  void stopping_keeps_the_kernels() {
    const Rig rig;
    QVERIFY(open_capture(rig, subject("wait")));
    Rig::press("F5");
    EVENTUALLY(std::filesystem::exists(rig.folder / "waiting"));
    Rig::press("Esc");
    EVENTUALLY(rig.find<QTableWidget>("captured_kernels")->rowCount() > 0);
    QVERIFY(rig.banner("capture_banner").contains("SIGINT"));
  }

  void a_program_without_opencl_gets_the_reason() {
    const Rig rig;
    QVERIFY(open_capture(rig, "true"));
    Rig::press("F5");
    EVENTUALLY(rig.banner("capture_banner").contains("never reached the OpenCL layer"));
  }
};

const bool registered = add_suite<Capturing>("capture");

}  // namespace kl::gui

#include "capture_test.moc"
