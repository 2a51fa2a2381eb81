// Each scenario of a sweep has the bits that setting its inputs and recalculating gives.
#include "filldown/sweep.hpp"

#include <fmt/ranges.h>

#include <catch2/catch.hpp>
#include <numeric>
#include <random>

#include "filldown/failure.hpp"
#include "support/engines.hpp"

namespace filldown::test {
namespace {

using Catch::Contains;
using entries = std::vector<std::pair<std::string, std::string>>;
using columns = std::vector<std::vector<value>>;

workbook make(const entries& typed, const engine& where) {
    workbook book({.where = where, .seed = 5});
    for (const auto& [place, text] : typed)
        text.starts_with('=') ? book.set_formula(place, text) : book.enter(place, text);
    return book;
}

/// The inputs are A1, A2 and so on. Returns the explanation on the last engine.
std::string check_sweep(const entries& model, const columns& scenarios, const std::vector<std::string>& outputs,
                        bool on_all_engines = true) {
    std::vector<std::string> inputs;
    for (std::size_t index = 0; index < scenarios.size(); ++index) inputs.push_back(fmt::format("A{}", index + 1));
    workbook reference = make(model, cpu_engine());
    columns expected(outputs.size());
    for (std::size_t row = 0; row < scenarios[0].size(); ++row) {
        for (std::size_t index = 0; index < inputs.size(); ++index) reference.set(inputs[index], scenarios[index][row]);
        for (std::size_t index = 0; index < outputs.size(); ++index)
            expected[index].push_back(reference.get(outputs[index]));
    }

    std::string explanation;
    for (const engine& where : std::span(all_engines()).first(on_all_engines ? all_engines().size() : 1)) {
        workbook book = make(model, where);
        const value before = book.get(outputs[0]);
        sweep swept(book, inputs, outputs);
        const table results = swept.evaluate({scenarios.begin(), scenarios.end()});
        explanation = fmt::format("{}", fmt::join(swept.explain(), "\n"));
        for (std::size_t index = 0; index < outputs.size(); ++index) {
            for (std::size_t row = 0; row < expected[index].size(); ++row) {
                INFO(outputs[index] << " in scenario " << row << ", " << explanation);
                REQUIRE(std::pair(results[index].values[row].index(), to_string(results[index].values[row])) ==
                        std::pair(expected[index][row].index(), to_string(expected[index][row])));
            }
        }
        CHECK(book.get(outputs[0]) == before);
    }
    return explanation;
}

const auto names_a_culprit = Contains("each scenario");

const std::vector<value> numbers = {0.0, 1.0, 2.0, 2.5, 3.0, -1.0, 40.0, 0.05, 1e308};
const std::vector<value> anything = {
    2.0, blank(), std::string("b"), std::string("B*"), std::string("3"), true, error_code::na, 10.0, std::string("")};

const entries tables = {{"A1", "2"},   {"A2", "3"},           {"K1", "1"},    {"K2", "2.5"},
                        {"K3", "10"},  {"L1", "a"},           {"L2", "b"},    {"L3", "bc"},
                        {"M1", "0.1"}, {"N1:N3", "=K1*$A$1"}, {"M3", "high"}, {"C1:C40", "=$A$1*ROW()-$A$2"}};

std::string check_formula(const std::string& formula) {
    INFO(formula);
    entries model = tables;
    model.emplace_back("E1", formula);
    check_sweep(model, {anything, numbers}, {"E1"}, false);
    return check_sweep(model, {numbers, anything}, {"E1"});
}

TEST_CASE("lookups, aggregates and text keys stay in lanes") {
    for (const char* formula :
         {"=VLOOKUP(A1,K1:M3,3)", "=VLOOKUP(A2,L1:M3,A1,FALSE)", "=LEN(UPPER(VLOOKUP(A1,K1:L3,2)))", "=MATCH(A2,K1:K3)",
          "=INDEX(K1:M3,MAX(A1,1),2)", "=XLOOKUP(A1,K1:K3,L1:L3,\"none\",1)", "=HLOOKUP(A1,{1,2,3;4,5,6},2,FALSE)",
          "=LOOKUP(A1,K1:K3,M1:M3)", "=SUM(C1:C40,A2,A1+1)/COUNT(A1:C40)", "=STDEV(C1:C9)+MAX(C:C)",
          "=SUMPRODUCT(C1:C3*(K1:K3>A1),M1:M3)", "=AND(A2,A1>1)", "=SUBTOTAL(109,C1:C40)", "=VLOOKUP(2.5,K1:N3,4)",
          "=LET(x,A1*2,IFERROR(x/A2,-x))", "=INDEX(C1:C40,7)+SUM(OFFSET(C1,K1,0,3))", "=SUM(IF(A1>1,C1:C3,K1:K3))",
          "=CHOOSE(A1,\"one\",A2,3)", "=SUMPRODUCT(A2,A1)"}) {
        CHECK_THAT(check_formula(formula), !names_a_culprit);
    }
}

TEST_CASE("what has no lane form is called for each scenario, and named") {
    for (const char* formula : {"=MEDIAN(C1:C40)*2", "=LEN(A1&A2)+A1", "=SUM(SORT(C1:C3)*K1:K3)",
                                "=INDEX(C1:C40,1+(A1>1))", "=IF(A2<A1&\"\",1,2)"}) {
        CHECK_THAT(check_formula(formula), Contains("Sheet1!E1 calls"));
    }
}

TEST_CASE("what cannot be vectorized at all is recalculated, and named") {
    for (const char* formula :
         {"=SUM(OFFSET(C1,0,0,MIN(A1,5)))", "=SUM(SEQUENCE(MIN(A1,9)))", "=SUM(MAP(K1:K3,LAMBDA(x,x*A1)))",
          "=IF(A1=77,E1,A1)", "=SUM(INDEX(K1:K3,A1))", "=AGGREGATE(9,6,C1:C40)"}) {
        CHECK_THAT(check_formula(formula), Contains("each scenario is a recalculation") && Contains("Sheet1!E1"));
    }
}

entries projection(int rows) {
    const auto down = [&](char column) { return fmt::format("{0}11:{0}{1}", column, 10 + rows); };
    return {{"A1", "100"},
            {"A2", "3"},
            {down('B'), "=ROW()-10"},
            {down('C'), "=IF(B11=1,$A$1,C10*(1+$A$2/100)-D10)"},
            {down('D'), "=IF(MOD(B11,12)=0,MAX(C11/10,1),0)"},
            {down('E'), "=N(E12)/1.01+D11"},
            {down('F'), "=C11/$G$1"},
            {"G1", "=SUM(" + down('D') + ")"},
            {"G2", "=SUMPRODUCT(" + down('F') + "," + down('B') + ")+E11"}};
}

TEST_CASE("a projection is one loop, whatever its length") {
    const std::string explanation =
        check_sweep(projection(GENERATE(100, 1000)), {numbers, anything}, {"G1", "G2", "C50"});
    CHECK_THAT(explanation, !names_a_culprit);
    if (has_vulkan()) CHECK_THAT(explanation, Contains("rolled into 1 looping kernel, on vulkan"));
}

TEST_CASE("a long model is resumed from one kernel to the next") {
    const std::string explanation = check_sweep(projection(6000), {{1.0, 2.0}, {0.0, 1.0}}, {"G2"});
    if (has_vulkan()) CHECK_THAT(explanation, Contains("looping kernels"));
}

TEST_CASE("a device with little memory takes fewer scenarios at a time") {
    if (!has_vulkan()) return;
    setenv("FILLDOWN_VULKAN_MEMORY", "1000000", 1);
    const engine small(options_for("vulkan"));
    small.compute();
    unsetenv("FILLDOWN_VULKAN_MEMORY");
    std::vector<double> amounts(1500);
    std::iota(amounts.begin(), amounts.end(), 1);
    workbook on_device = make(projection(200), small), on_cpu = make(projection(200), cpu_engine());
    const table got = sweep(on_device, {"A1"}, {"G2"}).evaluate({amounts}),
                expected = sweep(on_cpu, {"A1"}, {"G2"}).evaluate({amounts});
    for (const std::size_t row : {0, 750, 1499}) CHECK(got[0].values[row] == expected[0].values[row]);
}

TEST_CASE("models that run across, spills, and inputs that hold formulas") {
    CHECK_THAT(check_sweep({{"A1", "=B9+1"},
                            {"A2", "2"},
                            {"B4:ZZ4", "=N(A4)*0.99+$A$1"},
                            {"B5:ZZ5", "=B4*$A$2"},
                            {"A6", "=SUM(B5:ZZ5)"}},
                           {numbers, numbers}, {"A6"}),
               !names_a_culprit);
    CHECK_THAT(
        check_sweep({{"A1", "1"}, {"C1", "={1;2;3}*A1"}, {"D1", "=SUM(C1#)+C3"}}, {anything}, {"D1", "C2", "A1", "C1"}),
        !names_a_culprit);
}

TEST_CASE("generated models") {
    std::mt19937 random(GENERATE(range(0, 40)));
    const auto pick = [&](const auto& choices) { return std::string(choices[random() % std::size(choices)]); };
    entries model = tables;
    for (char column = 'D'; column <= 'H'; ++column) {
        const auto cell = [&] {
            const char earlier = static_cast<char>('C' + random() % (column - 'C')),
                       any = static_cast<char>('C' + random() % 6);
            return pick(std::array{fmt::format("{}2", earlier), fmt::format("{}2", earlier), fmt::format("{}1", any),
                                   std::string("$A$1"), std::string("$A$2"), std::string("ROW()")});
        };
        const std::string form =
            pick(std::array{"={}+{}*0.5-{}", "=IF({}>{},{},1)", "=IFERROR({}/{},{})", "=ROUND({}*1.07,2)+MIN({},{})",
                            "=SUM($C$1:C2,{})-{}-{}", "=IFNA(VLOOKUP({},$K$1:$M$3,3),{}+{})", "=AVERAGE({},{},{}+0)",
                            "=MEDIAN({},{},{})"});
        const std::string first = cell(), second = cell(), third = cell();
        model.emplace_back(fmt::format("{0}2:{0}40", column), fmt::format(fmt::runtime(form), first, second, third));
    }
    model.emplace_back("J1", "=SUMPRODUCT(G2:G40,H2:H40)");
    INFO(fmt::format("{}", std::span(model).subspan(tables.size())));
    check_sweep(model, {numbers, anything}, {"H40", "F3", "J1"}, random() % 8 == 0);
}

TEST_CASE("samples are the same on any engine, and the first is the workbook's own") {
    const entries model = {
        {"B1:B400", "=NORM.S.INV(RAND())+RAND()"}, {"C1", "=SUM(B1:B400)"}, {"C2", "=C1+SUM(RANDARRAY(1))*0"}};
    workbook reference = make(model, cpu_engine());
    const table one_by_one = sweep(reference, {}, {"C2"}).sample(3, {.first_scenario = 997});
    for (const engine& where : all_engines()) {
        workbook book = make(model, where);
        const column samples = sweep(book, {}, {"C1"}).sample(1000)[0].values;
        CHECK(samples[0] == reference.get("C1"));
        CHECK(samples[999] == one_by_one[0].values[2]);
        std::vector<double> totals(samples.size());
        samples.copy_numbers(totals);
        CHECK(std::accumulate(totals.begin(), totals.end(), 0.0) / 1000 == Approx(200).margin(3));
    }
}

TEST_CASE("a sweep follows edits, and can be stopped") {
    workbook book = make({{"A1", "1"}, {"B1", "10"}, {"C1", "=A1*B1"}}, cpu_engine());
    sweep product(book, {"A1"}, {"B1:C1"});
    const std::vector<double> three = {3};
    CHECK(product.evaluate({three})[1].values[0] == value(30.0));
    book.set("B1", 20);
    const table results = product.evaluate({three});
    CHECK(results[1].name == "Sheet1!C1");
    CHECK(results[1].values[0] == value(60.0));
    CHECK(product.evaluate({std::vector<std::string>{"4"}})[1].values[0] == value(80.0));
    CHECK_THROWS_WITH(product.evaluate({three}, {.progress = [](std::size_t /*done*/) { return false; }}),
                      Contains("stopped"));
}

TEST_CASE("mistakes in a sweep are named") {
    workbook book = make({{"A1", "1"}, {"C1", "={1;2}*A1"}, {"D1", "=IF(A1>1,D1+1,0)"}}, cpu_engine());
    const std::vector<double> two = {1, 2};
    CHECK_THROWS_WITH(sweep(book, {"Inputs!A1"}, {"C1"}), Contains("Inputs"));
    CHECK_THROWS_WITH(sweep(book, {"A1:A2"}, {"C1"}), Contains("more than one cell"));
    CHECK_THROWS_WITH(sweep(book, {"A1", "Sheet1!A1"}, {"C1"}), Contains("given twice"));
    CHECK_THROWS_WITH(sweep(book, {"C2"}, {"A1"}), Contains("part of an array"));
    CHECK_THROWS_WITH(sweep(book, {"A1"}, {"C1"}).evaluate({two, two}), Contains("1 inputs"));
    CHECK_THROWS_WITH(sweep(book, {"A1"}, {"D1"}).evaluate({two}),
                      "in scenario 2, Sheet1!D1 cannot be computed: circular reference");
    CHECK(book.get("D1") == value(0.0));
}

}  // namespace
}  // namespace filldown::test
