// Places, as Excel writes them.
#include "formula/address.hpp"

namespace filldown {

std::string column_name(std::int32_t column) {
    constexpr std::int32_t letters = 26;
    std::string name;
    for (std::int32_t rest = column; rest >= 0; rest = rest / letters - 1) {
        name.insert(name.begin(), static_cast<char>('A' + rest % letters));
    }
    return name;
}

std::string to_string(const area& cells) {
    const auto name = [](std::int32_t row, std::int32_t column) {
        return column_name(column) + std::to_string(row + 1);
    };
    const std::string corner = name(cells.first_row, cells.first_column);
    return cells.is_single() ? corner : corner + ':' + name(cells.last_row, cells.last_column);
}

}  // namespace filldown
