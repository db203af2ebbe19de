#include "tests/cpu-backend/generator/oracle/oracle.h"

#include <algorithm>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"
#include "tests/cpu-backend/generator/oracle/parser.h"

namespace kl::test::oracle {
namespace {

using Triple = WorkItem::Triple;

/// Ends the endless loops that shrinking makes. It is some ten times what the longest generated kernels need.
constexpr std::uint64_t most_steps = 100'000'000;

Triple padded(const std::vector<std::size_t>& sizes, std::size_t rest) {
  Triple triple{rest, rest, rest};
  std::ranges::copy(sizes, triple.begin());
  return triple;
}

std::vector<Triple> points_in(const Triple& box, Order order) {
  std::vector<Triple> points;
  for (std::size_t z = 0; z < box[2]; ++z)
    for (std::size_t y = 0; y < box[1]; ++y)
      for (std::size_t x = 0; x < box[0]; ++x) points.push_back({x, y, z});
  if (order == Order::backwards) std::ranges::reverse(points);
  return points;
}

bool run_to_barrier(WorkItem& item) {
  try {
    return item.run();
  } catch (const InvalidKernel& error) {
    const int line = item.machine->instructions[item.next - 1].line;
    throw InvalidKernel("line " + std::to_string(line) + ": " + error.what());
  }
}

void run_group(std::vector<WorkItem>& items) {
  const WorkItem& first = items.front();
  for (bool waiting = true; waiting;) {
    for (WorkItem& item : items) {
      const bool stopped = run_to_barrier(item);
      if (&item == &first) waiting = stopped;
      const bool together = item.next == first.next && item.return_addresses == first.return_addresses;
      if (stopped != waiting || (waiting && !together))
        throw InvalidKernel("the work-items of a group do not meet at one barrier");
    }
  }
}

Word argument_value(const LaunchArgument& argument, Machine& machine, Buffers& buffers) {
  if (argument.kind == LaunchArgument::buffer)
    return machine.adopt(std::as_writable_bytes(std::span(buffers[argument.value])));
  if (argument.kind == LaunchArgument::local_memory)
    return machine.allocate(Object::local_memory, argument.value);
  return argument.value;
}

void run_launch(Machine& machine, const UserFunction& kernel, const Launch& launch, Buffers& buffers,
                Order order) {
  const std::byte unwritten = order == Order::forwards ? std::byte{0xA5} : std::byte{0x3C};
  // Where the driver may choose the local size, the result must not depend on it.
  WorkItem start{.machine = &machine,
                 .global_size = padded(launch.range.global, 1),
                 .local_size = padded(launch.range.local, 1),
                 .offset = padded(launch.range.offset, 0),
                 .frame = std::vector(machine.frame_size, unwritten),
                 .next = machine.labels[kernel.entry]};
  require(launch.arguments.size() == kernel.parameters.size(), "a launch has the wrong number of arguments");
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const Expression& parameter = kernel.parameters[i];
    store(start.access(parameter.address(start), parameter.type->size, 1), parameter.type->scalar,
          argument_value(launch.arguments[i], machine, buffers));
  }

  Triple group_counts;
  for (std::size_t d = 0; d < group_counts.size(); ++d)
    group_counts[d] = start.global_size[d] / start.local_size[d];
  const std::vector<Triple> local_ids = points_in(start.local_size, order);
  std::vector<WorkItem> items(local_ids.size());
  machine.steps_left = most_steps;
  for (const Triple& group_id : points_in(group_counts, order)) {
    machine.fill_local_memory(unwritten);
    start.group_id = group_id;
    for (std::size_t i = 0; i < items.size(); ++i) {
      start.local_id = local_ids[i];
      items[i] = start;
    }
    run_group(items);
  }
}

}  // namespace

std::vector<Buffers> interpret(const Case& test, Order order) {
  Machine machine;
  const UserFunction kernel = Parser(test.source, machine).parse_program();
  Buffers buffers = initial_buffers(test);
  std::vector<Buffers> results;
  for (const Launch& launch : test.launches) {
    run_launch(machine, kernel, launch, buffers, order);
    results.push_back(buffers);
  }
  return results;
}

}  // namespace kl::test::oracle
