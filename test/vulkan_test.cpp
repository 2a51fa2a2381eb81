// The Vulkan module on its own, driven by hand-written programs of primitives.
#include <malloc.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>
#include <limits>
#include <numeric>
#include <random>
#include <spirv-tools/libspirv.hpp>

#include "modules/vulkan/recent_cache.hpp"
#include "vulkan_harness.hpp"

namespace {

using namespace filldown;
using namespace filldown::vulkan_harness;
using Catch::Contains;
using word = std::uint64_t;
using words = std::vector<word>;
namespace fs = std::filesystem;

const variables staged_in_small_tiles = {{"FILLDOWN_VULKAN_STAGING", "1"}, {"FILLDOWN_VULKAN_TILE", "4096"}};

variables with(variables hooks, const std::string& name, const std::string& text) {
    hooks[name] = text;
    return hooks;
}

words random_words(std::size_t count, unsigned seed = 1) {
    words made(count);
    std::generate(made.begin(), made.end(), std::mt19937_64(seed));
    return made;
}

word bits_of(double number) { return std::bit_cast<word>(number); }

/// No result depends on which NaN a NaN is.
word canonical(double number) { return std::isnan(number) ? ~word{0} : bits_of(number); }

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

std::string contents_of(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// output = input * factor + row, raising the output's flag with a bit that depends on the row.
program scaling(const array_ref& input, const array_ref& output, word factor) {
    program p;
    const auto row = p.add(opcode::row, bits);
    p.store(output, p.add(opcode::add, bits, p.add(opcode::multiply, bits, p.load(input), p.constant(factor)), row));
    const auto bit = p.add(opcode::bit_and, bits, p.add(opcode::shift_right, bits, row, p.number(6)), p.number(31));
    p.add_with(opcode::raise, none, 1, p.add(opcode::shift_left, bits, p.number(1), bit));
    return p;
}

/// Whether the result is right, with the element after it left alone. Throws if the engine fails.
bool scales(compute_engine& engine, std::size_t rows, bool resident = false, word factor = 3) {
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

struct operation_case {
    opcode operation;
    primitive_type operands, result;
    word (*expected)(word a, word b);
};

// Operands are x and y as reals, a and b as bits, and their lowest bits as masks.
#define ON_REALS(expression)                                                                    \
    [](word a, word b) -> word {                                                                \
        [[maybe_unused]] const auto x = std::bit_cast<double>(a), y = std::bit_cast<double>(b); \
        return expression;                                                                      \
    }
#define ON_BITS(expression) [](word a, [[maybe_unused]] word b) -> word { return expression; }

const operation_case operation_cases[] = {
    {opcode::add, real, real, ON_REALS(canonical(x + y))},
    {opcode::subtract, real, real, ON_REALS(canonical(x - y))},
    {opcode::multiply, real, real, ON_REALS(canonical(x* y))},
    {opcode::divide, real, real, ON_REALS(canonical(x / y))},
    {opcode::square_root, real, real, ON_REALS(canonical(std::sqrt(x)))},
    {opcode::floor, real, real, ON_REALS(canonical(std::floor(x)))},
    {opcode::negate, real, real, ON_REALS(canonical(-x))},
    {opcode::absolute, real, real, ON_REALS(canonical(std::abs(x)))},
    {opcode::less, real, mask, ON_REALS(x < y)},
    {opcode::less_equal, real, mask, ON_REALS(x <= y)},
    {opcode::equal, real, mask, ON_REALS(x == y)},
    {opcode::add, bits, bits, ON_BITS(a + b)},
    {opcode::subtract, bits, bits, ON_BITS(a - b)},
    {opcode::multiply, bits, bits, ON_BITS(a* b)},
    {opcode::less, bits, mask, ON_BITS(std::int64_t(a) < std::int64_t(b))},
    {opcode::less_equal, bits, mask, ON_BITS(std::int64_t(a) <= std::int64_t(b))},
    {opcode::equal, bits, mask, ON_BITS(a == b)},
    {opcode::bit_and, bits, bits, ON_BITS(a& b)},
    {opcode::bit_or, bits, bits, ON_BITS(a | b)},
    {opcode::bit_xor, bits, bits, ON_BITS(a ^ b)},
    {opcode::bit_not, bits, bits, ON_BITS(~a)},
    {opcode::shift_left, bits, bits, ON_BITS(a << (b & 63))},
    {opcode::shift_right, bits, bits, ON_BITS(a >> (b & 63))},
    {opcode::bit_and, mask, mask, ON_BITS(a& b & 1)},
    {opcode::bit_or, mask, mask, ON_BITS((a | b) & 1)},
    {opcode::bit_xor, mask, mask, ON_BITS((a ^ b) & 1)},
    {opcode::bit_not, mask, mask, ON_BITS(~a & 1)},
};

program::id from_bits(program& p, program::id value, primitive_type type) {
    if (type == real) return p.add(opcode::reinterpret, real, value);
    return type == bits ? value
                        : p.add(opcode::equal, mask, p.add(opcode::bit_and, bits, value, p.number(1)), p.number(1));
}

program::id to_bits(program& p, program::id value, primitive_type type) {
    if (type == bits) return value;
    if (type == mask) return p.add(opcode::select, bits, value, p.number(1), p.number(0));
    return p.add(opcode::select, bits, p.add(opcode::equal, mask, value, value),
                 p.add(opcode::reinterpret, bits, value), p.number(~word{0}));
}

}  // namespace

TEST_CASE("devices are listed and chosen, and a refusal gives the reason") {
    CHECK(vulkan_module().abi_version == module_abi_version);
    device_description devices[8];
    std::size_t count = 0;
    must(vulkan_module().list_devices(devices, std::size(devices), count));
    REQUIRE(count > 0);

    const std::string name = devices[count - 1].name, index = std::to_string(count - 1);
    CHECK(start_engine({}, {index.c_str(), true, run_tasks})->device().name == name);
    CHECK(start_engine({}, {name.substr(1, 6).c_str(), true, run_tasks})->device().name == name);
    CHECK_THROWS_WITH(start_engine({}, {"abacus", true, run_tasks}),
                      Contains("no Vulkan device matches") && Contains(name));
    CHECK_THROWS_WITH(start_engine({}, {"LLVMpipe", false, run_tasks}), Contains("software"));
    CHECK_THROWS_WITH(start_engine({{"VK_DRIVER_FILES", "/dev/null"}}), Contains("no Vulkan driver"));
    CHECK_THROWS_WITH(start_engine({{"FILLDOWN_VULKAN_FAULT", "wrong-answer"}}), Contains("known-answer test"));
    CHECK_THROWS_WITH(start_engine({{"FILLDOWN_VULKAN_TILE", "4k"}}), Contains("FILLDOWN_VULKAN_TILE"));

    const scoped_variables lacking(variables{{"FILLDOWN_VULKAN_NO_FLOAT64", "1"}});
    must(vulkan_module().list_devices(devices, 1, count));
    CHECK_THAT(devices[0].unusable_because, Contains("float64"));
    CHECK_THROWS_WITH(start_engine(), Contains("float64"));
}

TEST_CASE("each operation gives the CPU's bits") {
    using limits = std::numeric_limits<double>;
    const double edges[] = {0.0,
                            -0.0,
                            1,
                            -1,
                            -0.25,
                            2.5,
                            0x1p52 + 1,
                            -0x1p63,
                            limits::denorm_min(),
                            limits::min(),
                            limits::max(),
                            limits::infinity(),
                            -limits::infinity(),
                            limits::quiet_NaN()};
    words a = random_words(2000, 1), b = random_words(2000, 2);
    for (const double x : edges) {
        for (const double y : edges) a.push_back(bits_of(x)), b.push_back(bits_of(y));
    }
    program p;
    const auto left = p.load(on_host(a)), right = p.load(on_host(b));
    std::vector<words> results(std::size(operation_cases), words(a.size()));
    for (std::size_t index = 0; const auto& [operation, operands, result, expected] : operation_cases) {
        const bool shifts = operation == opcode::shift_left || operation == opcode::shift_right;
        const auto second = shifts ? p.add(opcode::bit_and, bits, right, p.number(63)) : from_bits(p, right, operands);
        p.store(on_host(results[index++]),
                to_bits(p, p.add(operation, result, from_bits(p, left, operands), second), result));
    }
    must(start_engine()->evaluate(p.over(a.size())));

    for (std::size_t index = 0; index < results.size(); ++index) {
        words expected(a.size());
        std::transform(a.begin(), a.end(), b.begin(), expected.begin(), operation_cases[index].expected);
        const std::size_t row =
            std::mismatch(expected.begin(), expected.end(), results[index].begin()).first - expected.begin();
        CAPTURE(index);
        CHECK(row == a.size());
    }
}

TEST_CASE("narrow elements widen exactly, and uint32 is stored") {
    std::vector<std::uint32_t> patterns = {0,           0x8000'0000, 1,           0x807f'ffff, 0x0080'0000,
                                           0x7f7f'ffff, 0x7f80'0000, 0xff80'0000, 0x7fc0'0000};
    for (const word random : random_words(1000)) patterns.push_back(random);
    const std::size_t rows = patterns.size() - 1;
    array_ref floats = on_host(patterns);
    floats.type = element_type::float32;
    words widened(rows), expected(rows);
    std::vector<std::uint32_t> halved(rows), expected_halves(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        expected[row] = canonical(std::bit_cast<float>(patterns[row]));
        expected_halves[row] = patterns[row + 1] / 2;
    }
    program p;
    p.store(on_host(widened), to_bits(p, from_bits(p, p.load(floats), real), real));
    p.store(on_host(halved), p.add(opcode::shift_right, bits, p.load(on_host(patterns).part(1, rows)), p.number(1)));
    must(start_engine(staged_in_small_tiles)->evaluate(p.over(rows)));
    CHECK(widened == expected);
    CHECK(halved == expected_halves);
}

TEST_CASE("branches, loops, tables and carried state, in valid SPIR-V") {
    constexpr std::size_t rows = 700;
    words table = random_words(16), state = random_words(rows, 2), expected = state, output(rows);
    program p;
    p.constants = random_words(20, 3);
    const auto gathered = p.bind(on_host(table), array_use::gather),
               carried = p.bind(on_host(state), array_use::scatter);
    const auto row = p.add(opcode::row, bits);
    const auto place = p.add(opcode::subtract, bits, p.number(rows - 1), row);
    const auto flipped = p.add(opcode::variable, mask, p.add_with(opcode::literal, mask, 0));
    p.repeat(p.add(opcode::bit_and, bits, row, p.number(15)), [&](program::id index) {
        const auto from_constants = p.add_with(opcode::constant_at, bits, 4, index);
        p.add(opcode::branch, none, p.add(opcode::read, mask, flipped));
        const auto term =
            p.add(opcode::end_branch, bits, p.add_with(opcode::gather, bits, gathered, index), from_constants);
        p.repeat(p.number(2), [&](program::id) {
            p.add_with(opcode::scatter, none, carried, place,
                       p.add(opcode::add, bits, p.add_with(opcode::gather, bits, carried, place), term));
        });
        p.add(opcode::write, none, flipped, p.add(opcode::bit_not, mask, p.add(opcode::read, mask, flipped)));
    });
    p.add(opcode::branch, none, p.add(opcode::equal, mask, row, p.number(rows - 2)));
    p.add_with(opcode::raise, none, carried, p.number(0xf'8000'0001));
    p.add(opcode::end_branch);
    const auto half = p.add_with(opcode::literal, real, bits_of(0.5));
    p.store(on_host(output), to_bits(p,
                                     p.add(opcode::select, real, p.add(opcode::read, mask, flipped), half,
                                           p.add(opcode::negate, real, half)),
                                     real));

    const scratch_folder dumps;
    const auto engine =
        start_engine(with(GENERATE(variables{}, variables{{"FILLDOWN_VULKAN_STAGING", "1"}}, staged_in_small_tiles),
                          "FILLDOWN_VULKAN_DUMP", dumps.path));
    for (int pass = 0; pass < 2; ++pass) must(engine->evaluate(p.over(rows)));

    words expected_output;
    for (std::size_t at = 0; at < rows; ++at) {
        for (std::size_t index = 0; index < at % 16; ++index)
            expected[rows - 1 - at] += 4 * (index % 2 ? table[index] : p.constants[4 + index]);
        expected_output.push_back(bits_of(at % 2 ? 0.5 : -0.5));
    }
    CHECK(state == expected);
    CHECK(output == expected_output);
    CHECK(p.flags == std::vector<std::uint32_t>{0, 0x8000'0001, 0});

    REQUIRE(dumps.files(".spv").size() == 2);
    for (const fs::path& file : dumps.files(".spv")) {
        const std::string spirv = contents_of(file);
        CHECK(spvtools::SpirvTools(SPV_ENV_VULKAN_1_2)
                  .Validate(reinterpret_cast<const std::uint32_t*>(spirv.data()), spirv.size() / 4));
    }
}

TEST_CASE("every size is right, either side of each group and tile edge") {
    const auto engine =
        start_engine(GENERATE(variables{}, staged_in_small_tiles, variables{{"FILLDOWN_VULKAN_SUBMIT_WORK", "2000"}}));
    for (const std::size_t rows : {0, 1, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1024, 1025, 5000}) {
        CAPTURE(rows);
        CHECK(scales(*engine, rows, false, rows));
        CHECK(scales(*engine, rows, true, rows));
    }
    CHECK(engine->statistics().kernels_compiled == 1);
    CHECK(engine->statistics().device_seconds > 0);
}

TEST_CASE("work is tiled to fit the device's limits and memory") {
    SECTION("more groups than one dispatch may have, in an array larger than a binding") {
        const auto engine = start_engine({{"FILLDOWN_VULKAN_LOWEST_LIMITS", "1"}});
        constexpr std::size_t rows = (1 << 24) + 2;
        array_ref column;
        must(engine->allocate(element_type::cell, rows, column));
        program p;
        p.store(column, p.add(opcode::row, bits));
        must(engine->evaluate(p.over(rows)));
        for (const word first : {word{65535} * 128 - 1, word{rows - 2}}) {
            words pair(2);
            must(engine->copy(column.part(first, 2), on_host(pair)));
            CHECK(pair == words{first, first + 1});
        }
        engine->release(column.resident);
    }
    SECTION("more bytes than the device has") {
        const auto engine = start_engine({{"FILLDOWN_VULKAN_MEMORY", "100000"}, {"FILLDOWN_VULKAN_STAGING", "1"}});
        array_ref too_large;
        CHECK(engine->allocate(element_type::cell, 20000, too_large).code == status_code::out_of_memory);
        CHECK(engine->allocate(element_type::cell, SIZE_MAX, too_large).code == status_code::out_of_memory);
        CHECK(scales(*engine, 100000));
    }
}

TEST_CASE("a column at many offsets is uploaded once, though their addresses overflow a uniform block") {
    constexpr std::size_t rows = 3000, window = 2100, step = 100;
    words column = random_words(rows + window), sums(rows), expected(rows, 5);
    program p;
    auto sum = p.constant(5);
    for (std::size_t lag = 0; lag < window; ++lag) {
        const auto array = p.bind(on_host(column).part(lag, rows), array_use::load);
        if (lag % step != step - 1) continue;
        sum = p.add(opcode::add, bits, sum, p.add_with(opcode::load, bits, array));
        for (std::size_t row = 0; row < rows; ++row) expected[row] += column[row + lag];
    }
    p.store(on_host(sums), sum);

    const auto engine = start_engine({{"FILLDOWN_VULKAN_LOWEST_LIMITS", "1"}});
    must(engine->evaluate(p.over(rows)));
    CHECK(sums == expected);
    CHECK(engine->statistics().bytes_uploaded == (rows + window - 1) * sizeof(word));
    CHECK(engine->statistics().bytes_downloaded == rows * sizeof(word));
}

TEST_CASE("a loop that the device would cut short is refused, however little work was declared") {
    const auto engine = start_engine({}, {"llvmpipe", true, run_tasks});
    words counts = {0, 0}, totals(2);
    program p;
    const auto total = p.add(opcode::variable, bits, p.number(0));
    p.repeat(p.load(on_host(counts)), [&](program::id index) {
        p.add(opcode::write, none, total, p.add(opcode::add, bits, p.add(opcode::read, bits, total), index));
    });
    p.store(on_host(totals), p.add(opcode::read, bits, total));

    for (const word count : {60000, 65530, 65533, 65534, 65535, 65536, 131072}) {
        counts[1] = count;
        const status outcome = engine->evaluate(p.over(2));
        CAPTURE(count, outcome.message);
        CHECK((outcome.ok() ? totals[1] == count * (count - 1) / 2
                            : outcome.code == status_code::unsupported && count > 65530));
    }
    evaluation endless = p.over(2);
    endless.work_per_row = UINT64_MAX;
    CHECK(engine->evaluate(endless).code == status_code::unsupported);
    CHECK(scales(*engine, 10));
}

TEST_CASE("copies go in every direction, and may overlap") {
    const auto engine = start_engine(GENERATE(variables{}, staged_in_small_tiles));
    std::vector<std::uint32_t> original(5001), copied(5001), twice(5001);
    std::iota(original.begin(), original.end(), 1);
    const resident_copy resident(*engine, on_host(original));
    must(engine->copy(resident.array.part(0, 5000), resident.array.part(1, 5000)));
    must(engine->copy(resident.array, on_host(copied)));
    must(engine->copy(on_host(copied), on_host(twice)));
    std::shift_right(original.begin(), original.end(), 1);
    CHECK(twice == original);
    CHECK(engine->copy(resident.array.part(1, 5001), on_host(copied)).code == status_code::invalid_argument);
    CHECK(engine->copy(resident.array.part(1, 5000), on_host(copied)).code == status_code::invalid_argument);
}

TEST_CASE("a malformed program is refused, and the engine goes on") {
    const auto engine = start_engine();
    const instruction truth{opcode::literal, mask, 0, 0, 0, 1}, one{opcode::literal, bits, 0, 0, 0, 1};
    const std::vector<instruction> programs[] = {
        {{opcode::add, bits, 5, 6}},
        {truth, {opcode::add, mask, 0, 0}},
        {one, truth, {opcode::add, bits, 0, 1}},
        {truth, {opcode::branch, none, 0}},
        {truth, {opcode::branch, none, 0}, one, {opcode::end_branch}, {opcode::bit_not, bits, 2}},
        {{opcode::loop}, {opcode::end_loop}},
        {truth, {opcode::leave_unless, none, 0}},
        {one, {opcode::read, bits, 0}},
        {{opcode::load, bits, 0, 0, 0, 9}},
        {one, {opcode::store, none, 0}},
        {one, {opcode::gather, bits, 0}},
        {one, {opcode::raise, none, 0, 0, 0, 1}},
        {{opcode::constant, bits}},
    };
    words column(4);
    for (const auto& instructions : programs) {
        program p{instructions, {}, {{on_host(column), array_use::load}}};
        CAPTURE(&instructions - programs);
        CHECK(engine->evaluate(p.over(4)).code == status_code::invalid_argument);
    }
    program deep{{truth}};
    deep.instructions.insert(deep.instructions.end(), 1100, {opcode::branch, none, 0});
    deep.instructions.insert(deep.instructions.end(), 1100, {opcode::end_branch});
    CHECK(engine->evaluate(deep.over(4)).code == status_code::unsupported);
    words output(5);
    CHECK(engine->evaluate(scaling(on_host(column), on_host(output), 1).over(5)).code == status_code::invalid_argument);
    CHECK(scales(*engine, 10));
}

TEST_CASE("a fault at any stage of a job gives a clear error or the right result") {
    const auto [kind, cause] = GENERATE(table<std::string, std::string>(
        {{"device-lost", "was lost"}, {"timeout", "timed out"}, {"out-of-memory", "out of device memory"}}));
    const auto hooks = [](const std::string& fault) {
        return with(staged_in_small_tiles, "FILLDOWN_VULKAN_FAULT", fault);
    };
    CHECK_THROWS_WITH(start_engine(hooks(kind)), Contains(cause));

    int stage = 0;
    for (bool struck = true; struck;) {
        const auto engine = start_engine(hooks(kind + ":" + std::to_string(++stage)));
        CAPTURE(kind, stage);
        try {
            const bool right = scales(*engine, 10, true) && scales(*engine, 300);
            CHECK(right);
            struck = false;
        } catch (const std::runtime_error& error) {
            CHECK_THAT(error.what(), Contains(cause));
            CHECK_THROWS_WITH(scales(*engine, 1), Contains(cause));
        }
    }
    CHECK(stage > 6);
}

TEST_CASE("the pipeline cache survives whatever happens to its files") {
    const scratch_folder home;
    const variables hooks = {{"XDG_CACHE_HOME", home.path}};
    const auto works = [&hooks] { return scales(*start_engine(hooks), 10); };
    REQUIRE(works());
    REQUIRE(home.files(".pipeline").size() == 2);
    const fs::path file = home.files(".pipeline")[0];
    const std::string sound = contents_of(file);

    SECTION("a sound file is used as it is") {
        const auto long_ago = fs::last_write_time(file) - std::chrono::hours(1);
        fs::last_write_time(file, long_ago);
        CHECK(works());
        CHECK((fs::last_write_time(file) == long_ago));
    }
    SECTION("a file that is empty, cut short, damaged or stale is replaced") {
        std::string damaged = sound;
        damaged.back() ^= 1;
        for (const std::string& bad :
             {std::string(), sound.substr(0, 20), damaged, contents_of(home.files(".pipeline")[1])}) {
            std::ofstream(file, std::ios::binary) << bad;
            CHECK(works());
            CHECK(contents_of(file) != bad);
        }
    }
    SECTION("nothing can be written") {
        fs::remove(file);
        fs::permissions(file.parent_path(), fs::perms::owner_write, fs::perm_options::remove);
        CHECK(works());
        fs::permissions(file.parent_path(), fs::perms::owner_write, fs::perm_options::add);
        // Permissions do not stop root, but a file where a folder should be does.
        fs::remove_all(file.parent_path());
        std::ofstream(file.parent_path()) << "in the way";
        CHECK(works());
    }
    SECTION("two processes fill it at once") {
        fs::remove_all(file.parent_path());
        const scoped_variables environment(hooks);
        const std::string run =
            "'" + fs::read_symlink("/proc/self/exe").string() + "' 'threads share an engine' >/dev/null";
        CHECK(std::system((run + " & " + run + " && wait $!").c_str()) == 0);
        CHECK(works());
    }
}

TEST_CASE("threads share an engine") {
    const auto engine = start_engine(staged_in_small_tiles);
    std::vector<std::future<bool>> threads;
    for (word thread = 0; thread < 4; ++thread) {
        threads.push_back(std::async(std::launch::async, [&engine, thread] {
            bool right = true;
            for (std::size_t round = 0; round < 20; ++round)
                right &= scales(*engine, 100 * round + thread, round % 2, thread);
            return right;
        }));
    }
    for (auto& thread : threads) CHECK(thread.get());
}

TEST_CASE("memory stays flat") {
    const auto engine = start_engine({{"FILLDOWN_VULKAN_VALIDATE", "0"}, {"FILLDOWN_VULKAN_STAGING", "1"}});
    const auto evaluate = [&engine](int times) {
        bool right = true;
        for (int round = 0; round < times; ++round) right &= scales(*engine, 1 + round % 50, round % 10 == 0);
        return right;
    };
    REQUIRE(evaluate(100));
    const std::size_t device_bytes = engine->statistics().bytes_allocated, host_bytes = mallinfo2().uordblks;
    CHECK(evaluate(10000));
    CHECK(engine->statistics().bytes_allocated == device_bytes);
    CHECK(mallinfo2().uordblks < host_bytes + 100000);
}

TEST_CASE("kernels in use are remembered, and the rest are forgotten") {
    vulkan::recent_cache<word> cache;
    const auto recall = [&cache](word key, word otherwise) {
        return *cache.find_or_build({key, 0}, [otherwise] { return std::make_shared<word>(otherwise); });
    };
    for (word key = 1; key < 1000; ++key) recall(0, key), recall(key, key);
    CHECK(recall(0, 0) == 1);
    CHECK(recall(999, 0) == 999);
    CHECK(recall(1, 0) == 0);
}

TEST_CASE("the pool joins its gaps, and returns most of what lies idle") {
    constexpr std::size_t megabyte = 1 << 20;
    const auto engine = start_engine({{"FILLDOWN_VULKAN_MEMORY", std::to_string(64 * megabyte)}});
    std::vector<array_ref> arrays(400);
    for (array_ref& array : arrays) must(engine->allocate(element_type::uint32, 25000, array));
    CHECK(engine->statistics().bytes_allocated > 38 * megabyte);
    std::shuffle(arrays.begin(), arrays.end(), std::mt19937(1));
    for (const array_ref& array : arrays) engine->release(array.resident);

    const std::size_t idle = engine->statistics().bytes_allocated;
    CHECK(idle < 10 * megabyte);
    must(engine->allocate(element_type::uint32, megabyte, arrays[0]));
    CHECK(engine->statistics().bytes_allocated == idle);
    engine->release(arrays[0].resident);
}
