#include "cpu-backend/api/event.h"

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/dispatch.h"

namespace kl::cpu {
namespace {

static_assert(Command::queued == CL_QUEUED && Command::submitted == CL_SUBMITTED &&
              Command::running == CL_RUNNING && Command::complete == CL_COMPLETE &&
              Command::out_of_resources == CL_OUT_OF_RESOURCES &&
              Command::prerequisite_failed == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

cl_event create_user_event(cl_context context) {
  return makeIntrusiveRefCnt<Event>(Context::from(context))->publish();
}

void set_user_event_status(cl_event id, cl_int status) {
  // One of its callbacks may release it.
  const Ref event(&Event::from(id));
  require(!event->queue(), CL_INVALID_EVENT, "the event is not a user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status is neither CL_COMPLETE nor negative");
  require(event->conclude(status), CL_INVALID_OPERATION, "the status has been set before");
}

void wait_for_events(cl_uint count, const cl_event* ids) {
  boost::container::small_vector<Ref<Event>, 8> events;
  for (cl_event id : required_list(count, ids)) {
    events.emplace_back(&Event::from(id));
    events.front()->context().require_same(events.back()->context());
  }
  // This thread serves the first event's queue; the others should not wait their turn.
  for (const auto& event : events) {
    if (event->queue() != events.front()->queue()) event->flush();
  }
  for (const auto& event : events) event->wait();
  for (const auto& event : events) {
    require(event->status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event failed");
  }
}

void set_event_callback(cl_event id, cl_int status, void (*callback)(cl_event, cl_int, void*),
                        void* user_data) {
  const Ref event(&Event::from(id));
  require(callback, CL_INVALID_VALUE, "the callback is null");
  require(status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE, CL_INVALID_VALUE,
          "callbacks are for CL_SUBMITTED, CL_RUNNING and CL_COMPLETE");
  event->when(status, [=](int reached) { callback(id, reached, user_data); });
  // Programs that wait for a callback often forget to flush.
  event->flush();
}

void get_event_info(cl_event id, cl_event_info name, size_t capacity, void* value, size_t* size) {
  const Event& event = Event::from(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer.value<cl_command_queue>(event.queue() ? event.queue()->id() : nullptr);
    case CL_EVENT_CONTEXT:
      return answer.value<cl_context>(event.context().id());
    case CL_EVENT_COMMAND_TYPE:
      return answer.value<cl_command_type>(event.type);
    case CL_EVENT_REFERENCE_COUNT:
      return answer.value<cl_uint>(event.reference_count());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      // So do programs that poll.
      event.flush();
      return answer.value<cl_int>(event.status());
    default:
      unknown_query();
  }
}

cl_ulong time_of(const Command::Times& times, cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return times.queued;
    // The thread that takes a command from its queue also runs it.
    case CL_PROFILING_COMMAND_SUBMIT:
    case CL_PROFILING_COMMAND_START:
      return times.started;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return times.ended;
    default:
      unknown_query();
  }
}

void get_profiling_info(cl_event id, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  const Event& event = Event::from(id);
  require(event.queue() && (event.queue()->flags & CL_QUEUE_PROFILING_ENABLE) != 0,
          CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
  event.flush();
  require(event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not complete");
  Answer{capacity, value, size}.value<cl_ulong>(time_of(event.times(), name));
}

}  // namespace

void add_event_entries(cl_icd_dispatch& table) {
  table.clCreateUserEvent = entry<create_user_event>;
  table.clSetUserEventStatus = entry<set_user_event_status>;
  table.clRetainEvent = entry<Event::retain>;
  table.clReleaseEvent = entry<Event::release>;
  table.clWaitForEvents = entry<wait_for_events>;
  table.clSetEventCallback = entry<set_event_callback>;
  table.clGetEventInfo = entry<get_event_info>;
  table.clGetEventProfilingInfo = entry<get_profiling_info>;
}

}  // namespace kl::cpu
