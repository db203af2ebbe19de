#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/worker/backend/backend.h"

namespace kl::worker {

using Input = std::shared_ptr<const std::string>;

/// Plain buffers that the cells of a block share, with which of them no longer hold their inputs.
struct SharedStorage {
  std::unique_ptr<Storage> storage;
  std::vector<bool> dirty;
};

/// What a server's cells have in common, kept until the block ends.
class Inputs {
public:
  void append_to_blob(const std::string& name, std::string_view bytes);
  Input input(const BufferSpec& buffer);
  /// It lasts as long as some cell holds it.
  std::shared_ptr<SharedStorage> storage(Program& program, const std::vector<BufferSpec>& buffers);

private:
  std::map<std::string, std::shared_ptr<std::string>> blobs_;
  std::map<std::string, Input> inputs_;
  std::map<std::string, std::weak_ptr<SharedStorage>> storages_;
};

}  // namespace kl::worker
