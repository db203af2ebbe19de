#include "core/run/keep/outputs.h"

#include <algorithm>

#include "core/data/npy.h"
#include "core/formats/replacing.h"
#include "core/plan/job.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

/// Leaves room for a hash and a buffer's name in the 255 bytes that file systems allow.
constexpr std::size_t longest_name = 160;

std::string plain(const std::string& text) {
  std::string name = without_home(text);
  std::ranges::replace_if(
      name, [](char c) { return !is_word_character(c) && !contains("-=+", {&c, 1}); }, '_');
  return name;
}

/// A name that has lost some of its characters ends with a hash of them all.
std::string name_of(const Cell& cell) {
  const std::string params = plain(to_string(cell.params()));
  std::vector<std::string> parts{cell.experiment, cell.variant, params, cell.device, cell.flag_set};
  std::erase(parts, "");
  std::string whole = join(parts, ".");
  const bool is_plain =
      std::ranges::all_of(parts, [](const std::string& part) { return plain(part) == part; });
  if (is_plain && whole.size() <= longest_name) return whole;
  std::ranges::transform(parts, parts.begin(), plain);
  return join(parts, ".").substr(0, longest_name) + "." + content_hash(cell.key() + cell.flag_set);
}

}  // namespace

void save_outputs(Trial& trial, const Experiment& experiment, const std::filesystem::path& folder) {
  for (std::size_t i = 0; !folder.empty() && trial.running() && i < experiment.buffers.size(); ++i) {
    const Buffer& buffer = experiment.buffers[i];
    if (!trial.outputs()[i].changed || buffer.scratch || !trial.output(i)) continue;
    const std::filesystem::path path = folder / (name_of(trial.cell) + "." + buffer.name + ".npy");
    write_own_file(path, FileKind::array, to_npy(*trial.output(i)), files_read_by({&experiment, 1}));
    const PictureSize input = input_picture_size(experiment, trial.cell.problem);
    const std::optional<PictureLayout> layout = picture_layout(*trial.output(i), input);
    if (!layout || input.width == 0) continue;
    const std::filesystem::path picture = std::filesystem::path(path).replace_extension(".png");
    write_own_file(picture, FileKind::picture, to_png(*trial.output(i), *layout),
                   files_read_by({&experiment, 1}));
  }
}

}  // namespace kl
