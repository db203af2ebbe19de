#include "cpu-backend/compiler/spirv/debug_info.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>
#include <algorithm>

namespace kl::cpu::spirv {
namespace {

/// Names become part of remarks and findings, which are JSON.
std::string valid_text(const std::string& name) {
  return llvm::json::isUTF8(name) ? name : llvm::json::fixUTF8(name);
}

}  // namespace

DebugInfo::DebugInfo(const Module& source, llvm::Module& target)
    : source_(source),
      layout_(target.getDataLayout()),
      builder_(target),
      assembly_(builder_.createFile("<source>", ".")) {
  target.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  builder_.createCompileUnit(llvm::dwarf::DW_LANG_OpenCL, assembly_, "", /*isOptimized=*/true, "", 0, "",
                             llvm::DICompileUnit::LineTablesOnly);
  places_.reserve(source.instructions().size());
  if (std::ranges::count(source.instructions(), spv::OpLine, &Instruction::op) > 0)
    read_own_lines();
  else
    count_assembly_lines();
}

void DebugInfo::read_own_lines() {
  const Place none{assembly_};
  Place current = none;
  std::size_t function = 0;
  for (const Instruction& it : source_.instructions()) {
    if (it.op == spv::OpFunction) function = places_.size();
    if (it.op == spv::OpLine) {
      current = {builder_.createFile(valid_text(source_[it[0]].text(0)), "."), it[1], it[2]};
      // A function without a line of its own takes its first instruction's.
      if (function < places_.size() && places_[function].line == 0) places_[function] = current;
    }
    places_.push_back(current);
    if (it.op == spv::OpNoLine || it.op == spv::OpLabel || it.op == spv::OpFunctionEnd) current = none;
  }
}

void DebugInfo::count_assembly_lines() {
  constexpr unsigned heading_lines = 5;
  unsigned line = heading_lines;
  for (const Instruction& it : source_.instructions()) {
    places_.push_back({assembly_, ++line});
    // These may hold a whole source, which is printed with its line breaks.
    if (it.op == spv::OpString || it.op == spv::OpSourceContinued)
      line += std::ranges::count(it.text(0), '\n');
    if (it.op == spv::OpSource) line += std::ranges::count(it.text(3), '\n');
  }
}

const DebugInfo::Place& DebugInfo::place_of(const Instruction& instruction) const {
  return places_[&instruction - source_.instructions().data()];
}

llvm::DIType* DebugInfo::debug_type(llvm::Type* type) {
  if (!type || !type->isSized() || type->isTargetExtTy()) return nullptr;
  if (const auto known = types_.find(type); known != types_.end()) return known->second;
  return types_[type] = make_debug_type(type);
}

llvm::DIType* DebugInfo::make_debug_type(llvm::Type* type) {
  const std::uint64_t bits = layout_.getTypeAllocSizeInBits(type);
  const auto extent = [&](std::uint64_t count) {
    return builder_.getOrCreateArray({builder_.getOrCreateSubrange(0, static_cast<std::int64_t>(count))});
  };
  if (type->isPointerTy()) return builder_.createPointerType(nullptr, bits);
  if (type->isArrayTy())
    return builder_.createArrayType(bits, 0, debug_type(type->getArrayElementType()),
                                    extent(type->getArrayNumElements()));
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return builder_.createVectorType(bits, 0, debug_type(vector->getElementType()),
                                     extent(vector->getNumElements()));
  auto* record = llvm::dyn_cast<llvm::StructType>(type);
  if (!record)
    return builder_.createBasicType(
        "number", bits, type->isIntegerTy() ? llvm::dwarf::DW_ATE_signed : llvm::dwarf::DW_ATE_float);
  llvm::SmallVector<llvm::Metadata*> fields;
  for (const auto [index, field] : llvm::enumerate(record->elements()))
    fields.push_back(builder_.createMemberType(assembly_, "field" + std::to_string(index), assembly_, 0,
                                               layout_.getTypeAllocSizeInBits(field), 0,
                                               layout_.getStructLayout(record)->getElementOffsetInBits(index),
                                               llvm::DINode::FlagZero, debug_type(field)));
  return builder_.createStructType(assembly_, "", assembly_, 0, bits, 0, llvm::DINode::FlagZero, nullptr,
                                   builder_.getOrCreateArray(fields));
}

void DebugInfo::describe(llvm::Function& function, const std::string& name, const Instruction& start,
                         llvm::ArrayRef<llvm::Type*> pointees) {
  llvm::SmallVector<llvm::Metadata*> types{nullptr};  // The first is the result's.
  for (const auto [parameter, pointee] : llvm::zip(function.args(), pointees)) {
    if (parameter.hasByValAttr())
      types.push_back(debug_type(parameter.getParamByValType()));
    else if (pointee)
      types.push_back(builder_.createPointerType(debug_type(pointee), layout_.getPointerSizeInBits()));
    else
      types.push_back(debug_type(parameter.getType()));
  }
  const Place& at = place_of(start);
  function.setSubprogram(builder_.createFunction(
      at.file, valid_text(name), "", at.file, at.line,
      builder_.createSubroutineType(builder_.getOrCreateTypeArray(types)), at.line, llvm::DINode::FlagZero,
      llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized));
}

void DebugInfo::describe(llvm::GlobalVariable& variable, const std::string& name) {
  if (variable.isDeclaration()) return;
  variable.addDebugInfo(builder_.createGlobalVariableExpression(assembly_, valid_text(name), "", assembly_, 0,
                                                                debug_type(variable.getValueType()),
                                                                /*IsLocalToUnit=*/true));
}

llvm::DebugLoc DebugInfo::location(const Instruction& instruction, const llvm::Function& function) {
  const Place& at = place_of(instruction);
  llvm::DILocalScope* scope = function.getSubprogram();
  if (at.line != 0 && at.file != scope->getFile()) scope = builder_.createLexicalBlockFile(scope, at.file);
  return llvm::DILocation::get(function.getContext(), at.line, at.column, scope);
}

}  // namespace kl::cpu::spirv
