#include "cpu-backend/compiler/vectoriser/combine_accesses.h"

#include <llvm/IR/IRBuilder.h>

#include "cpu-backend/compiler/analysis/addresses.h"
#include "cpu-backend/compiler/ir/access_hints.h"
#include "cpu-backend/compiler/ir/alias_classes.h"
#include "cpu-backend/compiler/ir/work_item.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::int64_t record_bytes = 16;

struct Member {
  Instruction* access = nullptr;
  std::int64_t offset = 0;
  std::int64_t size = 0;
  std::int64_t end() const { return offset + size; }
};

/// Loads, or stores, at constant distances from each other, with nothing between them that they depend on.
struct Group {
  LinearAddress address;
  SmallVector<Member> members;
  SmallVector<Member> written;  ///< by the stores that later loads would have to pass
  bool open = true;

  Instruction& first() const { return *members.front().access; }
};

/// The bytes [start, start + size), seen as words.
class Piece {
public:
  Piece(ArrayRef<Member> members, std::int64_t start, std::int64_t size)
      : members_(members), start_(start), b_(members.front().access->getContext()) {
    const bool wide = any_of(members, [](const Member& member) { return member.size == 8; });
    word_ = size <= 8 ? size : wide && size == record_bytes ? 8 : 4;
    words_ = size / word_;
  }

  bool fits() const {
    return all_of(members_, [&](const Member& m) { return (m.offset - start_) % word_ + m.size <= word_; });
  }

  void combine() {
    const bool loads = isa<LoadInst>(members_.front().access);
    const auto earlier = [](const Member& a, const Member& b) { return a.access->comesBefore(b.access); };
    const Member& anchor = loads ? *min_element(members_, earlier) : *max_element(members_, earlier);
    b_.SetInsertPoint(anchor.access);
    Value* address = accessed_address(*anchor.access);
    if (anchor.offset != start_)
      address = b_.CreateInBoundsPtrAdd(address, b_.getInt64(start_ - anchor.offset));
    Instruction* joined = loads ? load(address) : store(address);
    joined->setAAMetadata(anchor.access->getAAMetadata());
    for (const Member& member : members_) {
      if (prefetch_hint.is_on(*member.access))
        prefetch_hint.put_on(*joined, prefetch_hint.number_on(*member.access));
      member.access->eraseFromParent();
    }
  }

private:
  Type* word_type() { return b_.getIntNTy(8 * word_); }
  Type* type() { return words_ == 1 ? word_type() : FixedVectorType::get(word_type(), words_); }
  unsigned word_of(const Member& member) const { return (member.offset - start_) / word_; }
  unsigned shift_of(const Member& member) const { return (member.offset - start_) % word_ * 8; }

  Instruction* load(Value* address) {
    Instruction* joined = b_.CreateAlignedLoad(type(), address, Align(1));
    for (const Member& member : members_) {
      Value* bits = words_ == 1 ? joined : b_.CreateExtractElement(joined, word_of(member));
      if (shift_of(member)) bits = b_.CreateLShr(bits, shift_of(member));
      member.access->replaceAllUsesWith(
          b_.CreateBitCast(b_.CreateTrunc(bits, b_.getIntNTy(8 * member.size)), member.access->getType()));
    }
    return joined;
  }

  Instruction* store(Value* address) {
    SmallVector<Value*> words(words_);
    for (const Member& member : members_) {
      Value* value = member.access->getOperand(0);
      // An undefined field must not spoil the others in its word.
      if (member.size < word_) value = b_.CreateFreeze(value);
      Value* bits = b_.CreateZExt(b_.CreateBitCast(value, b_.getIntNTy(8 * member.size)), word_type());
      if (shift_of(member)) bits = b_.CreateShl(bits, shift_of(member));
      Value*& word = words[word_of(member)];
      word = word ? b_.CreateOr(word, bits) : bits;
    }
    Value* joined = words_ == 1 ? words.front() : PoisonValue::get(type());
    for (unsigned i = 0; words_ > 1 && i < words_; ++i) joined = b_.CreateInsertElement(joined, words[i], i);
    return b_.CreateAlignedStore(joined, address, Align(1));
  }

  ArrayRef<Member> members_;
  std::int64_t start_;
  std::int64_t word_;
  unsigned words_;
  IRBuilder<> b_;
};

