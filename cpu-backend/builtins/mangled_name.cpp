#include "cpu-backend/builtins/mangled_name.h"

namespace kl::cpu {
namespace {

/// Takes a length and that many characters. Empty if there is no length.
llvm::StringRef take_identifier(llvm::StringRef& text) {
  std::size_t length = 0;
  if (text.consumeInteger(10, length) || length > text.size()) return {};
  const llvm::StringRef identifier = text.take_front(length);
  text = text.substr(length);
  return identifier;
}

}  // namespace

std::optional<MangledName> parse_mangled_name(llvm::StringRef mangled) {
  if (!mangled.consume_front("_Z")) return std::nullopt;
  MangledName parsed{.name = take_identifier(mangled)};
  if (parsed.name.empty()) return std::nullopt;

  while (true) {
    mangled = mangled.ltrim("PKV");
    if (!mangled.consume_front("U")) break;
    take_identifier(mangled);
  }
  if (mangled.consume_front("Dv") &&
      (mangled.consumeInteger(10, parsed.lanes) || !mangled.consume_front("_")))
    return std::nullopt;
  parsed.element = take_identifier(mangled);
  if (parsed.element.empty()) {
    parsed.element = mangled.take_front(mangled.starts_with("D") ? 2 : 1);
    mangled = mangled.substr(parsed.element.size());
  }
  parsed.rest = mangled;
  return parsed;
}

}  // namespace kl::cpu
