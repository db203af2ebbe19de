#pragma once

#include <QFont>
#include <QIcon>
#include <QObject>

#include "app/charts/theme.h"

class QDBusVariant;

namespace kl::gui {

enum class ColourScheme { system, light, dark };

// The application's palette and style sheet.
class Appearance : public QObject {
  Q_OBJECT

public:
  static Appearance& instance();

  void set_scheme(ColourScheme scheme);
  // Follows the desktop's light or dark preference, which Qt 6.4 does not report by itself.
  void watch_desktop();
  const charts::Theme& theme() const { return *theme_; }

signals:
  void changed();

private slots:
  void desktop_setting_changed(const QString& group, const QString& key, const QDBusVariant& value);

private:
  Appearance();
  void apply();

  ColourScheme scheme_ = ColourScheme::system;
  bool system_is_dark_;
  const charts::Theme* theme_ = nullptr;
};

inline const charts::Theme& theme() {
  return Appearance::instance().theme();
}

QFont code_font();
// A line icon from resources/icons/actions, drawn in the current theme's `colour`.
QIcon icon(const QString& name, QColor charts::Theme::* colour = &charts::Theme::text);
// The dot that stands for a device.
QIcon device_icon(Colour colour);

}  // namespace kl::gui
