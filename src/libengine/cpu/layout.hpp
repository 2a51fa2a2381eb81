// What the CPU engine works out once for a program: where each step's values go, and which steps form chains.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "lanes/block_call.hpp"
#include "plan/lane_program.hpp"

namespace filldown::cpu {

template <class Element>
using per_step = absl::InlinedVector<Element, 48>;

constexpr bool is_uniform(step_kind kind) {
    return kind == step_kind::constant || kind == step_kind::literal || kind == step_kind::table;
}

/// It is the same for every thread.
class layout {
public:
    struct place {
        std::size_t scratch = 0;         ///< Where its values go, in cells from the start of a thread's scratch.
        cell* column = nullptr;          ///< A stored column that a call can write straight into.
        const cell* prefetch = nullptr;  ///< A column whose next block it fetches as it works.
        const shortcut* bare = nullptr;  ///< Null if it has none, or if its operands cannot be what that takes.
        /// Where a chain starts at this step: the step after its last, and its first link.
        std::uint32_t chain_end = 0, first_link = 0;
    };

    layout(const lane_program& program, std::span<const array_binding> arrays, instruction_set used);

    bool keeps_numbers(std::size_t index) const {
        return places[index].bare != nullptr && places[index].bare->keeps_numbers;
    }

    const instruction_set set;
    per_step<place> places;
    absl::InlinedVector<chain_link, 16> links;
    std::size_t scratch_cells = 0;

private:
    void find_last_uses();
    void find_chains();
    void link(std::uint32_t first, std::uint32_t end);
    void assign_scratch();
    void assign_columns(std::span<const array_binding> arrays);

    std::span<const step> steps_;
    /// The last step that reads each value, itself or through a step that keeps numbers.
    per_step<std::uint32_t> last_uses_;
};

/// The link for one call. `handed` is the operand that the link before it gives.
chain_link link_for(const step& call, std::uint32_t index, const shortcut& bare,
                    std::size_t handed = chain_link::most_operands);

}  // namespace filldown::cpu
