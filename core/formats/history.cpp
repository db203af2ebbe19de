#include "core/formats/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/data/digest.h"
#include "core/formats/digest_table.h"
#include "core/formats/results_file.h"
#include "core/model/doubts.h"
#include "core/model/results.h"
#include "core/stats/estimate.h"
#include "core/support/files.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {

template <class Io>
void fields(Io& io, HistoryEntry& e) {
  io("started", e.started)("complete", e.complete)("cells", e.cells)("failures", e.failures);
  io("correct", e.correct)("agreeing", e.agreeing)("unchecked", e.unchecked);
  io("file_hashes", e.file_hashes)("medians_ns", e.medians_ns);
}

namespace {

namespace fs = std::filesystem;

// A summary of another format is made again from its run.
constexpr int summary_format = 2;
constexpr int pin_format = 1;

// An empty object unless the file holds one of this format. Both kinds of file can be done without.
Json read_note(const fs::path& path, int format) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return Json::object();
  Json note = Json::parse(read_file(path), nullptr, false);
  return note.is_object() && note["format"] == format ? note : Json::object();
}

fs::path summary_path(fs::path run) {
  return run.replace_extension(".summary");
}

HistoryEntry summarise(const Results& results) {
  HistoryEntry entry{.started = results.started, .complete = results.complete, .cells = results.cells.size()};
  for (const Experiment& experiment : results.experiments) {
    for (const auto& [name, text] : experiment.files) entry.file_hashes[name] = content_hash(text);
    if (experiment.assumptions.empty()) entry.file_hashes["experiment"] = content_hash(experiment.text);
  }
  const auto doubts = find_doubts(results.cells);
  for (std::size_t index = 0; index < results.cells.size(); ++index) {
    const Cell& cell = results.cells[index];
    if (is_failure(cell.status)) ++entry.failures;
    if (cell.status == Status::ok && (doubts[index] || cell.check.against == Reference::none)) {
      ++entry.unchecked;
    } else if (cell.status == Status::ok) {
      ++(cell.check.against == Reference::vote ? entry.agreeing : entry.correct);
    }
    if (cell.samples_ns.empty()) continue;
    const std::string key = content_hash(cell.key());
    entry.outputs[key] = cell.check.outputs;
    if (has_answer(cell) && !doubts[index]) entry.medians_ns[key] = median(cell.samples_ns);
  }
  return entry;
}

HistoryEntry read_entry(const fs::directory_entry& run) {
  const auto stamp = run.last_write_time().time_since_epoch().count();
  Json note = read_note(summary_path(run), summary_format);
  HistoryEntry entry;
  if (note["of"] == stamp) {
    read_json(note["summary"], entry);
    const DigestTable digests(note["digests"]);
    for (const auto& [key, records] : note["outputs"].items()) entry.outputs[key] = digests.read(records);
    return entry;
  }
  entry = summarise(load_results(run));
  DigestTable digests;
  std::map<std::string, Json> outputs;
  for (const auto& [key, records] : entry.outputs) outputs[key] = digests.write(records);
  note = {{"format", summary_format},
          {"of", stamp},
          {"summary", json_of(entry)},
          {"outputs", json_of(outputs)},
          {"digests", digests.digests()}};
  try {
    write_file_atomically(summary_path(run), note.dump());
  } catch (const Error&) {
    return entry;  // A full disk must not hide the runs that it holds.
  }
  return entry;
}

}  // namespace

std::optional<double> HistoryEntry::best_ns() const {
  if (medians_ns.empty()) return std::nullopt;
  return std::ranges::min_element(medians_ns, {}, [](const auto& cell) { return cell.second; })->second;
}

bool output_changed(const HistoryEntry& run, const HistoryEntry& baseline) {
  return std::ranges::any_of(run.outputs, [&](const auto& cell) {
    const auto before = baseline.outputs.find(cell.first);
    return before != baseline.outputs.end() && !same_answer(before->second, cell.second).value_or(true);
  });
}

std::optional<double> speed_up(const HistoryEntry& run, const HistoryEntry& baseline) {
  std::vector<double> ratios;
  for (const auto& [key, time] : run.medians_ns) {
    const auto before = baseline.medians_ns.find(key);
    if (before != baseline.medians_ns.end() && before->second > 0 && time > 0) {
      ratios.push_back(before->second / time);
    }
  }
  if (ratios.empty()) return std::nullopt;
  return geometric_mean(ratios);
}

std::vector<std::string> changed_files(const HistoryEntry& run, const HistoryEntry& other) {
  std::vector<std::string> names;
  for (const auto& [name, hash] : run.file_hashes) {
    const auto found = other.file_hashes.find(name);
    if (found == other.file_hashes.end() || found->second != hash) names.push_back(name);
  }
  return names;
}

// A bare kernel and the experiment made from it share a name, and so a history.
History::History(const fs::path& root, const fs::path& target)
    : folder_(root / content_hash(fs::path(target).replace_extension().native())) {}

fs::path History::new_file() const {
  make_folder(folder_);
  const auto now = std::chrono::system_clock::now();
  const auto micro = std::chrono::duration_cast<std::chrono::microseconds>(now.time_since_epoch());
  return folder_ / fmt::format("{}-{:06}.json",
                               format_utc(std::chrono::system_clock::to_time_t(now), "%Y%m%d-%H%M%S"),
                               micro.count() % 1'000'000);
}

std::vector<HistoryEntry> History::entries() const {
  std::vector<HistoryEntry> runs;
  std::error_code no_folder;
  for (const fs::directory_entry& run : fs::directory_iterator(folder_, no_folder)) {
    if (run.path().extension() != ".json") continue;
    try {
      runs.push_back(read_entry(run));
    } catch (const std::exception& error) {
      runs.push_back({.unreadable = error.what()});
    }
    runs.back().file = run;
  }
  std::ranges::sort(runs, std::greater(), &HistoryEntry::file);
  return runs;
}

void History::remove(const fs::path& file) const {
  std::error_code error;
  fs::remove(summary_path(file), error);
  fs::remove(file, error);
  if (error) throw Error(fmt::format("cannot remove {}: {}", file.string(), error.message()));
}

fs::path History::pinned() const {
  Json note = read_note(folder_ / "pinned", pin_format);
  if (!note["run"].is_string()) return {};
  const fs::path file = folder_ / fs::path(note["run"].get<std::string>()).filename();
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? file : fs::path();
}

void History::pin(const fs::path& file) const {
  const Json note = {{"format", pin_format}, {"run", file.filename().string()}};
  write_file_atomically(folder_ / "pinned", note.dump());
}

}  // namespace kl
