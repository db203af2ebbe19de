// Usage: kl-search-replay [--seeds=N] [--tries=N] [--batch=N] SPACE.csv...
// Replays recorded tuning spaces through the guide. A file has a heading, and then a row for each
// configuration that the constraints allow: its values, and last its time, which is empty for a failure.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <unordered_set>
#include "core/guide/guide.h"
#include "core/support/error.h"
#include "core/support/files.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"

namespace {

using namespace kl;
using guide::Point;

struct Recording {
  std::vector<guide::Axis> axes;
  std::map<Point, std::optional<double>> times;
  double best = INFINITY;

  std::unordered_set<std::uint64_t> prefixes;  ///< How the configurations start, as their prefix_number().

  /// A hash, whose 64 bits make a clash unlikely.
  static std::uint64_t prefix_number(const Point& point, std::size_t depth) {
    constexpr std::uint64_t odd_constant = 0x9E37'79B9'7F4A'7C15;
    std::uint64_t number = 0;
    for (std::size_t axis = 0; axis < depth; ++axis) number = (number + point[axis] + 1) * odd_constant;
    return number;
  }
};

std::optional<double> number_in(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' ? std::optional(value) : std::nullopt;
}

Recording read_recording(const std::string& file) {
  const std::vector<std::string> lines = split(trim(clean_text(read_file(file), file)), '\n');
  if (lines.size() < 2) throw Error(file + " has no rows");
  Recording recording{std::vector<guide::Axis>(std::ranges::count(lines[0], ',')), {}};
  std::vector<std::map<std::string, std::uint32_t>> indices(recording.axes.size());
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> fields = split(lines[line], ',');
    if (fields.size() != indices.size() + 1)
      throw Error(fmt::format("{}:{}: expected {} fields", file, line + 1, indices.size() + 1));
    Point point(indices.size());
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      const auto [entry, is_new] = indices[axis].try_emplace(fields[axis], indices[axis].size());
      point[axis] = entry->second;
      if (!is_new) continue;
      const std::optional<double> value = number_in(fields[axis]);
      recording.axes[axis].values.push_back(value.value_or(0));
      if (!value) recording.axes[axis].ordered = false;
    }
    const std::optional<double> time = recording.times[point] = number_in(fields.back());
    recording.best = std::min(recording.best, time.value_or(INFINITY));
  }
  for (const auto& row : recording.times) {
    for (std::size_t depth = 0; depth <= indices.size(); ++depth)
      recording.prefixes.insert(Recording::prefix_number(row.first, depth));
  }
  return recording;
}

/// For each count of tries from 1, the best time over the best found, as a mean of the seeds.
std::vector<double> replay(const Recording& recording, std::size_t seeds, std::size_t tries,
                           std::size_t batch, bool guided) {
  const guide::Space space(recording.axes, [&](const Point& point, std::size_t depth) {
    return recording.prefixes.contains(Recording::prefix_number(point, depth));
  });
  std::vector<double> means(tries);
  for (std::size_t seed = 1; seed <= seeds; ++seed) {
    guide::Guide guide(space, seed);
    std::vector<double> found{0};
    while (found.size() <= tries) {
      const std::vector<Point> points = guided ? guide.propose(batch) : guide.propose_at_random(batch);
      if (points.empty()) found.push_back(found.back());
      for (const Point& point : points) {
        const std::optional<double> time = recording.times.at(point);
        guide.record(point, time);
        found.push_back(std::max(found.back(), time ? recording.best / *time : 0));
      }
    }
    for (std::size_t i = 0; i < tries; ++i) means[i] += found[i + 1] / static_cast<double>(seeds);
  }
  return means;
}

std::string at_checkpoints(const std::vector<double>& means) {
  return fmt::format("{:.3f} / {:.3f} / {:.3f}", means[(means.size() - 1) / 4], means[(means.size() - 1) / 2],
                     means.back());
}

}  // namespace

int main(int argc, char** argv) try {
  std::map<std::string, std::size_t> options{{"--seeds", 100}, {"--tries", 200}, {"--batch", 1}};
  std::vector<std::string> files;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    const auto option = options.find(argument.substr(0, argument.find('=')));
    if (option == options.end()) {
      files.push_back(argument);
    } else {
      option->second = std::max(1UL, std::stoul(argument.substr(argument.find('=') + 1)));
    }
  }
  if (files.empty()) throw Error("usage: kl-search-replay [--seeds=N] [--tries=N] [--batch=N] SPACE.csv...");
  const std::size_t seeds = options["--seeds"];
  const std::size_t tries = options["--tries"];
  fmt::print("The best time over the best found after {} / {} / {} tries, as a mean of {} seeds\n",
             (tries + 3) / 4, (tries + 1) / 2, tries, seeds);
  std::vector<double> overall(tries);
  for (const std::string& file : files) {
    const Recording recording = read_recording(file);
    const Stopwatch watch;
    const std::vector<double> guided = replay(recording, seeds, tries, options["--batch"], true);
    const double ms_a_try = 1000 * watch.seconds() / static_cast<double>(seeds * tries);
    fmt::print("{:<24} guided {}   random {}   {:.1f} ms a try\n",
               std::filesystem::path(file).stem().string(), at_checkpoints(guided),
               at_checkpoints(replay(recording, seeds, tries, 1, false)), ms_a_try);
    std::fflush(stdout);
    for (std::size_t i = 0; i < tries; ++i) overall[i] += guided[i] / static_cast<double>(files.size());
  }
  fmt::print("{:<24} guided {}\n", "mean", at_checkpoints(overall));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
