#include "cpu-backend/compiler/frontend/source_cache.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>

#include "cpu-backend/compiler/cache/disk_cache.h"
#include "cpu-backend/compiler/cache/record.h"

namespace kl::cpu {
namespace {

/// The fingerprint of what may differ at every reading. It matches nothing, not even itself.
constexpr std::string_view unrepeatable = "unrepeatable";

bool reads_the_clock(llvm::StringRef text) {
  return text.contains("__DATE__") || text.contains("__TIME__") || text.contains("__TIMESTAMP__");
}

std::string fingerprint(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status)) return "missing";
  if (llvm::sys::fs::is_directory(status)) return "folder";
  if (!llvm::sys::fs::is_regular_file(status)) return std::string(unrepeatable);
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false,
                                                /*IsVolatile=*/true);
  if (!file || reads_the_clock((*file)->getBuffer())) return std::string(unrepeatable);
  return digest({(*file)->getBuffer()});
}

bool unchanged(std::string_view path, std::string_view seen) {
  return seen != unrepeatable && fingerprint(std::string(path)) == seen;
}

class WatchedFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  explicit WatchedFileSystem(FileProbes& probes)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), probes_(probes) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    note(path.str());
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    note(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  void note(const std::string& path) {
    if (!probes_.fingerprints.contains(path)) probes_.fingerprints[path] = fingerprint(path);
  }

  FileProbes& probes_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> FileProbes::watch() {
  return llvm::makeIntrusiveRefCnt<WatchedFileSystem>(*this);
}

SourceCache::SourceCache(const DiskCache* cache, std::string_view source, std::span<const Header> headers,
                         const std::vector<std::string>& arguments)
    : cache_(cache) {
  if (!cache_) return;
  const std::string header_count = std::to_string(headers.size());
  std::vector<std::string_view> parts{"source", source, header_count};
  for (const Header& header : headers) parts.insert(parts.end(), {header.name, header.text});
  parts.insert(parts.end(), arguments.begin(), arguments.end());
  if (std::ranges::any_of(parts, reads_the_clock)) cache_ = nullptr;
  key_ = digest(parts);
}

// An entry is the bitcode, the log, and then each probed path with its fingerprint.

std::optional<CompiledSource> SourceCache::find() const {
  const auto entry = cache_ ? cache_->get(key_) : std::nullopt;
  if (!entry) return std::nullopt;
  const auto fields = unpack(*entry);
  if (!fields || fields->size() < 2) return std::nullopt;
  for (std::size_t i = 2; i + 1 < fields->size(); i += 2) {
    if (!unchanged((*fields)[i], (*fields)[i + 1])) return std::nullopt;
  }
  return CompiledSource{.bitcode = std::string((*fields)[0]), .log = std::string((*fields)[1])};
}

void SourceCache::store(const CompiledSource& result, const FileProbes& probes) const {
  if (!cache_) return;
  std::vector<std::string_view> fields{result.bitcode, result.log};
  for (const auto& [path, seen] : probes.fingerprints) {
    // A header saved during the compilation may have been read in either state.
    if (!unchanged(path, seen)) return;
    fields.insert(fields.end(), {path, seen});
  }
  cache_->put(key_, pack(fields));
}

}  // namespace kl::cpu
