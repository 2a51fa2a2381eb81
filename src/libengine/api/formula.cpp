#include "filldown/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "api/file_job.hpp"
#include "api/kept_tables.hpp"
#include "api/own_function.hpp"
#include "api/result_types.hpp"
#include "api/row_locality.hpp"
#include "api/sample/sample.hpp"
#include "api/table_job.hpp"
#include "compile/plan_cache.hpp"
#include "engine/dispatcher.hpp"
#include "filldown/failure.hpp"
#include "format/locale.hpp"
#include "io/column_contents.hpp"
#include "ir/argument_checks.hpp"
#include "support/parallel.hpp"
#include "support/roomy_stack.hpp"
#include "support/stray_spaces.hpp"

namespace filldown {
namespace {

constexpr std::size_t rows_per_piece = 1 << 14;
/// For a table this short, making a new book would be much of a call's time.
constexpr std::size_t most_rows_in_short_call = 512;

/// Those of a table's columns that are read, with their places.
using used_columns = std::vector<std::pair<std::size_t, column>>;

void check_use(std::string_view name, const column& values, column_use use) {
    if (use != column_use::summed || !values.held().has_long_integers) return;
    throw usage_failure(
        fmt::format("the column '{}' has integers beyond 2^53, which are read as text so that they "
                    "never collide, and which a sum or its like would skip; cast it to float64",
                    name));
}

used_columns fetch_columns(const lazy_table& input, std::span<const column_use> uses) {
    used_columns fetched;
    for (std::size_t index = 0; index < uses.size(); ++index) {
        if (uses[index] == column_use::none) continue;
        const column& values = fetched.emplace_back(index, input.fetch(index)).second;
        check_rows(input.names[index], values, input.rows);
        check_use(input.names[index], values, uses[index]);
    }
    return fetched;
}

static_type type_of_input(const table_job& job, const area& read, const used_columns& input,
                          std::span<const named_table> tables) {
    const std::size_t sheet = read.sheet, index = sheet == 0 ? *job.input_in(read.first_column) : read.first_column;
    if (sheet > 0) {
        const table& other = tables[sheet - 1].columns;
        return index < other.size() ? other[index].values.held().type_for_formulas() : static_type();
    }
    const auto used = std::ranges::lower_bound(input, index, {}, &used_columns::value_type::first);
    return used != input.end() && used->first == index ? used->second.held().type_for_formulas()
                                                       : static_type::unknown();
}

bool is_kept(const column& given) { return given.held().values.storage->where() != buffer::residence::host; }

bool overlaps(const column& given, std::span<double> numbers) {
    if (is_kept(given)) return false;
    const slice& values = given.held().values;
    return arrays_overlap(
        {nullptr, const_cast<void*>(values.storage->host()), values.storage->type(), values.offset, values.count},
        {.host = numbers.data(), .count = numbers.size()});
}

/// Cells that were computed in a caller's array become plain numbers there, and are returned as they were.
slice make_plain(std::span<double> numbers, type_set types) {
    const slice cells = slice::allocate(element_type::cell, numbers.size(), buffer::residence::host);
    cell* const kept = cells.edit().data();
    parallel_for(numbers.size(), rows_per_piece, [&](std::size_t first, std::size_t last) {
        std::memcpy(static_cast<void*>(kept + first), &numbers[first], (last - first) * sizeof(cell));
        // Any other tag is a NaN already.
        if (types.has(value_type::boolean)) std::transform(kept + first, kept + last, &numbers[first], plain_number);
    });
    cells.storage->add_types(types);
    return cells;
}

/// The formulas, parsed and planned for tables of one layout.
struct parsed_layout {
    std::vector<std::pair<area, std::vector<std::string>>> layout;
    /// The pool's texts, which must be interned in this order for the formulas' ids to hold.
    std::vector<std::string> texts;
    table_job::parsed_formulas formulas;
    /// For each table and each of its columns.
    std::vector<std::vector<column_use>> uses;
    std::optional<column_typing> typing;
    mutable plan_cache plans;

