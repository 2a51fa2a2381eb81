// Validates a caller's SPIR-V, and reads its interface.
#include "modules/vulkan/kernels/shader_interface.hpp"

#include <algorithm>
#include <spirv-tools/optimizer.hpp>

#include "modules/vulkan/kernels/spirv_index.hpp"

namespace filldown::vulkan {
namespace {

using id = spirv_index::id;

spvtools::MessageConsumer keep_first(std::string& kept) {
    return [&kept](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (kept.empty() && level <= SPV_MSG_ERROR) kept = message;
    };
}

void validate(std::span<const std::uint32_t> code, bool scalar_layout, std::string_view when) {
    if (code.empty() || code[0] != spv::MagicNumber)
        refuse_job("invalid SPIR-V: it does not begin with the magic number");
    std::string cause;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
    tools.SetMessageConsumer(keep_first(cause));
    spvtools::ValidatorOptions options;
    options.SetUniformBufferStandardLayout(true);  // Every Vulkan 1.2 device has it.
    options.SetScalarBlockLayout(scalar_layout);
    if (!tools.Validate(code.data(), code.size(), options)) refuse_job("invalid SPIR-V{}: {}", when, cause);
}

void check_constants(const spirv_index& code, std::span<const specialization> given) {
    std::map<std::uint32_t, std::uint64_t> bytes_by_id;
    for (const spv::Op operation : {spv::OpSpecConstant, spv::OpSpecConstantTrue, spv::OpSpecConstantFalse}) {
        for (const auto& constant : code.all(operation)) {
            const auto number = code.decoration(constant.words[1], spv::DecorationSpecId);
            if (number) bytes_by_id[*number] = code.bytes_in(constant.words[0]);
        }
    }
    for (const specialization& constant : given) {
        const auto declared = bytes_by_id.find(constant.id);
        if (declared == bytes_by_id.end()) refuse_job("the shader has no specialization constant {}", constant.id);
        if (declared->second != constant.size) {
            refuse_job("specialization constant {} takes {} bytes, and was given {}", constant.id, declared->second,
                       constant.size);
        }
    }
}

/// Constants can set the size of the workgroup and of arrays, so those are read from code that has them worked out.
std::vector<std::uint32_t> specialise(const pipeline_description& shader) {
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> values;
    for (const specialization& constant : shader.specializations) {
        values[constant.id] = {static_cast<std::uint32_t>(constant.bits)};
        if (constant.size > sizeof(std::uint32_t))
            values[constant.id].push_back(static_cast<std::uint32_t>(constant.bits >> 32));
    }
    std::string cause;
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_2);
    optimizer.SetMessageConsumer(keep_first(cause));
    optimizer.RegisterPass(spvtools::CreateFlattenDecorationPass())
        .RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
        .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
    std::vector<std::uint32_t> specialised;
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    if (!optimizer.Run(shader.spirv.data(), shader.spirv.size(), &specialised, options))
        refuse_job("invalid SPIR-V: {}", cause);
    return specialised;
}

const char* text_at(std::span<const std::uint32_t> words) { return reinterpret_cast<const char*>(words.data()); }

id find_entry_point(const spirv_index& code, std::string_view name) {
    std::string others;
    for (const auto& [operation, words] : code.all(spv::OpEntryPoint)) {
        if (words[0] != spv::ExecutionModelGLCompute) continue;
        if (text_at(words.subspan(2)) == name) return words[1];
        others += fmt::format("{}`{}`", others.empty() ? "" : ", ", text_at(words.subspan(2)));
    }
    refuse_job("the shader has no compute entry point `{}`; it has {}", name, others.empty() ? "none" : others);
}

std::array<std::uint32_t, 3> workgroup_size_of(const spirv_index& code, id entry_point) {
    std::array<std::uint32_t, 3> size = {};
    for (const auto& [operation, words] : code.all(spv::OpExecutionMode)) {
        if (words[0] == entry_point && words[1] == spv::ExecutionModeLocalSize) size = {words[2], words[3], words[4]};
    }
    // The built-in overrides the mode.
    for (const auto& [operation, words] : code.all(spv::OpDecorate)) {
        if (words[1] != spv::DecorationBuiltIn || words[2] != spv::BuiltInWorkgroupSize) continue;
        const auto& vector = code.definition(words[0]);
        for (std::size_t axis = 0; axis < size.size(); ++axis) {
            size[axis] =
                vector.operation == spv::OpConstantComposite ? code.constant(vector.words[2 + axis]).value_or(0) : 0;
        }
    }
    if (std::ranges::min(size) == 0) refuse_job("the workgroup size must be a constant of at least 1 on each axis");
    return size;
}

std::uint32_t float_bits_of(const spirv_index& code, std::span<const id> members) {
    if (members.size() != 1) return 0;
    for (id type = members[0];;) {
        const auto& [operation, words] = code.definition(type);
        if (operation == spv::OpTypeFloat) return words[1];
        if (operation != spv::OpTypeRuntimeArray && operation != spv::OpTypeArray && operation != spv::OpTypeVector)
            return 0;
        type = words[1];
    }
}

declared_block describe_block(const spirv_index& code, id variable, id type, std::uint32_t storage) {
    const std::uint32_t binding = code.decoration(variable, spv::DecorationBinding).value_or(0);
    if (const std::uint32_t set = code.decoration(variable, spv::DecorationDescriptorSet).value_or(0); set != 0) {
        refuse_job("binding {} is in descriptor set {}, and a job has only set 0", binding, set);
    }
    const auto& [operation, words] = code.definition(type);
    if (operation != spv::OpTypeStruct) {
        refuse_job("binding {} is an image, a sampler or an array of descriptors, and a job has only single buffers",
                   binding);
    }
    const auto members = words.subspan(1);
    bool members_read_only = true;
    for (std::uint32_t member = 0; member < members.size(); ++member) {
        members_read_only = members_read_only && code.decoration(type, spv::DecorationNonWritable, member);
    }
    // SPIR-V before 1.3 marks a storage buffer by a decoration.
    const bool is_storage =
        storage == spv::StorageClassStorageBuffer || code.decoration(type, spv::DecorationBufferBlock);
    return {.slot = {binding, is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
            .read_only = members_read_only || code.decoration(variable, spv::DecorationNonWritable),
            .least_bytes = code.bytes_in(type),
            .float_bits = float_bits_of(code, members)};
}

void add_variables(const spirv_index& code, id entry_point, shader_interface& needs) {
    const std::set<id> used = code.reached_from(entry_point);
    for (const auto& [operation, words] : code.all(spv::OpVariable)) {
        const id variable = words[1], type = code.definition(words[0]).words[2];
        const std::uint32_t storage = words[2];
        const auto binding = code.decoration(variable, spv::DecorationBinding);
        if (binding) needs.declared_bindings.push_back(*binding);
        if (!used.contains(variable)) continue;
        if (binding) needs.used_blocks.push_back(describe_block(code, variable, type, storage));
        if (storage == spv::StorageClassPushConstant) needs.push_constant_bytes = code.bytes_in(type);
        if (storage == spv::StorageClassWorkgroup)
            needs.shared_bytes = code.aligned_for(type, needs.shared_bytes) + code.bytes_in(type);
    }
}

}  // namespace

shader_interface reflect(const pipeline_description& shader, bool scalar_layout) {
    validate(shader.spirv, scalar_layout, "");
    check_constants(spirv_index(shader.spirv), shader.specializations);
    const std::vector<std::uint32_t> specialised = specialise(shader);
    validate(specialised, scalar_layout, " with these specialization constants");
    const spirv_index code(specialised);
    const id entry_point = find_entry_point(code, shader.entry_point);

    shader_interface needs;
    needs.workgroup_size = workgroup_size_of(code, entry_point);
    add_variables(code, entry_point, needs);
    for (const auto& capability : code.all(spv::OpCapability)) needs.capabilities.push_back(capability.words[0]);
    for (const auto& extension : code.all(spv::OpExtension)) needs.extensions.emplace_back(text_at(extension.words));
    return needs;
}

}  // namespace filldown::vulkan
