#include "cpu-backend/api/submission.h"

#include "cpu-backend/api/memory.h"

namespace kl::cpu {
namespace {

/// Its work owns the objects that it uses.
class HostCommand final : public Event {
public:
  HostCommand(Queue& queue, cl_command_type type, std::function<void(ThreadTeam&)> work)
      : Event(queue, type), work_(std::move(work)) {}

private:
  void execute() override { work_(queue()->device->team); }
  void drop_resources() override { work_ = nullptr; }

  std::function<void(ThreadTeam&)> work_;
};

const Memory* root_of(const Memory* memory) {
  return memory->parent ? root_of(&*memory->parent) : memory;
}

}  // namespace

Submission::Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list, cl_event* event)
    : queue_(Queue::from(queue)),
      wait_list_(optional_list(wait_count, wait_list, CL_INVALID_EVENT_WAIT_LIST)),
      event_(event) {
  for (cl_event id : wait_list_) {
    const Event* prerequisite = Event::find(id);
    require(prerequisite, CL_INVALID_EVENT_WAIT_LIST, "the wait list holds an invalid event");
    queue_.context->require_same(prerequisite->context());
  }
}

Memory& Submission::memory(cl_mem id) const {
  Memory& memory = Memory::from(id);
  queue_.context->require_same(*memory.context);
  return memory;
}

Memory& Submission::buffer(cl_mem id) const {
  Memory& buffer = memory(id);
  require(!buffer.image, CL_INVALID_MEM_OBJECT, "an image is given where a buffer is needed");
  return buffer;
}

Memory& Submission::image(cl_mem id) const {
  Memory& image = memory(id);
  require(image.image.has_value(), CL_INVALID_MEM_OBJECT, "a buffer is given where an image is needed");
  return image;
}

void Submission::submit(const Ref<Event>& command, bool blocking, Role role) const {
  Command::Order& order = command->order;
  order.after_earlier = queue_.in_order() || (role != Role::work && wait_list_.empty());
  order.before_later = queue_.in_order() || role == Role::barrier;
  for (cl_event id : wait_list_) order.prerequisites.emplace_back(&Event::from(id));
  // Without an event, nobody can ask for its times.
  command->is_timed = event_ != nullptr && (queue_.flags & CL_QUEUE_PROFILING_ENABLE) != 0;
  queue_.submit(*command);
  if (blocking) {
    command->wait();
    require(command->status() == CL_COMPLETE, command->status(),
            "the command, or one that it waited for, failed");
  } else if (queue_.device->parent) {
    // Sub-devices exist to run side by side, which they would not if each waited for the host's turn.
    queue_.flush();
  }
  if (event_) *event_ = command->publish();
}

void Submission::submit_copy(cl_command_type type, bool blocking, const Place& to, const Place& from,
                             const BoxSize& size, bool may_overlap) const {
  bool overlaps = false;
  if (to.owner && from.owner) {
    overlaps = root_of(to.owner) == root_of(from.owner) && boxes_overlap(to.box, from.box, size);
    require(may_overlap || !overlaps, CL_MEM_COPY_OVERLAP, "source and destination overlap");
  } else {
    (to.owner ? to.owner : from.owner)->require_host_access(!to.owner, !from.owner);
  }
  auto work = [=, owners = std::array{Ref(to.owner), Ref(from.owner)}](ThreadTeam& team) {
    if (overlaps) {
      copy_box_in_order(to.box, from.box, size);
    } else {
      copy_box(team, to.box, from.box, size);
    }
  };
  submit_work(type, std::move(work), blocking);
}

void Submission::submit_fill(cl_command_type type, const Place& to, const BoxSize& size,
                             std::vector<std::byte> pattern) const {
  auto work = [=, owner = Ref(to.owner), pattern = std::move(pattern)](ThreadTeam& team) {
    fill_box(team, to.box, size, pattern);
  };
  submit_work(type, std::move(work));
}

void Submission::submit_work(cl_command_type type, std::function<void(ThreadTeam&)> work,
                             bool blocking) const {
  submit(new HostCommand(queue_, type, std::move(work)), blocking);
}

void Submission::submit(cl_command_type type, Role role) const {
  submit(makeIntrusiveRefCnt<Event>(queue_, type), false, role);
}

}  // namespace kl::cpu