    bool fits(const book& cells) const {
        return std::ranges::equal(layout, cells.tables, [](const auto& known, const table_definition& given) {
            return known.first == given.cells && known.second.back() == given.name &&
                   std::equal(given.column_names.begin(), given.column_names.end(), known.second.begin());
        });
    }
};

std::uint32_t last_text_id(const expression& part) {
    std::uint32_t last = part.value.is_text() ? part.value.text_id() : 0;
    for (const expression& operand : part.operands) last = std::max(last, last_text_id(operand));
    return last;
}

}  // namespace

std::optional<named_formula> split_named_formula(std::string_view line) {
    const std::size_t equals = line.find('=');
    const std::string_view name = without_stray_spaces(line.substr(0, equals));
    const bool is_part_of_formula =
        name.find("[@") != name.npos || std::ranges::count(name, '(') != std::ranges::count(name, ')');
    if (equals == line.npos || name.empty() || is_part_of_formula) return std::nullopt;
    return named_formula{std::string(name), std::string(without_stray_spaces(line.substr(equals + 1)))};
}

struct formula::state {
    formula_list list;
    engine where;
    kept_tables own;
    std::mutex mutex;
    std::shared_ptr<const parsed_layout> latest;

    ~state() {
        on_roomy_stack([&] { latest.reset(); });
    }

    /// Its own tables, and then the call's. `joined` holds them if need be.
    std::span<const named_table> tables_with(const surroundings& around, std::vector<named_table>& joined) const {
        if (around.tables.empty() || own.tables().empty()) return around.tables.empty() ? own.tables() : around.tables;
        joined.assign(own.tables().begin(), own.tables().end());
        joined.insert(joined.end(), around.tables.begin(), around.tables.end());
        return joined;
    }

    static void lay_out(table_job& job, std::size_t input_rows, std::span<const named_table> added, bool is_new) {
        book& cells = *job.cells;
        job.place_input(std::max<std::size_t>(input_rows, 1));
        for (const auto& [name, given] : added)
            place_rows(cells, add_table(cells, name, names_of(given)), std::max<std::size_t>(rows_of(given), 1));
        if (is_new) job.add_sample_sheets();
    }

    /// Answers a question that needs only the names of a table's columns.
    template <class Question>
    auto ask(const std::vector<std::string>& column_names, const surroundings& around, const Question& question) const {
        return on_roomy_stack([&] {
            table_job job(list, "Input", column_names, where);
            std::vector<named_table> joined;
            lay_out(job, 2, tables_with(around, joined), true);
            return question(job, job.parse_all());
        });
    }

    std::shared_ptr<const parsed_layout> parse(const table_job& job) {
        const book& cells = *job.cells;
        const std::scoped_lock lock(mutex);
        if (latest && latest->fits(cells)) {
            for (const std::string& text : latest->texts) cells.texts.intern(text);
            return latest;
        }
        const auto parsed = std::make_shared<parsed_layout>();
        for (const table_definition& each : cells.tables)
            parsed->layout.emplace_back(each.cells, each.column_names).second.push_back(each.name);
        parsed->formulas = job.parse_all();
        parsed->typing.emplace(job, parsed->formulas);
        while (parsed->uses.size() < cells.tables.size())
            parsed->uses.push_back(job.uses_of(parsed->uses.size(), parsed->formulas));
        std::uint32_t last_text = 0;
        for (const auto& each : parsed->formulas) last_text = std::max(last_text, last_text_id(*each));
        for (std::uint32_t id = 1; id <= last_text; ++id)
            parsed->texts.emplace_back(cells.texts.view(cell::from_text_id(id)));
        return latest = parsed;
    }

