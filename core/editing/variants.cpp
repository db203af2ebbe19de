#include "core/editing/variants.h"

#include "core/editing/launch_editing.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::size_t offset_of(const std::string& text, int line, int column) {
  std::size_t offset = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (int passed = 1; passed < line && offset < text.size(); ++passed)
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  return std::min(offset + column - 1, text.size());
}

}  // namespace

std::string with_kernel_copied(const std::string& source, const KernelOutline& kernel,
                               const std::string& name) {
  const Definition& place = kernel.definition;
  const std::size_t begin = offset_of(source, place.first_line, 1);
  const std::size_t own_name = offset_of(source, place.name_line, place.name_column);
  const std::size_t end = offset_of(source, place.last_line, place.last_column) + 1;
  if (end > source.size() || source[end - 1] != '}' ||
      source.compare(own_name, kernel.name.size(), kernel.name) != 0)
    throw Error("The source has changed since it last compiled. Mend it, then add the variant.");
  const std::string copy =
      source.substr(begin, end - begin).replace(own_name - begin, kernel.name.size(), name);
  return std::string(source).insert(end, (contains(source, "\r\n") ? "\r\n\r\n" : "\n\n") + copy);
}

std::vector<std::string> variant_names(const TomlDocument& document) {
  std::vector<std::string> names;
  for (int i = 0; i < document.size({"variants"}); ++i) {
    const std::string name = document.get({"variants", i, "name"});
    names.push_back(name.empty() ? document.get({"variants", i, "kernel"}) : name);
  }
  return names;
}

void choose_kernel(TomlDocument& document, const TomlPath& launch, const std::string& kernel) {
  const std::string old = document.get(launch / "kernel");
  const bool is_whole_variant = launch.size() == 2;
  std::vector<std::string> others = variant_names(document);
  const std::string name = others.at(std::get<int>(launch.at(1)));
  std::erase(others, name);
  document.set(launch / "kernel", toml_string(kernel));
  // "plain" stands for "nbody_plain", and "plain2" for a copy of that.
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (is_whole_variant && kernel != old && contains(old, stem))
    document.set(launch / "name", toml_string(unused_name(kernel, others)));
}

}  // namespace kl
