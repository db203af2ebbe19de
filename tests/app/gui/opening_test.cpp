// From somebody's file to a checked comparison.

#include "app/gui/buffers/colour_view.h"
#include "core/formats/spirv_text.h"
#include "core/support/files.h"
#include "tests/app/gui/samples.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {

class Opening : public QObject {
  Q_OBJECT

  static QString text_of(const Rig& rig, const QString& field) {
    const auto* line = rig.find<QLineEdit>(field);
    return line ? line->text() : "no such field";
  }

  static void leave_only_builtin(const Rig& rig) { rig.session().engine.choose("pocl", false); }

private slots:
  void macros_are_proposed_changed_and_tuned() {
    Rig rig;
    leave_only_builtin(rig);
    const auto file = rig.write("flip.cl", tiled_kernel);
    QVERIFY(rig.open(file));
    QCOMPARE(text_of(rig, "defines.REAL"), "float");
    Rig::press("Ctrl+1");
    QVERIFY(rig.fill_in("options", "-DREAL=int -cl-mad-enable"));
    EVENTUALLY(text_of(rig, "buffers.in.type") == "int" && text_of(rig, "defines.REAL") == "int");
    Rig::press("Ctrl+1");
    QVERIFY(rig.fill_in("defines.REAL", "uint"));
    QCOMPARE(text_of(rig, "options"), "-cl-mad-enable");
    EVENTUALLY(text_of(rig, "buffers.in.type") == "uint");
    QVERIFY(!rig.find<QToolButton>("defines.REAL:tune")->isEnabled());
    rig.find<QToolButton>("defines.TILE:tune")->click();
    EVENTUALLY(text_of(rig, "variants.0.local") == "TILE, TILE");
    QVERIFY(rig.run());
    QCOMPARE(rig.cells().size(), 6);
    for (const Cell& cell : rig.cells()) QCOMPARE(cell.status, Status::ok);
    QVERIFY(rig.session().project.guesses_are_tried());
    QVERIFY(rig.open(file));
    QCOMPARE(text_of(rig, "defines.TILE"), "8, 16, 32");
  }

  void a_macro_can_be_given_before_anything_builds() {
    Rig rig;
    QVERIFY(rig.open(
        rig.write("k.cl", "kernel void k(global float* a) { a[get_global_id(0)] = PICK(1.0f, 2.0f); }")));
    QVERIFY(!rig.session().project.experiment());
    Rig::press("Ctrl+1");
    QVERIFY(rig.fill_in("defines.PICK", "fmax"));
    EVENTUALLY(rig.find<QLineEdit>("variants.0.global"));
  }

  void a_missing_header_is_asked_for() {
    Rig rig;
    leave_only_builtin(rig);
    std::filesystem::create_directories(rig.folder / "far away/math");
    const auto header = rig.write("far away/math/two.h", "#define TWO 2\n");
    QVERIFY(rig.open(rig.write("k.cl", "#include <math/two.h>\nkernel void k(global int* a) { *a = TWO; }")));
    Rig::press("Ctrl+1");
    rig.find<QPushButton>("find_header")->click();
    QVERIFY(rig.answer_dialog(header));
    EVENTUALLY(rig.find<QLineEdit>("variants.0.global"));
    QVERIFY(!rig.find<QPushButton>("find_header"));
    QVERIFY(rig.run());
    Rig::press("Ctrl+Shift+R");
    QVERIFY(rig.answer_dialog(rig.folder / "kept.json"));
    EVENTUALLY(std::filesystem::exists(rig.folder / "kept.json"));
    QVERIFY(read_text_file(rig.folder / "kept.json", {}).find("#define TWO 2") != std::string::npos);
  }

  void an_experiment_takes_macros_too() {
    Rig rig;
    leave_only_builtin(rig);
    QVERIFY(rig.open(write_experiment(
        rig, qs(doubling_kernel).replace("2.0f", "(ACC)2 * UNROLL / UNROLL").toStdString())));
    rig.find<QToolButton>("defines.ACC:accept")->click();
    EVENTUALLY(rig.find<QToolButton>("defines.UNROLL:tune"));
    rig.find<QToolButton>("defines.UNROLL:tune")->click();
    EVENTUALLY(rig.session().project.problems().empty() && rig.session().project.parsed_files());
    rig.find<QToolButton>("defines.ACC:tune")->click();
    QVERIFY(rig.run());
    QCOMPARE(rig.cells().size(), 6);
    QCOMPARE(rig.cells().back().build->options, "-DACC=double -DUNROLL=4");
    QVERIFY(rig.session().results.outcome()->label(5).find("ACC=double") != std::string::npos);
  }

  void a_source_that_only_another_driver_builds_gets_its_form() {
    Rig rig;
    QVERIFY(rig.open(
        rig.write("k.cl", "#if __clang_major__ > 20\nnot for this one\n#endif\n" + doubling_kernel)));
    QCOMPARE(text_of(rig, "variants.0.args.y"), "y");
  }

