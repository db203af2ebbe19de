#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/compiler/kernel_code.h"
#include "cpu-backend/compiler/tiling.h"

namespace kl::cpu {

/// Scratch memory has this much slack at both ends, so that a whole vector can be read or rewritten round
/// any valid address in it.
inline constexpr std::uint64_t scratch_margin = 1024;

/// What the runtime must know to launch a variant.
struct VariantLayout {
  TileRule tiling;
  bool needs_local_size = true;  ///< whether it holds only for the local size that it was compiled for
  /// The scratch memory that is laid out at compile time. Each `local` argument follows it, aligned.
  std::uint64_t fixed_scratch = 0;
  /// What the most demanding variable needs. The entry rounds the start of scratch memory up to this.
  std::uint64_t alignment = PreparedLaunch::scratch_alignment;
  std::array<std::uint32_t, max_tallies> tallied_args{};
  std::uint32_t tally_count = 0;
};

/// A kernel compiled under one `Specialisation`.
struct Variant {
  VariantLayout layout;
  std::string object;
  std::vector<Remark> remarks;

  /// For the disk cache, whose entries only the same build of the driver reads.
  std::string serialise() const;
  static std::optional<Variant> parse(std::string_view bytes);
};

}  // namespace kl::cpu
