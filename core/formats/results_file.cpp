#include "core/formats/results_file.h"

#include <boost/algorithm/hex.hpp>
#include <cmath>
#include <map>

#include "core/formats/digest_table.h"
#include "core/formats/experiment_file.h"
#include "core/formats/json_fields.h"
#include "core/formats/watch_fields.h"
#include "core/stats/estimate.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {

template <class Io>
void fields(Io& io, Difference& d) {
  io("buffer", d.buffer)("compared", d.compared)("mismatches", d.mismatches)("max_absolute", d.max_absolute);
  io("unresolved", d.unresolved)("too_coarse", d.too_coarse);
  io("max_relative", d.max_relative)("max_ulp", d.max_ulp)("rtol", d.rtol)("atol", d.atol);
  io("worst_element", d.worst_element)("worst_component", d.worst_component);
  io("worst_actual", d.worst_actual)("worst_expected", d.worst_expected);
}

template <class Io>
void fields(Io& io, Check& c) {
  io.name("against", c.against, Reference::vote)("reference", c.reference)("is_reference", c.is_reference);
  io.name("gap", c.gap, Gap::too_coarse)("detail", c.detail);
  if constexpr (!Io::reading)
    io("max_absolute", c.max_absolute())("max_relative", c.max_relative())("max_ulp", c.max_ulp());
  io("buffers", c.buffers)("stray_writes", c.stray_writes)("unstable", c.unstable);
}

/// Without the build, which refers to the file's listings.
template <class Io>
void fields(Io& io, Cell& c) {
  Values params = c.params();
  std::vector<std::string> tuning;
  for (const auto& entry : c.tuning) tuning.push_back(entry.first);
  io("experiment", c.experiment)("variant", c.variant)("params", params)("device", c.device)("flags",
                                                                                             c.flags);
  io.name("status", c.status, Status::cancelled)("message", c.message);
  if constexpr (Io::reading) {
    io("tuning", tuning);
    for (const auto& [name, value] : params) {
      if (name == "compute_units" && value >= 1 && value <= INT32_MAX) {
        c.compute_units = static_cast<int>(value);
      } else {
        (has(tuning, name) ? c.tuning : c.problem).emplace_back(name, value);
      }
    }
  } else {
    io("median_ns", c.samples_ns.empty() ? std::nullopt : std::optional(median(c.samples_ns)));
    io("tuning", tuning);
  }
  std::string threading(c.threading ? to_string(*c.threading) : "");
  io("flag_set", c.flag_set)("threading", threading);
  if (Io::reading && !threading.empty()) {
    c.threading = from_name(threading, Threading::tbb);
    if (!c.threading) throw Error({}, "threading", "unknown value '" + threading + "'");
  }
  io.name("stage", c.stage, Stage::release);
  io("cl_error", c.cl_error)("warnings", c.warnings)("check", c.check)("printf", c.printed);
  io("samples_ns", c.samples_ns)("turns", c.turns)("wall_ns", c.wall_ns);
  io("first_launch_ns", c.first_launch_ns)("upload", c.upload)("download", c.download)("threads", c.threads);
  io("unspecialised_ns", c.unspecialised_ns)("shares_samples", c.shares_samples);
  io("dropped", c.dropped)("global", c.global)("local", c.local)("launches", c.launches);
  io("flops", c.flops)("bytes", c.bytes)("launch_costs", c.launch_costs);
  std::optional<Inspection> inspection = c.inspection ? std::optional(*c.inspection) : std::nullopt;
  io("inspection", inspection);
  if (Io::reading && inspection) c.inspection = std::make_shared<const Inspection>(std::move(*inspection));
}

template <class Io>
void fields(Io& io, LargeFile& f) {
  io("bytes", f.bytes)("xxh64", f.hash);
}

template <class Io>
void fields(Io& io, Experiment& e) {
  // Its folder is of use only for finding data that the results do not hold.
  const bool is_whole =
      std::ranges::all_of(e.file_fills(), [&](const Fill* fill) { return e.data.contains(fill->file); });
  std::string path = is_whole ? e.path.filename() : e.path;
  std::string definition = Io::reading ? "" : to_toml(e);
  io("path", path)("definition", definition);
  if constexpr (Io::reading) {
    e = parse_experiment(definition, path.empty() ? "experiment" : with_home(path));
  }
  std::map<std::string, std::string> data;
  for (const auto& [name, bytes] : e.data) data[name] = boost::algorithm::hex(bytes);
  io("name", e.name)("text", e.text)("files", e.files)("data_hex", data)("assumptions", e.assumptions);
  io("large_data", e.large_data)("places", e.places)("unread", e.unread);
  if constexpr (Io::reading) {
    try {
      for (const auto& [name, digits] : data) e.data[name] = boost::algorithm::unhex(digits);
    } catch (const boost::algorithm::hex_decode_error&) {
      throw Error({}, "data_hex", "expected hexadecimal digits");
    }
  }
}

