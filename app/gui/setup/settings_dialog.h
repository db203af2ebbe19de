#pragma once

class QWidget;

namespace kl::gui {

class Engine;

// Opens the user's settings: extra drivers, remote machines, compilers, prices and the time-out.
void open_settings_dialog(QWidget* parent, Engine& engine);

}  // namespace kl::gui
