#include "core/presentation/profile_text.h"

#include <fmt/format.h>

#include "core/analysis/differences.h"
#include "core/formats/gpu_catalogue.h"
#include "core/presentation/wording.h"
#include "core/run/inspect/finding_text.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// A smaller ratio between two launches needs no explaining.
constexpr double least_explained_ratio = 1.15;

double ratio(std::uint64_t a, std::uint64_t b) {
  return b == 0 ? 0 : static_cast<double>(a) / static_cast<double>(b);
}

std::string count_text(std::uint64_t count) {
  return count == 0 ? "" : format_count(count);
}

std::string share_text(double share) {
  return share < 0.005 ? "" : format_percent(share);
}

Entry against_fewest(std::uint64_t used, std::uint64_t fewest) {
  if (used == 0) return {};
  if (used <= fewest) return {format_count(used)};
  return {fmt::format("{} ({})", format_count(used), format_ratio(ratio(used, fewest))),
          used >= 2 * fewest ? Tone::warning : Tone::plain};
}

double idle_share(const Profile& profile, const Counts& counts) {
  return ratio(counts.idle_lanes, counts.instructions * profile.warp);
}

std::string limit_text(Limit limit) {
  static constexpr std::array texts{"the memory's bandwidth",
                                    "traffic with the second-level cache",
                                    "the rate of loads and stores",
                                    "the rate of instructions",
                                    "atomics",
                                    "latency"};
  return texts.at(static_cast<std::size_t>(limit));
}

std::string describe_kernel(const KernelProfile& kernel) {
  std::string registers = "registers and spills are unknown" +
                          (kernel.figures_from.empty() ? "" : " (" + kernel.figures_from + ")");
  if (kernel.registers) {
    registers = fmt::format(
        "{} registers{} and {} (from {})", *kernel.registers,
        kernel.scalar_registers ? fmt::format(", {} scalar ones", *kernel.scalar_registers) : "",
        kernel.spill_bytes.value_or(0) == 0 ? "no spills" : format_bytes(*kernel.spill_bytes) + " of spills",
        kernel.figures_from);
  }
  return fmt::format("{}, in groups of {}: {}; {} local memory; occupancy {}{}{}.", kernel.name,
                     fmt::join(kernel.local, " × "), registers,
                     kernel.local_bytes == 0 ? "no" : format_bytes(kernel.local_bytes) + " of",
                     kernel.registers ? "" : "at most ", format_percent(kernel.occupancy),
                     kernel.occupancy < 1 ? fmt::format(", limited by {}", to_string(kernel.limiter)) : "");
}

std::string describe_roofline(const Profile& profile, const Gpu& gpu) {
  const Counts& totals = profile.totals;
  const double intensity = ratio(totals.flops, profile.distinct_bytes);
  const double peak =
      2 * gpu.units * gpu.hertz * (2 * totals.double_flops > totals.flops ? gpu.double_lanes : gpu.lanes);
  return fmt::format(
      "Counted: {} flops and {} to and from memory, or {} flops a byte. That lies under the {} roof of an "
      "{}, whose ridge is at {}.",
      format_count(totals.flops), format_bytes(profile.distinct_bytes), format_number(intensity),
      intensity * gpu.bytes_per_second < peak && profile.distinct_bytes > 0 ? "memory" : "arithmetic",
      gpu.title, format_number(peak / gpu.bytes_per_second));
}

bool has_flag_sets(const Profile& profile) {
  return std::ranges::any_of(profile.measured, [&](const MeasuredCell& cell) {
    return cell.flag_set != profile.measured[0].flag_set;
  });
}

std::string describe_measurement(const MeasuredCell& cell, bool names_flags) {
  const std::string text = fmt::format("Measured: {} on {}{}", format_time(cell.time_ns), cell.device,
                                       names_flags ? " (" + cell.flag_set + ")" : "");
  if (cell.bound == Roof::unknown) return text + ".";
  return fmt::format(
      "{}, which is {} of its {} roof{}.", text, format_percent(cell.roof_share), to_string(cell.bound),
      cell.roof_share > 1 && cell.bound == Roof::memory ? ", so a cache serves some of the data" : "");
}

/// What tells it from the others of its problem.
std::string short_title(const Profile& profile) {
  return std::string(
      trim(fmt::format("{} {}", profile.variant, trim(to_string(profile.tuning) + " " + profile.flags))));
}

