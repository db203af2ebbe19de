#include "cpu-backend/compiler/analysis/module_outline.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/JSON.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "cpu-backend/builtins/mangled_name.h"
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/target/optimiser.h"
#include "cpu-backend/compiler/target/target.h"

namespace kl::cpu {
namespace {

using namespace llvm;

/// Empty for anything but a call of a built-in function.
StringRef builtin_name(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee ? parse_mangled_name(callee->getName()).value_or(MangledName{}).name : "";
}

std::optional<int> id_dimension(const Value& value) {
  if (!is_contained({"get_global_id", "get_group_id", "get_local_id"}, builtin_name(value))) return {};
  const auto* dimension = dyn_cast<ConstantInt>(cast<CallInst>(value).getArgOperand(0));
  return dimension && dimension->getValue().ult(3) ? std::optional<int>(dimension->getZExtValue())
                                                   : std::nullopt;
}

/// A round takes one level of calls, so that recursion ends too.
void inline_everything(Function& kernel) {
  constexpr int most_rounds = 16;
  constexpr unsigned most_instructions = 200'000;
  for (int round = 0; round < most_rounds && kernel.getInstructionCount() < most_instructions; ++round) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(kernel)) {
      if (auto* call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
    }
    for (CallInst* call : calls) {
      InlineFunctionInfo info;
      InlineFunction(*call, info);
    }
  }
}

/// What a number is computed from, as far back as arguments, loads and ids.
struct Origins {
  SetVector<const Value*> values;
  std::vector<const Argument*> arguments;
  std::set<int> ids;    ///< their dimensions
  bool counts = false;  ///< a loop's passes

  bool varies() const { return counts || !ids.empty(); }
};

struct ParameterUse {
  std::set<std::string> roles;
  std::set<int> bounds;
  std::set<int> scales;
};

class KernelUses {
public:
  explicit KernelUses(Function& kernel)
      : kernel_(kernel), tree_(kernel), loops_(tree_), uses_(kernel.arg_size()) {
    for (const Instruction& instruction : instructions(kernel)) visit(instruction);
  }

  json::Object describe() const {
    json::Array parameters;
    const MDNode* names = kernel_.getMetadata("kernel_arg_name");
    for (const auto& [index, use] : enumerate(uses_)) {
      parameters.push_back(
          json::Object{{"name", json::fixUTF8(cast<MDString>(names->getOperand(index))->getString())},
                       {"roles", json::Array(use.roles)},
                       {"bounds", json::Array(use.bounds)},
                       {"scales", json::Array(use.scales)},
                       {"step", 0},
                       {"accessed_as", ""}});
    }
    json::Array local_variables;
    for (const GlobalVariable* variable : local_variables_) {
      json::Array extents;
      for (const Type* type = variable->getValueType(); type->isArrayTy(); type = type->getArrayElementType())
        extents.push_back(type->getArrayNumElements());
      local_variables.push_back(std::move(extents));
    }
    return json::Object{{"name", json::fixUTF8(kernel_.getName())},
                        {"builtins", json::Array(builtins_)},
                        {"dimensions", dimensions_},
                        {"loops", !loops_.empty()},
                        {"parameters", std::move(parameters)},
                        {"local_variables", std::move(local_variables)},
                        {"definition", nullptr}};
  }

private:
  Origins origins_of(const Value* value) const {
    Origins origins;
    origins.values.insert(value);
    for (std::size_t next = 0; next < origins.values.size(); ++next) {
      const Value* each = origins.values[next];
      if (const auto* argument = dyn_cast<Argument>(each); argument && argument->getType()->isIntegerTy())
        origins.arguments.push_back(argument);
      if (const std::optional<int> dimension = id_dimension(*each)) origins.ids.insert(*dimension);
      const auto* step = dyn_cast<Instruction>(each);
      if (!step || isa<LoadInst, CmpInst>(step)) continue;
      origins.counts |= isa<PHINode>(step) && loops_.isLoopHeader(step->getParent());
      origins.values.insert_range(step->operand_values());
    }
    return origins;
  }

  ParameterUse& use_of(const Argument* argument) { return uses_[argument->getArgNo()]; }

  void mark(const Value* pointer, const char* role) {
    const Value* object = getUnderlyingObjectAggressive(pointer);
    if (const auto* argument = dyn_cast<Argument>(object)) use_of(argument).roles.insert(role);
    const auto* variable = dyn_cast<GlobalVariable>(object);
    if (variable && variable->getAddressSpace() == static_cast<unsigned>(AddressSpace::local))
      local_variables_.insert(variable);
  }

