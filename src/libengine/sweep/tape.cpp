#include "sweep/tape.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "lanes/recorded_lane.hpp"
#include "plan/execution.hpp"

namespace filldown {
namespace {

using recorded::emit;
using recorded::emit_immediate;
using recorded::value_id;
using recorded::word;

/// A slot holds one value of this many neighbouring rows, and all the slots of those rows lie together.
constexpr std::size_t rows_per_slot = 32;
constexpr std::size_t tape_array = 0, scratch_array = 1;

/// A driver's time to compile grows faster than the code.
constexpr std::size_t most_steps_in_kernel = 600;
/// Bounds the work of an invocation.
constexpr std::size_t most_blocks_in_segment = 8192;
constexpr std::size_t most_scratch_bytes = std::size_t{6} << 30, most_scratch_bytes_in_software = 128 << 20;

bool has_code(const step& each) {
    return each.kind != step_kind::constant && each.kind != step_kind::literal && each.kind != step_kind::table;
}

struct block {
    std::size_t first, last;
    /// Equal for blocks that the same code can run.
    std::vector<std::uint64_t> shape;
    std::size_t code_size = 0;
    /// The steps whose constants or slots follow the shape on the tape, in the order that the code asks for them.
    std::vector<std::uint32_t> taken, left;
};

std::vector<std::size_t> last_uses(const lane_program& program) {
    std::vector<std::size_t> last(program.steps.size());
    for (std::size_t index = 0; index < last.size(); ++index) {
        for (const std::uint32_t operand : program.steps[index].operands()) last[operand] = index;
    }
    return last;
}

block describe(const lane_program& program, std::size_t first, std::size_t last,
               std::span<const std::size_t> last_use) {
    block described{first, last};
    absl::flat_hash_map<std::uint32_t, std::uint64_t> names;
    for (auto index = static_cast<std::uint32_t>(first); index < last; ++index) {
        const step& next = program.steps[index];
        if (!has_code(next)) continue;
        const bool is_left = last_use[index] >= last;
        described.shape.push_back(static_cast<std::uint64_t>(next.kind) << 16 | next.types.bits() << 1 |
                                  (is_left ? 1 : 0));
        described.shape.push_back(next.kind == step_kind::call ? std::bit_cast<std::uint64_t>(next.callee)
                                                               : next.immediate);
        for (const std::uint32_t operand : next.operands()) {
            const step& given = program.steps[operand];
            // Constants are not shared, or a block in which two happened to be equal would get a shape of its own.
            if (given.kind == step_kind::constant ||
                (has_code(given) && names.try_emplace(operand, names.size()).second))
                described.taken.push_back(operand);
            described.shape.push_back((has_code(given) ? 0xFF : static_cast<std::uint64_t>(given.kind)) << 8 |
                                      given.types.bits());
            described.shape.push_back(has_code(given)                     ? names[operand]
                                      : given.kind == step_kind::constant ? 0
                                                                          : given.immediate);
        }
        names.try_emplace(index, names.size());
        if (is_left) described.left.push_back(index);
        ++described.code_size;
    }
    return described;
}

std::vector<block> describe_all(const lane_program& program, std::span<const std::size_t> block_ends) {
    const std::vector<std::size_t> last_use = last_uses(program);
    std::vector<block> blocks;
    for (const std::size_t end : block_ends)
        blocks.push_back(describe(program, blocks.empty() ? 0 : blocks.back().last, end, last_use));
    return blocks;
}

/// Records the kernel of one segment.
class kernel_writer {
public:
    kernel_writer(const lane_program& program, std::size_t slots, lane_program& data,
                  std::vector<std::size_t>& program_arrays)
        : program_(program), data_(data), program_arrays_(program_arrays), scratch_start_(start_of_row(slots)) {}

    void write(std::span<const block* const> shapes) {
        position_variable_ = emit(opcode::variable, word::type, word(0).id);
        emit_immediate(opcode::loop, primitive_type::none, 1);
        position_ = word(emit(opcode::read, word::type, position_variable_));
        emit(opcode::leave_unless, primitive_type::none,
             (position_ < word(emit_immediate(opcode::constant, word::type, 0))).id);
        choose(tape_word(0), shapes, 0);
        emit(opcode::end_loop, primitive_type::none);
    }

private:
    static word start_of_row(std::size_t slots) {
        const word row(emit(opcode::row, word::type));
        const word within = row & (rows_per_slot - 1);
        return (row - within) * slots + within;
    }

