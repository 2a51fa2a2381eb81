// What the tests of the Vulkan module share: a small job with a known result, and folders to work in.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "vulkan_harness.hpp"

namespace filldown::vulkan_harness {

using word = std::uint64_t;
using words = std::vector<word>;
namespace fs = std::filesystem;

inline const variables staged_in_small_tiles = {{"FILLDOWN_VULKAN_STAGING", "1"}, {"FILLDOWN_VULKAN_TILE", "4096"}};

inline variables with(variables hooks, const std::string& name, const std::string& text) {
    hooks[name] = text;
    return hooks;
}

inline words random_words(std::size_t count, unsigned seed = 1) {
    words made(count);
    std::generate(made.begin(), made.end(), std::mt19937_64(seed));
    return made;
}

struct scratch_folder {
    scratch_folder() {
        std::string name = fs::temp_directory_path() / "filldown-XXXXXX";
        path = mkdtemp(name.data());
    }
    ~scratch_folder() { fs::remove_all(path); }

    std::vector<fs::path> files(const char* extension) const {
        std::vector<fs::path> found;
        for (const auto& entry : fs::recursive_directory_iterator(path)) {
            if (entry.path().extension() == extension) found.push_back(entry);
        }
        return found;
    }

    fs::path path;
};

inline std::string contents_of(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// output = input * factor + row, raising the output's flag with a bit that depends on the row.
inline program scaling(const array_ref& input, const array_ref& output, word factor) {
    program p;
    const auto row = p.add(opcode::row, bits);
    p.store(output, p.add(opcode::add, bits, p.add(opcode::multiply, bits, p.load(input), p.constant(factor)), row));
    const auto bit = p.add(opcode::bit_and, bits, p.add(opcode::shift_right, bits, row, p.number(6)), p.number(31));
    p.add_with(opcode::raise, none, 1, p.add(opcode::shift_left, bits, p.number(1), bit));
    return p;
}

/// Whether the result is right, with the element after it left alone. Throws if the engine fails.
inline bool scales(compute_engine& engine, std::size_t rows, bool resident = false, word factor = 3) {
    words input = random_words(rows + 1), output(rows + 2, 7), expected = output;
    std::uint32_t flag = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        expected[row + 1] = input[row + 1] * factor + row;
        flag |= 1U << (row / 64 % 32);
    }
    const auto run = [&](const array_ref& from, const array_ref& to) {
        program p = scaling(from.part(1, rows), to.part(1, rows), factor);
        must(engine.evaluate(p.over(rows)));
        return p.flags == std::vector<std::uint32_t>{0, flag};
    };
    if (!resident) return run(on_host(input), on_host(output)) && output == expected;

    const resident_copy from(engine, on_host(input)), to(engine, on_host(output));
    const bool flagged = run(from.array, to.array);
    must(engine.copy(to.array, on_host(output)));
    return flagged && output == expected;
}

}  // namespace filldown::vulkan_harness
