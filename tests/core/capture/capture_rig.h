#pragma once

#include <fcntl.h>
#include <sys/wait.h>

#include "core/formats/capture_file.h"
#include "core/model/doubts.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "tests/core/rig/rig.h"

namespace kl::test {

using Words = std::vector<std::string>;

/// Runs subject.cpp under the real command line, into the folder "c".
class CaptureRig : public Sandbox {
protected:
  CaptureRig() { write("vendors/builtin.icd", builtin_driver_path().string() + "\n"); }

  static std::string subject() {
    return builtin_driver_path().parent_path().parent_path() / "tests" / "kl-subject";
  }

  std::unique_ptr<Process> start(const Words& command, Environment environment = {}) const {
    const Descriptor out(::open(path("stdout").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    const Descriptor err(::open(path("stderr").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    environment.emplace("OCL_ICD_VENDORS", path("vendors/").string());
    return std::make_unique<Process>(
        ProcessOptions{command, environment, path(""), {{1, out.get()}, {2, err.get()}}});
  }

  /// As from waitpid.
  static int status_of(Process& process) {
    process.ends_within(400);
    return process.finish();
  }

  static Words lab(Words words, const Words& program = {}) {
    words.insert(words.begin(), program_path("kernel-lab"));
    if (!program.empty()) words.emplace_back("--");
    words.insert(words.end(), program.begin(), program.end());
    return words;
  }

  int execute(const Words& command, const Environment& environment = {}) const {
    return status_of(*start(command, environment));
  }

  /// Expects the program to print and end as it does without the layer.
  Capture capture(const Words& program, Words options = {}) const {
    const int plain_status = execute(program);
    const std::string plain_output = out();
    std::filesystem::remove_all(path("c"));
    options.insert(options.begin(), {"capture", "-o", "c"});
    EXPECT_EQ(execute(lab(options, program)), plain_status) << err();
    EXPECT_EQ(out(), plain_output);
    EXPECT_FALSE(std::filesystem::exists(path("c/.recording")));
    return load_capture(path("c") / capture_file_name);
  }

  Experiment captured(const std::string& kernel) const {
    return load_experiment(path("c") / kernel / "experiment.toml");
  }

  void expect_correct(const Experiment& experiment, const Words& devices = {"builtin"}) const {
    const Results results = run(experiment, {.drivers = {pocl()}, .timeout_seconds = 200}, devices);
    ASSERT_EQ(results.cells.size(), devices.size());
    for (const Cell& cell : results.cells) {
      EXPECT_THAT(cell, HasStatus(Status::ok));
      EXPECT_EQ(spoiling_finding(cell), nullptr);
      EXPECT_EQ(cell.check.against, Reference::expected) << cell.check.detail;
    }
  }

  std::string out() const { return read_file(path("stdout")); }
  std::string err() const { return read_file(path("stderr")); }
};

}  // namespace kl::test
