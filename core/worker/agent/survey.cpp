#include "core/worker/agent/survey.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include <elf.h>
#include <array>
#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/process.h"
#include "core/support/text.h"

namespace kl::worker {
namespace fs = std::filesystem;
namespace {

/// The value of the first line such as "key : value" or key="value".
std::string system_value(const char* file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return join(split_words(line.substr(line.find_first_of(":=") + 1)), " ");
  }
  return "";
}

std::uint64_t usable_memory() {
  const auto installed = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  std::uint64_t container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(installed, container) : installed;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> installed_sources() {
  std::string folder = variable("OPENCL_VENDOR_PATH");
  if (folder.empty()) folder = "/etc/OpenCL/vendors";
  std::error_code error;
  std::vector<std::string> sources;
  // Debian's loader takes a folder, an .icd file (by its name in the usual folder, too) or a library.
  if (const std::string chosen = variable("OCL_ICD_VENDORS"); fs::is_directory(chosen, error)) {
    folder = chosen;
  } else if (!chosen.empty()) {
    sources.push_back(fs::exists(fs::path(folder) / chosen, error) ? (fs::path(folder) / chosen).string()
                                                                   : chosen);
    folder.clear();
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".icd") sources.push_back(entry.path().string());
  }
  std::ranges::sort(sources);
  for (const std::string& library : split(variable("OCL_ICD_FILENAMES"), ':')) {
    if (!library.empty()) sources.push_back(library);
  }
  return sources;
}

bool is_32_bit(const fs::path& library) {
  std::array<char, EI_NIDENT> start{};
  std::ifstream(library, std::ios::binary).read(start.data(), start.size());
  return std::string_view(start.data(), SELFMAG) == ELFMAG && start[EI_CLASS] == ELFCLASS32;
}

std::string library_of(const std::string& source) {
  if (!source.ends_with(".icd")) return source;
  constexpr std::size_t longest_icd = 1 << 16;
  const std::vector<std::string> lines =
      split(trim(clean_text(read_file(source, longest_icd), source)), '\n');
  if (lines.empty()) throw Error("the file is empty; it should hold the path of the driver's library");
  const fs::path library(trim(lines[0]));
  // An unpacked package or a prefix names a library that the system's search path may lack.
  // On Fedora and its relatives, lib/ holds the 32-bit driver under the same name.
  const fs::path folder = fs::absolute(source).parent_path();
  for (const fs::path& place : {folder, folder / "../../../lib", folder / "../../../lib64"}) {
    std::error_code error;
    if (fs::exists(place / library, error) && !is_32_bit(place / library))
      return (place / library).lexically_normal().string();
  }
  return library.string();
}

bool is_same_library(const std::string& a, const std::string& b) {
  std::error_code error;
  return !a.empty() && (a == b || fs::equivalent(a, b, error));
}

FoundDriver& add_driver(std::vector<FoundDriver>& drivers, protocol::DriverReport report) {
  try {
    report.library = library_of(report.source);
  } catch (const Error& error) {
    report.problem = error.message();
  }
  for (FoundDriver& known : drivers) {
    if (known.report.source == report.source || is_same_library(known.report.library, report.library))
      return known;
  }
  return drivers.emplace_back(FoundDriver{std::move(report), {}});
}

Device describe_compiler(const std::string& command, const std::string& package, const Machine& machine) {
  const std::string name = fs::path(command).filename().string();
  Device compiler{.id = name,
                  .name = name,
                  .platform = "Native code",
                  .type = DeviceType::native,
                  .driver = find_program(command),
                  .compute_units = machine.cpu_threads,
                  .global_memory_bytes = machine.memory_bytes,
                  .max_allocation_bytes = machine.memory_bytes,
                  .partitionable = true};
  if (compiler.driver.empty()) {
    compiler.unavailable =
        command + " is not installed" + (package.empty() ? "" : "; on Debian: apt install " + package);
    return compiler;
  }
  try {
    const ProcessResult version = run_process({.arguments = {compiler.driver, "--version"}});
    compiler.driver_version = valid_utf8(version.output.substr(0, version.output.find('\n')));
    if (!version.succeeded) compiler.unavailable = command + " --version fails: " + compiler.driver_version;
  } catch (const Error& error) {
    compiler.unavailable = error.what();
  }
  return compiler;
}

}  // namespace

Machine describe_machine() {
  utsname system{};
  ::uname(&system);
  cpu_set_t allowed;
  const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return {.name = system.nodename,
          .os = system_value("/etc/os-release", "PRETTY_NAME") + ", " + system.sysname + " " + system.release,
          .cpu = system_value("/proc/cpuinfo", "model name"),
          .cpu_threads = known ? CPU_COUNT(&allowed) : static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN)),
          .memory_bytes = usable_memory(),
          .lab_version = std::string(lab_version())};
}

std::vector<FoundDriver> find_drivers(const std::vector<DriverSetting>& settings) {
  std::vector<FoundDriver> drivers;
  add_driver(drivers, {.source = builtin_driver_path().string(), .builtin = true});
  for (const std::string& source : installed_sources())
    add_driver(drivers, {.source = source, .installed = true});
  for (const DriverSetting& setting : settings) {
    std::error_code error;
    const bool is_file = fs::exists(setting.path, error);
    FoundDriver& driver = add_driver(
        drivers, {.source = is_file ? fs::absolute(setting.path).lexically_normal().string() : setting.path});
    if (!setting.name.empty()) driver.report.name = setting.name;
    driver.environment.insert(setting.environment.begin(), setting.environment.end());
  }
  return drivers;
}

std::vector<Device> find_compilers(const std::vector<std::string>& extra, const Machine& machine) {
  // The lab's own build installs only the versioned name.
  const char* clang =
      find_program("clang++").empty() && !find_program("clang++-22").empty() ? "clang++-22" : "clang++";
  std::vector<Device> compilers{describe_compiler("g++", "g++", machine),
                                describe_compiler(clang, "clang", machine),
                                describe_compiler("gfortran", "gfortran", machine)};
  compilers[1].id = "clang++";
  for (const std::string& command : extra) {
    Device compiler = describe_compiler(command, "", machine);
    const bool known =
        !compiler.driver.empty() && std::ranges::count(compilers, compiler.driver, &Device::driver) > 0;
    if (!known) compilers.push_back(std::move(compiler));
  }
  return compilers;
}

}  // namespace kl::worker
