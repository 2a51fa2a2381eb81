// Joins the pieces of a sheet, and parses each distinct formula once.
#include "workbook/sheet_contents.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "filldown/failure.hpp"
#include "support/parallel.hpp"
#include "workbook/recalculation/data_table.hpp"

namespace filldown {
namespace {

using piece_list = std::span<sheet_feed::contents* const>;
using segment = column_store::segment;

/// Segments that lie closer than this become one.
constexpr std::int32_t widest_gap = 64;
/// In a long column, so many rows at either end may be titles or totals, and are kept apart if their types differ.
constexpr std::size_t heading_rows = 32, long_column = 1024;
/// Rows that differ only in their numbers make one run if there are enough, unless the numbers seldom change.
constexpr std::int32_t shortest_varying_run = 8, longest_varying_stretch = 256;
constexpr std::size_t parses_per_grain = 64;

// Values.

void adopt_copy(column_store& column, std::int32_t first_row, std::span<const cell> cells) {
    if (!cells.empty()) column.adopt(first_row, slice::copy_of(cells));
}

/// A header would otherwise make the whole column's numbers look as if they might be text.
void adopt_with_exact_types(column_store& column, std::int32_t first_row, const slice& joined) {
    const std::span<const cell> cells = joined.cells();
    std::size_t first = 0;
    std::size_t end = cells.size();
    if (cells.size() >= long_column) {
        const type_set body = types_of(cells.subspan(heading_rows, cells.size() - 2 * heading_rows));
        for (first = heading_rows; first > 0 && body.has(cells[first - 1].type());) --first;
        for (end -= heading_rows; end < cells.size() && body.has(cells[end].type());) ++end;
        joined.storage->add_types(body);
    } else {
        joined.storage->add_types(types_of(cells));
    }
    adopt_copy(column, first_row, cells.first(first));
    column.adopt(first_row + static_cast<std::int32_t>(first), joined.part(first, end - first));
    adopt_copy(column, first_row + static_cast<std::int32_t>(end), cells.subspan(end));
}

void join_values(piece_list pieces, std::size_t index, column_store& column) {
    std::vector<segment> parts;
    for (sheet_feed::contents* piece : pieces) {
        if (index >= piece->values.size()) continue;
        const column_store taken = std::move(piece->values[index]);
        parts.insert(parts.end(), taken.segments().begin(), taken.segments().end());
    }
    std::ranges::stable_sort(parts, {}, &segment::first_row);
    for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
        const std::int32_t first_row = first->first_row;
        std::int32_t end_row = first_row;
        for (; end != parts.end() && end->first_row - end_row <= widest_gap; ++end)
            end_row = std::max(end_row, end->end_row());

        const slice joined = slice::allocate(element_type::cell, end_row - first_row, buffer::residence::mirrored);
        cell* const cells = joined.edit().data();
        std::int32_t row = first_row;
        for (segment& part : std::span(first, end)) {
            if (row < part.first_row)
                std::fill(cells + (row - first_row), cells + (part.first_row - first_row), cell());
            std::ranges::copy(part.cells.cells(), cells + (part.first_row - first_row));
            row = std::max(row, part.end_row());
            part.cells = {};
        }
        adopt_with_exact_types(column, first_row, joined);
    }
}

// Formulas.

std::shared_ptr<formula_shape> parse(const book& names, std::string_view text, address origin,
                                     std::span<const std::uint32_t> varying = {}) {
    expression formula;
    try {
        formula = parse_formula(text, names, origin, unknown_names::tolerate, varying);
    } catch (const formula_failure& fault) {
        const std::string cause = fmt::format("a formula that cannot be read ({})", fault.cause());
        formula = {.kind = expression_kind::unknown, .value = names.texts.intern(cause)};
    }
    return formula_shape::of(std::make_shared<const expression>(std::move(formula)), names);
}

/// One parse, and the nodes that share it.
struct parse_job {
    std::span<const formula_stretch> stretches;  ///< Several only if their numbers vary.
    std::shared_ptr<formula_shape> shape;
    std::vector<slice> literals;

