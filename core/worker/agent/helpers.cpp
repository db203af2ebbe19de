#include "core/worker/agent/helpers.h"

#include <poll.h>

#include <map>

namespace kl::worker {
namespace {

protocol::BuildReply reply_in(const protocol::Frame& answer) try {
  return answer.kind == protocol::Kind::reply ? protocol::decode<protocol::BuildReply>(answer.text)
                                              : protocol::BuildReply{};
} catch (const protocol::Garbled&) {
  return {};
}

}  // namespace

std::optional<protocol::Rehearsed> Helpers::rehearse(const protocol::Rehearsals& rehearsals,
                                                     std::uint32_t timeout_ms, int other,
                                                     const std::function<bool()>& goes_on) {
  constexpr int wait_ms = 50;
  while (children_.size() < rehearsals.helpers)
    children_.push_back(model_.sibling(folder_ / std::to_string(children_.size())));
  children_.resize(rehearsals.helpers);

  protocol::Rehearsed done{std::vector<protocol::BuildReply>(rehearsals.each.size())};
  std::map<Child*, std::size_t> busy;
  for (std::size_t next = 0;;) {
    std::vector<pollfd> watched{{other, POLLIN, 0}};
    for (const std::unique_ptr<Child>& child : children_) {
      if (!busy.contains(child.get()) && next < rehearsals.each.size()) {
        child->send({.kind = protocol::Kind::rehearse,
                     .text = protocol::encode(rehearsals.each[next]),
                     .timeout_ms = timeout_ms},
                    rehearsals.launch_seconds);
        busy[child.get()] = next++;
      }
      if (busy.contains(child.get())) watched.push_back({child->descriptor(), POLLIN, 0});
    }
    if (busy.empty()) return done;
    ::poll(watched.data(), watched.size(), wait_ms);
    if (!goes_on()) {
      children_.clear();
      return std::nullopt;
    }
    std::erase_if(busy, [&](const auto& entry) {
      const std::optional<protocol::Frame> answer = entry.first->await(-1, [](const protocol::Frame&) {}, 0);
      if (!answer) return false;
      done.each[entry.second] = reply_in(*answer);
      // A failed call may have left the driver unfit for more.
      if (answer->kind != protocol::Kind::reply) entry.first->stop();
      return true;
    });
  }
}

}  // namespace kl::worker