  void a_reference_stays_with_the_kernel_and_judges_a_variant() {
    Rig rig;
    leave_only_builtin(rig);
    const auto file = rig.write("twice.cl", doubling_kernel);
    QVERIFY(rig.open(file));
    QVERIFY(rig.run());
    Rig::press("Ctrl+Alt+K");
    EVENTUALLY(std::filesystem::exists(rig.folder / "twice.toml"));
    QVERIFY(rig.open(file));
    QCOMPARE(rig.session().project.path(), rig.folder / "twice.toml");

    rig.find<QToolButton>("variants:add")->click();
    QString source = rig.editor().text();
    QVERIFY(source.contains("kernel void twice(") && source.contains("kernel void twice2("));
    rig.editor().replace_file_bytes(source.replace(source.lastIndexOf("2.0f"), 1, "3").toStdString());
    QVERIFY(rig.run());
    QCOMPARE(rig.cells()[rig.cell({"twice", "default"})].check.against, Reference::expected);
    QCOMPARE(rig.cells()[rig.cell({"twice", "default"})].status, Status::ok);
    QCOMPARE(rig.cells()[rig.cell({"twice2", "default"})].status, Status::wrong);
  }

  void an_experiments_buffers_are_fitted_to_its_kernel() {
    Rig rig;
    QVERIFY(rig.open(rig.write("k.cl", qs(doubling_kernel).replace("x[i]", "x[i + 5]").toStdString())));
    Rig::press("Ctrl+Shift+X");
    EVENTUALLY(rig.session().project.parsed_files());
    QCOMPARE(text_of(rig, "buffers.x.count"), "n");
    Rig::press("Ctrl+T");
    EVENTUALLY(text_of(rig, "buffers.x.count") == "n + 5");
  }

  void a_picture_comes_out_in_colour() {
    Rig rig;
    leave_only_builtin(rig);
    QImage photo(24, 16, QImage::Format_RGB32);
    photo.fill(qRgb(200, 100, 0));
    QVERIFY(photo.save(path_text(rig.folder / "photo.png")));
    QVERIFY(rig.open(rig.write("k.cl", inverting_kernel)));
    rig.find<QToolButton>("buffers.in:browse")->click();
    QVERIFY(rig.answer_dialog(rig.folder / "photo.png"));
    EVENTUALLY(text_of(rig, "problem.width") == "24");
    QVERIFY(rig.run());
    Rig::press("Ctrl+B");
    const auto* view = rig.find<ColourView>("buffer_colours");
    EVENTUALLY(view->pictures().size() == 3);
    QCOMPARE(view->pictures()[0].image.size(), photo.size());
    QCOMPARE(view->pictures()[0].image.pixel(3, 3), qRgb(55, 155, 255));
    QCOMPARE(view->pictures()[1].caption, "The other cell");
    QCOMPARE(view->pictures()[2].caption, "No difference");

    Rig::press("Ctrl+Alt+K");
    EVENTUALLY(rig.session().project.kind() == Project::Kind::experiment);
    rig.window->editors()
        .find(rig.folder / "k.cl")
        ->replace_file_bytes(qs(inverting_kernel).replace("255", "254").toStdString());
    QVERIFY(rig.run());
    Rig::press("Ctrl+B");
    EVENTUALLY(view->isVisible() && view->pictures().size() == 3 &&
               view->pictures()[1].caption == "Reference");
    const QSignalSpy traced(&rig.session().runner, &Runner::traced);
    QTest::mouseClick(rig.find<ColourView>("buffer_colours"), Qt::LeftButton, {},
                      view->area_of(0).bottomRight());
    EVENTUALLY(traced.size() == 1);
    QCOMPARE(text_of(rig, "trace_item"), "23, 15");
  }

  void another_picture_resizes_a_saved_experiment() {
    Rig rig;
    leave_only_builtin(rig);
    QVERIFY(rig.open(rig.write("k.cl", inverting_kernel)));
    for (const int width : {24, 30}) {
      QImage photo(width, 16, QImage::Format_RGB32);
      photo.fill(qRgb(200, 100, 0));
      const std::filesystem::path file = rig.folder / (std::to_string(width) + ".png");
      QVERIFY(photo.save(path_text(file)));
      rig.find<QToolButton>("buffers.in:browse")->click();
      QVERIFY(rig.answer_dialog(file));
      EVENTUALLY(text_of(rig, "problem.width") == QString::number(width));
      QVERIFY(rig.run());
      QCOMPARE(rig.session().results.outcome()->results.cells.front().status, Status::ok);
      Rig::press("Ctrl+Shift+X");
      EVENTUALLY(rig.session().project.kind() == Project::Kind::experiment);
    }
  }

  void two_windows_share_a_laptop_screen() {
    Rig rig;
    QVERIFY(rig.open(rig.write("k.cl", doubling_kernel)));
    QVERIFY(rig.run());
    rig.window->resize(683, 740);
    QVERIFY2(rig.window->width() == 683, qPrintable(QString::number(rig.window->width())));
    EVENTUALLY(rig.find<QSplitter>("lower")->orientation() == Qt::Vertical);
  }

