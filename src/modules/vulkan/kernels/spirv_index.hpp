// Valid SPIR-V, indexed for questions about its types, constants, decorations and functions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <tuple>
#include <vector>

struct spv_parsed_instruction_t;

namespace filldown::vulkan {

/// It points into the code, which has to outlive it.
class spirv_index {
public:
    using id = std::uint32_t;

    struct instruction {
        spv::Op operation;
        std::span<const std::uint32_t> words;  ///< After the first, which holds the operation.
    };

    static constexpr std::uint32_t no_member = ~0U;

    explicit spirv_index(std::span<const std::uint32_t> code);

    /// Of the instructions outside functions.
    std::vector<instruction> all(spv::Op operation) const;
    const instruction& definition(id of) const { return definitions_.at(of); }
    /// The decoration's operand, or 0 if it has none.
    std::optional<std::uint32_t> decoration(id of, spv::Decoration kind, std::uint32_t member = no_member) const;
    /// Empty unless it is a plain integer constant.
    std::optional<std::uint32_t> constant(id of) const;
    /// Every id that a function mentions, or the functions that it calls.
    std::set<id> reached_from(id function) const;

    /// As its decorations lay it out, and otherwise as std430 does. An array of open length counts as empty.
    std::uint64_t bytes_in(id type) const;
    /// The first multiple of the type's std430 alignment from `offset` on.
    std::uint64_t aligned_for(id type, std::uint64_t offset) const;

private:
    void add(const spv_parsed_instruction_t& parsed, instruction whole);
    std::uint64_t bytes_in_struct(id type) const;

    std::vector<instruction> globals_;
    std::map<id, instruction> definitions_;
    std::map<std::tuple<id, std::uint32_t, std::uint32_t>, std::uint32_t> decorations_;
    std::map<id, std::vector<id>> mentions_;
    id open_function_ = 0;
};

}  // namespace filldown::vulkan
