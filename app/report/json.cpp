#include "core/support/json.h"
#include "app/report/writers.h"
#include "core/formats/results_file.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/presentation/tables/results_table.h"

namespace kl::report {
namespace {

// An unbounded end is written as null.
Json ratio_json(const Ratio& ratio) {
  return {{"value", ratio.value}, {"low", ratio.low}, {"high", ratio.high}};
}

Json cell_json(const Analysis& analysis, const ResultsTable& table, std::size_t index) {
  if (!analysis.timed(index)) return nullptr;
  const Estimate& time = analysis.time(index);
  Json json{{"median_ns", time.median},
            {"low_ns", time.low},
            {"high_ns", time.high},
            {"mark", to_string(analysis.mark(index))},
            {"mark_reason", explain_mark(analysis, index)},
            {"warnings", cell_warnings(analysis, index)}};
  if (analysis.sound(index)) json["fastest_cell"] = *analysis.winner(index);
  if (const std::optional<Comparison> compared = table.comparison(index)) {
    json["speed"] = ratio_json(compared->speed);
    json["verdict"] = to_string(compared->verdict);
  }
  return json;
}

Json state_json(const Analysis& run, std::optional<std::size_t> index) {
  if (!index) return nullptr;
  return {{"cell", *index},
          {"device", run.cell(*index).device},
          {"status", to_string(run.cell(*index).status)},
          {"median_ns", run.timed(*index) ? Json(run.time(*index).median) : Json()}};
}

}  // namespace

std::string to_json(const Analysis& analysis) {
  Json experiments = Json::array();
  for (const std::string& name : analysis.experiments()) {
    const Conclusions conclusions = conclude(analysis, name);
    experiments.push_back(
        {{"name", name}, {"conclusions", conclusions.sentences}, {"warnings", conclusions.warnings}});
  }
  const ResultsTable table(analysis);
  Json cells = Json::array();
  for (std::size_t index = 0; index < analysis.results().cells.size(); ++index)
    cells.push_back(cell_json(analysis, table, index));

  Json json = Json::parse(to_json_text(analysis.results()));
  json["analysis"] = {{"conclusions", conclude_overall(analysis)},
                      {"experiments", std::move(experiments)},
                      {"cells", std::move(cells)}};
  return dump_json(json) + "\n";
}

std::string to_json(const Analysis& before, const Analysis& after, const Changes& changes) {
  Json rows = Json::array();
  for (const Change& change : changes.changes) {
    const Cell& cell = change.new_cell ? after.cell(*change.new_cell) : before.cell(*change.old_cell);

    rows.push_back({{"change", to_string(change.kind)},
                    {"experiment", cell.experiment},
                    {"variant", cell.variant},
                    {"params", json_of(cell.params())},
                    {"flags", cell.flags},
                    {"old", state_json(before, change.old_cell)},
                    {"new", state_json(after, change.new_cell)},
                    {"ratio", change.time ? ratio_json(*change.time) : Json()},
                    {"output_changed", change.output_changed ? Json(*change.output_changed) : Json()},
                    {"code_changed", change.code_changed ? Json(*change.code_changed) : Json()}});
  }
  const Conclusions conclusions = conclude(before, after, changes);
  const Json json{{"format", 1},
                  {"threshold", changes.options.threshold},
                  {"regressed", changes.alarming()},
                  {"conclusions", conclusions.sentences},
                  {"warnings", conclusions.warnings},
                  {"changes", std::move(rows)}};
  return dump_json(json, 2) + "\n";
}

}  // namespace kl::report