    void run(const book& names) {
        const written_formula& first = *stretches[0].formula;
        std::vector<std::uint32_t> varying;
        for (std::uint32_t index = 0; index < first.numbers.size() && stretches.size() > 1; ++index) {
            const auto differs = [&](const formula_stretch& each) {
                return each.formula->numbers[index] != first.numbers[index];
            };
            if (std::ranges::none_of(stretches, differs)) continue;
            varying.push_back(index);
            literals.push_back(column_of_number(index));
        }
        shape = parse(names, first.text, first.origin, varying);
        for (const formula_stretch& each : stretches)
            shape->spellings.add(each.first_row, each.formula->origin, each.formula->text);
    }

    slice column_of_number(std::size_t index) const {
        std::vector<cell> numbers;
        for (const formula_stretch& each : stretches) {
            numbers.insert(numbers.end(), each.last_row - each.first_row + 1, each.formula->numbers[index]);
        }
        return slice::copy_of(numbers);
    }
};

struct by_key {
    std::size_t operator()(const written_formula* formula) const {
        return absl::HashOf(formula->shape, absl::Span<const double>(formula->numbers.data(), formula->numbers.size()));
    }
    bool operator()(const written_formula* left, const written_formula* right) const {
        return left->has_key(right->shape, right->numbers);
    }
};

bool continues(const formula_stretch& above, const formula_stretch& below) {
    return above.last_row + 1 == below.first_row && above.kind == below.kind &&
           above.formula->shape == below.formula->shape;
}

/// How many of the first stretches make one run.
std::size_t run_length(std::span<const formula_stretch> stretches) {
    const auto is_short = [](const formula_stretch& each) {
        return each.last_row - each.first_row < longest_varying_stretch;
    };
    std::size_t count = 1;
    while (count < stretches.size() && is_short(stretches[count - 1]) && is_short(stretches[count]) &&
           continues(stretches[count - 1], stretches[count])) {
        ++count;
    }
    return stretches[count - 1].last_row - stretches[0].first_row + 1 >= shortest_varying_run ? count : 1;
}

class formula_loader {
public:
    formula_loader(model& state, piece_list pieces) : model_(state), pieces_(pieces), sheet_(pieces[0]->sheet) {
        for (sheet_feed::contents* piece : pieces) {
            groups_.merge(piece->groups);
            columns_.resize(std::max(columns_.size(), piece->formulas.size()));
        }
    }

    void load() {
        for (const sheet_feed::contents* piece : pieces_)
            std::ranges::for_each(piece->blocks, [&](const auto& each) { add_block(each); });
        for (std::size_t column = 0; column < columns_.size(); ++column) find_runs(column);
        parallel_for(jobs_.size(), parses_per_grain, [&](std::size_t first, std::size_t last) {
            for (parse_job& job : std::span(jobs_).subspan(first, last - first)) job.run(model_.workbook);
        });
        add_runs();
        for (const sheet_feed::contents* piece : pieces_)
            std::ranges::for_each(piece->spills, [&](const area& each) { add_spill(each); });
    }

private:
    struct found_run {
        area cells;
        formula_kind kind;
        std::size_t job;
    };

    void check_size(const area& cells) const {
        if (matrix::fits(cells.rows(), cells.columns())) return;
        throw failure(
            fmt::format("{}: an array may have at most {} cells", model_.workbook.describe(cells), largest_array));
    }

    void add_block(const fixed_block& block) {
        const area& cells = block.cells;
        check_size(cells);
        if (model_.graph.places().intersects(cells)) return;
        has_blocks_ = true;
        if ((block.inputs.row || block.inputs.column) && cells.first_row > 0 && cells.first_column > 0) {
            return model_.graph.add(make_data_table(cells, block.inputs, model_.workbook));
        }
        std::shared_ptr<formula_shape> shape = parse(model_.workbook, block.text, cells.corner());
        shape->spellings.add(cells.first_row, cells.corner(), block.text);
        model_.graph.add(node::of(std::move(shape), cells, formula_kind::array));
    }

