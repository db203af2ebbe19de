// Compares a driver with an interpreter on generated kernels.

#include <getopt.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <limits>
#include <map>
#include <system_error>

#include "tests/cpu-backend/generator/oracle/oracle.h"
#include "tests/cpu-backend/generator/runner.h"

namespace {

using namespace kl::test;

constexpr const char* usage = R"(Usage: kl-generated-kernels [OPTION...]
  --first SEED    the first seed (0)
  --count N       how many seeds (100)
  --step N        the distance between them (1); a step of 10 keeps to one theme
  --jobs N        how many to try at once (1)
  --options TEXT  more build options, which override a seed's own, such as -kl-isa=sse2
  --driver PATH   the built-in driver (../lib/libkernel-lab-cpu.so, from this program's folder)
  --peer PATH     tries another driver instead, given as a library or an .icd file
  --seconds N     the processor time after which a case counts as hung (20)
  --print SEED    prints that case
  --shrink SEED   prints the least of that case that fails in the same way
  --validate N    runs N seeds on the oracle alone, in two orders of work-items, to check the cases
)";

struct Settings {
  std::map<std::string, std::string> values;

  const std::string& text(const std::string& name) const { return values.at(name); }
  std::uint64_t number(const std::string& name) const { return std::stoull(text(name)); }
  bool has(const std::string& name) const { return !text(name).empty(); }
};

/// Seeds take the processor's instruction sets in turn. Some also overrule the compiler's own choices.
std::string build_options(const Settings& settings, std::uint64_t seed) {
  if (settings.has("peer")) return settings.text("options");
  std::vector<std::string> isas = {"sse2"};
  if (__builtin_cpu_supports("x86-64-v3")) isas.emplace_back("avx2");
  if (__builtin_cpu_supports("x86-64-v4")) isas.emplace_back("avx512");
  // The count is coprime with those of themes and instruction sets, so that every combination occurs.
  constexpr std::array<const char*, 23> choices = {"",
                                                   " -kl-vector-width=4",
                                                   " -kl-tactic=scalar",
                                                   " -kl-vector-width=8",
                                                   "",
                                                   " -kl-no-specialise",
                                                   " -kl-tactic=lanes",
                                                   " -kl-vector-width=16",
                                                   " -kl-vector-width=1 -kl-tactic=flattened",
                                                   " -cl-opt-disable",
                                                   " -kl-strands=3",
                                                   "",
                                                   " -kl-tactic=wider",
                                                   " -kl-vector-width=1 -kl-tactic=predicted",
                                                   " -kl-tactic=bundled",
                                                   " -kl-tactic=apart",
                                                   " -kl-tactic=strands",
                                                   " -kl-tactic=joined",
                                                   " -kl-tactic=phased",
                                                   " -kl-tactic=narrower",
                                                   "",
                                                   " -kl-tactic=tabled",
                                                   ""};
  return "-kl-isa=" + isas[seed % isas.size()] + choices[seed % choices.size()] +
         (settings.has("options") ? " " + settings.text("options") : "");
}

Runner make_runner(const Settings& settings, bool silent) {
  return {settings.text(settings.has("peer") ? "peer" : "driver"),
          static_cast<unsigned>(settings.number("seconds")), silent};
}

std::string report(std::uint64_t seed, const std::string& options, const Outcome& outcome) {
  return "seed " + std::to_string(seed) + " (" + options + "): " + verdict_names[outcome.verdict] +
         (outcome.detail.empty() ? "" : ": ") + outcome.detail + '\n';
}

int shrink(const Settings& settings, std::uint64_t seed) {
  const std::string options = build_options(settings, seed);
  Runner runner = make_runner(settings, true);
  Outcome outcome = runner.run(seed, {}, options);
  std::set<unsigned> omitted;
  Case least = generate(seed);
  for (unsigned part = 0; part < least.parts && outcome.verdict != agreed; ++part) {
    omitted.insert(part);
    Case smaller = generate(seed, omitted);
    const Outcome next =
        smaller.source.size() < least.source.size() ? runner.run(seed, omitted, options) : Outcome{};
    if (next.verdict == outcome.verdict) {
      least = std::move(smaller);
      outcome = next;
    } else {
      omitted.erase(part);
    }
  }
  // What the driver dumps is then of this case.
  outcome = runner.run(seed, omitted, options);
  std::cout << least.source << "// " << report(seed, options, outcome);
  return outcome.verdict != agreed;
}

int validate(std::uint64_t first, std::uint64_t count) {
  std::uint64_t invalid = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    try {
      const Case test = generate(seed);
      if (oracle::interpret(test) != oracle::interpret(test, oracle::Order::backwards))
        throw std::runtime_error("the two orders give different results");
    } catch (const std::runtime_error& error) {
      std::cout << "seed " << seed << ": " << error.what() << '\n';
      ++invalid;
    }
  }
  std::cout << count - invalid << " of " << count << " cases are valid\n";
  return invalid != 0;
}

