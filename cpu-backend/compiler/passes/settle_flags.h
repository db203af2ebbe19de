#pragma once

namespace llvm {
class Function;
}

namespace kl::cpu {

/// Leaves on integer instructions only the poison flags (`nsw`, `nuw`, `nneg`, `disjoint`, `exact` and
/// `samesign`) that hold for every work-item that executes them.
///
/// LLVM keeps the flags of an instruction that it hoists from under a condition, since the work-items that
/// break them never use the result. But `Shapes` derives all lanes from one, which may be such a work-item.
/// A flag stays if poison would be undefined behaviour, or if the operands' ranges prove it.
///
/// `small_memory` is the fact of that name in `Specialisation`.
void settle_poison_flags(llvm::Function& function, bool small_memory);

}  // namespace kl::cpu
