#include "core/run/inspect/advice.h"

#include <fmt/format.h>

#include <cmath>

#include "core/support/units.h"

namespace kl {
namespace {

constexpr std::size_t most_of_a_kind = 3;
/// A row that starts off a sector's edge takes a quarter more, and there is no cure worth having.
constexpr double least_waste = 1.75;
/// A stride of up to this many bytes is that of an array of structs, or of a few elements for each work-item.
constexpr std::int64_t longest_record = 64;
constexpr double least_idle_share = 0.2;
/// A group's first work-item may well have a little more to do, such as adding up its warps' results.
constexpr double least_leader_share = 0.6;
/// Lanes can seldom be so arranged that none is idle.
constexpr double curable_idle_share = 0.75;
constexpr double least_rereads = 32;
constexpr double least_rewrites = 8;
/// What a launch takes however little it does.
constexpr double launch_ns = 5000;

/// One line's part in a kind of waste.
struct Culprit {
  Location location;
  double waste = 0;
  std::string text;
};

std::string figure(double value) {
  return std::abs(value - std::round(value)) < 0.05 ? format_count(std::round(value))
                                                    : fmt::format("{:.1f}", value);
}

std::string subject(const AccessCounts& access) {
  const char* verb = access.operation == Operation::read    ? "reads"
                     : access.operation == Operation::write ? "writes"
                                                            : "updates";
  return fmt::format("line {} {} {}", access.location.line, verb,
                     access.memory.empty() ? "an array" : access.memory);
}

class Adviser {
public:
  Adviser(const Demand& demand, const KernelProfile& kernel, const Gpu& gpu)
      : demand_(demand),
        counts_(demand.counts),
        kernel_(kernel),
        gpu_(gpu),
        time_(combined(limit_times(demand, gpu))) {
    for (const WorkCounts& work : counts_.work) instructions_ += work.instructions;
  }

  std::vector<Advice> advise(bool holds_doubles) && {
    if (time_ <= 0 || counts_.work.empty()) return {};
    for_accesses(AdviceKind::uncoalesced, &Adviser::coalesce);
    for_accesses(AdviceKind::bank_conflict, &Adviser::spread_over_banks);
    for_accesses(AdviceKind::atomic_contention, &Adviser::combine_atomics);
    for_accesses(AdviceKind::constant_divergence, &Adviser::leave_constant_cache);
    for_accesses(AdviceKind::private_memory, &Adviser::keep_in_registers);
    // Accesses that lie badly are read again for that reason.
    if (advice_.empty()) for_accesses(AdviceKind::repeated_reads, &Adviser::share_reads);
    for_accesses(AdviceKind::repeated_reads, &Adviser::store_once);
    for_work(AdviceKind::divergence, &Adviser::converge);
    for_work(AdviceKind::integer_division, &Adviser::avoid_division);
    if (!holds_doubles) for_work(AdviceKind::double_precision, &Adviser::use_floats);
    advise_on_groups();
    advise_on_resources();
    advise_on_launch();
    return std::move(advice_);
  }

private:
  /// A cure changes its row in `cured`, and says what it found; or else it does nothing.
  template <class Row>
  using Cure = std::optional<Culprit> (Adviser::*)(Row& row, Demand& cured) const;

  double gain_of(const Demand& cured) const { return 1 - combined(limit_times(cured, gpu_)) / time_; }

  /// Lines with one fault are priced together, since curing one of them may only leave the next as the limit.
  template <class Row>
  void for_rows(AdviceKind kind, std::vector<Row> KernelCounts::* rows, Cure<Row> cure) {
    Demand cured = demand_;
    std::vector<Culprit> culprits;
    for (Row& row : cured.counts.*rows) {
      if (std::optional<Culprit> found = (this->*cure)(row, cured)) {
        culprits.push_back(std::move(*found));
      }
    }
    const double gain = gain_of(cured);
    if (gain < least_gain) return;
    std::ranges::stable_sort(culprits, std::greater(), &Culprit::waste);
    std::vector<Culprit> lines;
    for (const Culprit& culprit : culprits) {
      const auto known = std::ranges::find_if(lines, [&](const Culprit& line) {
        return line.location.line == culprit.location.line && line.location.file == culprit.location.file;
      });
      if (known == lines.end())
        lines.push_back(culprit);
      else
        known->waste += culprit.waste;
    }
    std::ranges::stable_sort(lines, std::greater(), &Culprit::waste);
    for (std::size_t i = 0;
         i < std::min(lines.size(), most_of_a_kind) && 4 * lines[i].waste >= lines[0].waste; ++i)
      advice_.push_back({lines[i].location, kind, lines[i].text, gain * lines[i].waste / lines[0].waste});
  }

