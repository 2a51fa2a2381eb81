// What edits and recalculation have in common.
#include "workbook/graph/model.hpp"

namespace filldown {

std::optional<cell_formula> model::formula_at(address at) const {
    const node* holder = graph.find(at);
    if (holder == nullptr) return std::nullopt;
    const formula_spellings& spellings = holder->shape->spellings;
    if (holder->is_block()) {
        return cell_formula{holder->kind, spellings.text_at(holder->cells().corner(), workbook), holder->cells()};
    }
    const std::optional<spill> spilled = graph.spills.find(at);
    return cell_formula{holder->kind, spellings.text_at(at, workbook), spilled ? spilled->filled() : area::of(at)};
}

bool model::may_keep(address at, cell error) {
    const cell stored = workbook.get(at);
    return !stored.is_blank() && stored != error && !changes.edit_reaches(at);
}

void model::vacate(const spill& placed) {
    const area& cells = placed.cells;
    for (std::size_t offset = 0; offset < cells.columns(); ++offset) {
        const std::size_t skipped = offset == 0 ? 1 : 0;
        const address top = cells.part(skipped, offset, 1, 1).corner();
        const slice spilled = column_of(top).reserve(top.row, cells.rows() - skipped);
        std::ranges::fill(spilled.edit(), cell());
        spilled.storage->add_types(value_type::blank);
    }
    for (const spill& other : graph.spills.meeting(cells)) {
        if (!other.is_placed) changes.make_stale(other.filled());
    }
}

}  // namespace filldown
