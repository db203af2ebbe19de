// Image queries, and the adapters from every form of read and write to library/image.cl.

#include <cstddef>

#include "cpu-backend/builtins/families/family.h"
#include "cpu-backend/builtins/image_descriptor.h"

namespace kl::cpu {
namespace {

using namespace llvm;

template <std::size_t offset>
Value* emit_field(const Overload& overload) {
  IRBuilder<>& ir = overload.ir;
  Value* field =
      ir.CreateLoad(ir.getInt32Ty(), ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), overload.arg(0), offset));
  return ir.CreateZExt(field, overload.result_type()->getScalarType());
}

constexpr Emitter emit_width = emit_field<offsetof(ImageDescriptor, width)>;
constexpr Emitter emit_height = emit_field<offsetof(ImageDescriptor, height)>;
constexpr Emitter emit_depth = emit_field<offsetof(ImageDescriptor, depth)>;

unsigned dimensions(const Overload& overload) {
  return overload.element.contains("1d") ? 1 : overload.element.contains("2d") ? 2 : 3;
}

Value* emit_extent(const Overload& overload) {
  Value* extent = Constant::getNullValue(overload.result_type());
  for (unsigned axis = 0; axis < dimensions(overload); ++axis)
    extent = overload.ir.CreateInsertElement(
        extent, std::array{emit_width, emit_height, emit_depth}[axis](overload), axis);
  return extent;
}

Value* pad_to_four(IRBuilder<>& ir, Value* coordinate) {
  Type* type = coordinate->getType();
  if (!type->isVectorTy())
    return ir.CreateInsertElement(Constant::getNullValue(FixedVectorType::get(type, 4)), coordinate,
                                  ir.getInt32(0));
  // The fourth of four has no meaning, and programs leave it undefined.
  const int zero = lane_count(type);
  return ir.CreateShuffleVector(coordinate, Constant::getNullValue(type), {0, 1, 2, zero});
}

/// The arguments that all of the library's image functions begin with.
SmallVector<Value*> image_and_shape(const Overload& overload) {
  if (overload.element.contains("depth")) overload.unsupported();
  IRBuilder<>& ir = overload.ir;
  const int kind = overload.name.ends_with("ui") ? 2 : overload.name.ends_with("i") ? 1 : 0;
  Value* chosen = ir.getInt32(kind);
  // SPIR-V's integers have no sign, so the image's format decides.
  if (overload.name.ends_with("_by_formati")) {
    constexpr unsigned first_unsigned_type = 0x10DA;
    Value* type = ir.CreateLoad(ir.getInt32Ty(),
                                ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), overload.arg(0),
                                                              offsetof(ImageDescriptor, channel_type)));
    chosen =
        ir.CreateSelect(ir.CreateICmpUGE(type, ir.getInt32(first_unsigned_type)), ir.getInt32(2), chosen);
  }
  return {overload.arg(0), ir.getInt32(dimensions(overload)), ir.getInt1(overload.element.contains("array")),
          chosen};
}

Type* colour_bits(const Overload& overload) {
  return FixedVectorType::get(overload.ir.getInt32Ty(), 4);
}

/// The library has floats where the overload has halves.
Type* library_colour(const Overload& overload) {
  return overload.name.ends_with("i") ? colour_bits(overload)
                                      : FixedVectorType::get(overload.ir.getFloatTy(), 4);
}

Value* emit_read(const Overload& overload) {
  const bool has_sampler = overload.function.arg_size() == 3;
  Value* coordinate = pad_to_four(overload.ir, overload.arg(has_sampler ? 2 : 1));
  auto args = image_and_shape(overload);
  args.append({has_sampler ? overload.arg(1) : overload.ir.getInt64(0), coordinate});
  const char* symbol = coordinate->getType()->isFPOrFPVectorTy() ? "__kl_read_at_float" : "__kl_read_at_int";
  Value* colour =
      overload.ir.CreateBitCast(overload.call(symbol, colour_bits(overload), args), library_colour(overload));
  return overload.name.ends_with("h") ? overload.ir.CreateFPTrunc(colour, overload.result_type()) : colour;
}

Value* emit_write(const Overload& overload) {
  Value* colour = overload.arg(2);
  if (overload.name.ends_with("h")) colour = overload.ir.CreateFPExt(colour, library_colour(overload));
  auto args = image_and_shape(overload);
  args.append(
      {pad_to_four(overload.ir, overload.arg(1)), overload.ir.CreateBitCast(colour, colour_bits(overload))});
  return overload.call("__kl_write", overload.result_type(), args);
}

}  // namespace

Emitter find_image_function(StringRef name) {
  return StringSwitch<Emitter>(name)
      .Cases({"read_imagef", "read_imageh", "read_imagei", "read_imageui", "read_image_by_formati"},
             emit_read)
      .Cases({"write_imagef", "write_imageh", "write_imagei", "write_imageui", "write_image_by_formati"},
             emit_write)
      .Case("get_image_width", emit_width)
      .Case("get_image_height", emit_height)
      .Case("get_image_depth", emit_depth)
      .Case("get_image_array_size", emit_field<offsetof(ImageDescriptor, array_size)>)
      .Case("get_image_channel_order", emit_field<offsetof(ImageDescriptor, channel_order)>)
      .Case("get_image_channel_data_type", emit_field<offsetof(ImageDescriptor, channel_type)>)
      .Case("get_image_dim", emit_extent)
      .Default(nullptr);
}

}  // namespace kl::cpu
