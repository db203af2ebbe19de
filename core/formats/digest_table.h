#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/model/check.h"
#include "core/support/json.h"

namespace kl {

/// Cells that give one answer share its digests, so a file lists them once and its records give their
/// indices.
class DigestTable {
public:
  DigestTable() = default;
  /// Takes what digests() gave. Throws Error, as does read().
  explicit DigestTable(const Json& digests);

  Json write(const std::vector<OutputRecord>& records);
  std::vector<OutputRecord> read(const Json& records) const;
  Json digests() const;

private:
  std::vector<std::shared_ptr<const Digest>> digests_;
  std::map<const Digest*, std::size_t> indices_;
};

}  // namespace kl
