#include "compile/traced_rows.hpp"

#include <bitset>

#include "compile/example_lanes.hpp"
#include "compile/ranges/range_argument.hpp"
#include "compile/ranges/some_rows.hpp"
#include "compile/term_tracer.hpp"
#include "store/book.hpp"

namespace filldown {
namespace {

using plans::lazy;

constexpr std::size_t example_count = 32;
using example_set = std::bitset<example_count>;

/// In steps of a lane program: what the interpreter takes for one of a body's steps, and for the call around them.
constexpr std::size_t cost_of_interpreted_step = 8, cost_of_interpreted_call = 3000;

/// One way through the body.
struct row_path {
    lazy is_taken, result;
    std::size_t steps;
};

class row_tracer final : term_tracer {
public:
    row_tracer(executor& work, const operation& call) : term_tracer(work), work_(work), callee_(call.callee()) {
        for (const argument& given : call.arguments) arguments_.push_back(read(given, arguments_.size()));
    }

    /// Nothing if the example's result is an array.
    std::optional<row_path> follow(std::size_t example) {
        example_ = example;
        steps_ = 0;
        is_taken_ = work_.constant(true);
        std::vector<operand> given;
        for (const auto& each : arguments_)
            given.push_back(std::visit([this](const auto& form) { return as_operand(form); }, each));
        const operand result = run_body(work_.here(), callee_, given);
        const grid cells = work_.here().read(result);
        if (cells.size() != 1) return std::nullopt;
        return row_path{{&work_, is_taken_}, {&work_, term_of(cells[0])}, steps_};
    }

    example_set examples_on(const row_path& path) {
        example_set found;
        for (std::size_t example = 0; const cell is_taken : examples_.of(path.is_taken))
            found[example++] = is_taken == cell(true);
        return found;
    }

private:
    /// For a parameter that takes one value.
    struct coerced_value {
        term value;
    };
    using traced_argument = std::variant<operand, coerced_value, single, term_array>;

    traced_argument read(const argument& given, std::size_t index) {
        const parameter kind = callee_.parameter_at(index);
        if (given.is_omitted()) return operand();
        if (takes_one_value(kind)) return coerced_value{sampled(work_.coerced(work_.value_of(given), kind))};
        if (given.one) {
            single one{sampled(work_.value_of(given)), {}, given.one->is_of_unknown_origin};
            if (given.one->is_reference) one.is_reference = sampled(work_.evaluate(*given.one->is_reference));
            return one;
        }
        const std::optional<plans::range_argument> range = plans::range_argument::of(work_, given);
        if (!range || range->height() * range->width() > longest_ordered_window) throw untraceable();
        term_array cells{range->height(), range->width()};
        for (const lazy each : range->unrolled()) {
            const std::size_t place = cells.cells.size();
            add_input(each, [&](std::size_t row) {
                return work_.here().workbook.get(range->place().in_lane(static_cast<std::int32_t>(row))[place]);
            });
            cells.cells.push_back(each);
        }
        return cells;
    }

    term sampled(term value) {
        if (work_.constant_value(value)) return value;
        const slice column = work_.materialize(value);
        add_input(value, [cells = column.cells()](std::size_t row) { return cells[row]; });
        return value;
    }

    void add_input(term value, function_ref<cell(std::size_t row)> value_in) {
        if (work_.constant_value(value)) return;
        std::array<cell, example_count> values;
        for (std::size_t example = 0; example < example_count; ++example)
            values[example] = value_in((2 * example + 1) * work_.rows() / (2 * example_count));
        examples_.add_input(value, values);
    }

    static operand as_operand(const operand& omitted) { return omitted; }
    operand as_operand(coerced_value given) { return typed_stand_in(given.value); }
    operand as_operand(const single& given) { return as_list(given); }
    operand as_operand(const term_array& given) {
        matrix values(given.rows, given.columns);
        std::ranges::transform(given.cells, values.cells.begin(), [&](term value) { return typed_stand_in(value); });
        return values;
    }

    cell assume(term value) override {
        if (const std::optional<cell> known = work_.constant_value(value)) return *known;
        const cell taken = examples_.of(value)[example_];
        is_taken_ = work_.call(ops::both, is_taken_, work_.call(ops::same, value, taken));
        return taken;
    }
    cell draw() override { throw untraceable(); }
    cell find(const grid& /*keys*/, cell /*sought*/, const search_method& /*method*/) override { throw untraceable(); }

    executor& work_;
    const function& callee_;
    example_lanes examples_{work_, example_count};
    std::vector<traced_argument> arguments_;
    std::size_t example_ = 0;
    term is_taken_;
};

/// Each row's result, or a blank if it takes no path that is common enough to pay for its steps in every row.
lazy merge_common_paths(executor& work, const operation& call) {
    row_tracer body(work, call);
    lazy merged = plans::constant(work, {});
    example_set tried;
    std::size_t traces_left = work.rows() / rows_to_a_trace;
    for (std::size_t example = 0; example < example_count && traces_left > 0; ++example) {
        if (tried[example]) continue;
        --traces_left;
        const std::size_t terms_before = work.size();
        const std::optional<row_path> path = body.follow(example);
        if (!path) throw untraceable();
        const example_set on_path = body.examples_on(*path);
        tried |= on_path;
        // Paths share the steps that they have in common. The example itself says nothing of how common its path is.
        const std::size_t cost = (work.size() - terms_before) * example_count;
        const std::size_t gain =
            (on_path.count() - 1) * (path->steps * cost_of_interpreted_step + cost_of_interpreted_call);
        if (gain > cost) merged = pick(path->is_taken, path->result, merged);
    }
    return merged;
}

}  // namespace

std::optional<term> trace_rows(executor& work, const operation& call) {
    try {
        const lazy merged = merge_common_paths(work, call);
        if (work.constant_value(merged) == cell()) return std::nullopt;
        const lazy found = plans::load(work, merged.stored());
        plans::irregular_rows others(work, call);
        others.add_range(false);
        if (found.may_be(value_type::blank)) others.include(same(found, cell()));
        return others.patch(found);
    } catch (const untraceable&) {
        return std::nullopt;
    }
}

}  // namespace filldown
