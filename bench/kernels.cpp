// Times the array kernels over resident arrays, on the engine that FILLDOWN_ENGINE names.
// Usage: bench-kernels [COUNT]
#include <chrono>
#include <string>

#include "filldown/engine.hpp"
#include "kernel_data.hpp"

namespace {

using namespace filldown;

class kernel_timer {
public:
    explicit kernel_timer(compute_engine& engine) : engine_(engine) {}
    kernel_timer(const kernel_timer&) = delete;
    ~kernel_timer() {
        for (resident_array* array : arrays_) engine_.release(array);
    }

    template <class Element>
    array_ref upload(std::vector<Element>& elements) {
        const element_type type = sizeof(Element) == 4 ? element_type::uint32 : element_type::float64;
        array_ref array;
        check(engine_.allocate(type, elements.size(), array));
        arrays_.push_back(array.resident);
        check(engine_.copy({.host = elements.data(), .type = type, .count = elements.size()}, array));
        return array;
    }

    /// A device's time comes from its timestamps.
    template <class Kernel>
    void time(const char* job, const array_ref& result, const Kernel& kernel) {
        const bool has_device = engine_.device().kind != device_kind::processor;
        const double best = bench::best_of(has_device ? 20 : 7, [&] {
            const double device_start = engine_.statistics().device_seconds;
            const auto start = std::chrono::steady_clock::now();
            check(kernel());
            const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
            return has_device ? engine_.statistics().device_seconds - device_start : elapsed.count();
        });
        result.type == element_type::uint32 ? report<std::uint32_t>(job, best, result)
                                            : report<double>(job, best, result);
    }

private:
    template <class Element>
    void report(const char* job, double seconds, const array_ref& result) {
        std::vector<Element> fetched(result.count);
        check(engine_.copy(result, {.host = fetched.data(), .type = result.type, .count = result.count}));
        bench::report(job, seconds, fetched);
    }

    compute_engine& engine_;
    std::vector<resident_array*> arrays_;
};

void run(compute_engine& on, bench::kernel_data data) {
    kernel_timer timer(on);
    const array_ref words = timer.upload(data.words), few = timer.upload(data.few), reals = timer.upload(data.reals);
    const array_ref positions = timer.upload(data.positions), indices = timer.upload(data.indices);
    const array_ref new_words = timer.upload(data.words), new_reals = timer.upload(data.reals);
    const array_ref order = timer.upload(data.positions), one_word = new_words.part(0, 1),
                    one_real = new_reals.part(0, 1);

    timer.time("copy_uint32", new_words, [&] { return on.copy(words, new_words); });
    timer.time("copy_float64", new_reals, [&] { return on.copy(reals, new_reals); });
    timer.time("scan_uint32", new_words, [&] { return on.scan(scan_kind::exclusive, words, new_words); });
    timer.time("scan_float64", new_reals, [&] { return on.scan(scan_kind::inclusive, reals, new_reals); });
    timer.time("sum_uint32", one_word, [&] { return on.reduce(reduction::sum, words, one_word); });
    timer.time("sum_float64", one_real, [&] { return on.reduce(reduction::sum, reals, one_real); });
    timer.time("max_float64", one_real, [&] { return on.reduce(reduction::maximum, reals, one_real); });
    timer.time("sort_uint32", order, [&] { return on.sort(words, positions, new_words, order); });
    timer.time("sort_few", order, [&] { return on.sort(few, positions, new_words, order); });
    timer.time("sort_float64", order, [&] { return on.sort(reals, positions, new_reals, order); });
    timer.time("gather_float64", new_reals, [&] { return on.gather(reals, indices, new_reals); });
}

}  // namespace

int main(int argc, char** argv) try {
    engine_options options = engine_options::from_environment();
    options.strict = true;
    run(engine(options).compute(), bench::kernel_data(argc > 1 ? std::stoul(argv[1]) : 1 << 24));
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench-kernels: %s\n", error.what());
    return 1;
}
