#include "cpu-backend/watch/run/observer.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <cstring>

#include "cpu-backend/runtime/clock.h"

namespace kl::cpu::watch {
namespace {

/// Turns of loops between two looks at the clock.
constexpr std::int64_t full_tank = 1 << 14;

void copy_value(std::byte* to, const std::byte* from, std::uint64_t size) {
  if (size == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memmove(to, from, size);
  }
}

bool is_written_word(const Mark* marks) {
  return !marks || (marks[0] | marks[1] | marks[2] | marks[3]) == 0;
}

bool is_nan(const std::byte* number, std::uint64_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, number, size);
  const std::uint64_t infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
  return (bits & ~(std::uint64_t{1} << (8 * size - 1))) > infinity;
}

/// The components of a colour that an image keeps, with x as the lowest bit.
unsigned kept_components(const ImageDescriptor& image) {
  switch (image.channel_order) {
    case CL_R:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
      return 0b0001;
    case CL_A:
      return 0b1000;
    case CL_RG:
      return 0b0011;
    case CL_RA:
      return 0b1001;
    case CL_RGB:
      return 0b0111;
    default:
      return 0b1111;
  }
}

}  // namespace

Shared::Shared(const Layout& layout) {
  if (layout.request.use == Use::check) histories = make_histories(layout, AddressSpace::global);
  if (layout.request.use == Use::profile) footprint.emplace(layout);
}

[[gnu::always_inline]] inline Observer::Target Observer::resolve(std::uint32_t number, Address address,
                                                                 std::uint64_t size) {
  const std::size_t object = object_at(address);
  if (object >= reaches.size()) [[unlikely]]
    return resolve_stray(number, address, size);
  const Site& site = sites_[number];
  const Storage& storage = layout_.storage[object];
  const std::uint64_t offset = address - address_of(object);
  const auto first = static_cast<std::int64_t>(offset);
  if (site.action != Action::write) reaches[object].read.add(first, first + size);
  if (site.changes) reaches[object].written.add(first, first + size);
  if (offset > storage.size || size > storage.size - offset) [[unlikely]] {
    refuse(FindingKind::out_of_bounds, number, address);
    return {};
  }
  if ((offset & (site.alignment - 1)) != 0) [[unlikely]] {
    refuse(FindingKind::misaligned, number, address);
    if (site.action == Action::atomic) return {};
  }
  Target target{.object = static_cast<std::uint32_t>(object), .offset = offset};
  if (storage.data) {
    if (site.changes && storage.space == AddressSpace::constant) [[unlikely]] {
      refuse(FindingKind::constant_write, number, address);
      return {};
    }
    target.data = storage.data + offset;
    return target;
  }
  const bool is_local = storage.space == AddressSpace::local;
  const std::uint64_t at = storage.offset + offset + (is_local ? 0 : private_start_);
  target.data = (is_local ? local_ : private_).data() + at;
  if (has_marks_) target.marks = (is_local ? local_marks_ : private_marks_).data() + at;
  return target;
}

/// A pointer that was stored before the launch, as in a table of constants, is a real one.
Observer::Target Observer::resolve_stray(std::uint32_t site, Address address, std::uint64_t size) {
  for (const Storage& storage : layout_.storage) {
    const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(storage.data);
    if (storage.data && offset < storage.size)
      return resolve(site, address_of(storage.same_as) + offset, size);
  }
  refuse(FindingKind::out_of_bounds, site, address);
  return {};
}

void Observer::refuse(FindingKind kind, std::uint32_t site, Address address) {
  Finding finding{kind, event(site)};
  if (const std::size_t object = object_at(address); object < reaches.size()) {
    finding.object = object;
    finding.offset = static_cast<std::int64_t>(address - address_of(object));
  }
  findings.add(finding);
  if (is_traced_ && kind == FindingKind::out_of_bounds) tracer->refuse(address, sites_[site].changes);
}

