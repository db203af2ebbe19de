#include "core/run/launch/headers.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/formats/experiment_file.h"
#include "core/formats/source_tree.h"
#include "core/formats/spirv_text.h"
#include "core/support/json.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

using protocol::BuildReply;
using protocol::BuildRequest;

std::vector<std::string> includes_in(const Session& session, const std::string& text) {
  const Route* builtin = session.fleet.route(builtin_device);
  if (builtin == nullptr || !contains(text, "include")) return {};
  try {
    const auto [entry, is_new] = session.sources->includes.try_emplace(content_hash(text));
    if (is_new) entry->second = WorkerCell(session, *builtin).includes(text);
    return entry->second;
  } catch (const protocol::Failed&) {
    return {};  // The build itself will ask for them.
  }
}

/// The key of a folder that is named from the working folder, as for any compiler.
std::string folder_key(const Experiment& experiment, const std::string& folder) {
  if (const auto known = experiment.places.find(without_home(folder)); known != experiment.places.end())
    return known->second;
  const fs::path path = fs::absolute(with_home(folder));
  if (!experiment.stored_in.empty()) {
    const auto is_inside = [&](const auto& file) { return file.first.starts_with(file_key(folder + "/")); };
    return std::ranges::any_of(experiment.files, is_inside) ? folder : path.string();
  }
  std::error_code error;
  const fs::path key = fs::proximate(path, fs::absolute(experiment.path).parent_path(), error);
  return error ? path : key;
}

std::vector<std::string> search_path(const Experiment& experiment, const BuildRequest& request) {
  std::vector<std::string> keys;
  const auto search = [&](const fs::path& folder) {
    const std::string key = file_key(folder.empty() ? "." : folder);
    if (!has(keys, key)) keys.push_back(key);
  };
  search(fs::path(request.file).parent_path());
  for (const std::string& folder : experiment.include_dirs) search(folder);
  for (const std::string& folder : include_folders(request.options)) search(folder_key(experiment, folder));
  for (const LinkedSource& linked : experiment.link) {
    search(fs::path(linked.source).parent_path());
    for (const std::string& folder : include_folders(linked.options.value_or("")))
      search(folder_key(experiment, folder));
  }
  search(".");
  return keys;
}

bool is_absolute(const std::string& name) {
  return with_home(name).is_absolute();
}

/// An absolute name would reach past the folder that a build works in.
void point_into_tree(std::string& text, const std::string& name, const std::string& key) {
  for (const std::string& spelling : {'"' + name + '"', '<' + name + '>'})
    boost::replace_all(text, spelling, '"' + name_in_tree(key) + '"');
}

/// A driver is given text, not a file, and would make up a name for its messages.
std::string named_text(const Experiment& experiment, const std::string& key) {
  if (!experiment.files.contains(key))
    throw Error({key}, "", "the source is not among the experiment's files");
  if (is_spirv_source(key)) return experiment.files.at(key);
  return "#line 1 " + dump_json(key) + "\n" + experiment.files.at(key);
}

/// A build gets a copy of a header for each name that links give it, which would defeat `#pragma once`. So
/// under a later name its text only includes the first.
std::string as_one_file(const std::string& text, const fs::path& path, const Experiment& experiment,
                        const SessionSources& sources) {
  if (!contains_word(text, "once")) return text;
  std::vector<fs::path> twins;
  for (const auto& [key, held] : experiment.files)
    if (held == text) twins.push_back(experiment.path.parent_path() / key);
  for (const auto& [other, read] : sources.disk)
    if (read == text) twins.push_back(other);
  for (const fs::path& twin : twins) {
    const fs::path name = twin.lexically_normal().lexically_relative(path.lexically_normal().parent_path());
    if (std::error_code error; !name.empty() && name != path.filename() && fs::equivalent(twin, path, error))
      return "#include \"" + name.string() + "\"\n";
  }
  return text;
}

/// Adds headers to one request.
class Offer {
public:
  Offer(const Session& session, const Experiment& experiment, BuildRequest& request)
      : session_(session),
        experiment_(experiment),
        request_(request),
        folders_(search_path(experiment, request)) {
    for (const std::string& folder : include_folders(request.options)) place_of(folder);
  }

  /// Also rewrites absolute names.
  void add_named_in(const std::string& file, std::string& text) {
    for (const std::string& name : includes_in(session_, text)) {
      const std::vector<std::string> keys = candidates({file, name});
      try {
        const bool found = std::ranges::any_of(
            keys, [&](const std::string& key) { return request_.headers.contains(key) || add(key); });
        if (!found || !is_absolute(name)) continue;
      } catch (const Error&) {
        continue;  // A file that is not text is a mistake only in a build that needs it.
      }
      point_into_tree(text, name, keys[0]);
    }
  }

