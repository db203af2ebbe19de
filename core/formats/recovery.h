#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace kl {

// What a window would lose if it were killed.
struct WorkInProgress {
  std::filesystem::path target;                          // the open kernel or experiment
  std::map<std::filesystem::path, std::string> unsaved;  // files' bytes

  bool operator==(const WorkInProgress&) const = default;
};

// Keeps one window's work in progress in a shared folder. The record is locked while this object lives and
// removed with it, so a record that is not locked was left by a window that died. Failures throw Error.
class Recovery {
public:
  explicit Recovery(std::filesystem::path folder) : folder_(std::move(folder)) {}
  Recovery(const Recovery&) = delete;
  Recovery& operator=(const Recovery&) = delete;
  ~Recovery();

  void record(const WorkInProgress& work);
  // Takes over the newest abandoned record for `target`, or for any file if that is empty. The work becomes
  // this object's record before the old one goes, so that a second kill loses nothing either.
  std::optional<WorkInProgress> adopt(const std::filesystem::path& target = {});

private:
  std::filesystem::path folder_;
  std::filesystem::path lock_path_;
  int lock_ = -1;
};

}  // namespace kl