void Observer::note_writer(std::uint32_t site, const Target& target, std::uint64_t size) {
  if (target.object != asked_object_) return;
  const ArgumentBytes& asked = *layout_.request.writer_of;
  if (target.offset < asked.offset + asked.size && asked.offset < target.offset + size) writer = event(site);
}

/// A NaN that is thrown away does no harm. One that reaches global memory is laid to the first that the
/// work-item made, or else, if local memory could have brought it, to the group's first.
void Observer::check_nan(std::uint32_t number, const Target& target) {
  const Site& site = sites_[number];
  const std::uint64_t size = site.size / site.lanes;
  for (std::uint64_t at = 0; at < site.size; at += size) {
    if (!is_nan(target.data + at, size)) continue;
    const auto own = std::ranges::find(nans_, item_, &Event::item);
    if (own == nans_.end() && layout_.local_bytes == 0) return;
    return findings.add({FindingKind::nan, own != nans_.end() ? *own : nans_.front(), event(number),
                         target.object, static_cast<std::int64_t>(target.offset + at)});
  }
}

void Observer::access_image(std::uint32_t site, const ImageDescriptor& image, bool is_bounded) {
  const auto found = std::ranges::find(layout_.storage, &image, &Storage::image);
  if (found == layout_.storage.end()) return;
  const auto object = static_cast<std::uint32_t>(found - layout_.storage.begin());
  Pixel given{};
  std::memcpy(&given, value, sizeof given);
  if (is_traced_) tracer->access_image(object, sites_[site], given);
  const std::int64_t pixel = pixel_bytes(*found);
  if (gpu) gpu->access_image(site, object, pixel);
  if (!is_bounded) return reaches[object].read.add(0, static_cast<std::int64_t>(found->size));
  std::array<std::int32_t, 3> at{};
  for (unsigned d = 0; d < 3; ++d) at[d] = static_cast<std::int32_t>(given.at[d]);
  // Extents that an image lacks are 1, and its layers come after those that it has.
  const std::int64_t layers = image.array_size;
  const bool is_row =
      layout_.kernel.args[*layout_.tables.objects[object].argument].base_type.starts_with("image1d");
  const std::array<std::int64_t, 3> extent{image.width, is_row ? layers : image.height,
                                           is_row ? 1 : image.depth * layers};
  const std::int64_t offset = ((at[2] * extent[1] + at[1]) * extent[0] + at[0]) * pixel;
  const bool writes = sites_[site].changes;
  (writes ? reaches[object].written : reaches[object].read).add(offset, offset + pixel);
  for (unsigned d = 0; d < 3; ++d) {
    if (at[d] < 0 || at[d] >= extent[d])
      return findings.add({FindingKind::out_of_bounds,
                           event(site),
                           {},
                           object,
                           at[d],
                           static_cast<std::uint64_t>(extent[d])});
  }
  const Target target{.object = object, .offset = static_cast<std::uint64_t>(offset)};
  if (writes) {
    note_writer(site, target, pixel);
    if (races) write_pixel(site, target, image, given);
  } else if (races) {
    races->read(site, object, target.offset, pixel);
  }
}

void Observer::write_pixel(std::uint32_t site, const Target& target, const ImageDescriptor& image,
                           const Pixel& pixel) {
  const unsigned kept = kept_components(image);
  std::size_t hash = 0;
  Mark mark = 0;
  for (unsigned component = 0; component < 4; ++component) {
    if ((kept >> component & 1) == 0) continue;
    hash = llvm::hash_combine(hash, std::bit_cast<std::uint64_t>(pixel.colour[component]));
    if (sites_[site].has_marks) mark = std::max(mark, marks[component]);
  }
  if (mark != 0) unwritten_->use(event(site), mark);
  races->write_pixel(site, target.object, target.offset, static_cast<std::uint32_t>(hash));
}

template <Use use>
struct Observer::Hooks {
  static constexpr bool has_marks = use == Use::check || use == Use::trace;

  static Observer& self(Port* port) { return *static_cast<Observer*>(port); }

