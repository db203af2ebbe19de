// Reading, writing and querying images.

#include "cpu-backend/compiler/spirv/reader.h"

namespace kl::cpu::spirv {
namespace {

using namespace spv;
using llvm::Type;
using llvm::Value;

/// SPIR-V counts channel orders and types from 0.
constexpr unsigned first_channel_order = 0x10B0;
constexpr unsigned first_channel_type = 0x10D0;

/// The definition that joined an image and a sampler.
const Instruction& sampled_image(const Module& source, Id id) {
  const Instruction* definition = &source[id];
  while (definition->op == OpCopyObject) definition = &source[(*definition)[0]];
  require(definition->op == OpSampledImage, "a sampled image comes from no OpSampledImage");
  return *definition;
}

/// `at` is the place of the optional mask of image operands.
const char* colour_suffix(const Instruction& it, std::size_t at, const Type* colour) {
  require(colour->isVectorTy() && llvm::cast<llvm::FixedVectorType>(colour)->getNumElements() == 4,
          "a pixel has not four channels");
  if (colour->isFPOrFPVectorTy()) return colour->getScalarType()->isHalfTy() ? "h" : "f";
  const std::uint32_t mask = at < it.operands.size() ? it[at] : 0;
  if ((mask & ImageOperandsSignExtendMask) != 0) return "i";
  return (mask & ImageOperandsZeroExtendMask) != 0 ? "ui" : "_by_formati";
}

Value* query(Reader& reader, Id image, const char* name) {
  return call_on_image(reader, name, reader.b.getInt32Ty(), image, {});
}

Value* size(Reader& reader, Id image, Type* type) {
  const std::string name = image_name(reader.source.type_of(image));
  llvm::SmallVector<const char*> queries{"get_image_width"};
  if (!name.starts_with("image1d")) queries.push_back("get_image_height");
  if (name.starts_with("image3d")) queries.push_back("get_image_depth");
  if (name.ends_with("array")) queries.push_back("get_image_array_size");
  require(type->isIntOrIntVectorTy(), "an image's size is no integer");
  Value* sizes = llvm::PoisonValue::get(type);
  for (const auto [index, side] : llvm::enumerate(queries)) {
    Value* value = reader.b.CreateZExtOrTrunc(query(reader, image, side), type->getScalarType());
    sizes = type->isVectorTy() ? reader.b.CreateInsertElement(sizes, value, index) : value;
  }
  return sizes;
}

}  // namespace

Value* call_on_image(Reader& reader, const llvm::Twine& name, Type* result, Id image,
                     llvm::ArrayRef<Value*> others) {
  const std::string kind = "ocl_" + image_name(reader.source.type_of(image));
  llvm::SmallVector<Value*> args{reader.value(image)};
  require(
      llvm::all_of(others,
                   [](const Value* v) { return is_numeric(v->getType()) || v->getType()->isTargetExtTy(); }),
      "an image access has the wrong operands");
  args.append(others.begin(), others.end());
  return reader.call(name, result, args, std::to_string(kind.size()) + kind);
}

Value* translate_image(Reader& reader, const Instruction& it) {
  const auto operand = [&](std::size_t index) { return reader.value(it[index]); };
  const auto read = [&](Id image, llvm::ArrayRef<Value*> args) {
    Type* colour = reader.type(it.type);
    return call_on_image(reader, llvm::Twine("read_image") + colour_suffix(it, 2, colour), colour, image,
                         args);
  };
  switch (it.op) {
    case OpSampledImage:
    case OpImage:
      return operand(0);
    case OpImageSampleExplicitLod: {
      operand(0);  // It is defined, so its copies lead to an end.
      const Instruction& joined = sampled_image(reader.source, it[0]);
      return read(joined[0], {reader.value(joined[1]), operand(1)});
    }
    case OpImageRead:
      return read(it[0], {operand(1)});
    case OpImageWrite:
      return call_on_image(reader, llvm::Twine("write_image") + colour_suffix(it, 3, operand(2)->getType()),
                           reader.b.getVoidTy(), it[0], {operand(1), operand(2)});
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
      return size(reader, it[0], reader.type(it.type));
    case OpImageQueryOrder:
      return reader.b.CreateSub(query(reader, it[0], "get_image_channel_order"),
                                reader.b.getInt32(first_channel_order));
    case OpImageQueryFormat:
      return reader.b.CreateSub(query(reader, it[0], "get_image_channel_data_type"),
                                reader.b.getInt32(first_channel_type));
    default:
      return nullptr;
  }
}

}  // namespace kl::cpu::spirv
