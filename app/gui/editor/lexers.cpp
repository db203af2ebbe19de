#include "app/gui/editor/lexers.h"

#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexercustom.h>
#include <Qsci/qscilexerfortran.h>
#include <Qsci/qsciscintilla.h>

#include <QFileInfo>
#include <QRegularExpression>

#include "app/gui/editor/opencl_words.h"
#include "app/gui/support/appearance.h"

namespace kl::gui {
namespace {

enum Role { text, comment, keyword, type, function, number, string, directive, error, warning, role_count };

QColor colour_of(Role role) {
  const charts::Theme& colours = theme();
  switch (role) {
    case comment:
      return colours.shade({0x68737f, 0x8792a0});
    case keyword:
      return colours.shade({0x8a2fb0, 0xcf94ee});
    case type:
      return colours.accent;
    case function:
      return colours.shade({0x00747c, 0x5cc9cf});
    case number:
      return colours.shade({0xa94c00, 0xe9a868});
    case string:
      return colours.good;
    case directive:
      return colours.shade({0x96386b, 0xe78fbd});
    case error:
      return colours.bad;
    case warning:
      return colours.warning;
    default:
      return colours.text;
  }
}

class OpenclCompletion : public QsciAbstractAPIs {
public:
  using QsciAbstractAPIs::QsciAbstractAPIs;

  void updateAutoCompletionList(const QStringList& context, QStringList& list) override {
    if (context.size() != 1) return;  // a member, after "." or "->"
    const OpenclWords& words = opencl_words();
    for (const QString& word : words.signatures.keys() + words.types + words.keywords + words.constants) {
      if (word.startsWith(context.last())) list.push_back(word);
    }
  }

  QStringList callTips(const QStringList& context, int commas, QsciScintilla::CallTipsStyle,
                       QList<int>& shifts) override {
    QStringList tips;
    // The last word of the context is empty: the function's name comes before it.
    for (const QString& signature : opencl_words().signatures.value(context.value(context.size() - 2))) {
      if (signature.count(',') < commas && !signature.contains("...")) continue;
      tips.push_back(signature);
      shifts.push_back(0);
    }
    return tips;
  }
};

class OpenclLexer : public QsciLexerCPP {
public:
  explicit OpenclLexer(QObject* parent) : QsciLexerCPP(parent) { new OpenclCompletion(this); }

  const char* keywords(int set) const override {
    static const QByteArray reserved = opencl_words().keywords.join(' ').toUtf8();
    static const QByteArray builtins =
        (opencl_words().signatures.keys() + opencl_words().constants).join(' ').toUtf8();
    static const QByteArray types = opencl_words().types.join(' ').toUtf8();
    // Scintilla numbers its lists of words from 1. The third is for documentation comments.
    const QList<const char*> sets{reserved.data(), builtins.data(), nullptr, types.data()};
    return sets.value(set - 1);
  }
};

// Styles each line by itself with one regular expression, whose nth group has the nth role.
class LineLexer : public QsciLexerCustom {
public:
  LineLexer(QObject* parent, const std::vector<std::pair<QString, Role>>& rules) : QsciLexerCustom(parent) {
    QStringList groups;
    for (const auto& [pattern, role] : rules) {
      groups.push_back("(" + pattern + ")");
      roles_.push_back(role);
    }
    pattern_.setPattern(groups.join('|'));
  }

  const char* language() const override { return "Text"; }
  QString description(int style) const override { return style < role_count ? "Style" : ""; }

