#include "app/gui/editor/opencl_words.h"

#include <QFile>

namespace kl::gui {
namespace {

// "a{b|c}" gives "ab" and "ac".
QStringList expanded(const QString& pattern) {
  const qsizetype open = pattern.indexOf('{');
  if (open < 0) return {pattern};
  const qsizetype close = pattern.indexOf('}', open);
  QStringList words;
  for (const QString& choice : pattern.mid(open + 1, close - open - 1).split('|')) {
    words += expanded(pattern.left(open) + choice + pattern.mid(close + 1));
  }
  return words;
}

void add_function(OpenclWords& words, const QString& signature) {
  const QString name = signature.section('(', 0, 0).section(' ', -1);
  words.signatures[name].push_back(signature);
}

OpenclWords load() {
  OpenclWords words;
  QFile file(":/editor/opencl_words.txt");
  file.open(QIODevice::ReadOnly);
  QString section;
  for (const QString& line : QString::fromUtf8(file.readAll()).split('\n', Qt::SkipEmptyParts)) {
    if (line.startsWith('#')) continue;
    if (line.startsWith('[')) {
      section = line;
    } else if (section == "[functions]") {
      for (const QString& signature : expanded(line)) add_function(words, signature);
    } else {
      QStringList& list = section == "[keywords]" ? words.keywords
                          : section == "[types]"  ? words.types
                                                  : words.constants;
      for (const QString& pattern : line.split(' ')) list += expanded(pattern);
    }
  }
  for (const QString& type :
       expanded("{char|uchar|short|ushort|int|uint|long|ulong|float|double}{|2|3|4|8|16}")) {
    add_function(words, QString("%1 convert_%1(gentype x)").arg(type));
    add_function(words, QString("%1 as_%1(gentype x)").arg(type));
    if (!type.startsWith("float") && !type.startsWith("double")) {
      add_function(words, QString("%1 convert_%1_sat(gentype x)").arg(type));
    }
  }
  return words;
}

}  // namespace

const OpenclWords& opencl_words() {
  static const OpenclWords words = load();
  return words;
}

}  // namespace kl::gui
