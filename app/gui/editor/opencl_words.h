#pragma once

#include <QMap>
#include <QStringList>

namespace kl::gui {

// OpenCL C's vocabulary, for highlighting and completion.
struct OpenclWords {
  QStringList keywords;
  QStringList types;
  QStringList constants;
  QMap<QString, QStringList> signatures;  // by function name
};

const OpenclWords& opencl_words();

}  // namespace kl::gui
