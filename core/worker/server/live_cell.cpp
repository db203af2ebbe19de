#include "core/worker/server/live_cell.h"

#include <algorithm>

#include "core/data/noise.h"
#include "core/data/pattern.h"
#include "core/protocol/frame.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"

namespace kl::worker {
namespace {

constexpr std::uint64_t guard_bytes = 64 << 10;
/// A driver that still compiles after this many launches always will.
constexpr int most_warming_launches = 8;

/// Floats near 1 and different for each buffer, so that copying or adding one guard zone into another changes
/// it.
std::string guard_pattern(std::size_t buffer, std::uint64_t size) {
  std::string bytes(size, '\0');
  fill_pattern({Pattern::Kind::random, 1, 2, buffer}, *builtin_type("float"), bytes);
  return bytes;
}

/// Where the zone on one side of a buffer was written, or "".
std::string stray_write(Storage& storage, std::size_t index, const BufferSpec& buffer, bool before) {
  const std::string pattern = guard_pattern(index, storage.guard_bytes(index));
  std::string zone(pattern.size(), '\0');
  const auto start =
      before ? -static_cast<std::int64_t>(zone.size()) : static_cast<std::int64_t>(buffer.bytes);
  if (!zone.empty()) storage.read(index, start, zone);
  if (zone == pattern) return "";
  const auto size = static_cast<std::int64_t>(buffer.type.size);
  const auto element = [&](std::int64_t at) {
    return std::to_string((start + at - (before ? size - 1 : 0)) / size);
  };
  const std::string first = element(std::ranges::mismatch(zone, pattern).in1 - zone.begin());
  const std::string last =
      element(zone.rend() - std::mismatch(zone.rbegin(), zone.rend(), pattern.rbegin()).first - 1);
  return std::string(before ? "before the start" : "past the end") + " of '" + buffer.name + "', at " +
         (first == last ? "index " + first : "indices " + first + " to " + last) + " of " +
         std::to_string(buffer.bytes / size) + " elements";
}

/// An application would not upload a buffer that only receives results.
bool is_uploaded(const BufferSpec& buffer) {
  return !buffer.scratch && (!buffer.blob.empty() || buffer.pattern.kind != Pattern::Kind::constant ||
                             buffer.pattern.first != 0);
}

void add(Transfer& total, const Transfer& part) {
  total.bytes += part.bytes;
  total.time_ns += part.time_ns;
}

}  // namespace

void LiveCell::load(Job job, Inputs& inputs) {
  job_ = std::move(job);
  for (const BufferSpec& buffer : job_.buffers) {
    enter_stage(Stage::fill);
    inputs_.push_back(inputs.input(buffer));
  }
}

Transfer LiveCell::download(Storage& storage, std::size_t buffer) {
  enter_stage(Stage::download);
  held_.resize(job_.buffers[buffer].bytes);
  const Stopwatch watch;
  storage.read(buffer, 0, held_);
  return {held_.size(), watch.nanoseconds()};
}

protocol::VerifyReply LiveCell::verify() {
  enter_stage(Stage::allocate);
  const std::unique_ptr<Storage> storage = program_->allocate(job_.buffers, guard_bytes);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    enter_stage(Stage::upload);
    storage->write(i, 0, *inputs_[i]);
    const std::string pattern = guard_pattern(i, storage->guard_bytes(i));
    if (pattern.empty()) continue;
    storage->write(i, -static_cast<std::int64_t>(pattern.size()), pattern);
    storage->write(i, static_cast<std::int64_t>(inputs_[i]->size()), pattern);
  }
  const std::unique_ptr<Launcher> launcher = program_->bind(job_, *storage);
  enter_stage(Stage::launch);
  const double compiled = program_->compile_ns();
  protocol::VerifyReply reply{.first_launch_ns = launcher->launch().wall_ns};
  // What a driver compiles later, to improve on its code, delays no first result.
  program_->add_build_time(program_->compile_ns() - compiled);
  launcher->rest();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    download(*storage, i);
    first_hashes_.push_back(content_hash(held_));
    const std::size_t known = reply.details.size();
    for (const bool before : {true, false}) {
      std::string place = stray_write(*storage, i, job_.buffers[i], before);
      if (!place.empty()) reply.details.push_back(std::move(place));
    }
    if (reply.details.size() > known) reply.stray_writes.push_back(job_.buffers[i].name);
  }
  std::string().swap(held_);
  return reply;
}

Timing LiveCell::launch() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (shared_->dirty[i]) shared_->storage->restore(i, *inputs_[i]);
  }
  shared_->dirty = written_;
  return launcher_->launch();
}