    /// `last` takes the last column's results, if it has storage.
    std::vector<column> evaluate(const lazy_table& input, const surroundings& around, const slice& last = {}) {
        if (is_stack_low()) return on_roomy_stack([&] { return evaluate(input, around, last); });
        std::vector<named_table> joined;
        const std::span<const named_table> tables = tables_with(around, joined);
        const bool is_worth_keeping = list.from_sample ? !list.from_sample->has_live_cells()
                                                       : !tables.empty() || input.rows <= most_rows_in_short_call;
        const bool keeps_book = is_worth_keeping && around.tables.empty() && input.rows > 0;
        std::unique_ptr<kept_tables::loaded_book> loaded = keeps_book ? own.take(input.names) : nullptr;
        const std::span<const named_table> missing = loaded ? tables.first(0) : tables;
        const bool is_new = !loaded;
        table_job job(list, "Input", input.names, where, loaded ? loaded->cells : nullptr);
        if (is_new) {
            loaded = std::make_unique<kept_tables::loaded_book>();
            loaded->cells = job.cells;
            if (keeps_book) loaded->input_names = input.names;
        }
        job.set_locale(named_locale(around.locale));
        lay_out(job, input.rows, missing, is_new);
        const std::shared_ptr<const parsed_layout> parsed = parse(job);
        job.set_seed_and_clock(around.seed, around.now);

        const std::size_t rows = input.rows;
        const used_columns used = fetch_columns(input, parsed->uses[0]);
        const auto residence = std::ranges::any_of(used, is_kept, &used_columns::value_type::second)
                                   ? buffer::residence::device
                                   : buffer::residence::host;
        std::vector<slice> targets;
        for (std::size_t index = 0; index < list.columns.size(); ++index) {
            targets.push_back(index + 1 == list.columns.size() && last.storage
                                  ? last
                                  : slice::allocate(element_type::cell, rows, residence));
        }
        if (rows > 0) where.engines().on_threads([&] { calculate(job, *parsed, used, missing, targets); });

        const std::vector<static_type> types =
            parsed->typing->infer(job, [&](const area& read) { return type_of_input(job, read, used, tables); });
        std::vector<column> results;
        for (const slice& target : targets) results.push_back(job.result(target, types[results.size()]));
        if (keeps_book) own.keep(std::move(loaded));
        return results;
    }

