#include "core/devices/fleet.h"

#include <algorithm>
#include <future>
#include <mutex>

#include "core/devices/device_ids.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::string label_of(const HostSetting& host) {
  return host.name.substr(host.name.rfind('@') + 1);
}

std::uint32_t discovery_ms(const Settings& settings) {
  return static_cast<std::uint32_t>(std::min(settings.timeout_seconds, 30.0) * 1000);
}

}  // namespace

Fleet::Fleet(Settings settings) : settings_(std::move(settings)) {
  members_.emplace_back(std::nullopt);
  std::vector<std::string> labels;
  for (const HostSetting& host : settings_.hosts) {
    if (has(labels, label_of(host))) continue;
    labels.push_back(label_of(host));
    members_.emplace_back(host);
  }
}

void Fleet::survey(Member& member, const std::stop_token& stop, const WaitListener& waiting) const {
  const std::optional<HostSetting>& host = member.link.host();
  // The user's paths are this machine's.
  const protocol::SurveyRequest request =
      host ? protocol::SurveyRequest{} : protocol::SurveyRequest{settings_.drivers, settings_.compilers};
  member.survey = {};
  member.problem.clear();
  try {
    if (!member.link.connected()) member.link.connect(stop, waiting);
    const protocol::Frame answer = member.link.call({.kind = protocol::Kind::survey,
                                                     .text = protocol::encode(request),
                                                     .timeout_ms = discovery_ms(settings_)},
                                                    stop);
    // A stop can cut a driver's discovery short, and that is not the driver's problem.
    if (stop.stop_requested()) throw Cancelled();
    member.survey = protocol::decode<protocol::Survey>(answer.text);
  } catch (const protocol::Failed& failed) {
    member.problem = failed.what();
    return;
  } catch (const protocol::Garbled& garbled) {
    member.problem = garbled.what();
    return;
  }
  if (host) member.survey.machine.name = label_of(*host);
  member.survey.machine.remote = host.has_value();
  assign_ids(member.survey, host ? "@" + label_of(*host) : "");
}

void Fleet::list(Member& member) {
  const std::optional<HostSetting>& host = member.link.host();
  if (!member.problem.empty()) {
    inventory_.problems.push_back(
        {host ? host->name : "kernel-lab-worker", host ? label_of(*host) : "", member.problem});
    return;
  }
  const protocol::Survey& found = member.survey;
  inventory_.machines.push_back(found.machine);
  const auto add = [&](std::vector<Device>& devices, Device device, std::size_t server, std::size_t index) {
    device.machine = found.machine.name;
    if (const auto price = settings_.prices.find(device.id); price != settings_.prices.end())
      device.price = price->second;
    routes_[device.id] = {device, &member.link, static_cast<std::uint32_t>(server), static_cast<int>(index)};
    devices.push_back(std::move(device));
  };
  for (std::size_t server = 0; server < found.drivers.size(); ++server) {
    const protocol::DriverReport& driver = found.drivers[server];
    if (!driver.problem.empty())
      inventory_.problems.push_back({driver.source, found.machine.name, driver.problem});
    for (std::size_t index = 0; index < driver.devices.size(); ++index) {
      Device device = driver.devices[index];
      device.driver = host ? without_home(driver.library, found.home) : driver.library;
      add(inventory_.devices, std::move(device), server, index);
    }
  }
  for (const Device& compiler : found.compilers) add(inventory_.compilers, compiler, found.drivers.size(), 0);
}

void Fleet::connect(const std::stop_token& stop, const WaitListener& waiting, bool retry_hosts) {
  std::mutex mutex;
  const auto tell = [&](const std::string& activity, bool is_queued) {
    const std::lock_guard lock(mutex);
    if (waiting) waiting(activity, is_queued);
  };
  std::vector<std::future<void>> surveys;
  for (Member& member : members_) {
    if (member.link.connected() && !member.survey.drivers.empty()) continue;
    if (member.link.host() && !member.problem.empty() && !retry_hosts) continue;
    surveys.push_back(std::async(std::launch::async, [&] { survey(member, stop, tell); }));
  }
  if (surveys.empty() && listed_) return;
  listed_ = false;
  for (std::future<void>& pending : surveys) pending.get();
  inventory_ = {};
  routes_.clear();
  for (Member& member : members_) list(member);
  listed_ = true;
}

const Route* Fleet::route(const std::string& id) const {
  const auto found = routes_.find(id);
  return found != routes_.end() ? &found->second : nullptr;
}

std::vector<Device> Fleet::choose(const std::vector<std::string>& ids) const {
  std::vector<Device> chosen;
  std::vector<std::string> known;
  for (const auto* devices : {&inventory_.devices, &inventory_.compilers}) {
    for (const Device& device : *devices) {
      known.push_back(device.id);
      if (ids.empty() || has(ids, device.id)) chosen.push_back(device);
    }
  }
  for (const std::string& id : ids) {
    if (has(known, id)) continue;
    std::string message = "there is no device '" + valid_utf8(id) + "'" + suggestion(id, known);
    for (const DriverProblem& problem : inventory_.problems)
      message += "\n" + problem.source + ": " + problem.reason;
    throw Error(message);
  }
  return chosen;
}

Route Fleet::add_driver(const DriverSetting& driver, const std::stop_token& stop) {
  Link& link = members_.front().link;
  const auto server = static_cast<std::uint32_t>(
      protocol::decode<protocol::Number>(
          link.call({protocol::Kind::add_server, protocol::encode(driver)}, stop).text)
          .value);
  const protocol::Frame answer = link.call(
      {.kind = protocol::Kind::describe, .server = server, .timeout_ms = discovery_ms(settings_)}, stop);
  return {protocol::decode<protocol::DriverReport>(answer.text).devices.at(0), &link, server, 0};
}

void Fleet::announce() {
  announced_ = true;
  for (Member& member : members_) member.link.announce(true);
}

void Fleet::rest() {
  reset_servers();
  if (!std::exchange(announced_, false)) return;
  for (Member& member : members_) member.link.announce(false);
}

void Fleet::reset_servers() {
  for (Member& member : members_) member.link.reset_servers();
}

}  // namespace kl
