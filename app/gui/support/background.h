#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>
#include <memory>
#include <stop_token>

namespace kl::gui {

// Runs jobs one at a time off the window's thread. A new job replaces a stale one: that one is asked to
// stop, and nothing more of it is delivered. Declare this member after whatever its jobs use, because
// destroying it waits for the running job.
class Background : public QObject {
public:
  using Failed = std::function<void(const QString& message)>;

  Background() { pool_.setMaxThreadCount(1); }
  ~Background() override {
    abandon();
    pool_.waitForDone();
  }

  // Runs `work(stop_token)`, then gives its result to `done`, or its exception's text to `failed`, on the
  // window's thread.
  template <class Work, class Done>
  void start(Work work, Done done, const Failed& failed) {
    launch(
        [work = std::move(work), done = std::move(done)](const std::stop_token& stop) {
          auto result = std::make_shared<decltype(work(stop))>(work(stop));
          return std::function<void()>([result, done] { done(std::move(*result)); });
        },
        failed);
  }

  // Asks the job to stop. What it then returns is still delivered.
  void request_stop() { stop_.request_stop(); }
  void abandon();
  bool busy() const { return busy_; }

private:
  using Job = std::function<std::function<void()>(const std::stop_token&)>;
  void launch(const Job& job, const Failed& failed);

  QThreadPool pool_;
  std::stop_source stop_;
  uint64_t generation_ = 0;
  bool busy_ = false;
};

}  // namespace kl::gui
