// Profiles, findings and traces in the window.

#include "tests/app/gui/rig.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {
namespace {

const std::string kernels = R"(kernel void naive(global const float* in, global float* out) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  out[x * 64 + y] = in[y * 64 + x];
}

kernel void tiled(global const float* in, global float* out) {
  local float tile[16][17];
  int x = get_local_id(0), left = get_group_id(0) * 16;
  int y = get_local_id(1), top = get_group_id(1) * 16;
  tile[y][x] = in[(top + y) * 64 + left + x];
  SYNC;
  float value = tile[x][y];
  out[(left + y) * 64 + top + x] = value + OFF;
}
)";

std::filesystem::path write_transposition(const Rig& rig, const std::string& sync, const std::string& off) {
  rig.write("k.cl", std::string("#define SYNC ") + sync + "\n#define OFF " + off + "\n" + kernels);
  return rig.write("e.toml", R"(format = 1
source = "k.cl"
measure = { budget = 0.01 }
buffers.in = { type = "float", shape = [64, 64], expression = "y * 64 + x" }
buffers.out = { type = "float", shape = [64, 64], expected = { expression = "x * 64 + y" } }
variants = [{ kernel = "naive", global = [64, 64], local = [16, 16] },
            { kernel = "tiled", global = [64, 64], local = [16, 16] }]
)");
}

QString text_at(const Rig& rig, const char* table, int row, int column) {
  return rig.find<QTableView>(table)->model()->index(row, column).data().toString();
}

QString value_of(const Rig& rig, const char* table, const QString& name) {
  for (int row = 0; row < rig.find<QTableView>(table)->model()->rowCount(); ++row)
    if (text_at(rig, table, row, 0) == name) return text_at(rig, table, row, 1);
  return "absent";
}

void click(QAbstractItemView* view, const QModelIndex& index) {
  view->scrollTo(index);
  QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(index).center());
}

/// With KL_TEST_PICTURES set to a folder, leaves a picture of the window there.
void keep_picture(const Rig& rig, const QString& name) {
  if (qEnvironmentVariableIsSet("KL_TEST_PICTURES")) {
    QTest::qWait(200);
    rig.window->grab().save(qEnvironmentVariable("KL_TEST_PICTURES") + "/" + name + ".png");
  }
}

}  // namespace

class Watching : public QObject {
  Q_OBJECT

private slots:
  void profile_follows_the_selection_and_goes_with_an_edit() {
    Rig rig;
    QVERIFY(rig.open(write_transposition(rig, "barrier(CLK_LOCAL_MEM_FENCE)", "0")));
    QVERIFY(rig.run());
    QVERIFY(rig.select({rig.cell({"builtin", "naive"})}));
    Rig::press("Shift+F6");
    auto* advice = rig.find<QListWidget>("profile_advice");
    EVENTUALLY(!rig.session().runner.busy() && advice->isVisible());
    QVERIFY2(advice->item(0)->text().startsWith("Line 6 writes out with a stride of 256 bytes"),
             qPrintable(advice->item(0)->text()));
    click(advice, advice->model()->index(0, 0));
    QCOMPARE(rig.editor().cursor_line(), 6);
    QVERIFY(rig.editor().overlay().note_at(6).contains("16.0 sectors each where 4.00 would do"));
    keep_picture(rig, "profile");

    QVERIFY(rig.select({rig.cell({"builtin", "tiled"})}));
    QVERIFY(advice->item(0)->text().startsWith("No advice"));
    QVERIFY(rig.editor().overlay().note_at(6).isEmpty());
    QVERIFY(rig.editor().overlay().note_at(13).contains("Local memory"));
    Rig::press("Ctrl+4");
    Rig::type(" ");
    QVERIFY(rig.editor().overlay().heat.empty());
  }

  void a_finding_of_the_run_opens_its_work_item() {
    Rig rig;
    QVERIFY(rig.open(write_transposition(rig, "", "0")));
    QVERIFY(rig.run());
    Rig::press("Alt+8");
    auto* problems = rig.find<QTreeWidget>("problems");
    const auto races = [&] { return problems->findItems("Data race on tile", Qt::MatchContains, 2); };
    EVENTUALLY(!races().empty());
    keep_picture(rig, "findings");
    click(problems, problems->indexFromItem(races().front()));
    EVENTUALLY(rig.find<QTableView>("trace_steps")->isVisible());
    QVERIFY(rig.find<QLabel>("trace_title")->toolTip().contains("tiled: work-item ("));
    QCOMPARE(rig.editor().overlay().step->line, 15);
  }

  void a_wrong_element_opens_the_work_item_that_wrote_it() {
    Rig rig;
    QVERIFY(rig.open(write_transposition(rig, "barrier(CLK_LOCAL_MEM_FENCE)", "(value == 130 ? 1000 : 0)")));
    QVERIFY(rig.run());
    QVERIFY(rig.select({rig.cell({"builtin", "tiled"})}));
    Rig::press("Ctrl+B");
    auto* numbers = rig.find<QTableView>("buffer_table");
    EVENTUALLY(numbers->isVisible() && numbers->currentIndex().isValid());
    click(numbers, numbers->currentIndex());
    EVENTUALLY(rig.find<QTableView>("trace_steps")->isVisible());
    QCOMPARE(rig.find<QLineEdit>("trace_item")->text(), "2, 2");
    QVERIFY2(rig.editor().overlay().step->text.startsWith("out[130] ← 1130"),
             qPrintable(rig.editor().overlay().step->text));
    QCOMPARE(value_of(rig, "trace_variables", "value"), "130");
    QCOMPARE(value_of(rig, "trace_local", "tile[3][1]"), "193");
    keep_picture(rig, "trace");

    Rig::press("Ctrl+Alt+PgUp");
    QCOMPARE(rig.editor().overlay().step->line, 14);
    QCOMPARE(value_of(rig, "trace_variables", "value"), "absent");
    Rig::press("Ctrl+Alt+Up");
    QCOMPARE(value_of(rig, "trace_local", "tile[3][1]"), "not yet known");
    QCOMPARE(value_of(rig, "trace_local", "tile[2][2]"), "130");
  }

  void escape_stops_a_check() {
    Rig rig;
    QVERIFY(rig.open(write_transposition(rig, "while (in[0] == 0) {}", "0")));
    Rig::press("F6");
    EVENTUALLY(rig.session().runner.progress().activity == "Checking tiled");
    Rig::press("Esc");
    EVENTUALLY(!rig.session().runner.busy());
    QVERIFY(rig.banner("job_banner").isEmpty());
  }
};

const bool registered = add_suite<Watching>("watching");

}  // namespace kl::gui

#include "watching_test.moc"
