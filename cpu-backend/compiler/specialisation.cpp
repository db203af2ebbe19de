#include "cpu-backend/compiler/specialisation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "cpu-backend/builtins/image_descriptor.h"

namespace kl::cpu {
namespace {

/// Integers decide trip counts, strides and branches. Floats seldom do, and they change more often.
bool is_integer(const ArgInfo& arg) {
  constexpr std::array<std::string_view, 8> names{"char", "uchar", "short", "ushort",
                                                  "int",  "uint",  "long",  "ulong"};
  return arg.kind == ArgKind::value && std::ranges::find(names, arg.base_type) != names.end();
}

bool is_memory(const ArgInfo& arg) {
  return arg.kind == ArgKind::buffer || arg.kind == ArgKind::image;
}

std::uint64_t value_of(const ArgInfo& arg, const LaunchRequest& request) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, request.args.data() + arg.offset, arg.size);
  if (arg.kind != ArgKind::image) return bits;
  const auto* image = std::bit_cast<const ImageDescriptor*>(bits);
  return llvm::Make_64(image->channel_order, image->channel_type);
}

std::uint32_t member_of(const ArgInfo& arg, std::size_t member, const LaunchRequest& request) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, request.args.data() + arg.offset + arg.int_members[member], sizeof bits);
  return bits;
}

bool overlap(const MemoryRange& a, const MemoryRange& b) {
  return a.begin < b.begin + b.size && b.begin < a.begin + a.size;
}

bool has_narrow_ids(const NdRange& range) {
  constexpr std::uint64_t limit = Specialisation::narrow_id_limit;
  for (unsigned d = 0; d < 3; ++d)
    if (range.global[d] > limit || range.offset[d] > limit - range.global[d]) return false;
  return true;
}

bool has_small_memory(const LaunchRequest& request) {
  return std::ranges::all_of(
      request.memory, [](const MemoryRange& m) { return m.size < Specialisation::small_memory_limit; });
}

bool has_aligned_memory(const LaunchRequest& request) {
  return std::ranges::all_of(request.memory, [](const MemoryRange& m) {
    return std::bit_cast<std::uintptr_t>(m.begin) % Specialisation::memory_alignment == 0;
  });
}

std::string size_text(const Extent& size) {
  std::string text = std::to_string(size[0]);
  const unsigned dimensions = size[2] > 1 ? 3 : 1 + (size[1] > 1);
  for (unsigned d = 1; d < dimensions; ++d) text += " x " + std::to_string(size[d]);
  return text;
}

}  // namespace

Specialisation Specialisation::general(const KernelInfo& kernel, const Extent& local) {
  return {.local = local, .args = std::vector<Argument>(kernel.args.size())};
}

Specialisation Specialisation::exact(const KernelInfo& kernel, const LaunchRequest& request) {
  Specialisation facts{.granule = {max_granule, max_granule, max_granule},
                       .zero_offset = true,
                       .narrow_ids = true,
                       .small_memory = true,
                       .aligned_memory = true};
  std::ranges::copy(request.range.global, facts.global.begin());
  for (const ArgInfo& arg : kernel.args) {
    Argument known{.overlap_class = static_cast<unsigned>(facts.args.size()),
                   .is_huge = arg.kind == ArgKind::buffer};
    if (is_integer(arg) || arg.kind == ArgKind::sampler || arg.kind == ArgKind::image ||
        (arg.kind == ArgKind::local && volume(request.range.local) <= small_group))
      known.value = value_of(arg, request);
    for (std::size_t member = 0; member < arg.int_members.size(); ++member)
      known.members.emplace_back(member_of(arg, member, request));
    facts.args.push_back(known);
  }
  facts.generalise(kernel, request);
  return facts;
}

bool Specialisation::admits(const KernelInfo& kernel, const LaunchRequest& request) const {
  const NdRange& range = request.range;
  for (unsigned d = 0; d < 3; ++d)
    if ((global[d] && global[d] != range.global[d]) || (range.global[d] & (granule[d] - 1))) return false;
  if ((zero_offset && range.offset != Extent{}) || (aligned_memory && !has_aligned_memory(request)))
    return false;
  if ((narrow_ids && !has_narrow_ids(range)) || (small_memory && !has_small_memory(request))) return false;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (args[i].value && args[i].value != value_of(kernel.args[i], request)) return false;
    for (const auto [member, known] : llvm::enumerate(args[i].members))
      if (known && known != member_of(kernel.args[i], member, request)) return false;
    if (args[i].is_huge && request.memory[i].size < huge_bytes) return false;
    if (request.memory[i].size == 0) continue;
    for (std::size_t j = 0; j < i; ++j)
      if (args[i].overlap_class != args[j].overlap_class && overlap(request.memory[i], request.memory[j]))
        return false;
  }
  return true;
}

