#include "core/run/keep/data_files.h"

#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

/// Looks where it was, beside the results file, and in the working folder.
fs::path find_again(const Experiment& experiment, const std::string& file, const LargeFile& wanted) {
  const fs::path was = experiment.path.parent_path() / with_home(file);
  std::string trouble = "is missing";
  for (const fs::path& path : {was, experiment.stored_in.parent_path() / was.filename(), was.filename()}) {
    if (std::error_code error; !fs::is_regular_file(path, error)) continue;
    if (fs::file_size(path) == wanted.bytes && content_hash(read_file(path)) == wanted.hash) return path;
    trouble = "has changed";
  }
  throw Error({experiment.stored_in.string()}, "",
              "the data file " + file + " " + trouble + ". It was too large for the results to hold (" +
                  format_bytes(wanted.bytes) + ", XXH64 " + wanted.hash + "); put it beside them");
}

}  // namespace

void embed_data_files(Experiment& experiment) {
  const std::map<std::string, LargeFile> named = std::exchange(experiment.large_data, {});
  for (Fill* fill : experiment.file_fills()) {
    if (experiment.data.contains(fill->file) || experiment.large_data.contains(fill->file)) continue;
    if (!experiment.stored_in.empty() && named.contains(fill->file)) {
      const fs::path found = fs::absolute(find_again(experiment, fill->file, named.at(fill->file)));
      if (std::error_code error; !fs::equivalent(found, experiment.path.parent_path() / fill->file, error))
        fill->file = found.lexically_normal();
    }
    std::string bytes;
    try {
      bytes = read_file(experiment.path.parent_path() / fill->file, limits::data_bytes);
    } catch (const Error& error) {
      throw Error(fill->location, "file", error.what());
    }
    if (bytes.size() <= limits::embedded_data_bytes) {
      experiment.data[fill->file] = std::move(bytes);
    } else {
      experiment.large_data[fill->file] = {bytes.size(), content_hash(bytes)};
    }
  }
}

}  // namespace kl
