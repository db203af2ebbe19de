#pragma once

#include "core/model/cell.h"
#include "core/model/device.h"
#include "core/support/json.h"

/// The JSON form of the values that both results files and workers' messages hold. The keys are a stored
/// format.
namespace kl {

template <class Io>
void fields(Io& io, Peaks& p) {
  io("flops_per_second", p.flops_per_second)("double_flops_per_second", p.double_flops_per_second);
  io("bytes_per_second", p.bytes_per_second);
}

template <class Io>
void fields(Io& io, Device& d) {
  io("id", d.id)("name", d.name)("platform", d.platform)("driver_version", d.driver_version)("vendor",
                                                                                             d.vendor);
  io("opencl_version", d.opencl_version).name("type", d.type, DeviceType::native);
  io("machine", d.machine)("driver", d.driver)("unavailable", d.unavailable);
  io("compute_units", d.compute_units)("clock_mhz", d.clock_mhz)("global_memory_bytes",
                                                                 d.global_memory_bytes);
  io("max_allocation_bytes", d.max_allocation_bytes)("local_memory_bytes", d.local_memory_bytes);
  io("cache_bytes", d.cache_bytes)("max_work_group_size", d.max_work_group_size);
  io("max_work_item_sizes", d.max_work_item_sizes)("images", d.images)("partitionable", d.partitionable);
  io("extensions", d.extensions)("properties", d.properties)("peaks", d.peaks)("price", d.price);
}

template <class Io>
void fields(Io& io, Machine& m) {
  io("name", m.name)("remote", m.remote)("os", m.os)("cpu", m.cpu)("cpu_threads", m.cpu_threads);
  io("memory_bytes", m.memory_bytes)("lab_version", m.lab_version);
}

template <class Io>
void fields(Io& io, Diagnostic& d) {
  io.name("severity", d.severity, Severity::remark);
  io("file", d.location.file)("line", d.location.line)("column", d.location.column)("message", d.message);
}

template <class Io>
void fields(Io& io, Listing& l) {
  io.name("language", l.language, CodeLanguage::text)("text", l.text);
}

template <class Io>
void fields(Io& io, KernelResources& r) {
  io("kernel", r.kernel)("max_work_group_size", r.max_work_group_size)("preferred_multiple",
                                                                       r.preferred_multiple);
  io("local_bytes", r.local_bytes)("private_bytes", r.private_bytes);
}

/// Without the listings, which a results file stores once for all cells.
template <class Io>
void fields(Io& io, Build& b) {
  io("options", b.options)("log", b.log)("diagnostics", b.diagnostics)("time_ns", b.time_ns)("cached",
                                                                                             b.cached);
  io("code_hash", b.code_hash)("specialised", b.specialised)("resources", b.resources);
}

template <class Io>
void fields(Io& io, Transfer& t) {
  io("bytes", t.bytes)("time_ns", t.time_ns);
}

template <class Io>
void fields(Io& io, LaunchRate& r) {
  io("batch", r.batch)("queues", r.queues)("per_second", r.per_second);
}

template <class Io>
void fields(Io& io, LaunchCosts& c) {
  io("round_trip_ns", c.round_trip_ns)("enqueue_ns", c.enqueue_ns)("queued_to_submitted_ns",
                                                                   c.queued_to_submitted_ns);
  io("submitted_to_started_ns", c.submitted_to_started_ns)("started_to_ended_ns", c.started_to_ended_ns);
  io("rates", c.rates)("uploads", c.uploads)("downloads", c.downloads);
}

}  // namespace kl
