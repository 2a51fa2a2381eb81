// Views of columns for references that hang over the edge of a table, as those of a moving average do.
#pragma once

#include <vector>

#include "store/book.hpp"

namespace filldown {

/// Such a view has to be a copy, and those of one column that lie a few rows apart share it. The cells that have been
/// viewed must not change while it lasts.
class overhanging_views {
public:
    explicit overhanging_views(const book& source) : book_(source) {}

    /// As `book::view`, for areas of one height.
    slice view(const area& cells);

private:
    static constexpr std::int32_t margin = 1024;

    /// It has room for `margin` rows on either side of the first view, of which it holds those that have been viewed.
    struct shared_copy {
        address origin;
        slice cells;
        std::int32_t first_held, end_held;

        slice rows(std::int32_t first, std::int32_t end) const {
            return cells.part(first - origin.row + margin, end - first);
        }
    };

    const book& book_;
    std::vector<shared_copy> copies_;
};

}  // namespace filldown
