#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/check.h"

namespace kl {

// A kept run, summed up.
struct HistoryEntry {
  std::filesystem::path file;  // an ordinary results file
  std::string started;         // UTC, as in Results
  bool complete = false;
  size_t cells = 0;
  size_t failures = 0;
  size_t correct = 0;                              // they match a reference, or are it
  size_t agreeing = 0;                             // by a vote
  size_t unchecked = 0;                            // the other cells that are `ok`, doubtful ones included
  std::map<std::string, std::string> file_hashes;  // of the sources and the experiment, by name
  std::map<std::string, double> medians_ns;        // of the cells that could win, by a hash of Cell::key()
  std::map<std::string, std::vector<OutputRecord>> outputs;  // of the cells that ran, likewise
  std::string unreadable;                                    // why nothing else is known

  std::optional<double> best_ns() const;
};

// Whether a cell of both runs gave another answer, beyond rounding. Their times are then not comparable.
bool output_changed(const HistoryEntry& run, const HistoryEntry& baseline);
// How many times as fast `run` is as `baseline`: the geometric mean over the cells of both that could win.
std::optional<double> speed_up(const HistoryEntry& run, const HistoryEntry& baseline);
// The names of the files that differ between two runs.
std::vector<std::string> changed_files(const HistoryEntry& run, const HistoryEntry& other);

// The runs of one experiment or kernel file. Several programs may use it at once. Failures throw Error.
class History {
public:
  // `root` holds the histories of all files.
  History(const std::filesystem::path& root, const std::filesystem::path& target);

  // Where to save a run that starts now.
  std::filesystem::path new_file() const;
  // Newest first. Summaries are cached beside the runs, so that each run is parsed once.
  std::vector<HistoryEntry> entries() const;
  void remove(const std::filesystem::path& file) const;

  // The run that others are compared with; empty for none.
  std::filesystem::path pinned() const;
  void pin(const std::filesystem::path& file) const;

private:
  std::filesystem::path folder_;
};

}  // namespace kl
