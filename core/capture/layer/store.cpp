#include "core/capture/layer/store.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <fstream>

#include "core/capture/layer/recorder.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace kl::layer {
namespace {

bool is_zeros(std::string_view bytes) {
  return bytes.empty() ||
         (bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

bool write_data(const std::string& name, std::string_view bytes) {
  return may_write(bytes.size()) &&
         (std::ofstream(recorder().folder() / name, std::ios::binary) << bytes).flush();
}

}  // namespace

Store::Store() {
  const Descriptor file(::open((capture_folder / journal::stored_bytes_file).c_str(), O_RDWR | O_CLOEXEC));
  void* shared = ::mmap(nullptr, sizeof own_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (shared != MAP_FAILED) stored_bytes_ = static_cast<std::uint64_t*>(shared);
}

std::optional<std::vector<std::string>> Store::put(const std::vector<std::string_view>& contents) {
  std::vector<std::string> names;
  std::map<std::string, std::string_view> fresh;
  std::uint64_t bytes = 0;
  for (const std::string_view data : contents) {
    const std::string& name = names.emplace_back(is_zeros(data) ? "" : content_hash(data));
    if (!name.empty() && !files_.contains(name) && fresh.emplace(name, data).second) bytes += data.size();
  }
  const std::atomic_ref stored(*stored_bytes_);
  if (stored.fetch_add(bytes) + bytes > instructions.max_bytes) {
    stored -= bytes;
    return std::nullopt;
  }
  for (const auto& [name, data] : fresh) files_[name].bytes = data.size();
  for (const std::string& name : names) {
    if (!name.empty()) ++files_[name].users;
  }
  for (const auto& [name, data] : fresh) {
    if (write_data(name, data)) continue;
    release(names);
    throw Error("its data could not be written: the disk is full, or files may not be that large");
  }
  return names;
}

void Store::release(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto file = files_.find(name);
    if (file == files_.end()) continue;
    --file->second.users;
    if (file->second.users > 0) continue;
    std::atomic_ref(*stored_bytes_) -= file->second.bytes;
    ::unlink((recorder().folder() / name).c_str());
    files_.erase(file);
  }
}

}  // namespace kl::layer
