#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace kl {

/// A regular file's bytes. Throws Error when it cannot be read or, before reading, when it is larger than the
/// limit.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes = UINT64_MAX);

/// Replaces the file in one step, keeping its permissions and following a symbolic link. Throws Error and
/// leaves the old file whole on any failure. The folder must exist.
void write_file_atomically(const std::filesystem::path& path, std::string_view bytes);

/// Throws now the Error that write_file_atomically would throw for a missing or read-only folder.
void require_writable(const std::filesystem::path& path);

/// Creates the folder and its parents, or throws Error.
void make_folder(const std::filesystem::path& path);

/// A private folder that is removed, with its contents, on destruction.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

}  // namespace kl
