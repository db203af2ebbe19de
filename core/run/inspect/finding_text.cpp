#include "core/run/inspect/finding_text.h"

#include <fmt/format.h>

#include "core/support/units.h"

namespace kl {
namespace {

/// With the file's name only where it is not the finding's own.
std::string line_of(const Finding& finding, const Visit& visit) {
  const bool is_elsewhere = visit.location.file != finding.visit.location.file;
  return fmt::format("line {}{}", visit.location.line, is_elsewhere ? " of " + visit.location.file : "");
}

std::string memory_of(const Finding& finding) {
  return finding.memory.empty() ? fmt::format("an unnamed {} array", to_string(finding.space))
                                : finding.memory;
}

std::string element_of(const Finding& finding) {
  if (finding.memory.empty() || finding.length == 1) return memory_of(finding);
  return fmt::format("{}[{}]", finding.memory, finding.index);
}

const char* verb_of(const Visit& visit) {
  if (visit.operation == Operation::atomic) return "makes an atomic access to";
  return visit.operation == Operation::read ? "reads" : "writes";
}

const char* use_of(const Visit& visit) {
  switch (visit.operation) {
    case Operation::branch:
      return "branches on";
    case Operation::address:
      return "computes an address from";
    case Operation::atomic:
      return "makes an atomic update with";
    default:
      return "stores in global memory";
  }
}

std::string describe_bounds(const Finding& finding) {
  const std::string access =
      fmt::format("Out of bounds: work-item {} {}", describe(finding.visit.item), verb_of(finding.visit));
  if (finding.space == Space::none) return access + " memory through a null or stray pointer";
  if (finding.space == Space::image)
    return fmt::format("{} the image {} at coordinate {}, on a side of {} pixels", access, finding.memory,
                       finding.index, finding.length);
  if (finding.in_part)
    return fmt::format("{} index {} of an array of {} inside {}", access, finding.index, finding.length,
                       memory_of(finding));
  const std::string element =
      finding.memory.empty() ? memory_of(finding) : fmt::format("{}[{}]", finding.memory, finding.index);
  const bool straddles = finding.index >= 0 && static_cast<std::uint64_t>(finding.index) < finding.length;
  return fmt::format("{} {}{}, but {} has {} of {} memory", access, straddles ? "several elements from " : "",
                     element, finding.memory.empty() ? "it" : finding.memory,
                     finding.length == 1 ? "1 element" : format_count(finding.length) + " elements",
                     to_string(finding.space));
}

std::string describe_race(const Finding& finding, const Visit& other) {
  const bool in_one_group = finding.visit.group == other.group;
  return fmt::format(
      "Data race on {}: work-item {} {} it at {}, and work-item {} {} it at {}, {}", element_of(finding),
      describe(finding.visit.item), verb_of(finding.visit), line_of(finding, finding.visit),
      describe(other.item), verb_of(other), line_of(finding, other),
      in_one_group ? fmt::format("with no barrier for {} memory between them", to_string(finding.space))
                   : "from another work-group");
}

std::string describe_unwritten(const Finding& finding) {
  const std::string item = describe(finding.visit.item);
  if (!finding.other)
    return fmt::format("Uninitialised value: work-item {} {} an undefined value", item,
                       use_of(finding.visit));
  const Visit& other = *finding.other;
  if (other.operation == Operation::declaration) {
    return fmt::format(
        "Uninitialised value: work-item {} {} a value from {}, which is declared at {} and was not set", item,
        use_of(finding.visit), finding.memory, line_of(finding, other));
  }
  const std::string read = fmt::format(
      "Uninitialised value: work-item {} reads {}, which nothing has written", item, element_of(finding));
  if (finding.visit.operation == Operation::atomic) return read + ", and updates it atomically";
  return fmt::format("{}, and at {} work-item {} {} a value from it", read, line_of(finding, other),
                     describe(other.item), use_of(other));
}

std::string describe_divergence(const Finding& finding, const Visit& other) {
  const std::string item = describe(finding.visit.item);
  const std::string line = line_of(finding, finding.visit);
  const bool has_returned = other.operation == Operation::end;
  if (finding.visit.operation != Operation::barrier) {
    return has_returned
               ? fmt::format(
                     "Unfinished copy: work-item {} starts it at {}, and returns without wait_group_events",
                     item, line)
               : fmt::format(
                     "Divergent copy: work-items {} and {} of one group do not both start it at {}, with the "
                     "same arguments",
                     item, describe(other.item), line);
  }
  const std::string elsewhere = line_of(finding, other);
  return fmt::format("Barrier divergence: work-item {} waits at {}, but work-item {} of its group {}", item,
                     line, describe(other.item),
                     has_returned        ? "has returned"
                     : elsewhere == line ? "waits there by another call, or with other arguments"
                                         : "waits at " + elsewhere);
}

std::string describe_once(const Finding& finding) {
  const std::string item = describe(finding.visit.item);
  const Visit other = finding.other.value_or(finding.visit);
  switch (finding.kind) {
    case FindingKind::out_of_bounds:
      return describe_bounds(finding);
    case FindingKind::misaligned:
      return fmt::format("Misaligned access: work-item {} {} {} through a pointer to a wider type", item,
                         verb_of(finding.visit), element_of(finding));
    case FindingKind::constant_write:
      return fmt::format("Write to constant memory: work-item {} writes {}", item, element_of(finding));
    case FindingKind::race:
      return describe_race(finding, other);
    case FindingKind::unwritten:
      return describe_unwritten(finding);
    case FindingKind::divergent_barrier:
      return describe_divergence(finding, other);
    case FindingKind::nan:
      break;
  }
  return fmt::format("First NaN: work-item {} makes it at {}, and work-item {} stores a NaN in {} at {}",
                     item, line_of(finding, finding.visit), describe(other.item), element_of(finding),
                     line_of(finding, other));
}

}  // namespace

std::string describe(const WorkItem& item) {
  return item.size() == 1 ? std::to_string(item[0]) : fmt::format("({})", fmt::join(item, ", "));
}

std::string describe(const Finding& finding) {
  return describe_once(finding) + (finding.count > 1 ? " (" + format_count(finding.count) + " times)." : ".");
}

std::string describe(const Coverage& coverage) {
  std::string text = coverage.watched_groups == coverage.groups
                         ? (coverage.groups == 1 ? "the one work-group"
                                                 : "all " + format_count(coverage.groups) + " work-groups")
                         : fmt::format("{} of {} work-groups", format_count(coverage.watched_groups),
                                       format_count(coverage.groups));
  if (coverage.launches > 1)
    text += fmt::format(" in {} of {} launches", format_count(coverage.watched_launches),
                        format_count(coverage.launches));
  if (coverage.unjudged > 0)
    text += "; accesses that the kernel's own atomics or sub-group barriers may order were not judged";
  return text;
}

}  // namespace kl
