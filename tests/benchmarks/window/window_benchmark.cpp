// How quickly the window answers, and how long its event loop ever stalls. Run it on a quiet machine:
//   tests/app/gui/with-display build/release/tests/kl-window-benchmark [start|answers|cells|source|buffer]...

#include <iostream>

#include "app/gui/buffers/picture_view.h"
#include "core/stats/estimate.h"
#include "core/support/paths.h"
#include "tests/app/gui/samples.h"

namespace kl::gui {
namespace {

void require(bool done) {
  if (!done) qFatal("the window did not get there");
}

void report(const QString& what, const std::vector<double>& times) {
  std::cout << QString("%1 median %2 ms, worst %3 ms")
                   .arg(what, -52)
                   .arg(median(times), 4, 'f', 0)
                   .arg(std::ranges::max(times), 4, 'f', 0)
                   .toStdString()
            << '\n';
}

// Milliseconds from `act` to `done`. Qt Test's own waiting sleeps for 10 ms at a time.
double time_until(const std::function<void()>& act, const std::function<bool()>& done) {
  QElapsedTimer clock;
  clock.start();
  act();
  while (!done()) {
    require(clock.elapsed() < 120'000);
    QCoreApplication::processEvents();
    QThread::usleep(500);
  }
  return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

// The longest gap between two ticks of a timer, over each step.
class StallMeter {
public:
  explicit StallMeter(QString title) : title_(std::move(title)) {
    QObject::connect(&timer_, &QTimer::timeout, [this] { longest_ = std::max(longest_, clock_.restart()); });
    timer_.start(1);
  }
  void step(const QString& name, const std::function<void()>& act) {
    longest_ = 0;
    clock_.start();
    act();
    QTest::qWait(700);
    std::cout
        << QString("%1 longest stall %2 ms").arg(title_ + ": " + name, -52).arg(longest_, 4).toStdString()
        << '\n';
  }
  // Lets the event loop turn between keys, as it does for a person.
  void keys(const QString& name, const QString& keys) {
    step(name, [&] {
      for (const QString& key : keys.split(',')) {
        Rig::press(key);
        QTest::qWait(250);
      }
    });
  }

private:
  QString title_;
  QTimer timer_;
  QElapsedTimer clock_;
  qint64 longest_ = 0;
};

void start() {
  std::vector<double> times;
  for (int i = 0; i < 5; ++i) {
    QProcess window;
    times.push_back(time_until(
        [&] {
          window.start(path_text(program_path("kernel-lab-gui")), {});
          do {
            QThread::msleep(10);
          } while (QProcess::execute(
                       "sh", {"-c", "xdotool search --onlyvisible --name 'Kernel Lab' >/dev/null"}) == 1);
        },
        [] { return true; }));
    window.kill();
    window.waitForFinished();
  }
  report("Start to a window on view", times);
}

void answers() {
  Rig rig;
  require(rig.open(rig.write("k.cl", doubling_kernel)));
  const ResultsStore& results = rig.session().results;
  std::vector<double> diagnostics, timings, cancels;
  for (int i = 0; i < 7; ++i) {
    // Text that no cache has seen.
    const QString fresh =
        qs(doubling_kernel)
            .replace("2.0f", QString("%1.5f").arg(QRandomGenerator::global()->bounded(1 << 20)));
    diagnostics.push_back(time_until(
        [&] { rig.editor().replace_file_bytes(QString(fresh).replace("x[i]", "z[i]").toStdString()); },
        [&] { return !rig.editor().annotation(2).isEmpty(); }));
    rig.editor().replace_file_bytes(fresh.toStdString());
    QTest::qWait(500);
    timings.push_back(time_until([] { Rig::press("F5"); },
                                 [&, before = results.outcome()] {
                                   return results.outcome() != before &&
                                          results.outcome()->analysis.timed(rig.cell({"builtin"}));
                                 }));
    require(rig.finished());
  }
  report("Last key to its diagnostic", diagnostics);
  report("Run to the first timing on the built-in device", timings);

  rig.editor().replace_file_bytes("kernel void spin(volatile global int* x) { while (x[0] >= 0) {} }");
  for (int i = 0; i < 3; ++i) {
    Rig::press("F5");
    QTest::qWait(1500);
    cancels.push_back(time_until([] { Rig::press("Esc"); }, [&] { return !rig.session().runner.busy(); }));
  }
  report("Cancel of a kernel that never ends", cancels);
}

void cells() {
  Rig rig;
  require(
      rig.open(write_experiment(rig, doubling_kernel, "[flags]\ndefault = ''\nfast = '-cl-mad-enable'\n")) &&
      rig.run());
  // The measured cells, repeated over a grid of two parameters.
  Results results = rig.session().results.outcome()->results;
  const std::vector<Cell> measured = std::exchange(results.cells, {});
  for (size_t i = 0; i < 10'000; ++i) {
    Cell cell = measured[i % measured.size()];
    const size_t point = i / measured.size(), row = point / 50;
    cell.tuning = {{"a", static_cast<double>(point % 50 + 1)}, {"b", static_cast<double>(row + 1)}};
    for (double& sample : cell.samples_ns) sample *= 1 + static_cast<double>(point * 7919 % 1000) / 300;
    results.cells.push_back(std::move(cell));
  }
  save_results(results, rig.folder / "many.json");
  StallMeter meter("10,000 cells");
  meter.step("open", [&] { require(rig.open(rig.folder / "many.json")); });
  meter.keys("scroll and select", "Ctrl+6,PgDown,PgDown,Ctrl+End,Shift+Up,Ctrl+A,Ctrl+Home");
  meter.keys("sort, filter and copy", "Ctrl+Shift+T,Ctrl+Shift+T,Ctrl+Shift+C,Ctrl+Shift+F,A,=,1,Backspace");
  for (int kind = 0; kind < 8; ++kind) {
    rig.find<QComboBox>("chart_kind")->setCurrentIndex(kind);
    meter.step(rig.find<QComboBox>("chart_kind")->currentText(),
               [&] { emit rig.find<QComboBox>("chart_kind")->activated(kind); });
  }
  meter.keys("the other views", "Alt+2,Alt+3,Alt+4,Alt+5,Alt+6,Alt+7,Alt+8");
}

void source() {
  Rig rig;
  std::string text = doubling_kernel;
  for (int i = 0; i < 5000; ++i)
    text +=
        "float f" + std::to_string(i) + "(float x) {\n  // A comment.\n  return mad(x, 2.5f, sin(x));\n}\n";
  const auto file = write_experiment(rig, text);
  StallMeter meter("20,000 lines");
  meter.step("open", [&] { require(rig.open(file)); });
  meter.keys("jump and type", "Ctrl+End,F,L,O,A,T,Space,X,Return,Ctrl+Home,/,*,Ctrl+End,Ctrl+Z,Ctrl+Z");
  meter.keys("find", "Ctrl+F,F,4,9,9,Z,Esc");
  rig.editor().replace_file_bytes(text);
  meter.step("run", [&] { require(rig.run()); });
}

void buffer() {
  Rig rig;
  rig.write("k.cl",
            "kernel void k(global float* y) { size_t i = get_global_id(0); y[i] = i == 50000000 ? 2 : 1; }");
  require(rig.open(rig.write("k.toml",
                             "format = 1\nsource = 'k.cl'\n[measure]\nbudget = 0.01\n[buffers]\n"
                             "y = { type = 'float', count = '2^26', expected = { value = 1 } }\n"
                             "[[variants]]\nkernel = 'k'\nglobal = ['2^26']\n")));
  rig.session().engine.choose("pocl", false);
  require(rig.run());
  StallMeter meter("256 MB buffer");
  meter.step("load and draw", [&] {
    Rig::press("Ctrl+B");
    require(Rig::wait([&] { return !rig.find<PictureView>("buffer_picture")->image().isNull(); }));
  });
  meter.keys("scroll and page", "PgDown,Ctrl+End,Alt+PgDown,Alt+PgUp,Ctrl+B");
  meter.step("unload", [&] { rig.session().results.clear(); });
}

}  // namespace
}  // namespace kl::gui

int main(int argc, char** argv) {
  using namespace kl::gui;
  const PrivateHome home;
  const QApplication application(argc, argv);
  std::cout << std::unitbuf;
  for (const auto& [name, measure] : {std::pair<QString, void (*)()>("start", start),
                                      {"answers", answers},
                                      {"cells", cells},
                                      {"source", source},
                                      {"buffer", buffer}}) {
    if (argc == 1 || QApplication::arguments().contains(name)) measure();
  }
}
