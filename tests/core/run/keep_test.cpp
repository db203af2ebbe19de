#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/support/paths.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

namespace fs = std::filesystem;

class Keeping : public Sandbox {
protected:
  /// An experiment whose data is too large for a results file.
  void write_large() const {
    write("x.bin", std::string(5 << 20, 1));
    write("h.h", "#if __has_include(\"later.h\")\n#endif\n");
    experiment("#include \"h.h\"\n" + twice_source,
               R"(problem.n = [1, 2]
        buffers.x = { type = "float", count = "5 * 2^18", file = "x.bin" }
        buffers.y = { type = "float", count = 256 })"
               "\n" +
                   variant("twice"));
  }

  /// Runs e.toml to r.json, going on from that.
  Results resume(const Overrides& overrides = {}, double timeout_seconds = 200) {
    RunOptions options{.timeout_seconds = timeout_seconds, .budget_seconds = 0, .save_to = path("r.json")};
    if (fs::exists(options.save_to))
      options.resume = std::make_shared<const Results>(load_results(options.save_to));
    return lab.run(lab.open(path("e.toml"), overrides), options);
  }

  Lab lab{{.timeout_seconds = 200}};
};

TEST_F(Keeping, ResumingKeepsTheCellsOutsideTheSelection) {
  experiment(twice_source, "problem.n = [1, 2]\n" + twice_buffers + variant("twice") +
                               variant("twice", "name = \"again\""));
  const Results first = resume();
  resume({.flags = {"-DNEW"}, .sets = {"n=1"}, .variants = {"again"}});
  EXPECT_EQ(load_results(path("r.json")).experiments.at(0).variants.size(), 2U);
  const Results last = resume();
  ASSERT_EQ(last.cells.size(), 5U);
  for (std::size_t i = 0; i < first.cells.size(); ++i)
    EXPECT_EQ(last.cells[i].samples_ns, first.cells[i].samples_ns);
  EXPECT_FALSE(fs::exists(path("r.earlier.json")));

  write("k.cl", twice_source + "// edited");
  EXPECT_EQ(resume({.sets = {"n=1"}}).cells.size(), 2U);
  EXPECT_EQ(load_results(path("r.earlier.json")).cells.size(), 5U);
}

TEST_F(Keeping, AChangeToDataOrHeadersMakesCellsStale) {
  write_large();
  std::vector<double> samples = resume().cells[0].samples_ns;
  EXPECT_EQ(resume().cells[0].samples_ns, samples);
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"x.bin", std::string(5 << 20, 2)}, {"later.h", ""}, {"h.h", "// new"}}) {
    write(name, text);
    const std::vector<double> before = std::exchange(samples, resume().cells[0].samples_ns);
    EXPECT_NE(samples, before) << name;
  }
}

TEST_F(Keeping, ACellThatTimedOutRunsAgainUnderAnotherLimit) {
  experiment(twice_source, twice_buffers + variant("twice"));
  Results results = resume();
  results.cells[0].status = Status::timeout;
  save_results(results, path("r.json"));
  EXPECT_THAT(resume().cells[0], HasStatus(Status::timeout));
  EXPECT_THAT(resume({}, 300).cells[0], HasStatus(Status::ok));
}

TEST_F(Keeping, LargeDataIsNamedAndFoundAgain) {
  write_large();
  resume();
  make_folder(path("sent"));
  fs::rename(path("r.json"), path("sent/r.json"));
  const auto run_again = [&] {
    return error_of(
        [&] { EXPECT_THAT(run(lab.open(path("sent/r.json")).at(0)).cells, Each(HasStatus(Status::ok))); });
  };
  EXPECT_EQ(run_again(), "no error");
  fs::rename(path("x.bin"), path("moved"));
  EXPECT_THAT(run_again(), HasSubstr("x.bin is missing"));
  write("sent/x.bin", std::string(5 << 20, 2));
  EXPECT_THAT(run_again(), HasSubstr("x.bin has changed"));
  fs::rename(path("moved"), path("sent/x.bin"));
  EXPECT_EQ(run_again(), "no error");
}

TEST_F(Keeping, AnInterruptedRunLosesNoEarlierMeasurement) {
  const Experiment sweep =
      experiment(twice_source, "problem.n = [1, 2]\n" + twice_buffers + variant("twice"));
  const RunOptions options{.budget_seconds = 0, .save_to = path("r.json")};
  lab.run({sweep}, options);
  lab.run({sweep}, options);
  const std::string good = read_file(path("r.json"));
  for (const bool after_a_cell : {false, true}) {
    std::stop_source stop;
    const RunObserver observer{.cell = [&](std::size_t, const Cell&, bool finished) {
      if (finished == after_a_cell) stop.request_stop();
    }};
    EXPECT_FALSE(lab.run({sweep}, options, observer, stop.get_token()).complete);
    EXPECT_EQ(read_file(path(after_a_cell ? "r.earlier.json" : "r.json")), good);
  }
  EXPECT_THAT(load_results(path("r.json")).cells,
              ElementsAre(HasStatus(Status::ok), HasStatus(Status::cancelled)));
}

TEST_F(Keeping, EachCellsOutputsHaveTheirOwnName) {
  Experiment flagged = experiment(twice_source, twice_buffers + variant("twice"));
  const std::string filler = "-DA=" + std::string(300, '1');
  set_flags(flagged, {"", "-DX=1.5", "-DX=1_5", "-DX=1/5", filler + "1", filler + "2"});
  lab.run({flagged}, {.budget_seconds = 0, .outputs_folder = path("o")});
  EXPECT_EQ(std::distance(fs::directory_iterator(path("o")), {}), 6);
  EXPECT_TRUE(fs::exists(path("o/e.twice.builtin.default.y.npy")));
}

TEST(HomeFolder, IsHiddenOnlyWhereAPathLeadsThroughIt) {
  EXPECT_EQ(without_home("-I/root/a \"/root\" ./../../root/b.h:1: \\n/root/c", "/root"),
            "-I~/a \"~\" ~/b.h:1: \\n~/c");
  for (const char* text : {"1.0f/root/2", "(x)/root/y", "/mnt/root/a", "/rooted/a", "x /root;"})
    EXPECT_EQ(without_home(text, "/root"), text);
}

}  // namespace
}  // namespace kl::test
