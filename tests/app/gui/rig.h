#pragma once

#include <QTemporaryDir>
#include <QtTest>
#include <QtWidgets>

#include "app/gui/main_window.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"

// Real drivers on a loaded machine can take long. No test asserts how long.
#define EVENTUALLY(condition) QVERIFY2(kl::gui::Rig::wait([&] { return bool(condition); }), #condition)

namespace kl::gui {

// Gives the process folders of its own in place of the user's, and no desktop services. Make one before
// the QApplication.
class PrivateHome {
public:
  PrivateHome();

private:
  QTemporaryDir folder_;
};

// The real window with real workers and empty settings, driven as from a keyboard.
class Rig {
public:
  // With a folder, it continues where an earlier Rig in that folder left off.
  explicit Rig(const QString& folder = {});

  static bool wait(const std::function<bool()>& condition);
  // To the widget that has the focus: "Ctrl+S", or several, "Down,Down".
  static void press(const QString& keys);
  static void type(const QString& text);
  static void paste(const QString& text);

  std::filesystem::path write(const std::string& name, const std::string& bytes) const;
  // These wait until what they started is on view, and return whether it came.
  bool open(const std::filesystem::path& file);
  bool run();
  bool finished();
  bool select(const Cells& cells);
  // Tabs to the field, and types over its text.
  bool fill_in(const QString& name, const QString& text);
  // Types a path into the file dialog that is opening.
  bool answer_dialog(const std::filesystem::path& file);

  template <class Widget>
  Widget* find(const QString& name) const {
    // A form's old page lingers until the event loop deletes it, but is no longer in the window.
    return dynamic_cast<Widget*>(window->findChild<QWidget*>(name));
  }
  QString banner(const QString& name) const { return find<Banner>(name)->text(); }
  Session& session() const { return window->session(); }
  SourceEditor& editor() const { return *window->editors().current(); }
  const std::vector<Cell>& cells() const { return session().results.outcome()->results.cells; }
  // The first cell that has all of these words among its device, variant and flag set.
  size_t cell(const QStringList& words) const;

private:
  QTemporaryDir own_folder_;

public:
  const std::filesystem::path folder;
  std::unique_ptr<MainWindow> window;
};

}  // namespace kl::gui
