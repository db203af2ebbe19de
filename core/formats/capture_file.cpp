#include "core/formats/capture_file.h"

#include <cmath>

#include "core/support/files.h"
#include "core/support/json.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl {

template <class Io>
void fields(Io& io, CapturedNumber& n) {
  io("argument", n.argument)("type", n.type)("bytes", n.bytes);
}

template <class Io>
void fields(Io& io, CapturedWork& w) {
  io.name("activity", w.activity, Activity::capture);
  io("name", w.name)("kernel", w.kernel)("program", w.program)("device", w.device)("count", w.count);
  io("time_ns", w.time_ns)("estimated", w.estimated)("bytes", w.bytes)("build_ns", w.build_ns);
  io("edited_count", w.edited_count)("obstacle", w.obstacle)("files", w.files)("shape", w.shape);
  io("numbers", w.numbers);
}

template <class Io>
void fields(Io& io, CapturedSpan& s) {
  io("work", s.work)("lane", s.lane)("start_ns", s.start_ns)("time_ns", s.time_ns)("weight", s.weight);
}

template <class Io>
void fields(Io& io, Capture& c) {
  io("lab_version", c.lab_version)("command", c.command)("folder", c.folder)("ending", c.ending);
  io("exited", c.exited);
  io("wall_ns", c.wall_ns)("launch_overhead_ns", c.launch_overhead_ns)("warnings", c.warnings);
  io("work", c.work)("lanes", c.lanes)("spans", c.spans);
}

namespace {

void require_time(double ns) {
  if (!std::isfinite(ns) || ns < 0) throw Error("a time is negative or not finite");
}

void check(const Capture& capture) {
  require_time(capture.wall_ns);
  require_time(capture.launch_overhead_ns);
  for (const CapturedWork& work : capture.work) {
    require_time(work.time_ns);
    require_time(work.build_ns);
    if (work.has_experiment() && (contains(work.name, "/") || work.name.starts_with('.')))
      throw Error("'" + work.name + "' is not the name of a kernel's folder");
  }
  for (const CapturedSpan& span : capture.spans) {
    require_time(span.start_ns);
    require_time(span.time_ns);
    if (span.work >= capture.work.size() || span.lane >= capture.lanes.size())
      throw Error("a span belongs to no kernel or lane");
  }
}

}  // namespace

void save_capture(const Capture& capture, const std::filesystem::path& file) {
  JsonWriter writer;
  writer("capture_format", capture_format);
  fields(writer, const_cast<Capture&>(capture));
  write_file_atomically(file, dump_json(writer.object) + "\n");
}

Capture load_capture(const std::filesystem::path& file) {
  const std::string text = read_file(file, limits::results_bytes);
  try {
    const Json json = parse_json(clean_text(text, file));
    int format = 0;
    JsonReader{json}("capture_format", format);
    if (format == 0) throw Error("this is not a capture's summary");
    if (format > capture_format)
      throw Error("its format " + std::to_string(format) + " needs a newer Kernel Lab");
    Capture capture;
    read_json(json, capture);
    check(capture);
    return capture;
  } catch (const Error& error) {
    throw Error({file}, error.key(), error.message());
  }
}

}  // namespace kl