    /// Excel cuts a long shared formula into many groups, which come together again here.
    std::vector<formula_stretch> join_stretches(std::size_t column) const {
        static const written_formula missing{.shape = "a shared formula without a first cell"};
        std::vector<formula_stretch> all;
        for (sheet_feed::contents* piece : pieces_) {
            if (column >= piece->formulas.size()) continue;
            all.insert(all.end(), piece->formulas[column].begin(), piece->formulas[column].end());
            piece->formulas[column] = std::vector<formula_stretch>();
        }
        if (!std::ranges::is_sorted(all, {}, &formula_stretch::first_row))
            std::ranges::stable_sort(all, {}, &formula_stretch::first_row);

        std::size_t count = 0;
        for (formula_stretch next : all) {
            if (next.formula == nullptr) {
                const auto first = groups_.find(next.group);
                next.formula = first != groups_.end() ? first->second : &missing;
            }
            if (count > 0) next.first_row = std::max(next.first_row, all[count - 1].last_row + 1);
            if (count > 0 && continues(all[count - 1], next) && by_key()(all[count - 1].formula, next.formula)) {
                all[count - 1].last_row = std::max(all[count - 1].last_row, next.last_row);
            } else if (next.first_row <= next.last_row) {
                all[count++] = next;
            }
        }
        all.resize(count);
        return all;
    }

    void find_runs(std::size_t index) {
        const auto column = static_cast<std::int32_t>(index);
        columns_[index] = join_stretches(index);
        for (std::span<const formula_stretch> rest = columns_[index]; !rest.empty();) {
            const std::span<const formula_stretch> taken = rest.first(run_length(rest));
            rest = rest.subspan(taken.size());
            const std::size_t job = taken.size() > 1
                                        ? jobs_.size()
                                        : jobs_by_key_.try_emplace(taken[0].formula, jobs_.size()).first->second;
            if (job == jobs_.size()) jobs_.push_back({taken});
            runs_.push_back({{sheet_, taken[0].first_row, column, taken.back().last_row, column}, taken[0].kind, job});
        }
    }

    void add_runs() {
        for (const found_run& found : runs_) {
            node added = node::of(jobs_[found.job].shape, found.cells, found.kind);
            added.formulas.literals = std::move(jobs_[found.job].literals);
            // In a damaged file a formula may stand inside an array formula, which then gives way.
            if (has_blocks_) model_.graph.remove(found.cells);
            model_.graph.add(std::move(added));
        }
    }

    void add_spill(const area& cells) {
        check_size(cells);
        const node* holder = model_.graph.find(cells.corner());
        if (holder == nullptr || holder->kind != formula_kind::dynamic || !model_.graph.spills.meeting(cells).empty())
            return;
        if (model_.graph.places().areas_in(cells) == std::vector{area::of(cells.corner())})
            model_.graph.spills.assign({cells, true});
    }

    model& model_;
    piece_list pieces_;
    std::int32_t sheet_;
    bool has_blocks_ = false;
    std::unordered_map<std::uint32_t, const written_formula*> groups_;
    std::vector<std::vector<formula_stretch>> columns_;
    std::vector<parse_job> jobs_;
    absl::flat_hash_map<const written_formula*, std::size_t, by_key, by_key> jobs_by_key_;
    std::vector<found_run> runs_;
};

}  // namespace

void load_sheet(model& state, piece_list pieces) {
    sheet& target = state.workbook.sheets[pieces[0]->sheet];
    std::size_t columns = target.columns.size();
    for (const sheet_feed::contents* piece : pieces) columns = std::max(columns, piece->values.size());
    target.columns.resize(columns);
    parallel_for(columns, pieces.size() > 1 ? 1 : columns, [&](std::size_t first, std::size_t last) {
        for (std::size_t index = first; index < last; ++index) join_values(pieces, index, target.columns[index]);
    });
    formula_loader(state, pieces).load();
}

}  // namespace filldown