  /// Tells the readers of a read that is about to be made.
  [[gnu::always_inline]] static void tell_read(Observer& o, std::uint32_t site, const Target& from,
                                               std::uint64_t size) {
    if constexpr (use == Use::check) {
      if (o.layout_.storage[from.object].is_raced_for) o.races->read(site, from.object, from.offset, size);
    }
    if constexpr (use == Use::profile) o.gpu->access(site, address_of(from.object) + from.offset, size);
    if (use == Use::trace && o.is_traced_)
      o.tracer->access({from.object, from.offset, size, from.data, from.marks}, false);
  }

  /// Makes a write, whose marks are in place. `bytes` is null if the caller's atomic instruction makes it.
  [[gnu::always_inline]] static void store(Observer& o, std::uint32_t site, const Target& to,
                                           const std::byte* bytes, std::uint64_t size) {
    const bool is_raced_for = use == Use::check && o.layout_.storage[to.object].is_raced_for;
    if (is_raced_for) o.races->check_write(site, to.object, to.offset, size, to.data, bytes);
    if (bytes) copy_value(to.data, bytes, size);
    if (is_raced_for) o.races->wrote(site, to.object, to.offset, size);
    if constexpr (use == Use::bounds) o.note_writer(site, to, size);
    if constexpr (use == Use::profile) o.gpu->access(site, address_of(to.object) + to.offset, size);
    if (use == Use::trace && o.is_traced_)
      o.tracer->access({to.object, to.offset, size, to.data, to.marks}, bytes != nullptr);
  }

  static std::byte* stand_in(Observer& o, std::uint64_t size) {
    std::memset(o.stand_in_, 0, size);
    return o.stand_in_;
  }

  static const void* read(Port* port, std::uint32_t number, Address address) noexcept {
    Observer& o = self(port);
    const Site& site = o.sites_[number];
    const Target from = o.resolve(number, address, site.size);
    if (has_marks && site.has_marks && site.size == 4 && site.lanes == 1 && is_written_word(from.marks)) {
      o.marks[0] = 0;
    } else if (has_marks && site.has_marks) {
      const std::uint32_t size = site.size / site.lanes;
      for (unsigned lane = 0; lane < site.lanes; ++lane) {
        o.marks[lane] = from.marks ? o.unwritten_->read({from.marks + lane * size, size}, o.event(number),
                                                        from.object, from.offset + lane * size)
                                   : 0;
      }
    }
    if (!from.data) return stand_in(o, site.size);
    tell_read(o, number, from, site.size);
    return from.data;
  }

  static void write(Port* port, std::uint32_t number, Address address) noexcept {
    Observer& o = self(port);
    const Site& site = o.sites_[number];
    const Target to = o.resolve(number, address, site.size);
    if (!to.data) return;
    if (has_marks && to.marks) {
      const std::uint32_t size = site.size / site.lanes;
      for (unsigned lane = 0; lane < site.lanes; ++lane)
        std::fill_n(to.marks + lane * size, size, site.has_marks ? o.marks[lane] : 0);
    } else if (has_marks && site.has_marks) {
      if (const Mark mark = *std::max_element(o.marks, o.marks + site.lanes))
        o.unwritten_->use(o.event(number), mark);
    }
    store(o, number, to, o.value, site.size);
    if (use == Use::check && !o.nans_.empty() && site.is_real && !to.marks) o.check_nan(number, to);
  }

  static void* atomic(Port* port, std::uint32_t number, Address address) noexcept {
    Observer& o = self(port);
    const Site& site = o.sites_[number];
    const Target at = o.resolve(number, address, site.size);
    if (!at.data) return stand_in(o, site.size);
    if (has_marks && at.marks) {
      const Mark mark =
          site.replaces ? 0
                        : o.unwritten_->read({at.marks, site.size}, o.event(number), at.object, at.offset);
      if (mark != 0) o.unwritten_->use(o.event(number), mark);
      std::fill_n(at.marks, site.size, 0);
    }
    if (site.changes) {
      store(o, number, at, nullptr, site.size);
    } else {
      tell_read(o, number, at, site.size);
    }
    return at.data;
  }

