#include "cpu-backend/compiler/passes/split_planes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include <deque>
#include <map>
#include <numeric>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/analysis/axes.h"
#include "cpu-backend/compiler/analysis/costs.h"
#include "cpu-backend/compiler/analysis/lane_pattern.h"
#include "cpu-backend/compiler/launch_layout.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::int64_t max_planes = 32;
/// A local argument's padding must make its last row whole.
constexpr std::int64_t max_row_bytes = local_padding;
/// Beside what a row gains, an access along one becomes a division and a gather.
constexpr double varying_column_cost = 1.5;

/// The pointers among which `merge` chooses.
iterator_range<Use*> choices_of(Instruction& merge) {
  return drop_begin(merge.operands(), isa<SelectInst>(merge) ? 1 : 0);
}

/// Local arrays that a pointer may stand for in turn, as when two buffers are swapped, and all their uses.
struct Family {
  SmallVector<Value*, 2> arrays;
  SmallVector<Instruction*> merges;  ///< phis and selects of pointers
  SmallVector<Instruction*> accesses;

  /// False if a pointer comes from elsewhere, or goes to anything but an access.
  bool collect(Value* array) {
    SmallSetVector<Value*, 32> pointers;
    pointers.insert(array);
    for (unsigned next = 0; next < pointers.size(); ++next) {
      Value* pointer = pointers[next];
      if (isa<GlobalVariable, Argument>(pointer)) {
        arrays.push_back(pointer);
      } else if (isa<PHINode, SelectInst>(pointer)) {
        merges.push_back(cast<Instruction>(pointer));
        pointers.insert_range(choices_of(*merges.back()));
      } else if (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
        pointers.insert(step->getPointerOperand());
      } else {
        return false;
      }
      for (User* user : pointer->users()) {
        auto* instruction = dyn_cast<Instruction>(user);
        if (!instruction) return false;
        if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
          pointers.insert(user);
        else if (accessed_address(*instruction) == pointer && count(user->operands(), pointer) == 1)
          accesses.push_back(instruction);
        else
          return false;
      }
    }
    return !accesses.empty();
  }
};

/// Whether `access` only moves a value from global memory or to it, where the fields lie side by side.
bool is_copy(const Instruction& access) {
  const auto is_global = [](const Value* value) {
    return isa<LoadInst, StoreInst>(value) && !is_local_pointer(getLoadStorePointerOperand(value));
  };
  return isa<StoreInst>(access) ? is_global(access.getOperand(0)) : all_of(access.users(), is_global);
}

class PlaneSplitter {
public:
  PlaneSplitter(TiledItem& stage, const LaunchContext& context, Family family)
      : stage_(stage), context_(context), family_(std::move(family)), b_(context.llvm_context) {}

  /// Whether every access reaches one field of a record, and is known to.
  bool find_fields() {
    const auto add_factors = [&](const LinearAddress& address) {
      for (const std::int64_t factor : make_second_range(address.terms)) record_ = std::gcd(record_, factor);
    };
    for (Instruction* access : family_.accesses) {
      add_factors(linear(accessed_address(*access)));
      field_ = std::max(field_, static_cast<std::int64_t>(accessed_bytes(*access)));
    }
    for (Instruction* merge : family_.merges) {
      for (const Value* choice : choices_of(*merge)) {
        add_factors(linear(choice));
        record_ = std::gcd(record_, linear(choice).offset);
      }
    }
    return record_ <= max_planes * field_ && can_split();
  }

  /// Otherwise, the rows that work-items mostly have to themselves can be the records. An access that does
  /// not show its column then works it out.
  bool find_rows(const Shapes& shapes) {
    std::map<std::int64_t, double> weights;
    for (const Instruction* access : family_.accesses)
      if (const Stride stride = shapes.stride(accessed_address(*access)); stride.step > field_)
        weights[stride.step] += frequency(shapes.control()[access->getParent()]);
    if (weights.empty()) return false;
    record_ = max_element(weights, less_second())->first;
    has_rows_ = true;
    const auto has_whole = [&](const Value* pointer, std::int64_t unit) {
      return all_of(linear(pointer).terms, [&](const auto& term) { return term.second % unit == 0; });
    };
    const auto starts_row = [&](const Value* choice) {
      return has_whole(choice, record_) && linear(choice).offset % record_ == 0;
    };
    return record_ <= max_row_bytes && can_split() &&
           all_of(family_.accesses,
                  [&](const Instruction* access) { return has_whole(accessed_address(*access), field_); }) &&
           all_of(family_.merges, [&](Instruction* merge) { return all_of(choices_of(*merge), starts_row); });
  }

