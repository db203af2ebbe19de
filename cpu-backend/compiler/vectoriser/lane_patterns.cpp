#include "cpu-backend/compiler/vectoriser/lane_patterns.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "cpu-backend/compiler/analysis/locality.h"
#include "cpu-backend/compiler/ir/alias_classes.h"
#include "cpu-backend/compiler/ir/run_time_check.h"
#include "cpu-backend/compiler/ir/work_item.h"
#include "cpu-backend/compiler/vectoriser/widen.h"

using namespace llvm;

namespace kl::cpu {
namespace {

/// An access for fewer lanes than this, on average, gains too little over one for each.
constexpr unsigned least_lanes = 2;

/// An element of one of several vectors.
struct Source {
  Value* vector = nullptr;
  int index = 0;
};

/// Overwrites the elements of `result` for which `sources` names a vector.
Value* assemble(IRBuilderBase& b, Value* result, ArrayRef<Source> sources) {
  SmallSetVector<Value*, 8> vectors;
  for (const Source& source : sources)
    if (source.vector) vectors.insert(source.vector);
  for (Value* vector : vectors) {
    SmallVector<int, 64> picks;
    SmallVector<int, 64> blend;
    for (const auto [at, source] : enumerate(sources)) {
      picks.push_back(source.vector == vector ? source.index : PoisonMaskElem);
      blend.push_back(static_cast<int>(source.vector == vector ? sources.size() + at : at));
    }
    result = b.CreateShuffleVector(result, b.CreateShuffleVector(vector, picks), blend);
  }
  return result;
}

/// The value that the first lane would have, whether it is on or not.
Value* in_first_lane(WideBuilder& b, const Value* value, unsigned row) {
  if (!b.is_varying(value)) return b.form(const_cast<Value*>(value), row);
  Instruction* copy = cast<Instruction>(value)->clone();
  for (Use& operand : copy->operands()) operand = in_first_lane(b, operand, row);
  if (const auto* merge = dyn_cast<PossiblyDisjointInst>(copy); merge && merge->isDisjoint()) {
    const unique_value unused(copy);
    return b.CreateAdd(copy->getOperand(0), copy->getOperand(1));
  }
  copy->dropPoisonGeneratingAnnotations();
  return b.Insert(copy);
}

/// The address of the first lane. One that is off may have an index that wraps, so the sum is made in a word.
Value* first_address(WideBuilder& b, Value* address, const Row& row) {
  if (!row.mask || !b.is_varying(address)) return in_first_lane(b, address, row.index);
  LinearAddress sum = LinearAddress::of(address, b.GetInsertBlock()->getDataLayout(), /*small_memory=*/true);
  for (const Value*& term : make_first_range(sum.terms)) term = in_first_lane(b, term, row.index);
  return b.CreatePtrAdd(in_first_lane(b, sum.base, row.index), sum.emit_low_word(b));
}

/// One row of an access, seen as an array in which `pattern` gives each lane's element.
class Elements {
public:
  Elements(WideBuilder& b, Instruction& access, const LanePattern& pattern, const Row& row)
      : b_(b), access_(access), size_(static_cast<std::int64_t>(accessed_bytes(access))) {
    Value* address = accessed_address(access);
    const std::int64_t first = pattern.places.front();
    for (const std::int64_t place : pattern.places)
      of_lanes.push_back(divideFloorSigned(first, size_) + (place - first) / size_);
    first_ = first_address(b, address, row);
    if (!b.context.options.check) return;
    Value* expected = PoisonValue::get(b.wide_type(address->getType()));
    for (const auto [lane, element] : enumerate(of_lanes))
      expected = b.CreateInsertElement(expected, address_of(element), lane);
    Value* differs = b.CreateICmpNE(b.address_bits(expected), b.address_bits(b.wide(address, row.index)));
    emit_check(b, row.mask ? b.CreateLogicalAnd(row.mask, differs) : differs,
               "the lanes' addresses lie in a fixed pattern");
  }

  SmallVector<std::int64_t, 64> of_lanes;

  std::int64_t per_register() const { return b_.target.vector_bytes / size_; }
  /// Whether the rest of a register's worth round an element may be read, and written back.
  bool may_overrun() const { return is_thread_owned(*accessed_address(access_), *access_.getFunction()); }

  Type* type(std::int64_t count) const { return FixedVectorType::get(getLoadStoreType(&access_), count); }

