#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/data/picture.h"
#include "core/model/experiment.h"
#include "core/model/job.h"
#include "core/model/signature.h"

/// From an experiment's expressions to the numbers and bytes that a worker needs. Mistakes throw Error.
namespace kl {

/// The buffers without their blobs: a fill that is no pattern is left as zeros.
std::vector<BufferSpec> buffer_specs(const Experiment& experiment, const Values& scope);

/// That of the first buffer that a picture fills; 0 by 0 when there is none.
PictureSize input_picture_size(const Experiment& experiment, const Values& problem);

/// Empty for a fill from an expression or a file.
std::optional<Pattern> pattern_of(const Experiment& experiment, const Buffer& buffer, const Fill& fill,
                                  const Values& scope);

/// Steps with their loops unrolled and their swaps resolved. Arguments wait for the kernels' signatures.
class Schedule {
public:
  Schedule(const Experiment& experiment, const std::vector<Step>& steps, const Values& scope);

  /// With the launches' sizes, but no arguments.
  const Job& outline() const { return job_; }
  Job bind(const std::vector<KernelSignature>& kernels) const;

private:
  struct Origin {
    const Step* step;
    Values scope;
    std::vector<std::uint32_t> places;
  };

  void unroll(const std::vector<Step>& steps);
  void add_launch(const Step& step);
  std::pair<std::uint32_t, std::uint32_t> two_alike(const Step& step) const;

  const Experiment& experiment_;
  Values scope_;
  Job job_;
  std::vector<Origin> origins_;
  std::map<std::tuple<const Step*, Values, std::vector<std::uint32_t>>, std::uint32_t> known_;
  std::size_t steps_taken_ = 0;
};

/// A baseline's one call. `threads` is how many it may use.
Job baseline_job(const Experiment& experiment, const Baseline& baseline, const Values& scope, int threads);

/// The flags with the -D values and, for a baseline, what its threading needs.
std::string build_options(const Experiment& experiment, const Variant& variant, const std::string& flags,
                          const Values& scope);
std::string build_options(const Experiment& experiment, const Baseline& baseline, const std::string& flags,
                          const Values& scope);

}  // namespace kl