  /// A struct's padding is never written, so a copy to global memory is at fault only if no byte of it is.
  static void copy_marks(Observer& o, std::uint32_t site, const Target& to, const Target& from,
                         std::uint64_t size) {
    if (!from.marks) {
      if (to.marks) std::fill_n(to.marks, size, 0);
      return;
    }
    const std::span source(from.marks, size);
    const Mark worst = o.unwritten_->read(source, o.event(site), from.object, from.offset);
    if (to.marks) {
      std::memmove(to.marks, from.marks, size * sizeof(Mark));
      if (worst != 0) std::replace(to.marks, to.marks + size, never_written, worst);
    } else if (std::ranges::all_of(source, std::identity())) {
      o.unwritten_->use(o.event(site + 1), worst);
    }
  }

  static void copy(Port* port, std::uint32_t site, Address target, Address source,
                   std::uint64_t size) noexcept {
    if (size == 0) return;
    Observer& o = self(port);
    const Target from = o.resolve(site, source, size);
    if (!from.data) return fill(port, site + 1, target, 0, size);
    tell_read(o, site, from, size);
    const Target to = o.resolve(site + 1, target, size);
    if (!to.data) return;
    if constexpr (has_marks) copy_marks(o, site, to, from, size);
    store(o, site + 1, to, from.data, size);
  }

  static void fill(Port* port, std::uint32_t site, Address address, std::uint64_t byte,
                   std::uint64_t size) noexcept {
    if (size == 0) return;
    Observer& o = self(port);
    const Target to = o.resolve(site, address, size);
    if (!to.data) return;
    if (to.marks) std::fill_n(to.marks, size, 0);
    const std::vector bytes(size, static_cast<std::byte>(byte));
    store(o, site, to, bytes.data(), size);
  }

  static void connect(Port& port) {
    port.read = read;
    port.write = write;
    port.atomic = atomic;
    port.copy = copy;
    port.fill = fill;
    port.probe = [](Port* port, std::uint32_t site, Address address) {
      self(port).resolve(site, address, self(port).sites_[site].size);
    };
    port.meet = [](Port* port, std::uint32_t site, std::uint64_t arguments) {
      self(port).meetings->meet(self(port).item_.local, site, arguments);
    };
    port.image = [](Port* port, std::uint32_t site, const ImageDescriptor* image, std::uint64_t is_bounded) {
      self(port).access_image(site, *image, is_bounded != 0);
    };
    port.overrun = [](Port* port, std::uint32_t site, Address address, std::int64_t index,
                      std::uint64_t count) {
      Observer& o = self(port);
      // An access that leaves the whole object is reported as that.
      const auto object = static_cast<std::uint32_t>(object_at(address));
      if (object < o.reaches.size() && address - address_of(object) < o.layout_.storage[object].size)
        o.findings.add({FindingKind::out_of_bounds, o.event(site), {}, object, index, count});
    };
    port.use_marked = [](Port* port, std::uint32_t site, Mark mark) {
      self(port).unwritten_->use(self(port).event(site), mark);
    };
    port.make_nan = [](Port* port, std::uint32_t site) {
      Observer& o = self(port);
      if (std::ranges::find(o.nans_, o.item_, &Event::item) == o.nans_.end())
        o.nans_.push_back(o.event(site));
    };
    port.forget = [](Port* port, std::uint32_t object) {
      Observer& o = self(port);
      const Storage& storage = o.layout_.storage[object];
      std::fill_n(o.private_marks_.data() + o.private_start_ + storage.offset, storage.size, never_written);
    };
    port.line = [](Port* port, std::uint32_t line, std::uint64_t is_repeat) {
      Observer& o = self(port);
      if (o.is_traced_) o.tracer->enter_line(o.layout_.tables.lines[line], is_repeat != 0);
    };
    port.refuel = [](Port* port) -> std::uint64_t {
      Observer& o = self(port);
      o.fuel = full_tank;
      o.is_abandoned |= now_ns() > o.shared_.deadline_ns || (o.tracer && o.tracer->is_cut);
      return o.is_abandoned;
    };
  }
};

