#include "cpu-backend/watch/run/answer.h"

#include <llvm/Support/JSON.h>

#include <bit>

namespace kl::cpu::watch {
namespace {

namespace json = llvm::json;

constexpr std::array use_names{"bounds", "check", "profile", "trace"};
constexpr std::array space_names{"private", "global", "constant", "local"};
constexpr std::array action_names{"read",    "write",      "atomic",      "branch",
                                  "address", "arithmetic", "declaration", "barrier"};
constexpr std::array kind_names{"out-of-bounds",     "misaligned", "constant-write", "race", "unwritten",
                                "divergent-barrier", "nan"};

template <class Names, class Enum>
const char* name_of(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

class Writer {
public:
  Writer(const Layout& layout, const Outcome& outcome, llvm::raw_ostream& stream)
      : layout_(layout), tables_(layout.tables), outcome_(outcome), out_(stream) {}

  void write() {
    out_.object([&] {
      out_.attribute("format", 1);
      extent("local", layout_.range.local);
      out_.attribute("groups", layout_.groups);
      out_.attribute("watched_groups", outcome_.watched_groups);
      out_.attribute("seconds", outcome_.seconds);
      out_.attribute("unjudged", outcome_.unjudged);
      list("findings", outcome_.findings.list(), [&](const Finding& found) { finding(found); });
      reaches();
      if (outcome_.writer) event("writer", *outcome_.writer);
      if (outcome_.counts) out_.attributeObject("counts", [&] { counts(*outcome_.counts); });
      if (!outcome_.tracer) return;
      list("steps", outcome_.tracer->steps, [&](const TraceStep& each) { step(each); });
      out_.attribute("cut", outcome_.tracer->is_cut || outcome_.watched_groups == 0);
    });
  }

private:
  template <class Items, class Write>
  void list(const char* key, const Items& items, const Write& write) {
    out_.attributeArray(key, [&] {
      for (const auto& item : items) out_.object([&] { write(item); });
    });
  }

  void text(const char* key, llvm::StringRef value) {
    out_.attribute(key, json::isUTF8(value) ? value.str() : json::fixUTF8(value));
  }

  void extent(const char* key, const Extent& value) {
    out_.attribute(key, json::Array(llvm::ArrayRef(value).take_front(layout_.range.dimensions)));
  }

  void place(const Place& at) {
    text("file", at.file);
    out_.attribute("line", at.line);
    out_.attribute("column", at.column);
  }

  void memory(std::uint32_t object) {
    text("memory", tables_.objects[object].name);
    const Storage& storage = layout_.storage[object];
    out_.attribute("space", storage.image ? "image" : name_of(space_names, storage.space));
  }

  std::uint64_t element_of(std::uint32_t object) const {
    const Storage& storage = layout_.storage[object];
    return storage.image ? pixel_bytes(storage) : element_bytes(tables_.objects[object]);
  }

  void event(const char* key, const Event& at) {
    out_.attributeObject(key, [&] { visit(at); });
  }

  void visit(const Event& at) {
    const Site* site = at.site == end_site ? nullptr : &tables_.sites[at.site];
    if (site) place(site->place);
    out_.attribute("action", site ? name_of(action_names, site->action) : "end");
    extent("item", layout_.global_id(at.item));
    extent("group", layout_.group_id(at.item.group));
  }

  void finding(const Finding& found) {
    out_.attribute("kind", name_of(kind_names, found.kind));
    out_.attribute("count", found.count);
    visit(found.event);
    if (found.other) event("other", *found.other);
    if (found.object == no_object) {
      if (found.kind == FindingKind::unwritten && found.other)
        text("memory", tables_.sites[found.other->site].variable);
      return;
    }
    memory(found.object);
    const auto element = static_cast<std::int64_t>(element_of(found.object));
    const bool is_part = found.part_length != 0;
    out_.attribute("index", is_part ? found.offset : llvm::divideFloorSigned(found.offset, element));
    out_.attribute("length", is_part ? found.part_length : layout_.storage[found.object].size / element);
    out_.attribute("part", is_part);
  }

  void span(const char* key, const Span& bytes) {
    if (bytes.begin >= bytes.end) return;
    out_.attributeObject(key, [&] {
      out_.attribute("begin", bytes.begin);
      out_.attribute("end", bytes.end);
    });
  }

  void reaches() {
    std::vector<std::uint32_t> arguments;
    for (std::uint32_t object = 0; object < tables_.objects.size(); ++object)
      if (tables_.objects[object].argument && tables_.objects[object].space != AddressSpace::private_memory)
        arguments.push_back(object);
    list("reaches", arguments, [&](std::uint32_t object) {
      const Storage& storage = layout_.storage[object];
      text("argument", tables_.objects[object].name);
      out_.attribute("bytes", storage.size);
      span("read", outcome_.reaches[storage.same_as].read);
      span("written", outcome_.reaches[storage.same_as].written);
      if (!outcome_.footprint || storage.same_as != object) return;
      out_.attribute("bytes_read", outcome_.footprint->bytes(object, false));
      out_.attribute("bytes_written", outcome_.footprint->bytes(object, true));
    });
  }

  void access(const Site& site, const AccessCounts& counted) {
    place(site.place);
    out_.attribute("action", name_of(action_names, site.action));
    memory(counted.object);
    out_.attribute("width", counted.width);
    out_.attribute("requests", counted.requests);
    out_.attribute("bytes", counted.bytes);
    out_.attribute("transactions", counted.transactions);
    out_.attribute("fewest", counted.fewest);
    out_.attribute("lines", counted.lines);
    out_.attribute("missed", counted.missed);
    out_.attribute("collisions", counted.collisions);
    out_.attribute("ordered", counted.ordered);
    std::uint64_t regular = 0;
    std::pair<std::uint64_t, std::int64_t> commonest{};
    for (const auto& [stride, count] : counted.strides) {
      if (stride == 0) continue;
      regular += count;
      commonest = std::max(commonest, {count, stride});
    }
    const auto irregular = counted.strides.find(0);
    out_.attribute("stride",
                   irregular == counted.strides.end() || regular > irregular->second ? commonest.second : 0);
  }

  void block(const Point& point, const BlockCounts& counted) {
    for (const Work& work : point.work) {
      out_.object([&] {
        place(work.place);
        out_.attribute("instructions", work.instructions * counted.runs);
        out_.attribute("lane_instructions", work.instructions * counted.lanes);
        out_.attribute("double_instructions", work.double_instructions * counted.runs);
        out_.attribute("division_instructions", work.division_instructions * counted.runs);
        out_.attribute("flops", work.flops * counted.lanes);
        out_.attribute("double_flops", work.double_flops * counted.lanes);
      });
    }
    if (point.kind == Point::Kind::barrier) {
      out_.object([&] {
        place(tables_.sites[point.site].place);
        out_.attribute("barriers", counted.runs);
      });
    }
    if (counted.splits == 0) return;
    out_.object([&] {
      place(point.branch);
      out_.attribute("branches", counted.runs);
      out_.attribute("splits", counted.splits);
      // How a built-in branches is no fault of its caller's.
      out_.attribute("idled", point.branch.function.empty() ? 0 : counted.idled);
    });
  }

  void counts(const GpuCounts& counted) {
    out_.attribute("warps", counted.warps);
    out_.attribute("busiest_atomic", std::ranges::max(counted.atomics));
    out_.attribute("local_bytes", layout_.local_bytes);
    out_.attribute("private_bytes", layout_.private_bytes);
    out_.attributeArray("accesses", [&] {
      for (std::size_t site = 0; site < counted.accesses.size(); ++site)
        if (counted.accesses[site].bytes > 0)
          out_.object([&] { access(tables_.sites[site], counted.accesses[site]); });
    });
    out_.attributeArray("work", [&] {
      for (std::size_t point = 0; point < counted.blocks.size(); ++point)
        if (counted.blocks[point].runs > 0) block(tables_.points[point], counted.blocks[point]);
    });
  }

  void step(const TraceStep& each) {
    const auto value = [&](const TraceValue& seen) {
      text("name", seen.name);
      text("text", seen.text);
      out_.attribute("written", seen.is_written);
      out_.attribute("space", name_of(space_names, seen.space));
    };
    place(each.place);
    text("function", each.place.function);
    list("values", each.values, value);
    if (!each.is_barrier) return;
    out_.attribute("barrier", true);
    list("local", each.local, value);
  }

  const Layout& layout_;
  const Tables& tables_;
  const Outcome& outcome_;
  json::OStream out_;
};

bool read_shape(const json::Object& object, GpuShape& shape) {
  const auto read = [&](const char* key, unsigned& field, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t value = object.getInteger(key).value_or(field);
    field = value;
    return std::has_single_bit(value) && value >= least && value <= most;
  };
  return read("warp", shape.warp, 4, max_warp) && read("sector_bytes", shape.sector_bytes, 16, 1024) &&
         read("line_bytes", shape.line_bytes, shape.sector_bytes, 1024) &&
         read("banks", shape.banks, 4, max_warp);
}

}  // namespace

std::optional<Request> parse_request(std::string_view text) {
  const auto parsed = llvm::expectedToOptional(json::parse(text));
  const json::Object* object = parsed ? parsed->getAsObject() : nullptr;
  if (!object) return std::nullopt;
  const auto* use = std::ranges::find(use_names, object->getString("use").value_or("check"));
  if (use == use_names.end()) return std::nullopt;
  Request request{.use = static_cast<Use>(use - use_names.begin()),
                  .seconds = object->getNumber("seconds").value_or(0),
                  .undo = object->getBoolean("undo").value_or(false)};
  request.max_steps = object->getInteger("max_steps").value_or(request.max_steps);
  if (const json::Object* gpu = object->getObject("gpu"); gpu && !read_shape(*gpu, request.gpu))
    return std::nullopt;
  if (const json::Array* item = object->getArray("item")) {
    if (item->size() > request.item.size()) return std::nullopt;
    for (std::size_t d = 0; d < item->size(); ++d) request.item[d] = (*item)[d].getAsUINT64().value_or(-1);
  }
  if (const json::Object* byte = object->getObject("writer_of")) {
    request.writer_of = {static_cast<std::uint64_t>(byte->getInteger("argument").value_or(0)),
                         static_cast<std::uint64_t>(byte->getInteger("offset").value_or(0)),
                         static_cast<std::uint64_t>(byte->getInteger("size").value_or(1))};
  }
  return request;
}

std::string write_answer(const Layout& layout, const Outcome& outcome) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  Writer(layout, outcome, stream).write();
  return text;
}

}  // namespace kl::cpu::watch
