#include "core/worker/server/inputs.h"
#include "core/data/pattern.h"

namespace kl::worker {

void Inputs::append_to_blob(const std::string& name, std::string_view bytes) {
  std::shared_ptr<std::string>& blob = blobs_[name];
  if (!blob) blob = std::make_shared<std::string>();
  blob->append(bytes);
}

Input Inputs::input(const BufferSpec& buffer) {
  if (!buffer.blob.empty()) {
    const auto blob = blobs_.find(buffer.blob);
    if (blob == blobs_.end() || blob->second->size() != buffer.bytes) {
      throw protocol::Failed({.message = "the contents of '" + buffer.name + "' did not reach the worker"});
    }
    return blob->second;
  }
  Input& input = inputs_[protocol::encode(buffer)];
  if (!input) {
    std::string bytes(buffer.bytes, '\0');
    fill_pattern(buffer.pattern, buffer.type, bytes);
    input = std::make_shared<const std::string>(std::move(bytes));
  }
  return input;
}

std::shared_ptr<SharedStorage> Inputs::storage(Program& program, const std::vector<BufferSpec>& buffers) {
  std::string key = program.domain();
  for (const BufferSpec& buffer : buffers) key += protocol::encode(buffer);
  std::shared_ptr<SharedStorage> shared = storages_[key].lock();
  if (!shared) {
    shared = std::make_shared<SharedStorage>(
        SharedStorage{program.allocate(buffers, 0), std::vector<bool>(buffers.size(), true)});
    storages_[key] = shared;
  }
  return shared;
}

}  // namespace kl::worker