/// Combines a run from the start of `members`, and gives its length. A load may take in the gaps between
/// members, and the rest of an aligned record, since those share a page with bytes that are read anyway.
unsigned combine_run(ArrayRef<Member> members, bool aligned, std::int64_t most_bytes) {
  const Member& first = members.front();
  const bool loads = isa<LoadInst>(first.access);
  for (const std::int64_t size : {16, 12, 8, 4, 2}) {
    if (size > most_bytes || size <= first.size) continue;
    const auto run = members.take_while([&](const Member& m) { return m.end() <= first.offset + size; });
    const auto touches = [](const Member& a, const Member& b) { return a.end() == b.offset; };
    const bool solid = run.back().end() == first.offset + size &&
                       std::equal(run.begin(), run.end() - 1, run.begin() + 1, touches);
    const bool readable =
        members.back().end() >= first.offset + size || (aligned && first.offset % size == 0);
    const bool needed = run.back().end() > first.offset + size / 2;
    if (run.size() < 2 || !(loads && isPowerOf2_64(size) ? readable && needed : solid)) continue;
    if (Piece piece(run, first.offset, size); piece.fits()) {
      piece.combine();
      return run.size();
    }
  }
  return 1;
}

/// Whether `members` are the three fields of records that lie side by side, as pixels or points do.
bool are_dense_triples(ArrayRef<Member> members, const Shapes& shapes) {
  const Member& first = members.front();
  const auto follows = [&](const Member& a, const Member& b) {
    return a.end() == b.offset && b.size == a.size;
  };
  return members.size() == 3 && follows(first, members[1]) && follows(members[1], members[2]) &&
         shapes.stride(accessed_address(*first.access)).is(3 * first.size);
}

void join_triple(ArrayRef<Member> stores) {
  const auto earlier = [](const Member& a, const Member& b) { return a.access->comesBefore(b.access); };
  IRBuilder<> b(max_element(stores, earlier)->access);
  Type* field = b.getIntNTy(8 * stores.front().size);
  Value* record = PoisonValue::get(FixedVectorType::get(field, stores.size()));
  for (const auto [index, store] : enumerate(stores))
    record = b.CreateInsertElement(record, b.CreateBitCast(store.access->getOperand(0), field), index);
  const Instruction& first = *stores.front().access;
  b.CreateAlignedStore(record, accessed_address(first), Align(1))->setAAMetadata(first.getAAMetadata());
  for (const Member& store : stores) store.access->eraseFromParent();
}

/// Whether `members` start with three neighbouring bytes that are loaded, and have no fourth.
bool are_three_bytes(ArrayRef<Member> members) {
  const auto is_byte = [&](unsigned i) {
    return members[i].size == 1 && members[i].offset == members.front().offset + i;
  };
  return members.size() >= 3 && isa<LoadInst>(members.front().access) && all_of(seq(3U), is_byte) &&
         members.back().end() == members[2].end();
}

/// The word that starts at the even address at or before them reaches no other page.
void join_three_bytes(ArrayRef<Member> loads) {
  const auto earlier = [](const Member& a, const Member& b) { return a.access->comesBefore(b.access); };
  const Member& anchor = *min_element(loads, earlier);
  IRBuilder<> b(anchor.access);
  Value* address = accessed_address(*anchor.access);
  LinearAddress sum = LinearAddress::of(address, anchor.access->getDataLayout(), /*small_memory=*/true);
  const std::int64_t to_first = loads.front().offset - anchor.offset;
  sum.offset += to_first;
  Value* base = b.CreatePtrToInt(const_cast<Value*>(sum.base), b.getInt32Ty());
  Value* skew = b.CreateAnd(b.CreateAdd(sum.emit_low_word(b), base), 1);
  Value* distance = b.CreateSExt(b.CreateSub(b.getInt32(Lo_32(to_first)), skew), b.getInt64Ty());
  LoadInst* word = b.CreateAlignedLoad(b.getInt32Ty(), b.CreatePtrAdd(address, distance), Align(1));
  word->setAAMetadata(anchor.access->getAAMetadata());
  Value* bits = b.CreateLShr(word, b.CreateShl(skew, 3));
  for (const Member& load : loads)
    load.access->replaceAllUsesWith(
        b.CreateTrunc(b.CreateLShr(bits, 8 * (load.offset - loads.front().offset)), b.getInt8Ty()));
  for (const Member& load : loads) load.access->eraseFromParent();
}

class Collector {
public:
  Collector(const Shapes& shapes, bool small_memory) : shapes_(shapes), small_memory_(small_memory) {}