/// Without the cells and listings.
template <class Io>
void fields(Io& io, Results& r) {
  io("lab_version", r.lab_version)("started", r.started)("duration_seconds", r.duration_seconds)("complete",
                                                                                                 r.complete);
  io("timeout_seconds", r.timeout_seconds);
  io("warnings", r.warnings)("machines", r.machines)("devices", r.devices)("experiments", r.experiments);
}

namespace {

Cell read_cell(const Json& json, const std::vector<Listing>& listings, const DigestTable& digests) {
  Cell cell;
  read_json(json, cell);
  for (const char* key : {"experiment", "device", "status"}) {
    if (!json.contains(key)) throw Error({}, key, "is missing");
  }
  if (!std::ranges::all_of(cell.samples_ns, [](double ns) { return std::isfinite(ns) && ns >= 0; })) {
    throw Error({}, "samples_ns", "expected times that are finite and not negative");
  }
  if (json.contains("outputs")) cell.check.outputs = digests.read(json["outputs"]);
  std::optional<Build> build;
  JsonReader{json}("build", build);
  if (!build) return cell;
  std::vector<std::size_t> indices;
  JsonReader{json["build"]}("listings", indices);
  for (const std::size_t index : indices) {
    constexpr std::size_t most_listings = 8;
    if (index >= listings.size() || indices.size() > most_listings)
      throw Error({}, "build.listings", "names a listing that the file lacks");
    build->listings.push_back(listings[index]);
  }
  cell.build = std::make_shared<const Build>(std::move(*build));
  return cell;
}

Results read_results(const Json& json) {
  if (!json.is_object() || !json.contains("format") || !json["format"].is_number() || json["format"] < 1) {
    throw Error("this is not a Kernel Lab results file: it has no 'format' number");
  }
  if (json["format"] > results_format) {
    throw Error("results format " + json["format"].dump() +
                " is newer than this Kernel Lab, which reads format " + std::to_string(results_format) +
                "; upgrade Kernel Lab");
  }
  if (!json.contains("cells") || !json["cells"].is_array())
    throw Error("this is not a Kernel Lab results file: it has no list of 'cells'");
  Results results{.complete = true};
  std::vector<Listing> listings;
  read_json(json, results);
  JsonReader{json}("listings", listings);
  const DigestTable digests(json.value("digests", Json::array()));
  for (const Json& cell : json["cells"]) {
    try {
      results.cells.push_back(read_cell(cell, listings, digests));
    } catch (const Error& error) {
      throw Error({},
                  "cells[" + std::to_string(results.cells.size()) + "]" + (error.key().empty() ? "" : ".") +
                      error.key(),
                  error.message());
    }
  }
  return results;
}

void append_line(std::string& lines, const Json& json) {
  lines += (lines.empty() ? "\n  " : ",\n  ") + dump_json(json);
}

}  // namespace

std::string to_json_text(const Results& results, Audience audience) {
  // One line for each cell, made one at a time: the file suits grep, and no tree of the whole is ever built.
  std::string cells;
  std::string listings;
  DigestTable digests;
  std::map<std::string_view, std::size_t> indices;
  for (const Cell& cell : results.cells) {
    Json json = json_of(cell);
    json["outputs"] = digests.write(cell.check.outputs);
    json["build"] = cell.build ? json_of(*cell.build) : Json();
    if (cell.build) {
      Json& list = json["build"]["listings"] = Json::array();
      for (const Listing& listing : cell.build->listings) {
        const auto [entry, is_new] = indices.try_emplace(listing.text, indices.size());
        if (is_new) append_line(listings, json_of(listing));
        list.push_back(entry->second);
      }
    }
    append_line(cells, json);
  }
  std::string text = "{\n\"format\": " + std::to_string(results_format) + ",\n";
  const Json head = json_of(results);
  for (const auto& [key, value] : head.items()) text += "\"" + key + "\": " + dump_json(value) + ",\n";
  text += "\"cells\": [" + cells + "\n],\n\"digests\": " + dump_json(digests.digests()) +
          ",\n\"listings\": [" + listings + "\n]\n}\n";
  return audience == Audience::anyone ? without_home(text) : text;
}

Results parse_results(std::string_view text, const std::string& file) {
  const std::string clean = clean_text(text, file);
  try {
    return read_results(parse_json(clean));
  } catch (const Error& error) {
    throw Error({file}, error.key(), error.message());
  }
}

Results load_results(const std::filesystem::path& path, Audience audience) {
  std::string text = read_file(path, limits::results_bytes);
  if (audience == Audience::anyone) text = without_home(text);
  Results results = parse_results(text, path.string());
  for (Experiment& experiment : results.experiments) {
    experiment.stored_in = std::filesystem::absolute(path);
    experiment.path = experiment.stored_in.parent_path() / experiment.path;
  }
  return results;
}

void save_results(const Results& results, const std::filesystem::path& path, Audience audience) {
  write_file_atomically(path, to_json_text(results, audience));
}

}  // namespace kl
