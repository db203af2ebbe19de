#include "cpu-backend/compiler/passes/bind_launch.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "cpu-backend/builtins/image_descriptor.h"

using namespace llvm;

namespace kl::cpu {
namespace {

constexpr std::uint64_t max_tile_side = 1 << 13;

Function* declare_item(const LaunchContext& context, Function& kernel) {
  IRBuilder<> b(context.llvm_context);
  Type* id = context.facts.narrow_ids ? b.getInt32Ty() : b.getInt64Ty();
  SmallVector<Type*> types(index_of(Param::first_argument), id);
  SmallVector<std::string> names(types.size());
  const auto declare = [&](Param param, StringRef name, Type* type, unsigned count = 1) {
    for (unsigned n = 0; n < count; ++n) {
      types[index_of(param, n)] = type;
      names[index_of(param, n)] = count == 1 ? name.str() : (name + "." + Twine("xyz"[n])).str();
    }
  };
  declare(Param::position, "position", b.getInt32Ty(), 3);
  declare(Param::origin, "origin", id, 3);
  declare(Param::group_id, "group", id, 3);
  declare(Param::global_index, "index", id, 3);
  declare(Param::global_size, "size", id, 3);
  declare(Param::global_offset, "offset", id, 3);
  declare(Param::extent, "extent", b.getInt32Ty(), 3);
  declare(Param::work_dim, "dimensions", b.getInt32Ty());
  declare(Param::scratch, "scratch", b.getPtrTy());
  declare(Param::local_memory, "local", b.getPtrTy(static_cast<unsigned>(AddressSpace::local)));
  declare(Param::private_memory, "private", b.getPtrTy());
  declare(Param::private_slot, "slot", b.getInt32Ty());
  declare(Param::private_slots, "slots", b.getInt32Ty());
  declare(Param::frame, "frame", b.getPtrTy());
  for (unsigned n = 0; n < max_tallies; ++n) {
    types[index_of(Param::tally_bytes, n)] = b.getInt64Ty();
    names[index_of(Param::tally_bytes, n)] = "tally.bytes";
  }
  append_range(types, kernel.getFunctionType()->params());
  for (const ArgInfo& arg : context.kernel.args) names.push_back(arg.name);

  Function* item = Function::Create(FunctionType::get(b.getVoidTy(), types, false),
                                    GlobalValue::ExternalLinkage, "kl.item", kernel.getParent());
  item->setDoesNotThrow();
  if (context.options.flush_denormals) item->addFnAttr("denormal-fp-math", "preserve-sign,preserve-sign");
  for (Argument& argument : item->args()) {
    argument.setName(names[argument.getArgNo()]);
    argument.addAttr(Attribute::NoUndef);
  }
  return item;
}

void limit(Argument& argument, std::uint64_t low, std::uint64_t end) {
  const unsigned bits = argument.getType()->getIntegerBitWidth();
  argument.addAttr(Attribute::get(argument.getContext(), Attribute::Range,
                                  ConstantRange(APInt(bits, low), APInt(bits, end))));
}

void limit_ids(Function& item, const Specialisation& facts) {
  const std::uint64_t id_end =
      facts.narrow_ids ? Specialisation::narrow_id_limit + 1 : std::uint64_t{1} << 63;
  for (unsigned d = 0; d < 3; ++d) {
    const std::uint64_t size = facts.global[d].value_or(id_end - 1);
    limit(*parameter(item, Param::position, d), 0, facts.local[d]);
    limit(*parameter(item, Param::group_id, d), 0, size / facts.local[d]);
    limit(*parameter(item, Param::global_index, d), 0, size);
    limit(*parameter(item, Param::origin, d), 0, size);
    limit(*parameter(item, Param::global_size, d), 1, id_end);
    limit(*parameter(item, Param::extent, d), 1, max_tile_side);
    if (facts.narrow_ids) limit(*parameter(item, Param::global_offset, d), 0, id_end);
  }
}

/// Says that `pointer` leads to `bytes` that nothing changes.
void mark_constant(Argument& pointer, std::uint64_t bytes, Align alignment) {
  AttrBuilder attributes(pointer.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  pointer.addAttrs(attributes.addDereferenceableAttr(bytes).addAlignmentAttr(alignment));
}

bool is_only_read(const Value& pointer) {
  return all_of(pointer.uses(), [](const Use& use) {
    const User* user = use.getUser();
    if (isa<GetElementPtrInst>(user)) return is_only_read(*user);
    return isa<LoadInst>(user) || (isa<MemCpyInst>(user) && use.getOperandNo() == 1);
  });
}

void bind_arguments(WorkItem& stage, const LaunchContext& context, Function& kernel) {
  Function& item = *stage.function;
  IRBuilder<> b(&item.front().front());
  for (Argument& old : kernel.args()) {
    const ArgInfo& arg = context.kernel.args.at(old.getArgNo());
    const auto& known = context.facts.args[old.getArgNo()].value;
    Argument& argument = *parameter(item, Param::first_argument, old.getArgNo());
    Value* value = &argument;
    if (arg.kind == ArgKind::image) {
      mark_constant(argument, sizeof(ImageDescriptor), Align(alignof(ImageDescriptor)));
    } else if (known) {
      value = ConstantInt::get(old.getType(), *known);
    } else if (arg.kind == ArgKind::local) {
      if (const MaybeAlign alignment = old.getParamAlign())
        argument.addAttr(Attribute::getWithAlignment(argument.getContext(), *alignment));
    } else if (old.hasByValAttr()) {
      const Align alignment =
          std::max(Align(PreparedLaunch::scratch_alignment), old.getParamAlign().valueOrOne());
      mark_constant(argument, arg.size, alignment);
      if (!is_only_read(old)) {
        AllocaInst* copy = b.CreateAlloca(old.getParamByValType());
        copy->setAlignment(old.getParamAlign().value_or(copy->getAlign()));
        b.CreateMemCpy(copy, copy->getAlign(), &argument, alignment, arg.size);
        value = copy;
      }
    }
    old.replaceAllUsesWith(value);
  }
}

class WorkItemFunctions {
public:
  WorkItemFunctions(WorkItem& stage, const LaunchContext& context)
      : stage_(stage), facts_(context.facts), b_(context.llvm_context) {}

  void lower(CallInst& call) {
    const StringRef name = call.getCalledOperand()->getName();
    b_.SetInsertPoint(&call);
    if (name == "_Z7barrierj") {
      b_.CreateCall(declare_stop(*stage_.module, barrier_name));
    } else if (name == "_Z12get_work_dimv") {
      call.replaceAllUsesWith(parameter(*stage_.function, Param::work_dim));
    } else if (name.contains("get_") && along(name, 0)) {
      Value* result = b_.getInt64(name.ends_with("_sizej") || name.ends_with("_groupsj"));
      for (unsigned d = 0; d < 3; ++d) {
        Value* chosen = b_.CreateICmpEQ(call.getArgOperand(0), b_.getInt32(d));
        if (chosen == b_.getFalse()) continue;
        result = chosen == b_.getTrue() ? along(name, d) : b_.CreateSelect(chosen, along(name, d), result);
      }
      call.replaceAllUsesWith(result);
    } else {
      return;
    }
    call.eraseFromParent();
  }

private:
  Value* along(StringRef name, unsigned d) {
    if (name == "_Z13get_global_idj") return widen(global_id(d));
    if (name == "_Z15get_global_sizej") return global_size(d);
    if (name == "_Z17get_global_offsetj")
      return facts_.zero_offset ? b_.getInt64(0) : widen(id(Param::global_offset, d));
    Value* result = nullptr;
    if (name == "_Z12get_local_idj")
      result = facts_.local[d] == 1 ? b_.getInt64(0) : widen(id(Param::position, d));
    if (name == "_Z12get_group_idj")
      result = facts_.global[d] == facts_.local[d]
                   ? b_.getInt64(0)
                   : widen(id(facts_.local[d] == 1 ? Param::global_index : Param::group_id, d));
    if (name == "_Z14get_local_sizej") result = b_.getInt64(facts_.local[d]);
    if (name == "_Z14get_num_groupsj") result = b_.CreateUDiv(global_size(d), b_.getInt64(facts_.local[d]));
    stage_.needs_local_size |= result != nullptr;
    return result;
  }

  Value* id(Param param, unsigned d) const { return parameter(*stage_.function, param, d); }
  Value* widen(Value* id) { return b_.CreateZExt(id, b_.getInt64Ty(), "", true); }

  Value* global_size(unsigned d) {
    return facts_.global[d] ? b_.getInt64(*facts_.global[d]) : widen(id(Param::global_size, d));
  }

  Value* global_id(unsigned d) {
    Value* index = id(Param::global_index, d);
    if (facts_.global[d] == 1) index = Constant::getNullValue(index->getType());
    return facts_.zero_offset ? index
                              : b_.CreateAdd(index, id(Param::global_offset, d), "", true, facts_.narrow_ids);
  }

  WorkItem& stage_;
  const Specialisation& facts_;
  IRBuilder<> b_;
};

}  // namespace

WorkItem bind_launch(SourceKernel kernel, const LaunchContext& context) {
  Function& item = *declare_item(context, *kernel.function);
  WorkItem stage{.module = std::move(kernel.module), .function = &item};
  item.splice(item.end(), kernel.function);
  item.setSubprogram(kernel.function->getSubprogram());
  limit_ids(item, context.facts);
  bind_arguments(stage, context, *kernel.function);
  kernel.function->eraseFromParent();

  WorkItemFunctions functions(stage, context);
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (auto* call = dyn_cast<CallInst>(&instruction)) functions.lower(*call);
  return stage;
}

}  // namespace kl::cpu
