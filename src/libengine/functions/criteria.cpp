// Reads criteria, and finds the cells that meet them.
#include "functions/criteria.hpp"

#include <absl/container/inlined_vector.h>
#include <xxhash.h>

#include <algorithm>

#include "format/locale.hpp"
#include "functions/allowance.hpp"
#include "functions/grid_cursor.hpp"
#include "functions/handles.hpp"
#include "functions/ranges/accumulated.hpp"
#include "support/bit_marks.hpp"
#include "value/cell_scans.hpp"
#include "value/collation.hpp"
#include "value/conversion.hpp"

namespace filldown {
namespace {

cell read_operand(const book& source, std::string_view text, relation kind) {
    if (text.empty()) return {};
    const auto error = text.starts_with('#') ? source.settings.locale->error_named(text) : std::nullopt;
    const reading_rules rules = is_ordering(kind) ? source.settings.reading() : source.settings.reading_in_criteria();
    return error ? *error : ops::as_criterion(empty_text, text_reading(text, rules));
}

bool holds(relation kind, int order) {
    switch (kind) {
        case relation::less: return order < 0;
        case relation::at_most: return order <= 0;
        case relation::greater: return order > 0;
        default: return order >= 0;
    }
}

cell key_for(const context& here, const criterion& test) {
    text_pool& texts = here.workbook.texts;
    return test.operand().is_text() ? texts.folded_key(texts.intern(test.text())) : test.operand();
}

bool is_keyed(const criterion& test) {
    return test.kind() == relation::equal && !test.operand().is_blank() && !test.is_pattern();
}

/// Passes, in order, the positions that meet an equality, each list with the position that it counts from. False if no
/// index pays.
bool visit_equal(const context& here, const condition& by, function_ref<void(position_list, std::size_t)> visit) {
    if (!is_keyed(by.test)) return false;
    cell key;
    const auto look_in = [&](const sorted_cells& index, std::size_t first) {
        if (first == 0) key = key_for(here, by.test);
        visit(index.positions_of(key), first);
    };
    const std::optional<grid> rest = sorted_cells::cover(here, by.cells, key_rule::criterion, look_in);
    if (!rest) return true;
    if (rest->size() == by.cells.size()) return false;
    for_each_filled(*rest, [&](cell value, std::size_t position) {
        if (by.test.matches(value)) visit(std::array<std::uint32_t, 1>(), by.cells.size() - rest->size() + position);
        return true;
    });
    return true;
}

std::optional<std::size_t> count_by_key(const context& here, const condition& only) {
    std::size_t count = 0;
    const auto add = [&](position_list found, std::size_t /*first*/) { count += found.size(); };
    return visit_equal(here, only, add) ? std::optional(count) : std::nullopt;
}

/// In order, the fewest positions that an index can name as those that may meet all the conditions.
std::optional<std::vector<std::uint32_t>> candidates_for(const context& here, std::span<const condition> conditions) {
    std::optional<std::vector<std::uint32_t>> fewest;
    const condition* best = nullptr;
    std::size_t least = SIZE_MAX;
    for (const condition& each : conditions) {
        if (const std::optional<std::size_t> count = count_by_key(here, each); count && *count < least) {
            best = &each;
            least = *count;
        }
        const bool is_pattern = each.test.kind() == relation::equal && each.test.is_pattern();
        const auto index = is_pattern ? range_index<text_fragments>(here, each.cells, scans_worth_fragments) : nullptr;
        if (auto found = index != nullptr ? index->candidates(each.test.pattern()) : std::nullopt;
            found && found->size() < least) {
            best = nullptr;
            least = found->size();
            fewest = std::move(found);
        }
    }
    if (best == nullptr) return fewest;
    std::vector<std::uint32_t> positions;
    const auto add = [&](position_list found, std::size_t first) {
        for (const std::uint32_t position : found) positions.push_back(static_cast<std::uint32_t>(first + position));
    };
    return visit_equal(here, *best, add) ? std::optional(std::move(positions)) : std::nullopt;
}

/// In order, the positions at which `values` or any condition's range holds something.
std::vector<std::size_t> filled_positions(const grid& values, std::span<const condition> conditions) {
    std::vector<std::size_t> positions;
    const auto add = [&](cell /*value*/, std::size_t position) {
        positions.push_back(position);
        return true;
    };
    for_each_filled(values, add);
    for (const condition& each : conditions) for_each_filled(each.cells, add);
    std::ranges::sort(positions);
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
    return positions;
}

/// Tests a condition's cells by their positions. A text that recurs is mostly not tested again.
class condition_reader {
public:
    explicit condition_reader(const condition& read) : cells_(read.cells), test_(read.test) {}

