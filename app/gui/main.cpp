#include <QApplication>
#include <QTimer>
#include <clocale>
#include <iostream>

#include "app/gui/main_window.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/preferences.h"
#include "app/report/qt/export.h"

int main(int argc, char** argv) {
  const bool reporting = argc > 1 && std::string_view(argv[1]) == "--report";
  if (reporting) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Drawing needs no desktop, and a server has none to find.
    qputenv("QT_QPA_PLATFORMTHEME", "none");
    qputenv("QT_LOGGING_RULES", "default.warning=false");
  } else if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
             qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    // Qt would abort.
    std::cerr << "kernel-lab: there is no display for the window. Set DISPLAY, or use a command such as "
                 "'kernel-lab run nbody'; 'kernel-lab --help' lists them.\n";
    return 2;
  }
  const QApplication application(argc, argv);
  // Qt has just adopted the user's locale. Numbers are the same everywhere in the lab, so undo that for them.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates));
  if (reporting) return kl::report::main_with_charts(argc, argv);

  QApplication::setApplicationName("kernel-lab");
  QApplication::setDesktopFileName("kernel-lab");
  kl::gui::Appearance& appearance = kl::gui::Appearance::instance();
  appearance.set_scheme(
      static_cast<kl::gui::ColourScheme>(std::clamp(kl::gui::preference("colours").toInt(), 0, 2)));
  kl::gui::MainWindow window;
  window.show();
  QTimer::singleShot(0, &window, [&] {
    window.start({argv + 1, argv + argc});
    appearance.watch_desktop();
  });
  return QApplication::exec();
}
