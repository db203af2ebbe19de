#include "core/model/build.h"

#include <array>

namespace kl {

std::string_view to_string(Severity severity) {
  static constexpr std::array names{"error", "warning", "note", "remark"};
  return names.at(static_cast<std::size_t>(severity));
}

std::string_view to_string(CodeLanguage language) {
  static constexpr std::array names{"asm", "llvm-ir", "ptx", "text"};
  return names.at(static_cast<std::size_t>(language));
}

}  // namespace kl
