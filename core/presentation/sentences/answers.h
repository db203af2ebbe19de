#pragma once

#include <string>
#include <vector>

#include "core/presentation/sentences/conclusions.h"

/// The parts of conclude(). Each adds its sentences if the cells can answer its question, and else nothing.
namespace kl::answers {

struct Subject {
  const Analysis& analysis;
  std::string experiment;
  Question question;
  /// The main problem's cells. Of a sweep of cores, only the last. For all but launch_cost(), one is sound.
  Cells problem;
};

void devices(const Subject& subject, Conclusions& out);
void native(const Subject& subject, Conclusions& out);
void flags(const Subject& subject, Conclusions& out);
void portability(const Subject& subject, Conclusions& out);
void tuning(const Subject& subject, Conclusions& out);

void scaling(const Subject& subject, Conclusions& out);
void launch_cost(const Subject& subject, Conclusions& out);
void crossover(const Subject& subject, Conclusions& out);
void roofline(const Subject& subject, Conclusions& out);
void cost(const Subject& subject, Conclusions& out);

// From the watched run. The first needs no sound cell.
void findings(const Subject& subject, Conclusions& out);
void reasons(const Subject& subject, Conclusions& out);
void advice(const Subject& subject, Conclusions& out);

}  // namespace kl::answers
