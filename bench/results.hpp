// Describes a result, and saves tables, so that peers can be given the same data and compared.
#pragma once

#include <fmt/format.h>
#include <xxhash.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "filldown/column.hpp"

namespace bench {

/// A sum to read, and a digest for comparing engines to the bit.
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

/// An error is its name.
inline std::string as_json(const filldown::value& each) {
    if (const double* number = std::get_if<double>(&each)) return fmt::to_string(*number);
    return std::holds_alternative<filldown::blank>(each) ? "null" : fmt::format("{:?}", filldown::to_string(each));
}

/// A file for each column, in the order of their names: raw float64 if it has only numbers, and otherwise JSON.
inline void save(const std::filesystem::path& folder, const filldown::table& columns) {
    std::filesystem::create_directories(folder);
    for (int index = 0; const auto& [name, values] : columns) {
        const bool is_raw = values.has_only_numbers();
        std::ofstream file(folder / fmt::format("{:03}-{}.{}", index++, name, is_raw ? "f64" : "json"));
        file.exceptions(std::ios::failbit | std::ios::badbit);
        if (is_raw) {
            std::vector<double> numbers(values.size());
            values.copy_numbers(numbers);
            file.write(reinterpret_cast<const char*>(numbers.data()), std::ssize(std::as_bytes(std::span(numbers))));
        } else {
            for (std::size_t row = 0; row < values.size(); ++row)
                file << (row == 0 ? '[' : ',') << as_json(values[row]);
            file << ']';
        }
    }
}

}  // namespace bench
