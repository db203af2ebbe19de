#include "core/data/number_table.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <utility>
#include "core/support/error.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Fields = std::vector<std::string>;

std::optional<Exact> parse_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto read = [&](auto value, std::size_t skip, auto... base) -> std::optional<Exact> {
    const auto [end, error] = std::from_chars(text.data() + skip, text.data() + text.size(), value, base...);
    if (error != std::errc{} || end != text.data() + text.size() || text.starts_with('-'))
      return std::nullopt;
    return negative ? -static_cast<Exact>(value) : static_cast<Exact>(value);
  };
  if (text.starts_with("0x")) return read(std::uint64_t{}, 2, 16);
  const std::optional<Exact> integer = read(std::uint64_t{}, 0, 10);
  return integer ? integer : read(double{}, 0);
}

/// Commas and spaces may come together. An empty field stays, but for one that ends the line.
Fields split_fields(std::string_view line, char separator) {
  if (separator == ' ') {
    std::string spaced(line);
    std::ranges::replace(spaced, '\t', ' ');
    Fields fields = split(spaced, ' ');
    std::erase(fields, "");
    return fields;
  }
  Fields fields(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  for (std::string& field : fields) field = std::string(trim(field));
  if (fields.size() > 1 && fields.back().empty()) fields.pop_back();
  return fields;
}

/// Where the decimal mark is a comma, spreadsheets separate with semicolons or tabs.
char find_separator(const std::vector<std::string>& lines) {
  const auto anywhere = [&](std::string_view piece) {
    return std::ranges::any_of(lines, [&](const std::string& line) { return contains(line, piece); });
  };
  if (anywhere(";")) return ';';
  if (anywhere("\t") && anywhere(",") && !anywhere(",\t")) return '\t';
  return anywhere(",") ? ',' : ' ';
}

class TableReader {
public:
  TableReader(const std::string& file, char separator) : file_(file), separator_(separator) {}

  void add(const std::string& line, int number) {
    Fields fields = split_fields(line, separator_);
    if (std::ranges::all_of(fields, &std::string::empty)) return;
    if (std::exchange(at_start_, false)) {
      // pandas leaves the heading of its index column empty, and may number the others.
      has_index_ = fields[0].empty();
      if (has_index_ ||
          std::ranges::none_of(fields, [&](const std::string& field) { return value_of(field).has_value(); }))
        return;
    }
    if (has_index_) fields.erase(fields.begin());
    for (const std::string& field : fields) {
      const std::optional<Exact> value = value_of(field);
      if (!value)
        throw Error({file_, number}, "",
                    field.empty() ? "a number is missing" : "'" + field.substr(0, 40) + "' is not a number");
      note_comma(field, number);
      may_be_numbered_ &= rows_ == 0 ? field == std::to_string(table_.numbers.size()) : contains(field, ".");
      table_.numbers.push_back(*value);
    }
    is_ragged_ |= rows_++ > 0 && fields.size() != columns_;
    columns_ = fields.size();
  }

  NumberTable finish() {
    if (table_.numbers.empty()) throw Error({file_}, "", "the file holds no numbers");
    if (grouped_line_ != 0 && !has_decimal_comma_) {
      throw Error({file_, grouped_line_}, "",
                  "a comma before three digits could be a decimal mark or a thousands separator; "
                  "save the numbers with a decimal point and no separator");
    }
    if (may_be_numbered_ && !has_index_ && rows_ > 1 && !is_ragged_ && separator_ == ',') {
      throw Error({file_, 1}, "",
                  "the first row could be data or the numbered heading that pandas writes; remove it, or "
                  "write its 0 as 0.0");
    }
    table_.shape = {table_.numbers.size()};
    if (!is_ragged_ && rows_ > 1 && columns_ > 1) table_.shape = {columns_, rows_};
    return std::move(table_);
  }

private:
  static std::optional<Exact> value_of(std::string field) {
    std::erase(field, '"');
    std::ranges::replace(field, ',', '.');
    // Fortran's exponent.
    if (!contains(field, "0x")) std::ranges::replace(field, 'D', 'e');
    return parse_number(field);
  }

  void note_comma(const std::string& field, int line) {
    const std::size_t comma = field.find(',');
    if (comma == std::string::npos) return;
    const std::string_view whole =
        std::string_view(field).substr(0, comma).substr(field.starts_with('-') ? 1 : 0);
    const bool could_group = field.size() - comma == 4 && whole.size() <= 3 && !whole.starts_with('0');
    has_decimal_comma_ |= !could_group;
    if (could_group && grouped_line_ == 0) grouped_line_ = line;
  }

  const std::string& file_;
  char separator_;
  NumberTable table_;
  std::uint64_t rows_ = 0;
  std::uint64_t columns_ = 0;
  bool at_start_ = true;
  bool has_index_ = false;
  bool is_ragged_ = false;
  bool may_be_numbered_ = true;  ///< The first row is 0, 1, 2..., and all other numbers have a point.
  bool has_decimal_comma_ = false;
  int grouped_line_ = 0;
};

}  // namespace

NumberTable parse_number_table(std::string_view bytes, const std::string& file) {
  std::vector<std::string> lines = split(clean_text(bytes, file), '\n');
  for (std::string& line : lines) line.erase(std::min(line.find('#'), line.size()));
  TableReader reader(file, find_separator(lines));
  for (std::size_t i = 0; i < lines.size(); ++i) reader.add(lines[i], static_cast<int>(i + 1));
  return reader.finish();
}

}  // namespace kl
