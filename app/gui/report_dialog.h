#pragma once

#include <functional>

#include "app/report/style.h"

class QWidget;

namespace kl::gui {

// Asks for a report's title, notes and sections, and returns at once.
void ask_for_report_style(QWidget* parent, const report::Style& last,
                          const std::function<void(const report::Style&)>& chosen);

}  // namespace kl::gui