  bool pays(const Shapes& shapes) const {
    double gain = 0;
    for (const Instruction* access : family_.accesses) {
      const Value* address = accessed_address(*access);
      const std::optional<Runs> runs = likely_runs(address, shapes);
      std::optional<std::int64_t> step = runs ? runs->step : likely_step(address, shapes);
      if (runs && runs->may_be_shorter) step.reset();
      if (shapes.stride(address).is_varying() && certain_pattern(*access, shapes)) step = record_;
      const double weight = frequency(shapes.control()[access->getParent()]);
      if (const auto column = column_terms(linear(address));
          any_of(column.terms, [&](const auto& term) { return !shapes.is_uniform(term.first); })) {
        gain -= varying_column_cost * weight;
        continue;
      }
      // A scattered record could have been one access.
      if (step != 0) gain += step && std::abs(*step) == record_ && !is_copy(*access) ? weight : -weight;
    }
    return gain > 0;
  }

  void split() {
    b_.SetInsertPoint(&stage_.function->front().front());
    Value* pitch = isa<Argument>(family_.arrays.front()) ? place_arguments() : place_variables();
    for (Instruction* merge : family_.merges) {
      Instruction* copy = merge->clone();
      copy->insertBefore(merge->getIterator());
      first_planes_[merge] = copy;
    }
    for (Instruction* merge : family_.merges) {
      for (Use& choice : choices_of(*cast<Instruction>(first_planes_[merge]))) {
        const auto* phi = dyn_cast<PHINode>(choice.getUser());
        b_.SetInsertPoint(phi ? phi->getIncomingBlock(choice)->getTerminator()
                              : cast<Instruction>(choice.getUser()));
        choice = in_plane(linear(choice), b_.getInt64(0));
      }
    }
    MapVector<std::int64_t, SmallVector<Instruction*>> planes;
    for (Instruction* access : family_.accesses) {
      b_.SetInsertPoint(access);
      const LinearAddress address = linear(accessed_address(*access));
      const std::int64_t plane = mod_positive(address.offset) / field_;
      access->setOperand(isa<StoreInst>(access),
                         column_terms(address).terms.empty()
                             ? in_plane(address, b_.CreateMul(pitch, b_.getInt64(plane)))
                             : in_any_plane(address, pitch));
      if (isa<LoadInst, StoreInst>(access))
        setLoadStoreAlignment(access, std::min(getLoadStoreAlignment(access), Align(field_)));
      planes[plane].push_back(access);
    }
    if (has_rows_) return;
    for (const auto& accesses : make_second_range(planes)) stage_.alias_classes.add(accesses);
  }

private:
  bool can_split() const {
    const auto is_within_field = [&](const Instruction* access) {
      const std::int64_t within = linear(accessed_address(*access)).offset & (field_ - 1);
      return within + static_cast<std::int64_t>(accessed_bytes(*access)) <= field_;
    };
    return isPowerOf2_64(field_) && record_ > field_ && record_ % field_ == 0 &&
           all_of(family_.accesses, is_within_field) && lie_together();
  }

  /// The part of `address` that may move it within a record, in fields.
  LinearAddress column_terms(const LinearAddress& address) const {
    LinearAddress column{.offset = mod_positive(address.offset) / field_};
    for (const auto& [value, factor] : address.terms)
      if (factor % record_ != 0) column.terms.emplace_back(value, factor / field_);
    return column;
  }

  /// A sum that is right only modulo 2^32 could not be divided by the size of a record.
  LinearAddress linear(const Value* pointer) const {
    return LinearAddress::of(pointer, stage_.module->getDataLayout(), /*small_memory=*/false);
  }

  std::int64_t mod_positive(std::int64_t offset) const {
    return offset - divideFloorSigned(offset, record_) * record_;
  }

  /// The local arguments from the family's first on, and then the end of the last.
  SmallVector<Value*> later_arguments() const {
    SmallVector<Value*> starts;
    for (const auto [index, arg] : enumerate(context_.kernel.args)) {
      Value* argument = parameter(*stage_.function, Param::first_argument, index);
      if (arg.kind == ArgKind::local && (!starts.empty() || is_contained(family_.arrays, argument)))
        starts.push_back(argument);
    }
    starts.push_back(parameter(*stage_.function, Param::local_end));
    return starts;
  }

  /// Variables can be moved together, but arguments must follow each other.
  bool lie_together() const {
    if (all_of(family_.arrays, IsaPred<GlobalVariable>)) return true;
    const SmallVector<Value*> starts = later_arguments();
    return starts.size() > family_.arrays.size() &&
           std::is_permutation(family_.arrays.begin(), family_.arrays.end(), starts.begin());
  }

  // These two note where each array starts in the first plane, and give the distance between planes.
  Value* place_arguments() {
    const SmallVector<Value*> starts = later_arguments();
    const auto in_first_plane = [&](Value* place) {
      Value* bytes = b_.CreatePtrDiff(b_.getInt8Ty(), place, starts.front());
      return b_.CreateMul(b_.CreateUDiv(bytes, b_.getInt64(record_)), b_.getInt64(field_));
    };
    for (Value* array : family_.arrays)
      first_planes_[array] =
          array == starts.front() ? array : b_.CreateInBoundsPtrAdd(starts.front(), in_first_plane(array));
    return in_first_plane(starts[family_.arrays.size()]);
  }

