#include "cpu-backend/compiler/ir/counted_loop.h"

using namespace llvm;

namespace kl::cpu {

void emit_counted_loop(IRBuilder<>& b, Value* end, unsigned step, const Twine& name,
                       function_ref<void(Value*)> body) {
  Constant* zero = Constant::getNullValue(end->getType());
  if (const auto* fixed = dyn_cast<ConstantInt>(end); fixed && fixed->getZExtValue() <= step) {
    body(zero);
    return;
  }
  BasicBlock* before = b.GetInsertBlock();
  auto* header = BasicBlock::Create(b.getContext(), name + ".loop", before->getParent());
  b.CreateBr(header);
  b.SetInsertPoint(header);
  PHINode* index = b.CreatePHI(end->getType(), 2, name);
  index->addIncoming(zero, before);
  body(index);
  Value* next = b.CreateAdd(index, ConstantInt::get(end->getType(), step), "", true, true);
  index->addIncoming(next, b.GetInsertBlock());
  auto* done = BasicBlock::Create(b.getContext(), name + ".done", before->getParent());
  b.CreateCondBr(b.CreateICmpSLT(next, end), header, done);
  b.SetInsertPoint(done);
}

}  // namespace kl::cpu
