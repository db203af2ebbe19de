// Variables, addresses, accesses and atomics.

#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::AtomicOrdering;
using llvm::Type;
using llvm::Value;
using Update = llvm::AtomicRMWInst;

const std::map<Op, Update::BinOp> updates{
    {OpAtomicExchange, Update::Xchg}, {OpAtomicIIncrement, Update::Add}, {OpAtomicIDecrement, Update::Sub},
    {OpAtomicIAdd, Update::Add},      {OpAtomicISub, Update::Sub},       {OpAtomicSMin, Update::Min},
    {OpAtomicUMin, Update::UMin},     {OpAtomicSMax, Update::Max},       {OpAtomicUMax, Update::UMax},
    {OpAtomicAnd, Update::And},       {OpAtomicOr, Update::Or},          {OpAtomicXor, Update::Xor},
    {OpAtomicFAddEXT, Update::FAdd},  {OpAtomicFMinEXT, Update::FMin},   {OpAtomicFMaxEXT, Update::FMax}};

class Access {
public:
  Access(Reader& reader, const Instruction& it)
      : reader_(reader), b_(reader.b), layout_(reader.target.getDataLayout()), it_(it) {}

  Value* translate() {
    switch (it_.op) {
      case OpVariable:
        return variable();
      case OpLoad:
        return b_.CreateAlignedLoad(sized(type()), pointer(0), alignment(1), is_volatile(1));
      case OpStore:
        sized(operand(1)->getType());
        return b_.CreateAlignedStore(operand(1), pointer(0), alignment(2), is_volatile(2));
      case OpCopyMemory:
        return copy(size_at(0), 2);
      case OpCopyMemorySized:
        return copy(operand(2), 3);
      case OpAccessChain:
      case OpInBoundsAccessChain:
      case OpPtrAccessChain:
      case OpInBoundsPtrAccessChain:
        return address();
      case OpSizeOf:
        return b_.CreateZExtOrTrunc(size_at(0), integer(type()));
      case OpPtrDiff:
        return b_.CreateSExtOrTrunc(b_.CreatePtrDiff(sized(reader_.pointee(it_[0])), pointer(0), pointer(1)),
                                    integer(type()));
      case OpGenericCastToPtrExplicit:
        return explicit_cast();
      case OpGenericPtrMemSemantics:
        return b_.getInt32(MemorySemanticsWorkgroupMemoryMask | MemorySemanticsCrossWorkgroupMemoryMask);
      case OpMemoryBarrier:
        return fence();
      default:
        return atomic();
    }
  }

private:
  Type* type() const { return reader_.type(it_.type); }
  Value* operand(std::size_t index) { return reader_.value(it_[index]); }

  Value* pointer(std::size_t index) {
    reader_.pointee(it_[index]);
    return operand(index);
  }

  static Type* sized(Type* type) {
    require(type->isSized(), "a value in memory has no size");
    return type;
  }

  static Type* integer(Type* type) {
    require(type->isIntegerTy(), "a size or an index is no integer");
    return type;
  }

  static Value* scalar(Value* value) {
    require(value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy(),
            "an atomic operation is not on a number");
    return value;
  }

  Value* size_at(std::size_t index) {
    return b_.getInt64(layout_.getTypeAllocSize(sized(reader_.pointee(it_[index]))));
  }

  // `at` is the place of the optional mask of memory operands.
  bool has(std::size_t at, MemoryAccessMask bit) const {
    return at < it_.operands.size() && (it_[at] & bit) != 0;
  }
  bool is_volatile(std::size_t at) const { return has(at, MemoryAccessVolatileMask); }

  /// Older translators write an alignment of 0 where they know none.
  bool states_alignment(std::size_t at) const { return has(at, MemoryAccessAlignedMask) && it_[at + 1] != 0; }

  llvm::Align alignment(std::size_t at) const {
    if (!states_alignment(at))
      return reader_.has_packed_structs ? llvm::Align()
                                        : layout_.getABITypeAlign(sized(reader_.pointee(it_[0])));
    require(llvm::isPowerOf2_32(it_[at + 1]), "an alignment is no power of two");
    return llvm::Align(it_[at + 1]);
  }

  Value* variable() {
    llvm::AllocaInst* made = b_.CreateAlloca(sized(reader_.pointee(it_.result)));
    made->setAlignment(variable_alignment(reader_, it_));
    if (it_.operands.size() > 1) b_.CreateStore(operand(1), made);
    return made;
  }

