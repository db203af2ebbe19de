// Entry points, with the metadata that Clang gives a kernel.

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;
namespace json = llvm::json;

/// Integers have no sign here, and are named as signed ones.
std::string type_name(const Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return type_name(vector->getElementType()) + std::to_string(vector->getNumElements());
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "half" : type->isFloatTy() ? "float" : "double";
  if (type->isIntegerTy(1)) return "bool";
  if (type->isIntegerTy())
    return std::array{"char", "short", "int", "long"}.at(llvm::Log2_32(type->getIntegerBitWidth() / 8));
  return type->isAggregateType() ? "struct" : "void";
}

/// As `CL_KERNEL_ARG_LAYOUT_KL` has it.
json::Object layout_of(Type* type, const llvm::DataLayout& sizes) {
  json::Object layout{{"name", type_name(type)}, {"kind", "opaque"}};
  if (!type->isSized() || type->isTargetExtTy() || type->isPointerTy()) return layout;
  layout["size"] = sizes.getTypeAllocSize(type).getFixedValue();
  layout["align"] = sizes.getABITypeAlign(type).value();
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    json::Array fields;
    for (const auto [index, field] : llvm::enumerate(record->elements()))
      fields.push_back(
          json::Object{{"name", "field" + std::to_string(index)},
                       {"offset", sizes.getStructLayout(record)->getElementOffset(index).getFixedValue()},
                       {"type", layout_of(field, sizes)}});
    layout["kind"] = "struct";
    layout["fields"] = std::move(fields);
  } else if (type->isArrayTy()) {
    layout["kind"] = "array";
    layout["element"] = layout_of(type->getArrayElementType(), sizes);
    layout["count"] = type->getArrayNumElements();
  } else {
    layout["kind"] = type->isVectorTy() ? "vector" : "scalar";
    layout["scalar"] = type_name(type->getScalarType());
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
      layout["count"] = vector->getNumElements();
  }
  return layout;
}

class ArgumentNotes {
public:
  explicit ArgumentNotes(Reader& reader) : reader_(reader) {}

  void add(const Instruction& parameter, const llvm::Argument& argument) {
    const Module& source = reader_.source;
    const Instruction& declared = source[parameter.type];
    const bool is_pointer = declared.op == OpTypePointer && !argument.hasByValAttr();
    Type* type =
        declared.op == OpTypePointer ? reader_.pointee(parameter.result) : reader_.type(parameter.type);
    std::string name = type_name(type) + (is_pointer ? "*" : "");
    std::string access = "none";
    unsigned space = is_pointer ? argument.getType()->getPointerAddressSpace() : 0;
    require(!is_pointer || (space != 0 && declared[0] != StorageClassGeneric),
            "a kernel takes a pointer to private or generic memory");
    require(!type->isIntOrIntVectorTy(1) || is_pointer, "a kernel takes a Boolean");
    require(declared.op != OpTypeSampledImage, "a kernel takes a sampled image");
    if (declared.op == OpTypeSampler) name = "sampler_t";
    if (declared.op == OpTypeImage) {
      name = image_name(declared) + "_t";
      access = std::array{"read_only", "write_only", "read_write"}.at(
          declared.operands.size() > 7 ? declared[7] : 0);
      space = static_cast<unsigned>(AddressSpace::global);
    }
    const std::string given = source.name_of(parameter.result);
    std::string layout;
    llvm::raw_string_ostream(layout) << json::Value(
        json::Object{{"format", 1}, {"type", layout_of(type, reader_.target.getDataLayout())}});
    notes_["kernel_arg_addr_space"].push_back(llvm::ConstantAsMetadata::get(reader_.b.getInt32(space)));
    note("kernel_arg_name", given.empty() ? "arg" + std::to_string(argument.getArgNo()) : given);
    note("kernel_arg_type", name);
    note("kernel_arg_base_type", name);
    note("kernel_arg_access_qual", access);
    note("kernel_arg_type_qual",
         is_pointer && has_attribute(source, parameter.result, FunctionParameterAttributeNoWrite) ? "const"
                                                                                                  : "");
    note(arg_layout_metadata, layout);
  }

  void attach(llvm::Function& kernel) const {
    for (const auto& [key, list] : notes_)
      kernel.setMetadata(key, llvm::MDNode::get(kernel.getContext(), list));
  }

private:
  void note(const char* key, const std::string& text) {
    notes_[key].push_back(llvm::MDString::get(reader_.b.getContext(), text));
  }

  Reader& reader_;
  std::map<std::string, llvm::SmallVector<llvm::Metadata*>> notes_;
};

std::vector<const Instruction*> modes_of(const Module& source, Id function) {
  std::vector<const Instruction*> modes;
  for (const Instruction& it : source.instructions())
    if ((it.op == OpExecutionMode || it.op == OpExecutionModeId) && it[0] == function) modes.push_back(&it);
  return modes;
}