  std::vector<Group> collect(BasicBlock& block) {
    std::vector<Group> groups;
    for (Instruction& instruction : block) {
      if (!instruction.mayReadOrWriteMemory()) continue;
      Group* own = is_candidate(instruction) ? &join(groups, instruction) : nullptr;
      for (Group& group : groups)
        if (group.open && &group != own &&
            (instruction.mayWriteToMemory() || group.first().mayWriteToMemory()) &&
            !AliasClasses::apart(instruction, group.first()) && !passes(group, own))
          group.open = false;
    }
    return groups;
  }

private:
  bool is_candidate(const Instruction& access) const {
    if (!isa<LoadInst, StoreInst>(access) || runs_for_each_item(access)) return false;
    const Type* type = getLoadStoreType(&access);
    const unsigned bits = type->getScalarSizeInBits();
    if (type->isVectorTy() || bits < 8 || bits > 64 || !isPowerOf2_32(bits)) return false;
    const Value* address = accessed_address(access);
    const auto step = likely_step(address, shapes_);
    return !step || (*step != 0 && std::abs(*step) != bits / 8);
  }

  Group& join(std::vector<Group>& groups, Instruction& access) const {
    const DataLayout& layout = access.getDataLayout();
    const LinearAddress address = LinearAddress::of(accessed_address(access), layout, small_memory_);
    const Member member{&access, address.offset,
                        static_cast<std::int64_t>(layout.getTypeStoreSize(getLoadStoreType(&access)))};
    const auto found = find_if(groups, [&](const Group& group) {
      return group.open && group.first().getOpcode() == access.getOpcode() &&
             group.address.parallels(address) && !AliasClasses::apart(access, group.first()) &&
             !overlaps(isa<StoreInst>(access) ? group.members : group.written, member);
    });
    Group& group = found != groups.end() ? *found : groups.emplace_back(address);
    group.members.push_back(member);
    return group;
  }

  static bool overlaps(ArrayRef<Member> members, const Member& other) {
    return any_of(members, [&](const Member& m) { return m.offset < other.end() && other.offset < m.end(); });
  }

  /// Whether the group can grow beyond the newest member of `other`, since they touch different bytes of a
  /// record.
  static bool passes(Group& group, Group* other) {
    if (!other || other->first().getOpcode() == group.first().getOpcode() ||
        !group.address.parallels(other->address))
      return false;
    if (isa<LoadInst>(group.first())) {
      group.written.push_back(other->members.back());
      return true;
    }
    if (overlaps(group.members, other->members.back())) return false;
    // These stores may now move down past the place that later loads move up to.
    append_range(other->written, group.members);
    return true;
  }

  const Shapes& shapes_;
  bool small_memory_;
};

}  // namespace

bool combine_accesses(Function& function, const Shapes& shapes, const Specialisation& facts) {
  std::vector<Group> groups;
  for (BasicBlock& block : function)
    append_range(groups, Collector(shapes, facts.small_memory).collect(block));
  bool changed = false;
  for (Group& group : groups) {
    std::ranges::stable_sort(group.members, {}, &Member::offset);
    // A load from records of three is a few vectors and a shuffle as it is.
    const auto is_third = [&](const Member& m) {
      return shapes.stride(accessed_address(*m.access)).is(3 * m.size);
    };
    if (isa<LoadInst>(group.first()) && all_of(group.members, is_third)) continue;
    if (are_dense_triples(group.members, shapes)) {
      join_triple(group.members);
      continue;
    }
    const bool is_scattered = shapes.stride(accessed_address(group.first())).is_varying();
    const bool aligned =
        facts.aligned_memory && isa<Argument>(group.address.base) &&
        all_of(group.address.terms, [](const auto& term) { return term.second % record_bytes == 0; });
    // Where the lanes' windows overlap, pieces as long as their step are whole vectors.
    const std::int64_t step = likely_step(accessed_address(group.first()), shapes).value_or(0);
    const std::int64_t most_bytes =
        step > 0 && step < record_bytes && isPowerOf2_64(step) ? step : record_bytes;
    for (ArrayRef<Member> rest = group.members; !rest.empty();) {
      if (are_three_bytes(rest) && shapes.stride(group.address.base).is_uniform() && is_scattered) {
        join_three_bytes(rest);
        changed = true;
        break;
      }
      const unsigned length = combine_run(rest, aligned, most_bytes);
      changed |= length > 1;
      rest = rest.drop_front(length);
    }
  }
  return changed;
}

}  // namespace kl::cpu
