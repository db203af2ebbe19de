#include "cpu-backend/compiler/frontend/macro_uses.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/MapVector.h>

#include <set>

namespace kl::cpu {
namespace {

namespace json = llvm::json;
namespace tok = clang::tok;
using Name = const clang::IdentifierInfo*;

/// A source can expand to any number of tokens. Those beyond these say nothing of its macros.
constexpr std::size_t most_tokens = 1 << 21;

enum class MacroKind : std::uint8_t {
  number,
  size,
  type,
  function,
  code,
  toggle,
  choice,
  preset,
  fixed,
  guard,
  none
};

/// An include guard, or a macro without a use, is not reported.
const char* name_of(MacroKind use) {
  constexpr std::array names{"number", "size",   "type",    "function", "code",
                             "switch", "choice", "default", "fixed"};
  return names.at(static_cast<std::size_t>(use));
}

struct Macro {
  clang::SourceLocation place;
  MacroKind use = MacroKind::none;
  bool undeclared = false;
  bool unexpected = false;  ///< A syntax error points at it.
  bool misspelt = false;
  std::string value;
  std::set<std::string> compared;
};

/// Drivers define these, not host programs.
bool is_reserved(llvm::StringRef name) {
  return name.starts_with("__") || name.starts_with("cl_") || name.starts_with("CL_") ||
         name.starts_with("FP_FAST_") || name == "defined" || name == "true" || name == "false";
}

/// The number that is all of a macro's text, but for brackets; else null.
const clang::Token* only_number(const clang::MacroInfo& definition) {
  llvm::ArrayRef<clang::Token> text = definition.tokens();
  if (text.size() == 3 && text.front().is(tok::l_paren) && text.back().is(tok::r_paren))
    text = text.slice(1, 1);
  return definition.isObjectLike() && text.size() == 1 && text[0].is(tok::numeric_constant) ? text.data()
                                                                                            : nullptr;
}

/// How the places where a name stands among the parser's tokens use it.
class Surroundings {
public:
  Surroundings(const std::vector<clang::Token>& tokens, Name name) : tokens_(tokens) {
    for (at_ = 0; at_ < std::ssize(tokens); ++at_) {
      if (near(0).isNot(tok::identifier) || near(0).getIdentifierInfo() != name) continue;
      if (near(-1).isOneOf(tok::period, tok::arrow)) continue;
      ++count;
      if (is_code(name->getName())) {
        code = true;
        continue;
      }
      const bool as_type = is_type();
      type_ |= as_type;
      called_ |= near(1).is(tok::l_paren);
      size_ |= is_size();
      in_signature |= is_in_signature();
      is_variable |= !as_type && (near(1).isOneOf(tok::equal, tok::plusplus, tok::plusequal, tok::l_square) ||
                                  near(-1).isOneOf(tok::identifier, tok::kw_int, tok::kw_float));
    }
  }

  MacroKind use() const {
    if (code) return MacroKind::code;
    if (type_) return MacroKind::type;
    if (called_) return MacroKind::function;
    return size_ ? MacroKind::size : MacroKind::number;
  }

  int count = 0;
  bool code = false;  ///< It stands where statements, members or further parameters may go, or nothing.
  bool in_signature = false;
  bool is_variable = false;  ///< Its declaration is missing, or was lost to an earlier error.

private:
  const clang::Token& near(std::ptrdiff_t distance) const {
    static const clang::Token nothing{};
    return at_ + distance >= 0 && at_ + distance < std::ssize(tokens_) ? tokens_[at_ + distance] : nothing;
  }

  bool is_code(llvm::StringRef name) const {
    if (name.upper() != name) return false;
    const bool ends_line = near(1).isAtStartOfLine();
    if (near(-1).isOneOf(tok::semi, tok::l_brace, tok::r_brace))
      return ends_line ? !near(1).isOneOf(tok::equal, tok::comma, tok::period) : near(1).is(tok::semi);
    if (near(-1).isNot(tok::identifier)) return false;
    // After the name of a parameter, or after more of its kind.
    const llvm::StringRef before = near(-1).getIdentifierInfo()->getName();
    if (near(0).isAtStartOfLine()) return ends_line || near(1).is(tok::r_paren);
    return near(1).is(tok::r_paren) && before.upper() != before &&
           !near(-2).isOneOf(tok::comma, tok::l_paren, tok::kw_const);
  }

  bool is_type() const {
    if (near(1).isOneOf(tok::identifier, tok::kw_const)) return true;
    if (near(-1).isOneOf(tok::kw_typedef, tok::kw_const, tok::kw___global, tok::kw___local,
                         tok::kw___constant, tok::kw___private, tok::kw_volatile))
      return true;
    if (near(1).is(tok::star))
      return near(2).is(tok::r_paren) || near(-1).isOneOf(tok::semi, tok::l_brace, tok::r_brace);
    if (near(-1).isNot(tok::l_paren) || near(1).isNot(tok::r_paren)) return false;
    if (near(-2).is(tok::kw_sizeof)) return true;
    return !near(-2).isOneOf(tok::identifier, tok::kw_if, tok::kw_while, tok::kw_switch) &&
           near(2).isOneOf(tok::identifier, tok::numeric_constant, tok::l_paren);
  }