    word tape_word(std::size_t offset) const {
        return word(emit_immediate(opcode::gather, word::type, tape_array, (position_ + offset).id));
    }

    /// Every row takes the same branch.
    void choose(word shape, std::span<const block* const> shapes, std::size_t first) {
        if (shapes.size() == 1) return write_block(*shapes[0]);
        const std::size_t half = shapes.size() / 2;
        const recorded::mask is_lower = shape < first + half;
        emit(opcode::branch, primitive_type::none, is_lower.id);
        choose(shape, shapes.first(half), first);
        emit(opcode::end_branch, primitive_type::none);
        emit(opcode::branch, primitive_type::none, (!is_lower).id);
        choose(shape, shapes.subspan(half), first + half);
        emit(opcode::end_branch, primitive_type::none);
    }

    void write_block(const block& example) {
        // All that it takes is asked for at once, so that the waits for memory overlap.
        absl::flat_hash_map<std::uint32_t, std::uint32_t> values;
        std::vector<std::uint32_t> constants;
        std::size_t offset = 1;
        for (const std::uint32_t taken : example.taken) {
            const word given = tape_word(offset++);
            if (program_.steps[taken].kind == step_kind::constant) {
                constants.push_back(given.id.index);
            } else {
                values[taken] =
                    emit_immediate(opcode::gather, word::type, scratch_array, (scratch_start_ + given).id).index;
            }
        }
        auto next_constant = constants.begin();
        for (auto index = static_cast<std::uint32_t>(example.first); index < example.last; ++index) {
            const step& next = program_.steps[index];
            if (!has_code(next)) continue;
            std::uint32_t operands[most_parameters] = {};
            std::ranges::transform(next.operands(), operands, [&](std::uint32_t operand) {
                const step& given = program_.steps[operand];
                return has_code(given)                     ? values[operand]
                       : given.kind == step_kind::constant ? *next_constant++
                                                           : record(given, nullptr);
            });
            values[index] = record(next, operands);
        }
        for (const std::uint32_t left : example.left) {
            emit_immediate(opcode::scatter, primitive_type::none, scratch_array,
                           (scratch_start_ + tape_word(offset++)).id, {values[left]});
        }
        emit(opcode::write, primitive_type::none, position_variable_, (position_ + offset).id);
    }

    /// A kernel binds only the arrays that it uses, so they are numbered anew.
    std::uint32_t record(step next, const std::uint32_t* operands) {
        if (next.kind == step_kind::load || next.kind == step_kind::table || next.kind == step_kind::store) {
            const auto known =
                static_cast<std::size_t>(std::ranges::find(program_arrays_, next.immediate) - program_arrays_.begin());
            if (known == program_arrays_.size()) {
                program_arrays_.push_back(next.immediate);
                data_.arrays.push_back(program_.arrays[next.immediate]);
            }
            next.immediate = scratch_array + 1 + known;
        }
        if (next.kind == step_kind::store) data_.steps.push_back(next);
        return record_step(program_, next, operands);
    }

    const lane_program& program_;
    lane_program& data_;
    std::vector<std::size_t>& program_arrays_;
    word scratch_start_, position_;
    value_id position_variable_{};
};

}  // namespace

/// Gives values their slots, and cuts the blocks into segments.
class tape::builder {
public:
    builder(const lane_program& program, std::span<const std::size_t> block_ends, tape& built)
        : program_(program), blocks_(describe_all(program, block_ends)), slots_(program.steps.size()) {
        built.slots_ = assign_slots();
        for (std::size_t first = 0; first < blocks_.size();)
            built.segments_.push_back(next_segment(first, built.slots_));
    }

private:
    /// A slot is free again as soon as its last reader has run, so only the rows that are still needed are kept.
    std::size_t assign_slots() {
        std::vector<std::size_t> last_use = last_uses(program_), free;
        std::size_t count = 0;
        for (const block& each : blocks_) {
            for (const std::uint32_t taken : each.taken) {
                if (has_code(program_.steps[taken]) && last_use[taken] < each.last) free.push_back(slots_[taken]);
            }
            for (const std::uint32_t left : each.left) {
                if (free.empty()) free.push_back(count++);
                slots_[left] = free.back();
                free.pop_back();
            }
        }
        return std::max<std::size_t>(count, 1);
    }

