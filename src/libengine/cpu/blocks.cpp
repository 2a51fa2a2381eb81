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

constexpr std::size_t each_row = ~std::size_t{0};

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
            values_[index] = {scratch_of(index), is_same_in_every_row ? 0 : each_row, next.types};
            if (is_same_in_every_row) std::fill_n(scratch_of(index), widest_vector, uniform_value(next));
        }
    }

    void run(std::size_t first, std::size_t rows) {
        first_ = first;
        rows_ = rows;
        padded_rows_ = (rows + widest_vector - 1) / widest_vector * widest_vector;
        for (std::uint32_t index = 0; index < values_.size();) {
            const layout::place& place = layout_.places[index];
            if (place.chain_end != 0 && try_chain(index, place.chain_end, layout_.links[place.first_link])) {
                index = place.chain_end;
            } else {
                run_step(index++);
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

    void run_step(std::uint32_t index) {
        const step& next = program_.steps[index];
        switch (next.kind) {
            case step_kind::call: call(next, index); break;
            case step_kind::load: values_[index].cells = load(arrays_[next.immediate].array, scratch_of(index)); break;
            case step_kind::store: store(next); break;
            case step_kind::row: fill(scratch_of(index), [&](std::size_t row) { return row; }); break;
            default: break;
        }
    }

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

    cell* results_of(std::size_t index) const {
        cell* const column = layout_.places[index].column;
        return column != nullptr && rows_ == padded_rows_ ? column + first_ : scratch_of(index);
    }

    bool try_chain(std::uint32_t first, std::uint32_t end, const chain_link& start) {
        if (padded_rows_ % chain_link::rows != 0) return false;
        for (std::uint32_t index = first; index < end; ++index) {
            const step& next = program_.steps[index];
            const shortcut* bare = layout_.places[index].bare;
            if (bare == nullptr) {
                run_step(index);
            } else if (bare->keeps_numbers) {
                values_[index] = values_[next.operand_steps[0]];
            } else {
                const bool gives_boolean = next.callee->result == result_kind::boolean;
                values_[index] = {results_of(index), each_row,
                                  gives_boolean ? value_type::boolean : value_type::number};
            }
        }
        if (!layout_.places[first].bare->run_chain(&start, values_.data(), padded_rows_)) return false;
        for (std::uint32_t index = first; index < end; ++index) {
            if (layout_.keeps_numbers(index)) values_[index].types = value_type::number;
        }
        return true;
    }

    void call(const step& next, std::uint32_t index) {
        const layout::place& place = layout_.places[index];
        block_values arguments[most_parameters];
        bool is_clean = true;
        for (std::size_t operand = 0; operand < next.operand_count; ++operand) {
            arguments[operand] = values_[next.operand_steps[operand]];
            is_clean = is_clean && std::has_single_bit(arguments[operand].types.bits());
        }
        if (place.bare != nullptr && (is_clean || place.bare->keeps_numbers) &&
            try_chain(index, index + 1, link_for(next, index, *place.bare)))
            return;
        cell* const results = results_of(index);
        const block_call block{arguments, results, padded_rows_,
                               place.prefetch != nullptr ? place.prefetch + first_ + rows_ : results};
        const auto kernel = next.callee->block[static_cast<std::size_t>(layout_.set)];
        values_[index] = {results, each_row,
                          next.types & (kernel != nullptr ? kernel(block) : call_each_row(next, block))};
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

    pooled<cell> scratch_;
    per_step<block_values> values_;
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
        for (; first < last; first += block_rows) runner.run(first, std::min(block_rows, last - first));
        runner.add_stored_types(flags);
    });
}

}  // namespace filldown::cpu
