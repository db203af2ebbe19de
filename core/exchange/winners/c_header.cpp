#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/exchange/winners/shipment.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

constexpr std::string_view types = R"(
#ifndef KL_TUNED_{name}
#define KL_TUNED_{name}

typedef struct {{
  const char* kernel;
  unsigned dimensions;
  size_t global[3];
  size_t local[3]; /* All 0 when the driver is to choose: pass NULL. */
  size_t local_bytes[{local_arguments}]; /* Of its local arguments, in order. */
}} {name}_launch;

typedef struct {{
  const char* platform; /* CL_PLATFORM_NAME. */
  const char* device;   /* CL_DEVICE_NAME; NULL in the one setting for all devices. */
{members}  const char* variant;
  const char* options; /* For clBuildProgram. */
  double time_ns;      /* As measured on that device. */
  unsigned launch_count;
  {name}_launch launches[{launches}];
}} {name}_setting;

static const {name}_setting {name}_settings[] = {{
{rows}}};
)";

constexpr std::string_view lookup = R"(
/* The setting of the nearest size on that device or, on any other device, the one for all devices. NULL if there
   is neither. The platform may be NULL. Global sizes and options are those of the setting's own size. */
static inline const {name}_setting* {name}_lookup(const char* platform, const char* device{parameters}) {{
  const {name}_setting* best = NULL;
  double best_distance = 0;
  for (size_t i = 0; i < sizeof {name}_settings / sizeof {name}_settings[0]; ++i) {{
    const {name}_setting* each = &{name}_settings[i];
    const double distance = {distance};
    if (each->device ? !kl_tuned_same(device, each->device) || (platform && !kl_tuned_same(platform, each->platform))
                     : best && best->device)
      continue;
    if (best && distance >= best_distance) continue;
    best = each;
    best_distance = distance;
  }}
  return best;
}}

#endif
)";

constexpr std::string_view preamble = R"(
#include <stddef.h>
#include <string.h>

#ifndef KL_TUNED_HELPERS
#define KL_TUNED_HELPERS

/* Some drivers put spaces round their names. */
static inline int kl_tuned_same(const char* given, const char* known) {
  if (!given) return 0;
  given += strspn(given, " ");
  if (strncmp(given, known, strlen(known)) != 0) return 0;
  given += strlen(known);
  return given[strspn(given, " ")] == '\0';
}

/* The ratio of two sizes, from 1 up. */
static inline double kl_tuned_ratio(double a, double b) {
  const double least = a < b ? a : b;
  const double most = a < b ? b : a;
  return least > 0 ? most / least : 1 + most - least;
}

#endif
)";

/// Octal escapes end by themselves, and a question mark could start a trigraph.
std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c < ' ' || c > '~') {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      literal += c == '"' || c == '\\' || c == '?' ? std::string{'\\', c} : std::string{c};
    }
  }
  return literal + '"';
}

std::string c_comment(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) < ' ') text[at] = ' ';
    const std::string pair = text.substr(at, 2);
    if (pair == "*/" || pair == "/*" || pair == "??") text.insert(at + 1, " ");
  }
  return "/* " + text + " */";
}

/// In lower case, since the program may have macros of the parameters' own names. It is added to `taken`.
std::string c_name(std::string_view text, std::set<std::string>& taken) {
  std::string name = lower_case(text);
  std::ranges::replace_if(name, [](char c) { return c < 0 || !is_word_character(c); }, '_');
  if (!is_identifier(name) || name.starts_with('_')) name.insert(0, "k");
  while (!taken.insert(name).second) name += '_';
  return name;
}

std::string c_numbers(const std::vector<std::uint64_t>& numbers) {
  return numbers.empty() ? "{0}" : fmt::format("{{{}}}", fmt::join(numbers, ", "));
}

class Section {
public:
  Section(const Shipment& shipment, std::string name) : shipment_(shipment), name_(std::move(name)) {
    for (const ShippedSetting& setting : shipment.settings) {
      add_members(setting.cell->problem, "size_", sizes_);
      add_members(setting.cell->tuning, "tuned_", tuned_);
    }
  }

