#include "cpu-backend/watch/code/gpu_port.h"

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/watch/code/draft.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr unsigned amd_constant_space = 4;
constexpr std::uint32_t all_lanes = 0xffff'ffff;

class Porter {
public:
  Porter(Function& kernel, const GpuTarget& target)
      : kernel_(kernel),
        is_amd_(target.is_amd),
        warp_(target.warp),
        local_(target.local),
        b_(kernel.getContext()) {}

  void run() {
    kernel_.setCallingConv(is_amd_ ? CallingConv::AMDGPU_KERNEL : CallingConv::PTX_Kernel);
    const std::string size = std::to_string(local_[0] * local_[1] * local_[2]);
    if (is_amd_) kernel_.addFnAttr("amdgpu-flat-work-group-size", size + "," + size);
    for (Argument& argument : kernel_.args())
      if (is_amd_) argument.removeAttr(Attribute::ByVal);
    for (Instruction& instruction : make_early_inc_range(instructions(kernel_))) {
      b_.SetInsertPoint(&instruction);
      auto* call = dyn_cast<CallInst>(&instruction);
      Value* replacement = nullptr;
      if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && is_amd_) {
        replacement =
            b_.CreateAddrSpaceCast(b_.CreateAlloca(variable->getAllocatedType()), variable->getType());
      } else if (call && !isa<IntrinsicInst>(call)) {
        replacement = port(*call);
      } else {
        continue;
      }
      if (!instruction.use_empty()) instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }

private:
  Value* call(const Twine& name, Type* result, ArrayRef<Value*> arguments = {}) {
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    return b_.CreateCall(
        kernel_.getParent()->getOrInsertFunction(name.str(), FunctionType::get(result, types, false)),
        arguments);
  }

  Value* read(const char* on_amd, const char* on_nvidia, unsigned d) {
    const Twine axis("xyz"[d]);
    return b_.CreateZExt(
        is_amd_ ? call(Twine("llvm.amdgcn.") + on_amd + "." + axis, b_.getInt32Ty())
                : call(Twine("llvm.nvvm.read.ptx.sreg.") + on_nvidia + "." + axis, b_.getInt32Ty()),
        b_.getInt64Ty());
  }

  Value* group_count(unsigned d) {
    if (!is_amd_) return read("", "nctaid", d);
    Value* hidden = call("llvm.amdgcn.implicitarg.ptr", b_.getPtrTy(amd_constant_space));
    return b_.CreateZExt(b_.CreateLoad(b_.getInt32Ty(), b_.CreateConstGEP1_32(b_.getInt32Ty(), hidden, d)),
                         b_.getInt64Ty());
  }

  /// Null for any other function.
  Value* along(StringRef name, unsigned d) {
    Value* size = b_.getInt64(local_[d]);
    if (name == "get_local_size" || name == "get_enqueued_local_size") return size;
    if (name == "get_global_offset") return b_.getInt64(0);
    if (name == "get_local_id") return read("workitem.id", "tid", d);
    if (name == "get_group_id") return read("workgroup.id", "ctaid", d);
    if (name == "get_num_groups") return group_count(d);
    if (name == "get_global_size") return b_.CreateMul(group_count(d), size);
    if (name != "get_global_id") return nullptr;
    return b_.CreateAdd(b_.CreateMul(along("get_group_id", d), size), along("get_local_id", d));
  }

  Value* barrier() {
    if (!is_amd_) return call("llvm.nvvm.barrier.cta.sync.aligned.all", b_.getVoidTy(), b_.getInt32(0));
    const SyncScope::ID group = kernel_.getContext().getOrInsertSyncScopeID("workgroup");
    b_.CreateFence(AtomicOrdering::Release, group);
    call("llvm.amdgcn.s.barrier", b_.getVoidTy());
    return b_.CreateFence(AtomicOrdering::Acquire, group);
  }

  Value* linear_id() {
    Value* id = b_.getInt64(0);
    for (const unsigned d : {2, 1, 0})
      id = b_.CreateAdd(b_.CreateMul(id, b_.getInt64(local_[d])), along("get_local_id", d));
    return b_.CreateTrunc(id, b_.getInt32Ty());
  }

  Value* own_lane() { return b_.CreateAnd(linear_id(), warp_ - 1); }

  /// A GPU exchanges 32 bits at a time.
  Value* shuffle(Value* value, Value* lane) {
    const unsigned bits = value->getType()->getScalarSizeInBits();
    Value* whole = b_.CreateZExt(b_.CreateBitCast(value, b_.getIntNTy(bits)), b_.getInt64Ty());
    Value* result = b_.getInt64(0);
    for (unsigned low = 0; low < bits; low += 32) {
      Value* word = b_.CreateTrunc(b_.CreateLShr(whole, low), b_.getInt32Ty());
      word = is_amd_ ? call("llvm.amdgcn.ds.bpermute", b_.getInt32Ty(), {b_.CreateShl(lane, 2), word})
                     : call("llvm.nvvm.shfl.sync.idx.i32", b_.getInt32Ty(),
                            {b_.getInt32(all_lanes), word, lane, b_.getInt32(warp_ - 1)});
      result = b_.CreateOr(b_.CreateShl(b_.CreateZExt(word, b_.getInt64Ty()), low), result);
    }
    return b_.CreateBitCast(b_.CreateTrunc(result, b_.getIntNTy(bits)), value->getType());
  }

