// Ids and sizes, barriers, and the operations of work-groups and sub-groups.

#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;

const std::map<std::uint32_t, const char*> sizes_by_dimension{
    {BuiltInGlobalInvocationId, "get_global_id"}, {BuiltInGlobalSize, "get_global_size"},
    {BuiltInGlobalOffset, "get_global_offset"},   {BuiltInLocalInvocationId, "get_local_id"},
    {BuiltInWorkgroupSize, "get_local_size"},     {BuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size"},
    {BuiltInWorkgroupId, "get_group_id"},         {BuiltInNumWorkgroups, "get_num_groups"}};

const std::map<std::uint32_t, const char*> linear_ids{{BuiltInGlobalLinearId, "get_global_linear_id"},
                                                      {BuiltInLocalInvocationIndex, "get_local_linear_id"}};

const std::map<std::uint32_t, const char*> words{
    {BuiltInWorkDim, "get_work_dim"},
    {BuiltInSubgroupSize, "get_sub_group_size"},
    {BuiltInSubgroupMaxSize, "get_max_sub_group_size"},
    {BuiltInNumSubgroups, "get_num_sub_groups"},
    {BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
    {BuiltInSubgroupId, "get_sub_group_id"},
    {BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id"}};

const std::map<std::uint32_t, const char*> masks{{BuiltInSubgroupEqMask, "get_sub_group_eq_mask"},
                                                 {BuiltInSubgroupGeMask, "get_sub_group_ge_mask"},
                                                 {BuiltInSubgroupGtMask, "get_sub_group_gt_mask"},
                                                 {BuiltInSubgroupLeMask, "get_sub_group_le_mask"},
                                                 {BuiltInSubgroupLtMask, "get_sub_group_lt_mask"}};

/// The operations whose operands after the scope are those of a built-in function.
const std::map<Op, const char*> exchanges{{OpGroupAll, "all"},
                                          {OpGroupAny, "any"},
                                          {OpGroupNonUniformElect, "elect"},
                                          {OpGroupNonUniformAll, "all"},
                                          {OpGroupNonUniformAny, "any"},
                                          {OpGroupNonUniformAllEqual, "all_equal"},
                                          {OpGroupNonUniformBroadcast, "broadcast"},
                                          {OpGroupNonUniformBroadcastFirst, "broadcast_first"},
                                          {OpGroupNonUniformBallot, "ballot"},
                                          {OpGroupNonUniformInverseBallot, "inverse_ballot"},
                                          {OpGroupNonUniformBallotBitExtract, "ballot_bit_extract"},
                                          {OpGroupNonUniformBallotFindLSB, "ballot_find_lsb"},
                                          {OpGroupNonUniformBallotFindMSB, "ballot_find_msb"},
                                          {OpGroupNonUniformShuffle, "shuffle"},
                                          {OpGroupNonUniformShuffleXor, "shuffle_xor"},
                                          {OpGroupNonUniformShuffleUp, "shuffle_up"},
                                          {OpGroupNonUniformShuffleDown, "shuffle_down"},
                                          {OpGroupNonUniformRotateKHR, "rotate"}};

/// A leading `u` is for unsigned integers.
const std::map<Op, llvm::StringRef> combiners{{OpGroupIAdd, "add"},
                                              {OpGroupFAdd, "add"},
                                              {OpGroupSMin, "min"},
                                              {OpGroupUMin, "umin"},
                                              {OpGroupFMin, "min"},
                                              {OpGroupSMax, "max"},
                                              {OpGroupUMax, "umax"},
                                              {OpGroupFMax, "max"},
                                              {OpGroupNonUniformIAdd, "add"},
                                              {OpGroupNonUniformFAdd, "add"},
                                              {OpGroupNonUniformSMin, "min"},
                                              {OpGroupNonUniformUMin, "umin"},
                                              {OpGroupNonUniformFMin, "min"},
                                              {OpGroupNonUniformSMax, "max"},
                                              {OpGroupNonUniformUMax, "umax"},
                                              {OpGroupNonUniformFMax, "max"},
                                              {OpGroupNonUniformIMul, "mul"},
                                              {OpGroupNonUniformFMul, "mul"},
                                              {OpGroupNonUniformBitwiseAnd, "and"},
                                              {OpGroupNonUniformLogicalAnd, "logical_and"},
                                              {OpGroupNonUniformBitwiseOr, "or"},
                                              {OpGroupNonUniformLogicalOr, "logical_or"},
                                              {OpGroupNonUniformBitwiseXor, "xor"},
                                              {OpGroupNonUniformLogicalXor, "logical_xor"}};

const std::map<Op, const char*> intel_shuffles{{OpSubgroupShuffleINTEL, "shuffle"},
                                               {OpSubgroupShuffleXorINTEL, "shuffle_xor"},
                                               {OpSubgroupShuffleUpINTEL, "shuffle_up"},
                                               {OpSubgroupShuffleDownINTEL, "shuffle_down"}};

class GroupOperation {
public:
  GroupOperation(Reader& reader, const Instruction& it) : reader_(reader), b_(reader.b), it_(it) {}

  Value* translate() {
    if (const auto found = exchanges.find(it_.op); found != exchanges.end()) {
      const bool is_clustered = it_.op == OpGroupNonUniformRotateKHR && it_.operands.size() > 3;
      return call(prefix() + (is_clustered ? "clustered_" : "") + found->second, 1, true);
    }
    if (const auto found = combiners.find(it_.op); found != combiners.end()) {
      llvm::StringRef name = found->second;
      const bool is_unsigned = name.consume_front("u");
      return call(prefix() + scan_name("reduce", "scan_inclusive", "scan_exclusive") + "_" + name.str(), 2,
                  is_unsigned);
    }
    if (const auto found = intel_shuffles.find(it_.op); found != intel_shuffles.end()) {
      const bool spans = it_.op == OpSubgroupShuffleUpINTEL || it_.op == OpSubgroupShuffleDownINTEL;
      return call(std::string("intel_sub_group_") + found->second, 0, true, spans ? 2 : 1);
    }
    switch (it_.op) {
      case OpControlBarrier:
        return reader_.call(is_sub_group() ? "sub_group_barrier" : "barrier", b_.getVoidTy(),
                            {b_.getInt32(3)}, "j");
      case OpGroupWaitEvents:
        return reader_.call("barrier", b_.getVoidTy(), {b_.getInt32(3)}, "j");
      case OpGroupAsyncCopy:
        return copy();
      case OpGroupBroadcast:
        return is_sub_group() ? call("sub_group_broadcast", 1, true) : work_group_broadcast();
      case OpGroupNonUniformBallotBitCount:
        return call("sub_group_ballot_" + scan_name("bit_count", "inclusive_scan", "exclusive_scan"), 2,
                    true);
      case OpSubgroupBlockReadINTEL:
        reader_.pointee(it_[0]);
        return reader_.call("intel_sub_group_block_read", block(type()), reader_.values_of(it_.operands));
      case OpSubgroupBlockWriteINTEL:
        reader_.pointee(it_[0]);
        block(operand(1)->getType());
        return reader_.call("intel_sub_group_block_write", b_.getVoidTy(), reader_.values_of(it_.operands));
      case OpSubgroupImageBlockReadINTEL:
        return call_on_image(reader_, "intel_sub_group_block_read", block(type()), it_[0], {coordinate()});
      case OpSubgroupImageBlockWriteINTEL:
        block(operand(2)->getType());
        return call_on_image(reader_, "intel_sub_group_block_write", b_.getVoidTy(), it_[0],
                             {coordinate(), operand(2)});
      default:
        return nullptr;
    }
  }

private:
  Type* type() const { return reader_.type(it_.type); }
  Value* operand(std::size_t index) { return reader_.value(it_[index]); }
  bool is_sub_group() const { return reader_.number(it_[0]) == ScopeSubgroup; }
  std::string prefix() const { return is_sub_group() ? "sub_group_" : "work_group_"; }

  std::string scan_name(const char* whole, const char* inclusive, const char* exclusive) const {
    return it_[1] == GroupOperationInclusiveScan   ? inclusive
           : it_[1] == GroupOperationExclusiveScan ? exclusive
                                                   : whole;
  }

  static Type* block(Type* type) {
    require(type->isIntOrIntVectorTy(32), "the device's block accesses move only 32-bit words");
    return type;
  }

  Value* coordinate() {
    require(operand(1)->getType() == llvm::FixedVectorType::get(b_.getInt32Ty(), 2),
            "a block's place is not two words");
    return operand(1);
  }

  Value* as_index(Value* value, Type* type) {
    require(value->getType()->isIntegerTy(), "an id or a count is no integer");
    return b_.CreateZExtOrTrunc(value, type);
  }

  /// The operands from `first` are `data` values, and then lanes or counts. OpenCL C has words for Booleans.
  Value* call(const std::string& name, std::size_t first, bool is_unsigned, std::size_t data = 1) {
    llvm::SmallVector<Value*> args = reader_.values_of(it_.from(first));
    for (const auto [index, arg] : llvm::enumerate(args)) {
      require(is_numeric(arg->getType()), "a group operation is not on numbers");
      if (index >= data || arg->getType()->isIntegerTy(1)) arg = as_index(arg, b_.getInt32Ty());
      if (index > 0 && index < data)
        require(arg->getType() == args.front()->getType(), "a shuffle's two values differ in type");
    }
    const bool gives_ballot = it_.op == OpGroupNonUniformBallot;
    require(gives_ballot ? type() == llvm::FixedVectorType::get(b_.getInt32Ty(), 4) : is_numeric(type()),
            "a group operation has the wrong result");
    const std::string first_type = args.empty() ? "" : mangled(args.front()->getType(), is_unsigned);
    if (!type()->isIntegerTy(1)) return reader_.call(name, type(), args, first_type);
    return b_.CreateIsNotNull(reader_.call(name, b_.getInt32Ty(), args, first_type));
  }

  Value* work_group_broadcast() {
    llvm::SmallVector<Value*> args{operand(1)};
    require(args.front()->getType() == type() && (type()->isIntegerTy() || type()->isFloatingPointTy()),
            "a work-group broadcasts only scalars");
    Value* id = operand(2);
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(id->getType());
    for (unsigned d = 0; d < (vector ? vector->getNumElements() : 1); ++d)
      args.push_back(as_index(vector ? b_.CreateExtractElement(id, d) : id, b_.getInt64Ty()));
    return reader_.call("work_group_broadcast", type(), args);
  }

  Value* copy() {
    Type* element = reader_.pointee(it_[1]);
    require(element == reader_.pointee(it_[2]) && is_numeric(element),
            "an asynchronous copy is not of numbers");
    const std::array args{operand(1), operand(2), as_index(operand(3), b_.getInt64Ty()),
                          as_index(operand(4), b_.getInt64Ty())};
    require(type()->isTargetExtTy(), "an asynchronous copy gives no event");
    return reader_.call("async_work_group_strided_copy", type(), args, mangled(element, false));
  }

  Reader& reader_;
  llvm::IRBuilder<>& b_;
  const Instruction& it_;
};

Value* built_in_value(Reader& reader, std::uint32_t built_in) {
  llvm::IRBuilder<>& b = reader.b;
  if (sizes_by_dimension.contains(built_in)) {
    Value* sizes = llvm::PoisonValue::get(llvm::FixedVectorType::get(b.getInt64Ty(), 3));
    for (unsigned d = 0; d < 3; ++d)
      sizes = b.CreateInsertElement(
          sizes, reader.call(sizes_by_dimension.at(built_in), b.getInt64Ty(), {b.getInt32(d)}, "j"), d);
    return sizes;
  }
  if (linear_ids.contains(built_in)) return reader.call(linear_ids.at(built_in), b.getInt64Ty(), {});
  if (words.contains(built_in)) return reader.call(words.at(built_in), b.getInt32Ty(), {});
  require(masks.contains(built_in), "a built-in variable is none of OpenCL's");
  return reader.call(masks.at(built_in), llvm::FixedVectorType::get(b.getInt32Ty(), 4), {});
}

}  // namespace

Value* read_built_in_variable(Reader& reader, const Instruction& variable, std::uint32_t built_in) {
  Type* type = reader.pointee(variable.result);
  Value* value = built_in_value(reader, built_in);
  require(type->isIntOrIntVectorTy() &&
              llvm::CmpInst::makeCmpResultType(type) == llvm::CmpInst::makeCmpResultType(value->getType()),
          "a built-in variable has the wrong type");
  llvm::BasicBlock& start = reader.b.GetInsertBlock()->getParent()->front();
  Value* place = llvm::IRBuilder<>(&start, start.begin()).CreateAlloca(type);
  reader.b.CreateStore(reader.b.CreateZExtOrTrunc(value, type), place);
  return reader.b.CreateAddrSpaceCast(place, reader.type(variable.type));
}

Value* translate_group(Reader& reader, const Instruction& instruction) {
  return GroupOperation(reader, instruction).translate();
}

}  // namespace kl::cpu::spirv
