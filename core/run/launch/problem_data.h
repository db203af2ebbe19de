#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/buffer_data.h"
#include "core/model/experiment.h"
#include "core/model/job.h"

namespace kl {

/// The contents of one problem's buffers that a worker cannot make from a pattern: those from expressions,
/// from files, and from preparing steps. Mistakes throw Error.
class ProblemData {
public:
  ProblemData(const Experiment& experiment, Values problem, std::stop_token stop);

  const Experiment& experiment() const { return experiment_; }
  const Values& problem() const { return problem_; }
  /// With every tuning parameter at its first value.
  const std::vector<BufferSpec>& buffers() const { return buffers_; }

  /// Names the blobs in a job's buffers, and makes those that are new.
  void attach_blobs(Job& job, const Values& scope);
  const std::string& blob(const std::string& name) const { return blobs_.at(name); }
  /// Replaces an input with what the preparing steps made of it.
  void set_input(std::size_t buffer, std::string bytes);

  BufferData input(std::size_t buffer);
  BufferData expected(std::size_t buffer) const;

private:
  std::string contents(std::size_t buffer, const Fill& fill, const BufferSpec& spec,
                       const Values& scope) const;
  std::string blob_name(std::size_t buffer, const BufferSpec& spec, const Values& scope);
  std::string keep(std::string bytes);

  const Experiment& experiment_;
  Values problem_;
  Values scope_;
  std::stop_token stop_;
  std::vector<BufferSpec> buffers_;
  std::map<std::string, std::string> blobs_;  ///< By content hash.
  std::map<std::pair<std::size_t, Values>, std::string> made_;
  std::map<std::size_t, std::string> prepared_;
};

}  // namespace kl
