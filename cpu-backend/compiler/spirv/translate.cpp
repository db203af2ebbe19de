#include "cpu-backend/compiler/spirv/translate.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Verifier.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;

constexpr const char* spir64_layout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

using Instructions = std::span<const Instruction>;

/// Whether the instruction changes nothing that a kernel computes.
bool is_advice(const Module& source, const Instruction& instruction) {
  if (instruction.op == OpExtInst) return source[instruction[0]].text(0) != "OpenCL.std";
  return llvm::is_contained({OpNop, OpLine, OpNoLine, OpLoopMerge, OpSelectionMerge, OpLifetimeStart,
                             OpLifetimeStop, OpAssumeTrueKHR},
                            instruction.op);
}

void check_requirement(const Instruction& instruction) {
  if (instruction.op == OpMemoryModel)
    require(instruction[0] == AddressingModelPhysical64 && instruction[1] == MemoryModelOpenCL,
            "the module is not for OpenCL with 64-bit addresses");
  if (instruction.op == OpCapability &&
      !llvm::is_contained(capabilities(), static_cast<Capability>(instruction[0])))
    throw ModuleError("the device lacks capability " + std::to_string(instruction[0]));
}

void verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream))
    throw ModuleError("the module makes no sense: " + faults.substr(0, faults.find('\n')));
}

void declare_function(Reader& reader, const Instruction& function) {
  auto* type = llvm::dyn_cast<llvm::FunctionType>(reader.type(function[1]));
  require(type, "a function's type is none of a function");
  auto* made = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage,
                                      "spirv." + reader.source.name_of(function.result), reader.target);
  link_as_decorated(reader, function.result, *made);
  reader.values[function.result] = made;
}

class BodyReader {
public:
  BodyReader(Reader& reader, Instructions body)
      : reader_(reader), b_(reader.b), body_(body), function_(reader.function(body.front().result)) {}

  /// Blocks are read as branches reach them, which puts definitions before their uses in whatever order they
  /// lie.
  void read() {
    const auto first_label = std::ranges::find(body_, OpLabel, &Instruction::op);
    for (const Instruction& instruction : Instructions(body_.begin(), first_label))
      if (instruction.op == OpFunctionParameter) reader_.define(instruction, next_parameter(instruction));
    require(parameters_ == function_->arg_size(), "a function has fewer parameters than its type");
    if (first_label == body_.end()) return;
    reader_.debug.describe(*function_, reader_.source.name_of(body_.front().result), body_.front());

    std::map<const llvm::BasicBlock*, Instructions> contents;
    for (auto label = first_label; label != body_.end();) {
      const auto next = std::ranges::find(label + 1, body_.end(), OpLabel, &Instruction::op);
      blocks_[label->result] = llvm::BasicBlock::Create(b_.getContext(), "", function_);
      contents[blocks_[label->result]] = {label + 1, next};
      label = next;
    }
    llvm::SetVector<llvm::BasicBlock*> reached;
    reached.insert(&function_->front());
    for (std::size_t index = 0; index < reached.size(); ++index) {
      read_block(*reached[index], contents.at(reached[index]));
      reached.insert_range(llvm::successors(reached[index]));
    }
    for (const Instruction* phi : phis_) complete_phi(*phi);
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(*function_))
      if (!reached.contains(&block)) block.eraseFromParent();
  }

