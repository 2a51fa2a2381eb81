#include "cpu/blocks.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <atomic>

#include "cpu/instruction_sets.hpp"
#include "lanes/block_call.hpp"
#include "support/parallel.hpp"

namespace filldown::cpu {
namespace {

/// Steps times rows that are worth handing to another thread.
constexpr std::size_t work_per_piece = 1 << 18;

template <class Element>
using per_step = absl::InlinedVector<Element, 48>;

bool is_uniform(step_kind kind) {
    return kind == step_kind::constant || kind == step_kind::literal || kind == step_kind::table;
}

/// What each step needs besides its operands. It is the same for every thread.
struct layout {
    struct place {
        std::size_t scratch = 0;         ///< Where its values go, in cells from the start of a thread's scratch.
        cell* column = nullptr;          ///< A stored column that a call can write straight into.
        const cell* prefetch = nullptr;  ///< A column whose next block it fetches as it works.
    };

    layout(const lane_program& program, std::span<const array_binding> arrays) : places(program.steps.size()) {
        assign_scratch(program);
        assign_columns(program, arrays);
    }

    per_step<place> places;
    std::size_t scratch_cells = 0;

private:
    void assign_scratch(const lane_program& program) {
        per_step<std::size_t> last_use(places.size()), free;
        for (std::size_t index = 0; index < places.size(); ++index) {
            for (const std::uint32_t operand : program.steps[index].operands()) last_use[operand] = index;
        }
        for (std::size_t index = 0; index < places.size(); ++index) {
            const step& next = program.steps[index];
            if (is_uniform(next.kind) || (free.empty() && next.kind != step_kind::store)) {
                places[index].scratch =
                    std::exchange(scratch_cells, scratch_cells + (is_uniform(next.kind) ? widest_vector : block_rows));
            } else if (next.kind != step_kind::store) {
                places[index].scratch = free.back();
                free.pop_back();
            }
            // Only now, since a call may read its arguments again after it has written.
            for (const std::uint32_t operand : next.operands()) {
                if (last_use[operand] != index || is_uniform(program.steps[operand].kind)) continue;
                free.push_back(places[operand].scratch);
                last_use[operand] = 0;
            }
        }
    }

    void assign_columns(const lane_program& program, std::span<const array_binding> arrays) {
        const auto cells_of = [&](std::size_t array) {
            return reinterpret_cast<cell*>(arrays[array].array.host_bytes());
        };
        per_step<std::size_t> calls, streams;
        for (std::size_t index = 0; index < places.size(); ++index) {
            const step& next = program.steps[index];
            if (next.kind == step_kind::call) calls.push_back(index);
            if (next.kind != step_kind::load && next.kind != step_kind::store) continue;
            if (size_of(arrays[next.immediate].array.type) != sizeof(cell)) continue;
            streams.push_back(next.immediate);
            if (next.kind == step_kind::store) places[next.operand_steps[0]].column = cells_of(next.immediate);
        }
        // Spread evenly, so that memory is busy for as long as the block is.
        for (std::size_t index = 0; index < streams.size() && !calls.empty(); ++index) {
            places[calls[index * calls.size() / streams.size()]].prefetch = cells_of(streams[index]);
        }
    }
};

/// For a processor without vectors.
type_set call_each_row(const step& call, const block_call& block) {
    for (std::size_t row = 0; row < block.rows; ++row) {
        cell arguments[most_parameters];
        for (std::size_t index = 0; index < call.operand_count; ++index)
            arguments[index] = block.arguments[index].cells[row & block.arguments[index].row_mask];
        block.results[row] = call.callee->scalar(arguments);
    }
    return any_type;
}

/// One thread's pass over consecutive blocks.
class block_runner {
public:
    block_runner(const lane_program& program, std::span<const array_binding> arrays, const layout& places)
        : program_(program),
          arrays_(arrays),
          layout_(places),
          scratch_(allocate_pooled<cell>(places.scratch_cells)),
          values_(program.steps.size()),
          stored_types_(arrays.size()) {
        for (std::size_t index = 0; index < values_.size(); ++index) {
            const step& next = program.steps[index];
            const bool is_same_in_every_row = is_uniform(next.kind);
            values_[index] = {scratch_of(index), is_same_in_every_row ? 0 : ~std::size_t{0}, next.types};
            if (is_same_in_every_row) std::fill_n(scratch_of(index), widest_vector, uniform_value(next));
        }
    }

    void run(std::size_t first, std::size_t rows) {
        first_ = first;
        rows_ = rows;
        padded_rows_ = (rows + widest_vector - 1) / widest_vector * widest_vector;
        for (std::size_t index = 0; index < values_.size(); ++index) {
            const step& next = program_.steps[index];
            switch (next.kind) {
                case step_kind::call: call(next, index); break;
                case step_kind::load:
                    values_[index].cells = load(arrays_[next.immediate].array, scratch_of(index));
                    break;
                case step_kind::store: store(next); break;
                case step_kind::row: fill(scratch_of(index), [&](std::size_t row) { return row; }); break;
                default: break;
            }
        }
    }

