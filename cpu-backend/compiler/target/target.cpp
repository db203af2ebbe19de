#include "cpu-backend/compiler/target/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

#include "cpu-backend/compiler/diagnostics.h"

using namespace llvm;

namespace kl::cpu {
namespace {

std::string processor(const CodeOptions& options) {
  return options.cpu.empty() ? sys::getHostCPUName().str() : options.cpu;
}

std::string features(const CodeOptions& options) {
  static const std::string host = [] {
    std::vector<std::string> list;
    for (const auto& feature : sys::getHostCPUFeatures())
      list.push_back((feature.second ? "+" : "-") + feature.first().str());
    sort(list);
    return join(list, ",") + ",";
  }();
  // Without these, LLVM turns the gathers that the vectoriser chose into a branch for each lane on AMD
  // processors, and splits 512-bit operations on Intel's. SSE4a's shuffles are many times slower than others.
  return (options.cpu.empty() ? host : "") + "+fast-gather,-prefer-256-bit,-sse4a";
}

std::string emit(TargetMachine& machine, Module& module, CodeGenFileType type) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    throw CompileError("LLVM cannot generate code for this processor");
  passes.run(module);
  return text.str().str();
}

Value* rough_estimate(IRBuilderBase& b, Value* x, unsigned lanes) {
  return b.CreateIntrinsic(lanes == 4 ? Intrinsic::x86_sse_rsqrt_ps : Intrinsic::x86_avx_rsqrt_ps_256, {x});
}

Value* fine_estimate(IRBuilderBase& b, Value* x, unsigned lanes) {
  Intrinsic::ID id = Intrinsic::x86_avx512_rsqrt14_ps_512;
  if (lanes == 4) id = Intrinsic::x86_avx512_rsqrt14_ps_128;
  if (lanes == 8) id = Intrinsic::x86_avx512_rsqrt14_ps_256;
  Value* all_lanes = Constant::getAllOnesValue(b.getIntNTy(std::max(lanes, 8U)));
  return b.CreateIntrinsic(id, {x, x, all_lanes});
}

/// Halves the table by the indices' high bits, down to what one permutation takes.
Value* choose_from(IRBuilderBase& b, ArrayRef<Value*> table, Value* indices) {
  const unsigned lanes = cast<FixedVectorType>(indices->getType())->getNumElements();
  if (table.size() == 1)
    return b.CreateIntrinsic(lanes == 8 ? Intrinsic::x86_avx2_permd : Intrinsic::x86_avx512_permvar_si_512,
                             {table.front(), indices});
  if (table.size() == 2 && lanes == 16)
    return b.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {table.front(), indices, table.back()});
  const std::size_t half = PowerOf2Ceil(table.size()) / 2;
  Value* low = choose_from(b, table.take_front(half), indices);
  Value* high = choose_from(b, table.drop_front(half), indices);
  return b.CreateSelect(b.CreateIsNull(b.CreateAnd(indices, half * lanes)), low, high);
}

/// Applies `look_up` to each register's worth of `indices`.
Value* by_registers(IRBuilderBase& b, Value* whole, unsigned lanes, function_ref<Value*(Value*)> operation) {
  const unsigned count = cast<FixedVectorType>(whole->getType())->getNumElements();
  SmallVector<Value*> results;
  for (unsigned first = 0; first < count; first += lanes) {
    const unsigned used = std::min(lanes, count - first);
    Value* part =
        b.CreateFreeze(b.CreateShuffleVector(whole, createSequentialMask(first, used, lanes - used)));
    results.push_back(b.CreateShuffleVector(operation(part), createSequentialMask(0, used, 0)));
  }
  return results.size() == 1 ? results.front() : concatenateVectors(b, results);
}

Value* permute_bytes(IRBuilderBase& b, ArrayRef<Value*> table, Value* indices) {
  if (table.size() == 1)
    return b.CreateIntrinsic(Intrinsic::x86_avx512_permvar_qi_512, {table.front(), indices});
  Value* low = b.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_qi_512, {table[0], indices, table[1]});
  if (table.size() == 2) return low;
  return b.CreateSelect(b.CreateIsNeg(indices), permute_bytes(b, table.drop_front(2), indices), low);
}

