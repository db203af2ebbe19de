#include "app/gui/support/background.h"

namespace kl::gui {

void Background::abandon() {
  pool_.clear();
  stop_.request_stop();
  ++generation_;
  busy_ = false;
}

void Background::launch(const Job& job, const Failed& failed) {
  abandon();
  stop_ = {};
  busy_ = true;
  // A worker process is tied to the thread that started it, so the thread must stay.
  pool_.setExpiryTimeout(-1);
  pool_.start([this, job, failed, stop = stop_.get_token(), generation = generation_] {
    std::function<void()> deliver;
    try {
      deliver = job(stop);
    } catch (const std::exception& error) {
      deliver = [failed, message = QString::fromUtf8(error.what())] { failed(message); };
    }
    QMetaObject::invokeMethod(this, [this, deliver, generation] {
      if (generation != generation_) return;
      busy_ = false;
      deliver();
    });
  });
}

}  // namespace kl::gui