Observer::Observer(const Layout& layout, Shared& shared, std::uint32_t slots)
    : Port{},
      reaches(layout.storage.size()),
      layout_(layout),
      sites_(layout.tables.sites.data()),
      shared_(shared),
      has_marks_(layout.request.use == Use::check || layout.request.use == Use::trace),
      local_(layout.local_bytes),
      private_(layout.private_bytes * slots) {
  const Request& request = layout.request;
  constexpr std::array<void (*)(Port&), use_count> connect{
      Hooks<Use::bounds>::connect, Hooks<Use::check>::connect, Hooks<Use::profile>::connect,
      Hooks<Use::trace>::connect};
  connect.at(static_cast<std::size_t>(request.use))(*this);
  if (has_marks_) {
    local_marks_ = Zeros<Mark>(layout.local_bytes);
    private_marks_ = Zeros<Mark>(layout.private_bytes * slots);
    unwritten_.emplace(layout.tables, findings);
  }
  if (request.use == Use::check) races.emplace(layout, shared.histories, findings);
  if (layout.tables.has_meetings) meetings.emplace(layout, findings);
  if (request.use == Use::profile) gpu.emplace(layout, *shared.footprint);
  if (request.use == Use::trace) {
    tracer.emplace(layout);
    traced_ = layout.number_of(request.item);
  }
  for (std::uint32_t object = 0; object < reaches.size(); ++object) {
    const std::optional<unsigned> argument = layout.tables.objects[object].argument;
    if (argument && layout.kernel.args[*argument].kind == ArgKind::value) struct_arguments_.push_back(object);
    if (request.writer_of && argument == request.writer_of->argument)
      asked_object_ = layout.storage[object].same_as;
  }
  fuel = full_tank;
  dimensions = layout.range.dimensions;
  global_size = layout.range.global;
  enqueued_local_size = layout.range.local;
  group_count = layout.group_counts;
  global_offset = layout.range.offset;
}

void Observer::begin_group(std::uint64_t group) {
  item_.group = group;
  group_id = layout_.group_id(group);
  local_size = layout_.local_size(group_id);
  nans_.clear();
  std::memset(local_.data(), 0, layout_.local_bytes);
  if (has_marks_) {
    std::fill_n(local_marks_.data(), layout_.local_bytes, never_written);
    unwritten_->begin_group();
  }
  if (races) races->begin_group(group);
  if (gpu) gpu->begin_group(group);
}

void Observer::begin_item(std::uint32_t local, std::uint32_t slot, bool is_start) {
  item_.local = local;
  private_start_ = slot * layout_.private_bytes;
  is_traced_ = traced_ == item_;
  if (races) races->begin_item(local);
  if (gpu) gpu->begin_item(local);
  if (!is_start || layout_.private_bytes == 0) return;
  std::memset(private_.data() + private_start_, 0, layout_.private_bytes);
  if (has_marks_) std::fill_n(private_marks_.data() + private_start_, layout_.private_bytes, never_written);
  for (const std::uint32_t object : struct_arguments_) {
    const Storage& storage = layout_.storage[object];
    const ArgInfo& arg = layout_.kernel.args[*layout_.tables.objects[object].argument];
    std::memcpy(private_.data() + private_start_ + storage.offset, &layout_.args[arg.offset], arg.size);
    if (has_marks_) std::fill_n(private_marks_.data() + private_start_ + storage.offset, arg.size, 0);
  }
}

void Observer::pass_barrier(const Point& barrier) {
  if (races && !races->pass_barrier(barrier)) is_abandoned = true;
  if (tracer) tracer->pass_barrier(local_.data(), local_marks_.data());
}

}  // namespace kl::cpu::watch
