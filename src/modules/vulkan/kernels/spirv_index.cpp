// Builds the index with SPIRV-Tools' parser, which knows which operands are ids.
#include "modules/vulkan/kernels/spirv_index.hpp"

#include <algorithm>
#include <bit>
#include <spirv-tools/libspirv.hpp>

#include "modules/vulkan/memory_pool.hpp"

namespace filldown::vulkan {

spirv_index::spirv_index(std::span<const std::uint32_t> code) {
    constexpr std::size_t header_words = 5;
    struct reader {
        spirv_index& index;
        std::span<const std::uint32_t> rest;
    } state{*this, code.subspan(header_words)};
    const auto on_instruction = [](void* opaque, const spv_parsed_instruction_t* parsed) {
        auto& [index, rest] = *static_cast<reader*>(opaque);
        index.add(*parsed, {static_cast<spv::Op>(parsed->opcode), rest.first(parsed->num_words).subspan(1)});
        rest = rest.subspan(parsed->num_words);
        return SPV_SUCCESS;
    };
    const spvtools::Context grammar(SPV_ENV_VULKAN_1_2);
    spvBinaryParse(grammar.CContext(), &state, code.data(), code.size(), nullptr, on_instruction, nullptr);
}

void spirv_index::add(const spv_parsed_instruction_t& parsed, instruction whole) {
    const auto word = [&](std::size_t index) { return index < whole.words.size() ? whole.words[index] : 0; };
    if (whole.operation == spv::OpFunction) open_function_ = parsed.result_id;
    if (open_function_ != 0) {
        for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands)) {
            if (operand.type == SPV_OPERAND_TYPE_ID) mentions_[open_function_].push_back(parsed.words[operand.offset]);
        }
        return;
    }
    globals_.push_back(whole);
    if (parsed.result_id != 0) definitions_.emplace(parsed.result_id, whole);
    if (whole.operation == spv::OpDecorate) decorations_[{word(0), no_member, word(1)}] = word(2);
    if (whole.operation == spv::OpMemberDecorate) decorations_[{word(0), word(1), word(2)}] = word(3);
}

std::vector<spirv_index::instruction> spirv_index::all(spv::Op operation) const {
    std::vector<instruction> found;
    std::ranges::copy_if(globals_, std::back_inserter(found),
                         [&](const instruction& each) { return each.operation == operation; });
    return found;
}

std::optional<std::uint32_t> spirv_index::decoration(id of, spv::Decoration kind, std::uint32_t member) const {
    const auto found = decorations_.find({of, member, kind});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint32_t> spirv_index::constant(id of) const {
    const auto& [operation, words] = definition(of);
    if (operation == spv::OpConstantNull) return 0;
    return operation == spv::OpConstant ? std::optional(words[2]) : std::nullopt;
}

std::set<spirv_index::id> spirv_index::reached_from(id function) const {
    std::set<id> reached;
    for (std::vector<id> waiting = {function}; !waiting.empty();) {
        const auto mentioned = mentions_.find(waiting.back());
        waiting.pop_back();
        if (mentioned == mentions_.end()) continue;
        for (const id next : mentioned->second) {
            if (reached.insert(next).second) waiting.push_back(next);
        }
    }
    return reached;
}

std::uint64_t spirv_index::bytes_in(id type) const {
    const auto& [operation, words] = definition(type);
    switch (operation) {
        case spv::OpTypeBool: return sizeof(std::uint32_t);
        case spv::OpTypePointer: return sizeof(std::uint64_t);
        case spv::OpTypeInt:
        case spv::OpTypeFloat: return words[1] / 8;
        case spv::OpTypeVector:
        case spv::OpTypeMatrix: return words[2] * bytes_in(words[1]);
        case spv::OpTypeArray: {
            const std::uint64_t element = bytes_in(words[1]), length = constant(words[2]).value_or(1);
            const std::uint64_t stride =
                decoration(type, spv::DecorationArrayStride).value_or(aligned_for(words[1], element));
            return (length - 1) * std::max(stride, element) + element;
        }
        case spv::OpTypeStruct: return bytes_in_struct(type);
        default: return 0;
    }
}

std::uint64_t spirv_index::aligned_for(id type, std::uint64_t offset) const {
    const auto& [operation, words] = definition(type);
    if (operation == spv::OpTypeArray || operation == spv::OpTypeMatrix) return aligned_for(words[1], offset);
    if (operation != spv::OpTypeStruct) return round_up(offset, std::bit_ceil(bytes_in(type)));
    for (const id member : words.subspan(1)) offset = aligned_for(member, offset);
    return offset;
}

std::uint64_t spirv_index::bytes_in_struct(id type) const {
    const auto members = definition(type).words.subspan(1);
    std::uint64_t end = 0;
    for (std::uint32_t member = 0; member < members.size(); ++member) {
        std::uint64_t bytes = bytes_in(members[member]);
        if (const auto& [operation, matrix] = definition(members[member]); operation == spv::OpTypeMatrix) {
            const std::uint64_t stride = decoration(type, spv::DecorationMatrixStride, member).value_or(0);
            const std::uint32_t vectors =
                decoration(type, spv::DecorationRowMajor, member) ? definition(matrix[1]).words[2] : matrix[2];
            bytes = std::max(bytes, (vectors - 1) * stride + bytes / vectors);
        }
        const auto offset = decoration(type, spv::DecorationOffset, member);
        end = std::max(end, (offset ? *offset : aligned_for(members[member], end)) + bytes);
    }
    return end;
}

}  // namespace filldown::vulkan
