// Functions of a few cells beside each row, or of a short window, get steps for each cell, and keep a lone cell's bits.
#include "range_support.hpp"

namespace filldown::test {
namespace {

TEST_CASE("order statistics of a few cells are sorted in lanes") {
    check_plans({3, 700}, "one fused pass",
                {"MEDIAN(A2:D2)", "MEDIAN(C2,D2,0)", "MEDIAN(A2,B2&\"\",$C$2:$C$4)", "MEDIAN(I2:I22)", "MEDIAN(K2:K5)",
                 "MEDIAN(E2:E4)", "LARGE(A2:M2,D2)", "SMALL(L2:M4,2)", "RANK(D2,D2:D9)", "RANK.AVG(A2,A2:A9,D2>3)",
                 "PERCENTILE(B2:D3,0.9)", "QUARTILE.EXC(F2:I2,D2)", "PERCENTRANK(B2:B8,C2)", "RANK(K2,K2:L4)",
                 "MEDIAN(IF(A2:D2>0,A2:D2))", "SUM(LARGE(B2:I2,{1,2,3}))"});
}

TEST_CASE("criteria test a few cells in lanes") {
    check_plans({3, 300}, "a step for each cell",
                {"COUNTIF(A2:M2,\">3\")",
                 "COUNTIF(A2:M2,\"<>\")",
                 "COUNTIF(A2:M2,\"\")",
                 "COUNTIF(A2:M2,\"p*\")",
                 "COUNTIF(A2:M2,3)",
                 "COUNTIF(A2:M2,\"<>3\")",
                 "COUNTIF(A2:M2,\"<pear\")",
                 "COUNTIF(A2:M3,A4)",
                 "COUNTIF(A2:A9,TRUE)",
                 "COUNTIF(A2:G2,\"#N/A\")",
                 "SUMIF(A2:I2,\">\"&D2)",
                 "SUMIF(A2:I2,\"<=\"&A3)",
                 "COUNTIF(A2:I2,\"<>\"&A3)",
                 "COUNTIF(A2:I2,\"=\"&F3)",
                 "AVERAGEIF(A2:I2,\"<>0\")",
                 "SUMIF($A$2:$I$2,\">0\",A2:I2)",
                 "SUMIF($E$2:$E$9,E2,B2:B9)",
                 "SUMIF(A2:D2,D2,$A$3:$D$3)",
                 "MAXIFS(B2:B9,E2:E9,\"pear\",D2:D9,\">\"&D2)",
                 "MINIFS(K2:L3,C2:D3,\">0\")",
                 "SUMIF(K2:K5,\"<>1\")"});
    check_plans({3, 300}, "one fused pass", {"COUNTBLANK(A2:M2)", "COUNTBLANK(A2:B9)"});
}

TEST_CASE("lookups among a few cells, and among what a row computes of them") {
    check_plans({3, 300}, "a comparison with each cell",
                {"MATCH(TRUE,A2:I2>3,0)", "MATCH(TRUE,INDEX(A2:I2<>\"\",0),0)", "INDEX(A2:I2,MATCH(1,(A2:I2>0)*1,0))",
                 "XLOOKUP(TRUE,ISTEXT(A2:I2),$A$2:$I$2,\"none\",0,-1)", "XLOOKUP(E2,IF(D3:D9>0,E3:E9),B3:B9*2)",
                 "LOOKUP(2,1/(A2:I2<>\"\"),A2:I2)", "LOOKUP(2,1/(A2:I2>3),$A$2:$I$2)", "LOOKUP(9E+99,A2:I2)",
                 "LOOKUP(D2,A2:D3)", "MATCH(F5,F2:F12)", "MATCH(A2,D2:D5,1)", "MATCH(0,K2:M2)",
                 "HLOOKUP(D2,A2:G4,D3,FALSE)", "VLOOKUP(A2,A3:C6,3,FALSE)", "VLOOKUP(D2,C2:D4*1,2,FALSE)"});
    check_plans({3, 300}, "a gather",
                {"INDEX(A2:M2,ABS(D2)+1)", "INDEX(A2:C4,ABS(D2)+1,2)", "INDEX(A2:I2*2,ABS(D2)+1)"});
}

TEST_CASE("other functions of what a row computes") {
    check_plans({3, 300}, "texts joined", {"TEXTJOIN(\",\",TRUE,IF(A2:I2>3,$A$2:$I$2,\"\"))", "CONCAT(C2:D3*2)"});
    check_plans({3, 300}, "one fused pass", {"SUMPRODUCT((MOD(COLUMN(C2:D2),2)=0)*C2:D2)", "C2/COLUMNS($A2:D3)"});
    check_plans({3, 300}, "", {"SUBTOTAL(9,A2:I2)", "SUBTOTAL(101,C2:D4)", "AGGREGATE(9,6,A2:I2)"});
}

TEST_CASE("a condition that fails gives one error in place of the range that it would pick") {
    sample data(100);
    for (const std::string picked : {"IF(1/D2>0.3,B2:C2,G2:H2)", "IF(A2,C2:D2*2,G2:H2)", "CHOOSE(D2,B2:C2,G2:H2)"}) {
        for (const char* around : {"COUNTA({})", "SUM(--ISERROR({}))", "XLOOKUP(1,{},C2:D2,5)", "INDEX({},3)"}) {
            const std::string formula = fmt::format(fmt::runtime(around), picked);
            INFO(formula);
            const run column = data.formulas(formula);
            check_same(data.as_column(column, cpu_engine()), data.as_lone_cells(column), data);
        }
    }
    check_plans({100}, "one fused pass", {"COUNTA(IF(D2>3,A2:B2,F2:G2))"});
}

TEST_CASE("the bodies of functions are traced for the rows that are alike") {
    check_plans({6200}, "traced",
                {"CORREL(C2:C71,D2:D71)", "SLOPE(C2:D4,$C$2:$D$4)", "FORECAST(B2,C2:C7,L2:L7)", "NPV(H2,C2:D2,A2,1)",
                 "NPV(0.1,A2:D2*2)", "IRR(C2:C6)", "SKEW(D2:D5)", "DEVSQ(K2:K4)", "AVEDEV(M2:M4,B2)", "HARMEAN(I2:I3)",
                 "TREND(C2:C5,,D2)", "SUMXMY2(A2:A3,B2:B3)", "NPV(I2,$B$2:$B$9)", "IF(D2>0,CHISQ.DIST(C2,4,D2>5),0)"});
}

}  // namespace
}  // namespace filldown::test
