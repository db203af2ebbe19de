#include "cpu-backend/compiler/frontend/arg_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {
namespace {

/// An enumeration counts as its integer.
std::string number_name(const clang::ASTContext& ast, clang::QualType type) {
  if (type->isBooleanType()) return "bool";
  return scalar_name(ast.getTypeSize(type), type->isFloatingType(), type->isSignedIntegerOrEnumerationType());
}

llvm::json::Object describe(const clang::ASTContext& ast, clang::QualType type) {
  type = type.getAtomicUnqualifiedType();
  llvm::json::Object layout{{"name", type.getAsString(ast.getPrintingPolicy())}, {"kind", "opaque"}};
  if (type->isIncompleteType() || type->isOpenCLSpecificType()) return layout;
  layout["size"] = ast.getTypeSizeInChars(type).getQuantity();
  layout["align"] = ast.getTypeAlignInChars(type).getQuantity();

  if (const auto* vector = type->getAs<clang::VectorType>()) {
    layout["kind"] = "vector";
    layout["scalar"] = number_name(ast, vector->getElementType());
    layout["count"] = vector->getNumElements();
  } else if (const auto* array = ast.getAsConstantArrayType(type)) {
    layout["kind"] = "array";
    layout["element"] = describe(ast, array->getElementType());
    layout["count"] = array->getZExtSize();
  } else if (const auto* record = type->getAsRecordDecl()) {
    llvm::json::Array fields;
    for (const clang::FieldDecl* field : record->fields()) {
      fields.push_back(llvm::json::Object{{"name", field->getNameAsString()},
                                          {"offset", ast.getFieldOffset(field) / ast.getCharWidth()},
                                          {"type", describe(ast, field->getType())}});
    }
    layout["kind"] = record->isUnion() ? "union" : "struct";
    layout["fields"] = std::move(fields);
  } else if (type->isArithmeticType()) {
    layout["kind"] = "scalar";
    layout["scalar"] = number_name(ast, type);
  }
  return layout;
}

std::string arg_layout(const clang::ASTContext& ast, clang::QualType type) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(llvm::json::Object{
      {"format", 1}, {"type", describe(ast, type->isPointerType() ? type->getPointeeType() : type)}});
  return text;
}

}  // namespace

std::string scalar_name(std::size_t bits, bool is_floating, bool is_signed) {
  if (is_floating) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  const std::string name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  return is_signed ? name : "u" + name;
}

void attach_arg_layouts(const clang::ASTContext& ast, llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (const clang::Decl* declaration : ast.getTranslationUnitDecl()->decls()) {
    const auto* source = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (!source || !source->getIdentifier() || !source->doesThisDeclarationHaveABody()) continue;
    llvm::Function* kernel = module.getFunction(source->getName());
    if (!kernel || kernel->getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
    llvm::SmallVector<llvm::Metadata*> layouts;
    for (const clang::ParmVarDecl* parameter : source->parameters()) {
      layouts.push_back(llvm::MDString::get(context, arg_layout(ast, parameter->getType())));
    }
    kernel->setMetadata(arg_layout_metadata, llvm::MDNode::get(context, layouts));
  }
}

}  // namespace kl::cpu