    void add_stored_types(std::uint32_t* flags) const {
        for (std::size_t array = 0; array < stored_types_.size(); ++array) {
            if (arrays_[array].use == array_use::store) std::atomic_ref(flags[array]) |= stored_types_[array].bits();
        }
    }

private:
    cell* scratch_of(std::size_t index) const { return &scratch_[layout_.places[index].scratch]; }

    cell uniform_value(const step& uniform) const {
        if (uniform.kind == step_kind::table) return std::bit_cast<cell>(arrays_[uniform.immediate].array.host_bytes());
        return uniform.kind == step_kind::constant ? program_.constants[uniform.immediate]
                                                   : cell::from_bits(uniform.immediate);
    }

    /// The padding repeats the last row, so that it brings no new type and no wild index.
    template <class Bits>
    const cell* fill(cell* out, Bits bits_of_row) const {
        const std::size_t first = first_, rows = rows_;
        for (std::size_t row = 0; row < rows; ++row) out[row] = cell::from_bits(bits_of_row(first + row));
        std::fill(out + rows, out + padded_rows_, out[rows - 1]);
        return out;
    }

    const cell* load(const array_ref& array, cell* scratch) const {
        const std::byte* elements = array.host_bytes();
        if (array.type == element_type::uint32) {
            return fill(scratch,
                        [=](std::size_t row) { return reinterpret_cast<const std::uint32_t*>(elements)[row]; });
        }
        if (array.type == element_type::float32) {
            return fill(scratch, [=](std::size_t row) {
                return std::bit_cast<std::uint64_t>(double{reinterpret_cast<const float*>(elements)[row]});
            });
        }
        const auto* cells = reinterpret_cast<const cell*>(elements);
        return rows_ == padded_rows_ ? cells + first_
                                     : fill(scratch, [=](std::size_t row) { return cells[row].bits(); });
    }

    /// What was loaded into scratch is not passed on, since its place may be taken.
    bool is_clean_column(const step& conversion, const block_call& block) const {
        static const function &from_float = function_named("from float"), &check_float = function_named("check float");
        const auto check = check_float.block[set_];
        return conversion.callee == &from_float && check != nullptr &&
               block.arguments[0].cells != scratch_of(conversion.operand_steps[0]) &&
               check(block) == value_type::number;
    }

    void call(const step& next, std::size_t index) {
        block_values arguments[most_parameters];
        for (std::size_t operand = 0; operand < next.operand_count; ++operand)
            arguments[operand] = values_[next.operand_steps[operand]];
        const layout::place& place = layout_.places[index];
        cell* results = place.column != nullptr && rows_ == padded_rows_ ? place.column + first_ : scratch_of(index);
        const block_call block{arguments, results, padded_rows_,
                               place.prefetch != nullptr ? place.prefetch + first_ + rows_ : results};
        if (is_clean_column(next, block)) {
            values_[index] = {arguments[0].cells, arguments[0].row_mask, value_type::number};
            return;
        }
        const auto kernel = next.callee->block[set_];
        values_[index].cells = results;
        values_[index].types = next.types & (kernel != nullptr ? kernel(block) : call_each_row(next, block));
    }

    void store(const step& next) {
        const auto [cells, row_mask, types] = values_[next.operand_steps[0]];
        const array_ref& array = arrays_[next.immediate].array;
        if (array.type == element_type::uint32) {
            auto* out = reinterpret_cast<std::uint32_t*>(array.host_bytes()) + first_;
            for (std::size_t row = 0; row < rows_; ++row)
                out[row] = static_cast<std::uint32_t>(cells[row & row_mask].bits());
            return;
        }
        cell* out = reinterpret_cast<cell*>(array.host_bytes()) + first_;
        if (row_mask == 0) std::fill_n(out, rows_, *cells);
        if (row_mask != 0 && cells != out) std::copy_n(cells, rows_, out);
        stored_types_[next.immediate] |= types;
    }

    const lane_program& program_;
    std::span<const array_binding> arrays_;
    const layout& layout_;
    const std::size_t set_ = static_cast<std::size_t>(active_instruction_set());
    pooled<cell> scratch_;
    per_step<block_values> values_;
    per_step<type_set> stored_types_;
    std::size_t first_ = 0, rows_ = 0, padded_rows_ = 0;
};

}  // namespace

void run_in_blocks(const lane_program& program, std::span<const array_binding> arrays, std::size_t rows,
                   std::uint32_t* flags) {
    const layout places(program, arrays);
    const std::size_t grain =
        std::max<std::size_t>(work_per_piece / block_rows / (program.steps.size() + 1), 1) * block_rows;
    parallel_for(rows, grain, [&](std::size_t first, std::size_t last) {
        block_runner runner(program, arrays, places);
        for (; first < last; first += block_rows) runner.run(first, std::min(block_rows, last - first));
        runner.add_stored_types(flags);
    });
}

}  // namespace filldown::cpu
