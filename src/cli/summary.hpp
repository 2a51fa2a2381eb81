// Describes the distribution of a sweep's output, for a terminal.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "value/cell.hpp"

namespace filldown::cli {

class summary {
public:
    void add(std::span<const cell> values);
    /// Its counts, mean, deviation and percentiles, and a histogram.
    std::string describe(const std::string& name) const;

private:
    std::vector<cell> numbers_;
    std::size_t errors_ = 0, others_ = 0;
};

}  // namespace filldown::cli
