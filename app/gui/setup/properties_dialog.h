#pragma once

#include <vector>

#include "core/model/device.h"

class QWidget;

namespace kl::gui {

// Opens a table of the devices' properties, side by side, with the rows that differ marked.
void open_properties_dialog(QWidget* parent, const std::vector<Device>& devices);

}  // namespace kl::gui
