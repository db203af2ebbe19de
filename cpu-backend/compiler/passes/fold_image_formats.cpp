#include "cpu-backend/compiler/passes/fold_image_formats.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "cpu-backend/builtins/image_descriptor.h"

using namespace llvm;

namespace kl::cpu {

void fold_image_formats(WorkItem& stage, const LaunchContext& context) {
  for (Instruction& instruction : instructions(stage.function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->getType()->isIntegerTy(32)) continue;
    std::int64_t offset = 0;
    const auto* image = dyn_cast<Argument>(
        GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()));
    if (!image || image->getArgNo() < index_of(Param::first_argument)) continue;
    const unsigned index = image->getArgNo() - index_of(Param::first_argument);
    const auto& format = context.facts.args[index].value;
    if (context.kernel.args[index].kind != ArgKind::image || !format) continue;
    if (offset == offsetof(ImageDescriptor, channel_order))
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), Hi_32(*format)));
    if (offset == offsetof(ImageDescriptor, channel_type))
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), Lo_32(*format)));
  }
}

}  // namespace kl::cpu
