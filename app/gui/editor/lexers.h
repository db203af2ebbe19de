#pragma once

#include <QString>

class QObject;
class QsciLexer;

namespace kl::gui {

enum class Language { plain, opencl, cpp, fortran, toml, assembly, log };

Language language_of(const QString& file_name);
// What starts a comment that runs to the end of the line.
QString comment_marker(Language language);

// A lexer in the current theme's colours. OpenCL's also completes built-ins and knows their signatures.
QsciLexer* make_lexer(Language language, QObject* parent);

}  // namespace kl::gui
