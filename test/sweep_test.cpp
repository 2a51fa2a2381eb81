// Each scenario of a sweep has the bits that setting its inputs and recalculating gives.
#include "filldown/sweep.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "catch.hpp"
#include "filldown/failure.hpp"
#include "format/number_format.hpp"
#include "sweep_support.hpp"

namespace filldown::test {
namespace {

using Catch::Contains;

const auto names_a_culprit = Contains("each scenario");
const auto stays_in_lanes = Catch::Predicate<std::string>([](const std::string& explanation) {
    return !names_a_culprit.match(explanation) && explanation.find("recalculated") == std::string::npos;
});

/// Enough scenarios for a large model to be compiled.
std::vector<value> repeated(const std::vector<value>& values) {
    std::vector<value> more;
    while (more.size() <= 32) more.insert(more.end(), values.begin(), values.end());
    return more;
}

std::string check_formula(const std::string& formula) {
    INFO(formula);
    entries model = lookup_tables;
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

TEST_CASE("subtotals pass over cells in lanes") {
    for (const char* formula : {"=AGGREGATE(9,6,C1:C40)", "=SUBTOTAL(1,C1:C40)"})
        CHECK_THAT(check_formula(formula), !Contains("cpu, because") && !Contains("calls"));
}

/// Holds a formula to recalculation with awkward inputs, and then with many plain ones, all of which stay in lanes.
void check_stays_in_lanes(const std::string& formula) {
    check_formula(formula);
    std::mt19937 random(1);
    columns plain(2);
    for (int row = 0; row < 70; ++row) {
        plain[0].emplace_back(1.0 + random() % 3);
        plain[1].emplace_back(4 + random() % 10000 / 1237.0);
    }
    entries model = lookup_tables;
    model.insert(model.end(), {{"E1", formula}, {"P1:P9", "=45000+ROW()^2*20"}, {"Q1:Q9", "=(ROW()-3)*$A$2+$A$1"}});
    CHECK_THAT(check_sweep(model, plain, {"E1"}), stays_in_lanes);
}

TEST_CASE("places and sizes that vary stay in lanes") {
    check_stays_in_lanes(GENERATE(
        "=SUM(OFFSET(C1,0,0,MIN(A1,5)))", "=OFFSET(C1,MIN(A2,20),0)+OFFSET(C9,-A1,0)", "=INDEX(C1:C40,A2)",
        "=SUM(C1:INDEX(C1:C40,A1+1))", "=SUM(CHOOSE(A1,C1:C2,K1:K3,C5:C30))", "=INDIRECT(\"C\"&A1)",
        "=COUNTA(IF(1/A1>0.6,C1:C3*2,K1:K3*2))", "=MATCH(2,CHOOSE(A1,C1:C3*2,K1:K3*2),0)",
        "=INDEX(IF(A2>7,C1:C9,K1:K3),2)", "=SUM(OFFSET(IF(A1>1,C1,K1),1,0,2))", "=SUM(SEQUENCE(MIN(A1,9),1,A2))",
        "=SUM(INDEX(K1:K3,A1-1))", "=INDEX(C1:C3*2,A1)", "=SUM(TAKE(C1:C9,A1))", "=IF(A1=77,E1,A1)",
        "=LET(r,OFFSET(C1,A1,0,2),SUM(r)/MAX(r))", "=SUBTOTAL(A1,C1:C9)"));
}

TEST_CASE("criteria, order statistics and lookups among cells that vary stay in lanes") {
    check_stays_in_lanes(GENERATE(
        "=SUMIF(L:L,L1,C:C)+3*SUMIF(L:L,L2,C:C)+7*SUMIF(L:L,L1,C:C)+COUNTIF(L:L,L1)+SUMIF(L:L,L1,K:K)",
        "=COUNTIF(C1:C40,\">\"&A2)+50*COUNTIF(C1:C40,\"<\"&A2)+COUNTIF(C1:C40,\">\"&A2)/COUNTIF(C1:C9,\">\"&A2)",
        "=SUMIF(L:L,\"b*\",C:C)", "=COUNTIF(C:C,\"<>1\")", "=SUMIFS(C1:C40,C1:C40,\">=\"&A2,C1:C40,\"<30\")",
        "=AVERAGEIF(K1:K3,A1,C1:C3)", "=MAXIFS(C1:C3,K1:K3,\">1\")", "=COUNTIF(A1:A2,\"b\")+COUNTIF(A1:A2,3)",
        "=MEDIAN(C1:C40,A2)", "=PERCENTILE.EXC(C1:C40,A1/4)", "=RANK.AVG(A1,A1:C9)", "=LARGE(A1:C7,A1)",
        "=SUM(LARGE(C1:C9,{1,2}))+SUM(SUMIF(L1:L3,L1:L2,C1:C3))", "=MATCH(-A2,-C1:C9,-1)", "=PERCENTRANK(C1:C40,A2)",
        "=MATCH(A2,C1:C40)", "=MATCH(A1,INT(C1:C40/9))", "=MATCH(TRUE,C1:C40>0,0)", "=VLOOKUP(A2,K1:N3,4)",
        "=XLOOKUP(A1*A1,N1:N3,C1:C3,A2)", "=LOOKUP(2,1/(C1:C9<A2),C1:C9)", "=VLOOKUP(\"B\",L1:N3,A1,FALSE)"));
}

TEST_CASE("whole columns are read as far as they are used") {
    check_formula(GENERATE("=STDEV(C:C)+VAR.P(C:C,A2)", "=SUMPRODUCT(C:C,N:N)", "=CORREL(C:C,N:N)",
                           "=SKEW(C:C)+DEVSQ(C:C)", "=SUMPRODUCT(C:C,N1:N2000)", "=SLOPE(C:C,N1:N5000)",
                           "=TRIMMEAN(C:C,0.2)"));
}

TEST_CASE("solvers, matrices and regressions stay in lanes") {
    check_stays_in_lanes(
        GENERATE("=NPV(A1/10,C1:C40,A2)", "=IRR(Q1:Q9)", "=MIRR(Q1:Q9,A1/10,0.1)", "=XNPV(A1/10,Q1:Q9,P1:P9)",
                 "=XIRR(Q1:Q9,P1:P9)", "=FVSCHEDULE(A2,N1:N3)", "=SUM(MMULT(TRANSPOSE(C1:C3),K1:K3))",
                 "=SUM(MINVERSE(HSTACK(C1:C2,K1:K2)))", "=MDETERM(HSTACK(C1:C2,K1:K2))", "=SUM(TREND(C1:C3,K1:K3,A2))",
                 "=INDEX(LINEST(C1:C3,N1:N3,TRUE,TRUE),2,1)", "=SUM(GROWTH(N1:N3,K1:K3,A2))", "=CORREL(C1:C3,K1:K3)",
                 "=FORECAST(A2,C1:C3,K1:K3)+STEYX(C1:C3,N1:N3)", "=SKEW(C1:C40,A2)+KURT(C1:C40)+DEVSQ(C1:C9)",
                 "=SUM(FREQUENCY(C1:C40,N1:N3)*{1;20;300;4000})", "=BINOM.DIST(A1,9,A2/13,TRUE)",
                 "=IF(A2>7,A2,TREND(C1:C2,K1:K2,1/(A1-2)))", "=IF(A2>7,A2,TREND(C1:C2,K1:K2,1/(A1-1)))",
                 "=IF(A2>7,A2,TREND(C1:C2,K1:K2,1/(A1-3)))", "=SUMXMY2(C1:C3,K1:K3)", "=T.INV.2T(0.05,A1)",
                 "=T.DIST(A2-8,A1,TRUE)+T.INV(A2/13,A1)", "=BETA.INV(A2/13,A1,A2)+BETA.DIST(A2/13,A1,A2,FALSE)",
                 "=GAMMA.INV(A2/13,A1,2)+CHISQ.DIST.RT(A2,A1)", "=SUM(RANDARRAY(1,1,A1,A1))"));
}

TEST_CASE("what has no lane form is called for each scenario, and named, unless no output needs it") {
    for (const char* formula : {"=LEN(A1&A2)+A1", "=SUM(SORT(C1:C3)*K1:K3)", "=IF(A2<A1&\"\",1,2)"})
        CHECK_THAT(check_formula(formula), Contains("Sheet1!E1 calls"));
    CHECK_THAT(check_formula("=INDEX(VSTACK(A1*{1;2},GEOMEAN(C1:C9)*{1;2}),1)"), !names_a_culprit);
}

TEST_CASE("a model is explained without evaluating a scenario, with the calls of one function summed up") {
    workbook book = make({{"A1", "1"}, {"B1:B30", "=TRIMMEAN($A$1*{1,2,7},ROW()/99)"}, {"C1", "=SUM(B1:B30)"}});
    sweep swept(book, {"A1"}, {"C1"});
    const std::vector<double> values = {2, 3};
    const std::uint64_t before = cpu_engine().report().cpu_cells;
    CHECK(swept.evaluate({std::span(values)}, {.only_compile = true})[0].values.size() == 0);
    CHECK(cpu_engine().report().cpu_cells == before);
    CHECK_THAT(swept.explain().at(1), Contains("calls TRIMMEAN") && Contains("30 such calls"));
    CHECK(swept.evaluate({std::span(values)})[0].values.size() == 2);
}

TEST_CASE("what cannot be vectorized at all is recalculated, and named") {
    CHECK_THAT(check_formula("=SUM(MAP(K1:K3,LAMBDA(x,x*A1)))"),
               Contains("each scenario is a recalculation") && Contains("Sheet1!E1"));
}

TEST_CASE("a scenario that goes a way of its own is compiled for, or else recalculated alone") {
    std::vector<double> places(500, 1);
    places[333] = 3;
    workbook offset = make({{"A1", "1"}, {"C1:C3", "=ROW()*10"}, {"E1", "=OFFSET(C1,A1-1,0)"}}),
             spill = make({{"A1", "1"}, {"F1", "=SEQUENCE(A1)"}});
    sweep moved(offset, {"A1"}, {"E1"}), grown(spill, {"A1"}, {"F3"});
    CHECK(moved.evaluate({places})[0].values[333] == value(30.0));
    CHECK(moved.mode() == sweep_mode::lanes);
    const auto has_second_program = [&] {
        return fmt::format("{}", moved.explain()).find("second program") != std::string::npos;
    };
    CHECK(has_second_program());
    CHECK(moved.evaluate({std::vector<double>(500, 3)})[0].values[499] == value(30.0));
    CHECK(!has_second_program());
    CHECK(grown.evaluate({places})[0].values[333] == value(3.0));
    CHECK(grown.mode() == sweep_mode::mixed);
    CHECK_THAT(grown.explain().back(), Contains("1 of the scenarios had to be") && Contains("Sheet1!F1"));
}

TEST_CASE("running sums and shares of a total take steps in proportion to their rows") {
    const std::string explanation = check_sweep({{"A1", "1"},
                                                 {"B1:B2000", "=$A$1*ROW()"},
                                                 {"C1:C2000", "=SUM(B$1:B1)+B1/SUM(B$1:B$2000)"},
                                                 {"D1:D2000", "=IF(ROW()=1,1,AVERAGE(C$1:C1))"},
                                                 {"E1", "=SUM(D:D)"}},
                                                {repeated(numbers)}, {"E1"}, false);
    CHECK_THAT(explanation, !names_a_culprit);
    CHECK(std::stoi(explanation.substr(explanation.rfind('\n'))) < 30 * 2000);
}

TEST_CASE("a sweep is recalculated where that is quicker than compiling it") {
    const entries ranked = {
        {"A1", "1"}, {"B1:B2000", "=SIN($A$1*ROW())"}, {"C1:C2000", "=RANK(B1,B$1:B$2000)*B1"}, {"D1", "=SUM(C:C)"}};
    CHECK_THAT(check_sweep(ranked, {{2.0}}, {"D1"}, false), Contains("So few scenarios"));
    CHECK_THAT(check_sweep(ranked, {repeated(numbers)}, {"D1"}, false), Contains("recalculating is quicker"));
}

TEST_CASE("circular interest and data tables stay in lanes") {
    const entries loan = {{"iterate", ""},
                          {"A1", "0.1"},
                          {"A2", "1"},
                          {"B2", "100"},
                          {"B3:B6", "=D2"},
                          {"C2:C6", "=IF($A$2=1,AVERAGE(B2,D2),B2)*$A$1"},
                          {"D2:D6", "=B2+C2-MIN(30,B2)"}};
    const std::vector<value> rates = {0.01, 0.5, 0.1, 0.0, std::string("x")}, on(5, 1.0);
    CHECK_THAT(check_sweep(loan, {rates}, {"D6", "C3"}), stays_in_lanes);
    CHECK_THAT(check_sweep(loan, {{0.01, 0.5, 0.1}, {1.0, 1.0, 1.0}}, {"D6", "C3"}), stays_in_lanes);
    check_sweep(loan, {rates, {1.0, 0.0, 1.0, 0.0, 0.0}}, {"D6", "C3"});
    CHECK_THAT(check_sweep({{"A1", "1"},
                            {"A2", "2"},
                            {"table Q2:Q4", "A2"},
                            {"Q1", "=A1^A2"},
                            {"P2:P4", "=ROW()+$A$1"},
                            {"R1", "=SUM(Q2:Q4)"}},
                           {numbers, anything}, {"R1", "Q3"}),
               stays_in_lanes);
}

TEST_CASE("a data table sees another as it stands, in a sweep too") {
    const entries model = {{"A1", "1"},           {"A2", "2"},         {"B1", "3"},
                           {"table Q2:Q2", "A2"}, {"Q1", "=A1+A2*B1"}, {"P2", "10"},
                           {"table Q6:Q6", "B1"}, {"Q5", "=Q2+B1"},    {"P6", "100"}};
    CHECK(make(model).get("Q6") == value(131.0));
    check_sweep(model, {numbers}, {"Q6"});
}

TEST_CASE("precision as displayed stays in lanes") {
    CHECK(number_format::parse("#,##0.0%;(#,##0.0%);\\-")->places_kept() == 3);
    CHECK(number_format::parse("0.00;0")->places_kept() == std::nullopt);
    workbook book = make({{"A1", "1"}, {"B1", "=IF(A1>0,A1/3,\"1.234\")"}, {"B2", "=B1*3"}});
    calculation_settings& settings = book.held().formulas.settings;
    settings.round_as_displayed = [](address /*at*/, double number) { return number; };
    settings.displayed_places = [](address at) { return at.row == 0 ? 1 : number_format::all_places; };
    sweep rounded(book, {"A1"}, {"B1:B2"});
    check_results(rounded.evaluate({std::vector{2.0, 0.0}}), {{0.7, std::string("1.234")}, {0.7 * 3, 1.234 * 3}});
    CHECK(rounded.mode() == sweep_mode::lanes);
    book.set("A1", 2);
    CHECK(book.get("B2") == value(0.7 * 3));
}

TEST_CASE("a scenario that cannot be computed has errors in its own row") {
    workbook book = make({{"A1", "1"}, {"D1", "=IF(A1>1,D1+1,0)"}});
    std::vector<std::string> told;
    const table results =
        sweep(book, {"A1"}, {"D1"})
            .evaluate({std::vector{1.0, 2.0, 0.0}},
                      {.on_uncomputable = [&](const std::string& message) { told.push_back(message); }});
    check_results(results, {{0.0, error_code::ref, 0.0}});
    CHECK_THAT(told.at(0), Contains("in scenario 2"));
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
        check_sweep(projection(GENERATE(100, 1000)), {repeated(numbers), repeated(anything)}, {"G1", "G2", "C50"});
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

TEST_CASE("an input that is a number in no scenario leaves nothing of its old value") {
    workbook book = make({{"A1", "1"}, {"A2", "100"}, {"A3", "2"}, {"B1", "=SUM(A1:A3)"}, {"B2", "=MAX(A1:A3)+B1"}});
    const value given = GENERATE(value(std::string("n/a")), value(true), value(blank()));
    const table results = sweep(book, {"A2"}, {"B1:B2"}).evaluate({std::vector{given}});
    CHECK(results[0].values[0] == value(3.0));
    CHECK(results[1].values[0] == value(5.0));
}

TEST_CASE("an input is no longer the formula that it held") {
    const char* slow = GENERATE("=0", "=SUM(OFFSET(A1,0,0,A2/100))");
    workbook book = make({{"A1", "1"},
                          {"A2", "=SUBTOTAL(9,A1)"},
                          {"B1", "=SUBTOTAL(9,A1:A2)"},
                          {"B2", "=ISFORMULA(A2)"},
                          {"B3", "=FORMULATEXT(A2)"},
                          {"B4", slow}});
    const table results = sweep(book, {"A2"}, {"B1:B4"}).evaluate({std::vector{100.0}});
    CHECK(results[0].values[0] == value(101.0));
    CHECK(results[1].values[0] == value(false));
    CHECK(results[2].values[0] == value(error_code::na));
    book.set("A1", 2);
    CHECK(book.get("B1") == value(2.0));
    CHECK(book.get("A2") == value(2.0));
}

TEST_CASE("a spill may grow into what the outputs read, and an input may block it") {
    check_sweep({{"A1", "2"}, {"C1", "=SEQUENCE(A1)"}, {"E1", "=C4*2"}}, {{2.0, 5.0, 1.0, 4.0}}, {"E1", "C5"});
    check_sweep({{"A1", "1"}, {"C1", "=SEQUENCE(A1)"}}, {{1.0, 3.0}}, {"C3"});
    check_sweep({{"A1", "5"}, {"A2", "9"}, {"B1", "=SEQUENCE(A1)"}, {"A3", "=SEQUENCE(1,A2)"}},
                {{5.0, 2.0, 5.0}, {1.0, 3.0, 3.0}}, {"B3", "C3"});
    workbook book = make({{"A1", "={1;2;3}"}, {"A2", "x"}, {"B1", "=SUM(A3)"}});
    const table results = sweep(book, {"A2"}, {"B1"}).evaluate({std::vector<value>{blank(), 1.0}});
    CHECK(results[0].values[0] == value(3.0));
    CHECK(results[0].values[1] == value(0.0));
}

TEST_CASE("a bad scenario spoils no other of an iterated cycle") {
    const entries model = {{"iterate", ""}, {"A1", "1"}, {"B1", "=1/A1+0.5*B1"}};
    check_sweep(model, {{1.0, 0.0, 1.0, std::string("x"), 4.0}}, {"B1"});

    workbook book = make({{"iterate", ""}, {"A1", "0.5"}, {"B1", "=1+A1*B1"}});
    const value before = book.get("B1");
    CHECK_THROWS_WITH(sweep(book, {"A1"}, {"B1"}).evaluate({std::vector{0.1, 2.0}}),
                      Contains("in scenario 2, Sheet1!B1") && Contains("does not converge"));
    CHECK(book.get("B1") == before);
    CHECK(book.problems().empty());
}

TEST_CASE("a lookup that waits for a cell leaves nothing behind") {
    check_sweep({{"A1", "1"},
                 {"B1:C2", "1"},
                 {"B2", "9"},
                 {"B3", "=A1*2"},
                 {"B4", "2"},
                 {"C3", "=B3"},
                 {"D1", "=INDEX(E1:E4,MATCH(1,B1:B4,-1))+INDEX(C1:C4,MATCH(A1,B1:B4,-1))"}},
                {{1.0, 3.0}}, {"D1"});
}

TEST_CASE("samples are the same on any engine, and the first is the workbook's own") {
    const entries model = {{"B1:B400", "=NORM.S.INV(RAND())+RAND()"},
                           {"C1", "=SUM(B1:B400)"},
                           {"C2", "=C1+SUM(MAKEARRAY(1,1,LAMBDA(r,c,RAND())))*0"}};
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

TEST_CASE("RANDARRAY draws in lanes what it draws in a cell") {
    CHECK_THAT(check_sweep({{"A1", "2"}, {"C1", "=SUM(RANDARRAY(3,2,0,A1))"}}, {{5.0}}, {"C1"}), !names_a_culprit);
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
    CHECK_THROWS_WITH(sweep(book, {"A1", "Q1"}, {"C1"}), Contains("no formula reads the input 'Q1'"));
    CHECK_THROWS_WITH(sweep(book, {"A1"}, {"C1"}).evaluate({two, two}), Contains("1 inputs"));
    CHECK_THROWS_WITH(sweep(book, {"A1"}, {"D1"}).evaluate({two}),
                      "in scenario 2, Sheet1!D1 cannot be computed: circular reference");
    CHECK(book.get("D1") == value(0.0));
}

TEST_CASE("an input may be read by INDIRECT alone") {
    workbook book = make({{"B1", "=INDIRECT(\"P1\")*2"}});
    CHECK(sweep(book, {"P1"}, {"B1"}).evaluate({std::vector{4.0}})[0].values[0] == value(8.0));
    CHECK_THROWS_WITH(sweep(book, {"Q1"}, {"B1"}), Contains("no formula reads"));
}

}  // namespace
}  // namespace filldown::test
