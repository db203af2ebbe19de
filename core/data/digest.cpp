#include "core/data/digest.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/data/excuses.h"
#include "core/data/pattern.h"
#include "core/data/sorting.h"
#include "core/support/text.h"

namespace kl {
namespace {

constexpr std::uint64_t fewest_entries_a_component = 16;
/// Errors with random signs add up to the root of their squares. This many times that is almost never
/// reached.
constexpr double sum_margin = 3;
constexpr std::uint64_t weight_seed = 1;
constexpr std::uint64_t sample_seed = 2;

double with_digits(double value, int digits) {
  std::array<char, 32> text{};
  const auto end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits);
  std::from_chars(text.data(), end.ptr, value);
  return value;
}

/// Files keep only the digits that the slack leaves meaningful, and three more.
void add_entry(Digest::Part& part, double value, double slack) {
  const double digits = slack > 0 ? std::log10(std::abs(value) / slack) + 5 : 17;
  part.values.push_back(with_digits(value, static_cast<int>(std::clamp(digits, 3.0, 17.0))));
  part.slack.push_back(with_digits(slack, 2));
}

/// A large component is kept as single numbers, which show small ones among large, and as sums of blocks,
/// which leave none out. Random weights keep mistakes from cancelling, and show numbers that changed places.
Digest::Part digest_component(const BufferData& output, const BufferData* input, std::size_t component,
                              const Tolerance& tolerance, const Noise* noise, std::string& exact) {
  const Allowance allowance(output, input, component, tolerance);
  const std::uint64_t count = output.count();
  const std::size_t width = output.type.components.size();
  const auto entry = [&](std::uint64_t i) {
    const Number n{.index = i * width + component,
                   .expected = output.value(i, component),
                   .input = input != nullptr ? input->value(i, component) : 0};
    if (!std::isfinite(n.expected)) return std::pair(0.0, 0.0);
    double slack = allowance(n.expected, n.input);
    if (noise != nullptr) {
      const double explained = noise->explains(n.index, n.updated_input(),
                                               output.type.components[component].scalar, tolerance.relaxed);
      const double scale =
          std::max({allowance.typical, n.size(), noise->size_before_cancelling(n.index, allowance.typical)});
      slack += std::min(explained, widest_rounding(allowance.rtol) * scale);
    }
    return std::pair(n.expected, slack);
  };

  Digest::Part part;
  const std::uint64_t entries = std::max(fewest_entries_a_component, digest_entries / width);
  const bool whole = count <= entries;
  const std::uint64_t blocks = whole ? count : entries / 2;
  std::string kinds(count, 'f');
  for (std::uint64_t block = 0; block < blocks; ++block) {
    const std::uint64_t first = count * block / blocks;
    const std::uint64_t end = count * (block + 1) / blocks;
    Exact sum = 0;
    Exact squares = 0;
    for (std::uint64_t i = first; i < end; ++i) {
      const auto [value, slack] = entry(i);
      if (value == 0) {
        const double special = output.value(i, component);
        if (special != 0) kinds[i] = std::isnan(special) ? 'n' : special > 0 ? '+' : '-';
      }
      const double draw = 2 * random_fraction(weight_seed, i) - 1;
      const Exact weight =
          (draw + std::copysign(1.0, draw)) / (2 * std::sqrt(static_cast<double>(end - first)));
      sum += weight * value;
      squares += weight * slack * weight * slack;
    }
    const auto offset =
        static_cast<std::uint64_t>(random_fraction(sample_seed, block) * static_cast<double>(end - first));
    const auto [value, slack] = entry(first + offset);
    add_entry(part, value, slack);
    if (!whole)
      add_entry(part, static_cast<double>(sum), sum_margin * static_cast<double>(std::sqrt(squares)));
  }
  exact += content_hash(kinds);
  return part;
}

std::string hash_component(const BufferData& output, const Component& part) {
  if (size_of(part.scalar) == output.type.size) return content_hash(output.bytes);
  std::string bytes;
  for (std::uint64_t i = 0; i < output.count(); ++i)
    bytes.append(output.bytes, i * output.type.size + part.offset, size_of(part.scalar));
  return content_hash(bytes);
}

bool same_part(const Digest::Part& a, const Digest::Part& b) {
  // The few entries that happen to be small carry the absolute error of those that agree closely.
  constexpr std::size_t entries_for_each_small = 16;
  constexpr double close = 1.0 / 16;
  constexpr double floor_margin = 8;
  if (a.values.size() != b.values.size()) return false;
  double floor = 0;
  double worst = 0;
  std::size_t outside = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    const double error = std::abs(a.values[i] - b.values[i]);
    const double slack = std::max(a.slack[i], b.slack[i]);
    if (error <= close * slack) floor = std::max(floor, floor_margin * error);
    if (error <= slack) continue;
    worst = std::max(worst, error);
    ++outside;
  }
  return worst <= floor && outside <= 1 + a.values.size() / entries_for_each_small;
}

/// In order of name if `by_name`, else as declared: a renamed buffer is still the same output.
std::vector<OutputRecord> written(std::vector<OutputRecord> records, bool by_name) {
  std::erase_if(records, [](const OutputRecord& record) { return !record.digest; });
  if (by_name) std::ranges::sort(records, {}, &OutputRecord::buffer);
  return records;
}

}  // namespace

Digest make_digest(const BufferData& output, const BufferData& input, const Tolerance& tolerance,
                   const Noise* noise) {
  const BufferData ordered = tolerance.any_order ? sorted(output) : BufferData{};
  const BufferData& data = tolerance.any_order ? ordered : output;
  Digest digest{.exact = std::to_string(data.count())};
  for (std::size_t component = 0; component < data.type.components.size(); ++component) {
    const Component& part = data.type.components[component];
    if (is_float(part.scalar) || tolerance.absolute.value_or(0) > 0 || tolerance.relative.value_or(0) > 0) {
      digest.parts.push_back(digest_component(data, tolerance.any_order ? nullptr : &input, component,
                                              tolerance, is_float(part.scalar) ? noise : nullptr,
                                              digest.exact));
    } else {
      digest.exact += hash_component(data, part);
    }
  }
  digest.exact = content_hash(digest.exact);
  return digest;
}

std::optional<bool> same_answer(const std::vector<OutputRecord>& first,
                                const std::vector<OutputRecord>& second) {
  if (first.empty() || second.empty()) return std::nullopt;
  const bool by_name =
      std::ranges::is_permutation(first, second, {}, &OutputRecord::buffer, &OutputRecord::buffer);
  return std::ranges::equal(
      written(first, by_name), written(second, by_name), [](const OutputRecord& a, const OutputRecord& b) {
        return a.hash == b.hash || (a.digest->exact == b.digest->exact &&
                                    std::ranges::equal(a.digest->parts, b.digest->parts, same_part));
      });
}

}  // namespace kl
