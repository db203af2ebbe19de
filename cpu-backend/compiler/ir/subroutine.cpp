#include "cpu-backend/compiler/ir/subroutine.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr const char* subroutine_mark = "kl.subroutine";
constexpr const char* piece_mark = "kl.piece";
constexpr const char* own_memory_mark = "kl.own";
constexpr const char* waiting_mark = "kl.waiting";
constexpr const char* summary_note = "kl.summary";

void collect(Function& function, SetVector<Function*>& reached) {
  for (const Instruction& instruction : instructions(function))
    if (Function* callee = called_subroutine(instruction); callee && !reached.contains(callee))
      collect(*callee, reached);
  reached.insert(&function);
}

}  // namespace

Function* create_subroutine(FunctionType* type, const Twine& name, Module& module) {
  Function* function = Function::Create(type, GlobalValue::InternalLinkage, name, module);
  function->addFnAttr(subroutine_mark);
  function->setCallingConv(CallingConv::Fast);
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

bool is_subroutine(const Function& function) {
  return function.hasLocalLinkage() && function.hasFnAttribute(subroutine_mark);
}

Function* called_subroutine(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && is_subroutine(*callee) ? callee : nullptr;
}

SmallVector<Function*> with_subroutines(Function& function) {
  SetVector<Function*> reached;
  collect(function, reached);
  return to_vector(reached);
}

void drop_unreached_subroutines(Function& function) {
  const auto reached = with_subroutines(function);
  SmallVector<Function*> unreached;
  for (Function& other : *function.getParent())
    if (is_subroutine(other) && !is_contained(reached, &other)) unreached.push_back(&other);
  for (Function* subroutine : unreached) subroutine->dropAllReferences();
  for (Function* subroutine : unreached) subroutine->eraseFromParent();
}

void mark_piece(Argument& parameter) {
  parameter.addAttr(Attribute::get(parameter.getContext(), piece_mark));
}

bool is_piece(const Argument& parameter) {
  return parameter.getParent()->getAttributes().hasParamAttr(parameter.getArgNo(), piece_mark);
}

void mark_references(Function& subroutine) {
  own_memory(subroutine)->addAttr(Attribute::get(subroutine.getContext(), own_memory_mark));
}

bool takes_references(const Function& function) {
  return function.arg_size() >= 2 && is_own_memory(*own_memory(function));
}

Argument* own_memory(const Function& subroutine) {
  return subroutine.getArg(subroutine.arg_size() - 2);
}

Argument* slot_count(const Function& subroutine) {
  return subroutine.getArg(subroutine.arg_size() - 1);
}

bool is_own_memory(const Value& value) {
  const auto* parameter = dyn_cast<Argument>(&value);
  return parameter &&
         parameter->getParent()->getAttributes().hasParamAttr(parameter->getArgNo(), own_memory_mark);
}

void bind_slot_counts(Module& module, std::uint64_t slots) {
  for (const Function& function : module)
    if (takes_references(function))
      slot_count(function)->replaceAllUsesWith(ConstantInt::get(slot_count(function)->getType(), slots));
}

void mark_waiting(Function& subroutine) {
  subroutine.addFnAttr(waiting_mark);
}

bool calls_waiting(const Instruction& instruction) {
  const Function* callee = called_subroutine(instruction);
  return callee && callee->hasFnAttribute(waiting_mark);
}

void set_summary(Function& subroutine, const SubroutineSummary& summary) {
  LLVMContext& context = subroutine.getContext();
  const auto number = [&](double value) {
    return ConstantAsMetadata::get(ConstantFP::get(Type::getDoubleTy(context), value));
  };
  subroutine.setMetadata(summary_note,
                         MDNode::get(context, {number(summary.scalar_cost), number(summary.vector_cost),
                                               number(summary.has_wide_form)}));
}

SubroutineSummary summary_of(const Function& subroutine) {
  const MDNode* note = subroutine.getMetadata(summary_note);
  const auto number = [&](unsigned index) {
    return mdconst::extract<ConstantFP>(note->getOperand(index))->getValueAPF().convertToDouble();
  };
  return {.scalar_cost = number(0), .vector_cost = number(1), .has_wide_form = number(2) != 0};
}

}  // namespace kl::cpu
