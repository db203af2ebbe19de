#include "core/capture/layer/snapshot.h"

#include <algorithm>
#include <cstring>

#include "core/support/units.h"

namespace kl::layer {
namespace {

using Kind = RecordedArgument::Kind;

template <class Value>
Value memory_info(cl_mem object, cl_mem_info name) {
  return info<Value>(next.clGetMemObjectInfo, object, name);
}

RecordedArgument describe_sampler(cl_sampler sampler) {
  return {
      .kind = Kind::sampler,
      .normalized = info<cl_bool>(next.clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
      .addressing = info<cl_addressing_mode>(next.clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
      .filter = info<cl_filter_mode>(next.clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE)};
}

void* as_handle(const Argument& argument) {
  void* handle = nullptr;
  if (argument.kind == Argument::Kind::bytes && argument.size == sizeof handle)
    std::memcpy(&handle, argument.bytes.data(), sizeof handle);
  return handle;
}

}  // namespace

Snapshot::Snapshot(const Launch& launch, const Arguments& arguments, std::uint64_t max_bytes)
    : queue_(launch.queue),
      context_(info<cl_context>(next.clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT)),
      max_bytes_(max_bytes),
      allocations_(shared_allocations(context_)),
      launch_{.global = launch.extents(launch.global),
              .local = launch.extents(launch.local),
              .offset = launch.extents(launch.offset)} {
  launch_.args.resize(info<cl_uint>(next.clGetKernelInfo, launch.kernel, CL_KERNEL_NUM_ARGS));
  std::map<std::size_t, cl_mem> buffers;
  for (std::size_t i = 0; i < launch_.args.size(); ++i) {
    const std::string subject = "argument " + std::to_string(i);
    if (i >= arguments.list.size() || arguments.list[i].kind == Argument::Kind::missing)
      throw Error(
          subject +
          " was set through an extension, such as Intel's unified shared memory, which no layer sees");
    const Argument& given = arguments.list[i];
    RecordedArgument& argument = launch_.args[i];
    void* handle = as_handle(given);
    const ObjectKind object = kind_of(handle);
    if (given.kind == Argument::Kind::shared_pointer && given.pointer != nullptr) {
      const auto address = reinterpret_cast<std::uintptr_t>(given.pointer);
      const Allocation* allocation = allocation_at(address);
      if (allocation == nullptr)
        throw Error(subject + " points to memory that is not from clSVMAlloc, so its size is unknown");
      argument = {
          .kind = Kind::memory, .number = add_shared(*allocation), .offset = address - allocation->start};
    } else if (given.kind != Argument::Kind::bytes) {
      argument = {.kind = Kind::local, .number = given.size};
    } else if (object == ObjectKind::none) {
      argument = {.kind = Kind::value, .bytes = given.bytes};
    } else if (object == ObjectKind::sampler) {
      argument = describe_sampler(static_cast<cl_sampler>(handle));
    } else if (const auto type = memory_info<cl_mem_object_type>(static_cast<cl_mem>(handle), CL_MEM_TYPE);
               type == CL_MEM_OBJECT_BUFFER) {
      buffers[i] = static_cast<cl_mem>(handle);
    } else if (type == CL_MEM_OBJECT_PIPE) {
      throw Error(subject + " is a pipe, which the host cannot read");
    } else {
      argument = {.kind = Kind::memory, .number = add_image(static_cast<cl_mem>(handle))};
    }
  }
  add_buffers(buffers);
  for (const void* pointer : arguments.shared_pointers) {
    if (const Allocation* allocation = allocation_at(reinterpret_cast<std::uintptr_t>(pointer)))
      add_shared(*allocation);
  }
}

/// Arguments that overlap within one parent become one memory. The rest of the parent is left out.
void Snapshot::add_buffers(const std::map<std::size_t, cl_mem>& by_argument) {
  struct Use {
    cl_mem parent;
    std::uint64_t start;
    std::size_t argument;
    cl_mem object;
  };
  std::vector<Use> uses;
  for (const auto& [argument, object] : by_argument) {
    cl_mem parent = memory_info<cl_mem>(object, CL_MEM_ASSOCIATED_MEMOBJECT);
    uses.push_back(
        {parent != nullptr ? parent : object, memory_info<size_t>(object, CL_MEM_OFFSET), argument, object});
  }
  std::ranges::sort(uses, {}, [](const Use& use) { return std::pair(use.parent, use.start); });
  const Use* first = nullptr;
  for (const Use& use : uses) {
    if (first == nullptr || first->parent != use.parent ||
        use.start >= first->start + memories_.back().description.bytes) {
      first = &use;
      memories_.emplace_back();
    }
    Memory& memory = memories_.back();
    const Piece piece{use.object, use.start - first->start, memory_info<size_t>(use.object, CL_MEM_SIZE)};
    if (piece.offset + piece.bytes > memory.description.bytes) {
      memory.description.bytes = piece.offset + piece.bytes;
      memory.pieces.push_back(piece);
    }
    launch_.args[use.argument] = {
        .kind = Kind::memory, .number = memories_.size() - 1, .offset = piece.offset};
  }
}

std::size_t Snapshot::add_image(cl_mem image) {
  for (std::size_t i = 0; i < memories_.size(); ++i) {
    if (!memories_[i].pieces.empty() && memories_[i].pieces[0].object == image) return i;
  }
  const auto extent = [&](cl_image_info name) {
    return std::max<std::uint64_t>(1, info<size_t>(next.clGetImageInfo, image, name));
  };
  const auto type = memory_info<cl_mem_object_type>(image, CL_MEM_TYPE);
  const auto format = info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  const std::vector region{
      extent(CL_IMAGE_WIDTH),
      extent(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT),
      extent(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH)};
  const std::uint64_t bytes = region[0] * region[1] * region[2] * extent(CL_IMAGE_ELEMENT_SIZE);
  memories_.push_back({.description = {.bytes = bytes,
                                       .image_type = type,
                                       .image_order = format.image_channel_order,
                                       .image_channel = format.image_channel_data_type,
                                       .region = region},
                       .pieces = {{image, 0, bytes}}});
  return memories_.size() - 1;
}

const Allocation* Snapshot::allocation_at(std::uintptr_t address) const {
  const auto above = std::ranges::upper_bound(allocations_, address, {}, &Allocation::start);
  if (above == allocations_.begin()) return nullptr;
  const Allocation& below = *std::prev(above);
  return address - below.start < below.bytes ? &below : nullptr;
}

std::size_t Snapshot::add_shared(const Allocation& allocation) {
  const auto known = std::ranges::find(memories_, allocation.start, &Memory::start);
  if (known != memories_.end()) return known - memories_.begin();
  memories_.push_back({.description = {.bytes = allocation.bytes}, .start = allocation.start});
  return memories_.size() - 1;
}

std::vector<const Allocation*> Snapshot::pointed_to() const {
  std::vector<bool> is_target(allocations_.size());
  const auto scan = [&](const void* data, std::size_t size) {
    std::uintptr_t word = 0;
    for (std::size_t at = 0; !allocations_.empty() && at + sizeof word <= size; at += sizeof word) {
      std::memcpy(&word, static_cast<const char*>(data) + at, sizeof word);
      if (const Allocation* allocation = allocation_at(word))
        is_target[allocation - allocations_.data()] = true;
    }
  };
  for (const RecordedArgument& argument : launch_.args) scan(argument.bytes.data(), argument.bytes.size());
  for (const Memory& memory : memories_) {
    for (const std::string& bytes : memory.contents) scan(bytes.data(), memory.start != 0 ? bytes.size() : 0);
  }
  std::vector<const Allocation*> targets;
  for (std::size_t i = 0; i < allocations_.size(); ++i) {
    if (is_target[i]) targets.push_back(&allocations_[i]);
  }
  return targets;
}

bool Snapshot::follow_pointers() {
  const std::size_t known = memories_.size();
  for (const Allocation* allocation : pointed_to()) add_shared(*allocation);
  return memories_.size() > known;
}

bool Snapshot::has_shared_atomics() const {
  return std::ranges::any_of(allocations_, &Allocation::has_atomics);
}

void Snapshot::read_piece(const Memory& memory, const Piece& piece, char* place,
                          std::span<const cl_event> waits) {
  constexpr std::array<size_t, 3> origin{};
  const bool is_image = memory.description.image_type != 0;
  const size_t* region = memory.description.region.data();
  cl_mem source = piece.object;
  HeldMemory staging;
  HeldEvent copied;
  if ((memory_info<cl_mem_flags>(source, CL_MEM_FLAGS) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) !=
      0) {
    cl_int code = CL_SUCCESS;
    staging = HeldMemory(next.clCreateBuffer(context_, CL_MEM_READ_WRITE, piece.bytes, nullptr, &code));
    check(code, "clCreateBuffer");
    check(is_image ? next.clEnqueueCopyImageToBuffer(queue_, source, staging.get(), origin.data(), region, 0,
                                                     waits.size(), waits.data(), copied.place())
                   : next.clEnqueueCopyBuffer(queue_, source, staging.get(), 0, 0, piece.bytes, waits.size(),
                                              waits.data(), copied.place()),
          "copying an argument's memory");
    source = staging.get();
    waits = {copied.place(), 1};
  }
  HeldEvent event;
  check(is_image && source == piece.object
            ? next.clEnqueueReadImage(queue_, source, CL_FALSE, origin.data(), region, 0, 0, place,
                                      waits.size(), waits.data(), event.place())
            : next.clEnqueueReadBuffer(queue_, source, CL_FALSE, 0, piece.bytes, place, waits.size(),
                                       waits.data(), event.place()),
        "reading an argument's memory");
  reads_.push_back(std::move(event));
}

std::vector<cl_event> Snapshot::read(Moment moment, std::span<const cl_event> waits) {
  std::uint64_t total = 0;
  for (const Memory& memory : memories_) total += memory.description.bytes;
  if (total > max_bytes_)
    throw Error("its " + format_bytes(total) + " of data exceed the limit on disk space");
  const std::size_t earlier = reads_.size();
  for (Memory& memory : memories_) {
    std::string& bytes = memory.contents[static_cast<std::size_t>(moment)];
    if (!bytes.empty()) continue;
    bytes.resize(memory.description.bytes);
    for (const Piece& piece : memory.pieces) read_piece(memory, piece, &bytes[piece.offset], waits);
    if (memory.start == 0) continue;
    HeldEvent event;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    check(next.clEnqueueSVMMemcpy(queue_, CL_FALSE, bytes.data(), reinterpret_cast<const void*>(memory.start),
                                  bytes.size(), waits.size(), waits.data(), event.place()),
          "clEnqueueSVMMemcpy");
    reads_.push_back(std::move(event));
  }
  std::vector<cl_event> events;
  for (std::size_t i = earlier; i < reads_.size(); ++i) events.push_back(reads_[i].get());
  return events;
}

bool Snapshot::is_idle() const {
  return std::ranges::all_of(reads_, [](const HeldEvent& event) { return has_ended(event.get()); });
}

bool Snapshot::is_spoilt() const {
  return std::ranges::any_of(reads_, [](const HeldEvent& event) { return status_of(event.get()) < 0; });
}

RecordedLaunch Snapshot::describe(bool finished) const {
  RecordedLaunch launch = launch_;
  launch.finished = finished;
  const bool has_pointers = !pointed_to().empty();
  for (const Memory& memory : memories_) {
    RecordedMemory& described = launch.memories.emplace_back(memory.description);
    described.changed = finished && memory.contents[0] != memory.contents[1];
    described.address = has_pointers ? memory.start : 0;
  }
  return launch;
}

std::string_view Snapshot::contents(std::size_t memory, Moment moment) const {
  return memories_[memory].contents[static_cast<std::size_t>(moment)];
}

}  // namespace kl::layer