  /// Whether a token of this statement or heading, before the name, passes the test.
  bool follows(llvm::function_ref<bool(const clang::Token&)> test) const {
    constexpr std::ptrdiff_t longest_heading = 2000;
    for (std::ptrdiff_t back = -1; back > -longest_heading; --back) {
      if (near(back).isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::unknown)) break;
      if (test(near(back))) return true;
    }
    return false;
  }

  bool is_in_signature() const {
    return follows([](const clang::Token& token) { return token.is(tok::kw___kernel); });
  }

  bool is_size() const {
    const auto starts_size = [](const clang::Token& token) {
      return token.is(tok::kw___local) ||
             (token.is(tok::identifier) && token.getIdentifierInfo()->getName() == "reqd_work_group_size");
    };
    return follows(starts_size) && !follows([](const clang::Token& token) { return token.is(tok::equal); });
  }

  const std::vector<clang::Token>& tokens_;
  std::ptrdiff_t at_ = 0;
  bool type_ = false;
  bool called_ = false;
  bool size_ = false;
};

}  // namespace

class MacroUses::Listener {
public:
  explicit Listener(clang::Preprocessor& preprocessor)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {}

  class Directives;
  class Errors;

  void see(const clang::Token& token) {
    if (tokens_.size() < most_tokens && !token.isAnnotation()) tokens_.push_back(token);
  }

  json::Array describe() const {
    json::Array all;
    for (auto [name, macro] : macros_) {
      const Surroundings around(tokens_, name);
      macro.undeclared |= macro.unexpected && around.code;
      if (!macro.undeclared && macro.use == MacroKind::none) continue;
      if (macro.use == MacroKind::guard || (macro.undeclared && around.is_variable)) continue;
      const clang::PresumedLoc place = sources_.getPresumedLoc(sources_.getFileLoc(macro.place));
      all.push_back(json::Object{
          {"name", name->getName().str()},
          {"use", name_of(macro.undeclared ? around.use() : macro.use)},
          {"lacking", macro.undeclared},
          {"tested", macro.use == MacroKind::toggle || macro.use == MacroKind::choice},
          {"misspelt", !around.code && (macro.misspelt || (around.count == 1 && resembles_macro(name)))},
          {"count", around.count},
          {"in_signature", around.in_signature},
          {"value", json::fixUTF8(macro.value)},
          {"compared", json::Array(macro.compared)},
          {"file", json::fixUTF8(place.isValid() ? place.getFilename() : "")},
          {"line", place.isValid() ? place.getLine() : 0}});
    }
    return all;
  }

  json::Array constants() const {
    json::Array all;
    for (const auto& [name, definition] : constants_) {
      if (definition == nullptr || !definition->isUsed() || macros_.contains(name)) continue;
      const clang::PresumedLoc place = sources_.getPresumedLoc(definition->getDefinitionLoc());
      all.push_back(json::Object{{"name", name->getName().str()},
                                 {"value", preprocessor_.getSpelling(*only_number(*definition))},
                                 {"file", json::fixUTF8(place.getFilename())},
                                 {"line", place.getLine()}});
    }
    return all;
  }

  unsigned errors = 0;

private:
  bool is_users(clang::SourceLocation place) const {
    return place.isValid() && !sources_.isInSystemHeader(place) && !sources_.isWrittenInBuiltinFile(place) &&
           !sources_.isWrittenInCommandLineFile(place);
  }

  /// Clang suggests declared names, but never a macro's.
  bool resembles_macro(Name name) const {
    constexpr std::size_t shortest_telling = 6;
    const llvm::StringRef text = name->getName();
    return text.size() >= shortest_telling && llvm::any_of(preprocessor_.macros(), [&](const auto& other) {
             const clang::MacroInfo* known = preprocessor_.getMacroInfo(other.first);
             return known && is_users(known->getDefinitionLoc()) &&
                    other.first->getName().edit_distance(text, true, 2) <= 2;
           });
  }

  Macro& macro(Name name, clang::SourceLocation place) {
    return macros_.try_emplace(name, Macro{.place = place}).first->second;
  }

  void note_test(Name name, clang::SourceLocation place, MacroKind use) {
    if (!is_users(place) || is_reserved(name->getName()) || preprocessor_.getMacroInfo(name)) return;
    if (Macro& known = macro(name, place); known.use != MacroKind::choice) known.use = use;
  }

