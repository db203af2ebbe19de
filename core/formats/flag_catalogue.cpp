#include "core/formats/flag_catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::vector<FlagInfo> read_catalogue() {
  const auto file = nlohmann::json::parse(read_file(resources_folder() / "flags.json"));
  std::vector<FlagInfo> flags;
  for (const auto& entry : file.at("flags")) {
    flags.push_back({.spelling = entry.at("spelling"),
                     .value = entry.value("value", ""),
                     .label = entry.at("label"),
                     .group = entry.at("group"),
                     .vendor = entry.value("vendor", ""),
                     .help = entry.at("help"),
                     .mistakes = entry.value("mistakes", std::vector<std::string>{})});
  }
  return flags;
}

// The options, with "-D X" and "-I X" joined into one word.
std::vector<std::string> options_in(std::string_view flags) {
  std::vector<std::string> options;
  for (std::string& word : split_words(flags)) {
    if (!options.empty() && (options.back() == "-D" || options.back() == "-I")) {
      options.back() += word;
    } else {
      options.push_back(std::move(word));
    }
  }
  return options;
}

// What was meant by a flag from another compiler, with its value carried over.
std::string known_mistake(std::string_view option) {
  for (const FlagInfo& flag : flag_catalogue()) {
    for (const std::string& mistake : flag.mistakes) {
      if (option == mistake) return flag.spelling;
      if (mistake.ends_with('=') && option.starts_with(mistake)) {
        return flag.spelling + std::string(option.substr(mistake.size()));
      }
    }
  }
  return "";
}

std::string advice_on(const std::string& option) {
  std::string meant = known_mistake(option);
  if (meant.empty()) {
    if (const FlagInfo* flag = find_flag(option)) {
      return flag->spelling == "-O"
                 ? option + " is not a standard OpenCL option; drivers optimise by default."
                 : "";
    }
    std::vector<std::string> spellings;
    for (const FlagInfo& flag : flag_catalogue()) {
      // Any two-letter option is one edit from any other.
      if (flag.spelling.size() > 2) spellings.push_back(flag.spelling);
    }
    const std::size_t equals = option.find('=');
    meant = nearest_spelling(option.substr(0, equals == std::string::npos ? equals : equals + 1), spellings);
    if (meant.ends_with('=') && equals != std::string::npos) meant += option.substr(equals + 1);
  }
  if (meant.empty()) return "";
  return fmt::format("{} is not a standard OpenCL option; did you mean {}?", option, meant);
}

}  // namespace

const std::vector<FlagInfo>& flag_catalogue() {
  static const std::vector<FlagInfo> flags = read_catalogue();
  return flags;
}

const FlagInfo* find_flag(std::string_view option) {
  const auto& flags = flag_catalogue();
  const auto found = std::ranges::find_if(flags, [&](const FlagInfo& flag) {
    return flag.value.empty() ? option == flag.spelling : option.starts_with(flag.spelling);
  });
  return found == flags.end() ? nullptr : &*found;
}

std::string describe_flags(std::string_view flags) {
  std::vector<std::string> words = options_in(flags);
  for (std::string& word : words) {
    const FlagInfo* flag = find_flag(word);
    if (flag && flag->value.empty()) word = flag->label;
  }
  return words.empty() ? "Default" : join(words, ", ");
}

std::vector<std::string> flag_advice(std::string_view flags) {
  std::vector<std::string> advice;
  for (const std::string& option : options_in(flags)) {
    if (std::string line = advice_on(option); !line.empty()) advice.push_back(std::move(line));
  }
  return advice;
}

FlagTraits flag_traits(std::string_view flags, bool native) {
  FlagTraits traits{.optimised = !native};
  for (const std::string& option : options_in(flags)) {
    if (option.starts_with("-O")) traits.optimised = option != "-O0" && option != "-Og";
    if (option == "-cl-opt-disable") traits.optimised = false;
    if (option == "-cl-fast-relaxed-math" || option == "-cl-unsafe-math-optimizations" ||
        option == "-Ofast" || option == "-ffast-math" || option == "-funsafe-math-optimizations") {
      traits.fast_maths = true;
    }
    if (option == "-fno-fast-math") traits.fast_maths = false;
  }
  return traits;
}

}  // namespace kl
