// Usage: kl-search-race guided|random TARGET DEVICE SECONDS RESULTS.json [NAME=VALUES...]
// Searches on a real device, with the guide or at random and alike in all else. Give each run empty driver
// caches.

#include <fmt/format.h>

#include "core/analysis/winners.h"
#include "core/presentation/sentences/search_sentences.h"
#include "core/presentation/wording.h"
#include "core/run/lab.h"
#include "core/support/stopwatch.h"

int main(int argc, char** argv) try {
  using namespace kl;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 5 || (arguments[0] != "guided" && arguments[0] != "random"))
    throw Error("usage: kl-search-race guided|random TARGET DEVICE SECONDS RESULTS.json [NAME=VALUES...]");
  Lab lab;
  std::vector<Experiment> experiments =
      lab.open(arguments[1], {.sets = {arguments.begin() + 5, arguments.end()}});
  for (Experiment& experiment : experiments) {
    experiment.measure.tries = 0;
    experiment.measure.search_seconds = std::stod(arguments[3]);
  }

  // Each activity lasts until the next is reported, and is known by its first word.
  std::map<std::string, double> seconds;
  std::string activity = "Starting";
  Stopwatch watch;
  const auto progress = [&](const Progress& now) {
    seconds[std::exchange(activity, now.activity.substr(0, now.activity.find(' ')))] += watch.seconds();
    watch.restart();
  };
  const Results results = lab.run(
      experiments, {.devices = {arguments[2]}, .save_to = arguments[4], .guided = arguments[0] == "guided"},
      {.progress = progress});
  progress({});

  const Analysis analysis(results);
  for (const std::string& name : analysis.experiments()) {
    for (const Winner& winner : find_winners(analysis, name))
      fmt::print("{}: {} {}\n", arguments[0], describe_winner(analysis, winner),
                 describe_rate(analysis, winner.cell));
  }
  for (const auto& [name, spent] : seconds)
    fmt::print("  {:<10} {:6.1f} s {:5.1f}%\n", name, spent, 100 * spent / results.duration_seconds);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
