#include "core/formats/spirv_text.h"

#include <cstring>
#include <spirv-tools/libspirv.hpp>
#include <vector>

#include "core/support/error.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t magic = 0x07230203;
constexpr std::size_t version_word = 1;
constexpr std::string_view version_comment = "; Version: 1.";

/// SPIRV-Tools, with its first complaint.
struct Tools : spvtools::SpirvTools {
  explicit Tools(const std::string& file) : SpirvTools(SPV_ENV_UNIVERSAL_1_6), place{file} {
    SetMessageConsumer([this](spv_message_level_t, const char*, const spv_position_t& at, const char* text) {
      if (!complaint.empty()) return;
      complaint = text;
      place.line = static_cast<int>(at.line + 1);
      place.column = static_cast<int>(at.column + 1);
    });
  }

  Location place;
  std::string complaint;
};

/// Assembly gives its version only in a comment. Without one it is 1.0.
std::uint32_t version_of(std::string_view text) {
  const std::size_t at = text.find(version_comment);
  const std::string_view minor = at == std::string_view::npos ? "" : text.substr(at + version_comment.size());
  const bool is_given = !minor.empty() && minor[0] >= '0' && minor[0] <= '9';
  return 1U << 16 | (is_given ? static_cast<std::uint32_t>(minor[0] - '0') << 8 : 0);
}

}  // namespace

bool is_spirv_source(std::string_view file) {
  const std::string name = lower_case(std::string(file));
  return name.ends_with(".spv") || name.ends_with(".spvasm");
}

bool is_spirv_binary(std::string_view bytes) {
  return bytes.size() >= sizeof magic && std::memcmp(bytes.data(), &magic, sizeof magic) == 0;
}

std::string disassemble_spirv(std::string_view bytes, const std::string& file) {
  if (bytes.size() % sizeof magic != 0) throw Error({file}, "", "the SPIR-V module is cut short");
  Words words(bytes.size() / sizeof magic);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  Tools tools(file);  // NOLINT(misc-const-correctness): its consumer writes to it
  std::string text;
  if (!tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_INDENT))
    throw Error({file}, "", "the SPIR-V module is damaged: " + tools.complaint);
  return valid_utf8(text);
}

std::string assemble_spirv(std::string_view text, const std::string& file) {
  Tools tools(file);  // NOLINT(misc-const-correctness): its consumer writes to it
  Words words;
  if (!tools.Assemble(text.data(), text.size(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS))
    throw Error(tools.place, "", tools.complaint);
  words.at(version_word) = version_of(text);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof magic};
}

}  // namespace kl
