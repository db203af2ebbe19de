#pragma once

#include <QVariant>

namespace kl::gui {

// What the window remembers about itself, in window.ini beside the user's settings. A file of a newer
// format is neither read nor changed.
QVariant preference(const QString& key, const QVariant& fallback = {});
void set_preference(const QString& key, const QVariant& value);

}  // namespace kl::gui
