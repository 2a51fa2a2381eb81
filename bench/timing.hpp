// Times a piece of work.
#pragma once

#include <algorithm>
#include <chrono>

namespace bench {

template <class Work>
double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best of at least three runs, and of as many more as fit in the budget.
template <class Work>
double best_seconds_of(const Work& work, double budget_seconds = 0.3) {
    double best = seconds_of(work), spent = best;
    for (int runs = 1; runs < 3 || spent < budget_seconds; ++runs) {
        const double seconds = seconds_of(work);
        best = std::min(best, seconds);
        spent += seconds;
    }
    return best;
}

}  // namespace bench
