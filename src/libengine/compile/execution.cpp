#include "compile/execution.hpp"

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

#include <algorithm>

#include "compile/compiled_forms.hpp"
#include "cpu/blocks.hpp"
#include "functions/handles.hpp"

namespace filldown {
namespace {

// Fitted to an AVX-512 core and an H100; see docs/performance.md.
constexpr double cpu_nanoseconds_per_primitive = 0.025;
constexpr double native_nanoseconds_per_primitive = 0.012;
constexpr double cpu_nanoseconds_per_byte = 0.1;
constexpr double device_nanoseconds_per_byte = 0.0004;

/// A shorter kernel compiles quickly as it is, and waits for memory rather than for its checks.
constexpr std::size_t fewest_primitives_guarded = 4000;
/// Few functions take longer, and arithmetic takes a tenth of it.
constexpr double rough_nanoseconds_per_step = 2;

/// A driver's time grows with the square of a program's steps.
constexpr std::size_t steps_compiled_in_a_second = 2500;

double seconds_to_compile(const lane_program& program) {
    const double share = static_cast<double>(program.steps.size()) / steps_compiled_in_a_second;
    return fused_compile_seconds + share * share;
}

/// A program that only moves what the host has computed into its column.
bool only_copies_on_host(const lane_program& program) {
    static const function& shown = ops::shown;
    const auto moves = [](const step& each) { return each.kind != step_kind::call || each.callee == &shown; };
    const auto is_on_host = [](const program_array& array) {
        return !array.values.storage->is_resident() &&
               (array.use != array_use::store || array.values.storage->where() != buffer::residence::device);
    };
    return std::ranges::all_of(program.steps, moves) && std::ranges::all_of(program.arrays, is_on_host);
}

/// Lowering a program, which tells its cost, takes as long as running it over a hundred thousand rows.
workload roughly(const lane_program& program, std::size_t rows) {
    std::uint64_t shape = 0;
    for (const step& each : program.steps) shape = absl::HashOf(shape, each.callee);
    return {.rows = rows,
            .cpu_nanoseconds_per_row = static_cast<double>(program.steps.size()) * rough_nanoseconds_per_step,
            .shape = shape,
            .compile_seconds = seconds_to_compile(program)};
}

/// A program's arrays as an engine sees them, and the flags that it raises.
struct bound_arrays {
    bound_arrays(const lane_program& program, const engine_pointer& engine) : flags(program.arrays.size() + 1) {
        for (const auto& [values, use] : program.arrays) {
            arrays.push_back({use == array_use::local ? array_ref{.type = element_type::cell, .count = values.count}
                              : use == array_use::store || use == array_use::scatter ? values.to_write(engine)
                                                                                     : values.to_read(engine),
                              use});
        }
    }

    void add_stored_types(const lane_program& program) const {
        for (const step& each : program.steps) {
            if (each.kind != step_kind::store) continue;
            program.arrays[each.immediate].values.storage->add_types(
                each.types & (type_set::from_bits(flags[each.immediate]) | value_type::number));
        }
    }

