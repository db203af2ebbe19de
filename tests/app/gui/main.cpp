// kl-window-tests SUITE [Qt Test's arguments]

#include "tests/app/gui/rig.h"
#include "tests/app/gui/suites.h"

int main(int argc, char** argv) {
  const kl::gui::PrivateHome home;
  const QApplication application(argc, argv);
  if (argc < 2 || !kl::gui::suites().contains(argv[1])) {
    qCritical() << "Name a suite:" << kl::gui::suites().keys();
    return 2;
  }
  const std::unique_ptr<QObject> suite(kl::gui::suites()[argv[1]]());
  return QTest::qExec(suite.get(), argc - 1, argv + 1);
}