    bool is_met_at(std::size_t position) { return is_met_by(cells_[position]); }
    bool is_met_by(cell value) {
        if (!value.is_text()) return test_.matches(value);
        const std::size_t slot = value.text_id() % recent_.size();
        if (std::exchange(recent_[slot], value) != value) recent_matches_[slot] = test_.matches(value);
        return recent_matches_[slot];
    }

private:
    grid_cursor cells_;
    const criterion& test_;
    std::array<cell, 32> recent_;
    std::array<bool, 32> recent_matches_{};
};

/// Visits the positions that meet all the conditions, of which the one at `strict` takes no blank.
void scan_matching(const grid& cells, std::span<condition_reader> readers, std::size_t strict,
                   function_ref<void(std::size_t)> visit) {
    cells.scan([&](std::span<const cell> stretch, std::size_t position) {
        for (; !stretch.empty(); position += 64) {
            const std::span<const cell> batch = stretch.first(std::min<std::size_t>(64, stretch.size()));
            stretch = stretch.subspan(batch.size());
            std::uint64_t marks =
                mark_each(batch.size(), [&](std::size_t index) { return readers[strict].is_met_by(batch[index]); });
            for (condition_reader& other : readers) {
                for_each_mark(&other != &readers[strict] ? marks : 0, [&](std::size_t index) {
                    marks ^= std::uint64_t{!other.is_met_at(position + index)} << index;
                });
            }
            for_each_mark(marks, [&](std::size_t index) { visit(position + index); });
        }
        return true;
    });
}

/// Visits the positions that meet all the conditions, in order. Where `values` and all the ranges hold only blanks
/// it need not, and returns how many it left out.
std::size_t visit_matching(const context& here, const grid& values, std::span<const condition> conditions,
                           function_ref<void(std::size_t)> visit) {
    absl::InlinedVector<condition_reader, 3> readers;
    for (const condition& each : conditions) readers.emplace_back(each);
    const auto visit_if_met = [&](std::size_t position) {
        if (std::ranges::all_of(readers, [&](condition_reader& each) { return each.is_met_at(position); }))
            visit(position);
    };
    if (const auto few = candidates_for(here, conditions)) {
        for (const std::uint32_t position : *few) visit_if_met(position);
        return 0;
    }
    const auto strict = std::ranges::find_if(conditions, [](const condition& each) { return !each.test.matches({}); });
    if (strict != conditions.end()) {
        scan_matching(strict->cells, {readers.data(), readers.size()}, strict - conditions.begin(), visit);
        return 0;
    }
    std::size_t height = values.used_rows(), width = values.used_columns();
    for (const condition& each : conditions) {
        height = std::max(height, each.cells.used_rows());
        width = std::max(width, each.cells.used_columns());
    }
    // A rectangle so large is all but empty.
    if (!matrix::fits(height, width)) {
        const std::vector<std::size_t> filled = filled_positions(values, conditions);
        for (const std::size_t position : filled) visit_if_met(position);
        return values.size() - filled.size();
    }
    for (std::size_t row = 0; row < height; ++row) {
        for (std::size_t column = 0; column < width; ++column) visit_if_met(row * values.columns() + column);
    }
    return values.size() - height * width;
}

std::optional<std::size_t> count_by_order(const context& here, const condition& only) {
    const cell bound = only.test.operand();
    const relation kind = only.test.kind();
    if (!only.test.is_interval()) return std::nullopt;
    std::size_t count = 0;
    const auto count_in = [&](const sorted_cells& index, std::size_t /*first*/) {
        const std::size_t below =
            kind == relation::less || kind == relation::at_least ? index.count_before(bound) : index.count_up_to(bound);
        count += kind <= relation::at_most ? below : index.number_count - below;
    };
    const std::optional<grid> rest = sorted_cells::cover(here, only.cells, key_rule::lookup, count_in);
    if (!rest) return count;
    rest->scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        count += count_less(stretch, only.test.beyond()) - count_less(stretch, only.test.least());
        return true;
    });
    return count;
}

