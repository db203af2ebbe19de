#include "core/exchange/winners/take_home.h"

#include <fmt/format.h>

#include <array>

#include "core/exchange/winners/shipment.h"
#include "core/support/json.h"
#include "core/support/paths.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

std::string heading_of(const Experiment& experiment, const ShippedSetting& setting) {
  const std::string problem = to_string(setting.cell->problem);
  const std::string what = experiment.name + (problem.empty() ? "" : " at " + problem);
  if (setting.device == nullptr)
    return fmt::format("{}, one setting for all devices: {}", what, describe_costs(setting));
  return fmt::format("{} on {} ({}): {}{}", what, setting.device->id, setting.device->name,
                     format_time(setting.time_ns),
                     setting.start_ns > 0 ? ", from " + format_time(setting.start_ns) : "");
}

std::string text_of(const ShippedLaunch& launch) {
  std::string text =
      fmt::format("  Launch {}: global {{{}}}, local {}", launch.kernel, fmt::join(launch.global, ", "),
                  launch.local.empty() ? "NULL" : fmt::format("{{{}}}", fmt::join(launch.local, ", ")));
  for (const auto& [name, bytes] : launch.local_bytes)
    text += fmt::format(", {} bytes for {}", format_exact(bytes), name);
  for (const auto& [name, value] : launch.scalars)
    text += fmt::format(", {} = {}", name, format_exact(value));
  return text + "\n";
}

std::string to_text(const std::vector<Shipment>& shipments) {
  std::string text = std::string(winners_title) + "\n";
  for (const auto& [experiment, settings] : shipments) {
    for (const ShippedSetting& setting : settings) {
      text += fmt::format("\n{}\n", heading_of(*experiment, setting));
      if (experiment->variants.size() > 1) text += fmt::format("  Variant: {}\n", setting.cell->variant);
      if (!setting.cell->tuning.empty())
        text += fmt::format("  Tuning: {}\n", to_string(setting.cell->tuning));
      text += fmt::format("  Build options: {}\n", setting.options.empty() ? "none" : setting.options);
      for (const auto& [name, value] : setting.macros)
        text += fmt::format("    #define {} {}\n", name, value);
      for (const ShippedLaunch& launch : setting.launches) text += text_of(launch);
    }
  }
  return text;
}

Json json_of_setting(const ShippedSetting& setting) {
  const Cell& cell = *setting.cell;
  Json json = Json::object();
  if (const Device* device = setting.device)
    json["device"] = {{"id", device->id},
                      {"name", device->name},
                      {"platform", device->platform},
                      {"driver_version", device->driver_version}};
  json["problem"] = json_of(cell.problem);
  json["variant"] = cell.variant;
  json["tuning"] = json_of(cell.tuning);
  json["flags"] = cell.flags;
  json["macros"] = json_of(setting.macros);
  json["options"] = setting.options;
  for (const ShippedLaunch& launch : setting.launches) {
    json["launches"].push_back({{"kernel", launch.kernel},
                                {"global", launch.global},
                                {"local", launch.local.empty() ? Json() : Json(launch.local)},
                                {"global_formula", launch.global_formula},
                                {"local_bytes", json_of(launch.local_bytes)},
                                {"scalars", json_of(launch.scalars)}});
  }
  for (const ShippedSetting::Cost& cost : setting.costs)
    json["costs"].push_back({{"device", cost.device}, {"median_ns", cost.time_ns}, {"ratio", cost.ratio}});
  if (setting.device == nullptr) return json;
  json["median_ns"] = setting.time_ns;
  json["start_ns"] = setting.start_ns > 0 ? Json(setting.start_ns) : Json();
  json["mark"] = setting.mark;
  return json;
}

std::string to_json(const std::vector<Shipment>& shipments) {
  Json json{{"title", winners_title}, {"format", 1}, {"lab_version", lab_version()}};
  for (const auto& [experiment, settings] : shipments) {
    Json entry{{"name", experiment->name}, {"winners", Json::array()}, {"for_all_devices", Json::array()}};
    for (const ShippedSetting& setting : settings)
      entry[setting.device != nullptr ? "winners" : "for_all_devices"].push_back(json_of_setting(setting));
    json["experiments"].push_back(std::move(entry));
  }
  return dump_json(json, 2) + "\n";
}

}  // namespace

std::string_view to_string(WinnersFormat format) {
  static constexpr std::array names{"text", "header", "json"};
  return names.at(static_cast<std::size_t>(format));
}

WinnersFormat winners_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".txt") return WinnersFormat::text;
  if (extension == ".h" || extension == ".hpp") return WinnersFormat::header;
  if (extension == ".json") return WinnersFormat::json;
  throw Error("cannot tell the format of " + path.string() + "; end its name in .txt, .h or .json");
}

std::string export_winners(const Analysis& analysis, const Cells& cells, WinnersFormat format) {
  const std::vector<Shipment> shipments = make_shipments(analysis, cells);
  if (shipments.empty()) throw Error("there is no winner to export: no kernel has a right answer and a time");
  if (format == WinnersFormat::text) return to_text(shipments);
  return format == WinnersFormat::header ? to_c_header(shipments) : to_json(shipments);
}

}  // namespace kl