  Value* copy(Value* bytes, std::size_t at) {
    integer(bytes->getType());
    // A second mask, if there is one, is the source's.
    const std::size_t source_at = at + 1 + has(at, MemoryAccessAlignedMask);
    const bool has_second = source_at < it_.operands.size();
    const llvm::Align to = states_alignment(at) ? alignment(at) : llvm::Align();
    return b_.CreateMemCpy(pointer(0), to, pointer(1), has_second ? llvm::Align() : to, bytes,
                           is_volatile(at) || is_volatile(source_at));
  }

  Value* address() {
    llvm::SmallVector<Value*> indices = reader_.values_of(it_.from(1));
    if (it_.op == OpAccessChain || it_.op == OpInBoundsAccessChain)
      indices.insert(indices.begin(), b_.getInt32(0));
    Type* root = sized(reader_.pointee(it_[0]));
    Type* part = llvm::ArrayType::get(root, 0);
    for (Value*& index : indices) {
      integer(index->getType());
      if (part->isStructTy()) index = b_.CreateZExtOrTrunc(index, b_.getInt32Ty());
      part = llvm::GetElementPtrInst::getTypeAtIndex(part, index);
      require(part, "an index leads nowhere");
    }
    const bool in_bounds = it_.op == OpInBoundsAccessChain || it_.op == OpInBoundsPtrAccessChain;
    return b_.CreateGEP(root, pointer(0), indices, "",
                        in_bounds ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none());
  }

  Value* explicit_cast() {
    require(type()->isPointerTy(), "a cast gives no pointer");
    const char* name = it_[1] == StorageClassCrossWorkgroup ? "__to_global"
                       : it_[1] == StorageClassWorkgroup    ? "__to_local"
                                                            : "__to_private";
    return b_.CreateCall(reader_.target.getOrInsertFunction(name, type(), pointer(0)->getType()),
                         {pointer(0)});
  }

  /// As for OpenCL C, any order but the relaxed one is sequential consistency.
  AtomicOrdering ordering(std::size_t at) {
    const std::uint64_t orders = MemorySemanticsAcquireMask | MemorySemanticsReleaseMask |
                                 MemorySemanticsAcquireReleaseMask |
                                 MemorySemanticsSequentiallyConsistentMask;
    const auto* semantics = llvm::dyn_cast<llvm::ConstantInt>(operand(at));
    return semantics && (semantics->getZExtValue() & orders) == 0 ? AtomicOrdering::Monotonic
                                                                  : AtomicOrdering::SequentiallyConsistent;
  }

  Value* fence() {
    const auto* scope = llvm::dyn_cast<llvm::ConstantInt>(operand(0));
    const bool stays_on_thread = scope && scope->getZExtValue() >= ScopeWorkgroup;
    return b_.CreateFence(stays_on_thread ? AtomicOrdering::AcquireRelease
                                          : AtomicOrdering::SequentiallyConsistent);
  }

  Value* store_atomically(Value* value) {
    llvm::StoreInst* store = b_.CreateStore(scalar(value), pointer(0));
    store->setAtomic(ordering(2));
    return store;
  }

  Value* atomic() {
    if (const auto found = updates.find(it_.op); found != updates.end()) {
      Value* value = it_.operands.size() > 3 ? operand(3) : llvm::ConstantInt::get(integer(type()), 1);
      return b_.CreateAtomicRMW(found->second, pointer(0), scalar(value), llvm::MaybeAlign(), ordering(2));
    }
    switch (it_.op) {
      case OpAtomicLoad: {
        llvm::LoadInst* load = b_.CreateLoad(sized(type()), pointer(0));
        load->setAtomic(ordering(2));
        return load;
      }
      case OpAtomicStore:
        return store_atomically(operand(3));
      case OpAtomicFlagClear:
        return store_atomically(b_.getInt32(0));
      case OpAtomicFlagTestAndSet:
        return b_.CreateIsNotNull(
            b_.CreateAtomicRMW(Update::Xchg, pointer(0), b_.getInt32(1), llvm::MaybeAlign(), ordering(2)));
      case OpAtomicCompareExchange:
      case OpAtomicCompareExchangeWeak:
        return b_.CreateExtractValue(b_.CreateAtomicCmpXchg(pointer(0), scalar(operand(5)), operand(4),
                                                            llvm::MaybeAlign(), ordering(2), ordering(2)),
                                     0);
      default:
        return nullptr;
    }
  }

  Reader& reader_;
  llvm::IRBuilder<>& b_;
  const llvm::DataLayout& layout_;
  const Instruction& it_;
};

}  // namespace

Value* translate_memory(Reader& reader, const Instruction& instruction) {
  return Access(reader, instruction).translate();
}

}  // namespace kl::cpu::spirv
