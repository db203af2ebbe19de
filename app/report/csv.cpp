#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "app/report/data.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::report {
namespace {

using Row = std::vector<std::string>;

// A spreadsheet takes a field that starts like a formula for one, quoted or not. An apostrophe prevents that.
std::string text(std::string_view value) {
  const std::string_view start = trim(value).substr(0, 1);
  std::string field = start.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char c : value) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of("\",;\t\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string number(std::optional<double> value) {
  return value ? format_exact(*value) : "";
}

std::string positive(double value) {
  return value > 0 && std::isfinite(value) ? format_exact(value) : "";
}

std::string boolean(std::optional<bool> value) {
  return !value ? "" : *value ? "true" : "false";
}

void append(Row& row, const Row& more) {
  row.insert(row.end(), more.begin(), more.end());
}

// The columns that say which cell a row is about.
class Identity {
public:
  explicit Identity(std::initializer_list<const Results*> runs) {
    for (const Results* run : runs) {
      for (const Cell& cell : run->cells) {
        for (const auto& [name, value] : cell.params()) {
          if (std::ranges::find(parameters_, name) == parameters_.end()) parameters_.push_back(name);
        }
      }
    }
  }

  Row header() const {
    Row row{"experiment", "variant", "device", "flag_set", "flags"};
    for (const std::string& name : parameters_) row.push_back(text("param_" + name));
    return row;
  }

  Row of(const Cell& cell) const {
    Row row{text(cell.experiment), text(cell.variant), text(cell.device), text(cell.flag_set),
            text(cell.flags)};
    const Values params = cell.params();
    for (const std::string& name : parameters_) row.push_back(number(find_value(params, name)));
    return row;
  }

private:
  std::vector<std::string> parameters_;
};

std::string line(const Row& row) {
  return join(row, ",") + "\r\n";
}

}  // namespace

std::string to_csv(const Analysis& analysis) {
  const Identity identity({&analysis.results()});
  Row header = identity.header();
  append(header, {"status",
                  "checked_against",
                  "median_ns",
                  "low_ns",
                  "high_ns",
                  "samples",
                  "flops_per_second",
                  "bytes_per_second",
                  "max_absolute_error",
                  "max_relative_error",
                  "max_ulp_error",
                  "wall_ns",
                  "build_ns",
                  "build_cached",
                  "first_launch_ns",
                  "upload_ns",
                  "download_ns",
                  "threads",
                  "device_name",
                  "driver_version",
                  "machine",
                  "message"});
  std::string csv = line(header);

  for (std::size_t index = 0; index < analysis.results().cells.size(); ++index) {
    const Cell& cell = analysis.cell(index);
    const Device& device = analysis.device(index);
    const Estimate& time = analysis.time(index);
    const auto rate = [&](std::optional<double> work) {
      return positive(work.value_or(0) / time.median * 1e9);
    };
    const auto error = [&](double value) { return cell.check.buffers.empty() ? "" : number(value); };
    Row row = identity.of(cell);
    append(row, {text(to_string(cell.status)),
                 text(to_string(cell.check.against)),
                 positive(time.median),
                 positive(time.low),
                 positive(time.high),
                 std::to_string(cell.samples_ns.size()),
                 rate(cell.flops),
                 rate(cell.bytes),
                 error(cell.check.max_absolute()),
                 error(cell.check.max_relative()),
                 error(cell.check.max_ulp()),
                 positive(cell.wall_ns),
                 positive(cell.build ? cell.build->time_ns : 0),
                 boolean(cell.build ? cell.build->cached : std::nullopt),
                 positive(cell.first_launch_ns),
                 positive(cell.upload.time_ns),
                 positive(cell.download.time_ns),
                 positive(cell.threads),
                 text(device.name),
                 text(device.driver_version),
                 text(device.machine),
                 text(cell.message)});
    csv += line(row);
  }
  return csv;
}

std::string to_csv(const Analysis& before, const Analysis& after, const Changes& changes) {
  const Identity identity({&before.results(), &after.results()});
  Row header = identity.header();
  append(header, {"change", "old_status", "old_median_ns", "new_status", "new_median_ns", "ratio",
                  "ratio_low", "ratio_high", "code_changed"});
  std::string csv = line(header);

  const auto state = [](const Analysis& run, std::optional<std::size_t> cell) {
    return cell ? Row{text(to_string(run.cell(*cell).status)), positive(run.time(*cell).median)} : Row(2);
  };
  for (const Change& change : changes.changes) {
    Row row = identity.of(change.new_cell ? after.cell(*change.new_cell) : before.cell(*change.old_cell));
    row.push_back(text(to_string(change.kind)));
    append(row, state(before, change.old_cell));
    append(row, state(after, change.new_cell));
    const Ratio time = change.time.value_or(Ratio{0, 0, 0});
    append(row,
           {positive(time.value), positive(time.low), positive(time.high), boolean(change.code_changed)});
    csv += line(row);
  }
  return csv;
}

}  // namespace kl::report
