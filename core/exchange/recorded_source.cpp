#include "core/exchange/recorded_source.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "core/formats/source_tree.h"
#include "core/formats/spirv_text.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

/// Paths are handled as keys of an experiment that lies in the root folder: "usr/share/x.h".
std::string key_of(const fs::path& path) {
  const std::string key = (path / "").lexically_normal().relative_path();
  return key.substr(0, key.size() - (key.empty() ? 0 : 1));
}

bool is_within(const std::string& key, const std::string& folder) {
  return folder.empty() || key == folder || key.starts_with(folder + "/");
}

/// The options without -I, each whole: "-D NAME=1" becomes "-DNAME=1".
std::vector<std::string> own_options(const std::string& options) {
  std::vector<std::string> list;
  for (const Word& word : shell_words(options_in_tree(options, {}))) {
    if (list.empty() || (list.back() != "-D" && list.back() != "-U")) list.emplace_back();
    list.back() += word.spelling;
  }
  return list;
}

/// The file or folder that a macro names, for an #include to use; or "".
std::string path_in(const std::string& option) {
  if (!option.starts_with("-D") || !contains(option, "=")) return "";
  const std::size_t start = option.find_first_not_of("\"'\\<", option.find('=') + 1);
  if (start == std::string::npos || option[start] != '/') return "";
  const std::string path = option.substr(start, option.find_last_not_of("\"'\\>/") + 1 - start);
  std::error_code absent;
  return path.size() > 1 && fs::exists(path, absent) ? path : "";
}

/// Where other drivers would refuse an option, the devices that take it.
std::optional<Condition> vendor_of(const std::string& option) {
  if (option.starts_with("-cl-nv-")) return Condition{.extensions = {"cl_nv_compiler_options"}};
  if (option.starts_with("-cl-intel-") || option.starts_with("-ze-"))
    return Condition{{"intel", "intel-gpu"}};
  if (option.starts_with("-fno-bin-") || option.starts_with("-fbin-")) return Condition{{"amd"}};
  if (option.starts_with("-kl-")) return Condition{{builtin_device}};
  return std::nullopt;
}

std::string portable(std::vector<std::string> options) {
  std::erase_if(options, [](const std::string& option) { return vendor_of(option).has_value(); });
  return join(options, " ");
}

/// Moves the macros that are plain integers out of the options, to where they can be swept.
std::vector<NamedExpression> take_defines(std::vector<std::string>& options) {
  const auto name_in = [](const std::string& option) {
    return option.starts_with("-D") || option.starts_with("-U") ? option.substr(2, option.find('=') - 2) : "";
  };
  std::vector<NamedExpression> defines;
  const std::vector<std::string> all = std::exchange(options, {});
  for (const std::string& option : all) {
    const std::string name = name_in(option);
    const std::string text = option.substr(option.find('=') + 1);
    int value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    if (is_identifier(name) && text == std::to_string(value) && std::ranges::count(all, name, name_in) == 1) {
      defines.push_back({name, {text}});
    } else {
      options.push_back(option);
    }
  }
  return defines;
}

class SourceGatherer {
public:
  explicit SourceGatherer(const RecordedLaunch& launch) : sources_(launch.sources) {
    for (RecordedSource& source : sources_) {
      if (!source.module.empty()) source.text = disassemble_spirv(source.module, "the program's module");
    }
    // The one that defines the kernel is the one to edit, and so the main one.
    const auto defines_kernel = [&](const RecordedSource& source) {
      return contains_word(source.text, launch.kernel) &&
             contains(source.text, source.module.empty() ? "kernel" : "OpEntryPoint");
    };
    std::ranges::stable_partition(sources_, defines_kernel);
    for (const RecordedSource& source : sources_) {
      const std::string name = (names_.empty() ? "kernel" : "linked-" + std::to_string(names_.size())) +
                               (source.module.empty() ? ".cl" : ".spvasm");
      names_.push_back(name);
      own_[name] = clean_text(source.text, name);
      for (const auto& [header, text] : source.headers)
        own_.emplace(file_key(header), clean_text(text, header));
      for (const std::string& folder : include_folders(source.options))
        add_folder(fs::path(source.folder) / folder);
      // Most drivers look in the working folder too.
      add_folder(source.folder);
    }
  }

