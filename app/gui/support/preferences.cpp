#include "app/gui/support/preferences.h"

#include <QSettings>

#include "app/gui/support/text.h"
#include "core/support/paths.h"

namespace kl::gui {
namespace {

constexpr int format = 1;

struct File : QSettings {
  File() : QSettings(path_text(config_folder() / "window.ini"), QSettings::IniFormat) {}
  bool usable() const { return value("format", gui::format).toInt() <= gui::format; }
};

}  // namespace

QVariant preference(const QString& key, const QVariant& fallback) {
  const File file;
  return file.usable() ? file.value(key, fallback) : fallback;
}

void set_preference(const QString& key, const QVariant& value) {
  File file;
  if (!file.usable() || file.value(key) == value) return;
  file.setValue("format", format);
  file.setValue(key, value);
}

}  // namespace kl::gui
