#include "core/capture/journal/journal.h"

#include <boost/algorithm/hex.hpp>

#include "core/formats/capture_file.h"
#include "core/support/json.h"

namespace kl {

template <class Io>
void fields(Io& io, RecordedSource& s) {
  io("text", s.text)("options", s.options)("folder", s.folder)("headers", s.headers)("copies", s.copies);
  std::string digits = boost::algorithm::hex(s.module);
  io("module", digits);
  try {
    if (s.module.empty() && !digits.empty()) s.module = boost::algorithm::unhex(digits);
  } catch (const boost::algorithm::hex_decode_error&) {
    throw Error({}, "module", "expected hexadecimal digits");
  }
}

template <class Io>
void fields(Io& io, RecordedMemory& m) {
  io("bytes", m.bytes)("before", m.before)("after", m.after)("changed", m.changed)("address", m.address);
  io("image_type", m.image_type)("image_order", m.image_order)("image_channel", m.image_channel)("region",
                                                                                                 m.region);
}

template <class Io>
void fields(Io& io, RecordedArgument& a) {
  io("kind", a.kind)("bytes", a.bytes)("number", a.number)("offset", a.offset);
  io("normalized", a.normalized)("addressing", a.addressing)("filter", a.filter);
}

template <class Io>
void fields(Io& io, RecordedLaunch& l) {
  io("sources", l.sources)("kernel", l.kernel)("global", l.global)("local", l.local)("offset", l.offset);
  io("args", l.args)("memories", l.memories)("number", l.number)("finished", l.finished);
}

namespace journal {

template <class Io>
void fields(Io& io, Replacement& r) {
  io("program", r.program)("kernel", r.kernel)("sources", r.sources)("edited_kernel", r.edited_kernel);
  io("captured", r.captured)("edited", r.edited);
}

template <class Io>
void fields(Io& io, Instructions& i) {
  io("kernels", i.kernels)("launch", i.launch)("max_bytes", i.max_bytes)("device", i.device);
  io("sources_folder", i.sources_folder)("replacements", i.replacements)("start_ns", i.start_ns);
}

template <class Io>
void fields(Io& io, Subject& s) {
  io("activity", s.activity)("kernel", s.kernel)("program", s.program)("device", s.device);
  io("build_ns", s.build_ns)("edited", s.edited);
}

template <class Io>
void fields(Io& io, Note& n) {
  io("about", n.about)("subject", n.subject)("launch", n.launch)("forgets_launch", n.forgets_launch);
  io("obstacle", n.obstacle);
}

std::string encode(const Instructions& instructions) {
  return dump_json(json_of(instructions));
}
std::string encode(const Note& note) {
  return dump_json(json_of(note));
}
std::string encode(const std::vector<RecordedSource>& sources) {
  return dump_json(json_of(sources));
}

void decode(std::string_view text, Instructions& instructions) {
  read_json(parse_json(text), instructions);
}
void decode(std::string_view text, Note& note) {
  read_json(parse_json(text), note);
}
void decode(std::string_view text, std::vector<RecordedSource>& sources) {
  read_json(parse_json(text), sources);
}

}  // namespace journal
}  // namespace kl
