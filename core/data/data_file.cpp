#include "core/data/data_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <map>
#include "core/data/npy.h"
#include "core/data/number_table.h"
#include "core/data/picture.h"
#include "core/model/scalar_types.h"
#include "core/support/error.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

std::string extension_of(const std::string& name) {
  return lower_case(std::filesystem::path(name).extension().string());
}

/// Raw numbers are all but never made of printable characters alone.
bool is_printable(std::string_view bytes) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; };
  if (std::ranges::any_of(bytes, is_control) || bytes.find_first_of(" ,;\t\n") == std::string_view::npos)
    return false;
  // A heading or a comment may be in any script, but the last line is numbers.
  const std::string_view text = trim(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  return std::ranges::all_of(text.substr(text.rfind('\n') + 1), [](unsigned char c) { return c <= '~'; });
}

bool is_table(const std::string& bytes, const std::string& file, const ElementType& type,
              std::optional<std::uint64_t> wanted_bytes) {
  const std::string extension = extension_of(file);
  if (extension == ".csv" || extension == ".tsv") return true;
  if (extension == ".bin" || extension == ".raw") return false;
  const bool holds_characters =
      std::ranges::all_of(type.components, [](const Component& part) { return size_of(part.scalar) == 1; });
  if (!holds_characters) return extension == ".txt" || is_printable(bytes);
  return wanted_bytes != bytes.size() && is_printable(bytes) &&
         bytes.find_first_not_of("0123456789+-,; \t\r\n") == std::string::npos;
}

/// `shape` counts numbers. Where its first extent is an element's components, the others are the buffer's.
BufferData to_elements(std::vector<std::uint64_t> shape, std::uint64_t count,
                       const std::function<Exact(std::uint64_t)>& number, const std::string& file,
                       const ElementType& type) {
  const std::size_t width = type.components.size();
  if (count == 0 || count % width != 0) {
    throw Error({file}, "",
                "it holds " + std::to_string(count) + " numbers, which do not fill elements of " + type.name);
  }
  const bool has_width = width > 1 && shape.size() > 1 && shape[0] == width;
  if (has_width) shape.erase(shape.begin());
  if (shape.empty() || shape.size() > 3 || (width > 1 && !has_width)) shape = {count / width};
  BufferData data{file, type, std::move(shape), {}};
  if (!number) return data;
  data.bytes.resize(count / width * type.size);
  for (std::uint64_t i = 0; i < count; ++i) {
    const Component& part = type.components[i % width];
    const Exact value = number(i);
    if (!fits(part.scalar, value))
      throw Error({file}, "",
                  "it holds " + format_exact(value) + ", which does not fit the type " +
                      std::string(to_string(part.scalar)));
    store_scalar(part.scalar, value, &data.bytes[i / width * type.size + part.offset]);
  }
  return data;
}

Exact number_at(Scalar scalar, const char* address) {
  return with_type(scalar, [&](auto zero) -> Exact {
    const auto value = load<decltype(zero)>(address);
    if constexpr (std::is_integral_v<decltype(zero)>)
      return value;
    else
      return static_cast<double>(value);
  });
}

/// "position" of "position.x" and "position[0]".
std::string field_of(const Component& part) {
  return part.name.substr(0, part.name.find_first_of(".["));
}

/// Fields are matched by name where the array has all of the struct's, and else in their order.
BufferData from_records(const BufferData& array, const std::string& file, const ElementType& type) {
  std::vector<Component> sources;
  std::map<std::string, std::size_t> taken;
  for (const Component& part : type.components) {
    std::size_t skip = taken[field_of(part)]++;
    for (const Component& source : array.type.components) {
      if (field_of(source) == field_of(part) && std::exchange(skip, skip - 1) == 0) sources.push_back(source);
    }
  }
  const std::size_t width = type.components.size();
  if (sources.size() != width) sources = array.type.components;
  if (sources.size() != width) {
    throw Error({file}, "",
                "its records have " + std::to_string(sources.size()) + " numbers, but a " + type.name +
                    " has " + std::to_string(width));
  }
  std::vector<std::uint64_t> shape = array.shape;
  if (width > 1) shape.insert(shape.begin(), width);
  return to_elements(
      shape, array.count() * width,
      [&](std::uint64_t i) {
        const Component& source = sources[i % width];
        return number_at(source.scalar, &array.bytes[i / width * array.type.size + source.offset]);
      },
      file, type);
}

BufferData from_array(BufferData array, const std::string& file, const ElementType& type) {
  if (!builtin_type(array.type.name)) return from_records(array, file, type);
  const Scalar scalar = array.type.components[0].scalar;
  const bool is_packed = type.size == type.components.size() * array.type.size;
  if (is_packed &&
      std::ranges::all_of(type.components, [&](const Component& part) { return part.scalar == scalar; })) {
    BufferData data = to_elements(array.shape, array.count(), nullptr, file, type);
    data.bytes = std::move(array.bytes);
    return data;
  }
  return to_elements(
      array.shape, array.count(),
      [&](std::uint64_t i) { return number_at(scalar, &array.bytes[i * array.type.size]); }, file, type);
}

}  // namespace

bool is_data_file_name(const std::string& name) {
  return has(std::array{".npy", ".csv", ".tsv", ".txt", ".dat", ".bin", ".raw"}, extension_of(name)) ||
         is_picture_name(name);
}

BufferData parse_data_file(std::string bytes, const std::string& file, const ElementType& type,
                           std::optional<std::uint64_t> wanted_bytes) {
  if (extension_of(file) == ".npy" || (bytes.starts_with("\x93NUMPY") && wanted_bytes != bytes.size()))
    return from_array(parse_npy(bytes, file), file, type);
  if (is_picture_name(file)) return parse_picture(bytes, file, type, wanted_bytes);
  if (is_table(bytes, file, type, wanted_bytes)) {
    const NumberTable table = parse_number_table(bytes, file);
    return to_elements(
        table.shape, table.numbers.size(), [&](std::uint64_t i) { return table.numbers[i]; }, file, type);
  }
  if (bytes.empty() || bytes.size() % type.size != 0) {
    throw Error({file}, "",
                "it has " + std::to_string(bytes.size()) + " bytes, but a " + type.name + " has " +
                    std::to_string(type.size));
  }
  const std::uint64_t count = bytes.size() / type.size;
  return {file, type, {count}, std::move(bytes)};
}

std::vector<std::uint64_t> data_file_shape(const std::filesystem::path& path, const ElementType& type) {
  return parse_data_file(read_file(path, limits::data_bytes), path.string(), type).shape;
}

}  // namespace kl