  Experiment gather(const SourceReader& reader) {
    Experiment probe = assemble(key_of);
    probe.path = "/experiment.toml";
    probe.include_dirs = folders_;
    probe.files = own_;
    for (const RecordedSource& source : sources_)
      probe.unsaved.insert(source.copies.begin(), source.copies.end());
    reader.read_headers(probe);
    for (auto& [key, text] : probe.files) {
      if (!own_.contains(key)) headers_[key] = std::move(text);
    }
    std::erase_if(folders_,
                  [&](const std::string& folder) { return !holds_header(folder) && !has_stray_header(); });
    find_common_folder();

    Experiment experiment = assemble(
        [&](const std::string& path) { return holds_header(key_of(path)) ? copy_of(key_of(path)) : path; });
    experiment.path = "/nonexistent/experiment.toml";
    for (const std::string& folder : folders_) experiment.include_dirs.push_back(copy_of(folder));
    experiment.files = own_;
    for (const auto& [key, text] : headers_) experiment.files[copy_of(key)] = text;
    for (auto& file : experiment.files) {
      for (const auto& header : headers_) {
        for (const std::string& spelling : {"\"/" + header.first + '"', "</" + header.first + '>'})
          boost::replace_all(file.second, spelling, '"' + copy_of(header.first) + '"');
      }
    }
    return experiment;
  }

private:
  void add_folder(const fs::path& folder) {
    const std::string key = key_of(folder);
    if (!key.empty() && !has(folders_, key)) folders_.push_back(key);
  }

  /// `respell` gives the new text of each path that a macro names.
  template <class Respell>
  Experiment assemble(const Respell& respell) {
    std::vector<std::vector<std::string>> options;
    for (const RecordedSource& source : sources_) {
      for (std::string& option : options.emplace_back(own_options(source.options))) {
        const std::string path = path_in(option);
        if (path.empty()) continue;
        if (!has(macro_paths_, key_of(path))) macro_paths_.push_back(key_of(path));
        boost::replace_first(option, path, respell(path));
      }
    }
    Experiment experiment{.source = names_[0]};
    for (std::size_t i = 1; i < sources_.size(); ++i)
      experiment.link.push_back(
          {names_[i], options[i] == options[0] ? std::nullopt : std::optional(portable(options[i]))});
    experiment.defines = take_defines(options[0]);
    experiment.flags = {{"captured", join(options[0], " ")}};
    if (const auto special = std::ranges::find_if(
            options[0], [](const std::string& option) { return vendor_of(option).has_value(); });
        special != options[0].end()) {
      experiment.flags[0].only = *vendor_of(*special);
      experiment.flags.push_back({"portable", portable(options[0])});
    }
    return experiment;
  }

  bool holds_header(const std::string& folder) const {
    return std::ranges::any_of(headers_, [&](const auto& header) { return is_within(header.first, folder); });
  }

  /// One that "../" may have reached from a folder that holds none itself.
  bool has_stray_header() const {
    const auto steps_up = [](const auto& file) { return contains(file.second, "../"); };
    return !headers_.empty() &&
           (std::ranges::any_of(own_, steps_up) || std::ranges::any_of(headers_, steps_up));
  }

  void find_common_folder() {
    if (headers_.empty()) return;
    std::vector<std::string> keys = folders_;
    for (const auto& header : headers_) keys.push_back(header.first);
    std::ranges::copy_if(macro_paths_, std::back_inserter(keys),
                         [&](const std::string& key) { return holds_header(key); });
    common_ = fs::path(headers_.begin()->first).parent_path();
    while (!std::ranges::all_of(keys, [&](const std::string& key) { return is_within(key, common_); }))
      common_ = fs::path(common_).parent_path();
  }

  std::string copy_of(const std::string& key) const {
    return "include" + (common_.empty() ? "/" + key : key.substr(common_.size()));
  }

  std::vector<RecordedSource> sources_;
  std::vector<std::string> names_;
  Files own_;      ///< The sources, and the headers that came with them.
  Files headers_;  ///< Those from the disk.
  std::vector<std::string> folders_;
  std::vector<std::string> macro_paths_;
  std::string common_;
};

}  // namespace

Experiment experiment_of_sources(const RecordedLaunch& launch, const SourceReader& reader) {
  if (launch.sources.empty()) throw Error("the launch has no source");
  return SourceGatherer(launch).gather(reader);
}

}  // namespace kl