  void for_accesses(AdviceKind kind, Cure<AccessCounts> cure) {
    for_rows(kind, &KernelCounts::accesses, cure);
  }
  void for_work(AdviceKind kind, Cure<WorkCounts> cure) { for_rows(kind, &KernelCounts::work, cure); }

  static bool is_wasteful(const AccessCounts& access) {
    return access.transactions >= least_waste * access.fewest && access.fewest > 0;
  }

  /// Whether the kernel's other accesses run along rows, so that swapping the indices would only move the
  /// stride.
  bool transposes(const AccessCounts& strided) const {
    return std::ranges::any_of(counts_.accesses, [&](const AccessCounts& other) {
      return other.space == strided.space && other.operation != strided.operation && !is_wasteful(other) &&
             other.bytes >= strided.bytes / 2;
    });
  }

  std::string remedy_for_stride(const AccessCounts& access) const {
    const bool loops = access.requests > 2 * counts_.warps;
    if (access.stride == 0)
      return "each work-item walks a piece of its own, so let the lanes of a warp share one piece, or "
             "interleave the pieces";
    if (std::abs(access.stride) <= longest_record)
      return "give neighbouring work-items neighbouring elements, or keep each field in an array of its own";
    if (counts_.local.size() > 1 && transposes(access))
      return "turn a tile round in local memory, so that reads and writes both run along rows";
    if (counts_.local.size() > 1 || !loops)
      return "swap the two indices, so that get_global_id(0) runs along a row";
    return "each work-item walks a row of its own, so swap the two indices, or let a work-group share each "
           "row";
  }

  std::optional<Culprit> coalesce(AccessCounts& access, Demand&) const {
    // A gather at random, or by a few lanes, has no remedy that the counts could show.
    const bool is_sparse = 4 * access.bytes < access.requests * static_cast<double>(access.width * gpu_.warp);
    const bool has_pattern = !is_sparse && (access.stride != 0 || access.ordered >= 0.9 * access.requests);
    if (access.space != Space::global || access.operation == Operation::atomic || !is_wasteful(access) ||
        !has_pattern)
      return std::nullopt;
    // A read can find in the first-level cache what its neighbour fetched, and a store cannot.
    const double weight = access.operation == Operation::write ? 2 : 1;
    Culprit found{access.location, weight * (access.transactions - access.fewest),
                  fmt::format("{} {}: {} sectors a request where {} would do; {}", subject(access),
                              access.stride == 0
                                  ? "at uneven strides"
                                  : "with a stride of " + format_count(std::abs(access.stride)) + " bytes",
                              figure(access.transactions / access.requests),
                              figure(access.fewest / access.requests), remedy_for_stride(access))};
    access.lines =
        access.fewest * static_cast<double>(gpu_.sector_bytes) / static_cast<double>(gpu_.line_bytes);
    access.missed = std::min(access.missed, access.fewest);
    return found;
  }

  std::optional<Culprit> spread_over_banks(AccessCounts& access, Demand&) const {
    if (access.space != Space::local || access.operation == Operation::atomic || !is_wasteful(access) ||
        access.stride == 0)
      return std::nullopt;
    const bool is_column = std::abs(access.stride) >= longest_record;
    Culprit found{
        access.location, access.transactions - access.fewest,
        fmt::format("{} with a stride of {} bytes, so lanes meet in a bank: {} wavefronts a request where {} "
                    "would do; {}",
                    subject(access), format_count(std::abs(access.stride)),
                    figure(access.transactions / access.requests), figure(access.fewest / access.requests),
                    !is_column           ? "give neighbouring work-items neighbouring elements"
                    : transposes(access) ? "pad each row by one element"
                                         : "pad each row by one element, or swap the two indices")};
    access.transactions = access.fewest;
    return found;
  }

  std::optional<Culprit> combine_atomics(AccessCounts& access, Demand& cured) const {
    if (access.operation != Operation::atomic) return std::nullopt;
    const double lanes = access.bytes / static_cast<double>(access.width);
    if (access.space == Space::local) {
      if (access.collisions < lanes / 2) return std::nullopt;
      access.transactions = access.fewest;
      return Culprit{
          access.location, access.collisions,
          fmt::format("{} atomically, and {} of the lanes wait for another at the same address; add up in a "
                      "private variable first, or keep several copies",
                      subject(access), format_percent(access.collisions / lanes))};
    }
    // Once for each work-group is what the cure comes to.
    if (lanes <= 2 * counts_.groups || counts_.busiest_atomic <= 2 * counts_.groups) return std::nullopt;
    cured.counts.busiest_atomic = counts_.groups;
    Culprit found{access.location, access.transactions + access.collisions,
                  fmt::format("{} atomically {} times, and {} requests queue at one sector; combine the "
                              "updates of a work-group "
                              "in local memory, and make one global atomic for each",
                              subject(access), format_count(std::round(lanes)),
                              format_count(std::round(counts_.busiest_atomic)))};
    access.collisions = 0;
    access.transactions = access.missed = access.lines = access.requests;
    return found;
  }

