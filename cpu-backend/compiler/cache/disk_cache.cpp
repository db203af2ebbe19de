#include "cpu-backend/compiler/cache/disk_cache.h"

#include <fcntl.h>
#include <link.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>

// The linker's name for the ELF header of the library or program that holds this code.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;

namespace kl::cpu {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::size_t digest_bytes = 20;
constexpr std::uint64_t default_megabytes = 256;

/// Each first digit of a name has a folder with an equal share of the bound, so that eviction reads few
/// files.
constexpr std::uint64_t shard_count = 16;

/// The notes of this binary, among which the linker has put a hash of its contents.
std::string build_identity() {
  const auto* base = reinterpret_cast<const char*>(&__ehdr_start);
  const std::span segments(reinterpret_cast<const ElfW(Phdr)*>(base + __ehdr_start.e_phoff),
                           __ehdr_start.e_phnum);
  std::string notes;
  for (const auto& segment : segments) {
    if (segment.p_type == PT_NOTE) notes.append(base + segment.p_offset, segment.p_filesz);
  }
  return notes;
}

std::string entry_name(std::string_view key) {
  return digest({format_version, build_identity(), key});
}

const DiskCache* cache_from_environment() {
  const llvm::StringRef setting = std::getenv("KERNEL_LAB_CPU_CACHE");
  std::uint64_t megabytes = default_megabytes;
  llvm::to_integer(std::getenv("KERNEL_LAB_CPU_CACHE_MB"), megabytes, 10);
  if (setting == "off" || setting == "0" || megabytes == 0) return nullptr;

  llvm::SmallString<128> folder(setting);
  if (folder.empty()) {
    if (!llvm::sys::path::cache_directory(folder)) return nullptr;
    llvm::sys::path::append(folder, "kernel-lab", "cpu");
  }
  if (llvm::sys::fs::make_absolute(folder)) return nullptr;
  return new DiskCache(folder.c_str(), llvm::SaturatingMultiply<std::uint64_t>(megabytes, 1 << 20));
}

}  // namespace

std::string digest(std::span<const std::string_view> parts) {
  llvm::BLAKE3 hash;
  for (const std::string_view part : parts) {
    hash.update(std::to_string(part.size()) + ':');
    hash.update(llvm::StringRef(part));
  }
  return llvm::toHex(hash.final<digest_bytes>(), /*LowerCase=*/true);
}

DiskCache::DiskCache(std::filesystem::path folder, std::uint64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {}

const DiskCache* DiskCache::shared() {
  static const DiskCache* const cache = cache_from_environment();
  return cache;
}

std::filesystem::path DiskCache::entry_path(const std::string& name) const {
  // `pruneCache` deletes only files with this prefix, which protects a folder that was named by mistake.
  return folder_ / name.substr(0, 1) / ("llvmcache-" + name);
}

std::optional<std::string> DiskCache::get(std::string_view key) const {
  const std::string name = entry_name(key);
  const std::string path = entry_path(name);
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false,
                                                /*IsVolatile=*/true);
  if (!file) return std::nullopt;
  const llvm::StringRef contents = (*file)->getBuffer();
  const llvm::StringRef value = contents.substr(name.size());
  if (!contents.starts_with(digest({name, value}))) return std::nullopt;
  // Eviction goes by the time of access, which most file systems do not keep up by themselves.
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return value.str();
}

void DiskCache::put(std::string_view key, std::string_view value) const {
  const std::string name = entry_name(key);
  const std::filesystem::path path = entry_path(name);
  const std::string shard = path.parent_path();
  // Entries are machine code that this user will run, so nobody else may write them.
  if (llvm::sys::fs::create_directories(shard, /*IgnoreExisting=*/true, llvm::sys::fs::owner_all)) return;

  llvm::SmallString<32> suffix;
  llvm::sys::fs::createUniquePath(".%%%%%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  const std::string draft = path.string() + suffix.c_str();
  std::ofstream file(draft, std::ios::binary);
  file << digest({name, value}) << value;
  file.close();
  std::error_code ignored;
  if (!file || llvm::sys::fs::rename(draft, path.string())) std::filesystem::remove(draft, ignored);

  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = std::max<std::uint64_t>(max_bytes_ / shard_count, 1);
  llvm::pruneCache(shard, policy);
}

}  // namespace kl::cpu
