#include "core/data/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <utility>
#include "core/support/error.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// NumPy's spelling without the byte order: "f4".
std::string type_code(Scalar scalar) {
  return (is_float(scalar) ? "f" : is_signed(scalar) ? "i" : "u") + std::to_string(size_of(scalar));
}

class Header {
public:
  Header(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  [[noreturn]] void fail(const std::string& why) const { throw Error({file_}, "", why); }

  /// What follows the key in the header's dictionary.
  std::string_view after(const std::string& key) const {
    std::size_t at = std::min(text_.find("'" + key + "'"), text_.find('"' + key + '"'));
    if (at != std::string_view::npos) at = text_.find(':', at);
    if (at == std::string_view::npos) fail("the .npy header has no '" + key + "'");
    return trim(text_.substr(at + 1));
  }

  /// A scalar, or a record. `swapped` gets the components that are stored with their high byte first.
  ElementType type(std::vector<Component>& swapped) const {
    std::string_view rest = after("descr");
    const bool is_record = rest.starts_with('[');
    ElementType record{.name = "record"};
    read_type(rest, "", record, swapped, 0);
    if (record.components.empty()) damaged();
    return is_record ? record : *builtin_type(to_string(record.components[0].scalar));
  }

  /// NumPy's order: the slowest-varying extent first.
  std::vector<std::uint64_t> shape() const {
    const std::string_view rest = after("shape");
    const std::size_t end = rest.find(')');
    if (!rest.starts_with('(') || end == std::string_view::npos) fail("the .npy header's 'shape' is damaged");
    std::vector<std::uint64_t> extents;
    for (const std::string& piece : split(rest.substr(1, end - 1), ',')) {
      const std::string_view digits = trim(piece);
      if (digits.empty()) continue;
      const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), extents.emplace_back());
      if (error != std::errc{} || extents.size() > 64) fail("the .npy header's 'shape' is damaged");
    }
    return extents;
  }

private:
  [[noreturn]] void damaged() const { fail("the .npy header's 'descr' is damaged"); }

  static bool take(std::string_view& rest, char wanted) {
    rest = trim(rest);
    if (!rest.starts_with(wanted)) return false;
    rest = trim(rest.substr(1));
    return true;
  }

  std::string take_text(std::string_view& rest) const {
    const std::size_t end =
        rest.starts_with('\'') || rest.starts_with('"') ? rest.find(rest[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) damaged();
    return std::string(std::exchange(rest, rest.substr(end + 1)).substr(1, end - 1));
  }

  std::size_t take_number(std::string_view& rest) const {
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    if (error != std::errc{}) damaged();
    rest.remove_prefix(end - rest.begin());
    return number;
  }

  Scalar scalar_of(const std::string& code) const {
    if (code.substr(1) == "b1") return Scalar::u8;
    for (int i = 0; i <= static_cast<int>(Scalar::f64); ++i) {
      if (type_code(static_cast<Scalar>(i)) == code.substr(1)) return static_cast<Scalar>(i);
    }
    fail("the array's type '" + valid_utf8(code) +
         "' is not an integer or float that OpenCL has; convert it with astype()");
  }

  /// Appends "'<f4'", or a list of fields: "[('name', TYPE), ('name', TYPE, (3,))]".
  void read_type(std::string_view& rest, const std::string& name, ElementType& record,
                 std::vector<Component>& swapped, int depth) const {
    constexpr std::size_t largest_record = 1 << 16;
    if (depth > limits::nesting || record.size > largest_record) fail("the array's records are too large");
    if (!take(rest, '[')) {
      const std::string code = take_text(rest);
      if (code.size() < 3) damaged();
      if (code[1] == 'V' && depth > 0) {
        std::string_view digits = std::string_view(code).substr(2);
        record.size += std::max<std::size_t>(1, take_number(digits));
        return;
      }
      record.components.push_back({scalar_of(code), record.size, name});
      record.size += size_of(record.components.back().scalar);
      if (code[0] == '>') swapped.push_back(record.components.back());
      return;
    }
    do {
      if (!take(rest, '(')) break;
      const std::string field = (name.empty() ? "" : name + ".") + take_text(rest);
      if (!take(rest, ',')) damaged();
      const std::string_view element = rest;
      const std::size_t before = record.size;
      read_type(rest, field, record, swapped, depth + 1);
      if (record.size == before) damaged();
      std::size_t count = 1;
      if (take(rest, ',') && take(rest, '(')) {
        for (; !take(rest, ')'); take(rest, ','))
          count = std::min(count * take_number(rest), 2 * largest_record);
      }
      for (std::size_t i = 1; i < count; ++i) {
        std::string_view again = element;
        read_type(again, field, record, swapped, depth + 1);
      }
      if (count == 0 || !take(rest, ')')) damaged();
    } while (take(rest, ','));
    if (!take(rest, ']')) damaged();
  }

  std::string_view text_;
  const std::string& file_;
};

