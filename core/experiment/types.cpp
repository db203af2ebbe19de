#include "core/experiment/types.h"

#include <CL/cl.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::size_t most_components = 4096;

std::size_t aligned_to(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

struct Field {
  std::string type;
  std::string name;
  std::optional<std::size_t> length;
};

std::optional<Field> parse_field(std::string_view text) {
  Field field;
  text = trim(text);
  if (const std::size_t bracket = text.find('['); bracket != std::string_view::npos) {
    const auto [end, error] = std::from_chars(text.data() + bracket + 1, text.end(), field.length.emplace());
    if (error != std::errc{} || std::string_view(end, text.end()) != "]" || *field.length == 0)
      return std::nullopt;
    text = trim(text.substr(0, bracket));
  }
  const std::size_t space = text.rfind(' ');
  if (space == std::string_view::npos) return std::nullopt;
  field.type = trim(text.substr(0, space));
  field.name = text.substr(space + 1);
  return is_identifier(field.name) ? std::optional(field) : std::nullopt;
}

ElementType resolve(std::span<const StructType> structs, const std::string& name, const Location& where,
                    const std::string& key) {
  if (auto builtin = builtin_type(name)) return *builtin;
  const StructType* definition = find_named(structs, name);
  if (definition == nullptr) {
    std::vector<std::string> known = builtin_type_names();
    for (const StructType& other : structs) known.push_back(other.name);
    throw Error(where, key, "unknown type '" + name + "'" + suggestion(name, known));
  }
  if (definition->fields.empty()) throw Error(where, key, "the struct '" + name + "' has no fields");
  ElementType type{name, 0, 1, {}};
  for (const std::string& text : definition->fields) {
    const std::optional<Field> field = parse_field(text);
    if (!field)
      throw Error(where, key,
                  "cannot read the field '" + text + "'; write it as \"float4 position\" or \"int ids[4]\"");
    // Only earlier structs are in scope, so none can contain itself.
    const ElementType inner = resolve(structs.first(definition - structs.data()), field->type, where, key);
    type.size = aligned_to(type.size, inner.alignment);
    type.alignment = std::max(type.alignment, inner.alignment);
    for (std::size_t i = 0; i < field->length.value_or(1); ++i, type.size += inner.size) {
      const std::string path = field->name + (field->length ? "[" + std::to_string(i) + "]" : "");
      for (const Component& part : inner.components) {
        type.components.push_back(
            {part.scalar, type.size + part.offset, path + (part.name.empty() ? "" : ".") + part.name});
      }
      if (type.components.size() > most_components) {
        throw Error(
            where, key,
            "the struct '" + name + "' holds more than " + std::to_string(most_components) + " numbers");
      }
    }
  }
  type.size = aligned_to(type.size, type.alignment);
  return type;
}

}  // namespace

ElementType resolve_type(const std::vector<StructType>& structs, const std::string& name,
                         const Location& where, const std::string& key) {
  return resolve(structs, name, where, key);
}

const std::vector<NamedConstant>& image_orders() {
  static const std::vector<NamedConstant> all{
      {"R", CL_R},   {"RG", CL_RG},     {"RGBA", CL_RGBA},           {"BGRA", CL_BGRA},          {"A", CL_A},
      {"RA", CL_RA}, {"ARGB", CL_ARGB}, {"INTENSITY", CL_INTENSITY}, {"LUMINANCE", CL_LUMINANCE}};
  return all;
}

const std::vector<NamedConstant>& image_channels() {
  static const std::vector<NamedConstant> all{{"float", CL_FLOAT},
                                              {"half_float", CL_HALF_FLOAT},
                                              {"unorm_int8", CL_UNORM_INT8},
                                              {"unorm_int16", CL_UNORM_INT16},
                                              {"snorm_int8", CL_SNORM_INT8},
                                              {"snorm_int16", CL_SNORM_INT16},
                                              {"signed_int8", CL_SIGNED_INT8},
                                              {"signed_int16", CL_SIGNED_INT16},
                                              {"signed_int32", CL_SIGNED_INT32},
                                              {"unsigned_int8", CL_UNSIGNED_INT8},
                                              {"unsigned_int16", CL_UNSIGNED_INT16},
                                              {"unsigned_int32", CL_UNSIGNED_INT32}};
  return all;
}

const std::vector<NamedConstant>& sampler_addressings() {
  static const std::vector<NamedConstant> all{{"none", CL_ADDRESS_NONE},
                                              {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                              {"clamp", CL_ADDRESS_CLAMP},
                                              {"repeat", CL_ADDRESS_REPEAT},
                                              {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};
  return all;
}

const std::vector<NamedConstant>& sampler_filters() {
  static const std::vector<NamedConstant> all{{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}};
  return all;
}

std::string pixel_type(const ImageFormat& format) {
  const std::string& channel = format.channel;
  std::string scalar = channel == "half_float" ? "half" : "float";
  if (contains(channel, "int")) {
    scalar = std::string(channel[0] == 'u' ? "u" : "") + (channel.ends_with("8")    ? "char"
                                                          : channel.ends_with("16") ? "short"
                                                                                    : "int");
  }
  const std::size_t letters = format.order.size();
  return scalar + (letters == 2 || letters == 4 ? std::to_string(letters) : "");
}

const std::vector<ImageType>& image_types() {
  static const std::vector<ImageType> all{{"plain", 1, CL_MEM_OBJECT_IMAGE1D, "IMAGE1D"},
                                          {"plain", 2, CL_MEM_OBJECT_IMAGE2D, "IMAGE2D"},
                                          {"plain", 3, CL_MEM_OBJECT_IMAGE3D, "IMAGE3D"},
                                          {"array", 2, CL_MEM_OBJECT_IMAGE1D_ARRAY, "IMAGE1D_ARRAY"},
                                          {"array", 3, CL_MEM_OBJECT_IMAGE2D_ARRAY, "IMAGE2D_ARRAY"},
                                          {"buffer", 1, CL_MEM_OBJECT_IMAGE1D_BUFFER, "IMAGE1D_BUFFER"}};
  return all;
}

const ImageType* image_type_of(const Buffer& image) {
  for (const ImageType& type : image_types()) {
    if (type.kind == image.image->kind && type.extents == image.shape.size()) return &type;
  }
  return nullptr;
}

}  // namespace kl
