// Describes a result, so that it can be compared.
#pragma once

#include <fmt/core.h>
#include <xxhash.h>

#include <cmath>

#include "filldown/column.hpp"

namespace bench {

/// A sum for comparing with peers, and a digest for comparing engines to the bit.
inline std::string summarize(const filldown::column& result) {
    std::vector<double> numbers(result.size());
    result.copy_numbers(numbers);
    double sum = 0;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
        if (result.type(row) == filldown::value_type::text)
            numbers[row] = static_cast<double>(std::get<std::string>(result[row]).size());
        if (!std::isnan(numbers[row])) sum += numbers[row];
    }
    return fmt::format(R"("sum": {}, "digest": "{:016x}")", sum,
                       XXH3_64bits(numbers.data(), numbers.size() * sizeof(double)));
}

}  // namespace bench
