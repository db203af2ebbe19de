#include <cmath>
#include <optional>
#include <vector>

#include "app/report/writers.h"
#include "core/presentation/marks.h"
#include "core/presentation/tables/results_table.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::report {
namespace {

struct Field {
  std::string column;
  std::string value;
};
using Row = std::vector<Field>;

// A spreadsheet takes a field that starts like a formula for one, quoted or not. An apostrophe prevents that.
std::string text(std::string_view value) {
  const std::string_view start = trim(value).substr(0, 1);
  std::string field = start.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char c : value) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of("\",;\t\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string positive(double value) {
  return value > 0 && std::isfinite(value) ? format_exact(value) : "";
}

std::string boolean(std::optional<bool> value) {
  if (!value) return "";
  return *value ? "true" : "false";
}

std::vector<std::string> parameters_in(std::initializer_list<const Analysis*> runs) {
  std::vector<std::string> names;
  for (const Analysis* run : runs) {
    for (const Cell& cell : run->results().cells) {
      for (const auto& [name, value] : cell.params()) {
        if (!has(names, name)) names.push_back(name);
      }
    }
  }
  return names;
}

// Appends a line: the fields that say which cell it is about, then `rest`. The first line brings the header.
void add_line(std::string& csv, const Cell& cell, const std::vector<std::string>& parameters,
              const Row& rest) {
  Row row{{"experiment", text(cell.experiment)},
          {"variant", text(cell.variant)},
          {"device", text(cell.device)},
          {"flag_set", text(cell.flag_set)},
          {"flags", text(cell.flags)}};
  const Values params = cell.params();
  for (const std::string& name : parameters) {
    const std::optional<Exact> value = find_exact(params, name);
    row.push_back({text("param_" + name), value ? format_exact(*value) : ""});
  }
  row.insert(row.end(), rest.begin(), rest.end());

  const auto add = [&](std::string Field::* part) {
    for (const Field& field : row) csv += field.*part + (&field == &row.back() ? "\r\n" : ",");
  };
  if (csv.empty()) add(&Field::column);
  add(&Field::value);
}

}  // namespace

std::string to_csv(const Analysis& analysis) {
  const std::vector<std::string> parameters = parameters_in({&analysis});
  const ResultsTable table(analysis);
  std::string csv;
  for (std::size_t index = 0; index < analysis.results().cells.size(); ++index) {
    const Cell& cell = analysis.cell(index);
    const Device& device = analysis.device(index);
    const Estimate& time = analysis.time(index);
    const std::optional<Comparison> compared = table.comparison(index);
    const auto rate = [&](std::optional<double> work) {
      return positive(work.value_or(0) / time.median * 1e9);
    };
    const auto error = [&](double value) { return cell.check.buffers.empty() ? "" : format_exact(value); };
    add_line(csv, cell, parameters,
             {{"status", text(to_string(cell.status))},
              {"checked_against", text(to_string(cell.check.against))},
              {"median_ns", positive(time.median)},
              {"low_ns", positive(time.low)},
              {"high_ns", positive(time.high)},
              {"samples", std::to_string(cell.samples_ns.size())},
              {"flops_per_second", rate(cell.flops)},
              {"bytes_per_second", rate(cell.bytes)},
              {"max_absolute_error", error(cell.check.max_absolute())},
              {"max_relative_error", error(cell.check.max_relative())},
              {"max_ulp_error", error(cell.check.max_ulp())},
              {"wall_ns", positive(cell.wall_ns)},
              {"build_ns", positive(cell.build ? cell.build->time_ns : 0)},
              {"build_cached", boolean(cell.build ? cell.build->cached : std::nullopt)},
              {"first_launch_ns", positive(cell.first_launch_ns)},
              {"upload_ns", positive(cell.upload.time_ns)},
              {"download_ns", positive(cell.download.time_ns)},
              {"threads", positive(cell.threads)},
              {"device_name", text(device.name)},
              {"driver_version", text(device.driver_version)},
              {"machine", text(device.machine)},
              {"message", text(cell.message)},
              {"mark", text(to_string(analysis.mark(index)))},
              {"mark_reason", text(explain_mark(analysis, index))},
              {"fastest", boolean(analysis.winner(index) == index)},
              {"speed", compared ? positive(compared->speed.value) : ""},
              {"verdict", compared ? text(to_string(compared->verdict)) : ""},
              {"warnings", text(join(cell_warnings(analysis, index), " "))}});
  }
  return csv;
}

std::string to_csv(const Analysis& before, const Analysis& after, const Changes& changes) {
  const std::vector<std::string> parameters = parameters_in({&before, &after});
  const auto status = [](const Analysis& run, std::optional<std::size_t> cell) {
    return cell ? text(to_string(run.cell(*cell).status)) : "";
  };
  const auto median_of = [](const Analysis& run, std::optional<std::size_t> cell) {
    return cell ? positive(run.time(*cell).median) : "";
  };
  std::string csv;
  for (const Change& change : changes.changes) {
    const Ratio time = change.time.value_or(Ratio{0, 0, 0});
    add_line(csv, change.new_cell ? after.cell(*change.new_cell) : before.cell(*change.old_cell), parameters,
             {{"change", text(to_string(change.kind))},
              {"old_status", status(before, change.old_cell)},
              {"old_median_ns", median_of(before, change.old_cell)},
              {"new_status", status(after, change.new_cell)},
              {"new_median_ns", median_of(after, change.new_cell)},
              {"ratio", positive(time.value)},
              {"ratio_low", positive(time.low)},
              {"ratio_high", positive(time.high)},
              {"code_changed", boolean(change.code_changed)}});
  }
  return csv;
}

}  // namespace kl::report
