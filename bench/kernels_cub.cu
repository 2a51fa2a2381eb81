// The array kernels' jobs in CUB, timed by device events. Usage: kernels-cub [COUNT]
// Build it with: nvcc -O2 -std=c++17 -arch=native bench/kernels_cub.cu -o kernels-cub
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "kernel_data.hpp"

namespace {

void check(cudaError_t outcome) {
    if (outcome == cudaSuccess) return;
    std::fprintf(stderr, "kernels-cub: %s\n", cudaGetErrorString(outcome));
    std::exit(1);
}

template <class Element>
Element* upload(const std::vector<Element>& elements) {
    Element* array = nullptr;
    check(cudaMalloc(&array, elements.size() * sizeof(Element)));
    check(cudaMemcpy(array, elements.data(), elements.size() * sizeof(Element), cudaMemcpyHostToDevice));
    return array;
}

/// As CUB's functions do, `kernel` only sizes its scratch memory when it is given none.
template <class Element, class Kernel>
void time(const char* job, const Element* result, std::size_t count, const Kernel& kernel) {
    void* scratch = nullptr;
    std::size_t bytes = 0;
    check(kernel(scratch, bytes));
    check(cudaMalloc(&scratch, bytes));
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    const double best = bench::best_of(20, [&] {
        check(cudaEventRecord(start));
        check(kernel(scratch, bytes));
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start, end));
        return milliseconds / 1e3;
    });
    check(cudaFree(scratch));
    std::vector<Element> fetched(count);
    check(cudaMemcpy(fetched.data(), result, count * sizeof(Element), cudaMemcpyDeviceToHost));
    bench::report(job, best, fetched);
}

}  // namespace

int main(int argc, char** argv) {
    const int count = argc > 1 ? std::atoi(argv[1]) : 1 << 24;
    const bench::kernel_data data(count);
    std::uint32_t *words = upload(data.words), *few = upload(data.few), *positions = upload(data.positions);
    std::uint32_t *new_words = upload(data.words), *order = upload(data.positions);
    double *reals = upload(data.reals), *new_reals = upload(data.reals);

    const auto sort = [&](const char* job, auto* keys, auto* sorted_keys) {
        time(job, order, count, [&](void* scratch, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, positions, order, count);
        });
    };
    time("scan_uint32", new_words, count, [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, words, new_words, count);
    });
    time("scan_float64", new_reals, count, [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, reals, new_reals, count);
    });
    time("sum_uint32", new_words, 1, [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, words, new_words, count);
    });
    time("sum_float64", new_reals, 1, [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, reals, new_reals, count);
    });
    sort("sort_uint32", words, new_words);
    sort("sort_few", few, new_words);
    sort("sort_float64", reals, new_reals);
}