  Value* exchange(CallInst& old, SubGroupOperation operation) {
    if (operation == SubGroupOperation::barrier)
      return is_amd_ ? call("llvm.amdgcn.wave.barrier", b_.getVoidTy())
                     : call("llvm.nvvm.bar.warp.sync", b_.getVoidTy(), b_.getInt32(all_lanes));
    Value* value = old.getOperand(0);
    if (operation == SubGroupOperation::shuffle) return shuffle(value, old.getOperand(1));
    if (operation == SubGroupOperation::ballot)
      return b_.CreateZExt(
          is_amd_ ? call("llvm.amdgcn.ballot.i64", b_.getInt64Ty(), value)
                  : call("llvm.nvvm.vote.ballot.sync", b_.getInt32Ty(), {b_.getInt32(all_lanes), value}),
          b_.getInt64Ty());
    const auto combiner = static_cast<Combiner>(cast<ConstantInt>(old.getOperand(1))->getZExtValue());
    const bool scans = operation == SubGroupOperation::scan;
    Value* lane = own_lane();
    for (unsigned distance = 1; distance < warp_; distance *= 2) {
      Value* step = b_.getInt32(distance);
      Value* other = shuffle(value, scans ? b_.CreateSub(lane, step) : b_.CreateXor(lane, step));
      Value* takes_part = scans ? b_.CreateICmpUGE(lane, step) : b_.CreateICmpULT(step, old.getOperand(2));
      value = b_.CreateSelect(takes_part, combine(b_, combiner, other, value), value);
    }
    return value;
  }

  Value* access_image(CallInst& old, bool writes) {
    Value* at = old.getArgOperand(!writes && old.arg_size() == 3 ? 2 : 1);
    Value* index = b_.CreateBitCast(at, at->getType()->getWithNewType(b_.getInt32Ty()));
    if (index->getType()->isVectorTy()) index = b_.CreateAddReduce(index);
    Type* colour = writes ? old.getArgOperand(2)->getType() : old.getType();
    Value* address = b_.CreateGEP(colour, old.getArgOperand(0), index);
    if (writes) return b_.CreateStore(old.getArgOperand(2), address);
    return b_.CreateLoad(colour, address);
  }

  /// `to_global` and the like.
  Value* narrow_pointer(CallInst& old, StringRef name) {
    Value* pointer = old.getOperand(0);
    Value* is_local =
        call(is_amd_ ? "llvm.amdgcn.is.shared" : "llvm.nvvm.isspacep.shared", b_.getInt1Ty(), pointer);
    Value* is_private =
        call(is_amd_ ? "llvm.amdgcn.is.private" : "llvm.nvvm.isspacep.local", b_.getInt1Ty(), pointer);
    Value* fits = StringSwitch<Value*>(name)
                      .Case("__to_local", is_local)
                      .Case("__to_private", is_private)
                      .Default(b_.CreateNot(b_.CreateOr(is_local, is_private)));
    return b_.CreateSelect(fits, b_.CreateAddrSpaceCast(pointer, old.getType()),
                           Constant::getNullValue(old.getType()));
  }

  Value* port(CallInst& old) {
    if (const auto operation = sub_group_operation(old)) return exchange(old, *operation);
    const StringRef name = callee_name(old);
    if (name.starts_with("read_image") || name.starts_with("write_image"))
      return access_image(old, name.starts_with("write"));
    if (name.starts_with("__to_")) return narrow_pointer(old, name);
    if (name == "get_max_sub_group_size") return b_.getInt32(warp_);
    if (name == "get_sub_group_local_id") return own_lane();
    if (name == "get_sub_group_id") return b_.CreateUDiv(linear_id(), b_.getInt32(warp_));
    if (name == "barrier") return barrier();
    if (name == "get_work_dim") return b_.getInt32(3);
    // The host's functions serve rare arguments, and `printf`.
    if (name.starts_with("__kl_host_"))
      return old.getOperand(0)->getType() == old.getType() ? old.getOperand(0)
                                                           : Constant::getNullValue(old.getType());
    Value* result = along(name, 0);
    if (!result) throw CompileError("'" + name.str() + "' has no counterpart on a GPU");
    for (unsigned d = 1; d < 3; ++d)
      result = b_.CreateSelect(b_.CreateICmpEQ(old.getOperand(0), b_.getInt32(d)), along(name, d), result);
    return result;
  }

  Function& kernel_;
  const bool is_amd_;
  const unsigned warp_;
  const Extent local_;
  IRBuilder<> b_;
};

}  // namespace

void port_to_gpu(Function& kernel, const GpuTarget& target) {
  Porter(kernel, target).run();
}

}  // namespace kl::cpu::watch
