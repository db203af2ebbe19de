#include "cpu-backend/compiler/passes/separate_memory.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kl::cpu {
namespace {

/// One value that stands for all objects that may share bytes with `object`; null when it could be anything.
const Value* representative(const WorkItem& stage, const LaunchContext& context, const Value* object) {
  if (isa<AllocaInst, GlobalVariable>(object)) return object;
  // A pointer that was read from an image's descriptor leads to its pixels.
  const auto* pixels = dyn_cast<LoadInst>(object);
  const auto* argument =
      dyn_cast<Argument>(pixels ? getUnderlyingObject(pixels->getPointerOperand()) : object);
  if (!argument || argument->getArgNo() < index_of(Param::first_argument)) return nullptr;
  const unsigned index = argument->getArgNo() - index_of(Param::first_argument);
  const ArgKind kind = context.kernel.args[index].kind;
  if (pixels && kind != ArgKind::image) return nullptr;
  if (!pixels && kind == ArgKind::image) return parameter(*stage.function, Param::work_dim);
  if (kind == ArgKind::local || kind == ArgKind::value) return argument;
  return ConstantInt::get(Type::getInt32Ty(object->getContext()), context.facts.args[index].overlap_class);
}

}  // namespace

void separate_memory(WorkItem& stage, const LaunchContext& context) {
  MapVector<const Value*, SmallVector<Instruction*>> classes;
  for (Instruction& instruction : instructions(stage.function)) {
    const Value* address = accessed_address(instruction);
    if (!address) continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    for (const Value*& object : objects) object = representative(stage, context, object);
    if (!objects.empty() && objects.front() && all_equal(objects))
      classes[objects.front()].push_back(&instruction);
  }
  for (const auto& [object, accesses] : classes) stage.alias_classes.add(accesses);
}

}  // namespace kl::cpu