/// A scan may leave out blanks, so it counts the cells that fare otherwise than a blank.
std::size_t count_by_scan(const condition& only) {
    const bool takes_blanks = only.test.matches({});
    condition_reader reader(only);
    std::size_t others = 0;
    only.cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        others += std::ranges::count_if(stretch, [&](cell each) { return reader.is_met_by(each) != takes_blanks; });
        return true;
    });
    return takes_blanks ? only.cells.size() - others : others;
}

/// With one of the ranges for `values` if only the count matters.
void tally_matching(const context& here, tally& state, const grid& values, std::span<const condition> conditions) {
    if (!state.kind->fold && conditions.size() == 1 && conditions[0].test.operand().is_blank())
        return void(state.count += count_by_scan(conditions[0]));
    std::vector<cell> matching;
    grid_cursor cells(values);
    const auto add = [&](std::size_t position) {
        state.kind->fold ? matching.push_back(cells[position]) : void(++state.count);
    };
    const std::size_t left_out = visit_matching(here, values, conditions, add);
    state.kind->fold ? void(state.take(matching)) : void(state.count += left_out);
}

std::uint64_t hash_of(const criterion& test, std::uint64_t seed) {
    const std::uint64_t parts[] = {test.operand().bits(), static_cast<std::uint64_t>(test.kind()), test.is_pattern(),
                                   test.matches(empty_text)};
    const std::string text = test.pattern();
    return XXH3_64bits_withSeed(text.data(), text.size(), XXH3_64bits_withSeed(parts, sizeof parts, seed));
}

/// Goes on from the state that the same criteria reached in the lines before, unless an index names few enough cells.
tally tally_or_continue(const context& here, const aggregate& kind, const grid& values,
                        std::span<const condition> conditions) {
    using namespace accumulating;
    constexpr std::size_t few_matches = 256;
    const auto has_key = [](const condition& each) { return is_keyed(each.test); };
    const auto needs_state = [&](const condition& each) {
        return !has_key(each) || (sorted_cells::expands(here, each.cells) && count_by_key(here, each) > few_matches);
    };
    if (values.size() > few_matches && std::ranges::all_of(conditions, needs_state)) {
        std::vector<grid> ranges = {values};
        auto options = std::bit_cast<std::uintptr_t>(&kind);
        for (const condition& each : conditions) {
            ranges.push_back(each.cells);
            options = hash_of(each.test, options);
        }
        const auto add = [&](tally& state, band lines) {
            std::vector<condition> parts;
            for (const condition& each : conditions) parts.push_back({lines.of(each.cells), each.test});
            tally_matching(here, state, lines.of(values), parts);
        };
        const std::optional<band> all = long_lines(here, ranges);
        if (all && (std::ranges::any_of(conditions, has_key) || has_common_start(here, ranges, *all, options)))
            return continued(here, tally{&kind}, options, ranges, *all, add);
    }
    tally state{&kind};
    tally_matching(here, state, values, conditions);
    return state;
}

}  // namespace