private:
  void read_block(llvm::BasicBlock& block, Instructions instructions) {
    b_.SetInsertPoint(&block);
    for (const Instruction& instruction : instructions) {
      if (is_advice(reader_.source, instruction)) continue;
      require(!block.getTerminator(), "a block goes on after its end");
      b_.SetCurrentDebugLocation(reader_.debug.location(instruction, *function_));
      Value* value = translate_flow(instruction);
      if (!value) value = translate_operation(reader_, instruction);
      if (instruction.type != 0) reader_.define(instruction, value);
    }
    require(block.getTerminator(), "a block has no end");
  }

  Type* value_type(const Instruction& it) const {
    require(reader_.type(it.type)->isSized(), "a value has no size");
    return reader_.type(it.type);
  }

  llvm::BasicBlock* block(Id label) const {
    require(blocks_.contains(label), "a branch leaves its function");
    return blocks_.at(label);
  }

  Value* translate_flow(const Instruction& it) {
    switch (it.op) {
      case OpPhi:
        phis_.push_back(&it);
        return b_.CreatePHI(value_type(it), it.operands.size() / 2);
      case OpBranch:
        return b_.CreateBr(block(it[0]));
      case OpBranchConditional:
        return b_.CreateCondBr(reader_.value(it[0]), block(it[1]), block(it[2]));
      case OpSwitch:
        return translate_switch(it);
      case OpReturn:
        return b_.CreateRetVoid();
      case OpReturnValue:
        return b_.CreateRet(reader_.value(it[0]));
      case OpUnreachable:
        return b_.CreateUnreachable();
      case OpFunctionCall:
        return b_.CreateCall(reader_.function(it[0]), reader_.values_of(it.from(1)));
      case OpUndef:
        return llvm::UndefValue::get(value_type(it));
      default:
        return nullptr;
    }
  }

  Value* next_parameter(const Instruction& parameter) {
    require(parameters_ < function_->arg_size(), "a function has more parameters than its type");
    llvm::Argument* argument = function_->getArg(parameters_++);
    if (has_attribute(reader_.source, parameter.result, FunctionParameterAttributeByVal)) {
      require(reader_.pointee(parameter.result)->isSized(), "a value has no size");
      argument->addAttr(
          llvm::Attribute::getWithByValType(b_.getContext(), reader_.pointee(parameter.result)));
    }
    return argument;
  }

  Value* translate_switch(const Instruction& it) {
    Value* selector = reader_.value(it[0]);
    auto* type = llvm::dyn_cast<llvm::IntegerType>(selector->getType());
    require(type, "a switch is not on an integer");
    llvm::SwitchInst* choice = b_.CreateSwitch(selector, block(it[1]));
    const std::size_t words = type->getBitWidth() > 32 ? 2 : 1;
    for (std::size_t at = 2; at < it.operands.size(); at += words + 1) {
      const llvm::APInt value(64, llvm::Make_64(it[at + words - 1], it[at]));
      choice->addCase(b_.getInt(value.trunc(type->getBitWidth())), block(it[at + words]));
    }
    return choice;
  }

  /// LLVM wants a value for each edge, where SPIR-V has one for each block.
  void complete_phi(const Instruction& it) {
    auto* phi = llvm::cast<llvm::PHINode>(reader_.value(it.result));
    for (std::size_t at = 0; at < it.operands.size(); at += 2) {
      llvm::BasicBlock* from = block(it[at + 1]);
      if (from->empty()) continue;
      b_.SetInsertPoint(from->getTerminator());
      Value* value = reader_.value(it[at]);
      for (const llvm::BasicBlock* successor : llvm::successors(from))
        if (successor == phi->getParent()) phi->addIncoming(value, from);
    }
  }

  Reader& reader_;
  llvm::IRBuilder<>& b_;
  Instructions body_;
  llvm::Function* function_;
  std::map<Id, llvm::BasicBlock*> blocks_;
  std::vector<const Instruction*> phis_;
  unsigned parameters_ = 0;
};

}  // namespace

std::unique_ptr<llvm::Module> translate(const Module& source, const Constants& constants,
                                        const Liberties& liberties, llvm::LLVMContext& context) {
  auto target = std::make_unique<llvm::Module>("<spirv>", context);
  target->setTargetTriple(llvm::Triple("spir64"));
  target->setDataLayout(spir64_layout);
  Reader reader(source, liberties, *target);
  const Instructions all = source.instructions();
  auto next = std::ranges::find(all, OpFunction, &Instruction::op);

  // Specialisation constants are computed by the code that translates instructions, which needs a place for
  // them.
  auto* workbench = llvm::Function::Create(llvm::FunctionType::get(reader.b.getVoidTy(), false),
                                           llvm::GlobalValue::InternalLinkage, "", *target);
  reader.b.SetInsertPoint(llvm::BasicBlock::Create(context, "", workbench));
  for (const Instruction& instruction : Instructions(all.begin(), next)) {
    check_requirement(instruction);
    declare(reader, instruction, constants);
  }
  workbench->eraseFromParent();

  for (const Instruction& instruction : Instructions(next, all.end()))
    if (instruction.op == OpFunction) declare_function(reader, instruction);
  while (next != all.end()) {
    const auto end = std::ranges::find(next, all.end(), OpFunctionEnd, &Instruction::op);
    BodyReader(reader, {next, end}).read();
    next = std::ranges::find(end, all.end(), OpFunction, &Instruction::op);
  }
  for (const Instruction& instruction : all)
    if (instruction.op == OpEntryPoint) add_kernel(reader, instruction);
  reader.debug.finish();

  verify(*target);
  // What is wrong with a built-in's operands shows in its definition.
  verify(*link_builtins(llvm::CloneModule(*target)));
  return target;
}

}  // namespace kl::cpu::spirv
