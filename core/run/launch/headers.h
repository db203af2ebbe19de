#pragma once

#include <optional>
#include <string>

#include "core/run/launch/worker_cell.h"

/// Gets each build the headers that it may want. Nothing here reads C: compilers name the headers, and the
/// lab looks the names up. docs/experiments.md gives the steps.
namespace kl {

/// The headers that a failed build's messages miss, in Clang's words and in GCC's.
std::vector<Include> missed_by(const Build& build);

/// A request for one of the experiment's sources, without its headers.
protocol::BuildRequest source_request(const Experiment& experiment, const std::string& source,
                                      std::string options);

/// Adds the headers that any branch of the source names, and those that they name.
void offer_headers(const Session& session, const Experiment& experiment, protocol::BuildRequest& request);

/// The same with no driver to ask: adds every header that an experiment of some results holds.
void offer_stored_headers(const Experiment& experiment, protocol::BuildRequest& request);

/// Builds, and builds again while the compiler lacks a header that can be added to the request.
protocol::BuildReply build_with_headers(const Session& session, const Experiment& experiment,
                                        WorkerCell& worker, protocol::BuildRequest& request);

/// The built-in driver's signatures and outline, under those of the options that define macros. Empty without
/// that driver.
protocol::BuildReply ask_clang(const Session& session, const Experiment& experiment,
                               protocol::BuildRequest& request);

/// Gives each kernel its outline, and what follows from that.
void add_outlines(std::vector<KernelSignature>& kernels, const Outline& outline);

/// Whether the text stands anywhere in the source, the headers or the options.
bool mentions(const protocol::BuildRequest& request, std::string_view text);

/// A file's text as the builds see it; nothing if there is no such file.
std::optional<std::string> text_of(const Session& session, const Experiment& experiment,
                                   const std::string& key);

/// Lab::read_headers, once the fleet is connected.
void add_all_headers(const Session& session, Experiment& experiment);

/// Adds to an experiment of the results what the session's builds of it have read.
void add_headers_read(const Session& session, Experiment& experiment);

}  // namespace kl
