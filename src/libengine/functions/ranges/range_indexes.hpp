// What lone cells derive from a range to find things in it. A position counts the range's cells row by row.
//
// Each `of` gives null while scanning is still cheaper, and for cells that are no range.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "functions/context.hpp"

namespace filldown {

using position_list = std::span<const std::uint32_t>;

/// What a cell is equal by.
enum class key_rule : std::uint8_t {
    lookup,     ///< Texts are equal but for letter case.
    criterion,  ///< Besides, a text that reads as a number is that number.
};

cell key_of(const book& source, cell value, key_rule rule);

/// The keys of the cells that are not blank: numbers first, in ascending order. Equal keys are in order of position.
class sorted_cells {
public:
    sorted_cells(const book& source, const grid& cells, key_rule rule);
    static std::shared_ptr<const sorted_cells> of(const context& here, const grid& cells, key_rule rule);

    std::size_t count_before(cell key) const;
    std::size_t count_up_to(cell key) const;
    position_list positions_of(cell key) const;
    std::span<const cell> keys() const { return keys_; }
    /// The first and the last, if there is any.
    position_list outer_blanks() const { return outer_blanks_; }

    std::size_t bytes_held() const { return keys_.size() * (sizeof(cell) + sizeof(std::uint32_t)); }

private:
    std::vector<cell> keys_;
    std::vector<std::uint32_t> positions_, outer_blanks_;
};

/// The texts, in collation order.
class collated_texts {
public:
    collated_texts(const text_pool& texts, const grid& cells);
    static std::shared_ptr<const collated_texts> of(const context& here, const grid& cells);

    std::size_t count_before(std::string_view text) const;

    std::span<const cell> texts() const { return sorted_; }

    std::size_t bytes_held() const { return sorted_.capacity() * sizeof(cell); }

private:
    const text_pool& pool_;
    std::vector<cell> sorted_;
};

class positions_by_type {
public:
    explicit positions_by_type(const grid& cells);
    static std::shared_ptr<const positions_by_type> of(const context& here, const grid& cells);

    /// In ascending order; none for blanks.
    position_list operator[](value_type type) const { return positions_[static_cast<std::size_t>(type)]; }

    std::size_t bytes_held() const;

private:
    std::vector<std::uint32_t> positions_[5];
};

/// Every few bytes of every text, sorted, so that a pattern need only be tried where its rarest plain part occurs.
class text_fragments {
public:
    text_fragments(const text_pool& texts, const grid& cells);
    static std::shared_ptr<const text_fragments> of(const context& here, const grid& cells);

    /// In ascending order, the positions of all the texts that may match; nothing if they are too many to be a help.
    std::optional<std::vector<std::uint32_t>> candidates(std::string_view pattern) const;

    std::size_t bytes_held() const { return fragments_.size() * (sizeof(cell) + sizeof(std::uint32_t)); }

private:
    position_list positions_of(std::string_view bytes) const;

    std::vector<std::uint64_t> fragments_;
    std::vector<std::uint32_t> positions_;
    std::size_t most_candidates_ = 0;
};

/// Calls `visit(cell, position)` for each cell that is not blank, until it returns false.
template <class Visit>
void for_each_filled(const grid& cells, const Visit& visit) {
    cells.scan([&](std::span<const cell> stretch, std::size_t position) {
        for (const cell each : stretch) {
            if (!each.is_blank() && !visit(each, position)) return false;
            ++position;
        }
        return true;
    });
}

}  // namespace filldown
