#include "cpu-backend/compiler/frontend/outline.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <set>

#include "cpu-backend/compiler/frontend/clang_compile.h"
#include "cpu-backend/compiler/frontend/macro_uses.h"
#include "cpu-backend/compiler/frontend/parameter_uses.h"
#include "cpu-backend/compiler/guarded_run.h"

namespace kl::cpu {
namespace {

namespace json = llvm::json;

std::string document(json::Object members) {
  members["format"] = 1;
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(std::move(members));
  return text;
}

/// What one kernel and the functions that it calls use.
class KernelUses {
public:
  explicit KernelUses(const clang::FunctionDecl& kernel) : kernel_(kernel), ast_(kernel.getASTContext()) {
    visit(kernel.getBody());
  }

  json::Object describe() const {
    ParameterUses uses = parameter_uses(kernel_);
    return json::Object{{"name", kernel_.getNameAsString()},
                        {"builtins", json::Array(builtins_)},
                        {"dimensions", dimensions_},
                        {"loops", loops_},
                        {"parameters", std::move(uses.parameters)},
                        {"group_sizes", std::move(uses.group_sizes)},
                        {"local_variables", json::Array(local_variables_)},
                        {"definition", definition()}};
  }

private:
  /// Null for a kernel whose name or body comes from a macro.
  json::Value definition() const {
    if (kernel_.getLocation().isMacroID() || kernel_.getEndLoc().isMacroID()) return nullptr;
    const clang::SourceManager& sources = ast_.getSourceManager();
    const clang::PresumedLoc name = sources.getPresumedLoc(kernel_.getLocation());
    unsigned first = sources.getPresumedLineNumber(kernel_.getBeginLoc());
    for (const clang::Attr* attribute : kernel_.attrs()) {
      if (!attribute->isInherited() && attribute->getLocation().isValid())
        first = std::min(first, sources.getPresumedLineNumber(attribute->getLocation()));
    }
    return json::Object{{"file", json::fixUTF8(name.getFilename())},
                        {"first_line", first},
                        {"name_line", name.getLine()},
                        {"name_column", name.getColumn()},
                        {"last_line", sources.getPresumedLineNumber(kernel_.getEndLoc())},
                        {"last_column", sources.getPresumedColumnNumber(kernel_.getEndLoc())}};
  }

  void visit(const clang::Stmt* statement) {
    if (!statement) return;
    loops_ |= llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement);
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) visit_call(*call);

    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* declaration : declarations->decls()) note_if_local(*declaration);
    }
    for (const clang::Stmt* child : statement->children()) visit(child);
  }

  void visit_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee) return;
    if (const clang::Stmt* body = callee->getBody()) {
      if (visited_.insert(body).second) visit(body);
      return;
    }
    const std::string name = callee->getNameAsString();
    builtins_.insert(name);
    const bool asks_for_id = name == "get_global_id" || name == "get_group_id" || name == "get_local_id";
    if (!asks_for_id || call.getNumArgs() != 1 || call.containsErrors()) return;
    if (const auto dimension = call.getArg(0)->getIntegerConstantExpr(ast_); dimension && dimension->ult(3))
      dimensions_ = std::max(dimensions_, dimension->getExtValue() + 1);
  }

  void note_if_local(const clang::Decl& declaration) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (!variable || variable->getType().getAddressSpace() != clang::LangAS::opencl_local) return;
    std::vector<std::uint64_t>& extents = local_variables_.emplace_back();
    for (const auto* array = ast_.getAsConstantArrayType(variable->getType()); array;
         array = ast_.getAsConstantArrayType(array->getElementType()))
      extents.push_back(array->getZExtSize());
  }

  const clang::FunctionDecl& kernel_;
  const clang::ASTContext& ast_;
  std::set<const clang::Stmt*> visited_;
  std::set<std::string> builtins_;

  std::vector<std::vector<std::uint64_t>> local_variables_;
  std::int64_t dimensions_ = 1;
  bool loops_ = false;
};

class MissingHeaders : public clang::PPCallbacks {
public:
  MissingHeaders(const clang::SourceManager& sources, json::Array& missing)
      : sources_(sources), missing_(missing) {}

  void InclusionDirective(clang::SourceLocation place, const clang::Token&, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (!file) note(place, name);
  }

  void HasInclude(clang::SourceLocation place, llvm::StringRef name, bool, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind) override {
    if (!file) note(place, name);
  }

private:
  void note(clang::SourceLocation place, llvm::StringRef name) {
    const clang::PresumedLoc presumed = sources_.getPresumedLoc(place);
    const std::string file = presumed.isValid() ? presumed.getFilename() : "";
    missing_.push_back(json::Object{{"file", file}, {"name", name.str()}});
  }

  const clang::SourceManager& sources_;
  json::Array& missing_;
};

class Outliner : public clang::ASTFrontendAction {
public:
  json::Array missing;
  json::Array kernels;
  json::Array macros;
  json::Array constants;
  unsigned errors = 0;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<MissingHeaders>(compiler.getSourceManager(), missing));
    macro_uses_.emplace(compiler);
    return std::make_unique<clang::ASTConsumer>();
  }

  void EndSourceFileAction() override {
    const clang::ASTContext& ast = getCompilerInstance().getASTContext();
    for (const clang::Decl* declaration : ast.getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function && function->hasAttr<clang::DeviceKernelAttr>() &&
          function->isThisDeclarationADefinition())
        kernels.push_back(KernelUses(*function).describe());
    }
    macros = macro_uses_->describe();
    constants = macro_uses_->constants();
    errors = macro_uses_->errors();
  }

  std::optional<MacroUses> macro_uses_;
};

}  // namespace

std::string list_includes(const std::string& source) {
  clang::LangOptions language;
  language.LineComment = true;
  clang::Lexer lexer({}, language, source.data(), source.data(), source.data() + source.size());
  clang::Token token;
  const auto next = [&] {
    lexer.LexFromRawLexer(token);
    return token.getKind();
  };
  json::Array names;
  for (auto previous = clang::tok::unknown; next() != clang::tok::eof; previous = token.getKind()) {
    const llvm::StringRef word = token.is(clang::tok::raw_identifier) ? token.getRawIdentifier() : "";
    const bool is_directive = previous == clang::tok::hash && word.starts_with("include");
    if (!is_directive && !(word.starts_with("__has_include") && next() == clang::tok::l_paren)) continue;
    lexer.LexIncludeFilename(token);
    if (token.is(clang::tok::header_name))
      names.push_back(std::string(token.getLiteralData() + 1, token.getLength() - 2));
  }
  return document(json::Object{{"includes", std::move(names)}});
}

std::string outline(std::string_view source, const BuildOptions& options) {
  Outliner outliner;
  run_guarded([&] {
    std::string log;
    run_action(outliner, source, {}, options, llvm::vfs::getRealFileSystem(), log);
  });
  return document(json::Object{{"missing", std::move(outliner.missing)},
                               {"kernels", std::move(outliner.kernels)},
                               {"macros", std::move(outliner.macros)},
                               {"constants", std::move(outliner.constants)},
                               {"errors", outliner.errors}});
}

}  // namespace kl::cpu
