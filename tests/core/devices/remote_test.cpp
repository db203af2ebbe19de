#include <csignal>

#include "core/devices/link.h"
#include "core/protocol/frame.h"
#include "core/support/paths.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

/// A real ssh and a real sshd with keys of their own. ssh starts sshd on a pipe, so no port is opened.
class Remote : public Sandbox {
protected:
  void SetUp() override {
    ASSERT_TRUE(std::filesystem::exists("/usr/sbin/sshd")) << "install openssh-server";
    // As root, sshd wants the folder that its service would have made.
    if (::geteuid() == 0) make_folder("/run/sshd");
    for (const char* key : {"host_key", "user_key"}) {
      ASSERT_TRUE(run_process({.arguments = {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path(key)}})
                      .succeeded);
    }
    write("sshd_config",
          "HostKey " + path("host_key").string() + "\nAuthorizedKeysFile " + path("user_key.pub").string() +
              "\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\nSetEnv HOME=" +
              path("HOME").string() + " ASAN_OPTIONS=allow_user_poisoning=0\n");
    write("known_hosts", "far " + read_file(path("host_key.pub")));
    write("ssh_config", "ProxyCommand /usr/sbin/sshd -i -f " + path("sshd_config").string() +
                            "\nIdentityFile " + path("user_key").string() +
                            "\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile " +
                            path("known_hosts").string() + "\n");
  }

  /// The machine "far", whose worker is this shell script.
  Settings with_worker(const std::string& script) const {
    const std::string worker =
        write("it's a worker", "#!/bin/sh\nexport OCL_ICD_VENDORS=" + path("OCL_ICD_VENDORS").string() +
                                   " TMPDIR=" + path("HOME").string() + "\n" + script);
    std::filesystem::permissions(worker, std::filesystem::perms::owner_all);
    return {.hosts = {{"far", Launcher::ssh, {"-F", path("ssh_config")}, worker}}, .timeout_seconds = 200};
  }

  Settings with_real_worker() const {
    return with_worker("echo Welcome to far\necho $$ > " + path("pid").string() + "\nexec '" +
                       program_path("kernel-lab-worker").string() + "' \"$@\"\n");
  }
};

TEST_F(Remote, ItsDevicesJoinTheMatrix) {
  const Results results =
      run(experiment(twice_source, R"(buffers.x = { type = "float", count = 256, expression = "i" }
      buffers.y = { type = "float", count = 256 })"
                                   "\n" +
                                       variant("twice")),
          with_real_worker());
  ASSERT_THAT(results.warnings, IsEmpty());
  const Cell& cell = cell_of(results, "twice", "builtin@far");
  EXPECT_THAT(cell, HasStatus(Status::ok));
  EXPECT_EQ(cell.check.reference, "builtin, builtin@far");
  EXPECT_EQ(results.find_device("builtin@far")->machine, "far");
  EXPECT_TRUE(results.machines.at(1).remote);
  EXPECT_TRUE(no_process_is_left());
}

TEST_F(Remote, AHeaderOfOneVendorsBranchReachesIt) {
  write("pocl.h", "#include \"twice.h\"");
  write("twice.h", twice_source);
  const Experiment branched = experiment("#ifdef POCL_DEVICE_ADDRESS_BITS\n#include \"pocl.h\"\n#endif",
                                         twice_buffers + variant("twice"));
  const Settings settings = with_worker("OCL_ICD_VENDORS=/etc/OpenCL/vendors exec '" +
                                        program_path("kernel-lab-worker").string() + "' \"$@\"\n");
  const Results results = run(branched, settings, {"pocl@far"});
  EXPECT_THAT(results.cells, ElementsAre(HasStatus(Status::ok)));
  EXPECT_EQ(results.experiments.at(0).files.size(), 3U);
}

TEST_F(Remote, AnEntryThatIsMeantForLoginsStillServes) {
  // The socket's folder does not exist, so forwarding it fails as a port that is taken would.
  write("ssh_config",
        read_file(path("ssh_config")) +
            "RemoteCommand tmux attach\nRequestTTY force\nExitOnForwardFailure yes\nLocalForward " +
            path("absent/near").string() + " " + path("absent/far").string() + "\n");
  const Inventory inventory = Lab(with_real_worker()).discover();
  EXPECT_THAT(inventory.problems, IsEmpty());
  EXPECT_NE(inventory.find("builtin@far"), nullptr);
}

TEST(Slurm, IsAskedForMoreThanOneCpuUnlessTheUserSays) {
  const auto command = [](const std::vector<std::string>& options) {
    return agent_command(HostSetting{"node", Launcher::slurm, options});
  };
  if (std::getenv("SLURM_JOB_ID") != nullptr) GTEST_SKIP() << "a job has its CPUs already";
  EXPECT_THAT(command({"--partition=cpu"}), testing::Contains("--exclusive"));
  EXPECT_THAT(command({"--gres=gpu:1"}), testing::Contains("--cpus-per-task=4"));
  EXPECT_EQ(command({"-c8"}).size() + 1, command({"--partition=cpu"}).size());
}

TEST_F(Remote, ALostConnectionCostsOnlyThatMachinesCells) {
  const Experiment sweep =
      experiment(twice_source, "problem.n = [1, 2]\n" + twice_buffers + variant("twice"));
  Lab lab(with_real_worker());
  const Results results =
      lab.run({sweep}, {.budget_seconds = 0}, {.cell = [&](std::size_t index, const Cell&, bool finished) {
                if (finished && index == 1) ::kill(std::stoi(read_file(path("pid"))), SIGKILL);
              }});
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::ok), HasStatus(Status::ok),
                                         HasStatus(Status::crashed)));
  EXPECT_THAT(results.cells[3].message, HasSubstr("the connection to far ended"));
  EXPECT_THAT(lab.run({sweep}, {.budget_seconds = 0}).cells, Each(HasStatus(Status::ok)));
}

TEST_F(Remote, AnotherVersionOrAMissingWorkerIsExplained) {
  write("greeting", protocol::encode_frame({protocol::Kind::greeting, "9.9.9 (protocol 9)"}));
  Settings settings = with_worker("cat " + path("greeting").string() + "\ncat > /dev/null\n");
  EXPECT_THAT(Lab(settings).discover().problems.at(0).reason, HasSubstr("it runs version 9.9.9"));
  settings.hosts[0].worker = "absent; touch " + path("injected").string();
  const Inventory inventory = Lab(settings).discover();
  EXPECT_THAT(inventory.problems.at(0).reason, HasSubstr("headless archive"));
  EXPECT_NE(inventory.find("builtin"), nullptr);
  EXPECT_FALSE(std::filesystem::exists(path("injected")));
}

}  // namespace
}  // namespace kl::test
