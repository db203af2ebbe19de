#include "core/support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/support/descriptor.h"
#include "core/support/error.h"
#include "core/support/units.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const std::string& action, const fs::path& path, int code = errno) {
  throw Error("cannot " + action + " " + path.string() + ": " + std::generic_category().message(code));
}

fs::path link_target(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : target;
}

/// Such as /dev/null or a pipe, which a rename would destroy.
bool is_special(const fs::path& path) {
  std::error_code error;
  return fs::is_other(fs::status(path, error));
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

std::string read_file(const fs::path& path, std::uint64_t max_bytes) {
  // Opening a named pipe would otherwise wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) fail("read", path);
  if (S_ISDIR(status.st_mode)) fail("read", path, EISDIR);
  if (!S_ISREG(status.st_mode)) throw Error("cannot read " + path.string() + ": it is not a regular file");
  if (static_cast<std::uint64_t>(status.st_size) > max_bytes) {
    throw Error(path.string() + " is " + format_bytes(status.st_size) + "; the limit is " +
                format_bytes(max_bytes));
  }
  std::string bytes(status.st_size, '\0');
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = ::read(file.get(), bytes.data() + done, bytes.size() - done);
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count == 0) break;
    if (count > 0) done += count;
  }
  bytes.resize(done);
  return bytes;
}

void require_writable(const fs::path& path) {
  if (is_special(path)) return;
  const fs::path target = link_target(path);
  std::error_code error;
  if (fs::is_directory(target, error)) fail("write", path, EISDIR);
  if (::access((target.parent_path() / ".").c_str(), W_OK) != 0) fail("write", path);
  if (::access(target.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path);
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  if (is_special(path)) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !write_all(file, bytes)) fail("write", path);
    return;
  }
  require_writable(path);
  static std::atomic<unsigned> serial;
  const fs::path target = link_target(path);
  fs::path temporary;
  Descriptor file;
  do {
    temporary =
        target.parent_path() / (".kernel-lab-" + std::to_string(::getpid()) + "-" + std::to_string(serial++));
    file = Descriptor(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  } while (!file && errno == EEXIST);
  if (!file) fail("write", path);
  struct stat old{};
  if (::stat(target.c_str(), &old) == 0) ::fchmod(file.get(), old.st_mode & 0777);
  if (!write_all(file, bytes) || ::fsync(file.get()) != 0 ||
      ::rename(temporary.c_str(), target.c_str()) != 0) {
    const int code = errno;
    ::unlink(temporary.c_str());
    fail("write", path, code);
  }
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create the folder", path, error.value());
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) fail("use the temporary folder", "$TMPDIR", error.value());
  std::string name = (fs::absolute(parent) / "kernel-lab-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) fail("create a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kl