  std::string text() const {
    std::string members;
    std::string parameters;
    std::vector<std::string> ratios;
    for (const Member& size : sizes_) {
      members += fmt::format("  {} {};\n", size.is_whole ? "long long" : "double", size.identifier);
      parameters += ", double " + size.identifier;
      ratios.push_back(fmt::format("kl_tuned_ratio({0}, (double)each->{0})", size.identifier));
    }
    for (const Member& value : tuned_)
      members += fmt::format("  {} {};\n", value.is_whole ? "long long" : "double", value.identifier);
    std::string rows;
    std::size_t launches = 1;
    std::size_t local_arguments = 1;
    for (const ShippedSetting& setting : shipment_.settings) {
      rows += row(setting);
      launches = std::max(launches, setting.launches.size());
      for (const ShippedLaunch& launch : setting.launches)
        local_arguments = std::max(local_arguments, launch.local_bytes.size());
    }
    using fmt::arg;
    return fmt::format(fmt::runtime(types), arg("name", name_), arg("members", members), arg("rows", rows),
                       arg("launches", launches), arg("local_arguments", local_arguments)) +
           fmt::format(fmt::runtime(lookup), arg("name", name_), arg("parameters", parameters),
                       arg("distance", ratios.empty() ? "1" : join(ratios, " * ")));
  }

private:
  struct Member {
    std::string name;  ///< The parameter's.
    std::string identifier;
    bool is_whole = true;
  };

  void add_members(const Values& values, const std::string& prefix, std::vector<Member>& members) {
    for (const auto& [name, value] : values) {
      Member* member = find_named(members, name);
      if (member == nullptr)
        member = &members.emplace_back(Member{name, c_name(prefix + name, identifiers_)});
      member->is_whole = member->is_whole && value == std::floor(value) && std::abs(value) <= INT64_MAX;
    }
  }

  std::string row(const ShippedSetting& setting) const {
    const Device* device = setting.device;
    std::vector<std::string> values{device != nullptr ? c_string(trim(device->platform)) : "NULL",
                                    device != nullptr ? c_string(trim(device->name)) : "NULL"};
    values.reserve(values.size() + sizes_.size() + tuned_.size());
    const Values params = setting.cell->params();
    for (const auto* members : {&sizes_, &tuned_}) {
      for (const Member& member : *members) {
        const Exact value = find_exact(params, member.name).value_or(0);
        values.push_back(member.is_whole ? format_exact(value)
                                         : fmt::format("{:#}", static_cast<double>(value)));
      }
    }
    std::string launches;
    for (const ShippedLaunch& launch : setting.launches) {
      std::vector<std::uint64_t> bytes;
      bytes.reserve(launch.local_bytes.size());
      for (const auto& argument : launch.local_bytes)
        bytes.push_back(static_cast<std::uint64_t>(argument.second));
      launches += fmt::format("    {{{}, {}, {}, {}, {}}}, {}\n", c_string(launch.kernel),
                              launch.global.size(), c_numbers(launch.global), c_numbers(launch.local),
                              c_numbers(bytes), c_comment("global: " + launch.global_formula));
    }
    return fmt::format(
        "  {}\n  {{{},\n   {}, {}, {:.0f}, {}, {{\n{}  }}}},\n",
        c_comment(device != nullptr ? device->id : "For all devices: " + describe_costs(setting)),
        join(values, ", "), c_string(setting.cell->variant), c_string(setting.options), setting.time_ns,
        setting.launches.size(), launches);
  }

  const Shipment& shipment_;
  std::string name_;
  std::set<std::string> identifiers_{"size_t"};
  std::vector<Member> sizes_;
  std::vector<Member> tuned_;
};

}  // namespace

std::string to_c_header(const std::vector<Shipment>& shipments) {
  std::string text = fmt::format("/* {}, for C99 and C++. */\n{}", winners_title, preamble);
  std::set<std::string> names;
  for (const Shipment& shipment : shipments)
    text += Section(shipment, c_name(shipment.experiment->name, names)).text();
  return text;
}

}  // namespace kl
