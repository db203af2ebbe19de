// Intel's block reads and writes: a sub-group's work-items move neighbouring words, one row after another.

#include "cpu-backend/builtins/families/family.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// Reads the word of `row`, or writes `word` there.
Value* access_row(const Overload& overload, unsigned row, Value* word) {
  IRBuilder<>& ir = overload.ir;
  Value* lane = overload.call("_Z22get_sub_group_local_idv", ir.getInt32Ty(), {});
  if (overload.element.contains("image")) {
    Value* x = ir.CreateAdd(ir.CreateExtractElement(overload.arg(1), ir.getInt32(0)), ir.CreateShl(lane, 2));
    Value* y = ir.CreateAdd(ir.CreateExtractElement(overload.arg(1), ir.getInt32(1)), ir.getInt32(row));
    if (word) return overload.call("__kl_write_word", ir.getVoidTy(), {overload.arg(0), x, y, word});
    return overload.call("__kl_read_word", ir.getInt32Ty(), {overload.arg(0), x, y});
  }
  Value* lanes = overload.call("_Z22get_max_sub_group_sizev", ir.getInt32Ty(), {});
  Value* index = ir.CreateZExt(ir.CreateAdd(lane, ir.CreateMul(lanes, ir.getInt32(row))), ir.getInt64Ty());
  Value* address = ir.CreateInBoundsGEP(ir.getInt32Ty(), overload.arg(0), index);
  if (word) return ir.CreateStore(word, address);
  return ir.CreateLoad(ir.getInt32Ty(), address);
}

Value* emit_block_read(const Overload& overload) {
  if (!overload.result_type()->isVectorTy()) return access_row(overload, 0, nullptr);
  Value* words = PoisonValue::get(overload.result_type());
  for (unsigned row = 0; row < lane_count(words->getType()); ++row)
    words = overload.ir.CreateInsertElement(words, access_row(overload, row, nullptr), row);
  return words;
}

Value* emit_block_write(const Overload& overload) {
  Value* words = overload.arg(overload.function.arg_size() - 1);
  for (unsigned row = 0; row < lane_count(words->getType()); ++row)
    access_row(overload, row,
               words->getType()->isVectorTy() ? overload.ir.CreateExtractElement(words, row) : words);
  return nullptr;
}

}  // namespace

Emitter find_block_access(StringRef name) {
  name = name.rtrim("248");
  if (name == "intel_sub_group_block_read") return emit_block_read;
  return name == "intel_sub_group_block_write" ? emit_block_write : nullptr;
}

}  // namespace kl::cpu
