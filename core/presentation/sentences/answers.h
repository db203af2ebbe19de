#pragma once

#include <string>
#include <vector>

#include "core/presentation/sentences/conclusions.h"

/// The parts of conclude(). Each adds its sentences if the cells can answer its question, and else nothing.
namespace kl::answers {

struct Topic {
  const Analysis& analysis;
  std::string experiment;
  Question question;
  /// The main problem's cells. Of a sweep of cores, only the last. For all but launch_cost(), one is sound.
  Cells problem;
};

void devices(const Topic& topic, Conclusions& out);
void native(const Topic& topic, Conclusions& out);
void flags(const Topic& topic, Conclusions& out);
void portability(const Topic& topic, Conclusions& out);
void tuning(const Topic& topic, Conclusions& out);

void scaling(const Topic& topic, Conclusions& out);
void launch_cost(const Topic& topic, Conclusions& out);
void crossover(const Topic& topic, Conclusions& out);
void roofline(const Topic& topic, Conclusions& out);
void cost(const Topic& topic, Conclusions& out);

// From the watched run. The first needs no sound cell.
void findings(const Topic& topic, Conclusions& out);
void reasons(const Topic& topic, Conclusions& out);
void advice(const Topic& topic, Conclusions& out);

}  // namespace kl::answers
