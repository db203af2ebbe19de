#include "core/worker/backend/backend.h"

#include "core/protocol/frame.h"

namespace kl::worker {

void enter_stage(Stage stage) {
  protocol::send_frame(server_channel, {protocol::Kind::stage, std::string(to_string(stage))});
}

}  // namespace kl::worker
