#pragma once

#include "core/formats/json_fields.h"
#include "core/model/profile.h"

/// The JSON form of what watched runs give. The driver's answers, the commands' output and results files
/// share these keys.
namespace kl {

/// Other whole numbers are never negative, and the reader insists on that.
template <class Io>
void signed_field(Io& io, const char* key, std::int64_t& value) {
  if constexpr (Io::reading) {
    Exact number = 0;
    io(key, number);
    if (!(std::abs(number) < 0x1p62L)) throw Error({}, key, "expected a whole number");
    value = static_cast<std::int64_t>(number);
  } else {
    io(key, value);
  }
}

template <class Io>
void location_fields(Io& io, Location& l) {
  io("file", l.file)("line", l.line)("column", l.column);
}

template <class Io>
void fields(Io& io, Visit& v) {
  location_fields(io, v.location);
  io.name("action", v.operation, Operation::end)("item", v.item)("group", v.group);
}

template <class Io>
void fields(Io& io, Finding& f) {
  io.name("kind", f.kind, FindingKind::nan);
  if constexpr (!Io::reading) io("severity", std::string(to_string(Severity::error)));
  fields(io, f.visit);
  io("message", f.message)("kernel", f.kernel)("launch", f.launch)("other", f.other)("memory", f.memory);
  io.name("space", f.space, Space::image);
  signed_field(io, "index", f.index);
  io("length", f.length)("part", f.in_part)("count", f.count);
}

template <class Io>
void fields(Io& io, ByteSpan& s) {
  signed_field(io, "begin", s.begin);
  signed_field(io, "end", s.end);
}

template <class Io>
void fields(Io& io, Reach& r) {
  io("kernel", r.kernel)("argument", r.argument)("bytes", r.bytes)("read", r.read)("written", r.written);
  io("bytes_read", r.bytes_read)("bytes_written", r.bytes_written);
}

template <class Io>
void fields(Io& io, Coverage& c) {
  io("launches", c.launches)("watched_launches", c.watched_launches);
  io("groups", c.groups)("watched_groups", c.watched_groups)("unjudged", c.unjudged);
}

template <class Io>
void fields(Io& io, AccessCounts& a) {
  location_fields(io, a.location);
  io.name("action", a.operation, Operation::end)("memory", a.memory).name("space", a.space, Space::image);
  signed_field(io, "stride", a.stride);
  io("width", a.width)("requests", a.requests)("bytes", a.bytes)("transactions", a.transactions);
  io("fewest", a.fewest)("lines", a.lines)("missed", a.missed)("collisions", a.collisions)("ordered",
                                                                                           a.ordered);
}

template <class Io>
void fields(Io& io, WorkCounts& w) {
  location_fields(io, w.location);
  io("instructions", w.instructions)("lane_instructions", w.lane_instructions);
  io("double_instructions", w.double_instructions)("division_instructions", w.division_instructions);
  io("flops", w.flops)("double_flops", w.double_flops)("barriers", w.barriers);
  io("branches", w.branches)("splits", w.splits)("idled", w.idled);
}

template <class Io>
void fields(Io& io, GpuCode& c) {
  io("text", c.text)("error", c.error)("registers", c.registers);
  io("scalar_registers", c.scalar_registers)("spill_bytes", c.spill_bytes);
}

template <class Io>
void fields(Io& io, KernelCounts& k) {
  io("name", k.name)("launches", k.launches)("local", k.local)("groups", k.groups)("warps", k.warps);
  io("busiest_atomic", k.busiest_atomic)("local_bytes", k.local_bytes)("private_bytes", k.private_bytes);
  io("accesses", k.accesses)("work", k.work)("code", k.code);
}

template <class Io>
void fields(Io& io, TraceValue& v) {
  io("name", v.name)("text", v.text)("written", v.written).name("space", v.space, Space::image);
}

template <class Io>
void fields(Io& io, TraceStep& s) {
  location_fields(io, s.location);
  io("function", s.function)("values", s.values)("barrier", s.barrier)("local", s.local);
}

template <class Io>
void fields(Io& io, LineSamples& s) {
  location_fields(io, s.location);
  io("samples", s.samples);
}

template <class Io>
void fields(Io& io, OutputElement& e) {
  io("buffer", e.buffer)("index", e.index);
}

template <class Io>
void fields(Io& io, WatchRequest& r) {
  io("use", r.use)("seconds", r.seconds)("writer_of", r.writer_of)("warp", r.warp)("sector_bytes",
                                                                                   r.sector_bytes);
  io("line_bytes", r.line_bytes)("banks", r.banks)("processor", r.processor)("item", r.item)("launch",
                                                                                             r.launch);
  io("cell", r.cell)("launch_seconds", r.launch_seconds);
}

template <class Io>
void fields(Io& io, Watched& w) {
  io("coverage", w.coverage)("findings", w.findings)("reaches", w.reaches)("kernels", w.kernels);
  io("samples", w.samples)("launch", w.launch)("kernel", w.kernel)("writer", w.writer);
  io("steps", w.steps)("cut", w.cut);
}

template <class Io>
void fields(Io& io, Gpu& g) {
  io("name", g.name)("title", g.title)("warp", g.warp)("sector_bytes", g.sector_bytes)("line_bytes",
                                                                                       g.line_bytes);
  io("banks", g.banks)("units", g.units)("hertz", g.hertz)("bytes_per_second", g.bytes_per_second);
  io("lanes", g.lanes)("double_lanes", g.double_lanes)("warps", g.warps)("groups", g.groups);
  io("registers", g.registers)("register_step", g.register_step)("local_bytes", g.local_bytes);
}

template <class Io>
void fields(Io& io, Counts& c) {
  for (const CountName& count : count_names()) io(count.key, c.*count.member);
}

template <class Io>
void fields(Io& io, LineProfile& l) {
  io("file", l.location.file)("line", l.location.line);
  fields(io, l.counts);
  io("share", l.share)("cpu_share", l.cpu_share)("remarks", l.remarks);
}

template <class Io>
void fields(Io& io, Advice& a) {
  io("file", a.location.file)("line", a.location.line).name("kind", a.kind, AdviceKind::spills);
  io("text", a.text)("gain", a.gain);
}

template <class Io>
void fields(Io& io, KernelProfile& k) {
  io("name", k.name)("launches", k.launches)("local", k.local)("local_bytes", k.local_bytes);
  io("registers", k.registers)("scalar_registers", k.scalar_registers)("spill_bytes", k.spill_bytes);
  io("figures_from", k.figures_from)("occupancy", k.occupancy);
  io.name("limiter", k.limiter, KernelProfile::Limiter::registers)("assembly", k.assembly);
}

template <class Io>
void fields(Io& io, MeasuredCell& m) {
  io("device", m.device)("flag_set", m.flag_set)("gpu", m.is_gpu)("time_ns", m.time_ns);
  io.name("bound", m.bound, Roof::arithmetic)("roof_share", m.roof_share);
}

template <class Io>
void fields(Io& io, Profile& p) {
  io("experiment", p.experiment)("variant", p.variant)("problem", p.problem)("tuning", p.tuning)("flags",
                                                                                                 p.flags);
  io("gpu", p.gpu)("warp", p.warp).name("status", p.status, Status::cancelled)("message", p.message);
  io("coverage", p.coverage)("findings", p.findings)("totals", p.totals)("lines", p.lines)("advice",
                                                                                           p.advice);
  io("kernels", p.kernels)("distinct_bytes", p.distinct_bytes)("modelled_ns", p.modelled_ns);
  std::map<std::string, double> limits;
  const auto key = [](std::size_t limit) { return std::string(to_string(static_cast<Limit>(limit))); };
  for (std::size_t limit = 0; !Io::reading && limit < limit_count; ++limit)
    limits[key(limit)] = p.limits_ns[limit];
  io("limits_ns", limits);
  if constexpr (Io::reading) {
    for (std::size_t limit = 0; limit < limit_count; ++limit) p.limits_ns[limit] = limits[key(limit)];
  } else {
    io("bound", std::string(to_string(p.bound())));
  }
  io("cpu_samples", p.cpu_samples)("measured", p.measured);
}

template <class Io>
void fields(Io& io, Inspection& i) {
  io("message", i.message)("coverage", i.coverage)("findings", i.findings)("profile", i.profile);
}

}  // namespace kl
