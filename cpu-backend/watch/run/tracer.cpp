#include "cpu-backend/watch/run/tracer.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace kl::cpu::watch {
namespace {

using Kind = ValueType::Kind;

constexpr std::size_t most_values_a_step = 64;
constexpr std::size_t most_local_changes = 200'000;

template <class Number>
std::string shortest(Number number) {
  std::array<char, 32> text;
  return std::isnan(number) ? "nan"
                            : std::string(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
}

std::string pointer_text(const Layout& layout, Address address) {
  const std::size_t object = object_at(address);
  if (object >= layout.tables.objects.size()) return address == 0 ? "null" : "a stray pointer";
  const Object& target = layout.tables.objects[object];
  const auto offset = static_cast<std::int64_t>(address - address_of(object));
  if (target.type.kind != Kind::array && offset == 0) return "&" + target.name;
  const auto element = static_cast<std::int64_t>(element_bytes(target));
  return "&" + target.name + "[" + std::to_string(llvm::divideFloorSigned(offset, element)) + "]";
}

/// Names and prints the scalars and vectors that lie in some bytes of an object.
struct Lister {
  const Layout& layout;
  const Bytes& bytes;
  std::size_t most;
  std::vector<TraceValue>& values;

  std::string scalar_text(const ValueType& type, std::uint64_t offset) const {
    const std::uint64_t start = offset - bytes.offset;
    if (bytes.marks && std::any_of(bytes.marks + start, bytes.marks + start + type.size, std::identity()))
      return "unwritten";
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data + start, std::min<std::uint64_t>(type.size, sizeof bits));
    if (type.kind == Kind::pointer) return pointer_text(layout, bits);
    if (type.kind == Kind::signed_integer) return shortest(llvm::SignExtend64(bits, 8 * type.size));
    if (type.kind != Kind::real) return shortest(bits);
    if (type.size == sizeof(double)) return shortest(std::bit_cast<double>(bits));
    if (type.size == sizeof(float)) return shortest(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    return shortest(llvm::APFloat(llvm::APFloat::IEEEhalf(), llvm::APInt(16, bits)).convertToFloat());
  }

  static std::string suffix(const ValueType& type, std::uint64_t index) {
    if (type.kind == Kind::array) return "[" + std::to_string(index) + "]";
    return type.size <= 4 * type.parts[0].size ? std::string(".") + "xyzw"[index]
                                               : std::string(".s") + "0123456789abcdef"[index];
  }

  /// `size` is the type's own, except for the array that a pointer argument leads to.
  void visit(const std::string& name, const ValueType& type, std::uint64_t offset, std::uint64_t size) const {
    const std::uint64_t end = bytes.offset + bytes.size;
    if (values.size() >= most || offset >= end || offset + size <= bytes.offset || type.kind == Kind::opaque)
      return;
    if (type.kind == Kind::record) {
      for (const ValueType& field : type.parts)
        visit(name + "." + field.name, field, offset + field.offset, field.size);
      return;
    }
    const bool is_whole = offset >= bytes.offset && offset + size <= end;
    if (type.parts.empty()) {
      if (is_whole) values.push_back({name, scalar_text(type, offset)});
      return;
    }
    const ValueType& element = type.parts[0];
    if (element.size == 0) return;
    const std::uint64_t count = type.kind == Kind::vector ? type.lanes : size / element.size;
    if (type.kind == Kind::vector && is_whole) {
      std::string text;
      for (std::uint64_t lane = 0; lane < count; ++lane)
        text.append(lane == 0 ? "[" : ", ").append(scalar_text(element, offset + lane * element.size));
      values.push_back({name, text + "]"});
      return;
    }
    for (std::uint64_t index = (std::max(bytes.offset, offset) - offset) / element.size;
         index < count && offset + index * element.size < end && values.size() < most; ++index)
      visit(name + suffix(type, index), element, offset + index * element.size, element.size);
  }
};

}  // namespace

std::uint64_t element_bytes(const Object& object) {
  const ValueType* type = &object.type;
  while (type->kind == Kind::array) type = &type->parts[0];
  return std::max<std::uint64_t>(type->size, 1);
}

Tracer::Tracer(const Layout& layout) : steps{{layout.tables.start}}, layout_(layout) {}

void Tracer::enter_line(const Place& place, bool is_repeat) {
  const TraceStep& last = steps.back();
  if (!is_repeat && !last.is_barrier && last.place.line == place.line && last.place.file == place.file)
    return;
  is_cut |= steps.size() >= layout_.request.max_steps;
  if (!is_cut) steps.push_back({place});
}

void Tracer::list(const Bytes& bytes, std::size_t most, std::vector<TraceValue>& values) const {
  const Object& object = layout_.tables.objects[bytes.object];
  if (object.name.empty()) return;
  const bool is_foreign = !object.function.empty() && object.function != steps.back().place.function;
  Lister{layout_, bytes, most, values}.visit(is_foreign ? object.function + "::" + object.name : object.name,
                                             object.type, 0, layout_.storage[bytes.object].size);
}

void Tracer::note(TraceValue value) {
  std::vector<TraceValue>& values = steps.back().values;
  const auto known = std::ranges::find(values, value.name, &TraceValue::name);
  if (known != values.end()) {
    value.is_written |= known->is_written;
    *known = std::move(value);
  } else if (values.size() < most_values_a_step) {
    values.push_back(std::move(value));
  }
}

void Tracer::access(const Bytes& bytes, bool writes) {
  if (is_cut) return;
  std::vector<TraceValue> values;
  list(bytes, most_values_a_step, values);
  for (TraceValue& value : values) {
    // That `a` is `&a[0]` goes without saying.
    if (value.text == "&" + value.name + "[0]") continue;
    value.is_written = writes;
    value.space = layout_.storage[bytes.object].space;
    note(std::move(value));
  }
}

void Tracer::access_image(std::uint32_t object, const Site& site, const Pixel& pixel) {
  if (is_cut) return;
  const auto bracketed = [](std::span<const double> numbers, bool are_real) {
    std::string text;
    for (const double number : numbers) {
      const bool is_whole = !are_real && number == std::floor(number) && std::abs(number) < 0x1p32;
      text.append(text.empty() ? "[" : ", ")
          .append(is_whole ? shortest(static_cast<std::int64_t>(number))
                           : shortest(static_cast<float>(number)));
    }
    return text + "]";
  };
  note({layout_.tables.objects[object].name + bracketed({pixel.at, site.lanes}, false),
        bracketed(pixel.colour, site.is_real), site.changes, AddressSpace::global});
}

void Tracer::refuse(Address address, bool writes) {
  if (is_cut) return;
  const std::string place = pointer_text(layout_, address);
  note({place.substr(place.starts_with('&')), "out of bounds", writes, AddressSpace::global});
}

void Tracer::pass_barrier(const std::byte* data, const Mark* marks) {
  if (is_cut) return;
  steps.back().is_barrier = true;
  std::vector<TraceValue> values;
  for (std::uint32_t object = 0; object < layout_.storage.size(); ++object) {
    const Storage& storage = layout_.storage[object];
    if (storage.space == AddressSpace::local)
      list({object, 0, storage.size, data + storage.offset, marks + storage.offset}, most_local_changes,
           values);
  }
  for (TraceValue& value : values) {
    if (std::exchange(local_[value.name], value.text) == value.text) continue;
    value.space = AddressSpace::local;
    steps.back().local.push_back(std::move(value));
    ++local_changes_;
  }
  is_cut |= local_changes_ > most_local_changes;
}

}  // namespace kl::cpu::watch
