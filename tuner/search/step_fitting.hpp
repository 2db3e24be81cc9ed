// From the timings of a program's own steps to the entry of their formula.
#pragma once

#include "tuner/search/fitting.hpp"

namespace tilewright::tuner {

/// A candidate that is one more program to compile must save this much of the whole workload.
constexpr double price_of_compile = 0.005;

/// The entry has each shape whose incumbent ran, and each range that has a winner. A candidate
/// takes a shape, or a whole range, only if it saves more than noise and is nowhere slower.
Fit fit_steps(const Task& task, const DeviceInfo& device, const Finals& finals);

/// What a profile keeps of a task's entry: the samples of a range are no pins of their own.
profile::Entry without_samples(const Task& task, profile::Entry entry);

}  // namespace tilewright::tuner
