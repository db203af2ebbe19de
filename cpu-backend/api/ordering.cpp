#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/submission.h"

namespace kl::cpu {
namespace {

void enqueue_marker_with_wait_list(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                   cl_event* event) {
  Submission(queue, wait_count, wait_list, event).submit(CL_COMMAND_MARKER, Submission::Role::marker);
}

void enqueue_barrier_with_wait_list(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                    cl_event* event) {
  Submission(queue, wait_count, wait_list, event).submit(CL_COMMAND_BARRIER, Submission::Role::barrier);
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  Queue::from(queue);
  require(event, CL_INVALID_VALUE, "event is null");
  enqueue_marker_with_wait_list(queue, 0, nullptr, event);
}

void enqueue_barrier(cl_command_queue queue) {
  enqueue_barrier_with_wait_list(queue, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* events) {
  Queue::from(queue);
  for (cl_event id : required_list(count, events)) Event::from(id);
  enqueue_barrier_with_wait_list(queue, count, events, nullptr);
}

/// Every device shares the host's memory, so a migration only takes its place in the queue.
void enqueue_migrate(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                     cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) {
  const Submission submission(queue, wait_count, wait_list, event);
  for (cl_mem id : required_list(count, objects)) submission.memory(id);
  check_migration_flags(flags);
  submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS);
}

}  // namespace

void add_ordering_entries(cl_icd_dispatch& table) {
  table.clEnqueueMarkerWithWaitList = entry<enqueue_marker_with_wait_list>;
  table.clEnqueueBarrierWithWaitList = entry<enqueue_barrier_with_wait_list>;
  table.clEnqueueMarker = entry<enqueue_marker>;
  table.clEnqueueBarrier = entry<enqueue_barrier>;
  table.clEnqueueWaitForEvents = entry<enqueue_wait_for_events>;
  table.clEnqueueMigrateMemObjects = entry<enqueue_migrate>;
}

}  // namespace kl::cpu
