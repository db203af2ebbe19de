#include "app/gui/support/appearance.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingReply>
#include <QDBusVariant>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>
#include <QToolTip>
#include <functional>

namespace kl::gui {
namespace {

const char* const portal_service = "org.freedesktop.portal.Desktop";
const char* const portal_path = "/org/freedesktop/portal/desktop";
const char* const portal_interface = "org.freedesktop.portal.Settings";
const char* const portal_group = "org.freedesktop.appearance";
const char* const portal_key = "color-scheme";

QByteArray resource(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette palette_of(const charts::Theme& theme) {
  QPalette palette(theme.window, theme.window);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                          QPalette::HighlightedText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.tint(theme.muted, 0.55));
  }
  palette.setColor(QPalette::Base, theme.base);
  palette.setColor(QPalette::ToolTipBase, theme.base);
  palette.setColor(QPalette::AlternateBase, theme.alternate);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::Link, theme.accent);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  palette.setColor(QPalette::Mid, theme.border);
  return palette;
}

QString style_sheet_of(const charts::Theme& theme) {
  QString sheet = resource(":/style.qss");
  const std::pair<const char*, QColor> colours[] = {{"@window", theme.window},
                                                    {"@base", theme.base},
                                                    {"@border", theme.border},
                                                    {"@grid", theme.grid},
                                                    {"@text", theme.text},
                                                    {"@muted", theme.muted},
                                                    {"@accent", theme.accent},
                                                    {"@selection", theme.selection},
                                                    {"@bad", theme.bad},
                                                    {"@warning", theme.warning},
                                                    {"@soft-accent", theme.tint(theme.accent, 0.1)},
                                                    {"@soft-warning", theme.tint(0xe69f00)},
                                                    {"@soft-bad", theme.tint(theme.bad, 0.12)}};
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name());
  return sheet;
}

// Paints at the moment of use, so that one QIcon is right in every theme and at every scale.
class PaintedIcon : public QIconEngine {
public:
  using Paint = std::function<void(QPainter&, const QRectF&)>;
  explicit PaintedIcon(Paint paint) : paint_(std::move(paint)) {}

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    if (mode == QIcon::Disabled) painter->setOpacity(0.35);
    paint_(*painter, rect);
    painter->restore();
  }
  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap pixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paint(&painter, pixmap.rect(), mode, state);
    return pixmap;
  }
  QIconEngine* clone() const override { return new PaintedIcon(paint_); }

private:
  Paint paint_;
};

}  // namespace

Appearance& Appearance::instance() {
  static auto* const appearance = new Appearance;
  return *appearance;
}

Appearance::Appearance()
    : QObject(qApp), system_is_dark_(QApplication::palette().color(QPalette::Window).lightness() < 128) {
  QApplication::setStyle("Fusion");
  apply();
}

void Appearance::set_scheme(ColourScheme scheme) {
  scheme_ = scheme;
  apply();
}

void Appearance::watch_desktop() {
  QDBusConnection bus = QDBusConnection::sessionBus();
  bus.connect(portal_service, portal_path, portal_interface, "SettingChanged", this,
              SLOT(desktop_setting_changed(QString, QString, QDBusVariant)));
  QDBusMessage read = QDBusMessage::createMethodCall(portal_service, portal_path, portal_interface, "Read");
  read << portal_group << portal_key;
  connect(new QDBusPendingCallWatcher(bus.asyncCall(read), this), &QDBusPendingCallWatcher::finished, this,
          [this](QDBusPendingCallWatcher* call) {
            const QDBusPendingReply<QDBusVariant> reply = *call;
            // "Read" wraps its answer in a second variant.
            if (reply.isValid()) {
              desktop_setting_changed(portal_group, portal_key,
                                      reply.value().variant().value<QDBusVariant>());
            }
            call->deleteLater();
          });
}

void Appearance::desktop_setting_changed(const QString& group, const QString& key,
                                         const QDBusVariant& value) {
  if (group != portal_group || key != portal_key) return;
  constexpr uint prefers_dark = 1;
  system_is_dark_ = value.variant().toUInt() == prefers_dark;
  apply();
}

void Appearance::apply() {
  const bool dark = scheme_ == ColourScheme::system ? system_is_dark_ : scheme_ == ColourScheme::dark;
  const charts::Theme* wanted = dark ? &charts::dark_theme() : &charts::light_theme();
  if (wanted == theme_) return;
  theme_ = wanted;
  QApplication::setPalette(palette_of(*theme_));
  QToolTip::setPalette(palette_of(*theme_));
  qApp->setStyleSheet(style_sheet_of(*theme_));
  emit changed();
}

QFont code_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QIcon icon(const QString& name, QColor charts::Theme::* colour) {
  return QIcon(new PaintedIcon(
      [svg = resource(":/icons/actions/" + name + ".svg"), colour](QPainter& painter, const QRectF& rect) {
        QSvgRenderer(QByteArray(svg).replace("currentColor", (theme().*colour).name().toUtf8()))
            .render(&painter, rect);
      }));
}

QIcon device_icon(Colour colour) {
  return QIcon(new PaintedIcon([colour](QPainter& painter, const QRectF& rect) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().shade(colour));
    painter.drawEllipse(rect.center(), rect.height() * 0.32, rect.height() * 0.32);
  }));
}

}  // namespace kl::gui