  Value* address_of(std::int64_t element) const {
    return b_.CreatePtrAdd(first_, b_.getInt64((element - of_lanes.front()) * size_));
  }

  std::int64_t register_start(std::int64_t element) const {
    return divideFloorSigned(element, per_register()) * per_register();
  }

private:
  WideBuilder& b_;
  Instruction& access_;
  std::int64_t size_;
  Value* first_ = nullptr;
};

/// Some neighbouring elements.
struct Stretch {
  std::int64_t start = 0;
  std::int64_t count = 0;
};

/// Stretches of at most a register that cover the sorted elements `wanted`, and lie between the first and the
/// last of them.
SmallVector<Stretch> cover(ArrayRef<std::int64_t> wanted, std::int64_t per_register) {
  SmallVector<Stretch> stretches;
  const std::int64_t room = wanted.back() - wanted.front() + 1;
  const auto longest = std::min<std::int64_t>(per_register, llvm::bit_floor<std::uint64_t>(room));
  for (ArrayRef<std::int64_t> rest = wanted; !rest.empty();) {
    const auto part = rest.take_while([&](std::int64_t element) { return element < rest.front() + longest; });
    const auto count = static_cast<std::int64_t>(PowerOf2Ceil(part.back() - part.front() + 1));
    stretches.push_back({std::min(part.front(), wanted.back() + 1 - count), count});
    rest = rest.drop_front(part.size());
  }
  return stretches;
}

/// The whole registers that hold the sorted elements `wanted`. Later loads find such stores in one piece.
SmallVector<Stretch> whole_registers(ArrayRef<std::int64_t> wanted, const Elements& elements) {
  SmallVector<Stretch> stretches;
  for (const std::int64_t element : wanted)
    if (stretches.empty() || stretches.back().start != elements.register_start(element))
      stretches.push_back({elements.register_start(element), elements.per_register()});
  return stretches;
}

/// Stretches that hold exactly the sorted elements `wanted`.
SmallVector<Stretch> solid_runs(ArrayRef<std::int64_t> wanted, std::int64_t per_register) {
  SmallVector<Stretch> stretches;
  while (!wanted.empty()) {
    auto count = std::min<std::int64_t>(per_register, llvm::bit_floor(wanted.size()));
    while (wanted[count - 1] != wanted.front() + count - 1) count /= 2;
    stretches.push_back({wanted.front(), count});
    wanted = wanted.drop_front(count);
  }
  return stretches;
}

/// False, with no store emitted, if the elements lie too far apart.
bool store_elements(WideBuilder& b, const Elements& elements, const std::map<std::int64_t, Source>& written,
                    Value* mask, const AAMDNodes& aliasing) {
  const auto wanted = to_vector(make_first_range(written));
  SmallVector<Stretch> stretches = solid_runs(wanted, elements.per_register());
  // Rewriting the gaps takes a load beside each store.
  if (const auto whole = whole_registers(wanted, elements);
      mask || (elements.may_overrun() && 2 * whole.size() <= stretches.size()))
    stretches = whole;
  if (stretches.size() * least_lanes > wanted.size()) return false;
  for (const auto [start, count] : stretches) {
    SmallVector<Source, 64> sources(count);
    SmallVector<int, 64> lanes(count, static_cast<int>(b.lanes.width));
    for (auto at = written.lower_bound(start); at != written.end() && at->first < start + count; ++at) {
      sources[at->first - start] = at->second;
      lanes[at->first - start] = at->second.index;
    }
    const bool is_solid = !mask && all_of(sources, [](const Source& source) { return source.vector; });
    Value* address = elements.address_of(start);
    Value* old = PoisonValue::get(elements.type(count));
    // Volatile, or LLVM would make a masked store of this. Untagged, since it may reach into other arrays.
    if (!is_solid) old = b.CreateAlignedLoad(old->getType(), address, Align(1), true);
    Value* fresh = assemble(b, old, sources);
    if (mask)
      fresh = b.CreateSelect(b.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lanes),
                             fresh, old);
    StoreInst* store = b.CreateAlignedStore(fresh, address, Align(1));
    if (is_solid) store->setAAMetadata(aliasing);
  }
  return true;
}

}  // namespace

