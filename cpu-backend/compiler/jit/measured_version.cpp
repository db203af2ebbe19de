#include "cpu-backend/compiler/jit/measured_version.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "cpu-backend/compiler/cache/disk_cache.h"
#include "cpu-backend/compiler/guarded_run.h"
#include "cpu-backend/compiler/target/target.h"

namespace kl::cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Smaller launches are too short to tell tactics apart, and would pay for reading the clock.
constexpr std::uint64_t least_measured_items = 256;

// How long a kernel must run before a contest, in multiples of the time that it took to compile. A contest
// costs about two of those. Irregular kernels and phases often gain a factor of two, and the rest seldom a
// fifth.
constexpr std::uint64_t irregular_patience = 2;
constexpr std::uint64_t regular_patience = 6;

/// With fewer tasks for each thread, a tactic also decides how many threads have work, which only whole
/// launches show.
constexpr std::uint64_t least_shared_tasks = 8;
/// A heat lasts long enough for the launches that take most of the time to count most.
constexpr std::uint64_t heats_per_compile = 3;
constexpr std::uint64_t longest_heat_ns = 15'000'000;

const DiskCache* cache_of(const ProgramIr& program) {
  return program.options.use_cache ? DiskCache::shared() : nullptr;
}

}  // namespace

MeasuredVersion::MeasuredVersion(const ProgramIr& program, const KernelInfo& kernel,
                                 const Specialisation& facts, void* const* variables)
    : facts(facts), program_(program), kernel_(kernel), variables_(variables) {
  const auto start = Clock::now();
  if (program.options.tactic)
    entrants_.push_back(find_or_compile(*program.options.tactic));
  else
    open_for_contests();
  compile_time_ = Clock::now() - start;
}

void MeasuredVersion::open_for_contests() {
  const DiskCache* cache = cache_of(program_);
  Tactic tactic;
  const auto won = cache ? cache->get(cache_key("winner", {})) : std::nullopt;
  const bool is_decided = won && won->size() == sizeof tactic;
  if (is_decided) std::memcpy(&tactic, won->data(), sizeof tactic);
  tried_.push_back(tactic);
  if (is_decided || std::thread::hardware_concurrency() < 2)
    entrants_.push_back(find_or_compile(tactic));
  else
    find_or_compile_openers();
  plan_contest();
  // The last process may have been misled by a busy machine, or may have had other data.
  if (tactic != Tactic{}) contest_after_ns_ = regular_patience * best().version.compile_ns;
}

/// The model's code and, on a core that would be idle, its opposite if that is a toss-up.
void MeasuredVersion::find_or_compile_openers() {
  std::future<std::shared_ptr<Candidate>> rival;
  const auto consider = [&](const Doubts& doubts) {
    if (!doubts.is_toss_up || rival.valid()) return;
    const Tactic opposite{doubts.lanes ? Tactic::Mode::lanes : Tactic::Mode::scalar};
    tried_.push_back(opposite);
    rival = std::async(std::launch::async, [this, opposite] { return find_or_compile(opposite); });
  };
  entrants_.push_back(find_or_compile({}, consider));
  consider(best().version.doubts);
  if (rival.valid()) admit(rival);
}

void MeasuredVersion::admit(std::future<std::shared_ptr<Candidate>>& rival) {
  try {
    const std::shared_ptr<Candidate> entrant = rival.get();
    const auto is_same = [&](const auto& other) { return other->object_hash == entrant->object_hash; };
    if (std::ranges::none_of(entrants_, is_same)) entrants_.push_back(entrant);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the launch still has code that works
  }
}

std::string MeasuredVersion::cache_key(const char* kind, Tactic tactic) const {
  const CodeOptions& o = program_.options;
  std::string switches = kind;
  for (const int number :
       {static_cast<int>(o.vector_width), static_cast<int>(o.strands), static_cast<int>(o.sub_group_size),
        static_cast<int>(tactic.mode), int{tactic.doublings}, static_cast<int>(tactic.groups)})
    switches.append(" ").append(std::to_string(number));
  for (bool on :
       {o.optimise, o.fast_math, o.mad_enable, o.flush_denormals, o.vectorise, o.tactic.has_value(), o.check})
    switches += on ? '+' : '-';
  return digest({program_.bitcode, kernel_.name, switches, Target::identity(o), facts.key()});
}

std::shared_ptr<Candidate> MeasuredVersion::find_or_compile(Tactic tactic,
                                                            const DoubtListener& listener) const {
  const DiskCache* cache = cache_of(program_);
  const std::string key = cache ? cache_key("code", tactic) : "";
  const auto bytes = cache ? cache->get(key) : std::nullopt;
  std::optional<Version> version = bytes ? Version::parse(*bytes) : std::nullopt;
  const bool was_cached = version.has_value();
  if (!was_cached) {
    const auto start = Clock::now();
    run_guarded([&] { version = compile_version(program_, kernel_, facts, tactic, listener); });
    version->compile_ns = std::chrono::nanoseconds(Clock::now() - start).count();
    if (cache) cache->put(key, version->serialise());
  }
  const std::vector<std::string> objects = std::exchange(version->objects, {});
  return std::make_shared<Candidate>(tactic, std::move(*version), llvm::hash_combine_range(objects),
                                     load_objects(objects, variables_), nullptr, was_cached);
}