  std::optional<Culprit> leave_constant_cache(AccessCounts& access, Demand&) const {
    if (access.space != Space::constant || !is_wasteful(access)) return std::nullopt;
    Culprit found{access.location, access.transactions - access.fewest,
                  fmt::format("{} in constant memory at {} addresses a request, which are served one by one; "
                              "make it global const, or "
                              "copy it to local memory",
                              subject(access), figure(access.transactions / access.requests))};
    access.transactions = 2 * access.fewest;
    return found;
  }

  std::optional<Culprit> keep_in_registers(AccessCounts& access, Demand&) const {
    if (access.space != Space::private_memory) return std::nullopt;
    Culprit found{access.location, access.requests,
                  fmt::format("{} with an index that is not a constant, which puts the array in memory; "
                              "unroll the loops over it, or "
                              "make it smaller",
                              subject(access))};
    access.requests = access.bytes = 0;
    return found;
  }

  std::optional<Culprit> share_reads(AccessCounts& access, Demand&) const {
    const auto reach = std::ranges::find(demand_.reaches, access.memory, &Reach::argument);
    if (access.space != Space::global || access.operation != Operation::read ||
        reach == demand_.reaches.end() || counts_.local_bytes > 0 || reach->bytes_read <= 0 ||
        (is_wasteful(access) && access.stride == 0))
      return std::nullopt;
    const double rereads = access.bytes / reach->bytes_read;
    if (rereads < least_rereads) return std::nullopt;
    Culprit found{
        access.location, access.missed + access.requests,
        fmt::format(
            "{} {} times over; load a tile into local memory once for the work-group, or let each work-item "
            "compute several outputs",
            subject(access), format_count(std::round(rereads)))};
    // As with a tile that is eight on a side.
    access.missed /= 8;
    return found;
  }

  /// The compiler must make every store of `out[i] += ...` in a loop, since another pointer may read it.
  std::optional<Culprit> store_once(AccessCounts& access, Demand&) const {
    const auto reach = std::ranges::find(demand_.reaches, access.memory, &Reach::argument);
    if (access.space != Space::global || access.operation != Operation::write ||
        reach == demand_.reaches.end() || reach->bytes_written <= 0)
      return std::nullopt;
    const double rewrites = std::min(access.bytes / reach->bytes_written, access.requests / counts_.warps);
    if (rewrites < least_rewrites) return std::nullopt;
    Culprit found{
        access.location, access.transactions,
        fmt::format(
            "{} {} times over; work on a private variable or in local memory, and store the result once",
            subject(access), format_count(std::round(rewrites)))};
    for (double* count : {&access.requests, &access.bytes, &access.transactions, &access.fewest,
                          &access.lines, &access.missed})
      *count /= rewrites;
    return found;
  }

  std::optional<Culprit> converge(WorkCounts& branch, Demand& cured) const {
    const double share = branch.idled / static_cast<double>(gpu_.warp) / instructions_;
    const bool is_leader = group_size(counts_) > gpu_.warp && std::abs(branch.splits - counts_.groups) < 0.5;
    if (share < (is_leader ? least_leader_share : least_idle_share)) return std::nullopt;
    const double left = 1 - curable_idle_share * share;
    for (WorkCounts& work : cured.counts.work) {
      work.instructions *= left;
      work.double_instructions *= left;
    }
    // Full warps need fewer requests for the same bytes.
    for (AccessCounts& access : cured.counts.accesses) {
      const double full =
          access.bytes / static_cast<double>(std::max<std::uint64_t>(access.width, 1) * gpu_.warp);
      const double kept = std::clamp(full / std::max(access.requests, 1.0), left, 1.0);
      access.requests *= kept;
      if (access.space == Space::local) access.transactions *= kept;
    }
    const std::string remedy =
        is_leader
            ? "share that work among the whole group, as in a tree"
            : fmt::format(
                  "arrange the work so that {} neighbouring work-items take the same path and as many turns",
                  gpu_.warp);
    return Culprit{
        branch.location, branch.idled,
        fmt::format("line {} sends the lanes of a warp different ways, which leaves {} of all lanes idle; {}",
                    branch.location.line, format_percent(share), remedy)};
  }

