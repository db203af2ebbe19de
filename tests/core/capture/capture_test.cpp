#include <csignal>

#include "core/capture/loader.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"
#include "tests/core/capture/capture_rig.h"

namespace kl::test {
namespace {

namespace fs = std::filesystem;

class Capturing : public CaptureRig {
protected:
  std::uint64_t bytes_of_data() const {
    std::uint64_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator(path("c")))
      bytes += entry.path().extension() == ".bin" ? entry.file_size() : 0;
    return bytes;
  }

  std::unique_ptr<Process> start_waiting() const {
    auto process =
        start(lab({"capture", "-o", "c"}, {"sh", "-c", "echo $$ > pid; exec \"$0\" wait", subject()}));
    for (const Stopwatch watch;
         !fs::exists(path("waiting")) && watch.seconds() < 200 && !process->ends_within(0.02);) {
    }
    return process;
  }
};

TEST_F(Capturing, EveryKindOfArgumentIsRightOnTwoDrivers) {
  capture({subject(), "arguments"});
  const Experiment experiment = captured("mixed");
  expect_correct(experiment, {"builtin", "pocl"});
  // Only the part of the parent that the sub-buffers cover.
  EXPECT_THAT(experiment.text, HasSubstr(R"(y = { type = "float", count = 3072,)"));
  EXPECT_THAT(experiment.text, HasSubstr(R"(same = "y", inner = { value = "y", byte_offset = 4096 })"));
  EXPECT_THAT(experiment.text, HasSubstr(R"(none = "null", nothing = "null")"));
  EXPECT_EQ(experiment.find_buffer("scales")->type, "scale_t");
  EXPECT_EQ(experiment.find_buffer("bytes")->type, "float");
  EXPECT_FALSE(experiment.find_buffer("host")->expected);
}

TEST_F(Capturing, EveryKindOfImageIsRight) {
  capture({subject(), "images"});
  expect_correct(captured("blend"));
}

TEST_F(Capturing, TheExperimentHoldsTheHeadersThatItsBuildReads) {
  capture({subject(), "headers"});
  fs::remove_all(path("own"));
  const Experiment experiment = captured("sum");
  expect_correct(experiment);
  EXPECT_TRUE(fs::exists(path("c/sum/include/own/deep/b.h")));
  EXPECT_FALSE(fs::exists(path("c/sum/include/own/private.txt")));
  EXPECT_EQ(experiment.defines.at(0).name, "E");
}

TEST_F(Capturing, AHeaderIsKeptAsItWasAtItsBuild) {
  capture({subject(), "generated"}, {"--top", "2"});
  expect_correct(captured("climb"));
  expect_correct(captured("climb-2"));
  EXPECT_EQ(execute(lab({"replay", "c/climb"}, {subject(), "generated"})), 0) << err();
}

TEST_F(Capturing, SeparatelyCompiledSourcesKeepTheirOwnOptions) {
  capture({subject(), "linked"});
  expect_correct(captured("joined"), {"builtin", "pocl"});
  EXPECT_THAT(read_file(path("c/joined/kernel.cl")), HasSubstr("kernel void joined"));
}

TEST_F(Capturing, SharedMemoryKeepsItsOffsetsAndItsPointers) {
  ASSERT_EQ(execute(lab({"capture", "-o", "c", "--top", "2", "--driver", pocl().path, "--device", "pocl"},
                        {subject(), "shared"})),
            0)
      << err();
  EXPECT_EQ(out(), "208.0\n");
  // Without pointers in the data, it is a buffer that any device has.
  expect_correct(captured("inside"), {"builtin"});
  expect_correct(captured("follow"), {"pocl"});
}

TEST_F(Capturing, LaunchesBehindAUserEventNeitherHangNorShow) {
  capture({subject(), "gated"}, {"--top", "2"});
  expect_correct(captured("add"));
  expect_correct(captured("twice"));
}

TEST_F(Capturing, IntegersThatFollowRoundingGetATolerance) {
  capture({subject(), "fixed"});
  const Experiment experiment = captured("fixed");
  EXPECT_GT(experiment.find_buffer("sums")->atol.value_or(0), 0);
  EXPECT_LT(experiment.find_buffer("sums")->atol.value_or(0), 1e-4 * 0x1p32);
  EXPECT_FALSE(experiment.find_buffer("indices")->atol);
  expect_correct(experiment);
}

TEST_F(Capturing, ThreadsAndProcessesAreAllCounted) {
  EXPECT_EQ(capture({subject(), "threads"}).work.at(0).count, 1000U);
  expect_correct(captured("add"));
  const Capture family = capture({"sh", "-c", "\"$0\" forked 5; \"$0\" tiny 7; exit 3", subject()});
  EXPECT_EQ(family.work.at(0).count, 17U);
  EXPECT_EQ(family.ending, "exited with status 3");
  EXPECT_THAT(family.lanes, testing::Contains("Queue 1, process 3"));
}

TEST_F(Capturing, AProcessThatStartsAfterTheProgramsEndIsWaitedFor) {
  ASSERT_EQ(execute(lab({"capture", "-o", "c"}, {"sh", "-c", "(sleep 0.3; \"$0\" tiny 7) &", subject()})), 0);
  EXPECT_EQ(load_capture(path("c") / capture_file_name).work.at(0).count, 7U);
}

TEST_F(Capturing, AProgramMayCloseEveryDescriptor) {
  EXPECT_EQ(capture({subject(), "closes"}).work.at(0).kernel, "add");
  EXPECT_EQ(read_file(path("own.txt")), "");
}

TEST_F(Capturing, ACachedBinaryLeadsBackToItsSource) {
  const Capture unknown = capture({subject(), "cached"});
  EXPECT_FALSE(unknown.work.at(0).has_experiment());
  EXPECT_THAT(err(), HasSubstr("if it keeps a cache of kernels, empty that"));
  fs::remove(path("cached"));
  ASSERT_EQ(execute(lab({"capture", "-o", "first"}, {subject(), "cached"})), 0);
  capture({subject(), "cached"});
  expect_correct(captured("add"));
}

TEST_F(Capturing, AProgramsCacheOfBinariesIsHiddenAndTheRestIsNot) {
  const std::string cache = cache_folder().parent_path().lexically_relative(path(""));
  write(cache + "/hashcat/kernels/old.kernel", "");
  write(cache + "/hashcat/notes", "kept\n");
  write(cache + "/other/model", "too\n");
  execute(lab({"capture", "-o", "c"},
              {"sh", "-c", "cd \"$XDG_CACHE_HOME\"; cat hashcat/notes other/model; ls hashcat"}));
  EXPECT_EQ(out(), "kept\ntoo\nnotes\n");
}

TEST_F(Capturing, TheLargeLaunchIsTakenUnlessAnotherIsAskedFor) {
  const Capture usual = capture({subject(), "uneven"}, {"--kernel", "heavy", "--kernel", "heavvy"});
  EXPECT_EQ(find_named(usual.work, "heavy")->count, 3U);
  EXPECT_EQ(captured("heavy").variants[0].steps[0].global[0].text, "65536");
  EXPECT_FALSE(fs::exists(path("c/add")));
  EXPECT_THAT(usual.warnings, ElementsAre(HasSubstr("did you mean 'heavy'")));

  const Capture third = capture({subject(), "uneven"}, {"--launch", "3", "--top", "2"});
  EXPECT_EQ(captured("heavy").variants[0].steps[0].global[0].text, "32768");
  EXPECT_THAT(find_named(third.work, "add")->obstacle, HasSubstr("launched it 3 times"));
}

TEST_F(Capturing, ALaterLaunchReplacesTheFirst) {
  capture({subject(), "tiny", "20"});
  EXPECT_THAT(captured("add").description, testing::ContainsRegex("^Launch ([2-9]|[12][0-9]) of 20"));
  expect_correct(captured("add"));
}

TEST_F(Capturing, TheDiskSpaceIsBounded) {
  const Capture one = capture({subject(), "uneven"}, {"--max-size", "0.6", "--top", "2"});
  EXPECT_EQ(std::ranges::count_if(one.work, &CapturedWork::has_experiment), 1);
  EXPECT_LE(bytes_of_data(), 0.6 * (1 << 20));
  const Capture none = capture({subject(), "uneven"}, {"--max-size", "0.1"});
  EXPECT_THAT(none.work.at(0).obstacle, HasSubstr("exceed the limit on disk space"));
  EXPECT_GT(none.work.at(0).time_ns, 0);
}

TEST_F(Capturing, ShortLaunchesAreAllCountedAndSampled) {
  const Capture many = capture({subject(), "tiny", "50000"}, {"--top", "0"});
  EXPECT_EQ(many.work.at(0).count, 50000U);
  EXPECT_TRUE(many.work.at(0).estimated);
  EXPECT_FALSE(many.work.at(0).has_experiment());
  EXPECT_EQ(find_named(many.work, "download")->bytes, 4U);
}

TEST_F(Capturing, ACrashKeepsTheEarlierKernelsAndTheFatalLaunch) {
  const Capture crashed = capture({"sh", "-c", "ulimit -c 0; exec \"$0\" crash", subject()});
  EXPECT_THAT(crashed.ending, HasSubstr("was killed by"));
  expect_correct(captured("add"));
  EXPECT_THAT(run(captured("wild")).cells, ElementsAre(HasStatus(Status::crashed)));
}

TEST_F(Capturing, AnInterruptEndsTheProgramAndKeepsItsKernels) {
  const auto process = start_waiting();
  process->signal(SIGINT);
  EXPECT_EQ(status_of(*process), SIGINT);
  expect_correct(captured("add"));
}

TEST_F(Capturing, AKilledLabsRecordingCanBeFinished) {
  start_waiting()->finish();
  EXPECT_NE(execute(lab({"capture", "-o", "c"})), 0);
  EXPECT_THAT(err(), HasSubstr("still being captured"));
  ::kill(std::stoi(read_file(path("pid"))), SIGKILL);
  for (const Stopwatch watch; execute(lab({"capture", "-o", "c"})) != 0 && watch.seconds() < 100;) {
  }
  EXPECT_THAT(out(), HasSubstr("add/"));
  expect_correct(captured("add"));
}

TEST_F(Capturing, TheChosenDeviceServesAProgramThatWantsAGpu) {
  const Environment wants_gpu{{"SUBJECT_WANTS_GPU", "1"}, {"OCL_ICD_VENDORS", "/etc/OpenCL/vendors/"}};
  ASSERT_EQ(execute(lab({"capture", "-o", "c", "--device", "builtin"}, {subject(), "tiny"}), wants_gpu), 0)
      << err();
  EXPECT_THAT(load_capture(path("c/capture.json")).work.at(0).device, HasSubstr("Kernel Lab"));
  EXPECT_EQ(WEXITSTATUS(execute(lab({"capture", "-o", "d", "--device", "biltin"}, {"touch", "ran"}))), 2);
  EXPECT_FALSE(fs::exists(path("ran")));
}

TEST_F(Capturing, ALoaderWithoutLayersIsReplacedAndItsDriversKeepTheirOrder) {
  std::string loader = read_file(loader_with_layers());
  loader.at(loader.find("OPENCL_LAYERS")) = 'X';
  write("old/libOpenCL.so.1", loader);
  for (const bool is_pocl_first : {false, true}) {
    fs::remove_all(path("c"));
    const Environment environment{
        {"LD_LIBRARY_PATH", path("old").string()},
        {"OCL_ICD_FILENAMES",
         is_pocl_first ? "libpocl.so.2" : builtin_driver_path().string() + ":libpocl.so.2"}};
    ASSERT_EQ(execute(lab({"capture", "-o", "c", "--top", "0"}, {subject(), "tiny"}), environment), 0)
        << err();
    const CapturedWork work = load_capture(path("c/capture.json")).work.at(0);
    EXPECT_EQ(work.count, 3U);
    EXPECT_NE(contains(work.device, "Kernel Lab"), is_pocl_first);
  }
  const std::string pocl_file(trim(read_file(pocl().path)));
  execute(lab({"capture", "-o", "d"}, {"sh", "-c", "cat \"$OCL_ICD_VENDORS\"*.icd"}),
          {{"LD_LIBRARY_PATH", path("old").string()}, {"OCL_ICD_FILENAMES", "libpocl.so.2:" + pocl_file}});
  EXPECT_THAT(split(trim(out()), '\n'),
              ::testing::UnorderedElementsAre("libpocl.so.2", builtin_driver_path().string()));
}

TEST_F(Capturing, AProgramThatMissesTheLayerGetsTheReason) {
  EXPECT_EQ(
      WEXITSTATUS(execute(lab({"capture", "-o", "c"}, {"sh", "-c", "echo --flags \"$0\"; exit 5", "[a,b]"}))),
      5);
  EXPECT_EQ(out(), "--flags [a,b]\n");
  EXPECT_THAT(err(), HasSubstr("no process of it was seen to load libOpenCL.so"));

  const auto process = start(lab({"capture", "-o", "c"}, {"env", "-u", "OPENCL_LAYERS", "timeout", "-s",
                                                          "KILL", "2", subject(), "wait"}));
  status_of(*process);
  EXPECT_THAT(err(), HasSubstr("cleared the variables"));
  EXPECT_TRUE(fs::is_empty(path("c")));
}

TEST_F(Capturing, BadUsageStartsNothingAndLosesNothing) {
  write("mine/notes", "");
  for (const Words& options : {Words{"-o", "mine"},
                               {"-o", "c", "--launch", "0"},
                               {"-o", "c", "--top", "1.5"},
                               {"-o", "c", "--max-size", "0"}}) {
    Words words{"capture"};
    words.insert(words.end(), options.begin(), options.end());
    EXPECT_EQ(WEXITSTATUS(execute(lab(words, {"touch", "ran"}))), 2);
  }
  EXPECT_FALSE(fs::exists(path("ran")));
  EXPECT_EQ(WEXITSTATUS(execute(lab({"capture", "-o", "c"}, {"no-such-program"}))), 2);
  EXPECT_THAT(err(), HasSubstr("cannot start no-such-program"));
  EXPECT_TRUE(fs::is_empty(path("c")));
}

}  // namespace
}  // namespace kl::test
