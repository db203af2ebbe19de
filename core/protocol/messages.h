#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/cell.h"
#include "core/model/device.h"
#include "core/model/experiment.h"
#include "core/model/job.h"
#include "core/model/settings.h"
#include "core/model/signature.h"
#include "core/protocol/frame.h"

namespace kl::protocol {

/// Answers any request that did not succeed.
struct Failure {
  Status status = Status::launch_failed;
  std::string message;
  std::string cl_error;
  Stage stage = Stage::none;
  bool server_lost = false;  ///< The server was ended, with all that it held.
};

/// The stage that a frame of that kind announces. Throws Garbled.
Stage stage_in(const Frame& frame);

/// A Failure on its way: up to the server's loop, or up to the cell that it costs.
class Failed : public std::runtime_error {
public:
  explicit Failed(Failure what) : std::runtime_error(what.message), failure(std::move(what)) {}
  Failure failure;
};

struct SurveyRequest {
  std::vector<DriverSetting> drivers;
  std::vector<std::string> compilers;
};

/// A driver and what its server found. Devices have no ids yet.
struct DriverReport {
  std::string source;
  std::string library;
  std::string name;  ///< From the settings.
  bool builtin = false;
  bool installed = false;
  std::vector<Device> devices;
  std::string problem;
};

/// A driver's server has the driver's index; the server of native baselines comes after the last.
struct Survey {
  Machine machine;
  std::vector<DriverReport> drivers;
  std::vector<Device> compilers;
  std::string home;
};

/// An index, a count, or a cell's number in its server.
struct Number {
  std::uint64_t value = 0;
};

/// Starts a cell with a fresh program.
struct LinkedUnit {
  std::string source;
  std::string file;
  std::optional<std::string> options;  ///< In place of the request's.
};

struct BuildRequest {
  std::uint64_t cell = 0;
  std::string source;
  std::string file;  ///< The source's name, for messages.
  std::string options;
  std::string salt;       ///< Builds with different salts never share an entry of a driver's cache.
  int device = 0;         ///< Its place in the driver's list.
  int compute_units = 0;  ///< 0 is all.
  // Native baselines only.
  std::string compiler;
  Language language = Language::c;
  Threading threading = Threading::serial;

  Files headers;                     ///< Those that the build may want.
  std::vector<std::string> folders;  ///< Keys of the folders to search, in place of the options' own -I.
  bool outline = false;              ///< Whether the reply should have one, if the driver can give it.
  std::vector<LinkedUnit> linked;
  std::vector<std::string> listed;  ///< Kernels whose code the reply should have, before any launch.
};

/// Also answers `inspect`, which adds what is known once the kernels have run.
struct BuildReply {
  bool built = false;
  std::string cl_error;
  Build build;
  std::vector<KernelSignature> kernels;
  std::vector<std::string> headers_read;
  Outline outline;
};

/// `put`: appends the payload to the blob with this name, which lasts until `reset`.
struct BlobPiece {
  std::string blob;
};

/// `verify`: the first launch, between guard zones.
struct VerifyReply {
  double first_launch_ns = 0;
  std::vector<std::string> stray_writes;
  std::vector<std::string> details;  ///< For each stray write, where it was.
};

struct Output {
  std::string hash;
  bool changed = false;   ///< It differs from the input of the same name.
  bool unstable = false;  ///< It differs from what the first launch gave.
};

/// `warm`: launches on plain buffers until the code is final. Its outputs stay for `get` until the next
/// launch.
struct WarmReply {
  std::vector<Output> outputs;  ///< By name, as in Job::buffers.
  Transfer upload;
  Transfer download;
  double kernel_ns = 0;
  double wall_ns = 0;
};

/// `nudge`: one launch on inputs that are nudged (data/noise.h). Its outputs stay for `get`.
struct NudgeRequest {
  std::uint64_t cell = 0;
  std::uint64_t seed = 0;
  std::uint64_t steps = 0;
};

struct GetRequest {
  std::uint64_t cell = 0;
  std::uint64_t buffer = 0;  ///< By name, as in Job::buffers.
  std::uint64_t offset = 0;
};

/// One turn: at least one sample, and more until either bound is reached.
struct SampleRequest {
  std::uint64_t cell = 0;
  double seconds = 0;
  int most = 1;
  bool discard_first = true;
};

struct Samples {
  std::vector<double> kernel_ns;
  std::vector<double> wall_ns;
  bool recompiled = false;  ///< The driver compiled new code in this turn; those launches were discarded.
};

/// `rehearse`: a build that is thrown away, so that the driver's disk cache holds it for another process. The
/// answer is a BuildReply.
struct Rehearsal {
  BuildRequest build;
  Job job;  ///< Launched, if it has launches, for the drivers that compile then.
};

/// `rehearse_all`. Helpers beyond `helpers` are ended.
struct Rehearsals {
  std::vector<Rehearsal> each;
  std::uint64_t helpers = 0;
  double launch_seconds = 0;  ///< Replaces the time-out for launches.
};

/// In the same order. A rehearsal that was lost has an empty reply.
struct Rehearsed {
  std::vector<BuildReply> each;
};

struct Released {
  std::string cl_error;
};

template <class Message>
std::string encode(const Message& message);
/// Throws Garbled.
template <class Message>
Message decode(std::string_view text);

}  // namespace kl::protocol