  /// Returns whether there was one to add.
  bool add_missing(const std::vector<Include>& missing) {
    const std::size_t before = request_.headers.size();
    for (const Include& include : missing) {
      for (const std::string& key : candidates(include)) {
        if (!request_.headers.contains(key) && add(key)) break;
      }
    }
    if (request_.headers.size() == before) return false;
    // Most drivers stop at the first header that they miss, so those that Clang has found spare a build each.
    const std::set<std::string> sources = main_sources(experiment_);
    for (const auto& file : experiment_.files) {
      if (!sources.contains(file.first) && !request_.headers.contains(file.first)) add(file.first);
    }
    return true;
  }

private:
  /// The folder's key, which the results will need to find it.
  std::string place_of(const std::string& folder) const {
    const std::lock_guard lock(session_.sources->mutex);
    return session_.sources->uses[experiment_.name].places[without_home(folder)] =
               folder_key(experiment_, folder);
  }

  std::vector<std::string> candidates(const Include& include) const {
    const fs::path name = include.name;
    if (is_absolute(name)) return {file_key(place_of(name.parent_path()) / name.filename())};
    std::vector<std::string> keys{file_key(fs::path(file_key(include.file)).parent_path() / name)};
    for (const std::string& folder : folders_) keys.push_back(file_key(folder / name));
    return keys;
  }

  bool add(const std::string& key) {
    std::optional<std::string> text = text_of(session_, experiment_, key);
    if (!text) return false;
    std::size_t bytes = request_.source.size() + text->size();
    for (const auto& header : request_.headers) bytes += header.second.size();
    if (bytes > limits::source_bytes) {
      throw Error(
          {request_.file}, "",
          "with its includes the source is larger than the limit of " + format_bytes(limits::source_bytes));
    }
    request_.folders = folders_;
    add_named_in(key, request_.headers[key] = std::move(*text));
    return true;
  }

  const Session& session_;
  const Experiment& experiment_;
  BuildRequest& request_;
  std::vector<std::string> folders_;
};

BuildReply build_until_complete(const Session& session, const Experiment& experiment, WorkerCell& worker,
                                BuildRequest& request) {
  while (true) {
    BuildReply reply = worker.build(request);
    Offer offer(session, experiment, request);
    if (!offer.add_missing(reply.outline.missing) &&
        (reply.built || !offer.add_missing(missed_by(reply.build))))
      return reply;
    worker.release();
  }
}

}  // namespace

std::vector<Include> missed_by(const Build& build) {
  std::vector<Include> missed;
  for (const Diagnostic& diagnostic : build.diagnostics) {
    const std::string& text = diagnostic.message;
    if (const std::size_t end = text.find("' file not found"); end != std::string::npos)
      missed.push_back({diagnostic.location.file, text.substr(1, end - 1)});
    if (const std::size_t end = text.find(": No such file"); end != std::string::npos)
      missed.push_back({diagnostic.location.file, text.substr(0, end)});
  }
  return missed;
}

BuildRequest source_request(const Experiment& experiment, const std::string& source, std::string options) {
  const std::string key = file_key(source);
  BuildRequest request{.source = named_text(experiment, key), .file = key, .options = std::move(options)};
  const auto is_it = [&](const auto& other) { return file_key(other.source) == key; };
  if (std::ranges::any_of(experiment.baselines, is_it) || std::ranges::any_of(experiment.link, is_it))
    return request;
  for (const LinkedSource& linked : experiment.link) {
    const std::string file = file_key(linked.source);
    request.linked.push_back({named_text(experiment, file), file, linked.options});
  }
  return request;
}

void offer_headers(const Session& session, const Experiment& experiment, BuildRequest& request) {
  Offer offer(session, experiment, request);
  offer.add_named_in(request.file, request.source);
  for (protocol::LinkedUnit& unit : request.linked) offer.add_named_in(unit.file, unit.source);
  // Its operand may be a macro, and no build fails for want of the file.
  if (request.compiler.empty() && mentions(request, "__has_include")) ask_clang(session, experiment, request);
}

void offer_stored_headers(const Experiment& experiment, BuildRequest& request) {
  request.headers = experiment.files;
  for (const Baseline& baseline : experiment.baselines) request.headers.erase(file_key(baseline.source));
  if (mentions(request, "include")) request.folders = search_path(experiment, request);
  for (const auto& [folder, place] : experiment.places) {
    for (const auto& file : experiment.files) {
      const fs::path name = fs::path(file.first).filename();
      if (!is_absolute(folder) || file_key(place / name) != file.first) continue;
      for (const fs::path& path : {folder / name, with_home(folder) / name}) {
        point_into_tree(request.source, path, file.first);
        for (auto& header : request.headers) point_into_tree(header.second, path, file.first);
        for (protocol::LinkedUnit& unit : request.linked) point_into_tree(unit.source, path, file.first);
      }
    }
  }
}

