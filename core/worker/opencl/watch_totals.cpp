#include "core/worker/opencl/watch_totals.h"

#include <algorithm>

namespace kl::worker {
namespace {

constexpr std::size_t most_findings = 200;

bool same_line(const Location& a, const Location& b) {
  return a.line == b.line && a.file == b.file;
}

bool is_same_fault(const Finding& a, const Finding& b) {
  if (a.kind != b.kind) return false;
  if (a.kind == FindingKind::nan) return true;
  if (a.kernel != b.kernel || a.memory != b.memory) return false;
  const bool at_same_line = same_line(a.visit.location, b.visit.location);
  if (!a.other || !b.other) return at_same_line && a.visit.operation == b.visit.operation;
  // What was never written is one fault, wherever its value goes.
  if (a.kind == FindingKind::unwritten)
    return a.other->operation == Operation::declaration ? same_line(a.other->location, b.other->location)
                                                        : at_same_line;
  return (at_same_line && same_line(a.other->location, b.other->location)) ||
         (same_line(a.visit.location, b.other->location) && same_line(a.other->location, b.visit.location));
}

void widen(ByteSpan& span, const ByteSpan& other) {
  if (other.empty()) return;
  span = span.empty() ? other : ByteSpan{std::min(span.begin, other.begin), std::max(span.end, other.end)};
}

template <class Row, class Same>
void add_rows(std::vector<Row>& all, const std::vector<Row>& rows, double scale,
              std::initializer_list<double Row::*> members, const Same& same) {
  for (const Row& row : rows) {
    auto known = std::ranges::find_if(
        all, [&](const Row& other) { return same_line(other.location, row.location) && same(other, row); });
    const bool is_new = known == all.end();
    if (is_new) known = all.insert(known, row);
    for (const auto member : members)
      (*known).*member = (is_new ? 0 : (*known).*member) + scale * row.*member;
  }
}

}  // namespace

void add_findings(std::vector<Finding>& all, std::vector<Finding> found) {
  for (Finding& finding : found) {
    const auto known =
        std::ranges::find_if(all, [&](const Finding& other) { return is_same_fault(other, finding); });
    if (known != all.end()) {
      known->count += finding.count;
    } else if (all.size() < most_findings) {
      all.push_back(std::move(finding));
    }
  }
}

void add_reaches(std::vector<Reach>& all, std::vector<Reach> reaches, double scale) {
  for (Reach& reach : reaches) {
    const auto scaled = [&](double bytes, const ByteSpan& span) {
      return std::max(bytes, std::min(scale * bytes, static_cast<double>(span.end - span.begin)));
    };
    reach.bytes_read = scaled(reach.bytes_read, reach.read);
    reach.bytes_written = scaled(reach.bytes_written, reach.written);
    const auto known = std::ranges::find_if(all, [&](const Reach& other) {
      return other.kernel == reach.kernel && other.argument == reach.argument;
    });
    if (known == all.end()) {
      all.push_back(std::move(reach));
      continue;
    }
    widen(known->read, reach.read);
    widen(known->written, reach.written);
    known->bytes_read += reach.bytes_read;
    known->bytes_written += reach.bytes_written;
  }
}

void add_counts(KernelCounts& all, const KernelCounts& counts, double scale) {
  all.groups += scale * counts.groups;
  all.warps += scale * counts.warps;
  all.busiest_atomic += scale * counts.busiest_atomic;
  all.local_bytes = std::max(all.local_bytes, counts.local_bytes);
  all.private_bytes = counts.private_bytes;
  using A = AccessCounts;
  add_rows(all.accesses, counts.accesses, scale,
           {&A::requests, &A::bytes, &A::transactions, &A::fewest, &A::lines, &A::missed, &A::collisions,
            &A::ordered},
           [](const A& a, const A& b) {
             return a.operation == b.operation && a.memory == b.memory && a.space == b.space &&
                    a.stride == b.stride && a.width == b.width;
           });
  using W = WorkCounts;
  add_rows(all.work, counts.work, scale,
           {&W::instructions, &W::lane_instructions, &W::double_instructions, &W::division_instructions,
            &W::flops, &W::double_flops, &W::barriers, &W::branches, &W::splits, &W::idled},
           [](const W&, const W&) { return true; });
}

}  // namespace kl::worker
