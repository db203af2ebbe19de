#pragma once

#include <stop_token>
#include <string>

#include "core/devices/fleet.h"
#include "core/model/buffer_data.h"
#include "core/run/launch/problem_data.h"

namespace kl {

/// What every request of one call of the Lab shares.
struct Session {
  Fleet& fleet;
  std::stop_token stop;
  double timeout_seconds = 0;
  bool cold = false;
};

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

  /// Fills in the request's cell and device, and adds the source to its salt. A source that does not compile
  /// is no failure here.
  protocol::BuildReply build(protocol::BuildRequest request);
  void load(Job job, const ProblemData& data);
  protocol::VerifyReply verify();
  protocol::WarmReply warm();
  void probe(std::uint64_t seed, std::uint64_t steps);
  /// By its name's index, as the last launch left it.
  BufferData fetch(std::size_t buffer);
  Build inspect();
  protocol::Samples sample(protocol::SampleRequest request);
  LaunchCosts costs();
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
  Printed printed_;
};

}  // namespace kl
