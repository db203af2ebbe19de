#include "core/support/files.h"
#include "tests/app/gui/rig.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {

class Tuning : public QObject {
  Q_OBJECT

private slots:
  void tune_a_bare_kernel_go_on_and_take_it_home() {
    Rig rig;
    QVERIFY(
        rig.open(rig.write("scale.cl", "kernel void scale(global float* y) { y[get_global_id(0)] *= 3; }")));
    EVENTUALLY(!rig.session().engine.discovering());
    rig.session().engine.choose("pocl", false);
    rig.find<QSpinBox>("tries")->setValue(4);
    Rig::press("Ctrl+U");
    QVERIFY(rig.finished());
    QCOMPARE(rig.cells().size(), 4U);
    const auto* page = rig.find<QTextBrowser>("tuning_page");
    EVENTUALLY(page->isVisible() && page->toPlainText().contains("What mattered on builtin"));
    QVERIFY(page->toPlainText().contains("the local size of scale"));

    const std::string second = rig.cells()[1].key();
    Rig::press("Ctrl+Shift+U");
    QVERIFY(rig.finished());
    QCOMPARE(rig.cells().size(), 8U);
    QCOMPARE(rig.cells()[1].key(), second);

    Rig::press("Ctrl+Alt+Shift+C");
    QVERIFY(QApplication::clipboard()->text().contains("Launch scale: global {"));
    Rig::press("Ctrl+Alt+Y");
    QVERIFY(rig.answer_dialog(rig.folder / "tuned"));
    QVERIFY(qs(read_file(rig.folder / "tuned.h")).contains("scale_lookup("));
  }

  void resuming_goes_on_with_the_search() {
    Rig rig;
    QVERIFY(
        rig.open(rig.write("scale.cl", "kernel void scale(global float* y) { y[get_global_id(0)] *= 3; }")));
    EVENTUALLY(!rig.session().engine.discovering());
    rig.session().engine.choose("pocl", false);
    rig.session().runner.tune(5);
    QVERIFY(rig.finished());
    const std::string last = rig.cells().back().key();
    rig.session().runner.run(true);
    QVERIFY(rig.finished());
    QCOMPARE(rig.cells().size(), 5U);
    QCOMPARE(rig.cells().back().key(), last);
  }
};

const bool registered = add_suite<Tuning>("tuning");

}  // namespace kl::gui

#include "tuning_test.moc"
