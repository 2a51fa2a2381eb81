#include "functions/operand.hpp"

#include <fmt/core.h>

#include "filldown/failure.hpp"

namespace filldown {

matrix::matrix(std::size_t height, std::size_t width, cell fill) : rows(height), columns(width) {
    if (!fits(height, width)) {
        throw failure(fmt::format("an array of {} rows by {} columns is past the limit of {} cells", height, width,
                                  largest_array));
    }
    cells.assign(height * width, fill);
}

operand::operand(area_list areas) : held_(std::make_shared<const area_list>(std::move(areas))) {}

operand::operand(matrix array) : held_(std::make_shared<const matrix>(std::move(array))) {}

}  // namespace filldown