    void calculate(table_job& job, const parsed_layout& parsed, const used_columns& input,
                   std::span<const named_table> tables, std::span<const slice> targets) const {
        job_book& cells = *job.cells;
        column_importer importer(cells.texts, where.engines());
        const auto fill = [&](std::size_t sheet, std::size_t index, const column& given, column_use use) {
            using enum column_importer::text_use;
            if (given.size() == 0) return;
            // A book that borrows texts is not kept, and to copy a short column's costs less than to make it again.
            const bool is_short = given.size() <= std::max(own.most_rows(), most_rows_in_short_call);
            const auto texts = is_short ? kept : use == column_use::read ? read : compared;
            cells.sheets[sheet].columns[index].adopt(cells.tables[sheet].data().first_row,
                                                     importer.import(given, texts));
        };
        where.engines().with_fallback([&] {
            for (const auto& [index, values] : input)
                fill(0, cells.input_columns[index], values, parsed.uses[0][index]);
            for (std::size_t other = 0; other < tables.size(); ++other) {
                const table& given = tables[other].columns;
                for (std::size_t index = 0; index < given.size(); ++index) {
                    check_use(given[index].name, given[index].values, parsed.uses[other + 1][index]);
                    fill(other + 1, index, given[index].values, parsed.uses[other + 1][index]);
                }
            }
        });
        job.graph.settings.plans = &parsed.plans;
        job.compute(parsed.formulas, 0, targets);
        for (const calculation_problem& problem : job.graph.problems()) {
            throw failure(
                fmt::format("{} cannot be computed: {}",
                            list.from_sample ? cells.describe(problem.cells.front()) : to_string(problem.cells.front()),
                            problem.cause));
        }
    }
};

formula::formula(std::string text, engine where)
    : formula(std::vector<named_formula>{{"", std::move(text)}}, std::move(where)) {}

formula::formula(std::vector<named_formula> columns, engine where, const std::vector<own_function>& functions)
    : formula(formula_list{std::move(columns), make_functions(functions)}, std::move(where)) {}

formula::formula(formula_list formulas, engine where, std::vector<named_table> tables) {
    if (formulas.columns.empty()) throw usage_failure("there is no formula to compile");
    const sample* const given = formulas.from_sample.get();
    book empty;
    empty.functions = formulas.functions;
    // The table is not known yet, and may be taller than a sheet of Excel.
    empty.sheets[empty.add_sheet("Input")].row_limit = most_rows;
    for (const named_formula& each :
         std::span(formulas.columns).subspan(given != nullptr ? given->columns().size() : 0))
        on_roomy_stack([&] { parse_formula(each.text, empty, {0, 1, 0}, unknown_names::refuse_functions); });
    state_.reset(new state{std::move(formulas), std::move(where),
                           kept_tables(std::move(tables), given != nullptr ? given->cells().texts.bytes_held() : 0)});
}

formula formula::with_tables(std::vector<named_table> tables) const {
    tables.insert(tables.begin(), state_->own.tables().begin(), state_->own.tables().end());
    return {state_->list, state_->where, std::move(tables)};
}

formula formula::with_columns(std::vector<named_formula> columns) const {
    formula_list longer = state_->list;
    std::ranges::move(columns, std::back_inserter(longer.columns));
    return {std::move(longer), state_->where, {state_->own.tables().begin(), state_->own.tables().end()}};
}

formula formula::replacing() const {
    formula_list changed = state_->list;
    changed.replaces = true;
    return {std::move(changed), state_->where, {state_->own.tables().begin(), state_->own.tables().end()}};
}

column formula::evaluate(const table& input, const surroundings& around) const {
    return state_->evaluate(borrow(input), around).back();
}

column formula::evaluate(const table& input, std::span<double> numbers, const surroundings& around) const {
    if (numbers.size() != rows_of(input)) {
        throw usage_failure(
            fmt::format("the table has {} rows, and the array for the results {}", rows_of(input), numbers.size()));
    }
    const auto is_overwritten = [&](const table& given) {
        return std::ranges::any_of(given, [&](const named_column& each) { return overlaps(each.values, numbers); });
    };
    if (is_overwritten(input) || std::ranges::any_of(around.tables, is_overwritten, &named_table::columns)) {
        column result = evaluate(input, around);
        result.copy_numbers(numbers);
        return result;
    }
    const slice in_place{std::make_shared<buffer>(element_type::cell, numbers.size(), numbers.data()), 0,
                         numbers.size()};
    const column result = state_->evaluate(borrow(input), around, in_place).back();
    return with_type(in_place.types().within(value_type::number)
                         ? column(std::span<const double>(numbers))
                         : make_column(make_plain(numbers, in_place.types()), result.held().texts),
                     result.held().type);
}

table formula::evaluate_all(const table& input, const surroundings& around) const {
    return evaluate_lazily(borrow(input), around);
}

table formula::evaluate_lazily(const lazy_table& input, const surroundings& around) const {
    table results;
    for (column& values : state_->evaluate(input, around))
        results.push_back({state_->list.columns[results.size()].name, std::move(values)});
    return results;
}

file_report formula::evaluate_file(table_reader& input, table_writer* output, const file_options& options) const {
    if (is_stack_low()) return on_roomy_stack([&] { return evaluate_file(input, output, options); });
    file_report report;
    state_->where.engines().on_threads(
        [&] { report = run_file_job(state_->list, state_->where, input, output, options); });
    return report;
}

bool formula::is_row_local(const std::vector<std::string>& column_names, const surroundings& around) const {
    return state_->ask(column_names, around, [&](const table_job& job, const table_job::parsed_formulas& formulas) {
        return filldown::is_row_local(job, formulas, around.seed.has_value());
    });
}

std::vector<std::size_t> formula::columns_read(const std::vector<std::string>& column_names,
                                               const surroundings& around) const {
    const std::vector<column_use> uses = state_->ask(
        column_names, around,
        [](const table_job& job, const table_job::parsed_formulas& formulas) { return job.uses_of(0, formulas); });
    std::vector<std::size_t> read;
    for (std::size_t index = 0; index < uses.size(); ++index) {
        if (uses[index] != column_use::none) read.push_back(index);
    }
    return read;
}

const std::vector<named_formula>& formula::columns() const { return state_->list.columns; }

bool formula::has_dates_from_1904() const {
    return state_->list.from_sample && state_->list.from_sample->cells().settings.dates == date_system::from_1904;
}

}  // namespace filldown
