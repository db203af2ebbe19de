#include "cpu-backend/watch/code/gpu_form.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/MDBuilder.h>

#include "cpu-backend/watch/code/narrow_vectors.h"

using namespace llvm;

namespace kl::cpu::watch {
namespace {

constexpr unsigned widest_access = 16;

// Issue slots of one lane, roughly as NVIDIA's and AMD's compilers expand each operation.
constexpr unsigned access_slots = 2;
constexpr unsigned integer_division_slots = 20;
constexpr unsigned constant_division_slots = 3;
constexpr unsigned real_division_slots = 8;
constexpr unsigned estimate_slots = 4;
constexpr unsigned function_slots = 20;
constexpr unsigned image_slots = 8;

bool is_in(const Value* address, AddressSpace space) {
  return address && address->getType()->getPointerAddressSpace() == static_cast<unsigned>(space);
}

/// On the host, address spaces may overlap.
void separate_spaces(Function& kernel) {
  LLVMContext& context = kernel.getContext();
  MDBuilder builder(context);
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MDNode* global = MDNode::get(context, builder.createAnonymousAliasScope(domain));
  MDNode* local = MDNode::get(context, builder.createAnonymousAliasScope(domain));
  for (Instruction& access : instructions(kernel)) {
    const Value* address = accessed_address(access);
    const auto add = [&](unsigned kind, MDNode* scopes) {
      access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind), scopes));
    };
    const bool is_local = is_in(address, AddressSpace::local);
    if (is_local || is_in(address, AddressSpace::global)) {
      add(LLVMContext::MD_alias_scope, is_local ? local : global);
      add(LLVMContext::MD_noalias, is_local ? global : local);
    } else if (is_in(address, AddressSpace::constant) && isa<LoadInst>(access)) {
      access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    }
  }
}

/// `run` holds loads alone or stores alone, with nothing between them that they must not cross.
void join(Draft& draft, ScalarEvolution& evolution, ArrayRef<Instruction*> run) {
  const auto address = [&](Instruction* access) { return evolution.getSCEV(accessed_address(*access)); };
  const auto size_of = [](Instruction* access) {
    return access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)).getFixedValue();
  };
  for (unsigned width = widest_access; width >= 8; width /= 2) {
    for (Instruction* first : run) {
      const std::uint64_t size = size_of(first);
      if (draft.joined_sizes.contains(first) || size < 4 || size >= width ||
          evolution.getMinTrailingZeros(address(first)) < Log2_32(width))
        continue;
      SmallVector<Instruction*> rest;
      for (std::uint64_t offset = size; offset < width; offset += size) {
        const auto* next = find_if(run, [&](Instruction* other) {
          const auto distance = evolution.computeConstantDifference(address(other), address(first));
          return distance && *distance == offset && size_of(other) == size &&
                 !draft.joined_sizes.contains(other);
        });
        if (next == run.end()) break;
        rest.push_back(*next);
      }
      if ((rest.size() + 1) * size != width) continue;
      draft.joined_sizes[first] = width;
      for (Instruction* other : rest) draft.joined_sizes[other] = 0;
    }
  }
}

struct Cost {
  unsigned slots = 1;
  unsigned flops = 0;
};

/// Of each lane of the widest operand.
Cost cost_of_call(StringRef name) {
  if (name.consume_front("llvm.")) name = name.split('.').first;
  if (is_contained({"fma", "mad", "fmuladd", "dot"}, name)) return {1, 2};
  if (is_contained({"fmin", "fmax", "min", "max", "minnum", "maxnum", "floor", "ceil", "trunc", "rint"},
                   name))
    return {1, 1};
  if (is_contained({"mix", "cross", "clamp", "length", "distance", "normalize"}, name)) return {3, 3};
  if (name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_") ||
      name == "rsqrt")
    return {estimate_slots, 1};
  if (name == "sqrt") return {real_division_slots, 1};
  for (const StringRef family :
       {"sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "erf", "cbrt", "hypot", "fmod",
        "remainder", "rootn", "tgamma", "lgamma", "constant_pow"})
    if (name.starts_with(family)) return {function_slots, 1};
  if (is_contained({"lifetime", "assume", "experimental", "fabs", "expect"}, name)) return {0};
  return {};
}

/// Whether a GPU's compiler has it as a constant.
bool is_known(const Value& value) {
  if (const auto* cast = dyn_cast<CastInst>(&value)) return is_known(*cast->getOperand(0));
  const auto* call = dyn_cast<CallInst>(&value);
  return isa<Constant>(value) || (call && callee_name(*call) == "get_max_sub_group_size");
}

/// A remainder costs a multiplication and a subtraction where the quotient is known.
bool has_quotient(const Instruction& remainder) {
  const unsigned division =
      remainder.getOpcode() == Instruction::SRem ? Instruction::SDiv : Instruction::UDiv;
  return any_of(*remainder.getParent(), [&](const Instruction& other) {
    return other.getOpcode() == division && equal(other.operand_values(), remainder.operand_values());
  });
}

