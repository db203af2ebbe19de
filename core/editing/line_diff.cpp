#include "core/editing/line_diff.h"

#include <dtl/dtl.hpp>
#include <unordered_map>

namespace kl {

std::vector<std::string_view> text_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end > 0 && text[end - 1] == '\r' ? end - 1 : end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::vector<DiffRow> diff_lines(const std::vector<std::string_view>& left,
                                const std::vector<std::string_view>& right) {
  std::unordered_map<std::string_view, int> ids;
  const auto numbered = [&ids](const std::vector<std::string_view>& lines) {
    std::vector<int> numbers;
    numbers.reserve(lines.size());
    for (const std::string_view line : lines) numbers.push_back(ids.emplace(line, ids.size()).first->second);
    return numbers;
  };
  dtl::Diff<int> diff(numbered(left), numbered(right));
  diff.compose();

  std::vector<DiffRow> rows;
  int next_left = 0, next_right = 0;
  size_t left_row = 0, right_row = 0;  // where each side's next changed line goes
  for (const auto& edit : diff.getSes().getSequence()) {
    if (edit.second.type == dtl::SES_COMMON) {
      rows.push_back({next_left++, next_right++, true});
      left_row = right_row = rows.size();
      continue;
    }
    const bool removed = edit.second.type == dtl::SES_DELETE;
    size_t& row = removed ? left_row : right_row;
    if (row == rows.size()) rows.emplace_back();
    (removed ? rows[row].left : rows[row].right) = removed ? next_left++ : next_right++;
    ++row;
  }
  return rows;
}

}  // namespace kl
