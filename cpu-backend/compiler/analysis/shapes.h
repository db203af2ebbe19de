#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <optional>

#include "cpu-backend/compiler/analysis/control_tree.h"

namespace kl::cpu {

/// How a value differs between neighbouring work-items along one axis, among those that compute it.
struct Stride {
  enum class Kind : std::uint8_t { unvisited, constant, varying };

  Kind kind = Kind::constant;
  /// Whether the steps hold for the signed values themselves, rather than modulo the type's range.
  bool exact = true;
  std::int32_t step = 0;  ///< in bytes for a pointer

  static Stride varying() { return {Kind::varying, false}; }
  bool is_varying() const { return kind == Kind::varying; }
  bool is_uniform() const { return kind == Kind::constant && step == 0; }
  bool is(std::int64_t n) const { return kind == Kind::constant && step == n; }
  bool operator==(const Stride&) const = default;
};

/// A direction along which work-items run together.
struct Axis {
  /// The parameters that step along it; all others are uniform.
  llvm::SmallVector<std::pair<const llvm::Value*, std::int32_t>, 2> steps;
  /// How many work-items run together. The first one's position is a multiple of this power of two.
  unsigned span = 1;
  /// Another parameter that is a multiple of `span`, if any.
  const llvm::Value* aligned = nullptr;
  /// Whether neighbours along it belong to different sub-groups.
  bool crosses_sub_groups = false;
  /// The parameters of a subroutine that differ freely.
  llvm::SmallVector<const llvm::Value*, 0> varying;
};

/// The stride of every value in a function along one or two axes, and which control flow diverges.
///
/// A stride holds between the work-items that execute the instruction together: the *active* lanes. Of the
/// others nothing is promised, not even that their value is no poison, and the first lane may be one of them.
/// A pointer's stride holds only between the active lanes in which it is in bounds.
///
/// Poison flags are taken at their word, so code may rely on strides only after `settle_poison_flags`.
/// Before that they are good for estimates, and for which blocks are convergent.
class Shapes {
public:
  /// `small_memory` is the fact of that name in `Specialisation`.
  Shapes(llvm::Function& function, llvm::ArrayRef<Axis> axes, bool small_memory);

  /// Uniform along an axis that was not given.
  Stride stride(const llvm::Value* value, unsigned axis = 0) const;
  bool is_uniform(const llvm::Value* value) const;
  bool diverges(const llvm::Instruction& terminator) const;
  const ControlTree& control() const { return control_; }
  /// How many work-items run together along the first axis.
  unsigned width() const { return axes_.front().span; }
  bool small_memory() const { return small_memory_; }

  /// How many low bits are known to be zero in the first lane's value, active or not.
  unsigned zero_bits(const llvm::Value* value, unsigned axis = 0) const;

  /// The value that `address` extends to 64 bits as an index, when a valid address shows that its sign bit
  /// is as good as a zero and that it is far from wrapping. Otherwise `index` itself.
  const llvm::Value* narrow_index(const llvm::GetElementPtrInst& address, const llvm::Value* index) const;

private:
  Stride transfer(const llvm::Instruction& instruction, unsigned axis) const;
  Stride of_sub_group_call(const llvm::Instruction& call, unsigned axis) const;
  Stride of_phi(const llvm::PHINode& phi, unsigned axis) const;
  Stride of_address(const llvm::GetElementPtrInst& address, unsigned axis) const;
  Stride of_cast(const llvm::CastInst& cast, unsigned axis) const;
  Stride of_arithmetic(const llvm::BinaryOperator& operation, unsigned axis) const;
  Stride of_low_bits(const llvm::BinaryOperator& operation, unsigned axis) const;
  Stride of_comparison(const llvm::ICmpInst& comparison, unsigned axis) const;
  /// In how many low bits alone the work-items' values differ, when the first one's has zeros there.
  std::optional<unsigned> lane_bits(const llvm::Value* value, unsigned axis) const;
  unsigned zero_bits(const llvm::Value* value, unsigned axis,
                     llvm::SmallVectorImpl<const llvm::Value*>& path) const;

  const llvm::DataLayout& layout_;
  llvm::SmallVector<Axis, 2> axes_;
  bool small_memory_;
  ControlTree control_;
  llvm::DenseMap<const llvm::Value*, std::array<Stride, 2>> strides_;
};

/// Whether each work-item must execute `instruction` for itself, even when its operands are uniform.
bool runs_for_each_item(const llvm::Instruction& instruction);

/// Whether no vector instruction can stand for those executions. One can for a volatile access to local
/// memory, which only the same thread observes.
bool is_issued_lane_by_lane(const llvm::Instruction& instruction);

}  // namespace kl::cpu
