// kl-screenshots FOLDER [--all] [SCENE...]: the manual's pictures. With --all, every view in both themes.

#include "app/gui/results/chart_panel.h"
#include "app/gui/support/appearance.h"
#include "core/formats/results_file.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "tests/app/gui/rig.h"
#include "tests/app/gui/samples.h"
#include "tests/core/presentation/every_mark.h"

namespace kl::gui {
namespace {

void require(bool done) {
  if (!done) qFatal("the window did not get there");
}

class Album {
public:
  Album(const QString& folder, bool all) : folder_(folder), all_(all) { folder_.mkpath("."); }

  // For the manual.
  void keep(const QString& name, QWidget* widget, ColourScheme scheme = ColourScheme::light) const {
    if (all_) {
      review(name, widget);
    } else {
      save(name, widget, scheme);
    }
  }
  void review(const QString& name, QWidget* widget) const {
    if (!all_) return;
    save(name + "-dark", widget, ColourScheme::dark);
    save(name, widget, ColourScheme::light);
  }

private:
  void save(const QString& name, QWidget* widget, ColourScheme scheme) const {
    Appearance::instance().set_scheme(scheme);
    QTest::qWait(400);
    require(widget->grab().save(folder_.filePath(name + ".png")));
  }

  QDir folder_;
  bool all_;
};

// Of the program in $KL_CAPTURED_COMMAND. The manual's is `tests/long/capture.py --child openmm`.
void capture(const Album& album) {
  if (!qEnvironmentVariableIsSet("KL_CAPTURED_COMMAND")) return;
  const Rig rig;
  require(Rig::wait([&] { return !rig.session().engine.inventory().devices.empty(); }));
  rig.window->findChild<QAction*>("capture")->trigger();
  auto* window = rig.find<QWidget>("capture_window");
  album.review("capture-empty", window);
  rig.find<QComboBox>("capture_device")->setCurrentText("builtin");
  rig.find<QLineEdit>("capture_folder")->setText("~");
  rig.find<QLineEdit>("capture_command")->setText(qEnvironmentVariable("KL_CAPTURED_COMMAND"));
  window->findChild<QAction*>("start_capture")->trigger();
  require(Rig::wait([&] { return rig.find<QTableWidget>("captured_kernels")->rowCount() > 0; }));
  album.keep("capture", window);
}

void choose_chart(const Rig& rig, int kind) {
  Rig::press("Alt+1");
  emit rig.find<QComboBox>("chart_kind")->activated(kind);
}

void every_chart(const Rig& rig, const Album& album, const QString& prefix) {
  for (int kind = 0; kind < rig.find<QComboBox>("chart_kind")->count(); ++kind) {
    choose_chart(rig, kind);
    QTest::qWait(150);
    if (rig.find<QWidget>("chart")->isVisible())
      album.review(prefix + "-chart-" + QString::number(kind), rig.window.get());
  }
}

void first_run(const Album& album) {
  Rig rig;
  QWidget* window = rig.window.get();
  album.keep("start", window);
  require(rig.open("nbody"));
  album.review("empty", window);
  require(rig.run());
  rig.editor().go_to(8);
  album.keep("first-run", window);
  require(
      rig.select({rig.cell({"builtin", "plain", "default"}), rig.cell({"builtin", "plain", "unoptimised"})}));
  Rig::press("Ctrl+2,Alt+3");
  album.keep("diff", window, ColourScheme::dark);
  Rig::press("Ctrl+3,Alt+4");
  album.review("details", window);
  Rig::press("Alt+8");
  album.review("remarks", window);
  every_chart(rig, album, "nbody");
  for (const char* keys : {"Ctrl+I", "Ctrl+Shift+D", "F1"}) {
    Rig::press(keys);
    QDialog* dialog = window->findChildren<QDialog*>().back();
    album.review("dialog-" + dialog->objectName(), dialog);
    dialog->close();
    window->activateWindow();
    require(Rig::wait([&] { return window->isActiveWindow(); }));
  }
}

void mistakes(const Album& album) {
  Rig rig;
  QWidget* window = rig.window.get();
  require(rig.open("stencil"));
  require(rig.run());
  Rig::press("Alt+7");
  QTest::qWait(300);
  Rig::press("P");
  const QString good = rig.editor().text();
  const qsizetype body = good.indexOf("get_global_id(0)");
  rig.editor().replace_file_bytes(QString(good).insert(body, "offset + ").toStdString());
  Rig::press("F7");
  require(Rig::wait([&] { return !rig.session().runner.busy(); }));
  Rig::press("F8");
  album.keep("errors", window);
  rig.editor().replace_file_bytes(
      QString(good)
          .insert(body, "(get_global_id(1) == 100 && get_global_id(0) % 64 < 20 ? 0 : 1) * ")
          .toStdString());
  require(rig.run());
  Rig::press("Ctrl+B");
  require(Rig::wait([&] { return rig.find<QWidget>("buffer_table")->isVisible(); }));
  album.keep("buffers", window);
  Rig::press("Alt+7");
  album.review("history", window);
}

void tuning(const Album& album) {
  Rig rig;
  rig.window->files().open_template(3);
  require(rig.run());
  choose_chart(rig, static_cast<int>(ChartKind::heat_map));
  album.keep("tuning", rig.window.get());
  every_chart(rig, album, "tuning");
}

void own_kernel(const Album& album) {
  Rig rig;
  QWidget* window = rig.window.get();
  require(rig.open(rig.write("flip.cl", tiled_kernel)));
  require(Rig::wait([&] { return rig.find<CodeView>("generated_code")->text().contains("ret"); }));
  album.review("own-kernel-opened", window);
  require(rig.run());
  album.keep("own-kernel", window);
  Rig::press("Ctrl+E");
  album.review("dialog-report", rig.find<QDialog>("report_dialog"));
}

void picture(const Album& album) {
  Rig rig;
  QImage photo(320, 240, QImage::Format_RGB32);
  QConicalGradient wheel(photo.rect().center(), 0);
  for (int stop = 0; stop <= 6; ++stop)
    wheel.setColorAt(stop / 6.0, QColor::fromHsv(stop * 60 % 360, 200, 240));
  QPainter(&photo).fillRect(photo.rect(), wheel);
  require(photo.save(path_text(rig.folder / "wheel.png")) &&
          rig.open(rig.write("invert.cl", inverting_kernel)));
  rig.find<QToolButton>("buffers.in:browse")->click();
  require(rig.answer_dialog(rig.folder / "wheel.png") && rig.run());
  Rig::press("Ctrl+Alt+K");
  require(Rig::wait([&] { return rig.session().project.kind() == Project::Kind::experiment; }));
  Rig::press("Ctrl+4");
  rig.window->editors()
      .find(rig.folder / "invert.cl")
      ->replace_file_bytes(qs(inverting_kernel).replace("in[at];", "in[at / 24 * 24];").toStdString());
  require(rig.run());
  Rig::press("Ctrl+B");
  require(Rig::wait([&] { return rig.find<QWidget>("buffer_colours")->isVisible(); }));
  album.keep("picture", rig.window.get());
}

void marks(const Album& album) {
  Rig rig;
  const Results results = test::every_mark();
  require(rig.open(rig.write("marks.json", to_json_text(results))));
  album.review("marks", rig.window.get());
  require(rig.select({rig.cell({"builtin", "wild"})}));
  Rig::press("Alt+4,F11,Ctrl+Shift+A");
  album.review("marks-details", rig.window.get());
}

void sample(const Album& album) {
  Rig rig;
  require(rig.open(rig.write("gpu.json", read_file(resources_folder() / "samples" / "gpu.json"))));
  rig.session().results.show_experiment("nbody");
  require(rig.finished());
  rig.window->resize(1500, 900);
  const Cells& cells = rig.session().results.outcome()->analysis.cells_of("nbody");
  const size_t own =
      *std::ranges::find(cells, "builtin", [&](size_t cell) { return rig.cells()[cell].device; });
  require(Rig::wait([&] { return rig.select({own}); }));
  Rig::press("Ctrl+4");
  rig.editor().go_to(8);
  album.keep("window", rig.window.get());
  every_chart(rig, album, "sample");
}

}  // namespace
}  // namespace kl::gui

int main(int argc, char** argv) {
  using namespace kl::gui;
  const PrivateHome home;
  const QApplication application(argc, argv);
  const QStringList arguments = QApplication::arguments();
  const Album album(arguments.value(1, "."), arguments.contains("--all"));
  const bool every_scene = arguments.size() - arguments.count("--all") <= 2;
  for (const auto& [name, scene] : {std::pair<QString, void (*)(const Album&)>("first-run", first_run),
                                    {"mistakes", mistakes},
                                    {"tuning", tuning},
                                    {"own-kernel", own_kernel},
                                    {"picture", picture},
                                    {"marks", marks},
                                    {"capture", capture},
                                    {"sample", sample}}) {
    if (every_scene || arguments.contains(name)) scene(album);
  }
}
