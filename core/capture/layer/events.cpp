#include "core/capture/layer/events.h"

#include <map>

#include "core/capture/layer/queues.h"

namespace kl::layer {
namespace {

struct Events {
  std::atomic<int> unset_user_events = 0;
  std::atomic<bool> has_disguises = false;
  std::mutex mutex;
  std::map<cl_event, cl_event>
      disguises;  ///< Both are held for good. There is one for each deferred capture.
};

thread_local int callbacks_running = 0;

cl_event behind(cl_event event) {
  auto& events = per_process<Events>();
  if (!events.has_disguises) return event;
  const std::lock_guard lock(events.mutex);
  const auto found = events.disguises.find(event);
  return found != events.disguises.end() ? found->second : event;
}

cl_event create_user_event(cl_context context, cl_int* code) {
  cl_event event = next.clCreateUserEvent(context, code);
  if (event != nullptr) ++per_process<Events>().unset_user_events;
  return event;
}

cl_int set_user_event(cl_event event, cl_int status) {
  const cl_int code = next.clSetUserEventStatus(event, status);
  if (code == CL_SUCCESS) --per_process<Events>().unset_user_events;
  return code;
}

struct Callback {
  void (*function)(cl_event, cl_int, void*);
  void* data;
};

void call_back(cl_event event, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  ++callbacks_running;
  callback->function(event, status, callback->data);
  --callbacks_running;
}

cl_int set_callback(cl_event event, cl_int status, void (*function)(cl_event, cl_int, void*), void* data) {
  if (function == nullptr) return next.clSetEventCallback(event, status, function, data);
  auto* callback = new Callback{function, data};
  const cl_int code = next.clSetEventCallback(event, status, call_back, callback);
  if (code != CL_SUCCESS) delete callback;
  return code;
}

cl_int event_info(cl_event event, cl_event_info name, size_t size, void* value, size_t* needed) {
  return next.clGetEventInfo(name == CL_EVENT_COMMAND_TYPE ? behind(event) : event, name, size, value,
                             needed);
}

cl_int profiling_info(cl_event event, cl_profiling_info name, size_t size, void* value, size_t* needed) {
  cl_command_queue queue = info<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  if (queue != nullptr && queue_state(queue).hides_profiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return next.clGetEventProfilingInfo(behind(event), name, size, value, needed);
}

}  // namespace

bool may_wait() {
  return callbacks_running == 0 && per_process<Events>().unset_user_events <= 0;
}

void disguise(cl_event stand_in, cl_event event) {
  next.clRetainEvent(stand_in);
  next.clRetainEvent(event);
  auto& events = per_process<Events>();
  const std::lock_guard lock(events.mutex);
  events.disguises[stand_in] = event;
  events.has_disguises = true;
}

void intercept_events(cl_icd_dispatch& table) {
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event;
  table.clSetEventCallback = set_callback;
  table.clGetEventInfo = event_info;
  table.clGetEventProfilingInfo = profiling_info;
}

}  // namespace kl::layer
