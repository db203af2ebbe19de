#include "core/capture/layer/spirv_constants.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace kl::layer {

std::string with_constants(std::string module, const std::map<std::uint32_t, std::string>& values) {
  using Word = std::uint32_t;
  constexpr std::size_t header_words = 5;
  // An opcode, then a type and a result or a target and a decoration, then the value.
  constexpr std::size_t value_word = 3;
  std::vector<Word> words(module.size() / sizeof(Word));
  if (values.empty() || words.empty()) return module;
  std::memcpy(words.data(), module.data(), words.size() * sizeof(Word));

  std::map<Word, std::string> by_result;
  for (std::size_t at = header_words; at < words.size();) {
    const std::size_t count = words[at] >> spv::WordCountShift;
    if (count == 0 || count > words.size() - at) break;
    const std::span<Word> instruction(&words[at], count);
    at += count;
    if (count < value_word) continue;
    const Word opcode = instruction[0] & spv::OpCodeMask;
    if (opcode == spv::OpDecorate && instruction[2] == spv::DecorationSpecId && count > value_word &&
        values.contains(instruction[value_word]))
      by_result[instruction[1]] = values.at(instruction[value_word]);
    const auto found = by_result.find(instruction[2]);
    if (found == by_result.end()) continue;
    const std::string& bytes = found->second;
    if (opcode == spv::OpSpecConstantTrue || opcode == spv::OpSpecConstantFalse) {
      const bool is_true = bytes.find_first_not_of('\0') != std::string::npos;
      instruction[0] =
          (instruction[0] - opcode) | (is_true ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
    } else if (opcode == spv::OpSpecConstant) {
      const std::span<Word> value = instruction.subspan(value_word);
      std::ranges::fill(value, 0);
      std::memcpy(value.data(), bytes.data(), std::min(bytes.size(), value.size_bytes()));
    }
  }
  std::memcpy(module.data(), words.data(), words.size() * sizeof(Word));
  return module;
}

}  // namespace kl::layer
