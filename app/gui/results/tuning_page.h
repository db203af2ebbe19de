#pragma once

#include <QString>

#include "app/charts/theme.h"
#include "app/gui/session/results_store.h"

namespace kl::gui {

// The Tuning panel's rich text for a searched experiment; empty for any other. What mattered is shown for the
// device and problem of the `selected` cell. It may run on any thread.
QString tuning_page(const ResultsStore::View& view, size_t selected, const std::vector<std::string>& notes,
                    const charts::Theme& theme);

}  // namespace kl::gui
