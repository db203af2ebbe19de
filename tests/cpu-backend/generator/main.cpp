// Compares the built-in driver with itself unoptimised, and with another driver, on generated kernels.

#include <getopt.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <map>
#include <system_error>

#include "tests/cpu-backend/generator/case.h"
#include "tests/cpu-backend/generator/runner.h"

namespace {

using namespace kl::test;

constexpr const char* usage = R"(Usage: kl-generated-kernels [OPTION...]
  --first SEED    the first seed (0)
  --count N       how many seeds (100)
  --jobs N        how many to try at once (1)
  --options TEXT  build options for the optimised build, such as -kl-isa=sse2
  --driver PATH   the driver under test, as a library or .icd file (the built-in one)
  --peer PATH     the second driver (PoCL), or none
  --peer-options TEXT
                  its build options
  --referee PATH  the driver that decides when the peer alone differs (Oclgrind)
  --print SEED    prints that kernel
  --shrink SEED   prints the least of that kernel that fails in the same way
)";

using Settings = std::map<std::string, std::string>;

enum Verdict { agreed, peer_wrong, undecided, failed, builds_differ, outvoted, verdict_count };
constexpr const char* verdict_text[] = {
    "agreed",
    "agreed with the referee, against the peer",
    "differed from the peer, with no referee",
    "crashed, hung or was refused",
    "differed from the unoptimised build",
    "differed from the peer and the referee",
};

class Judge {
public:
  Judge(const Settings& settings, bool silent, unsigned batch = 1)
      : options_(settings.at("options")),
        peer_options_(settings.at("peer-options")),
        has_peer_(settings.at("peer") != "none"),
        ours_(settings.at("driver"), silent),
        peer_(settings.at("peer"), true, batch),
        referee_(settings.at("referee"), silent) {}

  Verdict operator()(std::uint64_t seed, const std::set<unsigned>& omitted = {}) {
    const Outcome optimised = ours_.run(seed, omitted, options_);
    const Outcome plain = optimised ? ours_.run(seed, omitted, "-cl-opt-disable") : std::nullopt;
    if (!plain) return failed;
    if (plain != optimised) return builds_differ;
    if (!has_peer_ || peer_.run(seed, omitted, peer_options_) == plain) return agreed;
    // Oclgrind cannot run some of what its own optimiser makes.
    const Outcome decision = referee_.run(seed, omitted, "-cl-opt-disable");
    return !decision ? undecided : decision == plain ? peer_wrong : outvoted;
  }

private:
  std::string options_, peer_options_;
  bool has_peer_;
  Runner ours_, peer_, referee_;
};

int shrink(Settings settings, std::uint64_t seed) {
  const Verdict verdict = Judge(settings, false)(seed);
  if (verdict == failed || verdict == builds_differ) settings["peer"] = "none";
  Judge judge(settings, true);
  std::set<unsigned> omitted;
  Case least = generate(seed);
  for (unsigned part = 0; part < least.parts && verdict != agreed; ++part) {
    omitted.insert(part);
    Case smaller = generate(seed, omitted);
    if (smaller.source.size() < least.source.size() && judge(seed, omitted) == verdict) {
      least = std::move(smaller);
    } else {
      omitted.erase(part);
    }
  }
  std::cout << least.source << "// This " << verdict_text[verdict] << ".\n";
  return verdict > peer_wrong;
}

/// Shared by the processes that try seeds.
struct Progress {
  std::atomic<std::uint64_t> next;
  std::array<std::atomic<std::uint64_t>, verdict_count> verdicts;
};

void try_seeds(const Settings& settings, std::uint64_t end, Progress& progress) {
  constexpr unsigned batch = 10;
  Judge judge(settings, false, batch);
  for (std::uint64_t first = 0; (first = progress.next.fetch_add(batch)) < end;) {
    for (std::uint64_t seed = first; seed < std::min(first + batch, end); ++seed) {
      const Verdict verdict = judge(seed);
      ++progress.verdicts[verdict];
      if (verdict != agreed)
        std::cout << "seed " << seed << ' ' << verdict_text[verdict] << '\n' << std::flush;
    }
  }
}

int compare(const Settings& settings) {
  const std::uint64_t first = std::stoull(settings.at("first")), count = std::stoull(settings.at("count"));
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  Progress& progress = *new (shared) Progress{first, {}};
  for (int job = std::stoi(settings.at("jobs")); job > 0; --job) {
    if (fork() != 0) continue;
    try_seeds(settings, first + count, progress);
    _exit(0);
  }
  // An interruption ends the jobs, and leaves this process to count what they did.
  signal(SIGINT, SIG_IGN);
  while (wait(nullptr) > 0) continue;
  for (int verdict = 0; verdict < verdict_count; ++verdict)
    if (progress.verdicts[verdict] > 0)
      std::cout << progress.verdicts[verdict] << ' ' << verdict_text[verdict] << '\n';
  return progress.verdicts[agreed] + progress.verdicts[peer_wrong] != count;
}

Settings parse_arguments(int argc, char** argv) {
  Settings settings = {{"first", "0"},
                       {"count", "100"},
                       {"jobs", "1"},
                       {"options", ""},
                       {"peer-options", ""},
                       {"print", ""},
                       {"shrink", ""},
                       {"driver", KL_BUILTIN_DRIVER},
                       {"peer", "/etc/OpenCL/vendors/pocl.icd"},
                       {"referee", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}};
  std::vector<option> options;
  for (const auto& setting : settings) options.push_back({setting.first.c_str(), required_argument});
  options.push_back({});
  int index = 0, status = 0;
  while ((status = getopt_long(argc, argv, "", options.data(), &index)) == 0)
    settings[options[index].name] = optarg;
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
  if (!settings.at("print").empty()) {
    std::cout << generate(std::stoull(settings.at("print"))).source;
    return 0;
  }
  const ScratchCaches caches;
  return settings.at("shrink").empty() ? compare(settings)
                                       : shrink(settings, std::stoull(settings.at("shrink")));
} catch (const std::invalid_argument&) {
  std::cerr << usage;
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
