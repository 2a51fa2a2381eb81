#include "compile/traced_rows.hpp"

#include <absl/hash/hash.h>

#include <bitset>

#include "compile/example_lanes.hpp"
#include "compile/host_column.hpp"
#include "compile/ranges/range_argument.hpp"
#include "compile/term_tracer.hpp"
#include "store/book.hpp"

namespace filldown {
namespace {

using plans::lazy;

constexpr std::size_t example_count = 32;
using example_set = std::bitset<example_count>;

/// In steps of a lane program: what the interpreter takes for one of a body's steps, and for the call around them.
constexpr std::size_t cost_of_interpreted_step = 8, cost_of_interpreted_call = 3000;

/// Of one path, and about of all together. Each keeps its values in all the examples.
constexpr std::size_t most_steps = 1 << 15;

/// One way through the body.
struct row_path {
    lazy is_taken, result;
    std::size_t steps;
    example_set examples;
};

class row_tracer final : term_tracer {
public:
    row_tracer(executor& work, const operation& call)
        : term_tracer(work, most_steps), work_(work), callee_(call.callee()) {
        for (const argument& given : call.arguments) arguments_.push_back(read(given, arguments_.size()));
        needed_ = examples_where(sampled(work.is_needed(call)));
    }

    /// Those whose result the formula uses. No other counts as being on a path.
    example_set needed() const { return needed_; }

    /// A single case that recurs, such as blanks, does not count.
    bool do_examples_recur() const {
        absl::flat_hash_map<std::size_t, int> counts;
        return std::ranges::count_if(example_hashes_, [&](std::size_t each) { return ++counts[each] == 2; }) > 1;
    }

    /// Takes the types that the arguments have in an example, and gives the examples that have the same.
    example_set begin_path(std::size_t example) {
        example_ = example;
        steps_ = 0;
        is_taken_ = work_.constant(true);
        operands_.clear();
        for (const auto& each : arguments_)
            operands_.push_back(std::visit([this](const auto& form) { return as_operand(form); }, each));
        return examples_on_path();
    }

    row_path follow_path() {
        const operand result = run_body(work_.here(), callee_, operands_);
        const grid cells = work_.here().read(result);
        if (cells.size() != 1) throw untraceable();
        return {{&work_, is_taken_}, {&work_, term_of(cells[0])}, steps_, examples_on_path()};
    }

private:
    /// For a parameter that takes one value.
    struct coerced_value {
        term value;
    };
    using traced_argument = std::variant<operand, coerced_value, single, term_array>;

    example_set examples_where(term condition) {
        example_set found;
        for (std::size_t example = 0; const cell holds : examples_.of(condition))
            found[example++] = holds == cell(true);
        return found;
    }
    example_set examples_on_path() { return examples_where(is_taken_) & needed_; }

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
        if (given.cells) {
            for (const lazy each : range->unrolled()) cells.cells.push_back(sampled(each));
            return cells;
        }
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

    /// One in each stretch of rows. Even steps could keep time with a pattern in the data.
    std::size_t row_of(std::size_t example) const {
        const std::size_t stretch = work_.rows() / example_count;
        return example * stretch + home_slot(example, 32) % stretch;
    }

    void add_input(term value, function_ref<cell(std::size_t row)> value_in) {
        if (work_.constant_value(value)) return;
        std::array<cell, example_count> values;
        for (std::size_t example = 0; example < example_count; ++example) {
            values[example] = value_in(row_of(example));
            example_hashes_[example] = absl::HashOf(example_hashes_[example], values[example].bits());
        }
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
    std::array<std::size_t, example_count> example_hashes_{};
    example_set needed_;
    std::vector<operand> operands_;
    std::size_t example_ = 0;
    term is_taken_;
};

/// Each row's result, or a blank if it takes no path that is common enough to pay for its steps in every row.
lazy merge_common_paths(executor& work, const operation& call) {
    row_tracer body(work, call);
    const std::size_t first_term = work.size();
    // A call on the host remembers its answers.
    if (!call.has_moving_list() && body.do_examples_recur()) throw untraceable();
    lazy merged = plans::constant(work, {});
    example_set tried = ~body.needed();
    std::size_t traces_left = work.rows() / rows_to_a_trace;
    for (std::size_t example = 0; example < example_count && traces_left > 0; ++example) {
        if (tried[example] || work.size() - first_term > most_steps) continue;
        --traces_left;
        const std::size_t terms_before = work.size();
        // An example says nothing of how common its own path is.
        if (body.begin_path(example).count() == 1) continue;
        const row_path path = body.follow_path();
        tried |= path.examples;
        // Equal steps are made once, within a path and among paths.
        const std::size_t cost = (work.size() - terms_before) * example_count;
        const std::size_t steps = std::min(path.steps, work.size() - first_term);
        const std::size_t gain =
            (path.examples.count() - 1) * (steps * cost_of_interpreted_step + cost_of_interpreted_call);
        if (gain > cost) merged = pick(path.is_taken, path.result, merged);
    }
    return merged;
}

}  // namespace

std::optional<term> trace_rows(executor& work, const operation& call) {
    lazy traced = plans::constant(work, {});
    try {
        traced = merge_common_paths(work, call);
    } catch (const untraceable&) {  // NOLINT(bugprone-empty-catch): every row is then left to the host.
    }
    if (!work.constant_value(traced)) traced = plans::load(work, traced.stored());
    if (!traced.may_be(value_type::blank)) return traced;
    const lazy is_left = same(traced, cell());
    const row_filter left = work.rows_where(is_left & same(lazy{&work, work.is_needed(call)}, true), call);
    const std::optional<term> others =
        call.has_moving_list() ? work.interpret(*call.source, call.read_mode, left) : call_for_rows(work, call, left);
    return others ? std::optional<term>(pick(is_left, lazy{&work, *others}, traced)) : std::nullopt;
}

}  // namespace filldown
