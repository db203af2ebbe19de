#include "core/worker/backend/listings.h"

#include <algorithm>
#include <array>

#include "core/support/limits.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::worker {
namespace {

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return line.starts_with(prefix); });
}

}  // namespace

void append_listing(Build& build, CodeLanguage language, std::string_view text) {
  if (text.empty()) return;
  auto listing = std::ranges::find(build.listings, language, &Listing::language);
  if (listing == build.listings.end()) listing = build.listings.insert(listing, {language, ""});
  listing->text +=
      valid_utf8(text.substr(0, limits::code_bytes - std::min(limits::code_bytes, listing->text.size())));
}

std::string without_debug_sections(std::string_view assembly) {
  std::string kept;
  bool debugging = false;
  for (const std::string& line : split(assembly, '\n')) {
    if (starts_with_any(trim(line), {".section", ".text", ".data", ".bss"}))
      debugging = contains(line, ".debug_");
    if (!debugging) (kept += line) += '\n';
  }
  return kept;
}

std::string instructions_hash(std::string_view assembly) {
  std::string kept;
  for (const std::string& whole : split(without_debug_sections(assembly), '\n')) {
    const std::string_view line =
        trim(std::string_view(whole).substr(0, std::min(whole.find('#'), whole.find("//"))));
    if (line.empty() || starts_with_any(line, {".loc\t", ".loc ", ".file", ".ident", ".cfi", ".Ltmp", ".LVL",
                                               ".LB", "$L__tmp"})) {
      // Clang's block labels (.LBB0_1) are jumped to; GCC's (.LBB1, .LBE1) only mark scopes.
      if (!line.starts_with(".LB") || !contains(line, "_")) continue;
    }
    (kept += line) += '\n';
  }
  return content_hash(kept);
}

std::string bounded_log(std::string_view log) {
  if (log.size() <= limits::log_bytes) return without_home(valid_utf8(log));
  return bounded_log(log.substr(0, limits::log_bytes)) + "\n[cut here: the limit is " +
         format_bytes(limits::log_bytes) + "]\n";
}

}  // namespace kl::worker
