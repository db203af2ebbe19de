#include "core/worker/server/server.h"

#include <cstdio>

#include "core/worker/opencl/errors.h"

namespace kl::worker {
namespace {

using protocol::decode;
using protocol::Frame;
using protocol::Kind;

template <class Message>
Frame reply(const Message& message) {
  return {Kind::reply, protocol::encode(message)};
}

Frame failure(const protocol::Failure& what) {
  return {Kind::failure, protocol::encode(what)};
}

}  // namespace

void Server::serve() {
  // What a kernel printed before it crashed must not be lost in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  protocol::FrameReader reader;
  while (const std::optional<Frame> request = reader.receive(server_channel)) {
    Frame result;
    try {
      result = answer(*request);
    } catch (const protocol::Failed& failed) {
      result = failure(failed.failure);
    } catch (const cl::Error& error) {
      result = failure(failure_of(error));
    } catch (const std::bad_alloc&) {
      result = failure({.message = "the worker ran out of memory; use smaller buffers"});
    } catch (const std::exception& error) {
      result = failure({.message = error.what()});
    }
    std::fflush(stdout);
    if (!protocol::send_frame(server_channel, result)) return;
  }
}

LiveCell& Server::cell(std::uint64_t number) {
  const auto found = cells_.find(number);
  if (found == cells_.end()) throw protocol::Failed({.message = "the worker has not built this cell"});
  return found->second;
}

protocol::BuildReply Server::rehearse(protocol::Rehearsal rehearsal) {
  LiveCell built(backend_->build(rehearsal.build));
  protocol::BuildReply report = built.program().report();
  if (report.built && !rehearsal.job.launches.empty()) {
    Inputs inputs;
    built.load(std::move(rehearsal.job), inputs);
    built.warm(inputs);
    report = built.program().report();
  }
  report.build.listings.clear();
  return report;
}

Frame Server::answer(const Frame& request) {
  const auto number = [&] { return decode<protocol::Number>(request.text).value; };
  switch (request.kind) {
    case Kind::describe:
      return reply(protocol::DriverReport{.devices = backend_->describe()});
    case Kind::includes:
      return reply(backend_->includes(decode<protocol::BuildRequest>(request.text).source));
    case Kind::build: {
      const auto build = decode<protocol::BuildRequest>(request.text);
      return reply(cells_.try_emplace(build.cell, backend_->build(build)).first->second.program().report());
    }
    case Kind::put:
      inputs_.append_to_blob(decode<protocol::BlobPiece>(request.text).blob, request.payload);
      return {};
    case Kind::load: {
      auto job = decode<Job>(request.text);
      LiveCell& loaded = cell(job.cell);
      loaded.load(std::move(job), inputs_);
      return {};
    }
    case Kind::verify:
      return reply(cell(number()).verify());
    case Kind::warm:
      return reply(cell(number()).warm(inputs_));
    case Kind::nudge: {
      const auto nudge = decode<protocol::NudgeRequest>(request.text);
      cell(nudge.cell).nudge(nudge);
      return {};
    }
    case Kind::get: {
      const auto get = decode<protocol::GetRequest>(request.text);
      return {.payload = cell(get.cell).get(get.buffer, get.offset)};
    }
    case Kind::inspect:
      enter_stage(Stage::inspect);
      return reply(cell(number()).program().report());
    case Kind::sample: {
      const auto sample = decode<protocol::SampleRequest>(request.text);
      return reply(cell(sample.cell).sample(sample));
    }
    case Kind::costs:
      return reply(cell(number()).costs());
    case Kind::watch: {
      const auto watch = decode<WatchRequest>(request.text);
      return reply(cell(watch.cell).watch(watch));
    }
    case Kind::rehearse:
      return reply(rehearse(decode<protocol::Rehearsal>(request.text)));
    case Kind::release: {
      auto node = cells_.extract(number());
      return reply(protocol::Released{node ? node.mapped().release() : ""});
    }
    case Kind::reset:
      enter_stage(Stage::release);
      cells_.clear();
      inputs_ = {};
      return {};
    default:
      throw protocol::Garbled("the worker got an unexpected message");
  }
}

}  // namespace kl::worker
