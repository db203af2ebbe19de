#pragma once

#include <span>
#include <vector>

#include "cpu-backend/api/event.h"
#include "cpu-backend/runtime/transfer.h"

namespace kl::cpu {

class Memory;

/// The arguments that every `clEnqueue*` call has, validated, and the last step of each.
class Submission {
public:
  /// What a command waits for and holds up, besides its wait list, in an out-of-order queue.
  enum class Role { work, marker, barrier };

  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list, cl_event* event);

  Queue& queue() const { return queue_; }

  // A memory object of the queue's context.
  Memory& memory(cl_mem id) const;
  Memory& buffer(cl_mem id) const;
  Memory& image(cl_mem id) const;

  void submit(const Ref<Event>& command, bool blocking = false, Role role = Role::work) const;

  /// One end of a copy: a box, and the object that it lies in unless it is the application's memory.
  struct Place {
    Box box;
    Memory* owner = nullptr;
  };

  /// Submits a copy. Fails if it is between objects, and its ends overlap without leave.
  void submit_copy(cl_command_type type, bool blocking, const Place& to, const Place& from,
                   const BoxSize& size, bool may_overlap = false) const;

  void submit_fill(cl_command_type type, const Place& to, const BoxSize& size,
                   std::vector<std::byte> pattern) const;

  /// `work` must own what it uses.
  void submit_work(cl_command_type type, std::function<void(ThreadTeam&)> work, bool blocking = false) const;

  /// Submits a command with nothing to do.
  void submit(cl_command_type type, Role role = Role::work) const;

private:
  Queue& queue_;
  std::span<const cl_event> wait_list_;
  cl_event* event_;
};

}  // namespace kl::cpu
