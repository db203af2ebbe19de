#include "core/capture/unreached.h"

#include <elf.h>
#include <sys/stat.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/capture/journal/journal.h"
#include "core/capture/loader.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/process.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

/// Files under /proc have no size, and go at any moment.
std::string read_stream(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc", error)) {
    const std::string name = entry.path().filename();
    pid_t process = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), process).ec != std::errc{}) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string status = read_stream(entry.path() / "stat");
    std::string state;
    pid_t parent = 0;
    if (std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent)
      children.emplace(parent, process);
  }
  return children;
}

}  // namespace

bool has_processes_left(const fs::path& journal) {
  const std::string setting = std::string(journal::variable) + '=' + journal.string() + '\0';
  std::error_code error;
  return std::ranges::any_of(fs::directory_iterator("/proc", error), [&](const fs::directory_entry& process) {
    return contains(read_stream(process.path() / "environ"), setting);
  });
}

void LayerWatch::look(pid_t root) {
  const std::multimap<pid_t, pid_t> children = children_by_parent();
  std::vector<pid_t> family{root};
  for (std::size_t i = 0; i < family.size(); ++i) {
    look_at(family[i]);
    const auto [first, last] = children.equal_range(family[i]);
    for (auto child = first; child != last; ++child) {
      if (!has(family, child->second)) family.push_back(child->second);
    }
  }
}

void LayerWatch::look_at(pid_t process) {
  const fs::path folder = fs::path("/proc") / std::to_string(process);
  const std::string loader = loader_in(read_stream(folder / "maps"));
  if (loader.empty()) return;
  const std::string variables = read_stream(folder / "environ");
  // A process that is ending shows neither any more.
  if (variables.empty() && read_stream(folder / "maps").empty()) return;
  loader_ = loader;
  has_lost_variables_ |=
      !contains(variables, "libkernel-lab-layer") || !contains(variables, journal::variable);
}

std::string LayerWatch::reason(const std::string& program, const Environment& environment) const {
  const std::string path = find_program(program);
  std::array<char, EI_NIDENT> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  const bool is_binary = std::string_view(start.data(), SELFMAG) == ELFMAG;
  if (is_binary && start[EI_CLASS] == ELFCLASS32)
    return "it is a 32-bit program, and the layer is for 64-bit ones";
  if (struct stat file{};
      is_binary && ::stat(path.c_str(), &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0)
    return "it is set-user-ID or set-group-ID, and loaders give such programs no layer; capture a plain copy "
           "of it";
  if (has_lost_variables_) {
    return "something cleared the variables OPENCL_LAYERS and KERNEL_LAB_CAPTURE on the way, as 'env -i', "
           "sudo and "
           "sandboxes do; put 'kernel-lab capture' inside that command";
  }
  // A short run may end before it is looked at.
  const std::string loader = loader_.empty() && is_binary && !find_program("ldd").empty()
                                 ? loader_in(run_process({{"ldd", path}, environment}).output)
                                 : loader_;
  if (loader.empty()) {
    return "no process of it was seen to load libOpenCL.so. It may need an option to use OpenCL, or do its "
           "work in a "
           "container, in a server or on another machine, or link a driver directly";
  }
  if (!has_layers(loader)) {
    const std::string other = loader_with_layers();
    return "its OpenCL loader, " + loader + ", has no layers. " +
           (other.empty() ? "Install ocl-icd 2.3 or newer, or use Kernel Lab's archive, which carries it"
                          : "Put another first, as with LD_PRELOAD=" + other);
  }
  return "it loaded " + loader +
         " but found no platform, or never asked for one. It may need an option to use OpenCL. "
         "If no driver is installed, choose the device 'builtin'. A driver that needs a newer libstdc++ than "
         "the "
         "program's, as Intel's may, loads once that is in LD_PRELOAD";
}

}  // namespace kl