struct Timed {
  const Profile* profile;
  double ns;
  bool on_gpu;
};

}  // namespace

const char* const profile_legend =
    "Requests, sectors, wavefronts, collisions, lanes, flops and bytes are counted from the kernel's real "
    "addresses and branches. "
    "Instructions, shares of time, bounds and gains are modelled. CPU shares are sampled, and times on a "
    "device are measured.";

std::string profile_title(const Profile& profile) {
  Values values = profile.problem;
  values.insert(values.end(), profile.tuning.begin(), profile.tuning.end());
  const std::string details(trim(to_string(values) + " " + profile.flags));
  return profile.variant + (details.empty() ? "" : " (" + details + ")");
}

std::string source_line(const Experiment& experiment, const Location& location) {
  const auto file = experiment.files.find(location.file);
  if (file == experiment.files.end() || location.line < 1) return "";
  std::string_view rest = file->second;
  for (int line = 1; line < location.line; ++line) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos) return "";
    rest.remove_prefix(end + 1);
  }
  return std::string(trim(rest.substr(0, rest.find('\n'))));
}

std::vector<LineProfile> costly_lines(const Profile& profile) {
  std::vector<LineProfile> lines = profile.lines;
  std::erase_if(lines, [](const LineProfile& line) {
    return share_text(std::max(line.share, line.cpu_share)).empty() &&
           line.counts.flops + line.counts.global_bytes + line.counts.local_bytes == 0;
  });
  return lines;
}

Table line_table(const Profile& profile, const Experiment& experiment) {
  Table table{{{"Line", true},
               {"GPU time", true},
               {"CPU time", true},
               {"Load sectors", true},
               {"Store sectors", true},
               {"Local wavefronts", true},
               {"Idle lanes", true},
               {"Collisions", true},
               {"Flops", true},
               {"Bytes", true},
               {"Source"}}};
  const bool has_files = std::ranges::any_of(profile.lines, [&](const LineProfile& line) {
    return line.location.file != profile.lines[0].location.file;
  });
  for (const LineProfile& line : costly_lines(profile)) {
    const Counts& c = line.counts;
    const std::uint64_t wavefronts = c.local_load_wavefronts + c.local_store_wavefronts;
    const std::uint64_t bytes = c.global_bytes + c.local_bytes;
    table.rows.push_back(
        {{fmt::format("{}{}", has_files ? line.location.file + ":" : "", line.location.line)},
         {.text = share_text(line.share), .bar = line.share},
         {.text = share_text(line.cpu_share), .bar = line.cpu_share},
         against_fewest(c.global_load_sectors, c.global_load_fewest_sectors),
         against_fewest(c.global_store_sectors, c.global_store_fewest_sectors),
         against_fewest(wavefronts, wavefronts - std::min(wavefronts, c.bank_conflicts)),
         {share_text(idle_share(profile, c))},
         {count_text(c.atomic_collisions)},
         {count_text(c.flops)},
         {bytes == 0 ? "" : format_bytes(bytes)},
         {source_line(experiment, line.location)}});
  }
  table.notes = {"In brackets: times the fewest possible."};
  return table;
}

std::vector<std::string> describe_line(const Profile& profile, const LineProfile& line) {
  const Counts& c = line.counts;
  std::vector<std::string> phrases;
  const auto add = [&](bool applies, std::string phrase) {
    if (applies) phrases.push_back(std::move(phrase));
  };
  const auto add_accesses = [&](const char* what, std::uint64_t requests, std::uint64_t used,
                                const char* unit, std::uint64_t fewest) {
    add(requests > 0,
        fmt::format("{}: {} requests, {} {} each{}", what, format_count(requests),
                    format_number(ratio(used, requests)), unit,
                    fewest < used ? " where " + format_number(ratio(fewest, requests)) + " would do" : ""));
  };
  add(line.share >= 0.005, format_percent(line.share) + " of the modelled time on " + profile.gpu);
  add(line.cpu_share >= 0.005, format_percent(line.cpu_share) + " of the built-in driver's time");
  add_accesses("Global loads", c.global_load_requests, c.global_load_sectors, "sectors",
               c.global_load_fewest_sectors);
  add_accesses("Global stores", c.global_store_requests, c.global_store_sectors, "sectors",
               c.global_store_fewest_sectors);
  const std::uint64_t wavefronts = c.local_load_wavefronts + c.local_store_wavefronts;
  add_accesses("Local memory", c.local_load_requests + c.local_store_requests, wavefronts, "wavefronts",
               wavefronts - std::min(wavefronts, c.bank_conflicts));
  add_accesses("Constant memory", c.constant_requests, c.constant_turns, "turns", c.constant_requests);
  const std::uint64_t atomics = c.global_atomic_requests + c.local_atomic_requests;
  add(atomics > 0, fmt::format("Atomics: {} requests, {} collisions", format_count(atomics),
                               format_count(c.atomic_collisions)));
  add(c.idle_lanes > 0, format_percent(idle_share(profile, c)) + " of its lanes are idle");
  add(c.divergent_branches > 0, "It splits a warp " + format_count(c.divergent_branches) + " times");
  add(c.flops > 0, format_count(c.flops) + " flops");
  phrases.insert(phrases.end(), line.remarks.begin(), line.remarks.end());
  return phrases;
}