  std::optional<Culprit> avoid_division(WorkCounts& work, Demand&) const {
    if (work.division_instructions < least_idle_share * instructions_) return std::nullopt;
    work.instructions -= work.division_instructions;
    return Culprit{
        work.location, work.division_instructions,
        fmt::format("line {} divides integers by a variable, for which a GPU has no instruction: {} of all "
                    "instructions; make "
                    "the divisor a macro, or use a shift or a mask",
                    work.location.line, format_percent(work.division_instructions / instructions_))};
  }

  std::optional<Culprit> use_floats(WorkCounts& work, Demand&) const {
    if (work.double_instructions == 0) return std::nullopt;
    return Culprit{work.location, std::exchange(work.double_instructions, 0),
                   fmt::format("line {} computes in double precision, at 1/{} of the rate, though no buffer "
                               "holds doubles; write "
                               "constants as 0.5f, and variables as float",
                               work.location.line, figure(gpu_.lanes / gpu_.double_lanes))};
  }

  /// Advice on the whole kernel lies on its first line that does anything.
  void add_general(AdviceKind kind, double gain, std::string text) {
    const auto first =
        std::ranges::min_element(counts_.work, {}, [](const WorkCounts& work) { return work.location.line; });
    if (gain >= least_gain) advice_.push_back({first->location, kind, std::move(text), gain});
  }

  void advise_on_groups() {
    const std::uint64_t size = group_size(counts_);
    const std::uint64_t warps = (size + gpu_.warp - 1) / gpu_.warp;
    const double filled = static_cast<double>(size) / static_cast<double>(warps * gpu_.warp);
    if (filled > 0.9 && kernel_.limiter != KernelProfile::Limiter::work_groups) return;
    Demand cured = demand_;
    cured.resident_warps = static_cast<double>(gpu_.warps);
    cured.counts.groups *= std::min(1.0, static_cast<double>(size) / 128);
    for (WorkCounts& work : cured.counts.work) work.instructions *= filled;
    for (AccessCounts& access : cured.counts.accesses) {
      access.requests *= filled;
      access.lines *= filled;
    }
    add_general(
        AdviceKind::group_size, gain_of(cured),
        fmt::format("{} runs in work-groups of {}, which {}; use a multiple of {}, such as 128 or 256",
                    kernel_.name, size,
                    filled <= 0.9 ? "fill " + format_percent(filled) + " of their warps' lanes"
                                  : "fill " + format_percent(kernel_.occupancy) + " of a compute unit",
                    gpu_.warp));
  }

  void advise_on_resources() {
    Demand cured = demand_;
    cured.spill_bytes = 0;
    add_general(
        AdviceKind::spills, gain_of(cured),
        fmt::format(
            "{} spills {} bytes of registers for each work-item; keep fewer values at once, or unroll less",
            kernel_.name, demand_.spill_bytes));
    const bool by_registers = kernel_.limiter == KernelProfile::Limiter::registers;
    if (kernel_.occupancy > 0.25 ||
        (!by_registers && kernel_.limiter != KernelProfile::Limiter::local_memory))
      return;
    cured = demand_;
    cured.resident_warps = static_cast<double>(gpu_.warps) / 2;
    add_general(
        AdviceKind::occupancy, gain_of(cured),
        fmt::format("{} fills {} of a compute unit, too little to hide latency, because of its {}; use less",
                    kernel_.name, format_percent(kernel_.occupancy),
                    by_registers ? fmt::format("{} registers", *kernel_.registers)
                                 : format_bytes(kernel_.local_bytes) + " of local memory"));
  }

  void advise_on_launch() {
    const auto launches = static_cast<double>(counts_.launches);
    if (counts_.groups / launches >= gpu_.units / 2) return;
    Demand real = demand_;
    real.fills_gpu = false;
    const double least = launches * launch_ns;
    const double now = combined(limit_times(real, gpu_));
    // A launch of a few microseconds is small by choice.
    if (now < 10 * least) return;
    add_general(
        AdviceKind::too_few_groups, 1 - (time_ + least) / (now + least),
        fmt::format(
            "{} has {} work-groups for {} compute units; give each work-item less to do, and launch more",
            kernel_.name, figure(counts_.groups / launches), figure(gpu_.units)));
  }

  const Demand& demand_;
  const KernelCounts& counts_;
  const KernelProfile& kernel_;
  const Gpu& gpu_;
  const double time_;
  double instructions_ = 0;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advise(const Demand& demand, const KernelProfile& kernel, const Gpu& gpu,
                           bool holds_doubles) {
  return Adviser(demand, kernel, gpu).advise(holds_doubles);
}

}  // namespace kl
