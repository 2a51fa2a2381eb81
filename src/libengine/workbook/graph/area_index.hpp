// Finds, among areas that may overlap, those that meet a given one.
#pragma once

#include <absl/container/btree_set.h>

#include <array>
#include <vector>

#include "formula/address.hpp"
#include "support/function_ref.hpp"

namespace filldown {

class area_index {
public:
    struct item {
        area cells;
        std::uint64_t owner = 0;
    };

    area_index() = default;
    explicit area_index(const std::vector<item>& items);

    void insert(const item& added);
    void erase(const item& removed);
    /// `each` must not change the index.
    void visit(const area& cells, function_ref<void(const item&)> each) const;

private:
    /// Areas of about one size are kept together, so that a corner tells which of them can reach a cell.
    struct entry {
        std::uint32_t size_class;  ///< With the sheet.
        std::int32_t first_column, first_row, negated_last_row, last_column;
        std::uint64_t owner;

        auto operator<=>(const entry&) const = default;
    };
    struct in_order {
        bool operator()(const entry& left, const entry& right) const { return left < right; }
    };

    entry enter(const item& added);
    static entry entry_of(const item& given);
    void visit_class(std::uint32_t size_class, const area& cells, function_ref<void(const item&)> each) const;

    absl::btree_set<entry, in_order> entries_;
    /// For each sheet and column, the classes that have reached it, as bits. Columns 64 apart share a word.
    std::vector<std::array<std::uint64_t, 64>> classes_;
};

}  // namespace filldown