    absl::InlinedVector<array_binding, 8> arrays;
    absl::InlinedVector<std::uint32_t, 8> flags;
};

/// A driver compiles a long formula many times faster without its rare paths. The columns may be on the device, so none
/// is sampled: the first row that fails sends the whole job, and all later ones, to the kernel without guards.
bool passes_guards(const engine_choice& device, const lane_program& program, std::size_t rows) {
    shape_key shape = shape_of(program);
    shape[0] = ~shape[0];
    compiled_form form = compiled_form::find(shape);
    if (!form.code) {
        const profile only_numbers(program.steps.size());
        form.code = std::make_shared<const lowered_program>(record(program, &only_numbers));
        form.keep(shape);
    }
    row_set failed(rows);
    if (!form.code->has_guards) return false;
    if (!run_kernel(device, program, *form.code, rows, failed.words())) return true;
    compiled_form{.code = lower(program)}.keep(shape);
    return false;
}

}  // namespace

std::string_view form_on_cpu(std::size_t steps, std::size_t rows, bool is_recurrence) {
    const tier_costs costs = is_recurrence ? tier_costs::of_interpreter(steps) : tier_costs::of_blocks(steps);
    if (allows_native_code(rows) && tier().pays(costs, rows)) return "native code";
    return is_recurrence ? "interpreted" : "blocks";
}

engine_choice choose_engine(const lane_program& program, std::uint64_t usual_work, workload described,
                            dispatcher& engines) {
    std::vector<slice> inputs;
    std::size_t bytes_per_row = 0, bytes_to_host = 0;
    for (const auto& [values, use] : program.arrays) {
        const std::size_t size = size_of(values.storage->type());
        bytes_per_row += size;
        if (use != array_use::store) inputs.push_back(values);
        if (use == array_use::store && values.storage->where() != buffer::residence::device)
            bytes_to_host += described.rows * size;
    }
    const auto work = static_cast<double>(usual_work), bytes = static_cast<double>(bytes_per_row);
    const double per_primitive =
        allows_native_code(described.rows) ? native_nanoseconds_per_primitive : cpu_nanoseconds_per_primitive;
    described.cpu_nanoseconds_per_row = std::max(work * per_primitive, bytes * cpu_nanoseconds_per_byte);
    described.device_nanoseconds_per_row = bytes * device_nanoseconds_per_byte;
    described.primitives_per_row = work;
    described.inputs = inputs;
    described.bytes_to_host = bytes_to_host;
    return engines.choose(described);
}

void execute_on_cpu(const lane_program& program, std::size_t rows, const dispatcher& engines) {
    if (!allows_native_code(rows)) return run_blocks(program, rows, engines);
    const shape_key shape = shape_of(program);
    const tier_costs costs = tier_costs::of_blocks(program.steps.size());
    compiled_form form = compiled_form::find(shape);
    const auto compile = [&] {
        form.code = std::make_shared<const lowered_program>(record(program, form.state.expected()));
    };
    if (!form.code) {
        if (form.state.pays(costs, rows)) {
            form.state.sample(program, 0, rows);
            compile();
        }
        form.keep(shape);
        if (!form.code) return run_blocks(program, rows, engines);
    }
    row_set failed(rows);
    if (!run_kernel(engines.cpu(), program, *form.code, rows, failed.words())) return;
    run_blocks(program, rows, engines, &failed);
    if (form.state.learn(program, failed, rows, costs)) compile();
    form.keep(shape);
}

engine_choice execute(const lane_program& program, std::size_t rows, dispatcher& engines, std::size_t rows_to_come) {
    std::shared_ptr<const lowered_program> lowered;
    std::optional<engine_choice> chosen = engines.considers_device(rows) && !only_copies_on_host(program)
                                              ? engines.choose_roughly(roughly(program, rows + rows_to_come))
                                              : engines.cpu();
    if (!chosen) {
        lowered = lower(program);
        chosen = choose_engine(program, lowered->usual_work,
                               {.rows = rows + rows_to_come,
                                .shape = lowered->shape_hash[0],
                                .compile_seconds = seconds_to_compile(program),
                                .rows_to_come = rows_to_come},
                               engines);
    }
    if (chosen->is_cpu) {
        execute_on_cpu(program, rows, engines);
    } else if (lowered->instructions.size() < fewest_primitives_guarded || !passes_guards(*chosen, program, rows)) {
        run_kernel(*chosen, program, *lowered, rows, {});
    }
    return *chosen;
}

bool run_kernel(const engine_choice& chosen, const lane_program& data, const lowered_program& code, std::size_t rows,
                std::span<std::uint32_t> failed) {
    bound_arrays bound(data, chosen.engine);
    const std::size_t words = (rows + row_set::rows_per_word - 1) / row_set::rows_per_word;
    if (code.has_guards)
        bound.arrays.push_back(
            {{.host = failed.data(), .type = element_type::uint32, .count = words}, array_use::scatter});
    absl::InlinedVector<std::uint64_t, 16> constants;
    for (const cell each : data.constants) constants.push_back(each.bits());
    constants.insert(constants.end(), code.extras.words.begin(), code.extras.words.end());
    for (const auto& [array, place] : code.extras.lengths)
        constants[data.constants.size() + place] = data.arrays[array].values.count;

    const status outcome = chosen->evaluate({.instructions = code.instructions.data(),
                                             .instruction_count = code.instructions.size(),
                                             .shape_hash = {code.shape_hash[0], code.shape_hash[1]},
                                             .constants = constants.data(),
                                             .constant_count = constants.size(),
                                             .arrays = bound.arrays.data(),
                                             .array_count = bound.arrays.size(),
                                             .flags = bound.flags.data(),
                                             .rows = rows,
                                             .work_per_row = code.most_work});
    if (chosen.is_cpu && outcome.code == status_code::unsupported) {
        for (std::size_t row = 0; row < rows; ++row)
            failed[row / row_set::rows_per_word] |= 1U << row % row_set::rows_per_word;
        return true;
    }
    check(outcome);
    bound.add_stored_types(data);
    return bound.flags.back() != 0;
}

void run_blocks(const lane_program& program, std::size_t rows, const dispatcher& engines, const row_set* only) {
    bound_arrays bound(program, engines.cpu().engine);
    const auto run = [&] { cpu::run_in_blocks(program, bound.arrays, rows, bound.flags.data(), only); };
    engines.options().threads == 0 ? run() : engines.on_threads(run);
    bound.add_stored_types(program);
}

}  // namespace filldown
