#include "cpu/layout.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/blocks.hpp"

namespace filldown::cpu {
namespace {

/// A longer chain would hold more scratch than the cache does, and waste more when it stops.
constexpr std::size_t most_steps_in_chain = 48;

/// The operands that a shortcut reads.
std::span<const std::uint32_t> read_by(const step& call, const shortcut& bare) {
    return call.operands().first(bare.keeps_numbers ? 1 : call.operand_count);
}

const shortcut* shortcut_for(std::span<const step> steps, const step& call, instruction_set used) {
    const shortcut* bare = call.callee != nullptr ? call.callee->shortcuts[static_cast<std::size_t>(used)] : nullptr;
    for (std::size_t index = 0; bare != nullptr && index < read_by(call, *bare).size(); ++index) {
        const bool is_logical = call.callee->parameters[index] == parameter::logical;
        if (!steps[call.operand_steps[index]].types.has(is_logical ? value_type::boolean : value_type::number))
            return nullptr;
    }
    return bare;
}

}  // namespace

chain_link link_for(const step& call, std::uint32_t index, const shortcut& bare, std::size_t handed) {
    chain_link link{.run = bare.forms[handed], .result = index, .is_stored = !bare.keeps_numbers};
    std::ranges::copy(read_by(call, bare), link.operands.begin());
    return link;
}

layout::layout(const lane_program& program, std::span<const array_binding> arrays, instruction_set used)
    : set(used), places(program.steps.size()), steps_(program.steps), last_uses_(program.steps.size()) {
    for (std::size_t index = 0; index < places.size(); ++index)
        places[index].bare = shortcut_for(steps_, steps_[index], used);
    find_last_uses();
    find_chains();
    assign_scratch();
    assign_columns(arrays);
}

void layout::find_last_uses() {
    std::iota(last_uses_.begin(), last_uses_.end(), 0);
    for (auto index = static_cast<std::uint32_t>(steps_.size()); index-- > 0;) {
        for (const std::uint32_t operand : steps_[index].operands())
            last_uses_[operand] = std::max(last_uses_[operand], index);
        if (!keeps_numbers(index)) continue;
        std::uint32_t& of_source = last_uses_[steps_[index].operand_steps[0]];
        of_source = std::max(of_source, last_uses_[index]);
    }
}

void layout::find_chains() {
    const auto may_join = [&](std::size_t index) {
        return places[index].bare != nullptr ||
               (steps_[index].kind != step_kind::call && steps_[index].kind != step_kind::store);
    };
    for (std::uint32_t first = 0; first < steps_.size();) {
        std::uint32_t end = first + 1;
        if (places[first].bare != nullptr) {
            for (std::uint32_t next = end;
                 next < std::min(steps_.size(), first + most_steps_in_chain) && may_join(next); ++next) {
                if (places[next].bare != nullptr) end = next + 1;
            }
            if (end > first + 1) link(first, end);
        }
        first = end;
    }
}

void layout::link(std::uint32_t first, std::uint32_t end) {
    // A step that keeps numbers needs a link only if no other link reads its values, and so checks them.
    std::array<bool, most_steps_in_chain> is_checked{};
    const auto source_of = [&](std::uint32_t index) {
        while (index >= first && keeps_numbers(index)) index = steps_[index].operand_steps[0];
        return index;
    };
    const std::size_t first_link = links.size();
    for (std::uint32_t index = first; index < end; ++index) {
        if (places[index].bare == nullptr || keeps_numbers(index)) continue;
        const std::span<const std::uint32_t> operands = steps_[index].operands();
        const std::uint32_t before = links.size() > first_link ? links.back().result : index;
        const auto is_handed = [&](std::uint32_t operand) { return source_of(operand) == before; };
        const auto handed = std::ranges::find_if(operands, is_handed);
        if (std::ranges::count_if(operands, is_handed) == 1 && last_uses_[before] == index)
            links.back().is_stored = false;
        links.push_back(link_for(steps_[index], index, *places[index].bare,
                                 handed != operands.end() ? handed - operands.begin() : chain_link::most_operands));
        for (std::uint32_t operand : operands) {
            for (; operand >= first && keeps_numbers(operand); operand = steps_[operand].operand_steps[0])
                is_checked[operand - first] = true;
        }
    }
    for (std::uint32_t index = first; index < end; ++index) {
        const std::uint32_t source = source_of(index);
        const bool is_computed_here = source >= first && places[source].bare != nullptr;
        if (keeps_numbers(index) && !is_checked[index - first] && !is_computed_here)
            links.push_back(link_for(steps_[index], index, *places[index].bare));
    }

    for (std::size_t index = first_link; index + 1 < links.size(); ++index) links[index].is_last = false;
    places[first].chain_end = end;
    places[first].first_link = static_cast<std::uint32_t>(first_link);
}

void layout::assign_scratch() {
    per_step<std::size_t> free;
    per_step<std::uint32_t> by_last_use(steps_.size());
    std::iota(by_last_use.begin(), by_last_use.end(), 0);
    std::ranges::sort(by_last_use, {}, [&](std::uint32_t index) { return last_uses_[index]; });
    const std::uint32_t* next_to_end = by_last_use.begin();
    for (std::uint32_t index = 0, chain_end = 0; index < steps_.size(); ++index) {
        const step_kind kind = steps_[index].kind;
        if (is_uniform(kind) || (free.empty() && kind != step_kind::store)) {
            places[index].scratch =
                std::exchange(scratch_cells, scratch_cells + (is_uniform(kind) ? widest_vector : block_rows));
        } else if (kind != step_kind::store) {
            places[index].scratch = free.back();
            free.pop_back();
        }
        // Only after a whole chain, whose operands are read again if it stops.
        chain_end = std::max(chain_end, places[index].chain_end);
        if (index + 1 < chain_end) continue;
        for (; next_to_end != by_last_use.end() && last_uses_[*next_to_end] <= index; ++next_to_end) {
            const step_kind ended = steps_[*next_to_end].kind;
            if (!is_uniform(ended) && ended != step_kind::store) free.push_back(places[*next_to_end].scratch);
        }
    }
}

void layout::assign_columns(std::span<const array_binding> arrays) {
    const auto cells_of = [&](std::size_t array) { return reinterpret_cast<cell*>(arrays[array].array.host_bytes()); };
    per_step<std::size_t> calls, streams;
    for (std::size_t index = 0; index < places.size(); ++index) {
        const step& next = steps_[index];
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

}  // namespace filldown::cpu