/// Shared by the processes that try seeds.
struct Progress {
  static constexpr std::uint64_t none = std::numeric_limits<std::uint64_t>::max();
  std::atomic<std::uint64_t> next = 0;
  std::atomic<std::uint64_t> first_failure = none;
  std::array<std::atomic<std::uint64_t>, verdict_names.size()> verdicts{};
};

[[noreturn]] void try_seeds(const Settings& settings, Progress& progress) {
  try {
    Runner runner = make_runner(settings, settings.has("peer"));
    for (std::uint64_t turn = 0; (turn = progress.next++) < settings.number("count");) {
      const std::uint64_t seed = settings.number("first") + turn * settings.number("step");
      const std::string options = build_options(settings, seed);
      const Outcome outcome = runner.run(seed, {}, options);
      ++progress.verdicts[outcome.verdict];
      if (outcome.verdict == agreed) continue;
      std::cout << report(seed, options, outcome) << std::flush;
      std::uint64_t unset = Progress::none;
      progress.first_failure.compare_exchange_strong(unset, seed);
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  _exit(0);
}

int compare(const Settings& settings) {
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  Progress& progress = *new (shared) Progress;
  for (std::uint64_t job = settings.number("jobs"); job > 0; --job)
    if (fork() == 0) try_seeds(settings, progress);
  // An interruption ends the jobs, and leaves this process to count what they did.
  signal(SIGINT, SIG_IGN);
  while (wait(nullptr) > 0) continue;
  if (progress.first_failure != Progress::none)
    std::cout << "\nThe first case that failed:\n" << generate(progress.first_failure).source << '\n';
  for (std::size_t verdict = 0; verdict < verdict_names.size(); ++verdict)
    std::cout << verdict_names[verdict] << ": " << progress.verdicts[verdict]
              << (verdict + 1 < verdict_names.size() ? ", " : "\n");
  return progress.verdicts[agreed] != settings.number("count");
}

Settings parse_arguments(int argc, char** argv) {
  const auto build_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  Settings settings{{{"first", "0"},
                     {"count", "100"},
                     {"step", "1"},
                     {"jobs", "1"},
                     {"options", ""},
                     {"driver", build_folder / "lib/libkernel-lab-cpu.so"},
                     {"peer", ""},
                     {"seconds", "20"},
                     {"print", ""},
                     {"shrink", ""},
                     {"validate", ""}}};
  std::vector<option> options;
  options.reserve(settings.values.size() + 1);
  for (const auto& setting : settings.values) options.push_back({setting.first.c_str(), required_argument});
  options.push_back({});
  int index = 0, status = 0;
  while ((status = getopt_long(argc, argv, "", options.data(), &index)) == 0)
    settings.values[options[index].name] = optarg;
  if (status != -1 || optind != argc) throw std::invalid_argument("bad usage");
  return settings;
}

/// Keeps the drivers' caches out of the user's own.
class ScratchCaches {
public:
  ScratchCaches() {
    if (!mkdtemp(folder_.data())) throw std::system_error(errno, std::generic_category(), folder_);
    setenv("POCL_CACHE_DIR", folder_.c_str(), true);
    setenv("KERNEL_LAB_CPU_CACHE", "off", true);
  }
  ~ScratchCaches() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

private:
  std::string folder_ = std::filesystem::temp_directory_path() / "kl-generated-XXXXXX";
};

}  // namespace

int main(int argc, char** argv) try {
  const Settings settings = parse_arguments(argc, argv);
  if (settings.has("print")) {
    std::cout << generate(settings.number("print")).source;
    return 0;
  }
  if (settings.has("validate")) return validate(settings.number("first"), settings.number("validate"));
  const ScratchCaches caches;
  // The compiler plans for the number of threads, so a fixed one lets a seed fail alike on most machines.
  setenv("KERNEL_LAB_CPU_THREADS", "2", false);
  return settings.has("shrink") ? shrink(settings, settings.number("shrink")) : compare(settings);
} catch (const std::invalid_argument&) {
  std::cerr << usage;
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