protocol::WarmReply LiveCell::warm(Inputs& inputs) {
  enter_stage(Stage::allocate);
  shared_ = inputs.storage(*program_, job_.buffers);
  Storage& storage = *shared_->storage;
  protocol::WarmReply reply;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    enter_stage(Stage::upload);
    // The first write also pays for the driver's lazy allocation, so the second is the one that is timed.
    storage.write(i, 0, *inputs_[i]);
    shared_->dirty[i] = false;
    if (!is_uploaded(job_.buffers[i])) continue;
    const Stopwatch watch;
    storage.write(i, 0, *inputs_[i]);
    add(reply.upload, {inputs_[i]->size(), watch.nanoseconds()});
  }
  written_.assign(inputs_.size(), true);
  launcher_ = program_->bind(job_, storage);
  for (int attempt = 0; attempt < most_warming_launches; ++attempt) {
    enter_stage(Stage::launch);
    const double compiled = program_->compile_ns();
    const Timing timing = launch();
    reply.kernel_ns = timing.kernel_ns;
    reply.wall_ns = timing.wall_ns;
    if (program_->compile_ns() == compiled) break;
  }
  launcher_->rest();
  reply.outputs.resize(inputs_.size());
  for (std::size_t name = 0; name < inputs_.size(); ++name) {
    const std::size_t place = job_.final_places.at(name);
    const Transfer transfer = download(storage, place);
    protocol::Output& output = reply.outputs[name];
    output.hash = content_hash(held_);
    output.changed = held_ != *inputs_[name];
    output.unstable = !first_hashes_.empty() && output.hash != first_hashes_[place];
    written_[place] = output.unstable || held_ != *inputs_[place];
    if (output.changed && !job_.buffers[name].scratch) add(reply.download, transfer);
  }
  shared_->dirty = written_;
  std::string().swap(held_);
  return reply;
}

void LiveCell::require_warm() const {
  if (!launcher_) throw protocol::Failed({.message = "the worker has not launched this cell"});
}

void LiveCell::nudge(const protocol::NudgeRequest& request) {
  require_warm();
  shared_->dirty.assign(inputs_.size(), true);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    enter_stage(Stage::upload);
    std::string nudged = *inputs_[i];
    kl::nudge(job_.buffers[i].type, nudged, request.seed * inputs_.size() + i, request.steps);
    shared_->storage->write(i, 0, nudged);
  }
  enter_stage(Stage::launch);
  launcher_->launch();
  launcher_->rest();
}

std::string LiveCell::get(std::size_t name, std::uint64_t offset) {
  require_warm();
  enter_stage(Stage::download);
  const std::size_t place = job_.final_places.at(name);
  const BufferSpec& buffer = job_.buffers[place];
  std::string piece(
      std::min<std::uint64_t>(protocol::piece_bytes, buffer.bytes - std::min(offset, buffer.bytes)), '\0');
  if (buffer.image_order == 0) {
    shared_->storage->read(place, static_cast<std::int64_t>(offset), piece);
    return piece;
  }
  if (offset == 0) download(*shared_->storage, place);
  held_.copy(piece.data(), piece.size(), offset);
  if (offset + piece.size() == buffer.bytes) std::string().swap(held_);
  return piece;
}

protocol::Samples LiveCell::sample(const protocol::SampleRequest& request) {
  require_warm();
  // Each stage note wakes the agent, so short launches share one.
  constexpr double note_seconds = 0.05;
  constexpr double most_choosing_seconds = 2;
  enter_stage(Stage::launch);
  Stopwatch since_note;
  protocol::Samples samples;
  Stopwatch turn;
  int discards = request.discard_first ? 1 : 0;
  int recompiles = 0;
  double compiled = program_->compile_ns();
  while (samples.kernel_ns.empty() ||
         (std::ssize(samples.kernel_ns) < request.most && turn.seconds() < request.seconds)) {
    if (since_note.seconds() > note_seconds) {
      enter_stage(Stage::launch);
      since_note.restart();
    }
    const Timing timing = launch();
    if (const double now = program_->compile_ns();
        std::exchange(compiled, now) != now && ++recompiles < most_warming_launches) {
      samples = {.recompiled = true};
      discards = 1;
    }
    if (program_->is_choosing_code() && choosing_seconds_ < most_choosing_seconds) {
      choosing_seconds_ += timing.wall_ns / 1e9;
      discards = 1;
    }
    if (discards > 0) {
      --discards;
      turn.restart();
      continue;
    }
    samples.kernel_ns.push_back(timing.kernel_ns);
    samples.wall_ns.push_back(timing.wall_ns);
  }
  launcher_->rest();
  return samples;
}

LaunchCosts LiveCell::costs() {
  require_warm();
  enter_stage(Stage::launch);
  launch();
  shared_->dirty.assign(inputs_.size(), true);
  return launcher_->costs();
}

Watched LiveCell::watch(const WatchRequest& request) {
  enter_stage(Stage::allocate);
  const std::unique_ptr<Storage> storage = program_->allocate(job_.buffers, 0);
  const auto restore = [&] {
    for (std::size_t i = 0; i < inputs_.size(); ++i) storage->write(i, 0, *inputs_[i]);
  };
  enter_stage(Stage::upload);
  restore();
  return program_->bind(job_, *storage)->watch(request, restore);
}

std::string LiveCell::release() {
  enter_stage(Stage::release);
  launcher_.reset();
  shared_.reset();
  return program_->release();
}

}  // namespace kl::worker
