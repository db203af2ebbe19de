#pragma once

#include <QString>
#include <filesystem>
#include <string_view>

#include "core/presentation/wording.h"

namespace kl::gui {

inline QString qs(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QString path_text(const std::filesystem::path& path) {
  return qs(path.native());
}

inline std::filesystem::path to_path(const QString& text) {
  return text.toStdString();
}

// Qt guesses whether a tooltip is markup, so users' text is escaped and marked as such.
inline QString plain_tooltip(const QString& text) {
  if (text.isEmpty()) return {};
  return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

// For menus, tabs and buttons, where "&" would mark a mnemonic.
inline QString plain_caption(QString text) {
  return text.replace('&', "&&");
}

inline QString counted(size_t count, std::string_view noun) {
  return qs(count_of(count, noun));
}

}  // namespace kl::gui