std::vector<std::string> describe_profile(const Profile& profile) {
  std::vector<std::string> sentences;
  if (const Gpu* gpu = find_named(known_gpus(), profile.gpu))
    sentences.push_back(describe_roofline(profile, *gpu));
  sentences.push_back(
      fmt::format("Modelled: on {} it is bound by {}.", profile.gpu, limit_text(profile.bound())));
  for (const MeasuredCell& cell : profile.measured)
    sentences.push_back(describe_measurement(cell, has_flag_sets(profile)));
  for (const KernelProfile& kernel : profile.kernels) sentences.push_back(describe_kernel(kernel));
  sentences.push_back("Watched " + describe(profile.coverage) +
                      (profile.coverage.whole() ? "." : "; the counts are scaled up from those."));
  return sentences;
}

std::string describe(const Advice& advice) {
  std::string text = advice.text;
  if (text.starts_with("line ")) text[0] = 'L';
  return fmt::format("{}. By the model that saves {} of the time.", text, format_percent(advice.gain));
}

std::string describe_differences(const Profile& slower, const Profile& faster, bool on_gpu) {
  std::vector<std::string> clauses;
  for (const CountDifference& d : find_differences(slower, faster, on_gpu)) {
    const std::string place = fmt::format("most at {}:{}", d.location.file, d.location.line);
    clauses.push_back(
        d.faster == 0
            ? fmt::format("{} {} where the other has none ({})", format_count(d.slower), d.what, place)
            : fmt::format("{} the {} ({} against {}, {})", format_ratio(ratio(d.slower, d.faster)), d.what,
                          format_count(d.slower), format_count(d.faster), place));
  }
  return clauses.empty() ? "" : "it needs " + listed(clauses);
}

std::vector<std::string> compare_profiles(const std::vector<Profile>& profiles) {
  // By problem, device and flag set, since no count explains what a flag does. The model has no device's
  // name.
  std::map<std::tuple<std::string, Values, std::string, std::string>, std::vector<Timed>> races;
  const bool is_measured =
      std::ranges::any_of(profiles, [](const Profile& profile) { return !profile.measured.empty(); });
  for (const Profile& profile : profiles) {
    if (profile.status != Status::ok) continue;
    if (!is_measured)
      races[{profile.experiment, profile.problem, "", ""}].push_back({&profile, profile.modelled_ns, true});
    for (const MeasuredCell& cell : profile.measured)
      races[{profile.experiment, profile.problem, cell.device, cell.flag_set}].push_back(
          {&profile, cell.time_ns, cell.is_gpu});
  }
  std::vector<std::string> sentences;
  for (const auto& [key, rivals] : races) {
    const auto& [experiment, problem, device, flag_set] = key;
    const auto [fastest, slowest] = std::ranges::minmax(rivals, {}, &Timed::ns);
    if (slowest.ns < least_explained_ratio * fastest.ns) continue;
    const std::string why = describe_differences(*slowest.profile, *fastest.profile, slowest.on_gpu);
    if (why.empty()) continue;
    const std::string place =
        has_flag_sets(*slowest.profile) ? fmt::format("{} ({})", device, flag_set) : device;
    sentences.push_back(
        fmt::format("{} is {} slower than {} {}: {}.", profile_title(*slowest.profile),
                    format_ratio(slowest.ns / fastest.ns), short_title(*fastest.profile),
                    device.empty() ? "in the model of " + slowest.profile->gpu : "on " + place, why));
  }
  return sentences;
}

}  // namespace kl
