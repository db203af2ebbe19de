#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/experiment_file.h"

namespace kl::gui {

// The texts that the user has open, whatever shows them. Opening a file throws Error if it is not text.
class OpenFiles {
public:
  virtual ~OpenFiles() = default;

  // These do nothing to a file that is open already. A file need not exist yet.
  virtual void add(const std::filesystem::path& path) = 0;
  virtual void add_read_only(const std::filesystem::path& path, std::string_view text) = 0;
  // Opens the file if need be, and replaces its text as an edit that can be undone.
  virtual void edit(const std::filesystem::path& path, std::string_view bytes) = 0;
  // Spares those that are unsaved or in front.
  virtual void close_all_but(const std::vector<std::filesystem::path>& wanted) = 0;
  virtual void close_all() = 0;
  // Brings an open file to the front, with the cursor at that place unless `line` is 0.
  virtual void go_to(const std::filesystem::path& path, int line, int column) = 0;

  virtual size_t count() const = 0;
  virtual std::string text_of(const std::filesystem::path& open_file) const = 0;
  // The bytes of every file with unsaved changes.
  virtual Overlay unsaved() const = 0;
};

}  // namespace kl::gui
