// Compiles a formula once, and evaluates it over the program's own arrays.
#include <filldown/formula.hpp>
#include <iostream>

int main() try {
    const std::vector<double> prices = {19.99, 5.25, 120};
    const std::vector<std::uint32_t> quantities = {3, 12, 0};
    std::vector<double> per_item(prices.size());

    const filldown::formula formula("ROUND(([@price]*[@quantity]+4.5)/[@quantity],2)");
    const filldown::column result = formula.evaluate({{"price", prices}, {"quantity", quantities}}, per_item);

    // The array has NaN where the result is an error, and the column says which: 21.49, 5.63, #DIV/0!
    for (std::size_t row = 0; row < result.size(); ++row) std::cout << filldown::to_string(result[row]) << '\n';
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
