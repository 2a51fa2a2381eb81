// Goes down a sheet, and tells which columns of each row some areas cover.
#pragma once

#include <span>
#include <vector>

#include "formula/address.hpp"

namespace filldown::xlsx {

struct column_span {
    std::int32_t first, last;
};

class area_sweep {
public:
    static constexpr std::int32_t no_row = most_rows;

    /// The areas may overlap, and are in order of their first rows.
    explicit area_sweep(std::span<const area> areas) : waiting_(areas) {}

    /// In order, and apart. Rows are asked for from the top down.
    std::span<const column_span> columns_in(std::int32_t row) {
        if (row >= next_change_) move_to(row);
        return columns_;
    }
    bool covers(std::int32_t row, std::int32_t column);
    /// The first row from this one on that is covered anywhere, or `no_row`.
    std::int32_t next_row(std::int32_t row) { return columns_in(row).empty() ? next_change_ : row; }

private:
    void move_to(std::int32_t row);

    std::span<const area> waiting_;
    std::vector<area> active_;
    std::vector<column_span> columns_;
    std::int32_t next_change_ = 0;
};

std::vector<area> sorted_by_row(std::vector<area> areas);

}  // namespace filldown::xlsx
