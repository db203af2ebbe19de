#pragma once

#include <cmath>
#include <memory>
#include <random>
#include <string>

#include "core/formats/experiment_file.h"
#include "core/model/results.h"

namespace kl::test {

/// Results with known answers, for the experiment "demo".
class MadeUp {
public:
  explicit MadeUp(const std::string& question = "devices", unsigned seed = 1) : random_(seed) {
    results.started = "2026-01-01T00:00:" + std::to_string(10 + seed % 50) + "Z";
    results.complete = true;
    results.machines = {{.name = "desk", .cpu = "Some CPU", .cpu_threads = 4}};
    for (const auto& [id, type] :
         {std::pair("builtin", DeviceType::cpu), std::pair("pocl", DeviceType::cpu),
          std::pair("nvidia", DeviceType::gpu), std::pair("g++", DeviceType::native)}) {
      results.devices.push_back(
          {.id = id, .name = id, .driver_version = "1", .type = type, .machine = "desk"});
    }
    results.experiments.push_back(
        parse_experiment("format = 1\nsource = 'demo.cl'\nquestion = '" + question +
                             "'\n[tuning]\nwg = ['auto', 64]\n"
                             "[[variants]]\nkernel = 'demo'\nglobal = [64]\nlocal = ['wg']\n",
                         "demo.toml"));
    results.experiments.back().files["demo.cl"] = "kernel void demo() {}\n";
  }

  /// Adds a correct cell of 20 samples, spread log-normally by `noise`. The reference lasts until the next
  /// call.
  Cell& add(const std::string& device, double nanoseconds, Cell cell = {}, double noise = 0.002) {
    cell.experiment = "demo";
    cell.device = device;
    if (cell.variant.empty()) cell.variant = "plain";
    cell.flag_set = cell.flags.empty() ? "default" : cell.flags;
    cell.status = Status::ok;
    cell.check.against = Reference::expected;
    std::normal_distribution<double> spread(0, noise);
    for (int i = 0; i < 20; ++i) cell.samples_ns.push_back(nanoseconds * std::exp(spread(random_)));
    return results.cells.emplace_back(std::move(cell));
  }

  Results results;

private:
  std::mt19937 random_;
};

inline std::shared_ptr<const Build> code(const std::string& hash) {
  return std::make_shared<const Build>(Build{.code_hash = hash});
}

}  // namespace kl::test