void apply_mode(Reader& reader, const Instruction& mode, llvm::Function& kernel) {
  static const std::map<std::uint32_t, const char*> attributes{
      {ExecutionModeLocalSize, "reqd_work_group_size"},
      {ExecutionModeLocalSizeId, "reqd_work_group_size"},
      {ExecutionModeLocalSizeHint, "work_group_size_hint"},
      {ExecutionModeSubgroupSize, "intel_reqd_sub_group_size"}};
  const auto size = [&](std::uint32_t word) {
    const std::uint64_t given = mode.op == OpExecutionModeId ? reader.number(word) : word;
    require(given != 0 && given <= UINT32_MAX, "a required size is 0, or beyond 32 bits");
    return static_cast<std::uint32_t>(given);
  };
  if (mode[1] == ExecutionModeSubgroupsPerWorkgroup || mode[1] == ExecutionModeSubgroupsPerWorkgroupId)
    kernel.addFnAttr(sub_groups_attribute, std::to_string(size(mode[2])));
  if (!attributes.contains(mode[1])) return;
  const auto sizes = llvm::map_to_vector(mode.from(2), [&](std::uint32_t word) -> llvm::Metadata* {
    return llvm::ConstantAsMetadata::get(reader.b.getInt32(size(word)));
  });
  kernel.setMetadata(attributes.at(mode[1]), llvm::MDNode::get(kernel.getContext(), sizes));
}

void limit_memory(const Reader& reader, Id parameter, llvm::Argument& argument) {
  std::uint64_t bytes = 0;
  if (const Instruction* literal = reader.source.decoration(parameter, DecorationMaxByteOffset))
    bytes = (*literal)[2];
  else if (const Instruction* constant = reader.source.decoration(parameter, DecorationMaxByteOffsetId))
    bytes = reader.number((*constant)[2]);
  else
    return;
  argument.addAttr(llvm::Attribute::get(argument.getContext(), max_bytes_attribute, std::to_string(bytes)));
}

}  // namespace

bool has_attribute(const Module& source, Id parameter, FunctionParameterAttribute attribute) {
  return llvm::any_of(source.decorations(parameter, DecorationFuncParamAttr),
                      [&](const Instruction* it) { return (*it)[2] == attribute; });
}

/// The kernel calls the entry point's function, which other functions may call too.
void add_kernel(Reader& reader, const Instruction& entry_point) {
  require(entry_point[0] == ExecutionModelKernel, "an entry point is no kernel");
  auto* body = reader.function(entry_point[1]);
  const std::string name = entry_point.text(2);
  require(!body->isDeclaration(), "an entry point has no body");
  require(!name.empty() && !name.starts_with("llvm."), "an entry point's name is empty or reserved");
  if (llvm::GlobalValue* namesake = reader.target.getNamedValue(name))
    namesake->setName("__clang_ocl_kern_imp_" + name);
  // A struct that is passed as a value arrives in memory, as it does from OpenCL C.
  const auto parameters = llvm::map_to_vector(body->getFunctionType()->params(), [&](Type* type) {
    return type->isAggregateType() ? reader.b.getPtrTy() : type;
  });
  auto* kernel = llvm::Function::Create(llvm::FunctionType::get(reader.b.getVoidTy(), parameters, false),
                                        llvm::GlobalValue::ExternalLinkage, name, reader.target);
  kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  kernel->addFnAttr("uniform-work-group-size", reader.liberties.needs_whole_groups ? "true" : "false");
  reader.b.SetInsertPoint(llvm::BasicBlock::Create(kernel->getContext(), "", kernel));
  reader.b.SetCurrentDebugLocation({});

  ArgumentNotes notes(reader);
  llvm::SmallVector<Value*> arguments;
  llvm::SmallVector<Type*> pointees;
  const Instruction* parameter = &reader.source[entry_point[1]];
  for (auto [outer, inner] : llvm::zip(kernel->args(), body->args())) {
    while ((++parameter)->op != OpFunctionParameter) {
    }
    const bool is_loaded = inner.getType()->isAggregateType();
    if (is_loaded || inner.hasByValAttr())
      outer.addAttr(llvm::Attribute::getWithByValType(
          kernel->getContext(), is_loaded ? inner.getType() : inner.getParamByValType()));
    arguments.push_back(is_loaded ? static_cast<Value*>(reader.b.CreateLoad(inner.getType(), &outer))
                                  : &outer);
    notes.add(*parameter, outer);
    limit_memory(reader, parameter->result, outer);
    pointees.push_back(inner.getType()->isPointerTy() ? reader.pointee(parameter->result) : nullptr);
  }
  reader.debug.describe(*kernel, name, reader.source[entry_point[1]], pointees);
  reader.b.SetCurrentDebugLocation(reader.debug.location(reader.source[entry_point[1]], *kernel));
  reader.b.CreateCall(body, arguments);
  reader.b.CreateRetVoid();
  notes.attach(*kernel);

  // Clang states no mode for the constructors of C++, and gives them only this reserved name.
  bool initialises = name.starts_with("_GLOBAL__sub_I_");
  for (const Instruction* mode : modes_of(reader.source, entry_point[1])) {
    apply_mode(reader, *mode, *kernel);
    initialises |= (*mode)[1] == ExecutionModeInitializer;
  }
  if (initialises) {
    require(kernel->arg_empty(), "an initialiser has parameters");
    constexpr int default_priority = 65535;
    llvm::appendToGlobalCtors(reader.target, kernel, default_priority);
  }
}

}  // namespace kl::cpu::spirv
