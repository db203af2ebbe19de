// Kernels that fail, and a window that is killed.

#include <iostream>

#include "core/support/files.h"
#include "tests/app/gui/samples.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {
namespace {

const std::string faulty_kernel = R"(kernel void twice(global const float* x, global float* y) {
  int i = get_global_id(0);
#if FAULT == 1
  this does not compile;
#elif FAULT == 2
  *(volatile global float*)(ulong)(8 + x[0]) = 1;
#elif FAULT == 3
  while (((volatile global const float*)x)[0] == 0) {}
#endif
  y[i] = 2.0f * x[i];
}
)";

size_t count_of(const Rig& rig, Status status) {
  return rig.session().results.outcome() ? std::ranges::count(rig.cells(), status, &Cell::status) : 0;
}

}  // namespace

// Not a test by itself: the process that recover_after_a_kill kills.
class Victim : public QObject {
  Q_OBJECT

private slots:
  void work_until_killed() {
    Rig rig(qEnvironmentVariable("KL_TEST_FOLDER"));
    QVERIFY(rig.open(write_experiment(
        rig, faulty_kernel, "[flags]\ngood = '-DFAULT=0'\nwild = '-DFAULT=2'\nendless = '-DFAULT=3'\n")));
    Rig::press("F5");
    EVENTUALLY(count_of(rig, Status::crashed) > 0);
    Rig::press("Ctrl+4,Ctrl+End");
    Rig::type("// 1 2 3");
    QTest::qWait(2000);
    std::cout << "ready" << std::endl;  // NOLINT(performance-avoid-endl): the parent waits for it
    QTest::qWait(120'000);
  }
};

class Faults : public QObject {
  Q_OBJECT

private slots:
  void each_fault_costs_only_its_own_cells() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(
        rig, faulty_kernel, "[flags]\ngood = '-DFAULT=0'\nsyntax = '-DFAULT=1'\nwild = '-DFAULT=2'\n")));
    QVERIFY(rig.run());
    for (const Cell& cell : rig.cells()) {
      QCOMPARE(cell.status, cell.flag_set == "good"     ? Status::ok
                            : cell.flag_set == "syntax" ? Status::build_failed
                                                        : Status::crashed);
    }
    QVERIFY(rig.select({rig.cell({"pocl", "syntax"})}));
    QVERIFY(rig.banner("cell_banner").startsWith("pocl · syntax: "));
    Rig::press("Alt+2");
    const QList<QsciScintilla*> logs = rig.find<QWidget>("logs")->findChildren<QsciScintilla*>();
    QCOMPARE(logs.size(), 2);
    for (const QsciScintilla* log : logs)
      QVERIFY(log->isVisible() && log->text().contains("undeclared identifier"));

    // A diagnostic in a log opens its line.
    QVERIFY(logs[0]->findFirst(":4:3: error", false, true, false, true));
    Rig::press("Return");
    QCOMPARE(rig.editor().cursor_line(), 4);
  }

  void cancel_stops_a_kernel_that_never_ends() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(rig, "#define FAULT 3\n" + faulty_kernel)));
    Rig::press("F5");
    EVENTUALLY(rig.session().results.running());
    QTest::qWait(500);
    QVERIFY(rig.session().runner.busy());
    Rig::press("Esc");
    QVERIFY(rig.finished());
    QCOMPARE(count_of(rig, Status::cancelled), rig.cells().size());

    Rig::press("Ctrl+4,Ctrl+Home,End,Backspace");
    Rig::type("0");
    QVERIFY(rig.run());
    QCOMPARE(count_of(rig, Status::ok), rig.cells().size());
  }

  void check_puts_a_bad_access_on_its_line() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(rig, qs(doubling_kernel).replace("x[i]", "x[i + 1]").toStdString())));
    Rig::press("F6");
    EVENTUALLY(!rig.session().runner.busy());
    QVERIFY2(rig.editor().annotation(2).startsWith("check: Out of bounds"),
             qPrintable(rig.banner("job_banner") + rig.banner("window_banner")));
    QVERIFY(rig.banner("job_banner").contains("It covered"));
  }

  void recover_after_a_kill() {
    const QTemporaryDir folder;
    QProcess victim;
    qputenv("KL_TEST_FOLDER", folder.path().toUtf8());
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("TMPDIR", folder.path());  // it will not clean up after itself
    victim.setProcessEnvironment(environment);
    victim.start(QCoreApplication::applicationFilePath(), {"victim"});
    QByteArray said;
    EVENTUALLY((said += victim.readAll()).contains("ready") || victim.state() == QProcess::NotRunning);
    QVERIFY2(said.contains("ready"), said);
    victim.kill();
    QVERIFY(victim.waitForFinished());

    const Rig rig(folder.path());
    QVERIFY(rig.banner("window_banner").contains("unsaved text is back"));
    QCOMPARE(rig.editor().bytes(), faulty_kernel + "// 1 2 3");
    QCOMPARE(read_file(rig.editor().path()), faulty_kernel);
    EVENTUALLY(rig.session().results.outcome());
    QVERIFY(count_of(rig, Status::crashed) > 0);
    QVERIFY(!rig.session().runner.busy());
  }
};

const bool registered = add_suite<Faults>("faults") && add_suite<Victim>("victim");

}  // namespace kl::gui

#include "faults_test.moc"
