#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/run/lab.h"
#include "core/support/files.h"
#include "core/support/process.h"

namespace kl {

inline void PrintTo(Status status, std::ostream* out) {
  *out << to_string(status);
}
inline void PrintTo(const Cell& cell, std::ostream* out) {
  *out << cell.variant << " on " << cell.device << ": " << to_string(cell.status) << " " << cell.message;
}

}  // namespace kl

namespace kl::test {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The text of the Error that `action` throws, or "no error".
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

MATCHER_P(HasStatus, status, "") {
  return arg.status == status;
}

/// The first cell of that variant on that device. Throws if there is none.
const Cell& cell_of(const Results& results, const std::string& variant,
                    const std::string& device = "builtin");

/// A count from the environment, for running a seeded test for longer.
int repeats(const char* variable, int usual);

/// A folder of its own for the test's files, settings, caches and temporary files. No installed driver is
/// visible.
class Sandbox : public testing::Test {
protected:
  Sandbox();
  ~Sandbox() override;

  std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  /// Returns its path.
  std::string write(const std::string& name, const std::string& text) const;
  /// Writes k.cl and an experiment for it, which `toml` completes, and loads that.
  Experiment experiment(const std::string& source, const std::string& toml) const;
  /// With the shortest sampling. `devices` default to all.
  static Results run(const Experiment& experiment, const Settings& settings = {},
                     std::vector<std::string> devices = {});

  static DriverSetting pocl() { return {.path = "/etc/OpenCL/vendors/pocl.icd"}; }
  /// The fault-injecting driver under this id. See faulty_icd.cpp for `fault`.
  DriverSetting faulty(const std::string& id, const std::string& fault) const;

  /// Whether every process that the test started, and all that those started, ends within a few seconds.
  static bool no_process_is_left();
  /// What the lab has left in its temporary folder.
  std::vector<std::string> temporary_files() const;

private:
  void set_variable(const std::string& name, const std::string& value);

  TemporaryFolder folder_;
  Environment old_;
};

}  // namespace kl::test