/// A shuffle takes an index's low four bits, and gives 0 if its top bit is set. Blends take the other three.
Value* shuffle_bytes(IRBuilderBase& b, ArrayRef<Value*> table, Value* indices) {
  constexpr unsigned piece_bytes = 16;
  constexpr unsigned low_pieces = 8;
  SmallVector<int> twice(2 * piece_bytes);
  for (unsigned lane = 0; lane < twice.size(); ++lane) twice[lane] = static_cast<int>(lane % piece_bytes);
  const auto shuffle = [&](unsigned piece, Value* picks) {
    return b.CreateIntrinsic(Intrinsic::x86_avx2_pshuf_b,
                             {b.CreateShuffleVector(table[piece], twice), picks});
  };
  Value* high_indices = b.CreateXor(indices, 0x80);
  const auto among = [&](const auto& self, unsigned first, unsigned count) -> Value* {
    if (count == 1) {
      Value* low = shuffle(first, indices);
      return first + low_pieces < table.size() ? b.CreateOr(low, shuffle(first + low_pieces, high_indices))
                                               : low;
    }
    const unsigned half = count / 2;
    Value* early = self(self, first, half);
    if (first + half >= table.size()) return early;
    Value* late = self(self, first + half, half);
    // There is no shift of bytes, and only each byte's top bit counts.
    Value* pairs = b.CreateBitCast(indices, FixedVectorType::get(b.getInt16Ty(), piece_bytes));
    Value* is_late =
        b.CreateIsNeg(b.CreateBitCast(b.CreateShl(pairs, Log2_32(low_pieces / half)), indices->getType()));
    return b.CreateSelect(is_late, late, early);
  };
  return among(among, 0, low_pieces);
}

}  // namespace

void initialise_native_target() {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });
}

Target::Target(const CodeOptions& options) {
  initialise_native_target();
  const Triple triple(sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) throw CompileError(error);
  TargetOptions settings;
  settings.MCOptions.OutputAsmVariant = 1;  // Intel syntax
  settings.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  machine_.reset(target->createTargetMachine(
      triple, processor(options), features(options), settings, Reloc::PIC_, CodeModel::Small,
      options.optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));

  const auto has = [&](StringRef list) { return machine_->getMCSubtargetInfo()->checkFeatures(list); };
  if (has("+avx512f,+avx512vl,+avx512bw,+avx512dq"))
    traits_ = {.vector_bytes = 64,
               .registers = 32,
               .mask_registers = true,
               .masked_words = true,
               .gathers = true,
               .fine_root_estimates = true,
               .costs = avx512_costs};
  else if (has("+avx"))
    traits_ = {.vector_bytes = 32, .masked_words = true, .gathers = has("+avx2"), .costs = avx2_costs};
  if (traits_.gathers) traits_.table_words = traits_.mask_registers ? 256 : 32;
  traits_.permutes_bytes = traits_.mask_registers && has("+avx512vbmi");
  if (traits_.permutes_bytes || (traits_.gathers && !traits_.mask_registers)) traits_.byte_table_words = 64;
  traits_.fused_multiply_add = has("+fma");
  traits_.quick_gathers = traits_.mask_registers && !machine_->getTargetCPU().starts_with("znver");
}

Target::~Target() = default;

std::string Target::identity(const CodeOptions& options) {
  return processor(options) + " " + features(options);
}

void Target::make_save_vectors(Function& function) const {
  if (traits_.mask_registers) {
    // This saves the sixteen registers that AVX-512 adds. The other convention would save only low halves.
    function.setCallingConv(CallingConv::Intel_OCL_BI);
    return;
  }
  function.setCallingConv(CallingConv::PreserveAll);
  // LLVM would clear the upper halves just after restoring them.
  function.addFnAttr("target-features", (machine_->getTargetFeatureString() + ",-vzeroupper").str());
}

