// What people come to do, from the keyboard, on the built-in device and PoCL.

#include "app/charts/plot.h"
#include "app/gui/buffers/picture_view.h"
#include "app/gui/results/matrix_model.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "tests/app/gui/samples.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {

class Journeys : public QObject {
  Q_OBJECT

private slots:
  void first_run_edit_chart_and_export() {
    Rig rig;
    QVERIFY(rig.window->windowTitle().contains("Kernel Lab"));
    EVENTUALLY(rig.find<QListWidget>("library")->count() >= 6);
    Rig::type("SAXPY");
    QVERIFY(rig.run());
    for (const Cell& cell : rig.cells()) QCOMPARE(cell.status, Status::ok);
    const size_t on_pocl = rig.cell({"pocl", "unoptimised"});
    QVERIFY(rig.find<QLabel>("conclusion")->text().contains("builtin"));
    QCOMPARE(rig.find<QTableView>("matrix")->model()->columnCount(),
             std::ssize(rig.session().engine.inventory().devices));

    auto* plot = rig.find<charts::Plot>("chart");
    EVENTUALLY(plot->position_of(on_pocl));
    plot->replot();
    QTest::mouseClick(plot, Qt::LeftButton, {}, *plot->position_of(on_pocl) - QPoint(2, 0));
    QCOMPARE(rig.session().results.selection(), Cells{on_pocl});

    // The edit goes to the user's own copy.
    Rig::press("Ctrl+4,Ctrl+Home");
    Rig::paste("// <b>mine</b>\n");
    Rig::press("Ctrl+S");
    QVERIFY(read_file(rig.editor().path()).starts_with("// <b>mine"));
    QVERIFY(
        !read_file(kernels_folder() / "saxpy" / rig.editor().path().filename()).starts_with("// <b>mine"));
    QVERIFY(rig.run());

    Rig::press("Ctrl+E");
    EVENTUALLY(rig.find<QDialog>("report_dialog"));
    rig.find<QLineEdit>("report_title")->setText("My title");
    rig.find<QCheckBox>("method")->setChecked(false);
    rig.find<QDialog>("report_dialog")->accept();
    QVERIFY(rig.answer_dialog(rig.folder / "my report"));
    EVENTUALLY(!rig.banner("window_banner").startsWith("Writing"));
    const QString report = qs(read_file(rig.folder / "my report.html"));
    QVERIFY(report.contains("My title") && !report.contains(">Method<"));
    QVERIFY(report.contains("<svg") && report.contains("pocl") && report.contains("&lt;b&gt;mine"));

    for (const auto& [name, start] : {std::pair("c.png", "\x89PNG"), {"c.svg", "<?xml"}, {"c.pdf", "%PDF"}}) {
      Rig::press("Ctrl+Shift+E");
      QVERIFY(rig.answer_dialog(rig.folder / name));
      QVERIFY(read_file(rig.folder / name).starts_with(start));
    }
  }

  void paste_a_kernel_fix_its_error_and_run_it() {
    Rig rig;
    Rig::press("Ctrl+N,Ctrl+A");
    Rig::paste(
        "kernel void add(global const int* a, global int* b) {\n  size_t i = get_global_id(0);\n  b[i] = "
        "a[i] + one;\n}\n");
    EVENTUALLY(rig.editor().annotation(2).contains("undeclared identifier 'one'"));
    Rig::press("F7");
    EVENTUALLY(rig.editor().annotation(2).contains("builtin, pocl"));
    QCOMPARE(rig.banner("job_banner"), "2 of 2 builds failed.");

    Rig::press("Ctrl+Home,F8");
    QCOMPARE(rig.editor().cursor_line(), 3);
    Rig::press("Del,Del,Del");
    Rig::type("1");
    EVENTUALLY(rig.editor().annotation(2).isEmpty() && rig.find<QLineEdit>("variants.0.args.b"));
    QVERIFY(rig.run());
    for (const Cell& cell : rig.cells()) {
      QCOMPARE(cell.status, Status::ok);
      QCOMPARE(cell.check.against, Reference::vote);
    }
  }