    segment next_segment(std::size_t& first, std::size_t slots) const {
        absl::flat_hash_map<std::vector<std::uint64_t>, std::size_t> numbers;
        std::vector<const block*> shapes;
        std::vector<cell> words;
        std::size_t steps_in_kernel = 0, steps_run = 0;
        for (const std::size_t end = std::min(first + most_blocks_in_segment, blocks_.size()); first < end; ++first) {
            const block& next = blocks_[first];
            const auto [found, is_new] = numbers.try_emplace(next.shape, shapes.size());
            if (is_new && steps_in_kernel >= most_steps_in_kernel) break;
            if (is_new) shapes.push_back(&next);
            steps_in_kernel += is_new ? next.code_size : 0;
            steps_run += next.code_size;
            words.push_back(cell::from_bits(found->second));
            for (const std::uint32_t taken : next.taken) words.push_back(word_for(taken));
            for (const std::uint32_t left : next.left) words.push_back(word_for(left));
        }

        segment made{.data = {.constants = {cell::from_bits(words.size())},
                              .arrays = {{slice::copy_of(words), array_use::gather},
                                         {slice::allocate(element_type::cell, 0), array_use::scatter}}}};
        recorder recording(made.data.constants.size());
        kernel_writer(program_, slots, made.data, made.program_arrays).write(shapes);
        made.kernel = finish_recording(recording, made.data);
        for (std::uint64_t* work : {&made.kernel.most_work, &made.kernel.usual_work})
            *work = *work * steps_run / steps_in_kernel;
        return made;
    }

    cell word_for(std::uint32_t index) const {
        const step& given = program_.steps[index];
        return given.kind == step_kind::constant ? program_.constants[given.immediate]
                                                 : cell::from_bits(slots_[index] * rows_per_slot);
    }

    const lane_program& program_;
    const std::vector<block> blocks_;
    std::vector<std::size_t> slots_;
};

tape::tape(const lane_program& program, std::span<const std::size_t> block_ends) {
    builder(program, block_ends, *this);
}

std::size_t tape::code_size(const lane_program& program, std::span<const std::size_t> block_ends) {
    absl::flat_hash_set<std::vector<std::uint64_t>> shapes;
    std::size_t size = 0;
    for (block& each : describe_all(program, block_ends))
        size += shapes.insert(std::move(each.shape)).second ? each.code_size : 0;
    return size;
}

void tape::run(const engine_choice& device, std::span<const program_array> arrays, std::size_t rows) {
    const device_description& described = device->device();
    const std::size_t budget = described.kind == device_kind::software
                                   ? most_scratch_bytes_in_software
                                   : std::min<std::size_t>(described.memory_bytes / 4, most_scratch_bytes);
    const std::size_t groups = std::clamp<std::size_t>(budget / (slots_ * rows_per_slot * sizeof(cell)), 1,
                                                       (rows + rows_per_slot - 1) / rows_per_slot);
    const std::size_t tile = groups * rows_per_slot;
    if (scratch_.count < tile * slots_) scratch_ = slice::allocate(element_type::cell, tile * slots_);

    for (std::size_t first = 0; first < rows; first += tile) {
        const std::size_t count = std::min(tile, rows - first);
        for (const segment& each : segments_) {
            lane_program data = each.data;
            data.arrays[scratch_array].values = scratch_;
            for (std::size_t index = 0; index < each.program_arrays.size(); ++index) {
                const auto& [values, use] = arrays[each.program_arrays[index]];
                data.arrays[scratch_array + 1 + index].values =
                    use == array_use::gather ? values : values.part(first, count);
            }
            execute_on(device, data, &each.kernel, count);
        }
    }
}

}  // namespace filldown
