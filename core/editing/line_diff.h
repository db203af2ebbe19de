#pragma once

#include <string_view>
#include <vector>

namespace kl {

// One row of a side-by-side diff: 0-based line numbers, or -1 where that side has no line.
struct DiffRow {
  int left = -1;
  int right = -1;
  bool same = false;

  bool operator==(const DiffRow&) const = default;
};

// The lines of `text`, without their ends. The views point into `text`.
std::vector<std::string_view> text_lines(std::string_view text);

// Aligns two texts. Every line of both appears once, in order; removed lines face the lines added there.
std::vector<DiffRow> diff_lines(const std::vector<std::string_view>& left,
                                const std::vector<std::string_view>& right);

}  // namespace kl
