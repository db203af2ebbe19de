#include "cpu-backend/compiler/frontend/kernel_info.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "cpu-backend/compiler/frontend/arg_layout.h"
#include "cpu-backend/compiler/frontend/dependencies.h"
#include "cpu-backend/compiler/frontend/frontend.h"

namespace kl::cpu {
namespace {

constexpr std::size_t slot_alignment = 8;
constexpr const char* sub_group_attribute = "intel_reqd_sub_group_size";

std::string arg_text(const llvm::Argument& arg, llvm::StringRef key) {
  const llvm::MDNode* node = arg.getParent()->getMetadata(key);
  return node ? llvm::cast<llvm::MDString>(node->getOperand(arg.getArgNo()))->getString().str() : "";
}

std::size_t number(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

/// A long array is data, and no shape or stride.
void add_integer_words(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout,
                       std::vector<std::uint32_t>& words) {
  constexpr std::uint64_t word = 4;
  constexpr std::uint64_t longest_array = 4;
  const std::uint64_t bytes = layout.getTypeStoreSize(type);
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (const auto [index, member] : llvm::enumerate(record->elements()))
      add_integer_words(member, offset + layout.getStructLayout(record)->getElementOffset(index), layout,
                        words);
  } else if (type->isArrayTy() && type->getArrayNumElements() <= longest_array) {
    for (std::uint64_t at = 0; at < bytes; at += layout.getTypeAllocSize(type->getArrayElementType()))
      add_integer_words(type->getArrayElementType(), offset + at, layout, words);
  } else if (type->isIntOrIntVectorTy(32) || type->isIntOrIntVectorTy(64)) {
    for (std::uint64_t at = 0; at < bytes; at += word) words.push_back(offset + at);
  }
}

ArgInfo describe_arg(const llvm::Argument& arg) {
  ArgInfo info{.size = sizeof(std::uint64_t),
               .name = arg_text(arg, "kernel_arg_name"),
               .address_space = static_cast<AddressSpace>(
                   number(*arg.getParent()->getMetadata("kernel_arg_addr_space"), arg.getArgNo())),
               .type = arg_text(arg, "kernel_arg_type"),
               .base_type = arg_text(arg, "kernel_arg_base_type"),
               .qualifiers = arg_text(arg, "kernel_arg_type_qual"),
               .access = arg_text(arg, "kernel_arg_access_qual"),
               .layout = arg_text(arg, arg_layout_metadata)};
  llvm::Type* type = arg.hasByValAttr() ? arg.getParamByValType() : arg.getType();
  if (type->isStructTy() || type->isVectorTy())
    add_integer_words(type, 0, arg.getParent()->getDataLayout(), info.int_members);
  if (const auto* opaque = llvm::dyn_cast<llvm::TargetExtType>(type)) {
    if (!llvm::is_contained({"spirv.Sampler", "spirv.Image"}, opaque->getName()))
      throw BuildError("error: argument '" + info.name +
                       "' is a pipe, a queue or an event, which this device lacks\n");
    info.kind = opaque->getName() == "spirv.Sampler" ? ArgKind::sampler : ArgKind::image;
  } else if (type->isPointerTy()) {
    info.kind = info.address_space == AddressSpace::local ? ArgKind::local : ArgKind::buffer;
    if (const llvm::Attribute limit =
            arg.getParent()->getAttributes().getParamAttr(arg.getArgNo(), max_bytes_attribute);
        limit.isValid())
      llvm::to_integer(limit.getValueAsString(), info.max_bytes);
  } else {
    info.size = arg.getParent()->getDataLayout().getTypeAllocSize(type);
  }
  return info;
}

std::string hinted_type(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  std::string name = scalar_name(type->getScalarSizeInBits(), type->isFPOrFPVectorTy(), number(hint, 1) != 0);
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    name += std::to_string(vector->getNumElements());
  }
  return name;
}

std::string attributes(const llvm::Function& kernel) {
  std::vector<std::string> all;
  for (const std::string name : {"reqd_work_group_size", "work_group_size_hint"}) {
    if (const llvm::MDNode* size = kernel.getMetadata(name)) {
      all.push_back(name + "(" + std::to_string(number(*size, 0)) + "," + std::to_string(number(*size, 1)) +
                    "," + std::to_string(number(*size, 2)) + ")");
    }
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    all.push_back("vec_type_hint(" + hinted_type(*hint) + ")");
  }
  if (const llvm::MDNode* size = kernel.getMetadata(sub_group_attribute))
    all.push_back(sub_group_attribute + ("(" + std::to_string(number(*size, 0)) + ")"));
  return llvm::join(all, " ");
}

void add_memory_use(const llvm::GlobalValue& global, KernelInfo& info) {
  const llvm::DataLayout& layout = global.getDataLayout();
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global)) {
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        info.private_bytes += layout.getTypeAllocSize(variable->getAllocatedType());
      }
    }
  } else if (global.getAddressSpace() == static_cast<unsigned>(AddressSpace::local)) {
    info.local_bytes += layout.getTypeAllocSize(global.getValueType());
  }
}

