#pragma once

#include <QWidget>

class QTreeWidget;

namespace kl::gui {

class Engine;

// The devices and compilers to run on, and the drivers that gave none.
class DevicesPanel : public QWidget {
public:
  explicit DevicesPanel(Engine& engine);

  void show_properties();
  void show_settings();

private:
  void fill();

  Engine& engine_;
  QTreeWidget* list_;
};

}  // namespace kl::gui