Value* Target::estimate_inverse_root(IRBuilderBase& b, Value* x) const {
  const auto* type = dyn_cast<FixedVectorType>(x->getType());
  if (!type) return b.CreateExtractElement(estimate_inverse_root(b, b.CreateVectorSplat(4, x)), uint64_t{0});
  const unsigned lanes = std::clamp<unsigned>(PowerOf2Ceil(type->getNumElements()), 4, traits_.lanes());
  return by_registers(b, x, lanes, [&](Value* part) {
    return traits_.fine_root_estimates ? fine_estimate(b, part, lanes) : rough_estimate(b, part, lanes);
  });
}

Value* Target::truncate_to_int(IRBuilderBase& b, Value* x) const {
  const auto* type = dyn_cast<FixedVectorType>(x->getType());
  if (!type) return b.CreateIntrinsic(Intrinsic::x86_sse_cvttss2si, {b.CreateVectorSplat(4, x)});
  const unsigned lanes = std::clamp<unsigned>(PowerOf2Ceil(type->getNumElements()), 4, traits_.lanes());
  return by_registers(b, x, lanes, [&](Value* part) {
    if (lanes == 4) return b.CreateIntrinsic(Intrinsic::x86_sse2_cvttps2dq, {part});
    if (lanes == 8) return b.CreateIntrinsic(Intrinsic::x86_avx_cvtt_ps2dq_256, {part});
    constexpr unsigned current_rounding = 4;
    Value* unused = Constant::getNullValue(FixedVectorType::get(b.getInt32Ty(), lanes));
    return b.CreateIntrinsic(Intrinsic::x86_avx512_mask_cvttps2dq_512,
                             {part, unused, b.getInt16(UINT16_MAX), b.getInt32(current_rounding)});
  });
}

Value* Target::permute_words(IRBuilderBase& b, Value* words, Value* sources) const {
  const unsigned count = cast<FixedVectorType>(words->getType())->getNumElements();
  // The permutations came with AVX2, as gathers did.
  if (!traits_.gathers) {
    Value* result = PoisonValue::get(words->getType());
    for (unsigned lane = 0; lane < count; ++lane)
      result = b.CreateInsertElement(
          result, b.CreateExtractElement(words, b.CreateExtractElement(sources, lane)), lane);
    return result;
  }
  const unsigned lanes = std::min(count, traits_.lanes());
  const Intrinsic::ID permute = lanes == 8 ? Intrinsic::x86_avx2_permd : Intrinsic::x86_avx512_permvar_si_512;
  const auto part = [&](Value* vector, unsigned first) {
    return b.CreateShuffleVector(vector, createSequentialMask(first, lanes, 0));
  };
  SmallVector<Value*> results;
  for (unsigned first = 0; first < count; first += lanes) {
    Value* wanted = part(sources, first);
    Value* result = b.CreateIntrinsic(permute, {part(words, 0), wanted});
    for (unsigned from = lanes; from < count; from += lanes) {
      Value* lies_beyond = b.CreateICmpSGE(wanted, ConstantInt::get(wanted->getType(), from));
      result = b.CreateSelect(lies_beyond, b.CreateIntrinsic(permute, {part(words, from), wanted}), result);
    }
    results.push_back(result);
  }
  return results.size() == 1 ? results.front() : concatenateVectors(b, results);
}

Value* Target::look_up(IRBuilderBase& b, ArrayRef<Value*> table, Value* indices) const {
  return by_registers(b, indices, traits_.lanes(), [&](Value* part) { return choose_from(b, table, part); });
}

Value* Target::look_up_bytes(IRBuilderBase& b, ArrayRef<Value*> table, Value* indices) const {
  return by_registers(b, indices, traits_.vector_bytes, [&](Value* part) {
    return traits_.permutes_bytes ? permute_bytes(b, table, part) : shuffle_bytes(b, table, part);
  });
}

void Target::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
  }
}

std::string Target::emit_object(Module& module) const {
  return emit(*machine_, module, CodeGenFileType::ObjectFile);
}

std::string Target::emit_assembly(Module& module) const {
  return emit(*machine_, module, CodeGenFileType::AssemblyFile);
}

}  // namespace kl::cpu
