#include "core/formats/recovery.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/support/error.h"
#include "core/support/files.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

constexpr int record_format = 1;

fs::path with_extension(fs::path path, const char* extension) {
  return path.replace_extension(extension);
}

void remove_record(const fs::path& lock) {
  std::error_code ignored;
  fs::remove(with_extension(lock, ".cbor"), ignored);
  fs::remove(lock, ignored);
}

// Nothing for a record that is damaged or of a newer format: it is left for a version that can read it.
std::optional<WorkInProgress> read_record(const fs::path& path) {
  try {
    const nlohmann::json record = nlohmann::json::from_cbor(read_file(path));
    if (record.at("format") != record_format) return std::nullopt;
    WorkInProgress work{.target = record.at("target").get<std::string>()};
    for (const auto& [name, bytes] : record.at("unsaved").items()) {
      work.unsaved[name].assign(bytes.get_binary().begin(), bytes.get_binary().end());
    }
    return work;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

Recovery::~Recovery() {
  if (lock_ < 0) return;
  remove_record(lock_path_);
  close(lock_);
}

void Recovery::record(const WorkInProgress& work) {
  if (lock_ < 0) {
    make_folder(folder_);
    // Names sort by age.
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    lock_path_ = folder_ / fmt::format("{:020}-{}.lock", now, getpid());
    lock_ = open(lock_path_.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    if (lock_ < 0 || flock(lock_, LOCK_EX) != 0) {
      throw Error(
          fmt::format("cannot lock {}: {}", lock_path_.string(), std::generic_category().message(errno)));
    }
  }
  // CBOR, because a file's bytes need not be UTF-8.
  nlohmann::json record = {
      {"format", record_format}, {"target", work.target.string()}, {"unsaved", nlohmann::json::object()}};
  for (const auto& [path, bytes] : work.unsaved) {
    record["unsaved"][path.string()] =
        nlohmann::json::binary(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  }
  std::string encoded;
  nlohmann::json::to_cbor(record, encoded);
  write_file_atomically(with_extension(lock_path_, ".cbor"), encoded);
}

std::optional<WorkInProgress> Recovery::adopt(const fs::path& target) {
  std::vector<fs::path> records;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, no_folder)) {
    if (entry.path().extension() == ".cbor") records.push_back(entry);
  }
  std::ranges::sort(records, std::greater());
  for (const fs::path& path : records) {
    const fs::path lock_path = with_extension(path, ".lock");
    const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen(lock_path.c_str(), "ae"), std::fclose);
    if (!lock || flock(fileno(lock.get()), LOCK_EX | LOCK_NB) != 0) continue;
    std::optional<WorkInProgress> work = read_record(path);
    if (!work || (!target.empty() && work->target != target && !work->unsaved.contains(target))) continue;
    record(*work);
    remove_record(lock_path);
    return work;
  }
  return std::nullopt;
}

}  // namespace kl
