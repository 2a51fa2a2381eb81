// One way to read a range, an array or a single value: as rows and columns of cells.
#pragma once

#include <optional>
#include <span>

#include "functions/operand.hpp"
#include "support/function_ref.hpp"

namespace filldown {

class book;

/// A view: it must not outlive the operand that it was made from.
class grid {
public:
    grid(cell single = {}) : single_(single) {}
    grid(const matrix& array)
        : rows_(array.rows), columns_(array.columns), array_(array.cells.data()), stride_(array.columns) {}
    grid(const book& source, const area& cells)
        : rows_(cells.rows()), columns_(cells.columns()), book_(&source), area_(cells) {}

    std::size_t rows() const { return rows_; }
    std::size_t columns() const { return columns_; }
    std::size_t size() const { return rows_ * columns_; }
    /// Where the cells are, if they are a range; otherwise null.
    const area* cells() const { return book_ != nullptr ? &area_ : nullptr; }

    cell at(std::size_t row, std::size_t column) const;
    /// Counting row by row.
    cell operator[](std::size_t index) const {
        return columns_ == 1 ? at(index, 0) : at(index / columns_, index % columns_);
    }
    /// As Excel stretches an operand: a single row or column repeats, and beyond the edge is #N/A.
    cell broadcast(std::size_t row, std::size_t column) const;

    grid part(std::size_t row, std::size_t column, std::size_t height, std::size_t width) const;
    grid row(std::size_t index) const { return part(index, 0, 1, columns_); }
    grid column(std::size_t index) const { return part(0, index, rows_, 1); }

    /// Only blanks lie below this many rows, and to the right of this many columns: A:A need not be read to its end.
    std::size_t used_rows() const;
    std::size_t used_columns() const;

    /// The fast way to read it all, row by row: passes stretches of cells, each with the index of its first, until
    /// `visit` returns false. Blanks may be left out.
    void scan(function_ref<bool(std::span<const cell>, std::size_t)> visit) const;

    matrix to_matrix() const;
    /// A reference if it is a range; otherwise a value or an array.
    operand to_operand() const;

private:
    std::size_t rows_ = 1, columns_ = 1;
    cell single_;
    const cell* array_ = nullptr;
    std::size_t stride_ = 0;
    const book* book_ = nullptr;
    area area_;
};

}  // namespace filldown