  /// An `#if` takes a name that is no macro for 0, and tells no callback.
  void note_condition(clang::SourceLocation directive) {
    if (!is_users(directive)) return;
    const auto [file, offset] = sources_.getDecomposedSpellingLoc(directive);
    const llvm::StringRef text = sources_.getBufferData(file);
    clang::Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                       text.begin() + offset, text.end());
    std::vector<clang::Token> line(1);
    lexer.LexFromRawLexer(line[0]);
    for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof) && !token.isAtStartOfLine();)
      line.push_back(token);
    const auto word = [&](std::size_t at) {
      return at < line.size() ? preprocessor_.getSpelling(line[at]) : "";
    };
    for (std::size_t at = 1; at < line.size(); ++at) {
      const bool is_operand = word(at - 1) == "defined" || (word(at - 1) == "(" && word(at - 2) == "defined");
      if (word(at).starts_with("__has_include")) return;
      if (line[at].isNot(tok::raw_identifier) || is_operand) continue;
      const Name name = preprocessor_.getIdentifierInfo(word(at));
      note_test(name, line[at].getLocation(), MacroKind::choice);
      if (macros_.contains(name) && word(at + 1) == "==" && at + 2 < line.size() && word(at + 2) != "(")
        macros_[name].compared.insert(json::fixUTF8(word(at + 2)));
    }
  }

  void note_definition(Name name, const clang::MacroDirective& directive) {
    const clang::MacroInfo& definition = *directive.getMacroInfo();
    if (!is_users(definition.getDefinitionLoc())) return;
    const clang::MacroDirective* earlier = directive.getPrevious();
    constants_[name] = earlier == nullptr && only_number(definition) != nullptr ? &definition : nullptr;
    const bool replaces_option =
        earlier && sources_.isWrittenInCommandLineFile(earlier->getDefinition().getLocation());
    if (replaces_option) macros_[name] = {.place = definition.getDefinitionLoc(), .use = MacroKind::fixed};
    if (replaces_option || !macros_.contains(name) || macros_[name].use == MacroKind::none) return;
    Macro& known = macros_[name];
    known.use =
        definition.tokens_empty() || definition.isFunctionLike() ? MacroKind::guard : MacroKind::preset;
    known.value.clear();
    for (const clang::Token& token : definition.tokens())
      known.value +=
          (token.hasLeadingSpace() && !known.value.empty() ? " " : "") + preprocessor_.getSpelling(token);
  }

  void note_error(const clang::Diagnostic& error) {
    namespace diag = clang::diag;
    ++errors;
    const bool suggests = llvm::is_contained<std::initializer_list<unsigned>>(
        {diag::err_undeclared_var_use_suggest, diag::err_unknown_typename_suggest}, error.getID());
    const bool lacks = llvm::is_contained<std::initializer_list<unsigned>>(
        {diag::err_undeclared_var_use, diag::err_unknown_typename}, error.getID());
    clang::Token token;
    if (error.getLocation().isInvalid() ||
        preprocessor_.getRawToken(sources_.getSpellingLoc(error.getLocation()), token) ||
        token.isNot(tok::raw_identifier))
      return;
    Macro& known = macro(preprocessor_.LookUpIdentifierInfo(token), error.getLocation());
    (lacks || suggests ? known.undeclared : known.unexpected) = true;
    known.misspelt |= suggests;
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  std::vector<clang::Token> tokens_;
  llvm::MapVector<Name, Macro> macros_;
  llvm::MapVector<Name, const clang::MacroInfo*> constants_;  ///< Null for any other macro.
};

class MacroUses::Listener::Directives : public clang::PPCallbacks {
public:
  explicit Directives(std::shared_ptr<Listener> listener) : listener_(std::move(listener)) {}

  void Ifdef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override {
    note_switch(name);
  }
  void Ifndef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override {
    note_switch(name);
  }
  void Defined(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange) override {
    note_switch(name);
  }
  void If(clang::SourceLocation place, clang::SourceRange, ConditionValueKind) override {
    listener_->note_condition(place);
  }
  void Elif(clang::SourceLocation place, clang::SourceRange, ConditionValueKind,
            clang::SourceLocation) override {
    listener_->note_condition(place);
  }
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override {
    listener_->note_definition(name.getIdentifierInfo(), *directive);
  }

private:
  void note_switch(const clang::Token& name) {
    listener_->note_test(name.getIdentifierInfo(), name.getLocation(), MacroKind::toggle);
  }

  std::shared_ptr<Listener> listener_;
};

class MacroUses::Listener::Errors : public clang::DiagnosticConsumer {
public:
  explicit Errors(std::shared_ptr<Listener> listener) : listener_(std::move(listener)) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error) listener_->note_error(diagnostic);
  }

private:
  std::shared_ptr<Listener> listener_;
};

MacroUses::MacroUses(clang::CompilerInstance& compiler)
    : listener_(std::make_shared<Listener>(compiler.getPreprocessor())) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<Listener::Directives>(listener_));
  compiler.getPreprocessor().setTokenWatcher(
      [listener = listener_](const clang::Token& token) { listener->see(token); });
  compiler.getDiagnostics().setClient(new Listener::Errors(listener_), true);
  // A source that lacks a type has an error on most lines, and the last macro may be on the last.
  constexpr unsigned most_errors = 5000;
  compiler.getDiagnostics().setErrorLimit(most_errors);
}

json::Array MacroUses::describe() const {
  return listener_->describe();
}

json::Array MacroUses::constants() const {
  return listener_->constants();
}

unsigned MacroUses::errors() const {
  return listener_->errors;
}

}  // namespace kl::cpu
