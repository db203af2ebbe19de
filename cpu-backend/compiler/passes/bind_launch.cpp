#include "cpu-backend/compiler/passes/bind_launch.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "cpu-backend/builtins/image_descriptor.h"
#include "cpu-backend/builtins/sub_group_call.h"
#include "cpu-backend/compiler/passes/work_item_functions.h"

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
      names[index_of(param, n)] = count == 1 ? name.str() : (name + "." + Twine("xyzw"[n])).str();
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
  declare(Param::local_end, "local.end", b.getPtrTy(static_cast<unsigned>(AddressSpace::local)));
  declare(Param::private_memory, "private", b.getPtrTy());
  declare(Param::private_slot, "slot", b.getInt32Ty());
  declare(Param::private_slots, "slots", b.getInt32Ty());
  declare(Param::frame, "frame", b.getPtrTy());
  declare(Param::tally_bytes, "tally.bytes", b.getInt64Ty(), max_tallies);
  declare(Param::tally_offset, "tally.offset", b.getInt64Ty(), max_tallies);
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

void limit_ids(Function& item, const Specialisation& facts, const Extent& positions) {
  const std::uint64_t id_end =
      facts.narrow_ids ? Specialisation::narrow_id_limit + 1 : std::uint64_t{1} << 63;
  for (unsigned d = 0; d < 3; ++d) {
    const std::uint64_t size = facts.global[d].value_or(id_end - 1);
    limit(*parameter(item, Param::position, d), 0, positions[d]);
    limit(*parameter(item, Param::group_id, d), 0, divideCeil(size, facts.local[d]));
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

using KnownMembers = SmallDenseMap<std::int64_t, std::uint32_t>;

/// The integer or vector of them at `offset`, if all its words are known.
Constant* known_value(Type* type, std::int64_t offset, const KnownMembers& members,
                      const DataLayout& layout) {
  if (!type->isIntOrIntVectorTy(32) && !type->isIntOrIntVectorTy(64)) return nullptr;
  SmallVector<std::uint32_t> words(layout.getTypeStoreSize(type) / sizeof(std::uint32_t));
  for (std::uint32_t& word : words) {
    if (!members.contains(offset)) return nullptr;
    word = members.at(offset);
    offset += sizeof word;
  }
  return ConstantFoldLoadFromConst(ConstantDataArray::get(type->getContext(), words), type, layout);
}

/// Replaces the loads of members whose values are known, through a `pointer` to `offset` in their struct.
void fold_members(Value& pointer, std::int64_t offset, const KnownMembers& members) {
  for (User* user : pointer.users()) {
    auto* step = dyn_cast<GetElementPtrInst>(user);
    if (APInt distance(64, 0); step && step->accumulateConstantOffset(step->getDataLayout(), distance))
      fold_members(*step, offset + distance.getSExtValue(), members);
    else if (auto* load = dyn_cast<LoadInst>(user))
      if (Constant* value = known_value(load->getType(), offset, members, load->getDataLayout()))
        load->replaceAllUsesWith(value);
  }
}

KnownMembers known_members(const ArgInfo& arg, const Specialisation::Argument& facts) {
  KnownMembers members;
  for (const auto [offset, value] : zip(arg.int_members, facts.members))
    if (value) members[offset] = *value;
  return members;
}

void bind_arguments(WorkItem& stage, const LaunchContext& context, Function& kernel) {
  Function& item = *stage.function;
  IRBuilder<> b(&item.front().front());
  for (Argument& old : kernel.args()) {
    const ArgInfo& arg = context.kernel.args.at(old.getArgNo());
    const auto& known = context.facts.args[old.getArgNo()].value;
    Argument& argument = *parameter(item, Param::first_argument, old.getArgNo());
    const KnownMembers members = known_members(arg, context.facts.args[old.getArgNo()]);
    Value* value = &argument;
    if (arg.kind == ArgKind::image) {
      mark_constant(argument, sizeof(ImageDescriptor), Align(alignof(ImageDescriptor)));
    } else if (arg.kind == ArgKind::local) {
      if (const MaybeAlign alignment = old.getParamAlign())
        argument.addAttr(Attribute::getWithAlignment(argument.getContext(), *alignment));
    } else if (known) {
      value = ConstantInt::get(old.getType(), *known);
    } else if (Constant* vector = known_value(old.getType(), 0, members, item.getDataLayout())) {
      value = vector;
    } else if (old.hasByValAttr()) {
      const Align alignment =
          std::max(Align(PreparedLaunch::scratch_alignment), old.getParamAlign().valueOrOne());
      mark_constant(argument, arg.size, alignment);
      if (is_only_read(old)) {
        fold_members(old, 0, members);
      } else {
        AllocaInst* copy = b.CreateAlloca(old.getParamByValType());
        copy->setAlignment(old.getParamAlign().value_or(copy->getAlign()));
        b.CreateMemCpy(copy, copy->getAlign(), &argument, alignment, arg.size);
        value = copy;
      }
    }
    old.replaceAllUsesWith(value);
  }
}

/// Sub-groups are runs of the linear local id, so they lie within rows only if rows hold whole ones.
bool sub_groups_span_rows(const Specialisation& facts, unsigned size) {
  return facts.local[1] * facts.local[2] > 1 && (facts.local[0] % size != 0 || facts.remainders[0]);
}

}  // namespace

WorkItem bind_launch(SourceKernel kernel, const LaunchContext& context) {
  Function& item = *declare_item(context, *kernel.function);
  WorkItem stage{.module = std::move(kernel.module), .function = &item};
  item.splice(item.end(), kernel.function);
  item.setSubprogram(kernel.function->getSubprogram());
  if (has_sub_group_calls(item)) {
    stage.sub_group = sub_group_size(context.kernel, context.options);
    stage.flat = sub_groups_span_rows(context.facts, stage.sub_group);
    set_sub_group_size(*stage.module, stage.sub_group);
  }
  limit_ids(item, context.facts, context.group_positions(stage.flat));
  bind_arguments(stage, context, *kernel.function);
  kernel.function->eraseFromParent();

  lower_work_item_functions(stage, context);
  return stage;
}

}  // namespace kl::cpu
