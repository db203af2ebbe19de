#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>

#include "core/devices/fleet.h"
#include "core/model/buffer_data.h"
#include "core/model/watch.h"
#include "core/run/launch/problem_data.h"

namespace kl {

/// What one call of the Lab has learnt of headers. Each is read once, so an edit cannot reach half of a run.
struct SessionSources {
  /// By the builds of one experiment.
  struct Use {
    Files read;
    std::set<std::string> offered;
    std::map<std::string, std::string> places;
  };

  std::map<std::string, std::vector<std::string>> includes;  ///< By the hash of a text.
  std::mutex mutex;  ///< For the rest, which any machine's thread may use.
  std::map<std::filesystem::path, std::optional<std::string>> disk;
  std::map<std::string, Use> uses;
};

/// What every request of one call of the Lab shares.
struct Session {
  Fleet& fleet;
  std::stop_token stop;
  double timeout_seconds = 0;
  bool cold = false;
  std::shared_ptr<SessionSources> sources = std::make_shared<SessionSources>();
};

/// As a frame holds it.
std::uint32_t to_timeout_ms(double seconds);

/// Fills in the request's device, and adds the source and headers to its salt.
void address(protocol::BuildRequest& request, const Session& session, const Route& route);

/// A program in a worker, and later its job. Each call throws protocol::Failed or Cancelled. After a failure
/// that may have damaged the worker, the worker is replaced.
class WorkerCell {
public:
  WorkerCell(const Session& session, const Route& route) : session_(session), route_(route) {}

  const Route& route() const { return route_; }
  /// False before a build, after a release, and once its worker has been replaced.
  bool alive() const;
  const Job& job() const { return job_; }
  /// What the worker wrote during the last call, whether or not it failed.
  const Printed& printed() const { return printed_; }

  /// Shortens the time-out of the first launches.
  void limit_launches(double seconds) { launch_seconds_ = seconds; }

  /// Gives the request its cell, and addresses it. A source that does not compile is no failure here.
  protocol::BuildReply build(protocol::BuildRequest request);
  /// The headers that a text names, from the built-in driver.
  std::vector<std::string> includes(const std::string& text);
  void load(Job job, const ProblemData& data);
  protocol::VerifyReply verify();
  protocol::WarmReply warm();
  void nudge(std::uint64_t seed, std::uint64_t steps);
  /// By its name's index, as the last launch left it.
  BufferData fetch(std::size_t buffer);
  Build inspect();
  protocol::Samples sample(protocol::SampleRequest request);
  LaunchCosts costs();
  Watched watch(WatchRequest request);
  /// The name of the OpenCL error that it gave, or "".
  std::string release();
  void replace_worker();

private:
  protocol::Frame call(protocol::Kind kind, std::string text, std::string payload = "");
  template <class Reply, class Request>
  Reply ask(protocol::Kind kind, const Request& request);
  [[noreturn]] void garbled(const std::string& why);

  const Session& session_;
  const Route& route_;
  protocol::Number number_;
  std::optional<std::uint64_t> generation_;
  Job job_;
  std::optional<double> launch_seconds_;
  Printed printed_;
};

}  // namespace kl
