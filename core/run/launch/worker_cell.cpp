#include "core/run/launch/worker_cell.h"

#include <algorithm>
#include <atomic>
#include <random>

#include "core/support/text.h"

namespace kl {

using protocol::Kind;

std::uint32_t to_timeout_ms(double seconds) {
  return static_cast<std::uint32_t>(std::clamp(seconds * 1000, 1.0, 4e9));
}

void address(protocol::BuildRequest& request, const Session& session, const Route& route) {
  request.device = route.index;
  for (const auto& [key, text] : request.headers) request.salt += key + content_hash(text);
  for (const protocol::LinkedUnit& unit : request.linked) request.salt += content_hash(unit.source);
  request.salt = content_hash(request.salt + request.source + join(request.folders, "\n") +
                              (session.cold ? std::to_string(std::random_device()()) : ""));
}

bool WorkerCell::alive() const {
  return generation_ == route_.link->server(route_.server).generation;
}

void WorkerCell::replace_worker() {
  route_.link->replace_server(route_.server);
}

protocol::Frame WorkerCell::call(Kind kind, std::string text, std::string payload) {
  printed_ = {};
  route_.link->server(route_.server).used = true;
  const bool is_limited = launch_seconds_ && (kind == Kind::verify || kind == Kind::warm);
  const std::uint32_t timeout_ms = to_timeout_ms(is_limited ? *launch_seconds_ : session_.timeout_seconds);
  try {
    return route_.link->call({kind, std::move(text), std::move(payload), route_.server, timeout_ms},
                             session_.stop, &printed_);
  } catch (const protocol::Failed& failed) {
    // After a fault on a GPU, every later call in the process fails too.
    if (!failed.failure.server_lost && !failed.failure.cl_error.empty() &&
        failed.failure.stage != Stage::arguments)
      replace_worker();
    throw;
  }
}

void WorkerCell::garbled(const std::string& why) {
  replace_worker();
  throw protocol::Failed(
      {.status = Status::crashed, .message = "the worker was stopped because " + why, .server_lost = true});
}

template <class Reply, class Request>
Reply WorkerCell::ask(Kind kind, const Request& request) {
  try {
    return protocol::decode<Reply>(call(kind, protocol::encode(request)).text);
  } catch (const protocol::Garbled& error) {
    garbled(error.what());
  }
}

protocol::BuildReply WorkerCell::build(protocol::BuildRequest request) {
  static std::atomic<std::uint64_t> serial;
  request.cell = number_.value = ++serial;
  address(request, session_, route_);
  if (std::exchange(route_.link->server(route_.server).cold, session_.cold) != session_.cold)
    call(Kind::cold, protocol::encode(protocol::Number{session_.cold}));
  auto reply = ask<protocol::BuildReply>(Kind::build, request);
  generation_ = route_.link->server(route_.server).generation;
  return reply;
}

std::vector<std::string> WorkerCell::includes(const std::string& text) {
  return ask<Outline>(Kind::includes, protocol::BuildRequest{.source = text}).includes;
}

void WorkerCell::load(Job job, const ProblemData& data) {
  job_ = std::move(job);
  job_.cell = number_.value;
  for (const BufferSpec& buffer : job_.buffers) {
    if (buffer.blob.empty() || !route_.link->server(route_.server).blobs.insert(buffer.blob).second) continue;
    const std::string& bytes = data.blob(buffer.blob);
    for (std::size_t offset = 0; offset < bytes.size(); offset += protocol::piece_bytes) {
      call(Kind::put, protocol::encode(protocol::BlobPiece{buffer.blob}),
           bytes.substr(offset, protocol::piece_bytes));
    }
  }
  call(Kind::load, protocol::encode(job_));
}

protocol::VerifyReply WorkerCell::verify() {
  return ask<protocol::VerifyReply>(Kind::verify, number_);
}

protocol::WarmReply WorkerCell::warm() {
  auto reply = ask<protocol::WarmReply>(Kind::warm, number_);
  if (reply.outputs.size() != job_.buffers.size()) garbled("it described the wrong buffers");
  return reply;
}

void WorkerCell::nudge(std::uint64_t seed, std::uint64_t steps) {
  call(Kind::nudge, protocol::encode(protocol::NudgeRequest{number_.value, seed, steps}));
}

BufferData WorkerCell::fetch(std::size_t buffer) {
  const BufferSpec& spec = job_.buffers[buffer];
  BufferData data{spec.name, spec.type, spec.shape, {}};
  data.bytes.reserve(spec.bytes);
  while (data.bytes.size() < spec.bytes) {
    const protocol::Frame piece =
        call(Kind::get, protocol::encode(protocol::GetRequest{number_.value, buffer, data.bytes.size()}));
    if (piece.payload.empty() || piece.payload.size() > spec.bytes - data.bytes.size())
      garbled("it sent the wrong amount of a buffer");
    data.bytes += piece.payload;
  }
  return data;
}

Build WorkerCell::inspect() {
  return ask<protocol::BuildReply>(Kind::inspect, number_).build;
}

protocol::Samples WorkerCell::sample(protocol::SampleRequest request) {
  request.cell = number_.value;
  auto samples = ask<protocol::Samples>(Kind::sample, request);
  if (samples.kernel_ns.empty() || samples.kernel_ns.size() != samples.wall_ns.size())
    garbled("it sent no samples");
  return samples;
}

LaunchCosts WorkerCell::costs() {
  return ask<LaunchCosts>(Kind::costs, number_);
}

Watched WorkerCell::watch(WatchRequest request) {
  request.cell = number_.value;
  // A work-group that has begun may take as long again, and compiling counts too.
  request.launch_seconds = session_.timeout_seconds / 3;
  return ask<Watched>(Kind::watch, request);
}

std::string WorkerCell::release() {
  if (!alive()) return "";
  generation_.reset();
  return ask<protocol::Released>(Kind::release, number_).cl_error;
}

}  // namespace kl
