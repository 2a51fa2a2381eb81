// The selftest's jobs that run shaders, each beside its reference. The shaders are in shaders/selftest/.
#include <algorithm>

#include "cli/selftest_jobs.hpp"
#include "filldown/shader.hpp"

namespace filldown::cli::selftest {
namespace {

using std::uint32_t, std::vector;

struct {
    std::initializer_list<uint32_t> add, twice, saxpy, blur, grid, bindings, fibonacci;
} constexpr code = {
#if FILLDOWN_WITH_VULKAN
    .add =
        {
#include "selftest_add.spv.inc"
        },
    .twice =
        {
#include "selftest_double.spv.inc"
        },
    .saxpy =
        {
#include "selftest_saxpy.spv.inc"
        },
    .blur =
        {
#include "selftest_blur.spv.inc"
        },
    .grid =
        {
#include "selftest_grid.spv.inc"
        },
    .bindings =
        {
#include "selftest_bindings.spv.inc"
        },
    .fibonacci =
        {
#include "selftest_fibonacci.spv.inc"
        },
#endif
};

constexpr auto read_write = shader_access::read_write;

void run(const engine& on, const shader_job& job) {
    if (job.code.empty()) throw skipped{"filldown was built without Vulkan, and so without shaders"};
    check_or_skip(on.compute().run_shader(job));
}

outcome add(const engine& on) {
    constexpr uint32_t count = 512;
    const float addend = 1.5F;
    vector<float> numbers = seeded<float>(count, 1), reference = numbers;
    for (float& number : reference) number += addend;
    const shader_uniform uniforms[] = {{0, bytes_of(addend)}};
    const shader_buffer buffers[] = {{1, on_host(numbers), read_write}};
    run(on, {.code = code.add, .buffers = buffers, .uniforms = uniforms, .elements = {{count}}});
    return {numbers, reference};
}

outcome twice(const engine& on) {
    constexpr uint32_t count = 1000, workgroup_size = 96;
    vector<float> numbers = seeded<float>(count, 2), doubled(count), reference = numbers;
    for (float& number : reference) number *= 2;
    const shader_constant constants[] = {{0, bytes_of(workgroup_size)}};
    const shader_buffer buffers[] = {{0, on_host(numbers)}, {1, on_host(doubled), read_write}};
    run(on, {.code = code.twice, .buffers = buffers, .constants = constants, .elements = {{count}}});
    return {doubled, reference};
}

outcome saxpy(const engine& on) {
    const struct {
        float a = 2.7F;
        uint32_t count = 777;
    } pushed;
    vector<float> x = seeded<float>(pushed.count, 3), y = seeded<float>(pushed.count, 4), reference = y;
    for (uint32_t i = 0; i < pushed.count; ++i) reference[i] = pushed.a * x[i] + y[i];
    const shader_buffer buffers[] = {{0, on_host(x)}, {1, on_host(y), read_write}};
    run(on, {.code = code.saxpy, .buffers = buffers, .push_constants = bytes_of(pushed), .elements = {{pushed.count}}});
    return {y, reference};
}

template <uint32_t Passes>
outcome blur(const engine& on) {
    constexpr uint32_t count = 4096;
    vector<float> sharp = seeded<float>(count, 5), blurred(count), reference = sharp;
    for (uint32_t pass = 0; pass < Passes; ++pass) {
        const vector<float> before = reference;
        for (uint32_t i = 0; i < count; ++i) {
            reference[i] =
                0.25F * before[std::max(i, 1U) - 1] + 0.5F * before[i] + 0.25F * before[std::min(i + 1, count - 1)];
        }
    }
    const shader_buffer buffers[] = {{0, on_host(sharp)}, {1, on_host(blurred), read_write}};
    run(on, {.code = code.blur, .buffers = buffers, .elements = {{count}}, .ping_pong = {{0, 1, Passes}}});
    return {blurred, reference};
}

outcome grid(const engine& on) {
    constexpr uint32_t width = 32, height = 24, workgroup_side = 8;
    vector<uint32_t> points(std::size_t{width} * height), reference;
    for (uint32_t y = 0; y < height; ++y) {
        for (uint32_t x = 0; x < width; ++x) reference.push_back(1000 * y + x);
    }
    const shader_buffer buffers[] = {{0, on_host(points), read_write}};
    run(on, {.code = code.grid, .buffers = buffers, .groups = {{width / workgroup_side, height / workgroup_side}}});
    return {points, reference};
}

outcome bindings(const engine& on) {
    constexpr uint32_t count = 1024, input_count = 9;
    vector<uint32_t> inputs[input_count], sums(count), reference(count);
    vector<shader_buffer> buffers = {{input_count, on_host(sums), read_write}};
    for (uint32_t binding = 0; binding < input_count; ++binding) {
        inputs[binding] = seeded<uint32_t>(count, 10 + binding);
        buffers.push_back({binding, on_host(inputs[binding])});
        for (uint32_t i = 0; i < count; ++i) reference[i] += inputs[binding][i];
    }
    run(on, {.code = code.bindings, .buffers = buffers, .elements = {{count}}});
    return {sums, reference};
}

outcome fibonacci(const engine& on) {
    constexpr uint32_t count = 48;  // The next would not fit in 32 bits.
    vector<uint32_t> numbers = {0, 1}, reference = {0, 1};
    for (uint32_t n = 2; n < count; ++n) {
        numbers.push_back(n);
        reference.push_back(reference[n - 2] + reference[n - 1]);
    }
    const shader_buffer buffers[] = {{0, on_host(numbers), read_write}};
    run(on, {.code = code.fibonacci, .buffers = buffers, .elements = {{count}}});
    return {numbers, reference};
}

constexpr job jobs[] = {{"add", add},         {"double", twice}, {"saxpy", saxpy},       {"blur33", blur<33>},
                        {"blur34", blur<34>}, {"grid", grid},    {"bindings", bindings}, {"fibonacci", fibonacci}};

}  // namespace

std::span<const job> shader_jobs() { return jobs; }

}  // namespace filldown::cli::selftest
