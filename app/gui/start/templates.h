#pragma once

#include <QString>
#include <filesystem>
#include <vector>

namespace kl::gui {

struct Template {
  const char* name;  // of its files in start/templates
  const char* title;
  const char* description;
};

const std::vector<Template>& templates();

// Where the user's new experiments and copies of bundled ones are kept.
std::filesystem::path own_experiments_folder();

// Makes the template's files in a new folder there, and returns the one to open. Throws Error.
std::filesystem::path instantiate(const Template& chosen);

}  // namespace kl::gui
