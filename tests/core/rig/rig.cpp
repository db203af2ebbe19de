#include "tests/core/rig/rig.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <thread>

#include "core/formats/experiment_file.h"
#include "core/support/paths.h"
#include "core/support/stopwatch.h"

namespace kl::test {
namespace fs = std::filesystem;

const Cell& cell_of(const Results& results, const std::string& variant, const std::string& device) {
  for (const Cell& cell : results.cells) {
    if (cell.variant == variant && cell.device == device) return cell;
  }
  throw std::runtime_error("no cell of " + variant + " on " + device);
}

int repeats(const char* variable, int usual) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : usual;
}

Sandbox::Sandbox() {
  // Orphans become this process's children, where no_process_is_left() can see them.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const char* name :
       {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "TMPDIR", "OCL_ICD_VENDORS"}) {
    make_folder(path(name));
    set_variable(name, path(name));
  }
  set_variable("OCL_ICD_FILENAMES", "");
  set_variable("KERNEL_LAB_CPU_CACHE", path("XDG_CACHE_HOME") / "cpu");
}

Sandbox::~Sandbox() {
  for (const auto& [name, value] : old_)
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
}

void Sandbox::set_variable(const std::string& name, const std::string& value) {
  const char* old = std::getenv(name.c_str());
  old_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
  ::setenv(name.c_str(), value.c_str(), 1);
}

std::string Sandbox::write(const std::string& name, const std::string& text) const {
  make_folder(path(name).parent_path());
  write_file_atomically(path(name), text);
  return path(name);
}

Experiment Sandbox::experiment(const std::string& source, const std::string& toml) const {
  write("k.cl", source);
  return load_experiment(write("e.toml", "format = 1\nsource = \"k.cl\"\n" + toml));
}

Results Sandbox::run(const Experiment& experiment, const Settings& settings,
                     std::vector<std::string> devices) {
  Settings patient = settings;
  if (patient.timeout_seconds == Settings{}.timeout_seconds) patient.timeout_seconds = 200;
  return Lab(patient).run({experiment}, {.devices = std::move(devices), .budget_seconds = 0});
}

DriverSetting Sandbox::faulty(const std::string& id, const std::string& fault) const {
  // A copy, since one library is one driver.
  const fs::path library = path(id + ".so");
  fs::copy_file(program_path("..") / "tests" / "libkl-faulty-icd.so", library,
                fs::copy_options::skip_existing);
  fs::remove(path(id + ".struck"));
  return {library,
          id,
          {{"KL_FAULT", fault},
           {"KL_FAULT_MARK", path(id + ".struck")},
           {"KL_FAULT_DRIVER", builtin_driver_path()}}};
}

bool Sandbox::no_process_is_left() {
  for (const Stopwatch watch; watch.seconds() < 30;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (::waitpid(-1, nullptr, WNOHANG) < 0) return true;
  }
  return false;
}

std::vector<std::string> Sandbox::temporary_files() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path("TMPDIR"))) {
    if (entry.path().filename() != "kernel-lab.measuring") names.push_back(entry.path().filename());
  }
  return names;
}

}  // namespace kl::test
