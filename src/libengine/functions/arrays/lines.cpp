// Moves the lines of arrays.
#include "functions/arrays/lines.hpp"

#include <numeric>

#include "filldown/limits.hpp"
#include "value/cell_scans.hpp"

namespace filldown {

cell first_error(const grid& cells) {
    cell error;
    cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        error = first_error(stretch);
        return !error.is_error();
    });
    return error;
}

line_list first_lines(std::size_t count) {
    line_list lines(count);
    std::iota(lines.begin(), lines.end(), 0);
    return lines;
}

operand gather_lines(const grid& cells, orientation along, std::span<const std::uint32_t> chosen) {
    if (chosen.empty()) return error_code::calc;
    const std::size_t length = line_count(cells, across(along));
    if (!matrix::fits(chosen.size(), length)) return error_code::num;
    const std::size_t used = used_lines(cells, along), used_length = used_lines(cells, across(along));
    matrix result = along == orientation::rows ? matrix(chosen.size(), length) : matrix(length, chosen.size());
    for (std::size_t line = 0; line < chosen.size(); ++line) {
        if (line % 256 == 0) limited_job::check();
        if (chosen[line] >= used) continue;
        for (std::size_t place = 0; place < used_length; ++place) {
            if (along == orientation::rows) {
                result.at(line, place) = cells.at(chosen[line], place);
            } else {
                result.at(place, line) = cells.at(place, chosen[line]);
            }
        }
    }
    return result;
}

void paste(const grid& cells, matrix& target, std::size_t top, std::size_t left) {
    const matrix source = cells.to_matrix();
    for (std::size_t row = 0; row < source.rows; ++row)
        std::copy_n(&source.cells[row * source.columns], source.columns, &target.at(top + row, left));
}

matrix transposed(const matrix& given) {
    constexpr std::size_t band_rows = 32;  // So that what is read and what is written both stay in cache.
    matrix result(given.columns, given.rows);
    for (std::size_t top = 0; top < given.rows; top += band_rows) {
        const std::size_t bottom = std::min(top + band_rows, given.rows);
        for (std::size_t across = 0; across < given.columns; ++across) {
            for (std::size_t down = top; down < bottom; ++down) result.at(across, down) = given.at(down, across);
        }
    }
    return result;
}

}  // namespace filldown
