// Keeps each section of the module apart, since SPIR-V fixes their order.
#include "modules/vulkan/fused/spirv_builder.hpp"

#include <cstring>
#include <string_view>

namespace filldown::vulkan {
namespace {

constexpr std::uint32_t version_1_5 = 0x10500;

spirv_words joined(spirv_words first, const spirv_words& rest) {
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
}

template <class Words = spirv_operands>
void append(spirv_words& section, spv::Op operation, spirv_operands first, const Words& rest = {}) {
    section.push_back((1 + first.size() + rest.size()) << spv::WordCountShift | operation);
    section.insert(section.end(), first);
    section.insert(section.end(), rest.begin(), rest.end());
}

spirv_words words_of(std::string_view text) {
    spirv_words words(text.size() / 4 + 1);
    std::memcpy(words.data(), text.data(), text.size());
    return words;
}

}  // namespace

spirv_builder::spirv_builder() {
    need(spv::CapabilityShader);
    need(spv::CapabilityPhysicalStorageBufferAddresses);
    const spirv_id nothing = type(spv::OpTypeVoid);
    append(function_start_, spv::OpFunction,
           {nothing, main_, spv::FunctionControlMaskNone, type(spv::OpTypeFunction, {nothing})});
    append(function_start_, spv::OpLabel, {first_block_});
}

std::pair<spirv_id, bool> spirv_builder::id_for(spirv_words key) {
    const auto [entry, added] = known_.try_emplace(std::move(key));
    if (added) entry->second = new_id();
    return {entry->second, added};
}

void spirv_builder::need(spv::Capability capability) {
    if (id_for({spv::OpCapability, capability}).second) append(capabilities_, spv::OpCapability, {capability});
}

void spirv_builder::set_mode(spv::ExecutionMode mode, spirv_operands operands) {
    append(modes_, spv::OpExecutionMode, {main_, mode}, operands);
}

void spirv_builder::decorate(spirv_id target, spv::Decoration decoration, spirv_operands operands) {
    append(decorations_, spv::OpDecorate, {target, decoration}, operands);
}

spirv_id spirv_builder::type(spv::Op operation, spirv_operands operands) {
    const auto [id, added] = id_for(joined({operation}, operands));
    if (added) append(declarations_, operation, {id}, operands);
    return id;
}

spirv_id spirv_builder::constant(spv::Op operation, spirv_id of_type, spirv_operands operands) {
    const auto [id, added] = id_for(joined({operation, of_type}, operands));
    if (added) append(declarations_, operation, {of_type, id}, operands);
    return id;
}

spirv_id spirv_builder::block_type(spirv_id member, bool writable) {
    const auto [id, added] = id_for({spv::OpTypeStruct, member, writable});
    if (!added) return id;
    append(declarations_, spv::OpTypeStruct, {id, member});
    decorate(id, spv::DecorationBlock);
    append(decorations_, spv::OpMemberDecorate, {id, 0, spv::DecorationOffset, 0});
    if (!writable) append(decorations_, spv::OpMemberDecorate, {id, 0, spv::DecorationNonWritable});
    return id;
}

spirv_id spirv_builder::variable(spv::StorageClass storage, spirv_id of_type) {
    const spirv_id pointer = pointer_type(storage, of_type);
    const spirv_id id = new_id();
    const bool local = storage == spv::StorageClassFunction;
    append(local ? function_start_ : declarations_, spv::OpVariable, {pointer, id, storage});
    if (!local) interface_.push_back(id);
    return id;
}

void spirv_builder::statement(spv::Op operation, spirv_operands operands) { append(body_, operation, operands); }

spirv_id spirv_builder::value(spv::Op operation, spirv_id of_type, spirv_operands operands) {
    const spirv_id id = new_id();
    append(body_, operation, {of_type, id}, operands);
    return id;
}

spirv_id spirv_builder::standard_function(std::uint32_t function, spirv_id of_type, spirv_id argument) {
    return value(spv::OpExtInst, of_type, {standard_library_, function, argument});
}

void spirv_builder::begin_block(spirv_id label) {
    statement(spv::OpLabel, {label});
    current_block_ = label;
}

void spirv_builder::jump_and_begin(spirv_id target, spirv_id next_label) {
    statement(spv::OpBranch, {target});
    begin_block(next_label);
}

spirv_builder::open_if spirv_builder::begin_if(spirv_id condition) {
    const open_if open{current_block_, new_id()};
    const spirv_id inside = new_id();
    statement(spv::OpSelectionMerge, {open.merge, spv::SelectionControlMaskNone});
    statement(spv::OpBranchConditional, {condition, inside, open.merge});
    begin_block(inside);
    return open;
}

spirv_id spirv_builder::end_if(const open_if& open) {
    const spirv_id last = current_block_;
    jump_and_begin(open.merge, open.merge);
    return last;
}

spirv_words spirv_builder::finish() const {
    spirv_words all = joined({spv::MagicNumber, version_1_5, 0, next_id_, 0}, capabilities_);
    append(all, spv::OpExtInstImport, {standard_library_}, words_of("GLSL.std.450"));
    append(all, spv::OpMemoryModel, {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelGLSL450});
    append(all, spv::OpEntryPoint, {spv::ExecutionModelGLCompute, main_}, joined(words_of("main"), interface_));
    for (const spirv_words* section : {&modes_, &decorations_, &declarations_, &function_start_, &body_}) {
        all.insert(all.end(), section->begin(), section->end());
    }
    append(all, spv::OpReturn, {});
    append(all, spv::OpFunctionEnd, {});
    return all;
}

}  // namespace filldown::vulkan