Cost cost_of(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
      return {1, 1};
    case Instruction::FDiv:
    case Instruction::FRem:
      return {real_division_slots, 1};
    case Instruction::SRem:
    case Instruction::URem:
      if (has_quotient(instruction)) return {2};
      [[fallthrough]];
    case Instruction::SDiv:
    case Instruction::UDiv:
      return {is_known(*instruction.getOperand(1)) ? constant_division_slots : integer_division_slots};
    case Instruction::Call:
      return cost_of_call(callee_name(instruction));
    case Instruction::GetElementPtr:
      return {cast<GetElementPtrInst>(instruction).hasAllConstantIndices() ? 0U : 1U};
    case Instruction::Br:
      return {cast<BranchInst>(instruction).isConditional() ? 1U : 0U};
    default:
      return {isa<PHINode, AllocaInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst,
                  ExtractValueInst, BitCastInst, TruncInst, ZExtInst, SExtInst, AddrSpaceCastInst, FreezeInst,
                  UnaryOperator, ReturnInst>(instruction)
                  ? 0U
                  : 1U};
  }
}

Work work_of(const Draft& draft, const Instruction& instruction) {
  if (const Value* address = accessed_address(instruction)) {
    const auto joined = draft.joined_sizes.find(&instruction);
    const bool is_free = isa<Argument>(getUnderlyingObject(address)) ||
                         (joined != draft.joined_sizes.end() && joined->second == 0);
    return {.instructions = is_free ? 0 : access_slots};
  }
  if (callee_name(instruction).contains("_image")) return {.instructions = image_slots};
  const Type* type = instruction.getNumOperands() > 0 && isa<CallInst, CmpInst>(instruction)
                         ? instruction.getOperand(0)->getType()
                         : instruction.getType();
  const Cost cost = cost_of(instruction);
  Work work{.instructions = cost.slots * lanes_of(type)};
  if (type->isFPOrFPVectorTy()) work.flops = cost.flops * lanes_of(type);
  if (type->getScalarType()->isDoubleTy() && work.flops > 0) {
    work.double_instructions = work.instructions;
    work.double_flops = work.flops;
  }
  if (instruction.isIntDivRem() && cost.slots == integer_division_slots)
    work.division_instructions = work.instructions;
  return work;
}

}  // namespace

void optimise_as_for_gpu(Function& kernel, Optimiser& optimiser) {
  for (GlobalVariable& variable : kernel.getParent()->globals())
    if (is_in(&variable, AddressSpace::local))
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(widest_access)));
  optimiser.run(kernel, "sroa");
  narrow_vector_stores(kernel);
  separate_spaces(kernel);
  optimiser.run(kernel, "early-cse<memssa>,simplifycfg,combine");
  if (!is_huge(kernel)) {
    optimiser.run(kernel,
                  "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,combine,"
                  "loop(indvars,loop-unroll-full),sroa,gvn<no-pre;no-load-pre>,combine,loop-mssa(licm),dse");
  }
  optimiser.run(kernel, "adce,simplifycfg");
  narrow_vector_loads(kernel, 1);
  optimiser.run(kernel, "adce,lower-switch,loop-simplify");
}

void join_local_accesses(Draft& draft) {
  // The search takes the square of a run's length.
  constexpr std::size_t longest_run = 256;
  Function& function = draft.function;
  const TargetLibraryInfoImpl libraries(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(libraries);
  AssumptionCache assumptions(function);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  SmallVector<Instruction*> run;
  for (Instruction& instruction : instructions(function)) {
    const bool is_local = is_in(accessed_address(instruction), AddressSpace::local);
    const bool may_join = is_local && !instruction.isAtomic() && !instruction.isVolatile();
    const bool differs = is_local && !run.empty() && run.front()->getOpcode() != instruction.getOpcode();
    if (differs || instruction.isTerminator() || callee_name(instruction) == "barrier" ||
        run.size() == longest_run) {
      join(draft, evolution, run);
      run.clear();
    }
    if (may_join) run.push_back(&instruction);
  }
}

std::vector<Work> count_work(const Draft& draft, const BasicBlock& block) {
  std::vector<Work> lines;
  for (const Instruction& instruction : block) {
    const Work work = work_of(draft, instruction);
    if (work.instructions == 0) continue;
    const Place place = place_of(instruction);
    auto line = find_if(
        lines, [&](const Work& w) { return w.place.line == place.line && w.place.file == place.file; });
    if (line == lines.end()) line = lines.insert(line, {place});
    line->instructions += work.instructions;
    line->flops += work.flops;
    line->double_instructions += work.double_instructions;
    line->double_flops += work.double_flops;
    line->division_instructions += work.division_instructions;
  }
  return lines;
}

}  // namespace kl::cpu::watch
