#include "core/worker/backend/backend.h"

#include "core/protocol/frame.h"

namespace kl::worker {

void enter_stage(std::string_view stage) {
  protocol::send_frame(server_channel, {protocol::Kind::stage, std::string(stage)});
}

}  // namespace kl::worker
