#include <utility>
#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/limits.h"
#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/pixel.h"
#include "cpu-backend/builtins/image_formats.h"

namespace kl::cpu {
namespace {

struct Extents {
  BoxSize wanted;
  BoxSize limit;
};

/// Nothing for a type that is no image. The fields that a type does not use are ignored.
std::optional<Extents> extents_of(const cl_image_desc& desc) {
  using namespace limits;
  const size_t width = desc.image_width;
  switch (desc.image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return Extents{{width, 1, 1}, {image_2d_size, 1, 1}};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return Extents{{width, 1, 1}, {image_buffer_pixels, 1, 1}};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return Extents{{width, desc.image_array_size, 1}, {image_2d_size, image_layers, 1}};
    case CL_MEM_OBJECT_IMAGE2D:
      return Extents{{width, desc.image_height, 1}, {image_2d_size, image_2d_size, 1}};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return Extents{{width, desc.image_height, desc.image_array_size},
                     {image_2d_size, image_2d_size, image_layers}};
    case CL_MEM_OBJECT_IMAGE3D:
      return Extents{{width, desc.image_height, desc.image_depth},
                     {image_3d_size, image_3d_size, image_3d_size}};
    default:
      return std::nullopt;
  }
}

/// A layout without pitches or memory. `malformed` is the error for a descriptor that makes no sense.
ImageLayout shape_of(const cl_image_format* format, const cl_image_desc* desc, cl_int malformed) {
  const std::size_t pixel_bytes = checked_pixel_bytes(format);
  const auto extents = desc ? extents_of(*desc) : std::nullopt;
  require(extents.has_value(), malformed, "the image descriptor is null, or its type unknown");
  require(desc->num_mip_levels == 0 && desc->num_samples == 0, malformed,
          "images have no mipmaps or samples");
  for (std::size_t axis = 0; axis < extents->wanted.size(); ++axis) {
    require(extents->wanted[axis] > 0, malformed, "an extent of the image is 0");
    require(extents->wanted[axis] <= extents->limit[axis], CL_INVALID_IMAGE_SIZE,
            "the image exceeds the device's limits");
  }
  ImageLayout layout{.type = desc->image_type, .pixel_bytes = pixel_bytes, .extent = extents->wanted};
  layout.descriptor = {
      .channel_order = static_cast<int>(format->image_channel_order),
      .channel_type = static_cast<int>(format->image_channel_data_type),
      .width = static_cast<int>(desc->image_width),
      .height = static_cast<int>(layout.has_height() ? desc->image_height : 1),
      .depth = static_cast<int>(layout.type == CL_MEM_OBJECT_IMAGE3D ? desc->image_depth : 1),
      .array_size = static_cast<int>(layout.is_array() ? desc->image_array_size : 1)};
  return layout;
}

/// Sets the pitches, of which 0 means "no padding", and returns the bytes that the image spans.
std::size_t set_pitches(ImageLayout& layout, std::size_t row_pitch, std::size_t slice_pitch,
                        cl_int malformed) {
  ImageDescriptor& image = layout.descriptor;
  const std::size_t row_bytes = image.width * layout.pixel_bytes;
  if (row_pitch == 0) row_pitch = row_bytes;
  const std::size_t slice_bytes = saturating_mad(row_pitch, image.height);
  if (slice_pitch == 0 || !layout.has_slices()) slice_pitch = slice_bytes;
  require(row_pitch >= row_bytes && row_pitch % layout.pixel_bytes == 0, malformed,
          "the row pitch is less than a row, or no multiple of a pixel");
  require(slice_pitch >= slice_bytes && slice_pitch % row_pitch == 0, malformed,
          "the slice pitch is less than a slice, or no multiple of the row pitch");
  const std::size_t size =
      saturating_mad(slice_pitch, static_cast<std::size_t>(image.depth) * image.array_size);
  require(size <= max_allocation_bytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  image.row_pitch = static_cast<long>(row_pitch);
  image.slice_pitch = static_cast<long>(slice_pitch);
  return size;
}

/// The object whose memory an image shares: a buffer or, for a 2D image, another just like it.
Memory& parent_of(const Context& context, const cl_image_desc& desc, const ImageLayout& layout) {
  Memory* parent = Memory::find(desc.buffer);
  require(parent && parent->context.get() == &context, CL_INVALID_IMAGE_DESCRIPTOR,
          "mem_object is no object of the image's context");
  if (!parent->image) return *parent;
  const ImageLayout& other = *parent->image;
  require(layout.type == CL_MEM_OBJECT_IMAGE2D && other.type == layout.type, CL_INVALID_IMAGE_DESCRIPTOR,
          "only a 2D image is made from an image, and from a 2D one");
  require(other.extent == layout.extent &&
              other.descriptor.channel_order == layout.descriptor.channel_order &&
              other.descriptor.channel_type == layout.descriptor.channel_type &&
              (desc.image_row_pitch == 0 || std::cmp_equal(desc.image_row_pitch, other.descriptor.row_pitch)),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image differs from the one that it is made from");
  return *parent;
}

Ref<Memory> view_of(Memory& parent, cl_mem_flags flags, std::size_t row_pitch, ImageLayout& layout) {
  if (parent.image) row_pitch = parent.image->descriptor.row_pitch;
  // A 1D view has one row, which programs describe with the pitch of their buffer.
  if (layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) row_pitch = 0;
  require(row_pitch % layout.pixel_bytes == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the row pitch is no multiple of a pixel");
  const std::size_t size = set_pitches(layout, row_pitch, 0, CL_INVALID_IMAGE_DESCRIPTOR);
  require(size <= parent.size, CL_INVALID_IMAGE_DESCRIPTOR, "the buffer is smaller than the image");
  return makeIntrusiveRefCnt<Memory>(parent, flags, 0, size);
}

Ref<Memory> new_image(Context& context, cl_mem_flags flags, const cl_image_desc& desc, void* host_pointer,
                      ImageLayout& layout, cl_int malformed) {
  require(host_pointer || (desc.image_row_pitch == 0 && desc.image_slice_pitch == 0), malformed,
          "pitches are given without host_ptr");
  std::size_t size = set_pitches(layout, desc.image_row_pitch, desc.image_slice_pitch, malformed);
  ImageLayout host = layout;
  host.descriptor.data = host_pointer;
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) size = set_pitches(layout, 0, 0, malformed);
  auto image = makeIntrusiveRefCnt<Memory>(context, flags, size, host_pointer);
  layout.descriptor.data = image->data();
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    const BoxSize origin{};
    copy_box(context.devices.front()->team, layout.box(origin.data(), layout.extent),
             host.box(origin.data(), layout.extent), layout.bytes_of(layout.extent));
  }
  return image;
}

template <cl_int malformed>
cl_mem create_image_with_properties(cl_context context_id, const cl_mem_properties* list, cl_mem_flags flags,
                                    const cl_image_format* format, const cl_image_desc* desc,
                                    void* host_pointer) {
  Context& context = Context::from(context_id);
  auto properties = checked_properties(list);
  check_memory_flags(flags);
  ImageLayout layout = shape_of(format, desc, malformed);
  const bool is_view = desc->buffer || layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  require(!is_view || layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || layout.type == CL_MEM_OBJECT_IMAGE2D,
          malformed, "this type of image takes no buffer");
  check_host_pointer(flags, host_pointer);
  const auto image = is_view
                         ? view_of(parent_of(context, *desc, layout), flags, desc->image_row_pitch, layout)
                         : new_image(context, flags, *desc, host_pointer, layout, malformed);
  layout.descriptor.data = image->data();
  image->image = layout;
  image->properties = std::move(properties);
  return image->publish();
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* desc, void* host_pointer) {
  return create_image_with_properties<CL_INVALID_IMAGE_DESCRIPTOR>(context, nullptr, flags, format, desc,
                                                                   host_pointer);
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host_pointer) {
  const cl_image_desc desc{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  return create_image_with_properties<CL_INVALID_IMAGE_SIZE>(context, nullptr, flags, format, &desc,
                                                             host_pointer);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch,
                       void* host_pointer) {
  Context::from(context);
  require(depth > 1, CL_INVALID_IMAGE_SIZE, "clCreateImage3D needs a depth of 2 or more");
  const cl_image_desc desc{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
  return create_image_with_properties<CL_INVALID_IMAGE_SIZE>(context, nullptr, flags, format, &desc,
                                                             host_pointer);
}

void get_supported_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                           cl_image_format* formats, cl_uint* count) {
  Context::from(context);
  check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
  require(extents_of({.image_type = type}).has_value(), CL_INVALID_VALUE, "the image type is unknown");
  require(!formats || capacity > 0, CL_INVALID_VALUE, "there is no room for a result");
  const auto all = supported_image_formats();
  for (std::size_t i = 0; formats && i < std::min<std::size_t>(capacity, all.size()); ++i) {
    formats[i] = {all[i].channel_order, all[i].channel_type};
  }
  if (count) *count = all.size();
}

void get_image_info(cl_mem id, cl_image_info name, size_t capacity, void* value, size_t* size) {
  const Memory& memory = Memory::from(id);
  require(memory.image.has_value(), CL_INVALID_MEM_OBJECT, "the object is not an image");
  const ImageLayout& layout = *memory.image;
  const ImageDescriptor& image = layout.descriptor;
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_IMAGE_FORMAT:
      return answer.value<cl_image_format>(layout.format());
    case CL_IMAGE_ELEMENT_SIZE:
      return answer.value<size_t>(layout.pixel_bytes);
    case CL_IMAGE_ROW_PITCH:
      return answer.value<size_t>(image.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
      return answer.value<size_t>(layout.has_slices() ? image.slice_pitch : 0);
    case CL_IMAGE_WIDTH:
      return answer.value<size_t>(image.width);
    case CL_IMAGE_HEIGHT:
      return answer.value<size_t>(layout.has_height() ? image.height : 0);
    case CL_IMAGE_DEPTH:
      return answer.value<size_t>(layout.type == CL_MEM_OBJECT_IMAGE3D ? image.depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
      return answer.value<size_t>(layout.is_array() ? image.array_size : 0);
    case CL_IMAGE_BUFFER:
      return answer.value<cl_mem>(memory.parent ? memory.parent->id() : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return answer.value<cl_uint>(0);
    default:
      unknown_query();
  }
}

}  // namespace

void add_image_entries(cl_icd_dispatch& table) {
  table.clCreateImage = entry<create_image>;
  table.clCreateImageWithProperties = entry<create_image_with_properties<CL_INVALID_IMAGE_DESCRIPTOR>>;
  table.clCreateImage2D = entry<create_image_2d>;
  table.clCreateImage3D = entry<create_image_3d>;
  table.clGetSupportedImageFormats = entry<get_supported_formats>;
  table.clGetImageInfo = entry<get_image_info>;
}

}  // namespace kl::cpu
