// The editor, the forms, and files as people save them.

#include "core/support/files.h"
#include "tests/app/gui/samples.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {

class Editing : public QObject {
  Q_OBJECT

private slots:
  void saving_keeps_the_bytes_that_were_not_typed() {
    Rig rig;
    const std::string start = "\xEF\xBB\xBF// caf\xE9\r\nkernel void k(global int* a) {\n\ta[0] = 1;\r\n}";
    const auto file = rig.write("odd näme.cl", start);
    QVERIFY(rig.open(file));
    QVERIFY(rig.session().project.problems().empty());
    Rig::press("Ctrl+End,Return");
    Rig::type("//");
    Rig::press("Ctrl+S");
    QCOMPARE(read_file(file), start + "\r\n//");
  }

  void a_file_that_cannot_be_opened_or_saved_costs_nothing() {
    Rig rig;
    const auto file = rig.write("sub/k.cl", doubling_kernel);
    QVERIFY(rig.open(file));
    QVERIFY(!rig.open(rig.write("wide.cl", std::string("\xFF\xFEk\0", 4))));
    QVERIFY(rig.banner("window_banner").contains("UTF-16"));
    QCOMPARE(rig.editor().path(), file);

    Rig::type("  ");
    std::filesystem::remove_all(file.parent_path());
    Rig::press("Ctrl+S");
    QVERIFY(rig.banner("window_banner").contains("k.cl"));
    QVERIFY(rig.editor().unsaved());
  }

  void changes_on_disk_are_noticed() {
    Rig rig;
    QVERIFY(rig.open(rig.write("k.cl", doubling_kernel)));
    rig.write("k.cl", doubling_kernel + "// theirs\n");
    EVENTUALLY(rig.editor().text().contains("theirs"));
    QVERIFY(!rig.editor().unsaved());

    Rig::paste("// mine\n");
    rig.write("k.cl", doubling_kernel + "// again\n");
    EVENTUALLY(rig.banner("disk_banner").contains("changed on disk"));
    QVERIFY(rig.editor().text().contains("mine"));
    rig.find<Banner>("disk_banner")->findChild<QPushButton*>()->click();
    QCOMPARE(rig.editor().bytes(), doubling_kernel + "// again\n");
  }

  void the_editor_replaces_comments_indents_folds_and_completes() {
    Rig rig;
    QVERIFY(rig.open(rig.write("k.cl", doubling_kernel)));
    Rig::press("Ctrl+H");
    Rig::type("[i]");
    QCOMPARE(rig.editor().selectedText(), "[i]");
    QVERIFY(rig.fill_in("find_replacement", "[i + 0]"));
    Rig::press("Alt+A,Esc");
    QCOMPARE(rig.editor().text(2), "  y[i + 0] = 2.0f * x[i + 0];\n");
    Rig::press("Ctrl+Z");
    QCOMPARE(rig.editor().bytes(), doubling_kernel);

    Rig::press("Ctrl+Home,Down,Ctrl+/");
    QCOMPARE(rig.editor().text(1), "  // int i = get_global_id(0);\n");
    Rig::press("Ctrl+/,Ctrl+]");
    QCOMPARE(rig.editor().text(1), "    int i = get_global_id(0);\n");
    Rig::press("Ctrl+.");
    QCOMPARE(rig.editor().contractedFolds(), QList<int>{0});

    Rig::press("Ctrl+End");
    Rig::type("smooths");
    QVERIFY(rig.editor().isListActive());
    QTest::keyClick(&rig.editor(), Qt::Key_Tab);
    QTest::keyClick(&rig.editor(), '(');
    QCOMPARE(rig.editor().text(4), "smoothstep(");
    QVERIFY(rig.editor().isCallTipActive());
  }

  void the_form_validates_in_place_and_keeps_comments() {
    Rig rig;
    const auto file = write_experiment(rig, doubling_kernel);
    const QString before = qs(read_file(file));
    QVERIFY(rig.open(file));
    Rig::press("Ctrl+1");
    QVERIFY(rig.fill_in("problem.n", "256, 512"));
    QCOMPARE(qs(rig.session().project.experiment_text()), QString(before).replace("4096", "[256, 512]"));

    QVERIFY(rig.fill_in("variants.0.global", "m"));
    EVENTUALLY(rig.find<QLabel>("variants.0.global:error")->text().contains("'m'"));
    QVERIFY(rig.fill_in("variants.0.global", "1,000"));
    QVERIFY(rig.find<QLineEdit>("variants.0.global")->property("invalid").toBool());
    QVERIFY(rig.fill_in("variants.0.global", "n"));
    EVENTUALLY(!rig.find<QLabel>("variants.0.global:error")->isVisible());
    QCOMPARE(qs(rig.session().project.experiment_text()), QString(before).replace("4096", "[256, 512]"));
  }

  void the_form_follows_the_signature() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(rig, doubling_kernel)));
    Rig::press("Ctrl+A");
    Rig::paste(
        qs(doubling_kernel).replace("* y)", "* y, global int* z, float gain)").replace("2.0f", "gain"));
    EVENTUALLY(rig.find<QPushButton>("match_kernel"));
    Rig::press("Ctrl+K,Ctrl+1");
    QVERIFY(!rig.find<QPushButton>("match_kernel"));
    QVERIFY(rig.fill_in("variants.0.args.gain", "2"));
    QVERIFY(rig.run());
    QCOMPARE(rig.cells().front().status, Status::ok);
  }

  void changing_a_guess_makes_an_experiment() {
    Rig rig;
    QVERIFY(rig.open(rig.write("k.cl", doubling_kernel)));
    Rig::press("Ctrl+1");
    QVERIFY(rig.fill_in("measure.budget", "0.01"));
    Rig::press("Ctrl+S");
    QCOMPARE(load_experiment(rig.folder / "k.toml").measure.budget_seconds, 0.01);
  }

  void every_command_has_a_tooltip_and_keys_of_its_own() {
    const Rig rig;
    QSet<QKeySequence> taken;
    for (const QAction* menu : rig.window->menuBar()->actions()) {
      taken.insert(QKeySequence::mnemonic(menu->text()));
    }
    for (const QAction* menu : rig.window->menuBar()->actions()) {
      for (const QAction* action : menu->menu()->actions()) {
        if (action->isSeparator()) continue;
        QVERIFY2(!action->shortcut().isEmpty() && !action->whatsThis().isEmpty(), qPrintable(action->text()));
        QVERIFY2(!taken.contains(action->shortcut()), qPrintable(action->text()));
        taken.insert(action->shortcut());
      }
    }
  }
};

const bool registered = add_suite<Editing>("editing");

}  // namespace kl::gui

#include "core/formats/experiment_file.h"
#include "editing_test.moc"
