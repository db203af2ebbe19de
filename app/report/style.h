#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace kl::report {

struct Section {
  std::string_view name;  ///< As the command line takes it.
  std::string_view title;
};

/// In a report's order.
inline constexpr std::array<Section, 12> sections{{{"conclusions", "Conclusions"},
                                                   {"charts", "Charts"},
                                                   {"measurements", "Measurements"},
                                                   {"profile", "Cost by line"},
                                                   {"findings", "Findings"},
                                                   {"flags", "Flag effects"},
                                                   {"failures", "Failures"},
                                                   {"logs", "Build logs"},
                                                   {"printed", "Printed by kernels"},
                                                   {"method", "Method"},
                                                   {"machines", "Machines and drivers"},
                                                   {"source", "Source"}}};

/// What the author of a report chooses.
struct Style {
  std::string title;                  ///< Empty is the experiment's.
  std::string notes;                  ///< Plain paragraphs, one a line, which open the report.
  std::vector<std::string> sections;  ///< Names. Empty is all.
};

}  // namespace kl::report
