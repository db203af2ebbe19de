#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "core/support/process.h"

namespace kl {

/// Whether any process has the environment that would make it record into this journal.
bool has_processes_left(const std::filesystem::path& journal);

/// Finds out why a program does not reach the layer, by looking at its processes while they run.
class LayerWatch {
public:
  /// At the process and all that it has started.
  void look(pid_t root);
  /// With what to do about it. `program` is the command's first word.
  std::string reason(const std::string& program, const Environment& environment) const;

private:
  void look_at(pid_t process);

  std::string loader_;
  bool has_lost_variables_ = false;
};

}  // namespace kl