std::optional<relation> take_relation(std::string_view& text) {
    constexpr std::pair<std::string_view, relation> operators[] = {
        {"<>", relation::unequal}, {"<=", relation::at_most}, {">=", relation::at_least},
        {"=", relation::equal},    {"<", relation::less},     {">", relation::greater},
    };
    for (const auto& [spelling, kind] : operators) {
        if (!text.starts_with(spelling)) continue;
        text.remove_prefix(spelling.size());
        return kind;
    }
    return std::nullopt;
}

cell as_criteria_see(const book& source, cell text) {
    return ops::as_criteria_see(text, text_reading(source.texts.view(text), source.settings.reading_in_criteria()));
}

criterion::criterion(const book& source, cell given, bare_text rule)
    : source_(&source), operand_(ops::as_criterion(given, error_code::value)) {
    if (!given.is_text()) return;
    text_ = source.texts.view(given);
    const std::optional<relation> written = take_relation(text_);
    kind_ = written.value_or(relation::equal);
    operand_ = read_operand(source, text_, kind_);
    takes_empty_text_ = !written;
    if (is_interval()) {
        operand_ = ops::last_shown_as(ops::to_15_digits(operand_), side_of_bound(kind_));
        (kind_ <= relation::at_most ? beyond_ : least_) =
            side_of_bound(kind_) > 0 ? std::nextafter(operand_.number(), HUGE_VAL) : operand_.number();
    }
    if (!operand_.is_text() || is_ordering(kind_)) return;
    if (!written && rule == bare_text::beginning) {
        is_beginning_ = true;
        pattern_.emplace(pattern());
    } else if (text_.find_first_of("*?") != text_.npos) {
        // Unlike a lookup, it takes the tilde of "10~20" for itself.
        pattern_.emplace(text_);
    }
}

bool criterion::equals_text(cell value) const {
    const std::string_view text = source_->texts.view(value);
    if (text.size() > long_text_bytes) allowance::check_time();
    if (operand_.is_text()) return pattern_ ? pattern_->matches(text) : equal_ignoring_case(text, text_);
    if (operand_.is_blank()) return takes_empty_text_ && text.empty();
    if (!operand_.is_number() || rule_for(kind_) != key_rule::criterion) return false;
    return as_criteria_see(*source_, value) == operand_;
}

bool criterion::matches_otherwise(cell value) const {
    if (!is_ordering(kind_)) return equals_text(value) == (kind_ == relation::equal);
    if (value.type() != operand_.type() || value.is_blank()) return false;
    if (value.is_text()) return holds(kind_, collate(source_->texts.view(value), text_, *source_->settings.locale));
    return holds(kind_, value.bits() < operand_.bits() ? -1 : value == operand_ ? 0 : 1);
}

std::size_t count_matching(const context& here, std::span<const condition> conditions) {
    const auto count_one = is_ordering(conditions[0].test.kind()) ? count_by_order : count_by_key;
    if (const auto counted = conditions.size() == 1 ? count_one(here, conditions[0]) : std::nullopt) return *counted;
    return tally_or_continue(here, aggregates::count, conditions[0].cells, conditions).count;
}

std::vector<std::uint32_t> positions_matching(const context& here, std::span<const condition> conditions) {
    std::vector<std::uint32_t> positions;
    const grid& column = conditions[0].cells;
    const auto add = [&](std::size_t position) { positions.push_back(static_cast<std::uint32_t>(position)); };
    for (std::size_t left_out = visit_matching(here, column, conditions, add); left_out > 0; --left_out)
        add(column.size() - left_out);
    return positions;
}

std::vector<area> parts_matching(const context& here, const grid& values, std::span<const condition> conditions) {
    const area& range = *values.cells();
    if (!matrix::fits(range.rows(), range.columns())) return {range};
    std::vector<area> parts;
    visit_matching(here, values, conditions, [&](std::size_t position) { parts.push_back(area::of(range[position])); });
    return parts;
}

cell aggregate_matching(const context& here, const aggregate& kind, const grid& values,
                        std::span<const condition> conditions) {
    return tally_or_continue(here, kind, values, conditions).result();
}

}  // namespace filldown
