#include "core/protocol/messages.h"

#include "core/formats/json_fields.h"
#include "core/formats/watch_fields.h"
#include "core/protocol/frame.h"
#include "core/support/names.h"

namespace kl {

template <class Io>
void fields(Io& io, DriverSetting& d) {
  io("path", d.path)("name", d.name)("environment", d.environment);
}

template <class Io>
void fields(Io& io, StructType& s) {
  io("name", s.name)("fields", s.fields);
}

template <class Io>
void fields(Io& io, KernelParameter& p) {
  io("name", p.name)("kind", p.kind)("type", p.type)("size", p.size)("read_only", p.read_only)("structs",
                                                                                               p.structs);
}

template <class Io>
void fields(Io& io, KernelSignature& k) {
  io("name", k.name)("parameters", k.parameters)("required_local", k.required_local);
}

template <class Io>
void fields(Io& io, Include& i) {
  io("file", i.file)("name", i.name);
}

template <class Io>
void fields(Io& io, MacroUse& m) {
  io("name", m.name)
      .name("use", m.use, MacroKind::fixed)("lacking", m.lacking)("tested", m.tested)("misspelt", m.misspelt);
  io("count", m.count)("in_signature", m.in_signature)("value", m.value)("compared", m.compared);
  io("file", m.file)("line", m.line);
}

template <class Io>
void fields(Io& io, Factor& f) {
  io("value", f.value)("macro", f.macro);
}

template <class Io>
void fields(Io& io, ParameterUse& p) {
  io("name", p.name)("roles", p.roles)("bounds", p.bounds)("scales", p.scales)("step", p.step);
  io("accessed_as", p.accessed_as)("per_item", p.per_item);
}

template <class Io>
void fields(Io& io, Definition& d) {
  io("file", d.file)("first_line", d.first_line)("name_line", d.name_line)("name_column", d.name_column);
  io("last_line", d.last_line)("last_column", d.last_column);
}

template <class Io>
void fields(Io& io, KernelOutline& k) {
  io("name", k.name)("builtins", k.builtins)("dimensions", k.dimensions)("loops", k.loops);
  io("parameters", k.parameters)("definition", k.definition)("local_variables", k.local_variables);
  io("group_sizes", k.group_sizes);
}

/// With the keys of cl_kl_explain.
template <class Io>
void fields(Io& io, Outline& o) {
  io("includes", o.includes)("missing", o.missing)("kernels", o.kernels)("macros", o.macros)(
      "constants", o.constants)("errors", o.errors);
}

template <class Io>
void fields(Io& io, Component& c) {
  io.name("scalar", c.scalar, Scalar::f64)("offset", c.offset);
}

template <class Io>
void fields(Io& io, ElementType& t) {
  io("name", t.name)("size", t.size)("components", t.components);
}

template <class Io>
void fields(Io& io, Pattern& p) {
  io("kind", p.kind)("first", p.first)("second", p.second)("seed", p.seed);
}

template <class Io>
void fields(Io& io, BufferSpec& b) {
  io("name", b.name)("type", b.type)("shape", b.shape)("bytes", b.bytes)("image_order", b.image_order);
  io("image_channel", b.image_channel)("pattern", b.pattern)("blob", b.blob)("scratch", b.scratch);
  io("image_type", b.image_type)("address", b.address)("offsets", b.offsets);
}

template <class Io>
void fields(Io& io, ArgumentSpec& a) {
  io("kind", a.kind)("name", a.name)("number", a.number)("type", a.type)("bytes", a.bytes);
  io("normalized", a.normalized)("addressing", a.addressing)("filter", a.filter)("offset", a.offset);
}

template <class Io>
void fields(Io& io, LaunchSpec& l) {
  io("kernel", l.kernel)("global", l.global)("local", l.local)("offset", l.offset)("args", l.args);
}

template <class Io>
void fields(Io& io, Job& j) {
  io("cell", j.cell)("buffers", j.buffers)("launches", j.launches)("sequence", j.sequence);
  io("final_places", j.final_places)("environment", j.environment);
}

namespace protocol {

template <class Io>
void fields(Io& io, Failure& f) {
  io.name("status", f.status, Status::cancelled)("message", f.message)("cl_error", f.cl_error);
  io("stage", f.stage);
  io("server_lost", f.server_lost);
}

template <class Io>
void fields(Io& io, SurveyRequest& r) {
  io("drivers", r.drivers)("compilers", r.compilers);
}

template <class Io>
void fields(Io& io, DriverReport& r) {
  io("source", r.source)("library", r.library)("name", r.name)("builtin", r.builtin)("installed",
                                                                                     r.installed);
  io("devices", r.devices)("problem", r.problem);
}

template <class Io>
void fields(Io& io, Survey& s) {
  io("machine", s.machine)("drivers", s.drivers)("compilers", s.compilers)("home", s.home);
}

template <class Io>
void fields(Io& io, Number& n) {
  io("value", n.value);
}

template <class Io>
void fields(Io& io, LinkedUnit& u) {
  io("source", u.source)("file", u.file)("options", u.options);
}

template <class Io>
void fields(Io& io, BuildRequest& r) {
  io("cell", r.cell)("source", r.source)("file", r.file)("options", r.options);
  io("salt", r.salt)("device", r.device);
  io("compute_units", r.compute_units)("compiler", r.compiler);
  io("language", r.language)("threading", r.threading);
  io("headers", r.headers)("folders", r.folders)("outline", r.outline)("linked", r.linked);
  io("listed", r.listed);
}

template <class Io>
void fields(Io& io, BuildReply& r) {
  io("built", r.built)("cl_error", r.cl_error)("build", r.build)("listings", r.build.listings)("kernels",
                                                                                               r.kernels);
  io("headers_read", r.headers_read)("outline", r.outline);
}

template <class Io>
void fields(Io& io, BlobPiece& p) {
  io("blob", p.blob);
}

template <class Io>
void fields(Io& io, VerifyReply& r) {
  io("first_launch_ns", r.first_launch_ns)("stray_writes", r.stray_writes)("details", r.details);
}

template <class Io>
void fields(Io& io, Output& o) {
  io("hash", o.hash)("changed", o.changed)("unstable", o.unstable);
}

template <class Io>
void fields(Io& io, WarmReply& r) {
  io("outputs", r.outputs)("upload", r.upload)("download", r.download)("kernel_ns", r.kernel_ns)("wall_ns",
                                                                                                 r.wall_ns);
}

template <class Io>
void fields(Io& io, NudgeRequest& r) {
  io("cell", r.cell)("seed", r.seed)("steps", r.steps);
}

template <class Io>
void fields(Io& io, GetRequest& r) {
  io("cell", r.cell)("buffer", r.buffer)("offset", r.offset);
}

template <class Io>
void fields(Io& io, SampleRequest& r) {
  io("cell", r.cell)("seconds", r.seconds)("most", r.most)("discard_first", r.discard_first);
}

template <class Io>
void fields(Io& io, Samples& s) {
  io("kernel_ns", s.kernel_ns)("wall_ns", s.wall_ns)("recompiled", s.recompiled);
}

template <class Io>
void fields(Io& io, Rehearsal& r) {
  io("build", r.build)("job", r.job);
}

template <class Io>
void fields(Io& io, Rehearsals& r) {
  io("each", r.each)("helpers", r.helpers)("launch_seconds", r.launch_seconds);
}

template <class Io>
void fields(Io& io, Rehearsed& r) {
  io("each", r.each);
}

template <class Io>
void fields(Io& io, Released& r) {
  io("cl_error", r.cl_error);
}

template <class Message>
std::string encode(const Message& message) {
  return dump_json(json_of(message));
}

template <class Message>
Message decode(std::string_view text) {
  try {
    Message message;
    read_json(parse_json(text), message);
    return message;
  } catch (const Error& error) {
    throw Garbled(std::string("it sent a damaged message: ") + error.what());
  }
}

#define KL_MESSAGE(Message)                    \
  template std::string encode(const Message&); \
  template Message decode(std::string_view);

KL_MESSAGE(Failure)
KL_MESSAGE(SurveyRequest)
KL_MESSAGE(DriverSetting)
KL_MESSAGE(DriverReport)
KL_MESSAGE(Survey)
KL_MESSAGE(Number)
KL_MESSAGE(BuildRequest)
KL_MESSAGE(BuildReply)
KL_MESSAGE(Outline)
KL_MESSAGE(BlobPiece)
KL_MESSAGE(BufferSpec)
KL_MESSAGE(Job)
KL_MESSAGE(VerifyReply)
KL_MESSAGE(WarmReply)
KL_MESSAGE(NudgeRequest)
KL_MESSAGE(GetRequest)
KL_MESSAGE(SampleRequest)
KL_MESSAGE(Samples)
KL_MESSAGE(LaunchCosts)
KL_MESSAGE(Rehearsal)
KL_MESSAGE(Rehearsals)
KL_MESSAGE(Rehearsed)
KL_MESSAGE(Released)
KL_MESSAGE(WatchRequest)
KL_MESSAGE(Watched)

Stage stage_in(const Frame& frame) {
  const std::optional<Stage> stage = from_name(frame.text, Stage::release);
  if (!stage) throw Garbled("it named an unknown stage");
  return *stage;
}

}  // namespace protocol
}  // namespace kl
