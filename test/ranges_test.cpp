// Each range algorithm gives the bits of the lone cell, on every engine, over seeded columns of mixed cells.
#include <mpfr.h>

#include <regex>

#include "filldown/formula.hpp"
#include "filldown/range_operations.hpp"
#include "range_support.hpp"

namespace filldown::test {
namespace {

TEST_CASE("aggregates within a row, and over short windows") {
    check_plans({2, 70}, "one fused pass",
                {"SUM(A2:D2,5,B2+1)", "AVERAGE(B2:C4,A2&\"\")", "PRODUCT(B2:B13,IF(D2>0,A2,\"2\"))",
                 "COUNTA(A2:B3,$A$2:$A$3)-COUNT(A2:B3)", "AND(C2>0,A2,IFERROR(A3,1))", "XOR(A2:A4)+OR(A2:B2)",
                 "MINA(A2:B2)+MAX(K2:K3,INDEX($A$2:$A$N,D2+3))", "STDEVA(A2:C2)", "SUM(K2:K5)", "SUM(L2:L5)",
                 "SUMPRODUCT(B2:B4,$C$2:$C$4)", "MATCH(A2,A3:F3,0)"});
}

TEST_CASE("sliding windows add in order up to 1,024 cells") {
    check_plans(
        {63, 65, 1200}, "each window folded in order",
        {"SUM(C2:C14)",   "AVERAGE(C2:C51)", "SUM(C2:C1025)",      "AVERAGE(B2:B30)", "SUM(K2:K20)",
         "SUM(M2:M16)",   "SUM(L2:L20,N2)",  "PRODUCT(I2:I1025)",  "PRODUCT(K2:K20)", "SUM(D2,B2:C20,C3:C40)",
         "SUMSQ(B2:B20)", "STDEV(C2:C41)",   "VAR.P(B2:B20,C2)",   "XOR(A2:A20)",     "SUMPRODUCT(B2:B40,C3:C41)",
         "SUM(D2:D15)",   "SUM(C2:C129)",    "SUM(N2:N20,K2:K20)", "VAR(K2:K20)",     "STDEV(I2,I3:I30)"});
}

TEST_CASE("sliding windows pass over what is no number, and may hold none") {
    check_plans({64, 2200}, "each window folded in order",
                {"SUM(I2:I14)", "AVERAGE(L2:L1025)", "STDEV(I2:I21)", "AVERAGE(E2:E20)", "VAR.P(E2:E20)"});
    check_plans({64, 2200}, "each window's extreme",
                {"MAX(I2:I14)", "MIN(I2:I33)", "MAX(C2:C1025)", "MIN(D2:D20)", "MIN(E2:E20)", "MAX(K2:K18)",
                 "MIN($G$2:G9)", "MAX($I$2:I2)"});
}

TEST_CASE("references that hang over either end of a column") {
    check_plans({1100}, "", {"SUM(C2:C8)", "C5-C1+C37-C38+C70", "A3&A1&E4", "MAX(I3:I9)-I1"});
}

TEST_CASE("expanding sums add in order at any length") {
    check_plans(
        {2, 1200}, "one running fold",
        {"SUM($C$2:C2)", "SUM($G$2:G2)", "SUM($I$2:I2)", "AVERAGE($B$1:B1)", "SUM($C$2,$H$2:H2,C2)", "PRODUCT($I$2:I2)",
         "SUM($B$2:C2)", "SUM($C$2:$C$N,D2)", "SUM($K$2:K2)", "SUM($L$2:L2)", "SUM($L$2:L2)*SUM($M$2:M3)"});
}

TEST_CASE("a range whose edges change places is planned on either side of that row") {
    check_plans({3, 300}, "running",
                {"SUM(B3:$B$N)+SUM($C$2:C1)", "COUNTIF($E$2:E1,E2)", "SUMPRODUCT(C$150:C2,D$150:D2)"});
}

TEST_CASE("counts and extremes of any window") {
    check_plans({2, 66, 5000}, "each window's extreme",
                {"MAX($C$2:C2)", "MIN(G2:$G$N)", "MAX(B2:B65)", "MIN(D2,G2:G20)", "MIN(G2:G66,C2)", "MAXA(D2,G2:H1200)",
                 "AND(A2:A30)"});
    check_plans({2, 1200}, "running counts",
                {"COUNT($B$2:B2)", "COUNTA(A2:B1100)", "COUNTBLANK(A2:$A$N)", "COUNTIF(B2:D14,\">3\")",
                 "COUNTIF($A$2:A2,\"p*\")"});
}

TEST_CASE("spreads of long windows, and sums that no order changes") {
    check_plans({1024, 1025, 1400}, "exact sums",
                {"STDEV($C$2:C2)", "VAR.P(H2:H1026)", "STDEVA(G2:$G$N)", "SUM(G2:G1026)", "AVERAGE(G2:$G$N)",
                 "SUM(D2,$G$2:G2)", "XOR(I2:$I$N)"});
}

/// The correctly rounded sum of a column's numbers in the rows that pass.
std::string exact_sum(const sample& data, char column, std::size_t rows, function_ref<bool(std::size_t)> passes) {
    mpfr_t sum;
    mpfr_init2(sum, 2200);
    mpfr_set_zero(sum, 1);
    for (std::size_t row = 0; row < rows; ++row) {
        if (passes(row) && data.at(column, row).is_number())
            mpfr_add_d(sum, sum, data.at(column, row).number(), MPFR_RNDN);
    }
    const cell rounded = mpfr_get_d(sum, MPFR_RNDN);
    mpfr_clear(sum);
    return show(rounded, book());
}

TEST_CASE("a row that reads more than 1,024 cells out of order gets the correctly rounded sum") {
    constexpr std::size_t rows = 1300;
    sample data(rows);
    const auto check_exact = [&](const char* formula, char summed, function_ref<std::size_t(std::size_t)> reads,
                                 function_ref<bool(std::size_t, std::size_t)> takes) {
        INFO(formula);
        const run column = data.formulas(formula);
        texts expected = data.as_lone_cells(column);
        for (std::size_t row = 0; row < rows; ++row) {
            if (reads(row) > 1024)
                expected[row] = exact_sum(data, summed, rows, [&](std::size_t other) { return takes(row, other); });
        }
        for (const engine& where : all_engines()) check_same(data.as_column(column, where), expected, data);
    };
    const auto all = [](std::size_t /*row*/) { return rows; };
    const auto is_less = [&](std::size_t row, std::size_t other) {
        return data.at('D', other).number() < data.at('D', row).number();
    };
    check_exact("SUM(H2:H1026)", 'H', all, [](auto row, auto other) { return other >= row && other < row + 1025; });
    check_exact(
        "SUM(C2:$C$N)", 'C', [](auto row) { return rows - row; }, [](auto row, auto other) { return other >= row; });
    check_exact("SUMIF($D$2:$D$N,\"<\"&D2,$H$2:$H$N)", 'H', all, is_less);
    check_exact(
        "SUMIF($D$2:D2,\"<\"&D2,$C$2:C2)", 'C', [](auto row) { return row + 1; },
        [&](auto row, auto other) { return other <= row && is_less(row, other); });
}

TEST_CASE("long moving products differ from the lone cell's only by its roundings") {
    sample data(1300);
    for (const char* formula : {"PRODUCT(I2:I1026)", "PRODUCT(I2:$I$N)"}) {
        const run column = data.formulas(formula);
        const texts lone = data.as_lone_cells(column), planned = data.as_column(column, cpu_engine());
        double worst = 0;
        for (std::size_t row = 0; row < lone.size(); ++row) {
            if (planned[row] != lone[row])
                worst = std::max(worst, std::fabs(std::stod(planned[row]) / std::stod(lone[row]) - 1));
        }
        CHECK(worst < 1e-14);
        CHECK_THAT(data.explanation, Catch::Contains("extended precision"));
    }
}

TEST_CASE("lookups") {
    check_plans({2, 63, 600}, "hash index",
                {"VLOOKUP(A2,$A$2:$C$N,3,FALSE)", "VLOOKUP(J3,$J:$K,1,0)", "VLOOKUP(A2,$F$2:$J$N,D2,0)",
                 "HLOOKUP(A2,$A$2:$J$4,D2,0)", "MATCH(\"*\"&D2&\"?\",$J$2:$J$N,0)",
                 "XLOOKUP(A2,$A$3:$A$N,$B$3:$B$N,E2,0,-1)", "XMATCH(A2,$A:$A,2)", "MATCH(G2,$G$1:G1,0)",
                 "MATCH(A2,{1,\"PEAR\",TRUE,1},0)", "INDEX($B$2:$B$N,MATCH(E2,$A$2:$A$N,0))"});
    check_plans({2, 600}, "sorted by key and position",
                {"VLOOKUP(A2,A3:C35,3,0)", "XLOOKUP(E2,$E$1:E1,$C$1:C1,,0,-1)", "MATCH(G3,G2:$G$N,0)"});
    check_plans({2, 15, 16, 17, 257, 600}, "sorted once",
                {"VLOOKUP(A2,$F$2:$G$N,2)", "MATCH(C2/30,$F:$F)", "LOOKUP(D2,{0,3,3,7},{\"a\",\"b\",\"c\",\"d\"})",
                 "XMATCH(B2,$G$2:$G$N,1)", "XMATCH(A2,$A$2:$A$N,-1,-1)", "XLOOKUP(C2,$D$2:$D$N,$C$2:$C$N,0,1,-1)"});
    check_plans({600}, "sorted once", {"MATCH(A2,$B$2:$B$N)"});
    check_plans({600}, "for each distinct value", {"MATCH(D2,$G$2:$G$N,-1)", "XMATCH(A2,$F$2:$F$N,-1,2)"});
    check_plans(
        {2, 100}, "gather",
        {"INDEX($A$2:$C$N,D2+3,MOD(D3,4)+1)", "INDEX(A2:F2,D2+3)", "INDEX($B$2:B2,G2+1)", "INDEX($A:$C,D2+3,2)"});
}

TEST_CASE("criteria of equality") {
    check_plans({2, 63, 1100}, "each folded once",
                {"SUMIFS($C$2:$C$N,$D$2:$D$N,D2)", "SUMIF($A$2:$A$N,A2,$B$2:$B$N)", "COUNTIF($A:$A,A2)",
                 "COUNTIF($A$2:$B$N,\"=\"&A2)", "AVERAGEIFS($B:$B,$E:$E,E2,$A:$A,D3)",
                 "MAXIFS($B$2:$B$N,$E$2:$E$N,E2,$C$2:$C$N,\">0\",$A$2:$A$N,\"<>pear\",$F$2:$F$N,\"<>\")",
                 "SUMIFS($C$2:$C$N,$A$2:$A$N,3,$J$2:$J$N,J2&\"*\")", "SUMPRODUCT(($D$2:$D$N=A2)*$C$2:$C$N)",
                 "SUMPRODUCT(--(E2=$E$2:$E$N),--($C$2:$C$N>0),$I$2:$I$N)", "SUMPRODUCT(--($I$2:$I$N=I2))",
                 "SUMPRODUCT(($A$2:$A$N=A2)/$D$2:$D$N)"});
    check_plans({2, 1100}, "a running fold of each",
                {"COUNTIF($E$2:E2,E2)", "SUMIF($A$2:A2,A2,$B$2:B2)", "MINIFS($B$1:B1,$D$1:D1,D2,$E$1:E1,E2)",
                 "SUMPRODUCT(--($E$2:E2=E2),$E$2:E2)+SUMPRODUCT(($E$2:E2=E2)*$C$2:C2)"});
    check_plans({2, 1100}, "side by side",
                {"AVERAGEIF(E2:E60,E2,B2:B60)", "SUMIFS(G2:$G$N,D2:$D$N,A2)", "MAXIFS(B2:B200,A2:A200,A2)"});
}

TEST_CASE("criteria of order") {
    check_plans({2, 1024, 1100}, "found by searches",
                {"COUNTIF($C$2:$C$N,\">=\"&C2)", "COUNTIF($A:$A,\"<\"&A2)", "COUNTIF($J$2:$J$N,\"<=\"&J2)",
                 "COUNTIF($A$2:$A$N,\"<>\"&A2)", "SUMIFS($G$2:$G$N,$C$2:$C$N,\">\"&C2,$C$2:$C$N,\"<=\"&B2)",
                 "AVERAGEIFS($G$2:$G$N,$E$2:$E$N,E2,$B$2:$B$N,\"<\"&C2)", "MAXIFS($B$2:$B$N,$D$2:$D$N,\"<>\"&D2)",
                 "SUMPRODUCT(($I$2:$I$N>I2)*($E$2:$E$N=E2))"});
    check_plans({2, 1100}, "wavelet",
                {"COUNTIFS($C$2:$C$N,\"<=\"&C2,$B$2:$B$N,\">=\"&C2)", "SUMIFS($G$2:G2,$C$2:C2,\">\"&C2,$E$2:E2,E2)",
                 "COUNTIFS(D2:D90,\"<>\"&D2)"});
    // That these criteria are inequalities shows only when the plan runs.
    check_plans({2, 1100}, "groups found by hashing", {"MINIFS($B$2:$B$N,$C$2:$C$N,\">\"&C2&\"\",$D$2:$D$N,D2)"});
    check_plans({2, 1024}, "scans its",
                {"SUMIF($C$2:$C$N,\">\"&C2,$B$2:$B$N)", "MAXIFS($B$2:B2,$C$2:C2,\"<\"&C2)",
                 "COUNTIFS($C$2:$C$N,\"<\"&C2,$G$2:$G$N,\">\"&D2,$D$2:$D$N,\"<>\"&D2)"});
}

TEST_CASE("order statistics") {
    check_plans({2, 23, 24, 600}, "sorted once",
                {"RANK(C2,$C$2:$C$N)", "RANK.EQ(A2,$D:$D,D2)", "RANK.AVG(I2,$I$2:$I$N)", "RANK(A2,$A$2:$A$N)",
                 "LARGE($I$2:$I$N,B2)", "SMALL($C$2:$D$N,G2)", "PERCENTILE.EXC($C$2:$C$N,I2-0.1)",
                 "QUARTILE($I$2:$I$N,A2)", "PERCENTRANK($D$2:$D$N,C2/10,D2)", "PERCENTRANK.EXC($I$2:$I$N,I2)"});
    check_plans({4100}, "sorted once", {"RANK(C2,$C$2:$C$N)", "RANK(D2,$D$2:$D$4097,1)", "RANK(B2,$C$2:$D$N)"});
    check_plans({16, 17, 500}, "wavelet",
                {"MEDIAN(B2:B18)", "RANK(C2,C500:C520)", "SMALL(I300:I330,D2)", "RANK.AVG(D2,$D$2:D2)",
                 "PERCENTILE(I2:$I$N,0.3)", "PERCENTRANK(C2:D40,B2)", "LARGE($G$2:G2,D2)"});
}

TEST_CASE("a lone cell selects from a long range what a sort finds") {
    sample data(4200);
    for (const char* formula :
         {"SMALL($C$2:$C$N,ROW()-2)", "LARGE($D$2:$D$N,ROW())", "PERCENTILE($I:$I,G2/999)", "RANK.AVG(H2,$H$2:$I$N)",
          "PERCENTRANK($I$2:$I$N,A2)", "LARGE($G$2:$G$N,D2)", "QUARTILE($E$2:$E$N,D2)"}) {
        INFO(formula);
        const run column = data.formulas(formula);
        check_same(data.by_scanning(column), data.as_column(column, cpu_engine()), data);
    }
}

TEST_CASE("a lone cell finds the extremes of a long range") {
    check_plans({700}, "each window's extreme", {"MAX(I2:I700)", "MIN(G2:G600)", "MIN(E2:E600,C2)"});
}

TEST_CASE("a lone cell's long array has in each element what a single value gives") {
    constexpr std::size_t rows = 75;
    sample data(rows);
    for (const std::string formula : {"#C#*#D#", "-#L#", "(#C#>50)*#L#", "IF(#D#,#A#,#L#)", "#A#=#D#", "#A#>#E#",
                                      "#B#+1", "ROUND(#K#*2,)", "YEAR(#C#*400)", "IFERROR(1/#D#,#E#)", "#L#+\"2\""}) {
        INFO(formula);
        const std::regex column("#(.)#");
        const run singles = data.formulas(std::regex_replace(formula, column, "$012"));
        const run elements = data.formulas("INDEX(" + std::regex_replace(formula, column, "$1$$2:$1$$N") + ",ROW()-1)");
        check_same(data.as_lone_cells(elements), data.as_lone_cells(singles), data);
    }
}

TEST_CASE("a lone cell finds the same with its indexes as by scanning") {
    sample data(400);
    for (const char* formula :
         {"MATCH(A2,$A$2:$A$N,0)", "XMATCH(A2,$A:$A,0,-1)", "COUNTIF($A$2:B2,A2)", "COUNTIF($A:$A,A2)",
          "SUMIFS($C$2:C2,$E$2:E2,E2,$A$2:A2,D2)", "XMATCH(A2,$G$2:$G$N,1)", "XMATCH(J2,$A$2:$A$N,-1,-1)",
          "MATCH(A2,$F:$F)", "XMATCH(\"*\"&G2,$J$2:$J$N,2,-1)", "COUNTIF($J$2:$J$N,J2&\"?\")",
          "SUMIFS($C$2:$C$N,$A$2:$A$N,A2,$E$2:$E$N,E2)", "COUNTIF($B$2:$B$N,\"<=\"&B2)",
          "LARGE($I$2:$I$N,G2)+SUM($C$2:$C$N)", "DSUM($A$2:$J$N,3,VSTACK($J$2,J2,J3))",
          "DCOUNT($A$2:$J$N,,HSTACK(VSTACK($D$2,A2),VSTACK($E$2,\"p\")))"}) {
        INFO(formula);
        const run column = data.formulas(formula);
        const texts scanned = data.by_scanning(column);
        check_same(data.as_lone_cells(column), scanned, data);
    }
}

TEST_CASE("runs and lone cells share a range's sorted index, whichever builds it") {
    sample data(400);
    const run ranks = data.formulas("RANK(D2,$A:$A)&XMATCH(C2,$I:$I,1)&SMALL($I:$I,D2)");
    const run lookups = data.formulas("IFERROR(XMATCH(A2,$A:$A)&XMATCH(A2,$A:$A,0,-1),0)&XMATCH(A2,$I:$I,-1)");
    const run nearest = data.formulas("XMATCH(C2,$A:$A,-1)&XMATCH(C2,$I:$I,1)&SMALL($I:$I,D2)");
    const texts found = data.by_scanning(lookups), near = data.by_scanning(nearest);
    for (const engine& where : all_engines()) {
        data.as_column(ranks, where);
        bool is_built = false;
        data.index_of_column('A', is_built);
        CHECK_FALSE(is_built);
        check_same(data.as_lone_cells(lookups), found, data);

        data.clear_cache();
        const auto by_lone_cells = data.index_of_column('A', is_built);
        data.index_of_column('I', is_built);
        check_same(data.as_column(nearest, where, true), near, data);
        CHECK(data.index_of_column('A', is_built) == by_lone_cells);
    }
}

TEST_CASE("a statistic of an expanding range goes on from the rows above, to the bits of a scan") {
    sample data(500);
    for (const char* formula :
         {"CORREL($C$2:C2,$I$2:I2)", "STEYX($G$2:G2,$B$2:B2)", "SUMXMY2($C$2:D2,$H$2:I2)", "KURT($H$2:I2,D2)",
          "GEOMEAN($H$2:H2)&HARMEAN($I$2:I2)", "DEVSQ($G$2:G2)", "T.TEST($C$2:C2,$I$2:I2,2,1+MOD(D2,3))",
          "NPV(D2/100,$I$2:I2)", "MIRR($C$2:C2,0.1,0.2)", "FVSCHEDULE(D2,$H$2:H2)", "XNPV(0.1,$C$2:C2,$D$2:D2)",
          "SUM(LINEST($C$2:C9,$D$2:D9,D2>3))", "TREND($C$2:C9,,600)", "GCD($G$2:G2)", "IMSUM($C$2:C2,\"i\")",
          "AVERAGEA($I$2:INDEX($I:$I,ROW()+40))"}) {
        INFO(formula);
        const run column = data.formulas(formula);
        const texts scanned = data.by_scanning(column);
        check_same(data.as_lone_cells(column), scanned, data);
        check_same(data.as_column(column, cpu_engine()), scanned, data);
    }
}

TEST_CASE("subtotals are planned around the rows and the errors that they skip") {
    check_plans({2, 1100}, "running",
                {"SUBTOTAL(9,$I$2:I2)", "SUBTOTAL(103,$A$2:B2)", "AGGREGATE(1,7,$A$2:A2)", "AGGREGATE(7,6,$B$2:B900)"});
    check_plans({600}, "in order", {"SUBTOTAL(109,C2:C4,I2:I30)"});
    check_plans({600}, "sorted once", {"AGGREGATE(12,7,$A$2:A2)", "AGGREGATE(15,6,$C$2:$C$N/($D$2:$D$N>4),G2)"});
}

TEST_CASE("long groups hold blanks, errors, and numbers that overflow or underflow") {
    check_plans({2500}, "group",
                {"SUMIF($K$2:$K$N,K2,$L$2:$L$N)", "SUMIF($K$2:K2,K2,$G$2:G2)", "SUMIF($D$2:D2,D2,$K$2:K2)",
                 "SUMIF($M$2:$M$N,M2,$K$2:$K$N)", "MINIFS($I$2:I2,$M$2:M2,M2)", "MAXIFS($G$2:$G$N,$D$2:$D$N,D2)",
                 "AVERAGEIFS($I$2:I2,$M$2:M2,M2,$D$2:D2,1)"});
}

TEST_CASE("groups that are longer than one dispatch folds, and keys past those that are sampled") {
    sample data(270'000);
    for (const char* formula : {"SUMIF($D$2:$D$N,D2*2,$C$2:$C$N)", "SUMIF($H$2:H2,H2,$C$2:C2)",
                                "SUMIFS($C$2:$C$N,$K$2:$K$N,K2,$D$2:$D$N,D2*2)"}) {
        INFO(formula);
        const run column = data.formulas(formula);
        const texts last_rows = data.as_lone_cells(column.part(269'990, 270'000));
        for (const engine& where : all_engines()) {
            const texts all = data.as_column(column, where);
            CHECK(texts(all.end() - 11, all.end()) == last_rows);
        }
    }
}

TEST_CASE("a range may reach past Excel's last row") {
    const std::vector<double> ones(excel_rows + 5, 1);
    const formula share(fmt::format("SUMIF($A$2:$A${},A2)", ones.size() + 1), cpu_engine());
    const formula window("SUM(A2:A51)", cpu_engine());
    CHECK(window.evaluate({{"a", ones}})[ones.size() - 3] == value(3.0));
    CHECK(share.evaluate({{"a", ones}})[ones.size() - 1] == value(static_cast<double>(ones.size())));
}

TEST_CASE("columns that are kept on a device do not visit the host") {
    if (!has_vulkan()) return;
    constexpr std::size_t rows = 20'000;
    std::vector<double> numbers;
    texts words;
    for (std::size_t row = 0; row < rows; ++row)
        words.push_back(fmt::format("k{}", numbers.emplace_back(row * 7919 % 100)));
    const table input = {{"a", column(numbers).kept()}, {"b", column(words).kept()}};
    const engine& device = all_engines().back();
    const auto bytes_moved = [&] {
        return device.compute().statistics().bytes_uploaded + device.compute().statistics().bytes_downloaded;
    };
    for (const char* text : {"VLOOKUP(B2,$B:$B,1,0)", "MATCH(A2,$A:$A,0)", "XMATCH(A2,$A$2:$A$20001,-1)",
                             "SUMIFS($A:$A,$B:$B,B2)", "COUNTIF($B$2:B2,B2)", "SUMIF($A:$A,\">\"&A2)",
                             "AVERAGE(A2:A51)", "SUM(A2:A5000)", "MAX($A$2:A2)", "COUNT($A$2:B2)", "RANK(A2,$A:$A)"}) {
        INFO(text);
        const formula compiled(text, device);
        compiled.evaluate(input);
        const std::uint64_t before = bytes_moved();
        compiled.evaluate(input);
        CHECK(bytes_moved() - before < rows);
    }
}

TEST_CASE("an engine folds a single group, and refuses a table with too few slots") {
    std::vector<cell> values = {cell(), 2, true, 3, error_code::na, 4}, states(values.size());
    const auto array_of = [](std::vector<cell>& cells) {
        return array_ref{nullptr, cells.data(), element_type::cell, 0, cells.size()};
    };
    std::uint32_t slots[4];
    for (const engine& where : all_engines()) {
        check(where.compute().fold_groups({fold_kind::product, array_of(values), {}, true, array_of(states)}));
        CHECK(states == std::vector<cell>{cell(), 2, 2, 6, error_code::na, error_code::na});
        check(where.compute().fold_groups(
            {fold_kind::sum, array_of(values).part(0, 4), {}, false, array_of(states).part(0, 4)}));
        CHECK(states[0] == cell(5));
        CHECK(where.compute().index(array_of(values), {nullptr, slots, element_type::uint32, 0, 4}).code ==
              status_code::invalid_argument);
    }
}

struct weighed {
    std::size_t bytes;
    std::size_t bytes_held() const { return bytes; }
};

TEST_CASE("the cache forgets what a change touches, and what is over its budget") {
    range_cache cache(1 << 24);
    const auto is_kept = [&](const area& cells, std::size_t bytes = 0) {
        bool built = false;
        cache.get<weighed>({&cells, 1}, 0, [&] { return built = true, weighed{bytes}; });
        return !built;
    };
    std::mt19937 random(1);
    const auto any_area = [&] {
        return area::of({static_cast<std::int32_t>(random() % 2)})
            .part(random() % 300, random() % 40, 1 + random() % 70, 1 + random() % 9);
    };
    std::vector<area> sources(300);
    std::ranges::generate(sources, any_area);
    for (const area& each : sources) is_kept(each);
    for (int change = 0; change < 50; ++change) {
        const area changed = any_area();
        cache.invalidate(changed);
        CHECK(
            std::ranges::all_of(sources, [&](const area& each) { return is_kept(each) != each.intersects(changed); }));
    }
    cache.clear();
    for (const area& each : sources) is_kept(each, 1 << 20);
    CHECK(is_kept(sources.back()));
    CHECK_FALSE(is_kept(sources.front()));
}

}  // namespace
}  // namespace filldown::test
