#pragma once

#include <llvm/IR/IRBuilder.h>
#include <optional>

namespace kl::cpu {

/// The operations between a sub-group's lanes, from which all its functions are made. Each is a call in the
/// work-item's function, which only the vectoriser can implement. It acts among the lanes that are on.
enum class SubGroupOperation {
  barrier,  ///< `void ()`
  ballot,   ///< `i64 (i1 vote)`: a bit for each lane that votes yes
  shuffle,  ///< `i32 (i32 word, i32 lane)`: that lane's word, modulo the sub-group's size
  reduce,   ///< `T (T value, i32 Combiner, i32 cluster)`: over aligned clusters of that many lanes
  scan,     ///< `T (T value, i32 Combiner, i1 exclusive)`
};

/// `min` and `max` are signed, or those of `fmin` and `fmax`.
enum class Combiner { add, multiply, min, max, unsigned_min, unsigned_max, bit_and, bit_or, bit_xor };

/// No sub-group is larger, so this cluster is the whole of one.
inline constexpr unsigned max_sub_group_size = 64;

llvm::Value* create_sub_group_call(llvm::IRBuilderBase& b, SubGroupOperation operation,
                                   llvm::ArrayRef<llvm::Value*> args);
std::optional<SubGroupOperation> sub_group_operation(const llvm::Value& value);
bool has_sub_group_calls(const llvm::Function& function);

/// Records the size on the module's operations, where analyses can read it from any call.
void set_sub_group_size(llvm::Module& module, unsigned size);
unsigned sub_group_size_at(const llvm::Instruction& call);

/// On scalars or vectors.
llvm::Value* combine(llvm::IRBuilderBase& b, Combiner combiner, llvm::Value* x, llvm::Value* y);
/// What stands in for a lane that is off. That of an `exclusive` scan is also its first result, so it is the
/// one that the specification names. The other leaves even a negative zero or a NaN as it is.
llvm::Constant* neutral_element(Combiner combiner, llvm::Type* type, bool exclusive);

}  // namespace kl::cpu
