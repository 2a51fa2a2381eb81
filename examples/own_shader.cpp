// A tutorial: runs a shader of your own many times over, and then one of filldown's kernels on what it left.
#include <cstdint>
#include <filldown/engine.hpp>
#include <filldown/shader.hpp>
#include <iostream>
#include <vector>

// 1. Compile the shader when you build:
//        glslangValidator --target-env vulkan1.2 -x -o own_shader.spv.inc own_shader.comp
constexpr std::uint32_t heat_step[] = {
#include "own_shader.spv.inc"
};

filldown::array_ref on_host(std::vector<float>& numbers) {
    return {.host = numbers.data(), .type = filldown::element_type::float32, .count = numbers.size()};
}

int main() try {
    using filldown::check;  // Turns a status into an exception that names the cause.

    // 2. Ask for Vulkan by name. The CPU engine cannot run shaders, so do not let it take over.
    auto options = filldown::engine_options::from_environment();
    options.name = "vulkan";
    options.strict = true;
    const filldown::engine engine(options);
    filldown::compute_engine& gpu = engine.compute();

    // 3. An array in host memory is copied for each call. A resident one stays on the device between calls.
    constexpr std::uint32_t length = 101;
    std::vector<float> rod(length, 20);
    rod.front() = 100;
    filldown::array_ref warmed;
    check(gpu.allocate(filldown::element_type::float32, length, warmed));

    // 4. Describe the job. The 500 passes go in one submit, and each reads what the one before it wrote.
    const float conductance = 0.25F;
    const filldown::shader_buffer buffers[] = {
        {.binding = 0, .array = on_host(rod), .access = filldown::shader_access::read},
        {.binding = 1, .array = warmed, .access = filldown::shader_access::read_write},
    };
    check(gpu.run_shader({
        .code = heat_step,
        .buffers = buffers,
        .push_constants = filldown::bytes_of(conductance),
        .elements = filldown::shader_extent{length},
        .ping_pong = filldown::shader_ping_pong{.input_binding = 0, .output_binding = 1, .passes = 500},
    }));

    // 5. The built-in kernels take the same arrays. Fetch only what you need.
    std::vector<float> total(1);
    check(gpu.reduce(filldown::reduction::sum, warmed, on_host(total)));
    check(gpu.copy(warmed, on_host(rod)));
    gpu.release(warmed.resident);

    std::cout << "10 steps from the hot end: " << rod[10] << " degrees\n"
              << "mean: " << total[0] / length << " degrees\n"
              << gpu.device().name << " took " << gpu.statistics().device_seconds * 1e3 << " ms\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