std::vector<Tactic> MeasuredVersion::untried_rivals() const {
  using enum Tactic::Mode;
  const Doubts& doubts = best().version.doubts;
  const Tactic held = best().tactic;
  const auto in = [&](Tactic::Mode mode, int doublings = 0) {
    return Tactic{mode, static_cast<std::int8_t>(doublings), held.groups};
  };
  const std::initializer_list<std::pair<bool, Tactic>> all{
      {true, {}},
      {doubts.scalar, in(scalar)},
      {doubts.predicted, in(predicted)},
      {doubts.flattened, in(flattened)},
      {doubts.tabled, in(tabled)},
      {doubts.strands, in(strands)},
      {doubts.lanes, in(lanes)},
      // Lanes that wait for memory may pay only when there are many.
      {doubts.lanes, in(lanes, 1)},
      {doubts.phased, in(phased)},
      {doubts.wider, in(held.mode, held.doublings + 1)},
      {doubts.narrower, in(held.mode, held.doublings - 1)},
      // Regular code has good lanes within its groups.
      {doubts.joined && doubts.is_irregular, {.groups = Tactic::Groups::joined}},
      {doubts.bundled && doubts.is_irregular, {.groups = Tactic::Groups::bundled}},
      {doubts.apart, {.groups = Tactic::Groups::apart}}};
  std::vector<Tactic> rivals;
  for (const auto& [is_doubted, tactic] : all)
    if (is_doubted && std::ranges::count(tried_, tactic) + std::ranges::count(rivals, tactic) == 0)
      rivals.push_back(tactic);
  return rivals;
}

void MeasuredVersion::plan_contest() {
  const Version& version = best().version;
  const std::uint64_t patience =
      version.doubts.is_irregular || version.doubts.phased ? irregular_patience : regular_patience;
  contest_after_ns_ = untried_rivals().empty() ? 0 : best().total_ns + patience * version.compile_ns;
}

void MeasuredVersion::compile_rivals() {
  const auto start = Clock::now();
  std::vector<std::future<std::shared_ptr<Candidate>>> compiled;
  for (const Tactic tactic : untried_rivals()) {
    tried_.push_back(tactic);
    compiled.push_back(std::async([this, tactic] { return find_or_compile(tactic); }));
  }
  for (auto& rival : compiled) admit(rival);
  contest_after_ns_ = 0;
  compile_time_ += Clock::now() - start;
}

void MeasuredVersion::start_contest(const NdRange& range, unsigned threads) {
  common_layout_ = best().version.layout;
  for (const auto& entrant : entrants_)
    if (common_layout_) common_layout_ = common_layout(*common_layout_, entrant->version.layout);
  const Extent tiles =
      common_layout_ ? cut_into_tiles(common_layout_->tiling, range, threads).tiles : Extent{};
  if (tiles[0] * tiles[1] * tiles[2] < least_shared_tasks * threads) common_layout_.reset();
  const double usual_ns =
      static_cast<double>(best().total_ns) / std::max(1.0, static_cast<double>(best().items));
  contest_.emplace(entrants_.size(), common_layout_.has_value(), usual_ns);
}

void MeasuredVersion::start_heat() {
  heat_ = std::make_shared<Candidate>(
      best().tactic, Version{*common_layout_}, 0, best().code,
      std::make_unique<Heat>(std::min(best().version.compile_ns / heats_per_compile, longest_heat_ns)));
  for (const std::size_t entrant : contest_->round())
    heat_->heat->add(entrants_[entrant]->code.entry, entrants_[entrant]);
}

void MeasuredVersion::judge_heat() {
  const std::vector<double> times = heat_->heat->times();
  if (times.empty()) return;
  heat_.reset();
  finish_round(times);
}

void MeasuredVersion::judge_turns() {
  const auto round = contest_->round();
  if (std::ranges::any_of(round, [&](std::size_t entrant) { return entrants_[entrant]->trial_ns == 0; }))
    return;
  std::vector<double> times(round.size());
  for (std::size_t turn = 0; turn < round.size(); ++turn)
    times[turn] = static_cast<double>(entrants_[round[turn]]->trial_ns.exchange(0)) /
                  static_cast<double>(turn_items_[turn]);
  turn_items_.clear();
  finish_round(times);
}

void MeasuredVersion::finish_round(std::span<const double> times) {
  const std::optional<std::size_t> winner = contest_->finish_round(times);
  if (!winner) return;

  contest_.reset();
  entrants_.front() = entrants_[*winner];
  entrants_.resize(1);
  // This counts as compiling, which tells those who measure that their earlier times are of other code.
  const auto start = Clock::now();
  if (const DiskCache* cache = cache_of(program_); cache)
    cache->put(cache_key("winner", {}), {reinterpret_cast<const char*>(&best().tactic), sizeof(Tactic)});
  plan_contest();
  compile_time_ += Clock::now() - start;
}

MeasuredVersion::Turn MeasuredVersion::next(const NdRange& range, unsigned threads) {
  const std::uint64_t items = range.work_items();
  if (items < least_measured_items) return {entrants_.front()};
  if (heat_) judge_heat();
  if (contest_ && turn_items_.size() == contest_->round().size()) judge_turns();
  if (contest_after_ns_ != 0 && best().total_ns >= contest_after_ns_) compile_rivals();
  if (!contest_ && entrants_.size() > 1) start_contest(range, threads);
  if (!contest_ && contest_after_ns_ == 0) return {entrants_.front()};
  if (!contest_) {
    entrants_.front()->items += items;
    return {entrants_.front(), &entrants_.front()->total_ns};
  }
  if (common_layout_) {
    if (!heat_) start_heat();
    return {heat_};
  }
  // The queue has yet to run this round's launches.
  if (turn_items_.size() == contest_->round().size()) return {entrants_.front()};
  const std::shared_ptr<Candidate>& entrant = entrants_[contest_->round()[turn_items_.size()]];
  turn_items_.push_back(items);
  return {entrant, &entrant->trial_ns};
}

}  // namespace kl::cpu
