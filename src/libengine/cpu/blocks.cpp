#include "cpu/blocks.hpp"

#include <algorithm>
#include <atomic>

#include "cpu/instruction_sets.hpp"
#include "cpu/layout.hpp"
#include "support/parallel.hpp"

namespace filldown::cpu {
namespace {

/// Steps times rows that are worth handing to another thread.
constexpr std::size_t work_per_piece = 1 << 18;

constexpr std::uint32_t each_row = block_values::each_row;

/// A member at a time. g++ would copy a whole struct through the stack, with loads that wait for every earlier store.
void assign(block_values& target, const cell* cells, std::uint32_t row_mask, type_set types) {
    target.cells = cells;
    target.row_mask = row_mask;
    target.types = types;
}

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

/// A shortcut that fails on two blocks running is left alone for this many.
constexpr std::uint8_t blocks_between_attempts = 16;

struct step_state {
    /// Its values are its first operand's, unchecked.
    bool is_put_off = false;
    bool has_failed = false;
    std::uint8_t blocks_of_rest = 0;
};

/// One thread's pass over consecutive blocks.
class block_runner {
public:
    block_runner(const lane_program& program, std::span<const array_binding> arrays, const layout& places)
        : program_(program),
          arrays_(arrays),
          layout_(places),
          scratch_(allocate_pooled<cell>(places.scratch_cells)),
          values_(program.steps.size()),
          states_(program.steps.size()),
          stored_types_(arrays.size()) {
        for (std::size_t index = 0; index < values_.size(); ++index) {
            const step& next = program.steps[index];
            const bool is_same_in_every_row = is_uniform(next.kind);
            assign(values_[index], scratch_of(index), is_same_in_every_row ? 0 : each_row, next.types);
            if (is_same_in_every_row) std::fill_n(scratch_of(index), widest_vector, uniform_value(next));
        }
    }

    void run(std::size_t first, std::size_t rows) {
        first_ = first;
        rows_ = rows;
        padded_rows_ = (rows + widest_vector - 1) / widest_vector * widest_vector;
        for (std::uint32_t index = 0; index < values_.size(); ++index) {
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

    /// Null unless it is worth trying on this block.
    const shortcut* shortcut_of(std::uint32_t index) {
        std::uint8_t& rest = states_[index].blocks_of_rest;
        if (rest > 0) --rest;
        return rest == 0 && padded_rows_ % shortcut::rows == 0 ? layout_.places[index].bare : nullptr;
    }

    void call(const step& next, std::uint32_t index) {
        const shortcut* const bare = shortcut_of(index);
        const block_values& source = values_[next.operand_steps[0]];
        if (bare != nullptr && bare->keeps_numbers && source.types.has(value_type::number)) {
            // The next shortcut can check these values as it reads them, which saves a pass.
            assign(values_[index], source.cells, source.row_mask, source.types);
            states_[index].is_put_off = source.types != value_type::number;
        } else if (bare == nullptr || !attempt(next, index, *bare)) {
            call_in_full(next, index);
        }
    }

    /// Makes up for a call that was put off.
    void settle(std::uint32_t index) {
        if (!states_[index].is_put_off) return;
        const step& late = program_.steps[index];
        if (!attempt(late, index, *layout_.places[index].bare)) call_in_full(late, index);
    }

    block_call block_for(const step& next, std::uint32_t index) {
        for (std::size_t operand = 0; operand < next.operand_count; ++operand) {
            const block_values& given = values_[next.operand_steps[operand]];
            assign(arguments_[operand], given.cells, given.row_mask, given.types);
        }
        const layout::place& place = layout_.places[index];
        cell* results = place.column != nullptr && rows_ == padded_rows_ ? place.column + first_ : scratch_of(index);
        return {arguments_, results, padded_rows_,
                place.prefetch != nullptr ? place.prefetch + first_ + rows_ : results};
    }

    bool attempt(const step& next, std::uint32_t index, const shortcut& bare) {
        const block_call block = block_for(next, index);
        step_state& state = states_[index];
        if (!bare.attempt(block)) {
            state.blocks_of_rest = std::exchange(state.has_failed, true) ? blocks_between_attempts : 0;
            return false;
        }
        state.has_failed = false;
        state.is_put_off = false;
        for (const std::uint32_t operand : read_by(next, bare)) confirm(operand);
        if (bare.keeps_numbers) {
            assign(values_[index], arguments_[0].cells, arguments_[0].row_mask, value_type::number);
        } else {
            const bool gives_boolean = next.callee->result == result_kind::boolean;
            assign(values_[index], block.results, each_row, gives_boolean ? value_type::boolean : value_type::number);
        }
        return true;
    }

    /// Values that were put off have turned out to be numbers.
    void confirm(std::uint32_t index) {
        for (; std::exchange(states_[index].is_put_off, false); index = program_.steps[index].operand_steps[0])
            values_[index].types = value_type::number;
    }

    void call_in_full(const step& next, std::uint32_t index) {
        for (const std::uint32_t operand : next.operands()) settle(operand);
        const block_call block = block_for(next, index);
        const auto kernel = next.callee->block[static_cast<std::size_t>(layout_.set)];
        assign(values_[index], block.results, each_row,
               next.types & (kernel != nullptr ? kernel(block) : call_each_row(next, block)));
        states_[index].is_put_off = false;
    }

    void store(const step& next) {
        settle(next.operand_steps[0]);
        const auto& [cells, row_mask, types] = values_[next.operand_steps[0]];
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

    pooled<cell> scratch_;
    per_step<block_values> values_;
    per_step<step_state> states_;
    block_values arguments_[most_parameters]{};
    per_step<type_set> stored_types_;
    std::size_t first_ = 0, rows_ = 0, padded_rows_ = 0;
};

}  // namespace

void run_in_blocks(const lane_program& program, std::span<const array_binding> arrays, std::size_t rows,
                   std::uint32_t* flags) {
    const layout places(program, arrays, active_instruction_set());
    const std::size_t grain =
        std::max<std::size_t>(work_per_piece / block_rows / (program.steps.size() + 1), 1) * block_rows;
    parallel_for(rows, grain, [&](std::size_t first, std::size_t last) {
        block_runner runner(program, arrays, places);
        for (; first < last; first += places.rows) runner.run(first, std::min(places.rows, last - first));
        runner.add_stored_types(flags);
    });
}

}  // namespace filldown::cpu
