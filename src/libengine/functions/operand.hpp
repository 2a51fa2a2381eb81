// What an expression in one cell evaluates to.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "formula/address.hpp"
#include "value/cell.hpp"

namespace filldown {

/// A function whose array would be larger gives #NUM!.
inline constexpr std::size_t largest_array = std::size_t{1} << 26;

/// An array of at least one cell.
struct matrix {
    std::size_t rows, columns;
    std::vector<cell> cells;  ///< Row by row.

    /// Throws failure if it does not fit.
    matrix(std::size_t height, std::size_t width, cell fill = {});
    static constexpr bool fits(std::size_t height, std::size_t width) {
        return height <= largest_array && width <= largest_array && height * width <= largest_array;
    }

    cell& at(std::size_t row, std::size_t column) { return cells[row * columns + column]; }
    cell at(std::size_t row, std::size_t column) const { return cells[row * columns + column]; }
};

struct lambda;
/// A union, or a reference across sheets.
using area_list = std::vector<area>;

class operand {
public:
    /// An omitted argument.
    operand() = default;
    template <std::convertible_to<cell> Scalar>
    operand(Scalar scalar) : held_(cell(scalar)) {}
    operand(const area& cells) : held_(cells) {}
    operand(area_list areas);
    operand(matrix array);
    operand(std::shared_ptr<const lambda> callable) : held_(std::move(callable)) {}

    bool is_omitted() const { return held_.index() == 0; }
    bool is_reference() const { return as_area() != nullptr || as_area_list() != nullptr; }

    // Each is null if the operand is something else.
    const cell* as_cell() const { return std::get_if<cell>(&held_); }
    const area* as_area() const { return std::get_if<area>(&held_); }
    const area_list* as_area_list() const { return shared<area_list>(); }
    const matrix* as_matrix() const { return shared<matrix>(); }
    const lambda* as_lambda() const { return shared<lambda>(); }

private:
    template <class Held>
    const Held* shared() const {
        const auto* pointer = std::get_if<std::shared_ptr<const Held>>(&held_);
        return pointer != nullptr ? pointer->get() : nullptr;
    }

    std::variant<std::monostate, cell, area, std::shared_ptr<const area_list>, std::shared_ptr<const matrix>,
                 std::shared_ptr<const lambda>>
        held_;
};

}  // namespace filldown