  void styleText(int start, int end) override {
    if (!editor() || end <= start) return;
    QByteArray bytes(end - start + 1, 0);
    editor()->SendScintilla(QsciScintilla::SCI_GETTEXTRANGE, start, end, bytes.data());
    bytes.chop(1);
    startStyling(start);
    int styled = 0, line_start = 0;
    // As Latin-1, positions in the text are positions in the document.
    for (const QString& line : QString::fromLatin1(bytes).split('\n')) {
      constexpr int longest_styled = 2000;
      for (const auto& match : pattern_.globalMatch(line.left(longest_styled))) {
        setStyling(line_start + static_cast<int>(match.capturedStart()) - styled, text);
        setStyling(static_cast<int>(match.capturedLength()), roles_[match.lastCapturedIndex() - 1]);
        styled = line_start + static_cast<int>(match.capturedEnd());
      }
      line_start += static_cast<int>(line.size()) + 1;
    }
    setStyling(end - start - styled, text);
  }

private:
  QRegularExpression pattern_;
  std::vector<Role> roles_;
};

std::vector<std::pair<QString, Role>> rules_of(Language language) {
  const std::pair<QString, Role> numbers{R"((?<![\w.%])[-$]?\d[\w.]*)", number};
  const std::pair<QString, Role> strings{R"("(?:[^"\\]|\\.)*+"|'[^']*')", string};
  switch (language) {
    case Language::toml:
      return {{"#.*", comment},
              {R"(^\s*\[[^#]*\])", keyword},
              strings,
              {R"([\w-]+(?=\s*=))", type},
              {R"(\b(?:true|false)\b)", number},
              numbers};
    case Language::assembly:
      return {{R"((?:#\s|//|;\s|^;).*)", comment},
              strings,
              {R"(^[\w.$]+:)", keyword},
              {R"(^\s*\.\w+)", directive},
              {R"(^\s+[a-z][\w.]*|(?<== )[a-z]+)", type},
              {R"([%@][\w.]+|\b(?:[xyz]mm\d+|k\d|r\d+[dwb]?|[re](?:[a-d]x|[sd]i|[sbi]p))\b)", function},
              numbers};
    case Language::log:
      return {{R"(\b(?:fatal )?[Ee]rror\b:?)", error},
              {R"(\b[Ww]arning\b:?)", warning},
              {R"(\b(?:note|remark):)", function},
              {R"(^[^\s:]+:\d+(?::\d+)?:)", type}};
    default:
      return {{R"(\x00)", text}};
  }
}

}  // namespace

Language language_of(const QString& file_name) {
  const QString suffix = QFileInfo(file_name).suffix().toLower();
  if (suffix == "toml") return Language::toml;
  if (suffix == "spv" || suffix == "spvasm") return Language::assembly;
  if (suffix == "c" || suffix == "cpp" || suffix == "cc" || suffix == "hpp") return Language::cpp;
  return suffix == "f90" ? Language::fortran : Language::opencl;
}

QString comment_marker(Language language) {
  if (language == Language::assembly) return ";";
  return language == Language::toml ? "#" : language == Language::fortran ? "!" : "//";
}

QsciLexer* make_lexer(Language language, QObject* parent) {
  QsciLexer* lexer = nullptr;
  std::vector<std::pair<int, Role>> styles;
  if (language == Language::opencl || language == Language::cpp) {
    using L = QsciLexerCPP;
    auto* c = language == Language::opencl ? new OpenclLexer(parent) : new L(parent);
    c->setFoldCompact(false);
    c->setFoldComments(true);
    lexer = c;
    styles = {
        {L::Comment, comment},           {L::CommentLine, comment},         {L::CommentDoc, comment},
        {L::CommentLineDoc, comment},    {L::PreProcessorComment, comment}, {L::Number, number},
        {L::Keyword, keyword},           {L::KeywordSet2, function},        {L::GlobalClass, type},
        {L::DoubleQuotedString, string}, {L::SingleQuotedString, string},   {L::PreProcessor, directive}};
  } else if (language == Language::fortran) {
    using L = QsciLexerFortran;
    lexer = new L(parent);
    styles = {{L::Comment, comment},           {L::Number, number},
              {L::Keyword, keyword},           {L::IntrinsicFunction, function},
              {L::DoubleQuotedString, string}, {L::SingleQuotedString, string},
              {L::PreProcessor, directive}};
  } else {
    lexer = new LineLexer(parent, rules_of(language));
    for (int role = 0; role < role_count; ++role) styles.emplace_back(role, static_cast<Role>(role));
  }
  lexer->setDefaultFont(code_font());
  lexer->setDefaultPaper(theme().base);
  lexer->setDefaultColor(theme().text);
  lexer->setFont(code_font());
  lexer->setPaper(theme().base);
  lexer->setColor(theme().text);
  for (const auto& [style, role] : styles) lexer->setColor(colour_of(role), style);
  return lexer;
}

}  // namespace kl::gui