  void visit(const Instruction& instruction) {
    if (isa<LoadInst, StoreInst>(instruction)) {
      visit_access(getLoadStorePointerOperand(&instruction), isa<LoadInst>(instruction) ? "read" : "written");
    } else if (isa<ICmpInst>(instruction)) {
      const Origins left = origins_of(instruction.getOperand(0));
      const Origins right = origins_of(instruction.getOperand(1));
      visit_limit(left, right);
      visit_limit(right, left);
    } else if (const StringRef name = builtin_name(instruction); !name.empty()) {
      // A module reads all three ids at once, whichever it wants.
      if (name.starts_with("get_") && instruction.use_empty()) return;
      builtins_.insert(name.str());
      dimensions_ = std::max(dimensions_, id_dimension(instruction).value_or(0) + 1);
      const bool writes =
          name.starts_with("vstore") || name.starts_with("write_") || name.starts_with("atom");
      for (const Value* operand : cast<CallInst>(instruction).args()) {
        if (operand->getType()->isPointerTy() || operand->getType()->isTargetExtTy())
          visit_access(operand, writes ? "written" : "read");
      }
    }
  }

  void visit_limit(const Origins& position, const Origins& limit) {
    if (!position.varies() || limit.varies()) return;
    for (const Argument* argument : limit.arguments) {
      ParameterUse& use = use_of(argument);
      if (position.ids.empty()) {
        use.roles.insert("loop_bound");
        continue;
      }
      use.roles.insert(limit.arguments.size() == 1 ? "bound" : "part_of_bound");
      use.bounds.insert(position.ids.begin(), position.ids.end());
    }
  }

  void visit_access(const Value* pointer, const char* role) {
    mark(pointer, role);
    const Origins address = origins_of(pointer);
    for (const Argument* argument : address.arguments) use_of(argument).roles.insert("in_index");
    for (const Value* value : address.values) {
      if (const auto* load = dyn_cast<LoadInst>(value); load && load->getType()->isIntegerTy()) {
        mark(load->getPointerOperand(), "indices");
        mark(pointer, "gathered");
      }
      const auto* step = dyn_cast<BinaryOperator>(value);
      if (!step) continue;
      const Origins left = origins_of(step->getOperand(0));
      const Origins right = origins_of(step->getOperand(1));
      if (step->getOpcode() == Instruction::Mul) {
        visit_product(pointer, left, right);
        visit_product(pointer, right, left);
      } else if (step->isIntDivRem()) {
        for (const Argument* argument : right.arguments) use_of(argument).roles.insert("divisor");
      }
    }
  }

  void visit_product(const Value* pointer, const Origins& position, const Origins& pitch) {
    if (!position.varies() || pitch.varies()) return;
    for (const Argument* argument : pitch.arguments) {
      use_of(argument).roles.insert("pitch");
      use_of(argument).scales.insert(position.ids.begin(), position.ids.end());
      mark(pointer, "rows");
    }
  }

  const Function& kernel_;
  DominatorTree tree_;
  LoopInfo loops_;
  std::vector<ParameterUse> uses_;
  std::set<std::string> builtins_;
  SetVector<const GlobalVariable*> local_variables_;
  int dimensions_ = 1;
};

json::Array outline_kernels(const ProgramBinary& binary) {
  LLVMContext context;
  const auto module = cantFail(parseBitcodeFile(MemoryBufferRef(binary.bitcode, "program"), context));
  const Target target({});
  Optimiser optimiser(target.machine());
  json::Array kernels;
  for (Function& function : *module) {
    if (function.getCallingConv() != CallingConv::SPIR_KERNEL || function.isDeclaration()) continue;
    inline_everything(function);
    optimiser.run(function, "infer-spaces,sroa,instsimplify,combine,adce");
    kernels.push_back(KernelUses(function).describe());
  }
  return kernels;
}

}  // namespace

std::string outline(const ProgramBinary& binary) {
  json::Object document{{"format", 1}, {"errors", 0}};
  for (const char* key : {"missing", "macros", "constants"}) document[key] = json::Array();
  run_guarded([&] { document["kernels"] = outline_kernels(binary); });
  std::string text;
  raw_string_ostream(text) << json::Value(std::move(document));
  return text;
}

}  // namespace kl::cpu
