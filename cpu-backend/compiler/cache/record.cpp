#include "cpu-backend/compiler/cache/record.h"

#include <llvm/Support/Endian.h>

#include <array>
#include <cstdint>

namespace kl::cpu {

std::string pack(std::span<const std::string_view> fields) {
  std::string record;
  for (const std::string_view field : fields) {
    std::array<char, sizeof(std::uint64_t)> length{};
    llvm::support::endian::write64le(length.data(), field.size());
    record.append(length.data(), length.size()).append(field);
  }
  return record;
}

std::optional<std::vector<std::string_view>> unpack(std::string_view record) {
  std::vector<std::string_view> fields;
  while (!record.empty()) {
    if (record.size() < sizeof(std::uint64_t)) return std::nullopt;
    const std::uint64_t length = llvm::support::endian::read64le(record.data());
    record.remove_prefix(sizeof length);
    if (record.size() < length) return std::nullopt;
    fields.push_back(record.substr(0, length));
    record.remove_prefix(length);
  }
  return fields;
}

}  // namespace kl::cpu
