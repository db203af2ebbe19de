#include "cpu-backend/compiler/frontend/program_binary.h"

#include <algorithm>
#include <array>

#include "cpu-backend/compiler/cache/disk_cache.h"
#include "cpu-backend/compiler/cache/record.h"

namespace kl::cpu {
namespace {

constexpr std::string_view magic = "kernel-lab-cpu program 1\n";
constexpr auto kind_names =
    std::to_array<std::string_view>({"object", "library", "open-library", "executable"});

}  // namespace

std::string serialise(const ProgramBinary& binary) {
  const std::string_view kind = kind_names.at(static_cast<std::size_t>(binary.kind));
  const std::string checksum = digest({kind, binary.options, binary.bitcode});
  return std::string(magic) +
         pack(std::to_array<std::string_view>({kind, binary.options, binary.bitcode, checksum}));
}

std::optional<ProgramBinary> deserialise(std::string_view bytes) {
  if (!bytes.starts_with(magic)) return std::nullopt;
  const auto fields = unpack(bytes.substr(magic.size()));
  if (!fields || fields->size() != 4 || digest(std::span(*fields).first(3)) != fields->back()) {
    return std::nullopt;
  }
  const auto kind = std::ranges::find(kind_names, fields->front());
  if (kind == kind_names.end()) return std::nullopt;
  return ProgramBinary{.kind = static_cast<ProgramBinary::Kind>(kind - kind_names.begin()),
                       .options = std::string((*fields)[1]),
                       .bitcode = std::string((*fields)[2])};
}

}  // namespace kl::cpu
