#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kl::cpu {

/// A hexadecimal digest of `parts`, which tells ("ab", "c") from ("a", "bc").
std::string digest(std::span<const std::string_view> parts);

inline std::string digest(std::initializer_list<std::string_view> parts) {
  return digest(std::span(parts.begin(), parts.size()));
}

/// Blobs on disk, shared by threads and processes. The cache is only ever a shortcut: an entry that is
/// damaged, evicted or cannot be written is a miss, never an error.
///
/// A key is any bytes, of any length. The cache adds the identity of this build of the driver to it; the
/// caller adds everything else that the value depends on, such as the processor.
class DiskCache {
public:
  DiskCache(std::filesystem::path folder, std::uint64_t max_bytes);

  /// The user's cache, as the environment describes it; null when it is turned off.
  static const DiskCache* shared();

  std::optional<std::string> get(std::string_view key) const;

  /// Stores `value`, then evicts the least recently used entries that exceed the bound.
  void put(std::string_view key, std::string_view value) const;

private:
  std::filesystem::path entry_path(const std::string& name) const;

  std::filesystem::path folder_;
  std::uint64_t max_bytes_;
};

}  // namespace kl::cpu
