#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/element_type.h"
#include "core/model/experiment.h"

namespace kl {

/// A built-in type, or one of `structs` laid out. Throws Error at `where`.
ElementType resolve_type(const std::vector<StructType>& structs, const std::string& name,
                         const Location& where = {}, const std::string& key = "");

/// A name in an experiment file and OpenCL's number for it.
struct NamedConstant {
  std::string name;
  std::uint32_t value;
};

const std::vector<NamedConstant>& image_orders();
const std::vector<NamedConstant>& image_channels();
const std::vector<NamedConstant>& sampler_addressings();
const std::vector<NamedConstant>& sampler_filters();

struct ImageType {
  std::string kind;  ///< As in ImageFormat.
  std::size_t extents;
  std::uint32_t value;
  std::string name;  ///< After "CL_MEM_OBJECT_".
};

const std::vector<ImageType>& image_types();
/// Null where its kind and its number of extents do not go together.
const ImageType* image_type_of(const Buffer& image);

/// The type of a pixel as stored: "uchar4" for RGBA and unorm_int8.
std::string pixel_type(const ImageFormat& format);

}  // namespace kl