BuildReply build_with_headers(const Session& session, const Experiment& experiment, WorkerCell& worker,
                              BuildRequest& request) {
  BuildReply reply = build_until_complete(session, experiment, worker, request);
  for (const auto& [key, offered] : request.headers) {
    const std::optional<std::string> text =
        has(reply.headers_read, key) ? text_of(session, experiment, key) : std::nullopt;
    const std::lock_guard lock(session.sources->mutex);
    SessionSources::Use& use = session.sources->uses[experiment.name];
    use.offered.insert(key);
    if (text) use.read[key] = *text;
  }
  add_outlines(reply.kernels, reply.outline);
  return reply;
}

BuildReply ask_clang(const Session& session, const Experiment& experiment, BuildRequest& request) {
  const Route* builtin = session.fleet.route(builtin_device);
  if (builtin == nullptr) return {};
  // Its own salt, so that the cells that follow find the cache cold.
  BuildRequest plain = request;
  plain.salt = "signatures";
  plain.outline = true;
  plain.compute_units = 0;
  plain.options.clear();
  bool is_operand = false;
  for (const Word& word : shell_words(request.options)) {
    const bool is_wanted = word.value.starts_with("-D") || word.value.starts_with("-I") ||
                           word.value.starts_with("-cl-std=") || word.value == "-cl-fast-relaxed-math";
    if (is_wanted || is_operand) plain.options += " " + word.spelling;
    is_operand = word.value == "-D" || word.value == "-I";
  }
  try {
    WorkerCell worker(session, *builtin);
    BuildReply reply = build_until_complete(session, experiment, worker, plain);
    worker.release();
    request.headers = std::move(plain.headers);
    request.folders = std::move(plain.folders);
    return reply;
  } catch (const protocol::Failed&) {
    return {};
  }
}

void add_outlines(std::vector<KernelSignature>& kernels, const Outline& outline) {
  for (KernelSignature& kernel : kernels) {
    if (const KernelOutline* found = find_named(outline.kernels, kernel.name)) kernel.outline = *found;
    kernel.approximates = std::ranges::any_of(kernel.outline.builtins, [](const std::string& name) {
      return name.starts_with("native_") || name.starts_with("half_");
    });
  }
}

bool mentions(const BuildRequest& request, std::string_view text) {
  return contains(request.source, text) || contains(request.options, text) ||
         std::ranges::any_of(request.linked, [&](const auto& unit) { return contains(unit.source, text); }) ||
         std::ranges::any_of(request.headers, [&](const auto& file) { return contains(file.second, text); });
}

std::optional<std::string> text_of(const Session& session, const Experiment& experiment,
                                   const std::string& key) {
  if (const auto held = experiment.files.find(key); held != experiment.files.end()) return held->second;
  if (!experiment.stored_in.empty() && !key.starts_with('/')) return std::nullopt;
  const fs::path path = experiment.path.parent_path() / with_home(key);
  const std::lock_guard lock(session.sources->mutex);
  auto& disk = session.sources->disk;
  if (const auto known = disk.find(path); known != disk.end()) return known->second;
  std::error_code error;
  const bool exists =
      experiment.unsaved.contains(fs::absolute(path).lexically_normal()) || fs::is_regular_file(path, error);
  if (!exists) return disk[path] = std::nullopt;
  return disk[path] =
             as_one_file(read_text_file(path, experiment.unsaved), path, experiment, *session.sources);
}

void add_all_headers(const Session& session, Experiment& experiment) {
  for (const std::string& source : main_sources(experiment)) {
    const bool is_native = std::ranges::any_of(
        experiment.baselines, [&](const Baseline& baseline) { return file_key(baseline.source) == source; });
    for (const FlagSet& set : experiment.flags) {
      if (&set != &experiment.flags.front() && !contains(set.options, "-I")) continue;
      BuildRequest request =
          source_request(experiment, source, is_native ? "" : experiment.options + " " + set.options);
      Offer(session, experiment, request).add_named_in(request.file, request.source);
      if (!is_native && mentions(request, "include")) ask_clang(session, experiment, request);
      for (const auto& header : request.headers)
        experiment.files.emplace(header.first, *text_of(session, experiment, header.first));
    }
  }
}

void add_headers_read(const Session& session, Experiment& experiment) {
  const std::lock_guard lock(session.sources->mutex);
  const SessionSources::Use& use = session.sources->uses[experiment.name];
  experiment.files.insert(use.read.begin(), use.read.end());
  experiment.places.insert(use.places.begin(), use.places.end());
  for (const std::string& key : use.offered) {
    if (!has(experiment.unread, key)) experiment.unread.push_back(key);
  }
  std::erase_if(experiment.unread, [&](const std::string& key) { return experiment.files.contains(key); });
}

}  // namespace kl
