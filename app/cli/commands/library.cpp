#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/formats/experiment_file.h"
#include "core/support/json.h"

namespace kl::cli::library_command {
namespace {

int list(bool as_json) {
  Json json = Json::array();
  Table table{.columns = {{"Name"}, {"Question"}, {"Title"}}};
  for (const LibraryEntry& entry : list_library()) {
    const std::string question(to_string(entry.question));
    json.push_back({{"name", entry.name},
                    {"title", entry.title},
                    {"description", entry.description},
                    {"question", question},
                    {"path", entry.path.string()}});
    table.add_plain_row({entry.name, question, entry.title});
  }
  if (as_json) {
    std::puts(dump_json(json, 2).c_str());
  } else {
    print_line(table_text(table));
    print_line("\nRun one with 'kernel-lab run NAME', or open it with 'kernel-lab NAME'.");
  }
  return exit_ok;
}

const Command command{"library", 20, "List the bundled experiments", [](Options& options) -> Action {
                        auto json = std::make_shared<bool>(false);
                        options.flag("--json", *json, "Print JSON, with descriptions and paths");
                        return [json] { return list(*json); };
                      }};

}  // namespace
}  // namespace kl::cli::library_command
