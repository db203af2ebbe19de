#include "tests/app/gui/rig.h"

#include "app/gui/results/matrix_model.h"
#include "app/gui/support/appearance.h"
#include "core/support/files.h"

namespace kl::gui {

PrivateHome::PrivateHome() {
  for (const char* variable :
       {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"}) {
    qputenv(variable, folder_.path().toUtf8());
  }
  qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
  qputenv("QT_QPA_PLATFORMTHEME", "none");
  qputenv("QT_QPA_PLATFORM", "xcb");
  QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates));
}

Rig::Rig(const QString& earlier) : folder(to_path(earlier.isEmpty() ? own_folder_.path() : earlier)) {
  qputenv("HOME", folder.c_str());
  qputenv("XDG_CONFIG_HOME", (folder / ".config").c_str());
  qputenv("XDG_DATA_HOME", (folder / ".local/share").c_str());
  Appearance::instance().set_scheme(ColourScheme::light);
  window = std::make_unique<MainWindow>();
  window->setGeometry(0, 0, 1366, 768);
  window->show();
  window->activateWindow();
  wait([this] { return window->isActiveWindow(); });
  window->start();
}

bool Rig::wait(const std::function<bool()>& condition) {
  return QTest::qWaitFor(condition, 120'000);
}

void Rig::press(const QString& keys) {
  for (const QString& key : keys.split(',')) {
    QWidget* focus = QApplication::focusWidget();
    QTest::keySequence(focus ? focus : QApplication::activeWindow(), QKeySequence(key));
  }
}

void Rig::type(const QString& text) {
  for (const QChar character : text) QTest::keyClick(QApplication::focusWidget(), character.toLatin1());
}

void Rig::paste(const QString& text) {
  QApplication::clipboard()->setText(text);
  press("Ctrl+V");
}

std::filesystem::path Rig::write(const std::string& name, const std::string& bytes) const {
  make_folder((folder / name).parent_path());
  write_file_atomically(folder / name, bytes);
  return folder / name;
}

bool Rig::open(const std::filesystem::path& file) {
  const QSignalSpy compiled(&session().project, &Project::compiled);
  const QSignalSpy opened(&session().project, &Project::opened);
  if (!window->files().open({file})) return false;
  if (file.extension() == ".json") return wait([&] { return !opened.empty(); }) && finished();
  return wait([&] { return !compiled.empty(); });
}

bool Rig::run() {
  press("F5");
  return finished();
}

bool Rig::finished() {
  const ResultsStore& results = session().results;
  if (!wait([&] { return !session().runner.busy() && !results.loading(); }) || !results.outcome()) {
    qWarning() << "No results:" << banner("window_banner");
    return false;
  }
  return wait([&] {
    return static_cast<const MatrixModel*>(find<QTableView>("matrix")->model())->matrix().outcome() ==
           results.outcome();
  });
}

bool Rig::select(const Cells& wanted) {
  press("Ctrl+6");
  const auto* table = find<QTableView>("matrix");
  for (const size_t cell : wanted) {
    const auto place = static_cast<const MatrixModel*>(table->model())->matrix().place(cell);
    if (!place) return false;
    // With Ctrl, the keys move without selecting.
    const QString held = cell == wanted.front() ? "" : "Ctrl+";
    const QModelIndex from = table->currentIndex();
    for (int i = 0; i < std::abs(place->first - from.row()); ++i)
      press(held + (place->first > from.row() ? "Down" : "Up"));
    for (int i = 0; i < std::abs(place->second - from.column()); ++i)
      press(held + (place->second > from.column() ? "Right" : "Left"));
    if (!held.isEmpty()) press("Ctrl+Space");
  }
  return session().results.selection() == wanted;
}

bool Rig::fill_in(const QString& name, const QString& text) {
  const auto focused = [&] {
    return QApplication::focusWidget() && QApplication::focusWidget()->objectName() == name;
  };
  if (!wait([&] { return find<QWidget>(name) && find<QWidget>(name)->isVisible(); })) return false;
  for (int i = 0; i < 200 && !focused() && !qobject_cast<QsciScintilla*>(QApplication::focusWidget()); ++i)
    press("Tab");
  if (!focused()) return false;
  if (qobject_cast<QLineEdit*>(QApplication::focusWidget())) press("Ctrl+A,Backspace");
  type(text);
  return true;
}

bool Rig::answer_dialog(const std::filesystem::path& file) {
  if (!wait([] { return QApplication::activeModalWidget(); })) return false;
  const QPointer<QWidget> dialog = QApplication::activeModalWidget();
  auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
  name->setText(path_text(file));
  QTest::keyClick(name, Qt::Key_Return);
  // There is no window manager to hand the focus back.
  return wait([&] { return !dialog || !dialog->isVisible(); }) && wait([this] {
           window->activateWindow();
           return window->isActiveWindow();
         });
}

size_t Rig::cell(const QStringList& words) const {
  const auto found = std::ranges::find_if(cells(), [&](const Cell& cell) {
    const QStringList own = {qs(cell.device), qs(cell.variant), qs(cell.flag_set)};
    return std::ranges::all_of(words, [&](const QString& word) { return own.contains(word); });
  });
  if (found == cells().end()) qFatal("no cell has %s", qPrintable(words.join(' ')));
  return static_cast<size_t>(found - cells().begin());
}

}  // namespace kl::gui