void Specialisation::generalise(const KernelInfo& kernel, const LaunchRequest& request) {
  const NdRange& range = request.range;
  local = range.local;
  for (unsigned d = 0; d < 3; ++d) {
    if (global[d] != range.global[d]) global[d].reset();
    granule[d] = llvm::MinAlign(granule[d], range.global[d]);
  }
  zero_offset &= range.offset == Extent{};
  narrow_ids &= has_narrow_ids(range);
  small_memory &= has_small_memory(request);
  aligned_memory &= has_aligned_memory(request);
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (args[i].value && args[i].value != value_of(kernel.args[i], request)) args[i].value.reset();
    for (auto [member, known] : llvm::enumerate(args[i].members))
      if (known != member_of(kernel.args[i], member, request)) known.reset();
    args[i].is_huge &= request.memory[i].size >= huge_bytes;
    args[i].seems_long |= kernel.args[i].kind == ArgKind::buffer && request.memory[i].size >= long_bytes;
    for (std::size_t j = 0; j < i; ++j) {
      if (!overlap(request.memory[i], request.memory[j])) continue;
      const unsigned merged = args[i].overlap_class;
      for (Argument& arg : args)
        if (arg.overlap_class == merged) arg.overlap_class = args[j].overlap_class;
    }
  }
}

void Specialisation::forget_values(const KernelInfo& kernel) {
  for (auto& size : global)
    if (size != 1) size.reset();
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (kernel.args[i].kind == ArgKind::value || kernel.args[i].kind == ArgKind::local) args[i].value.reset();
    args[i].members.clear();
    args[i].is_huge = false;
  }
}

void Specialisation::forget_reach() {
  small_memory = false;
  for (Argument& arg : args) arg.is_huge = false;
}

void Specialisation::join() {
  for (unsigned d = 0; d < 3; ++d) {
    const std::uint64_t members = std::exchange(local[d], 1);
    if (global[d]) *global[d] /= members;
    granule[d] = global[d] ? llvm::MinAlign(max_granule, *global[d])
                           : granule[d] / llvm::MinAlign(granule[d], members);
  }
}

void Specialisation::fold(std::uint64_t row_length) {
  const std::uint64_t rows = llvm::divideCeil(global[0].value(), row_length);
  global = {row_length, rows, 1};
  granule = {llvm::MinAlign(max_granule, row_length), llvm::MinAlign(max_granule, rows), 1};
}

std::optional<std::uint64_t> Specialisation::work_items() const {
  if (!global[0] || !global[1] || !global[2]) return std::nullopt;
  return *global[0] * *global[1] * *global[2];
}

bool Specialisation::stands_alone(std::size_t index) const {
  return std::ranges::count(args, args[index].overlap_class, &Argument::overlap_class) == 1;
}

std::vector<std::string> Specialisation::describe(const KernelInfo& kernel, bool with_local_size) const {
  std::vector<std::string> facts;
  if (global[0] && global[1] && global[2])
    facts.push_back("global size = " + size_text({*global[0], *global[1], *global[2]}));
  if (with_local_size) facts.push_back("local size = " + size_text(local));
  if (zero_offset) facts.emplace_back("no global offset");
  if (narrow_ids) facts.emplace_back("ids fit 31 bits");
  std::vector<unsigned> classes;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const ArgInfo& arg = kernel.args[i];
    if (is_memory(arg)) classes.push_back(args[i].overlap_class);
    if (std::ranges::any_of(args[i].members, &std::optional<std::uint32_t>::has_value))
      facts.push_back(arg.name + ": its integers");
    if (!args[i].value) continue;
    if (arg.kind == ArgKind::local)
      facts.push_back(arg.name + ": " + std::to_string(*args[i].value) + " bytes");
    else if (arg.kind != ArgKind::value)
      facts.push_back(arg.name + (arg.kind == ArgKind::image ? ": its format" : ": its modes"));
    else if (arg.base_type.starts_with('u'))
      facts.push_back(arg.name + " = " + std::to_string(*args[i].value));
    else
      facts.push_back(arg.name + " = " + std::to_string(llvm::SignExtend64(*args[i].value, 8 * arg.size)));
  }
  std::ranges::sort(classes);
  if (classes.size() > 1 && std::ranges::adjacent_find(classes) == classes.end())
    facts.emplace_back("buffers do not overlap");
  return facts;
}

std::string Specialisation::key() const {
  std::string text;
  const auto add = [&](std::optional<std::uint64_t> n) { text += n ? std::to_string(*n) + ' ' : "? "; };
  for (unsigned d = 0; d < 3; ++d) {
    add(local[d]);
    add(global[d]);
    add(granule[d]);
    add(remainders[d]);
  }
  for (bool fact : {zero_offset, narrow_ids, small_memory, aligned_memory, few_items}) add(fact);
  for (const Argument& arg : args) {
    add(arg.value);
    add(arg.members.size());
    for (const auto& member : arg.members) add(member);
    add(arg.overlap_class);
    add(arg.is_huge);
    add(arg.seems_long);
  }
  return text;
}

}  // namespace kl::cpu
