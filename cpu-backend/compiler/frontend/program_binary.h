#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kl::cpu {

/// A compiled program. It holds no machine code, so it runs on any processor.
struct ProgramBinary {
  enum class Kind {
    object,
    library,
    open_library,  ///< made with `-enable-link-options`
    executable,
  };

  Kind kind = Kind::object;
  std::string options;  ///< those that act after the front end, as `spell` writes them
  std::string bitcode;
};

/// The bytes of `CL_PROGRAM_BINARIES`.
std::string serialise(const ProgramBinary& binary);

/// Nothing if `bytes` are damaged, or are no binary of this driver.
std::optional<ProgramBinary> deserialise(std::string_view bytes);

}  // namespace kl::cpu