std::vector<const llvm::Value*> constructors_of(const llvm::Module& module) {
  const llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (!list) return {};
  std::vector<const llvm::Value*> constructors;
  // Each entry is a priority, the function and its variable.
  for (const llvm::Value* entry : list->getInitializer()->operands())
    constructors.push_back(llvm::cast<llvm::User>(entry)->getOperand(1));
  return constructors;
}

KernelInfo describe_kernel(const llvm::Function& kernel) {
  KernelInfo info{.name = kernel.getName().str(), .attributes = attributes(kernel)};
  for (const llvm::Argument& arg : kernel.args()) {
    ArgInfo& slot = info.args.emplace_back(describe_arg(arg));
    slot.offset = info.arg_block_size;
    info.arg_block_size += llvm::alignTo(slot.size, slot_alignment);
  }
  if (const llvm::MDNode* size = kernel.getMetadata("reqd_work_group_size")) {
    info.required_local_size = {number(*size, 0), number(*size, 1), number(*size, 2)};
  }
  info.required_sub_groups = kernel.getFnAttributeAsParsedInteger(sub_groups_attribute);
  info.needs_whole_groups = kernel.getFnAttribute("uniform-work-group-size").getValueAsBool();
  if (const llvm::MDNode* size = kernel.getMetadata(sub_group_attribute)) {
    info.required_sub_group_size = number(*size, 0);
    if (!llvm::is_contained(sub_group_sizes, info.required_sub_group_size))
      throw BuildError("error: kernel '" + info.name +
                       "' requires a sub-group size other than 8, 16, 32 or 64\n");
  }
  for (const llvm::GlobalValue* global : checked_dependencies(kernel)) add_memory_use(*global, info);
  return info;
}

}  // namespace

void describe_program(const llvm::Module& module, ProgramIr& program) {
  const std::vector<const llvm::Value*> constructors = constructors_of(module);
  for (const llvm::Value* constructor : constructors)
    program.constructors.push_back(describe_kernel(*llvm::cast<llvm::Function>(constructor)));
  for (const llvm::Function& function : module) {
    const bool is_kernel =
        function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
    if (is_kernel && !llvm::is_contained(constructors, &function))
      program.kernels.push_back(describe_kernel(function));
  }
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != static_cast<unsigned>(AddressSpace::global) ||
        !variable.hasInitializer() || variable.hasAppendingLinkage())
      continue;
    const std::size_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (bytes > max_variable_bytes)
      throw BuildError("error: variable '" + variable.getName().str() +
                       "' is larger than CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 64 MiB\n");
    program.variable_bytes += std::max<std::size_t>(bytes, 1);
  }
}

}  // namespace kl::cpu
