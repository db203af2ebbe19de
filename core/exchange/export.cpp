#include "core/exchange/export.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <numeric>
#include "core/presentation/marks.h"
#include "core/support/json.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

template <class Member>
std::vector<std::string> distinct(const Analysis& analysis, const Cells& cells, Member member) {
  std::set<std::string> values;
  for (const std::size_t index : cells) values.insert(analysis.cell(index).*member);
  return {values.begin(), values.end()};
}

std::string_view invalidity(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::wrong:
    case Status::disputed:
      return "correctness";
    case Status::build_failed:
      return "compile";
    case Status::timeout:
      return "timeout";
    case Status::skipped:
      return "constraints";
    case Status::launch_failed:
    case Status::crashed:
    case Status::cancelled:
      break;
  }
  return "runtime";
}

Json t4_result(const Analysis& analysis, std::size_t index, Facets varying) {
  constexpr double ns_per_ms = 1e6;
  const Cell& cell = analysis.cell(index);
  Json configuration = Json::object();
  for (const auto& [name, value] : cell.params()) {
    configuration[name] = value == std::floor(value) && std::abs(value) < 0x1p53
                              ? Json(static_cast<std::int64_t>(value))
                              : Json(value);
  }
  if (varying & facet::variant) configuration["variant"] = cell.variant;
  if (varying & facet::flags) configuration["compiler_options"] = cell.flags;

  Json runtimes = Json::array();
  for (const double sample : cell.samples_ns) runtimes.push_back(sample / ns_per_ms);
  Json measurements = Json::array();
  if (analysis.timed(index)) {
    const double median = analysis.time(index).median;
    measurements.push_back({{"name", "time"}, {"value", median / ns_per_ms}, {"unit", "ms"}});
    if (cell.flops)
      measurements.push_back({{"name", "GFLOP/s"}, {"value", *cell.flops / median}, {"unit", "GFLOP/s"}});
    if (cell.bytes)
      measurements.push_back({{"name", "GB/s"}, {"value", *cell.bytes / median}, {"unit", "GB/s"}});
  }
  // A tuner would choose a kernel that does nothing, if that counted as valid.
  const bool is_unsound = cell.status == Status::ok && !analysis.sound(index);
  return {{"timestamp", analysis.results().started},
          {"configuration", std::move(configuration)},
          {"times",
           {{"compilation_time", cell.build ? cell.build->time_ns / ns_per_ms : 0},
            {"runtimes", std::move(runtimes)}}},
          {"invalidity", invalidity(is_unsound ? Status::wrong : cell.status)},
          {"correctness", analysis.sound(index) ? 1 : 0},
          {"mark", to_string(analysis.mark(index))},
          {"measurements", std::move(measurements)},
          {"objectives", Json::array({"time"})}};
}

std::string benchmark_name(const Cell& cell, bool with_device) {
  std::vector<std::string> parts{cell.experiment, cell.variant};
  for (const auto& [name, value] : cell.params()) parts.push_back(name + ":" + format_exact(value));
  parts.push_back("flags:" + cell.flag_set);
  if (with_device) parts.push_back("device:" + cell.device);
  return join(parts, "/");
}

void set_time(Json& row, const Cell& cell, double ns) {
  row["real_time"] = ns;
  row["cpu_time"] = ns;
  if (cell.bytes && ns > 0) row["bytes_per_second"] = *cell.bytes / ns * 1e9;
  if (cell.flops && ns > 0) row["flops_per_second"] = *cell.flops / ns * 1e9;
}

Json aggregate(Json row, const std::string& name, double value, const char* unit = "time") {
  row["name"] = row["name"].get<std::string>() + "_" + name;
  row["run_type"] = "aggregate";
  row["aggregate_name"] = name;
  row["aggregate_unit"] = unit;
  row["iterations"] = row["repetitions"];
  set_time(row, {}, value);
  return row;
}