  Value* place_variables() {
    // Planes a multiple of 4 KiB apart would compete for the same sets of the cache.
    constexpr std::uint64_t cache_line = 64;
    SmallVector<std::uint64_t> starts{0};
    for (const Value* array : family_.arrays) {
      const std::uint64_t bytes =
          stage_.module->getDataLayout().getTypeAllocSize(cast<GlobalVariable>(array)->getValueType());
      starts.push_back(alignTo(starts.back() + divideCeil(bytes, record_) * field_, cache_line));
    }
    const std::uint64_t pitch = starts.back() | cache_line;
    Type* type = ArrayType::get(b_.getInt8Ty(), pitch * (record_ / field_));
    auto* whole = new GlobalVariable(*stage_.module, type, false, GlobalValue::InternalLinkage,
                                     PoisonValue::get(type), "planes", nullptr, GlobalValue::NotThreadLocal,
                                     static_cast<unsigned>(AddressSpace::local));
    for (const auto [array, start] : zip(family_.arrays, starts))
      first_planes_[array] = b_.CreateInBoundsPtrAdd(whole, b_.getInt64(start));
    return b_.getInt64(pitch);
  }

  /// Where `address` now is, given the distance of its plane from the first. Local memory is small, so the
  /// index takes only a word.
  Value* in_plane(LinearAddress address, Value* plane) {
    Value* start = b_.CreateInBoundsPtrAdd(first_planes_[address.base], plane);
    const std::int64_t within = mod_positive(address.offset) % field_;
    address.offset = divideFloorSigned(address.offset, record_);
    for (std::int64_t& factor : make_second_range(address.terms)) factor /= record_;
    Value* index = b_.CreateSExt(address.emit_low_word(b_), b_.getInt64Ty());
    return b_.CreateInBoundsPtrAdd(b_.CreateInBoundsGEP(b_.getIntNTy(8 * field_), start, index),
                                   b_.getInt64(within));
  }

  /// The column may lie beyond either end of its row, and then counts in another.
  Value* in_any_plane(LinearAddress address, Value* pitch) {
    constexpr std::uint32_t rows_before = 1 << 20;
    const auto fields = static_cast<std::uint32_t>(record_ / field_);
    Value* column = column_terms(address).emit_low_word(b_);
    const std::uint32_t bias = isKnownNonNegative(column, stage_.module->getDataLayout()) ? 0 : rows_before;
    column = b_.CreateAdd(column, b_.getInt32(bias * fields));
    Value* rows = b_.CreateSub(b_.CreateUDiv(column, b_.getInt32(fields)), b_.getInt32(bias));
    Value* plane = b_.CreateZExt(b_.CreateURem(column, b_.getInt32(fields)), b_.getInt64Ty());
    erase_if(address.terms, [&](const auto& term) { return term.second % record_ != 0; });
    address.terms.emplace_back(rows, record_);
    return in_plane(address, b_.CreateMul(pitch, plane));
  }

  TiledItem& stage_;
  const LaunchContext& context_;
  Family family_;
  IRBuilder<> b_;
  std::int64_t record_ = 0;  ///< in bytes
  std::int64_t field_ = 0;
  bool has_rows_ = false;
  DenseMap<const Value*, Value*> first_planes_;
};

}  // namespace

void split_local_planes(TiledItem& stage, const LaunchContext& context) {
  Function& item = *stage.function;
  if (stage.runs_singly || stage.tiling.bundle != 0 || !context.facts.small_memory ||
      context.lacks_items(stage.tiling.grouped))
    return;
  SmallVector<Value*> arrays;
  for (GlobalVariable& variable : stage.module->globals()) {
    if (!is_local_pointer(&variable)) continue;
    variable.removeDeadConstantUsers();
    convertUsersOfConstantsToInstructions({&variable});
    arrays.push_back(&variable);
  }
  for (const auto [index, arg] : enumerate(context.kernel.args))
    if (arg.kind == ArgKind::local) arrays.push_back(parameter(item, Param::first_argument, index));

  std::optional<Shapes> shapes;
  std::deque<PlaneSplitter> splitters;
  for (Value* array : arrays) {
    Family family;
    const auto is_earlier = [&](Value* other) { return find(arrays, other) < find(arrays, array); };
    if (!family.collect(array) || any_of(family.arrays, is_earlier)) continue;
    PlaneSplitter& splitter = splitters.emplace_back(stage, context, std::move(family));
    if (!shapes) shapes.emplace(item, lane_axis(stage.tiling, item, context.target.traits().lanes()), true);
    if (!(splitter.find_fields() && splitter.pays(*shapes)) &&
        !(splitter.find_rows(*shapes) && splitter.pays(*shapes)))
      splitters.pop_back();
  }
  for (PlaneSplitter& splitter : splitters) splitter.split();
  if (!splitters.empty()) context.optimiser.run(item, "early-cse,adce");
}

}  // namespace kl::cpu
