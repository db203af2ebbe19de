#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kl::layer {

/// This process's data files. Equal contents are stored once, and all processes share one limit on their
/// size. One thread uses it at a time.
class Store {
public:
  Store();

  /// The files' names, with "" for contents that are all zeros; nothing if they do not all fit. Throws Error
  /// when one cannot be written.
  std::optional<std::vector<std::string>> put(const std::vector<std::string_view>& contents);
  /// Undoes one put.
  void release(const std::vector<std::string>& names);

private:
  struct File {
    std::uint64_t bytes = 0;
    int users = 0;
  };

  std::uint64_t own_bytes_ = 0;  ///< The count, if the shared one cannot be mapped.
  std::uint64_t* stored_bytes_ = &own_bytes_;
  std::map<std::string, File> files_;
};

}  // namespace kl::layer
