#pragma once

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/vectoriser/lane_offsets.h"

namespace kl::cpu {

/// One row of a load or store whose address is not uniform, with what widening either of them needs.
class WideAccess {
public:
  WideAccess(WideBuilder& b, llvm::Instruction& access, const Row& row);

  /// Whether the type is a scalar of 1 to 8 bytes or a record of 12 or 16; the others need a lane loop.
  static bool is_regular(const llvm::Instruction& access);

  /// Whether `instruction` stores to addresses that have no pattern.
  static bool is_scatter(const WideBuilder& b, const llvm::Instruction& instruction);
  static void remark_on_scatter(const WideBuilder& b, const llvm::Instruction& store);

  /// Asks for the lines that `prefetch_hint` names, if the lanes are likely to lie close together.
  void fetch_ahead();
  llvm::Value* load();
  void store();
  /// For an atomic that `updates_own_row`. Gives null.
  llvm::Value* update();
  /// False, with nothing emitted, unless this stores vectors of three that lie side by side.
  bool store_dense_triples();

  /// The next three rows' elements follow this row's in memory. All lanes are on.
  llvm::SmallVector<llvm::Value*, 4> load_four_rows();
  void store_four_rows();

private:
  /// Elements further apart are gathered, rather than loaded with their gaps.
  static constexpr std::int64_t max_spacing = 4;

  bool is_record() const { return type_->isVectorTy(); }
  /// Whether bytes beside those of the lanes at work may be read, and written back.
  bool may_overrun() const;

  Offsets offsets();
  llvm::Value* lane_pointers();
  llvm::SmallVector<llvm::Value*, 16> each_pointer(const Offsets& split);
  llvm::SmallVector<llvm::Value*, 16> each_pointer(llvm::Value* mask);
  /// Emits `regular(first lane's address)` for vectors whose step is `step`, and `irregular()` for the
  /// others.
  llvm::Value* if_stepping(std::int64_t step, llvm::function_ref<llvm::Value*(llvm::Value*)> regular,
                           llvm::function_ref<llvm::Value*()> irregular);
  /// Emits `unmasked()` for vectors whose lanes are all on, and a lane loop for the others.
  llvm::Value* if_all_on(llvm::function_ref<llvm::Value*()> unmasked);

  /// Emits `unmasked()` where reading `bytes` from `first` cannot fault, and `otherwise()` elsewhere.
  llvm::Value* if_readable(llvm::Value* first, std::int64_t bytes,
                           llvm::function_ref<llvm::Value*()> unmasked,
                           llvm::function_ref<llvm::Value*()> otherwise);
  llvm::Value* if_in_one_page(llvm::Value* first, std::int64_t bytes,
                              llvm::function_ref<llvm::Value*()> unmasked,
                              llvm::function_ref<llvm::Value*()> otherwise);
  /// The access to one vector's worth of a run of flat records, and its address.
  std::pair<WideAccess, llvm::Value*> flat_part(unsigned part) const;

  /// Whether lanes that are `step` bytes apart are best served by whole vectors, as `load_stepping` does.
  bool is_spaced(std::int64_t step) const;
  llvm::Value* load_stepping(llvm::Value* first, std::int64_t step,
                             llvm::function_ref<llvm::Value*()> otherwise);
  llvm::Value* load_run(llvm::Value* first, bool backwards);
  llvm::Value* load_spaced(llvm::Value* first, unsigned spacing);
  llvm::Value* load_narrow_spaced(llvm::Value* first, unsigned spacing);
  llvm::Value* load_in_likely_pattern(llvm::function_ref<llvm::Value*()> otherwise);
  llvm::Value* look_up(const LookUp& table, bool by_bytes);
  llvm::Value* load_scattered();
  /// Null where the processor has no instruction for it.
  llvm::Value* gather();
  llvm::Value* gather_from_words(const Offsets& split);
  llvm::Value* load_element(llvm::Value* pointer);
  llvm::Value* load_each(llvm::Value* mask);
  void store_run(llvm::Value* first, llvm::Value* values, bool backwards);
  void stream(llvm::Value* values, llvm::Value* address);
  void store_irregular();
  void store_scattered();
  void store_records(llvm::ArrayRef<llvm::Value*> words);

  llvm::Value* plain_load(llvm::Type* type, llvm::Value* address);
  llvm::Value* plain_store(llvm::Value* value, llvm::Value* address);
  llvm::Value* tagged(llvm::Instruction* access);

  WideBuilder& b_;
  llvm::Instruction& access_;
  Row row_;
  llvm::Value* address_;
  llvm::Type* type_;
  std::int64_t size_;
};

}  // namespace kl::cpu