  void compare_flags_and_read_the_diff() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(rig, doubling_kernel)));
    Rig::press("Ctrl+2");
    QVERIFY(rig.fill_in("flags:add", " "));
    QVERIFY(rig.fill_in("flags.custom", "-O0"));
    QVERIFY(rig.find<QLabel>("flags.custom:advice")->text().contains("did you mean -cl-opt-disable"));
    QVERIFY(rig.fill_in("flags.custom", "-cl-opt-disable"));
    QVERIFY(rig.run());

    QVERIFY(rig.select({rig.cell({"builtin", "default"}), rig.cell({"builtin", "custom"})}));
    Rig::press("Alt+3");
    EVENTUALLY(rig.find<QLabel>("diff_summary")->text().contains("added"));
    QCOMPARE(rig.find<CodeView>("diff_left")->lines(), rig.find<CodeView>("diff_right")->lines());
    QVERIFY(rig.find<CodeView>("diff_left")->text() != rig.find<CodeView>("diff_right")->text());

    // The cursor in the source marks that line's instructions, and the reverse.
    auto* code = rig.find<CodeView>("generated_code");
    EVENTUALLY(code->text().contains("mulss"));
    Rig::press("Ctrl+4,Ctrl+G");
    Rig::type("3");
    Rig::press("Return");
    const auto product = static_cast<int>(code->text().left(code->text().lastIndexOf("mulss")).count('\n'));
    EVENTUALLY(code->markersAtLine(product) & (1 << CodeView::linked));
    Rig::press("Ctrl+5");
    code->go_to(product + 1);
    EVENTUALLY(rig.editor().markerFindNext(0, 1 << CodeView::linked) == 2);
  }

  void sweep_and_pick_the_winner() {
    Rig rig;
    // The work grows a hundredfold from one value to the next, so the winner is never in doubt.
    QVERIFY(rig.open(write_experiment(rig, R"(kernel void twice(global const float* x, global float* y) {
  volatile float sum = 0;
  for (int k = 0; k < WASTE; k++) sum += 0.0f * x[k];
  y[get_global_id(0)] = 2.0f * x[get_global_id(0)] + sum;
})",
                                      "[defines]\nWASTE = \"1\"\n")));
    Rig::press("Ctrl+1");
    QVERIFY(rig.fill_in("tuning:add", " "));
    QVERIFY(rig.fill_in("tuning.wg", "4000, 1"));
    QVERIFY(rig.fill_in("defines.WASTE", "wg"));
    QVERIFY(rig.run());
    QCOMPARE(rig.cells().size(), 4);

    Rig::press("Ctrl+6,Ctrl+Home,Ctrl+Shift+W");
    QCOMPARE(find_value(rig.session().results.current()->tuning, "wg"), 1);
    const QAbstractItemModel* matrix = rig.find<QTableView>("matrix")->model();
    QVERIFY(rig.find<QTableView>("matrix")->currentIndex().data().toString().contains("fastest"));
    Rig::press("Ctrl+Shift+T");
    EVENTUALLY(matrix->headerData(0, Qt::Vertical).toString().endsWith("wg=1"));
    Rig::press("Ctrl+Shift+F");
    Rig::type("wg=4000");
    EVENTUALLY(matrix->rowCount() == 1);
    Rig::press("Ctrl+Shift+C");
    EVENTUALLY(QApplication::clipboard()->text().contains("twice wg=4,000\t"));
    QCOMPARE(QApplication::clipboard()->text().count("slower"), 2);
  }

  void find_a_wrong_element() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(
        rig, qs(doubling_kernel).replace("x[i];", "x[i] + 100 * (i == 3210);").toStdString())));
    QVERIFY(rig.run());
    QCOMPARE(rig.session().results.current()->status, Status::wrong);
    QVERIFY(!rig.banner("cell_banner").isEmpty());
    Rig::press("Ctrl+B");
    const auto* table = rig.find<QTableView>("buffer_table");
    EVENTUALLY(table->currentIndex().row() == 3210);
    QCOMPARE(table->currentIndex().data().toString(), "6520");
    QCOMPARE(table->currentIndex().siblingAtColumn(1).data().toString(), "6420");
    const auto* picture = rig.find<PictureView>("buffer_picture");
    EVENTUALLY(!picture->image().isNull());
    QCOMPARE(picture->image().pixel(3210 % 64, 3210 / 64), mismatch_colour);
    QVERIFY(picture->image().pixel(0, 0) != mismatch_colour);
  }

  void an_edit_that_changes_the_answer_has_no_ratio_against_the_pinned_run() {
    Rig rig;
    QVERIFY(rig.open(rig.write("twice.cl", doubling_kernel)));
    QVERIFY(rig.run());
    const QAbstractItemModel* history = rig.find<QTableView>("history")->model();
    EVENTUALLY(history->rowCount() == 1);
    Rig::press("Alt+7,P");
    EVENTUALLY(rig.session().results.pinned());
    rig.editor().replace_file_bytes(qs(doubling_kernel).replace("2.0f", "3.0f").toStdString());
    QVERIFY(rig.run());
    const QString shown = rig.find<QTableView>("matrix")->model()->index(0, 0).data().toString();
    QVERIFY2(shown.endsWith("output changed agrees"), qPrintable(shown));
    QVERIFY(rig.find<QLabel>("conclusion")->text().startsWith("The output changed since the pinned run"));
    EVENTUALLY(history->rowCount() == 2);
    QCOMPARE(history->index(0, 4).data().toString(), "the output changed");
  }

  void pin_a_run_then_diff_and_restore_it() {
    Rig rig;
    QVERIFY(rig.open(write_experiment(rig, doubling_kernel)));
    QVERIFY(rig.run());
    const QAbstractItemModel* history = rig.find<QTableView>("history")->model();
    EVENTUALLY(history->rowCount() == 1);
    Rig::press("Alt+7,P");
    EVENTUALLY(rig.session().results.pinned());

    Rig::press("Ctrl+4,Shift+F5,Ctrl+End");
    Rig::paste("// an edit\n");
    Rig::press("Ctrl+S");  // live mode runs it
    EVENTUALLY(history->rowCount() == 2);
    QVERIFY(rig.finished());
    QCOMPARE(history->index(0, 1).data().toString(), "twice.cl");
    QCOMPARE(history->index(0, 5).data().toString(), QString("%1: %1 ✓").arg(rig.cells().size()));
    QVERIFY(!history->index(0, 3).data().toString().isEmpty());
    QCOMPARE(rig.find<QComboBox>("matrix_baseline")->currentText(), "the pinned run");

    Rig::press("Alt+7,Down,D");
    EVENTUALLY(rig.find<QLabel>("diff_summary")->text() == "0 lines removed, 1 line added");
    Rig::press("Alt+7,R");
    EVENTUALLY(rig.editor().bytes() == doubling_kernel);
  }
};

const bool registered = add_suite<Journeys>("journeys");

}  // namespace kl::gui

#include "journeys_test.moc"