/// compare.py pairs repetitions by their position, so only the aggregates say how two runs differ.
std::vector<Json> timed_rows(const Json& common, const Cell& cell, double median) {
  const std::vector<double>& samples = cell.samples_ns;
  const auto count = static_cast<double>(samples.size());
  const double mean = std::reduce(samples.begin(), samples.end()) / count;
  double squares = 0;
  std::vector<Json> rows(samples.size(), common);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    rows[i]["repetition_index"] = i;
    set_time(rows[i], cell, samples[i]);
    squares += (samples[i] - mean) * (samples[i] - mean);
  }
  set_time(rows.emplace_back(aggregate(common, "mean", 0)), cell, mean);
  set_time(rows.emplace_back(aggregate(common, "median", 0)), cell, median);
  const double deviation = count > 1 ? std::sqrt(squares / (count - 1)) : 0;
  rows.push_back(aggregate(common, "stddev", deviation));
  rows.push_back(aggregate(common, "cv", mean > 0 ? deviation / mean : 0, "percentage"));
  return rows;
}

}  // namespace

std::string to_t4(const Analysis& analysis, const Cells& cells) {
  for (const auto& [member, option] :
       {std::pair(&Cell::experiment, "--experiment"), std::pair(&Cell::device, "--device")}) {
    if (const auto values = distinct(analysis, cells, member); values.size() > 1) {
      throw Error("a T4 file is about one experiment on one device; choose with " + std::string(option) +
                  " from " + join(values, ", "));
    }
  }
  const Facets varying = analysis.varying(cells);
  Json results = Json::array();
  for (const std::size_t index : cells) {
    if (analysis.cell(index).status != Status::cancelled)
      results.push_back(t4_result(analysis, index, varying));
  }
  return dump_json({{"schema_version", "1.0.0"},
                    {"metadata", {{"timeunit", "milliseconds"}}},
                    {"results", std::move(results)}},
                   1) +
         "\n";
}

std::string to_google_benchmark(const Analysis& analysis, const Cells& cells) {
  const bool with_device = distinct(analysis, cells, &Cell::device).size() > 1;
  std::string rows;
  std::size_t family = 0;
  for (const std::size_t index : cells) {
    const Cell& cell = analysis.cell(index);
    if (cell.status == Status::skipped || cell.status == Status::cancelled) continue;
    const bool sound = analysis.sound(index);
    const std::string name = benchmark_name(cell, with_device);
    Json row{
        {"name", name},     {"family_index", family++}, {"per_family_instance_index", 0},
        {"run_name", name}, {"run_type", "iteration"},  {"repetitions", sound ? cell.samples_ns.size() : 1},
        {"threads", 1},     {"iterations", 1},          {"time_unit", "ns"}};
    row["label"] = correctness(analysis, index);
    // An unsound cell's times would be taken at face value, so it is an error row like any other failure.
    // Under its own name, or as an iteration, compare.py would take its time of 0 for a gain of 100%.
    if (!sound) {
      row = aggregate(row, "error", 0);
      row["error_occurred"] = true;
      row["error_message"] =
          std::string(correctness(analysis, index)) + ": " + cell.message + explain_mark(analysis, index);
    }
    for (const Json& one :
         sound ? timed_rows(row, cell, analysis.time(index).median) : std::vector<Json>(1, row))
      rows += (rows.empty() ? "\n  " : ",\n  ") + dump_json(one);
  }

  const Results& results = analysis.results();
  const Machine machine = results.machines.empty() ? Machine{} : results.machines.front();
  const Json context{{"date", results.started},
                     {"host_name", machine.name},
                     {"executable", "kernel-lab " + results.lab_version},
                     {"num_cpus", machine.cpu_threads},
                     {"caches", Json::array()},
                     {"library_build_type", "release"}};
  return "{\n\"context\": " + dump_json(context) + ",\n\"benchmarks\": [" + rows + "\n]\n}\n";
}

}  // namespace kl