Value* load_pattern(WideBuilder& b, LoadInst& load, const Row& row) {
  const std::optional<LanePattern> pattern = certain_pattern(load, b.shapes);
  if (!pattern || row.may_be_empty || (row.mask && !allows_idle_lanes(load, *pattern))) return nullptr;
  const Elements elements(b, load, *pattern, row);
  auto wanted = elements.of_lanes;
  sort(wanted);
  wanted.erase(unique(wanted), wanted.end());
  SmallVector<Stretch> stretches = cover(wanted, elements.per_register());
  if (const auto whole = whole_registers(wanted, elements);
      elements.may_overrun() && whole.size() <= stretches.size() && stretches.size() < wanted.size())
    stretches = whole;
  if (b.target.quick_gathers && stretches.size() * least_lanes > b.lanes.width) return nullptr;
  SmallVector<Source, 64> sources(b.lanes.width);
  for (const auto [start, count] : stretches) {
    LoadInst* part = b.CreateAlignedLoad(elements.type(count), elements.address_of(start), Align(1));
    part->setAAMetadata(load.getAAMetadata());
    for (auto [source, element] : zip(sources, elements.of_lanes))
      if (element >= start && element < start + count) source = {part, static_cast<int>(element - start)};
  }
  return assemble(b, PoisonValue::get(b.wide_type(load.getType())), sources);
}

bool PatternStores::take(Instruction& instruction) {
  if (!instruction.mayReadOrWriteMemory() && !instruction.isTerminator()) return false;
  auto* store = dyn_cast<StoreInst>(&instruction);
  auto pattern = store ? certain_pattern(*store, b_.shapes) : std::nullopt;
  if (pattern && !suits(*store, *pattern)) pattern.reset();
  const LinearAddress address = pattern ? LinearAddress::of(store->getPointerOperand(),
                                                            store->getDataLayout(), b_.shapes.small_memory())
                                        : LinearAddress{};
  const auto admits = [&](const Group& group) {
    const StoreInst& first = *group.stores.front().first;
    return pattern && group.address.parallels(address) && first.getAAMetadata() == store->getAAMetadata() &&
           getLoadStoreType(&first) == getLoadStoreType(store) &&
           (address.offset - group.address.offset) % static_cast<std::int64_t>(accessed_bytes(first)) == 0;
  };
  std::erase_if(groups_, [&](const Group& group) {
    const bool waits = admits(group) || (!instruction.isAtomic() && !instruction.isVolatile() &&
                                         AliasClasses::apart(instruction, *group.stores.front().first));
    if (!waits) emit(group);
    return !waits;
  });
  if (!pattern) return false;
  const auto found = find_if(groups_, admits);
  Group& group = found != groups_.end() ? *found : groups_.emplace_back(address, *pattern);
  group.stores.emplace_back(store, address.offset - group.address.offset);
  return true;
}

bool PatternStores::suits(const StoreInst& store, const LanePattern& pattern) const {
  // The transposition of several rows is cheaper.
  if (b_.lanes.rows > 1 && is_dense(store, b_.shapes, 1)) return false;
  return mask_.is_full() || (b_.lanes.rows == 1 && allows_idle_lanes(store, pattern));
}

bool PatternStores::emit_row(const Group& group, const Row& row) {
  StoreInst& first = *group.stores.front().first;
  const Elements elements(b_, first, group.pattern, row);
  std::map<std::int64_t, Source> written;
  for (const auto& [store, distance] : group.stores) {
    Value* values = b_.wide(store->getValueOperand(), row.index);
    const std::int64_t shift = distance / static_cast<std::int64_t>(accessed_bytes(first));
    for (const auto [lane, element] : enumerate(elements.of_lanes))
      written[element + shift] = {values, static_cast<int>(lane)};
  }
  // Of the lanes that share an element, the last may be off.
  if (row.mask && written.size() < group.stores.size() * b_.lanes.width) return false;
  return store_elements(b_, elements, written, row.mask, first.getAAMetadata());
}

void PatternStores::emit(const Group& group) {
  b_.SetCurrentDebugLocation(group.stores.front().first->getDebugLoc());
  // All rows have the same pattern, so only the first can fail.
  const auto emits = [&](unsigned row) {
    return emit_row(group, {.index = row, .mask = mask_.is_full() ? nullptr : mask_.rows[row]});
  };
  if (all_of(seq(b_.lanes.rows), emits)) return;
  for (StoreInst* store : make_first_range(group.stores)) {
    b_.SetCurrentDebugLocation(store->getDebugLoc());
    widen(b_, *store, mask_);
  }
}

}  // namespace kl::cpu