  void generated_code_follows_the_typing() {
    Rig rig;
    QVERIFY(rig.open(rig.write("k.cl", doubling_kernel)));
    const auto* code = rig.find<CodeView>("generated_code");
    EVENTUALLY(code->text().contains("ret"));
    QVERIFY(!code->text().contains("divp"));
    rig.editor().replace_file_bytes(qs(doubling_kernel).replace("2.0f * x[i]", "x[i] / y[i]").toStdString());
    EVENTUALLY(code->text().contains("divp"));
    QVERIFY(!rig.session().results.outcome());

    const int last_line = rig.editor().lines() + 1;
    rig.editor().replace_file_bytes(
        rig.editor().file_bytes() +
        "\nkernel void root(global float* x) { x[get_global_id(0)] = sqrt(x[get_global_id(0)]); }");
    rig.editor().go_to(last_line);
    EVENTUALLY(code->text().contains("sqrtp"));
    rig.editor().go_to(2);
    EVENTUALLY(code->text().contains("divp"));
  }

  void a_spirv_module_is_shown_as_assembly_and_runs() {
    const QString assembly = R"(OpCapability Addresses
      OpCapability Kernel
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %1 "answer"
      %2 = OpTypeVoid
      %3 = OpTypeInt 32 0
      %4 = OpTypePointer CrossWorkgroup %3
      %5 = OpTypeFunction %2 %4
      %6 = OpConstant %3 42
      %1 = OpFunction %2 None %5
      %7 = OpFunctionParameter %4
      %8 = OpLabel
      OpStore %7 %6
      OpReturn
      OpFunctionEnd)";
    Rig rig;
    leave_only_builtin(rig);
    const std::string module = assemble_spirv(assembly.toStdString(), "k.spv");
    QVERIFY(rig.open(rig.write("k.spv", module)));
    QVERIFY(rig.editor().isReadOnly() && rig.editor().text().contains("OpConstant %3 42"));
    QVERIFY(rig.run());
    QCOMPARE(rig.cells()[rig.cell({"builtin", "default"})].status, Status::ok);
    Rig::press("Ctrl+S");
    QCOMPARE(read_file(rig.folder / "k.spv"), module);
    rig.write("k.spv", assemble_spirv(QString(assembly).replace("42", "43").toStdString(), "k.spv"));
    EVENTUALLY(rig.editor().text().contains("OpConstant %3 43"));
    QVERIFY(rig.editor().isReadOnly());
  }

  void saving_replaces_nothing_of_another_kind() {
    Rig rig;
    leave_only_builtin(rig);
    const auto header = rig.write("h.cl", "// kept\n");
    QVERIFY(rig.open(rig.write("k.cl", "#include \"h.cl\"\n" + doubling_kernel)));
    QVERIFY(rig.run());
    const auto photo = rig.write("photo.png", "\x89PNG of somebody's");
    for (const auto& [keys, file] :
         {std::pair("Ctrl+Shift+S", header), {"Ctrl+Shift+S", photo}, {"Ctrl+Shift+E", photo}}) {
      const std::string before = read_file(file);
      rig.find<Banner>("window_banner")->hide();
      Rig::press(keys);
      EVENTUALLY(QApplication::activeModalWidget());
      auto* dialog = static_cast<QFileDialog*>(QApplication::activeModalWidget());
      QVERIFY(dialog->selectedFiles().value(0).section('/', -1).startsWith('k'));
      dialog->setOption(QFileDialog::DontConfirmOverwrite);
      QVERIFY(rig.answer_dialog(file));
      QVERIFY(rig.banner("window_banner").contains("write to another file"));
      QCOMPARE(read_file(file), before);
    }
    for (const char* name : {"c.png", "c.svg", "c.pdf", "c.png", "c.svg", "c.pdf"}) {
      rig.find<Banner>("window_banner")->hide();
      Rig::press("Ctrl+Shift+E");
      EVENTUALLY(QApplication::activeModalWidget());
      static_cast<QFileDialog*>(QApplication::activeModalWidget())
          ->setOption(QFileDialog::DontConfirmOverwrite);
      QVERIFY(rig.answer_dialog(rig.folder / name));
      QCOMPARE(rig.banner("window_banner"), "");
    }
  }

  void the_menus_copy_paste_reopen_and_open_a_second_window() {
    Rig rig;
    const auto first = rig.write("first.cl", doubling_kernel);
    QVERIFY(rig.open(first));
    QVERIFY(rig.open(rig.write("second.cl", "// one\n")));
    for (const char* name : {"select_all", "cut", "paste", "paste"})
      rig.window->findChild<QAction*>(name)->trigger();
    QCOMPARE(rig.editor().text(), "// one\n// one\n");
    Rig::press("Ctrl+S");

    const std::unique_ptr<MainWindow> other(rig.window->open_window());
    auto* recent = other->findChild<QMenu*>("recent_menu");
    emit recent->aboutToShow();
    recent->actions().at(1)->trigger();
    EVENTUALLY(other->session().project.experiment());
    QCOMPARE(other->session().project.path(), first);
    QCOMPARE(rig.session().project.path().filename(), "second.cl");
  }
};

static const bool registered = add_suite<Opening>("opening");

}  // namespace kl::gui

#include "opening_test.moc"
