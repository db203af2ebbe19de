#include "core/capture/layer/commands.h"

#include <tuple>

#include "core/capture/layer/keeper.h"
#include "core/capture/layer/queues.h"

namespace kl::layer {
namespace {

/// The layer has no thread and makes no call while the process exits, so this is when it learns of anything.
void catch_up() {
  QueueClock::collect_all();
  finish_deferred_captures();
}

Meter& transfer_meter(Queue& queue, Activity activity) {
  std::atomic<Meter*>& place = queue.transfers[static_cast<std::size_t>(activity)];
  if (place != nullptr) return *place;
  struct Meters {
    std::mutex mutex;
    std::map<std::pair<cl_device_id, Activity>, Meter> all;
  };
  auto& meters = per_process<Meters>();
  const journal::Subject subject{.activity = activity, .device = name_of(queue.device)};
  const std::lock_guard lock(meters.mutex);
  place = &meters.all.try_emplace({queue.device, activity}, subject).first->second;
  return *place;
}

// How many bytes a command moves, from its arguments after the queue.
template <std::size_t Size>
struct Bytes {
  static std::uint64_t of(const auto& arguments) { return std::get<Size>(arguments); }
};

template <std::size_t Region>
struct Box {
  static std::uint64_t of(const auto& arguments) {
    const size_t* region = std::get<Region>(arguments);
    return region != nullptr ? region[0] * region[1] * region[2] : 0;
  }
};

template <std::size_t Image, std::size_t Region>
struct Pixels {
  static std::uint64_t of(const auto& arguments) {
    return Box<Region>::of(arguments) *
           info<size_t>(next.clGetImageInfo, std::get<Image>(arguments), CL_IMAGE_ELEMENT_SIZE);
  }
};

struct Unknown {
  static std::uint64_t of(const auto& /*arguments*/) { return 0; }
};

template <auto Entry, Activity Kind, class Size, class Result, class... Arguments>
Result transfer(cl_command_queue handle, Arguments... given) {
  if (handle == nullptr) return (next.*Entry)(handle, given...);
  std::tuple arguments(given...);
  Queue& queue = queue_state(handle);
  const std::uint64_t bytes = Size::of(arguments);
  Result result{};
  queue.clock.measure(
      transfer_meter(queue, Kind).stratum(bytes), bytes, std::get<cl_event*>(arguments),
      [&](cl_event* event) {
        std::get<cl_event*>(arguments) = event;
        result =
            std::apply([&](Arguments... changed) { return (next.*Entry)(handle, changed...); }, arguments);
        return std::is_pointer_v<Result> ? result != Result{} : result == Result{};
      });
  catch_up();
  return result;
}

/// The table as it was before intercept_commands.
cl_icd_dispatch earlier;

template <auto Entry, class... Arguments>
cl_int then_catch_up(Arguments... arguments) {
  const cl_int code = (earlier.*Entry)(arguments...);
  catch_up();
  return code;
}

}  // namespace

void intercept_commands(cl_icd_dispatch& table) {
  earlier = table;
#define KL_TRANSFER(name, activity, ...) \
  table.name = transfer<&cl_icd_dispatch::name, Activity::activity, __VA_ARGS__>
  KL_TRANSFER(clEnqueueWriteBuffer, upload, Bytes<3>);
  KL_TRANSFER(clEnqueueWriteBufferRect, upload, Box<4>);
  KL_TRANSFER(clEnqueueWriteImage, upload, Pixels<0, 3>);
  KL_TRANSFER(clEnqueueReadBuffer, download, Bytes<3>);
  KL_TRANSFER(clEnqueueReadBufferRect, download, Box<4>);
  KL_TRANSFER(clEnqueueReadImage, download, Pixels<0, 3>);
  KL_TRANSFER(clEnqueueCopyBuffer, copy, Bytes<4>);
  KL_TRANSFER(clEnqueueCopyBufferRect, copy, Box<4>);
  KL_TRANSFER(clEnqueueCopyImage, copy, Pixels<0, 4>);
  KL_TRANSFER(clEnqueueCopyImageToBuffer, copy, Pixels<0, 3>);
  KL_TRANSFER(clEnqueueCopyBufferToImage, copy, Pixels<1, 4>);
  KL_TRANSFER(clEnqueueFillBuffer, copy, Bytes<4>);
  KL_TRANSFER(clEnqueueFillImage, copy, Pixels<0, 3>);
  KL_TRANSFER(clEnqueueMigrateMemObjects, copy, Unknown);
  KL_TRANSFER(clEnqueueSVMMemcpy, copy, Bytes<3>);
  KL_TRANSFER(clEnqueueSVMMemFill, copy, Bytes<3>);
  KL_TRANSFER(clEnqueueSVMMigrateMem, copy, Unknown);
  KL_TRANSFER(clEnqueueMapBuffer, map, Bytes<4>);
  KL_TRANSFER(clEnqueueMapImage, map, Pixels<0, 4>);
  KL_TRANSFER(clEnqueueUnmapMemObject, map, Unknown);
  KL_TRANSFER(clEnqueueSVMMap, map, Bytes<3>);
  KL_TRANSFER(clEnqueueSVMUnmap, map, Unknown);
#undef KL_TRANSFER
  table.clFinish = then_catch_up<&cl_icd_dispatch::clFinish>;
  table.clWaitForEvents = then_catch_up<&cl_icd_dispatch::clWaitForEvents>;
  table.clGetEventInfo = then_catch_up<&cl_icd_dispatch::clGetEventInfo>;
  table.clReleaseCommandQueue = then_catch_up<&cl_icd_dispatch::clReleaseCommandQueue>;
  table.clReleaseContext = then_catch_up<&cl_icd_dispatch::clReleaseContext>;
}

}  // namespace kl::layer
