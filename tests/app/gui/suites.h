#pragma once

#include <QMap>
#include <QObject>

namespace kl::gui {

// Qt Test classes by name. Each registers itself with `const bool registered = add_suite<T>("name");`.
inline QMap<QString, QObject* (*)()>& suites() {
  static QMap<QString, QObject* (*)()> all;
  return all;
}

template <class Suite>
bool add_suite(const char* name) {
  suites()[name] = []() -> QObject* { return new Suite; };
  return true;
}

}  // namespace kl::gui
