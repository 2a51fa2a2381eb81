// Times the column workloads through the C++ API, on the engine that FILLDOWN_ENGINE names, as lines of JSON.
//
//     bench-columns [--rows=N]... [--kept] [WORKLOAD]...
#include <fmt/core.h>

#include <iostream>

#include "results.hpp"
#include "support/parallel.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace {

/// What a programmer would write for `arithmetic`, vectorized by the compiler, with no blanks or errors to mind.
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("avx512f", "avx2", "default"), gnu::optimize("O3", "no-trapping-math")]]
#endif
void plain_loop(const double* a, const double* b, const double* c, const double* d, double* __restrict out, std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
        const double extra = d[row];
        out[row] = a[row] * b[row] * (1 - c[row]) + (a[row] > 50 ? extra : 0);
    }
}

double time_plain_loop(const bench::data_set& data, std::vector<double>& out) {
    const auto& in = data.numbers;
    return bench::best_seconds_of([&] {
        filldown::parallel_for(out.size(), 8192, [&](std::size_t first, std::size_t last) {
            plain_loop(&in[0][first], &in[1][first], &in[2][first], &in[3][first], &out[first], last - first);
        });
    });
}

void measure(const bench::workload& timed, std::size_t rows, bool keeps_columns) {
    bench::data_set data(rows);
    timed.generate(data);
    if (keeps_columns) {
        for (filldown::named_column& each : data.input) each.values = each.values.kept();
    }
    const filldown::engine& engine = filldown::engine::shared();
    const filldown::formula formula(bench::with_last_row(timed.formula, rows));
    std::vector<double> numbers(keeps_columns ? 0 : rows);
    const auto evaluate = [&] {
        return keeps_columns ? formula.evaluate(data.input, data.around)
                             : formula.evaluate(data.input, numbers, data.around);
    };

    const filldown::engine_statistics before = engine.compute().statistics();
    const double first = bench::seconds_of(evaluate);
    const filldown::engine_statistics warm = engine.compute().statistics();
    const double best = bench::best_seconds_of(evaluate);
    const filldown::engine_statistics last = engine.compute().statistics();
    const std::uint64_t module_cells = engine.report().module_cells;
    const filldown::column result = evaluate();
    const double on_device = engine.compute().statistics().device_seconds - last.device_seconds;
    fmt::print(R"({{"workload": "{}", "rows": {}, "engine": "{}", "kept": {}, "ms": {:.4f}, "first_ms": {:.2f}, )"
               R"("compile_ms": {:.1f}, "device_ms": {:.4f}, {})",
               timed.name, rows, engine.report().module_cells > module_cells ? engine.report().engine : "cpu",
               keeps_columns, best * 1e3, first * 1e3, (warm.compile_seconds - before.compile_seconds) * 1e3,
               on_device * 1e3, bench::summarize(result));
    if (timed.name == "arithmetic" && !keeps_columns)
        fmt::print(R"(, "loop_ms": {:.4f})", time_plain_loop(data, numbers) * 1e3);
    std::cout << "}" << std::endl;
}

}  // namespace

int main(int count, char** given) try {
    std::vector<std::size_t> sizes;
    std::vector<std::string_view> names;
    bool keeps_columns = false;
    for (const std::string_view argument : std::span(given + 1, given + count)) {
        if (argument.starts_with("--rows=")) {
            sizes.push_back(std::stoul(std::string(argument.substr(argument.find('=') + 1))));
        } else if (argument == "--kept") {
            keeps_columns = true;
        } else {
            names.push_back(argument);
        }
    }
    if (sizes.empty()) sizes = {1000, 100000, 1000000};
    for (const bench::workload& each : bench::workloads()) {
        if (!names.empty() && std::ranges::count(names, each.name) == 0) continue;
        for (const std::size_t rows : sizes) measure(each, rows, keeps_columns);
    }
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
