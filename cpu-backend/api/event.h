#pragma once

#include "cpu-backend/api/queue.h"
#include "cpu-backend/runtime/command.h"

namespace kl::cpu {

/// A command of a queue, or a user event. By itself it does no work. It gets a handle only if the
/// application asks for one.
class Event : public Command, public Object<Event, cl_event, CL_INVALID_EVENT> {
public:
  Event(Queue& queue, cl_command_type type) : Command(&queue), type(type) {}
  explicit Event(Context& context) : Command(nullptr), type(CL_COMMAND_USER), user_context_(&context) {}

  Queue* queue() const { return static_cast<Queue*>(stream()); }
  Context& context() const { return queue() ? *queue()->context : *user_context_; }

  const cl_command_type type;

private:
  Ref<Context> user_context_;
};

}  // namespace kl::cpu
