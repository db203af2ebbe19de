#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/compiler/frontend/frontend.h"

namespace llvm::vfs {
class FileSystem;
}

namespace kl::cpu {

class DiskCache;

/// What a compilation saw of the file system. The places where it looked in vain count too, since a header
/// that appears in one of them would hide the one that was used.
struct FileProbes {
  /// The real file system, noting in `fingerprints` each path that it is asked about.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watch();

  std::map<std::string, std::string> fingerprints;
};

struct CompiledSource {
  std::string bitcode;
  std::string log;
};

/// The disk cache's entry for one source with one set of options, valid while its includes are unchanged.
class SourceCache {
public:
  /// With a null `cache`, nothing is found or stored.
  SourceCache(const DiskCache* cache, std::string_view source, std::span<const Header> headers,
              const std::vector<std::string>& arguments);

  std::optional<CompiledSource> find() const;
  void store(const CompiledSource& result, const FileProbes& probes) const;

private:
  const DiskCache* cache_;
  std::string key_;
};

}  // namespace kl::cpu
