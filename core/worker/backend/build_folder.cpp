#include "core/worker/backend/build_folder.h"

#include <sys/inotify.h>

#include <fstream>

#include "core/formats/source_tree.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl::worker {
namespace {

/// One for the process, since closing one takes milliseconds.
int notifications() {
  static const int descriptor = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  return descriptor;
}

}  // namespace

BuildFolder::BuildFolder(const protocol::BuildRequest& request)
    : path_(write_tree(root_.path(), request.headers, request.folders)),
      identity_(request.salt + request.options) {
  for (const auto& header : request.headers) {
    const std::filesystem::path file = path_ / name_in_tree(header.first);
    const int watch = ::inotify_add_watch(notifications(), file.c_str(), IN_OPEN | IN_ONESHOT);
    if (watch < 0) throw Error("cannot watch the headers; raise the system's limits under fs.inotify");
    watched_[watch] = header.first;
  }
}

std::vector<std::string> BuildFolder::headers_read(const std::string& compiler) const {
  std::vector<std::string> keys;
  if (watched_.empty()) return keys;
  for (inotify_event event{}; ::read(notifications(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0 && watched_.contains(event.wd)) keys.push_back(watched_.at(event.wd));
  }
  // A build that a cache serves may open nothing. It stands for the one that filled the cache.
  const auto note = cache_folder() / "builds" / (content_hash(compiler + identity_) + ".read");
  std::error_code error;
  if (keys.empty()) return std::filesystem::exists(note, error) ? split(read_file(note), '\n') : keys;
  std::filesystem::create_directories(note.parent_path(), error);
  std::ofstream(note) << join(keys, "\n");
  return keys;
}

}  // namespace kl::worker
