#include "core/editing/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/data/npy.h"
#include "core/formats/replacing.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

TomlPath path_of(const TomlDocument& document, const std::string& buffer) {
  return {document.kind({"images", buffer}) == TomlDocument::Kind::missing ? "buffers" : "images", buffer};
}

bool holds_a_number(const BufferData& data) {
  for (std::uint64_t element = 0; element < data.count(); ++element) {
    for (std::size_t part = 0; part < data.type.components.size(); ++part) {
      if (!std::isnan(data.value(element, part))) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> keep_as_reference(TomlDocument& document, const std::filesystem::path& file,
                                           const Values& problem, std::vector<BufferData> outputs) {
  std::erase_if(outputs, [&](const BufferData& output) {
    return document.get(path_of(document, output.name) / "scratch") == "true";
  });
  if (std::ranges::none_of(outputs, holds_a_number))
    throw Error("the kernel wrote no number that could be a reference");
  std::vector<std::string> tests;
  for (const auto& [name, value] : problem) tests.push_back(name + " == " + format_exact(value));
  const std::string when = tests.empty() ? "" : ", when = " + toml_string(join(tests, " && "));
  const std::filesystem::path folder = file.stem().string() + ".reference";
  make_folder(file.parent_path() / folder);
  for (const BufferData& output : outputs) {
    if (document.kind(path_of(document, output.name)) == TomlDocument::Kind::missing)
      throw Error("the experiment no longer has the buffer " + output.name + "; run it again first");
    const std::string array = to_npy(output);
    // Named by its contents, so that Undo and earlier runs still find the reference that they knew.
    constexpr std::size_t hash_digits = 8;
    const std::filesystem::path name =
        folder / fmt::format("{}.{}.npy", output.name, content_hash(array).substr(0, hash_digits));
    const std::filesystem::path kept = file.parent_path() / name;
    if (!std::filesystem::exists(kept) || read_file(kept) != array)
      write_own_file(kept, FileKind::array, array);
    document.set(path_of(document, output.name) / "expected",
                 fmt::format("{{ file = {}{} }}", toml_string(name.string()), when));
  }
  return names_of(outputs);
}

}  // namespace kl