std::string from_fortran_order(std::string_view bytes, const std::vector<std::uint64_t>& shape,
                               std::size_t size) {
  std::string result(bytes.size(), '\0');
  for (std::uint64_t source = 0; source < bytes.size() / size; ++source) {
    std::uint64_t rest = source;
    std::uint64_t target = 0;
    for (const std::uint64_t extent : shape) {
      target = target * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&result[target * size], &bytes[source * size], size);
  }
  return result;
}

std::string record_description(const ElementType& type) {
  std::string fields;
  std::size_t end = 0;
  const auto pad_to = [&](std::size_t offset) {
    if (offset > end) fields += "('', '|V" + std::to_string(offset - end) + "'), ";
  };
  for (const Component& part : type.components) {
    pad_to(part.offset);
    fields += "('" + part.name + "', '<" + type_code(part.scalar) + "'), ";
    end = part.offset + size_of(part.scalar);
  }
  pad_to(type.size);
  return "[" + fields + "]";
}

}  // namespace

BufferData parse_npy(std::string_view bytes, const std::string& file) {
  if (!bytes.starts_with(magic) || bytes.size() < 12) {
    throw Error({file}, "",
                bytes.starts_with("PK") ? "this is a .npz archive; save one array with numpy.save"
                                        : "this is not a .npy file; raw data needs another extension");
  }
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3)
    throw Error({file}, "", ".npy version " + std::to_string(version) + " is not supported");
  std::uint32_t length = 0;
  const std::size_t start = version == 1 ? 10 : 12;
  std::memcpy(&length, &bytes[8], start - 8);
  const Header header(bytes.substr(start, length), file);
  if (length > bytes.size() - start) header.fail("the file ends inside its header");

  std::vector<Component> swapped;
  const ElementType type = header.type(swapped);
  const std::vector<std::uint64_t> shape = header.shape();
  const std::size_t size = type.size;
  std::uint64_t total = size;
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(total, extent, &total)) header.fail("the array's shape is impossibly large");
  }
  const std::string_view body = bytes.substr(start + length);
  if (body.size() != total) {
    header.fail("the array's shape needs " + std::to_string(total) + " bytes, but the file holds " +
                std::to_string(body.size()));
  }
  BufferData data{file, type, {shape.rbegin(), shape.rend()}, {}};
  data.bytes = header.after("fortran_order").starts_with("True") ? from_fortran_order(body, shape, size)
                                                                 : std::string(body);
  for (const Component& part : swapped) {
    for (std::size_t at = part.offset; at < total; at += size)
      std::reverse(&data.bytes[at], &data.bytes[at] + size_of(part.scalar));
  }
  return data;
}

std::string to_npy(const BufferData& data) {
  const bool is_record = !builtin_type(data.type.name);
  const Scalar scalar = data.type.components.front().scalar;
  const std::size_t width = data.type.components.size();
  std::string shape;
  for (const std::uint64_t extent : data.shape) shape.insert(0, std::to_string(extent) + ", ");
  if (!is_record && width > 1) shape += std::to_string(width);
  std::string header =
      "{'descr': " + (is_record ? record_description(data.type) : "'<" + type_code(scalar) + "'") +
      ", 'fortran_order': False, 'shape': (" + shape + "), }";
  // Version 2 has room for any struct's description. The data starts at a multiple of 64 bytes.
  header.append(63 - (12 + header.size()) % 64, ' ') += '\n';
  const auto length = static_cast<std::uint32_t>(header.size());
  std::string file = std::string(magic) + '\2' + '\0';
  file.append(reinterpret_cast<const char*>(&length), sizeof length) += header;
  const std::size_t used = is_record ? data.type.size : width * size_of(scalar);
  if (used == data.type.size) return file += data.bytes;
  for (std::uint64_t i = 0; i < data.count(); ++i) file.append(data.bytes, i * data.type.size, used);
  return file;
}

}  // namespace kl
