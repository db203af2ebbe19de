#pragma once

#include <deque>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "core/devices/link.h"

namespace kl {

/// How to reach a device.
struct Route {
  Device device;
  Link* link = nullptr;
  std::uint32_t server = 0;
  int index = 0;  ///< Among the driver's devices.
};

/// Every machine's agent, and the devices behind them.
class Fleet {
public:
  explicit Fleet(Settings settings);

  /// Connects, at once, to each machine that is not connected. One that fails is listed among the problems.
  /// A host that could not be reached can take long to fail again, so it is left alone unless `retry_hosts`.
  void connect(const std::stop_token& stop, const WaitListener& waiting, bool retry_hosts);

  const Settings& settings() const { return settings_; }
  const Inventory& inventory() const { return inventory_; }
  /// Null for an unknown id.
  const Route* route(const std::string& id) const;
  /// The devices and compilers with these ids, or all for none. Throws Error for an unknown id.
  std::vector<Device> choose(const std::vector<std::string>& ids) const;
  /// A driver that is not a part of the inventory, on this machine. Throws protocol::Failed.
  Route add_driver(const DriverSetting& driver, const std::stop_token& stop);
  void reset_servers();
  /// Tells other labs on the machines that this one is at work, until rest().
  void announce();
  void rest();

private:
  struct Member {
    explicit Member(std::optional<HostSetting> host) : link(std::move(host)) {}
    Link link;
    protocol::Survey survey;
    std::string problem;
  };

  void survey(Member& member, const std::stop_token& stop, const WaitListener& waiting) const;
  void list(Member& member);

  Settings settings_;
  std::deque<Member> members_;
  Inventory inventory_;
  std::map<std::string, Route> routes_;
  bool announced_ = false;
  bool listed_ = false;
};

}  // namespace kl
