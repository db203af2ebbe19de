#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "core/data/picture.h"
#include "core/formats/results_file.h"
#include "core/support/json.h"
#include "core/support/paths.h"
#include "core/support/stopwatch.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using Words = std::vector<std::string>;

class CommandLine : public Sandbox {
protected:
  std::unique_ptr<Process> start(Words arguments) const {
    arguments.insert(arguments.begin(), program_path("kernel-lab"));
    const Descriptor out(::open(path("stdout").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    const Descriptor err(::open(path("stderr").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    return std::make_unique<Process>(ProcessOptions{
        .arguments = arguments, .folder = path(""), .descriptors = {{1, out.get()}, {2, err.get()}}});
  }

  static int status_of(Process& process) {
    process.ends_within(400);
    const int status = process.finish();
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int lab(const Words& arguments) const { return status_of(*start(arguments)); }
  std::string out() const { return read_file(path("stdout")); }
  std::string err() const { return read_file(path("stderr")); }

  std::size_t saved_cells() const {
    return std::filesystem::exists(path("r.json"))
               ? std::ranges::count(load_results(path("r.json")).cells, Status::ok, &Cell::status)
               : 0;
  }

  /// Starts a sweep whose last cell never ends, and waits until some cell is saved.
  std::unique_ptr<Process> start_endless_sweep(int cells) const {
    std::filesystem::remove(path("r.json"));
    write("k.cl",
          "kernel void k(volatile global int* y, int last) { while (last == 1 && y[0] >= 0) y[1] = 1; }");
    auto process =
        start({"run", "k.cl", "--global", "4", "--flags=", "--set", "last=2.." + std::to_string(cells) + ",1",
               "--budget", "0", "--timeout", "500", "-o", "r.json"});
    while (saved_cells() == 0 && !process->ends_within(0.01)) {
    }
    return process;
  }
};

TEST_F(CommandLine, DevicesAndLibraryPrintTheirContractsJson) {
  ASSERT_EQ(lab({"devices", "--json", "--driver", pocl().path}), 0);
  const Json devices = parse_json(out());
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_EQ(devices[0]["id"], "builtin");
  EXPECT_EQ(devices[1]["platform"], "Portable Computing Language");
  for (const char* key : {"name", "driver_version"}) EXPECT_TRUE(devices[1][key].is_string()) << key;
  ASSERT_EQ(lab({"library", "--json"}), 0);
  EXPECT_THAT(out(), HasSubstr("\"name\": \"nbody\""));
  ASSERT_EQ(lab({"--version"}), 0);
  EXPECT_THAT(out(), HasSubstr(std::string(lab_version())));
}

TEST_F(CommandLine, EverySpellingOfFlagsWorksAndTheResultsFollowTheContract) {
  write("k.cl", twice_source);
  ASSERT_EQ(lab({"run", "--flags", "-cl-opt-disable", "--flags=-cl-mad-enable", "--flags=", "k.cl", "--set",
                 "n=64", "--budget", "0", "-o", "r.json", "--save-experiment", "e.toml"}),
            0)
      << err();
  EXPECT_THAT(out(), HasSubstr("Assumed for k:"));
  const Json results = parse_json(read_file(path("r.json")));
  EXPECT_EQ(results["format"], 1);
  ASSERT_EQ(results["cells"].size(), 3U);
  const Json& cell = results["cells"][0];
  EXPECT_EQ(cell["flags"], "-cl-opt-disable");
  EXPECT_EQ(results["cells"][2]["flags"], "");
  EXPECT_EQ(cell["experiment"], "k");
  EXPECT_EQ(cell["variant"], "twice");
  EXPECT_EQ(cell["params"].dump(), "{\"n\":64}");
  EXPECT_EQ(cell["device"], "builtin");
  EXPECT_EQ(cell["status"], "ok");
  EXPECT_EQ(cell["check"]["against"], "none");
  EXPECT_EQ(cell["check"]["gap"], "alone");
  EXPECT_GT(cell["samples_ns"][0], 0);
  EXPECT_EQ(lab({"run", "e.toml", "--budget", "0"}), 0) << err();
}

TEST_F(CommandLine, AFailedCellIsStatusOneAndASkippedCellIsNot) {
  write("bad.cl", "kernel void k() { \x1b[2J nope; }");
  write("k.cl", twice_source);
  EXPECT_EQ(lab({"run", "bad.cl"}), 1);
  EXPECT_THAT(out(), testing::AllOf(HasSubstr("bad.cl:1:"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(lab({"build", "k.cl", "bad.cl"}), 1);
  EXPECT_THAT(out(), HasSubstr("File    builtin\nk.cl    ok\nbad.cl  build-failed\n"));
  EXPECT_EQ(lab({"build", "k.cl", "--flags", "-O0"}), 1);
  EXPECT_THAT(err(), HasSubstr("did you mean -cl-opt-disable?"));
  EXPECT_EQ(lab({"run", "k.cl", "--local", "2^20"}), 0);
  EXPECT_THAT(out(), HasSubstr("skipped"));
  EXPECT_EQ(lab({"check", "k.cl", "--global", "64", "--arg", "y=32"}), 1);
  EXPECT_THAT(out(), HasSubstr("k.cl:1:"));
}

TEST_F(CommandLine, BadUsageOrInputIsStatusTwoAndSaysWhy) {
  write("k.cl", twice_source);
  write("wide.cl", "\xFF\xFEk");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"rnu", "k.cl"}, "did you mean 'run'?"},
      {{"run"}, "TARGET"},
      {{"run", "saxpi"}, "did you mean 'saxpy'?"},
      {{"run", "gone.cl"}, "no such file"},
      {{"run", "wide.cl"}, "UTF-16"},
      {{"run", "k.cl", "--device", "biultin"}, "did you mean 'builtin'?"},
      {{"run", "k.cl", "--kernel", "twise"}, "did you mean 'twice'?"},
      {{"run", "k.cl", "--global", "1,000"}, "one number or several"},
      {{"run", "k.cl", "--budget", "0,5"}, "--budget"},
      {{"run", "k.cl", "--driver", "gone.icd"}, "no such .icd file"},
      {{"run", "k.cl", "-o", "gone/r.json"}, "cannot write gone/r.json"},
      {{"run", "k.cl", "-o", "k.cl"}, "k.cl is one of the inputs"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(lab(arguments), 2) << message;
    EXPECT_THAT(err(), HasSubstr(message));
  }
  EXPECT_EQ(read_file(path("k.cl")), twice_source);
}

TEST_F(CommandLine, CtrlCKeepsFinishedCells) {
  const auto process = start_endless_sweep(2);
  process->signal(SIGINT);
  EXPECT_EQ(status_of(*process), 130);
  EXPECT_THAT(load_results(path("r.json")).cells,
              ElementsAre(HasStatus(Status::ok), HasStatus(Status::cancelled)));
  EXPECT_TRUE(no_process_is_left());
}

TEST_F(CommandLine, OnlyItsOwnFileOfTheSameKindIsReplaced) {
  write("k.cl", twice_source);
  const Words run{"run", "k.cl", "--global", "4", "--flags=", "--budget", "0"};
  const auto with = [](Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };
  const std::vector<std::pair<Words, std::string>> writers{
      {with(run, {"-o"}), "r.json"},
      {with(run, {"-o"}), "run.html"},
      {with(run, {"--save-experiment"}), "e.toml"},
      {{"report", "r.json", "-o"}, "report.md"},
      {{"report", "r.json", "-o"}, "report.csv"},
      {{"report", "r.json", "-o"}, "report.json"},
      {{"compare", "r.json", "r.json", "-o"}, "changes.md"},
      {{"compare", "r.json", "r.json", "-o"}, "changes.json"},
      {{"export", "r.json", "--format=t4", "-o"}, "t4.json"},
      {{"export", "r.json", "--format=benchmark", "-o"}, "benchmark.json"},
      {{"export", "r.json", "--format=header", "-o"}, "winners.h"},
      {{"export", "r.json", "--format=json", "-o"}, "winners.json"}};
  for (const auto& [command, file] : writers) {
    ASSERT_EQ(lab(with(command, {file})), 0) << err();
    EXPECT_EQ(lab(with(command, {file})), 0) << err();
    write("my-" + file, "{\"mine\": 1}\n");
    EXPECT_EQ(lab(with(command, {"my-" + file})), 2) << file;
    EXPECT_EQ(read_file(path("my-" + file)), "{\"mine\": 1}\n");
    if (file == "r.json") continue;
    const std::string written = read_file(path(file));
    const std::string edited = std::string(written).insert(written.size() / 2, " ");
    write(file, edited);
    EXPECT_EQ(lab(with(command, {file})), 2) << file;
    EXPECT_THAT(err(), HasSubstr(file + " was edited"));
    EXPECT_EQ(lab(with(run, {"-o", file})), 2) << file;
    EXPECT_EQ(read_file(path(file)), edited);
    write(file, written);
  }
  EXPECT_THAT(read_file(path("run.html")), testing::StartsWith("<!DOCTYPE html>"));

  const std::string results = read_file(path("r.json"));
  write("e.toml", "# Mine now.\n" + read_file(path("e.toml")));
  for (const Words& command :
       {Words{"run", "r.json", "-o", "r.json"}, Words{"report", "report.json", "-o", "r.json"},
        Words{"export", "r.json", "--format=t4", "-o", "k.cl"}, with(run, {"-o", "t4.json"}),
        with(run, {"--save-experiment", "e.toml"})})
    EXPECT_EQ(lab(command), 2) << command.back();
  EXPECT_EQ(read_file(path("r.json")), results);
  EXPECT_EQ(read_file(path("k.cl")), twice_source);
}

TEST_F(CommandLine, WhatIsSentNamesNoHomeFolderAndRunsElsewhere) {
  write("HOME/inc/factor.h", "#warning look\n#define FACTOR 3\n");
  const std::string data = write("HOME/x.bin", std::string(16, 1));
  write("k.cl", "#include <factor.h>\nkernel void k(global int* x) { x[get_global_id(0)] *= FACTOR; }");
  ASSERT_EQ(lab({"run", "k.cl", "--global", "4", "--flags=-I " + path("HOME/inc").string(), "--arg",
                 "x=file(" + data + ")", "--budget", "0", "--driver", pocl().path, "-o", "r.json"}),
            0)
      << err() << out();
  ASSERT_EQ(lab({"report", "r.json", "-o", "r.html"}), 0);
  ASSERT_EQ(lab({"export", "r.json", "--format=host", "--cell=0", "-o", "host"}), 0) << err();
  for (const char* file : {"r.json", "r.html", "host/main.cpp"})
    EXPECT_THAT(read_file(path(file)), Not(HasSubstr(path("HOME")))) << file;
  for (const char* name : {"HOME/inc", "HOME/x.bin", "k.cl"}) std::filesystem::remove_all(path(name));
  EXPECT_EQ(lab({"run", "r.json", "--budget", "0"}), 0) << err() << out();
}

TEST_F(CommandLine, ADriversCacheMayHaveARelativePath) {
  const ProcessResult built =
      run_process({.arguments = {program_path("kernel-lab"), "build", write("k.cl", twice_source), "--driver",
                                 pocl().path},
                   .environment = {{"POCL_CACHE_DIR", "cache"}},
                   .folder = path("")});
  EXPECT_TRUE(built.succeeded) << built.output;
}

TEST_F(CommandLine, AnImportBringsItsHeaders) {
  write("in/k.cl", "#include \"deep/a.h\"\nkernel void k() {}");
  write("in/deep/a.h", "// a");
  write("in/t1.json",
        R"({"ConfigurationSpace": {"TuningParameters": []}, "KernelSpecification": {"Language": "OpenCL",
      "KernelName": "k", "KernelFile": "k.cl", "GlobalSize": {"X": "4"}, "LocalSize": {"X": "1"}, "Arguments": []}})");
  ASSERT_EQ(lab({"import", "in/t1.json", "-o", "out"}), 0) << err();
  EXPECT_EQ(read_file(path("out/deep/a.h")), "// a");
}

/// KL_KILL_RUNS=100 makes this the long suite.
TEST_F(CommandLine, KillsAtRandomMomentsLoseNoCellAndLeaveNothingBehind) {
  for (int seed = 0; seed < repeats("KL_KILL_RUNS", 3); ++seed) {
    const auto process = start_endless_sweep(6);
    process->ends_within(static_cast<double>(std::mt19937(seed)() % 300) / 1000);
    const std::size_t before = saved_cells();
    process->finish();
    ASSERT_TRUE(no_process_is_left()) << seed;
    ASSERT_GE(saved_cells(), std::max<std::size_t>(before, 1)) << seed;
    ASSERT_THAT(temporary_files(), IsEmpty()) << seed;
  }
}

TEST_F(CommandLine, ProfileCheckAndTracePrintTheirJson) {
  write("k.cl",
        "kernel void k(global const float* x, global float* y) {\n  int i = get_global_id(0);\n  y[i] = x[32 "
        "* i];\n}\n");
  write("e.toml",
        "format = 1\nsource = \"k.cl\"\nproblem.n = 8192\nbuffers.x = { type = \"float\", count = \"n\", "
        "counting = [0, 1] }\n"
        "buffers.y = { type = \"float\", count = 256 }\n" +
            variant("k"));
  ASSERT_EQ(lab({"profile", "e.toml", "--gpu", "sm_90", "--json"}), 0) << err();
  const Json profile = parse_json(out()).at("profiles").at(0);
  EXPECT_EQ(profile.at("totals").at("global_load_sectors"), 256);
  EXPECT_EQ(profile.at("lines").back().at("global_store_requests"), 8);
  EXPECT_EQ(profile.at("advice").at(0).at("kind"), "uncoalesced");
  EXPECT_EQ(profile.at("advice").at(0).at("line"), 3);

  ASSERT_EQ(lab({"trace", "e.toml", "--item", "2", "--json"}), 0) << err();
  EXPECT_EQ(parse_json(out()).at("steps").back().at("values"),
            parse_json(R"({"i": 2, "x[64]": 64, "y[2]": 64})"));
  EXPECT_EQ(lab({"trace", "e.toml", "--item", "2,x"}), 2);

  EXPECT_EQ(lab({"check", "e.toml"}), 0);
  EXPECT_EQ(lab({"check", "e.toml", "--set", "n=8000", "--json"}), 1);
  const Json finding = parse_json(out()).at(0).at("findings").at(0);
  EXPECT_EQ(finding.at("kind"), "out-of-bounds");
  EXPECT_EQ(finding.at("line"), 3);
  EXPECT_EQ(finding.at("index"), 8000);
}

TEST_F(CommandLine, AReferenceJudgesLaterEdits) {
  const auto scale_by = [&](const std::string& factor) {
    write("k.cl", "kernel void k(global const float* x, global float* y) { y[get_global_id(0)] = " + factor +
                      " * x[get_global_id(0)]; }");
  };
  const Words run{"run", "k.cl", "--flags=", "--budget", "0"};
  scale_by("2");
  ASSERT_EQ(lab({"reference", "k.cl", "--global", "256"}), 0) << err();
  scale_by("(1 + 1)");
  EXPECT_EQ(lab(run), 0);
  EXPECT_THAT(out(), HasSubstr("✓"));
  EXPECT_THAT(err(), HasSubstr("using k.toml"));
  scale_by("2.1f");
  EXPECT_EQ(lab(run), 1);
  // It says nothing of another size.
  EXPECT_EQ(lab({"run", "k.cl", "--flags=", "--budget", "0", "--set", "n=64"}), 0) << err();
  EXPECT_THAT(out(), HasSubstr("unchecked"));
  EXPECT_EQ(lab({"reference", "k.cl"}), 0) << err();
  EXPECT_EQ(lab(run), 0);
  EXPECT_EQ(lab({"reference", "saxpy"}), 2);
}

TEST_F(CommandLine, APictureGoesInAndComesOut) {
  const BufferData colours{"p", *builtin_type("uchar"), {3, 2, 2}, "abcdefghijkl"};
  write("in.png", to_png(colours, *picture_layout(colours)));
  write("k.cl",
        "kernel void green(global const uchar* rgb, global uchar* out) { size_t i = get_global_id(0); out[i] "
        "= rgb[3 * i + 1]; }");
  ASSERT_EQ(lab({"run", "k.cl", "--arg", "rgb=in.png", "--flags=", "--budget", "0", "--save-outputs", "o"}),
            0)
      << err();
  const BufferData grey =
      parse_picture(read_file(path("o/k.green.n=4.builtin.default.out.png")), "", colours.type);
  EXPECT_THAT(grey.shape, ElementsAre(2, 2));
  EXPECT_EQ(grey.bytes, "behk");
}

TEST_F(CommandLine, AReportTakesATitleNotesAndSections) {
  const std::string results = std::string(KL_TESTS_FOLDER) + "/core/formats/format-1/results.json";
  ASSERT_EQ(lab({"report", results, "-o", "r.html", "--title", "Mine <1>", "--notes", "First.\nSecond.",
                 "--sections", "method, source"}),
            0)
      << err();
  const std::string page = read_file(path("r.html"));
  EXPECT_THAT(page, testing::AllOf(HasSubstr("Mine &lt;1&gt;"), HasSubstr("Second."), HasSubstr(">Method<"),
                                   Not(HasSubstr(">Measurements<"))));
  EXPECT_EQ(lab({"report", results, "-o", "r.html", "--sections", "methods"}), 2);
  EXPECT_THAT(err(), HasSubstr("did you mean 'method'"));
}

}  // namespace
}  // namespace kl::test
