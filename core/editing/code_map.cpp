#include "core/editing/code_map.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <unordered_map>

#include "core/editing/line_diff.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Lines = std::vector<std::string_view>;

// The number that follows `label`, or -1.
int number_after(std::string_view text, std::string_view label) {
  const size_t at = text.find(label);
  int number = -1;
  if (at == std::string_view::npos) return number;
  const std::string_view rest = trim(text.substr(at + label.size()));
  std::from_chars(rest.data(), rest.data() + rest.size(), number);
  return number;
}

// Drivers are given the program as text, and call it "<source>", "<kernel>" or the like.
int file_index(const std::string& name, const std::vector<std::string>& files) {
  const std::string base = std::filesystem::path(name).filename();
  const auto found = std::ranges::find_if(
      files, [&](const std::string& file) { return std::filesystem::path(file).filename() == base; });
  if (found != files.end()) return static_cast<int>(found - files.begin());
  return !files.empty() && (base == "<source>" || base == "<kernel>" || base == "<stdin>") ? 0 : -1;
}

void add_line(CodeMap& map, std::string_view line, CodeMap::Origin origin) {
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  if (line.empty() && (map.text.empty() || map.text.ends_with("\n\n"))) return;
  map.text.append(line) += '\n';
  map.origins.push_back(origin.file < 0 || origin.line <= 0 ? CodeMap::Origin() : origin);
}

bool is_bookkeeping(std::string_view statement) {
  for (const std::string_view start :
       {".cfi_", ".Ltmp", ".Lfunc_", ".p2align", ".prefalign", ".size", ".type", ".ident", ".addrsig",
        ".globl", "#DEBUG_", "$L__tmp", "$L__func_"}) {
    if (statement.starts_with(start)) return true;
  }
  return false;
}

CodeMap map_assembly(const Lines& lines, const std::vector<std::string>& files) {
  // PTX declares its files after the code.
  std::unordered_map<int, int> numbered_files;
  for (const std::string_view line : lines) {
    if (!trim(line).starts_with(".file")) continue;
    const size_t end = line.rfind('"');
    const size_t start = end == std::string_view::npos ? end : line.rfind('"', end - 1);
    if (start == std::string_view::npos) continue;
    numbered_files[number_after(line, ".file")] =
        file_index(std::string(line.substr(start + 1, end - start - 1)), files);
  }
  CodeMap map;
  CodeMap::Origin origin;
  bool in_debug_section = false;
  for (const std::string_view line : lines) {
    const std::string_view statement = trim(line);
    if (statement.starts_with(".section") || statement == ".text") {
      in_debug_section = contains(statement, ".debug_") || contains(statement, ".note.");
      origin = {};
    } else if (statement.starts_with(".loc\t") || statement.starts_with(".loc ")) {
      const std::vector<std::string> words = split_words(statement);
      const auto file = numbered_files.find(number_after(statement, ".loc"));
      origin = {file == numbered_files.end() ? -1 : file->second,
                words.size() > 2 ? number_after(words[2], "") : 0};
    } else if (!in_debug_section && !statement.starts_with(".file") && !is_bookkeeping(statement)) {
      const bool instruction =
          !statement.empty() && line.front() != statement.front() && !contains(".#/", statement.substr(0, 1));
      add_line(map, line, instruction ? origin : CodeMap::Origin());
    }
  }
  return map;
}

CodeMap map_ir(const Lines& lines, const std::vector<std::string>& files) {
  std::unordered_map<int, std::string_view> metadata;
  for (const std::string_view line : lines) {
    if (line.starts_with('!')) metadata[number_after(line.substr(0, line.find(' ')), "!")] = line;
  }
  metadata.erase(-1);
  const auto follow = [&](std::string_view node, std::string_view field) {
    const auto found = metadata.find(number_after(node, field));
    return found == metadata.end() ? std::string_view() : found->second;
  };
  const auto origin_of = [&](std::string_view instruction) {
    // Code inlined from a built-in belongs to the line that called it.
    std::string_view location = follow(instruction, "!dbg !");
    for (int depth = 0; !location.empty() && depth < 64; ++depth) {
      const std::vector<std::string> file = split(follow(follow(location, "scope: !"), "file: !"), '"');
      const int index = file.size() > 1 ? file_index(file[1], files) : -1;
      if (index >= 0) return CodeMap::Origin{index, number_after(location, "line:")};
      location = follow(location, "inlinedAt: !");
    }
    return CodeMap::Origin();
  };
  CodeMap map;
  for (const std::string_view line : lines) {
    if (line.starts_with('!') || line.starts_with("attributes #") || trim(line).starts_with("#dbg_"))
      continue;
    // Metadata's numbers change with every edit, and would fill a diff.
    add_line(map, line.substr(0, line.starts_with(' ') ? line.find(", !") : line.size()), origin_of(line));
  }
  return map;
}

}  // namespace

CodeMap map_code(const Listing& listing, const std::vector<std::string>& files) {
  const Lines lines = text_lines(listing.text);
  if (listing.language == CodeLanguage::llvm_ir) return map_ir(lines, files);
  if (listing.language != CodeLanguage::text) return map_assembly(lines, files);
  CodeMap map;
  for (const std::string_view line : lines) add_line(map, line, {});
  return map;
}

}  // namespace kl
