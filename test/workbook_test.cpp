// The public workbook, the models in test/models, and what only a file can hold.
#include "filldown/workbook.hpp"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <fstream>

#include "api/workbook_state.hpp"
#include "calculate/sheet_feed.hpp"
#include "catch.hpp"
#include "filldown/failure.hpp"
#include "support/engines.hpp"

namespace filldown {
namespace {

workbook new_workbook(std::vector<own_function> functions = {}) {
    return workbook({.where = test::cpu_engine(), .functions = std::move(functions)});
}

std::string shown(workbook& book, std::string_view place) {
    const std::vector<column> columns = book.get_columns(place);
    std::string text;
    for (std::size_t row = 0; row < columns[0].size(); ++row) {
        for (const column& each : columns)
            text += (&each != columns.data() ? "," : row > 0 ? ";" : "") + to_string(each[row]);
    }
    return text;
}

std::string problems_of(workbook& book) {
    std::string text;
    for (const workbook_problem& problem : book.problems()) {
        text += (text.empty() ? "" : "; ") + problem.cause + (problem.kept_stored_values ? " (kept):" : ":");
        for (const std::string& cells : problem.cells) text += ' ' + cells;
    }
    return text;
}

std::uint64_t cells_computed_by(workbook& book) {
    const std::uint64_t before = test::cpu_engine().report().cpu_cells;
    book.recalculate();
    return test::cpu_engine().report().cpu_cells - before;
}

void perform(const std::string& line, workbook& book) {
    const auto after = [&](std::size_t position) { return line.substr(std::min(position, line.size())); };
    const std::size_t arrow = line.find(" ->");
    const std::size_t equals = line.find(" =");
    const std::size_t word = line.find(' ') + 1;
    if (arrow < equals) {
        const std::string place = line.substr(0, arrow);
        CHECK(after(arrow + 4) == (place == "problems"   ? problems_of(book)
                                   : place == "computed" ? std::to_string(cells_computed_by(book))
                                                         : shown(book, place)));
    } else if (line.starts_with("model ")) {
        book = new_workbook();
    } else if (line.starts_with("sheet ")) {
        book.add_sheet(after(word));
    } else if (line.starts_with("iterate ")) {
        book.iterate(std::stoi(after(word)));
    } else if (line.starts_with("name ")) {
        book.define_name(line.substr(word, equals - word), after(equals + 3));
    } else if (line.starts_with("array ")) {
        book.set_array_formula(line.substr(word, equals - word), after(equals + 3));
    } else {
        book.enter(line.substr(0, equals), after(equals + 3));
    }
}

/// Has each function fill one piece of the first sheet, as a file's reader does.
template <class... Fill>
workbook loaded(const Fill&... fill) {
    workbook book = new_workbook();
    std::vector<sheet_feed> pieces;
    (fill(pieces.emplace_back(book.held().cells, 0)), ...);
    book.held().formulas.load(pieces);
    return book;
}

TEST_CASE("models give the values that they expect") {
    const std::string name = GENERATE("order", "cycles", "spills", "subtotals");
    std::ifstream file(FILLDOWN_SOURCE_DIR "/test/models/" + name + ".txt");
    REQUIRE(file.is_open());
    workbook book = new_workbook();
    int number = 0;
    for (std::string line; std::getline(file, line);) {
        INFO(name << ".txt:" << ++number << ": " << line);
        if (!line.empty() && line[0] != '#') perform(line, book);
    }
}

TEST_CASE("a chain of a million cells does not touch the stack") {
    workbook book = new_workbook();
    SECTION("as a recurrence") { book.set_formula("A2:A1000001", "=A1+1"); }
    SECTION("on demand") {
        book.set_formula("B1:B1000000", "=OFFSET(B1,1,0)+1");
        book.set_formula("A1000001", "=B1");
    }
    CHECK(shown(book, "A1000001") == "1000000");
}

TEST_CASE("a long chain of lone cells is ordered, and follows an edit") {
    constexpr int rows = 100'000;
    workbook book = loaded([](sheet_feed& feed) {
        for (int row = 0; row < rows; ++row)
            feed.formula(row, 0, "A" + std::to_string(row + 2) + (row % 2 == 0 ? "+2" : "-1"));
    });
    CHECK(shown(book, "A1") == "50000");
    book.set("A100001", 1);
    CHECK(shown(book, "A1") == "50001");
}

TEST_CASE("lone cells that share the threads may spill, collide, or fail") {
    constexpr int rows = 6000;
    workbook book = loaded([](sheet_feed& feed) {
        for (int row = 0; row < rows; row += 3) {
            feed.dynamic_formula(area::of({0, row + 1, 0}), "{1,2}");
            feed.dynamic_formula(area::of({0, row, 1}), "{10;20}");
            feed.formula(row, 2, "Macro()");
            feed.formula(row, 3, "ROW()*0+1");
        }
    });
    book.set_formula("F1:I1", "=AGGREGATE(9,6,A:A)");
    CHECK(shown(book, "F1:I1") == "2000,4000,0,2000");
    CHECK(book.problems().at(0).cells.size() == rows / 3);
}

TEST_CASE("opposite corners of a sheet take little memory") {
    workbook book = new_workbook();
    book.set("A1", 2);
    book.set_formula("XFD1048576", "=SUM(A:XFC)*2");
    CHECK(shown(book, "XFD1048576") == "4");
    book.add_sheet("Totals");
    book.set_formula("Totals!A1", R"(ROWS(A:A)*16384-COUNTBLANK(Sheet1!A:XFD)&SUMIF(Sheet1!A:XFD,"<>2"))");
    CHECK(shown(book, "Totals!A1") == "24");
    std::size_t cells = 0;
    for (const column_store& column : book.held().cells.sheets[0].columns) {
        for (const column_store::segment& each : column.segments()) cells += each.cells.storage->size();
    }
    CHECK(cells < 100);
}

TEST_CASE("a file's formulas become runs across pieces, groups and literals") {
    const auto rows_from = [](int first) {
        return [first](sheet_feed& feed) {
            for (int row = first; row < first + 50; ++row) {
                const std::string name = std::to_string(row + 1);
                feed.value(row, 0, row);
                feed.shared_formula(row, 1, row / 32, row % 32 == 0 ? "A" + name + "*2" : "");
                feed.formula(row, 2, "B" + name + "+" + name + ".0");
            }
        };
    };
    workbook book = loaded(rows_from(0), rows_from(50));
    CHECK_THAT(book.explain(), Catch::Contains("200 as columns, 0 cell by cell"));
    CHECK(shown(book, "A100:C100") == "99,198,298");
    CHECK(book.get_formula("B60") == "=A60*2");
    book.set("C50", 0);
    CHECK(book.get_formula("C77") == "=B77+77.0");
    book.set("A77", 1);
    CHECK(shown(book, "C77") == "79");
}

TEST_CASE("a file's rows keep their columns, with gaps, and with formulas that are filled right") {
    const auto row_at = [](int row) {
        return [row](sheet_feed& feed) {
            for (const int column : {0, 1, 3}) feed.value(row, column, row + column);
            for (const int column : {4, 5})
                feed.formula(row, column, column_name(column - 4) + std::to_string(row + 1) + "*2");
        };
    };
    workbook book = loaded(row_at(1), row_at(3), row_at(500));
    CHECK(shown(book, "A2:F4") == "1,2,,4,2,4;,,,,,;3,4,,6,6,8");
    CHECK(shown(book, "A501:F501") == "500,501,,503,1000,1002");
    CHECK(book.get_formula("F501") == "=B501*2");
    CHECK_THROWS_WITH(loaded(row_at(3), row_at(1)), "row 2 of the sheet Sheet1 is out of order");
}

TEST_CASE("a cell that cannot be computed keeps its stored value until an edit reaches it") {
    workbook book = loaded([](sheet_feed& feed) {
        feed.formula(0, 1, "A1+1");
        feed.formula(0, 2, "Macro(B1)");
        feed.value(0, 2, 42);
        feed.formula(0, 3, "C1+1");
        feed.formula(1, 0, "Other()");
    });
    book.set("Z9", 1);
    CHECK(shown(book, "C1:D1") == "42,43");
    CHECK(problems_of(book) == "Other: Sheet1!A2; Macro (kept): Sheet1!C1");
    book.set("A1", 1);
    book.allow_uncomputable();
    CHECK(shown(book, "C1:D1") == "#NAME?,#NAME?");
    CHECK(problems_of(book) == "Other: Sheet1!A2; Macro: Sheet1!C1");
}

TEST_CASE("a data table tries its inputs, and puts them back") {
    workbook book = loaded([](sheet_feed& feed) {
        feed.data_table({0, 3, 1, 4, 2}, address{0, 0, 0}, address{0, 0, 1});
        feed.data_table({0, 7, 1, 8, 1}, std::nullopt, address{0, 0, 0});
    });
    for (const char* line :
         {"A1 = 1", "B1 = =1+1", "C1 = =A1*10+B1+D1", "A3 = =C1", "B3 = 3", "C3 = 4", "A4 = 5", "A5 = 6",
          "B7 = =INDIRECT(\"C1\")", "A8 = 7", "A9 = 8", "E1 = =C5+B9", "A3:C5 -> 12,3,4;5,35,45;6,36,46",
          "B8:B9 -> 72;82", "A1:E1 -> 1,2,12,,128", "D1 = 100", "A1:E1 -> 1,2,112,100,328"}) {
        perform(line, book);
    }
    CHECK_THROWS_WITH(book.set("B4", 1), "Sheet1!B4: the array in B4:C5 can only be changed as a whole");
}

TEST_CASE("a cycle through a data table is reported, or iterated") {
    workbook book = loaded([](sheet_feed& feed) { feed.data_table({0, 1, 1, 2, 1}, std::nullopt, address{0, 0, 3}); });
    for (const char* line : {"D1 = 1", "A2 = 1", "A3 = 2", "E1 = =INDIRECT(\"B3\")"}) perform(line, book);
    for (const std::string formula :
         {"=D1+B2", "=MAX(D1,B2)", "=IF(D1=2,B2,0)", "=INDIRECT(\"B3\")", "=SUM(INDIRECT(\"B2:B3\"))", "=B2+1"}) {
        INFO(formula);
        book.set_formula("B1", formula);
        CHECK(problems_of(book) == "circular reference: Sheet1!B2:B3");
        CHECK(shown(book, "B2:B3") == "#REF!;#REF!");
    }
    for (const char* line :
         {"B1 = =IF(D1>9,B2,D1*3)", "problems ->", "E1 -> 6", "D1 = =B3", "B1 = =D1*3", "problems ->", "B1 -> 18",
          "D1 = 1", "iterate 100", "B1 = =D1+B2/2", "problems ->", "B2:B3 -> 2;3"}) {
        INFO(line);
        perform(line, book);
    }
    book.set_formula("B1", "=D1+B2");
    CHECK_THAT(problems_of(book), Catch::Contains("does not converge"));
}

TEST_CASE("with precision as displayed, later cells see rounded values") {
    workbook book = new_workbook();
    book.held().formulas.settings.round_as_displayed = [](address at, double number) {
        return at.column == 0 ? std::round(number) : number;
    };
    book.set_formula("A1:A40", "=ROW()/3");
    book.set_formula("B1:B40", "=A1*3");
    CHECK(shown(book, "B40") == "39");
}

TEST_CASE("the program's own function gets a run, or an array, in one call") {
    std::atomic<int> calls = 0;
    const auto label = [&](std::span<const column> arguments, std::span<value> results) {
        ++calls;
        for (std::size_t row = 0; row < results.size(); ++row)
            results[row] = to_string(arguments[0][row]) + to_string(arguments[1][row]);
    };
    workbook book = new_workbook({{"Label", label}});
    book.set_formula("A1:A500", "=LABEL(\"n\",ROW())&\"!\"");
    book.set_formula("C1", "=Label({1;2},{\"a\",\"b\"})");
    CHECK(shown(book, "A500") == "n500!");
    CHECK(shown(book, "C1#") == "1a,1b;2a,2b");
    CHECK(calls == 2);
    CHECK_THROWS_AS(new_workbook({{"sum", label}}), usage_failure);
}

TEST_CASE("a recalculation that was stopped is taken up again") {
    bool may_go_on = false;
    workbook book({.where = test::cpu_engine(), .progress = [&](std::uint64_t, std::uint64_t) { return may_go_on; }});
    book.set_formula("A1:A50000", "=ROW()");
    book.set_formula("B1", "=SUM(A:A)");
    CHECK_THROWS_AS(book.get("B1"), failure);
    may_go_on = true;
    CHECK(shown(book, "B1") == "1250025000");
}

TEST_CASE("volatile formulas change with each recalculation, unless the seed is fixed") {
    const std::optional<std::uint64_t> seed = GENERATE(std::optional<std::uint64_t>(), 7);
    workbook book({.where = test::cpu_engine(), .seed = seed});
    book.set_formula("A1", "=RAND()");
    book.set_formula("B1", "=A1*2");
    const value first = book.get("B1");
    CHECK(book.get("B1") == first);
    book.recalculate();
    CHECK((book.get("B1") == first) == seed.has_value());
}

TEST_CASE("a text that grows down a column shares its bytes with the one above") {
    workbook book = new_workbook();
    book.set("A1", "x");
    book.set_formula("A2:A8000", "=A1&\"ab\"");
    book.set_formula("B1:B3", "=A4000&ROW()");
    CHECK(shown(book, "A3") == "xabab");
    CHECK(shown(book, "A8000").size() == 15'999);
    CHECK(shown(book, "B2") == shown(book, "A4001") + "2");
    CHECK(book.held().cells.texts.bytes_held() < 1'000'000);
}

TEST_CASE("texts that formulas no longer hold are dropped") {
    workbook book = new_workbook();
    book.set("C1", "kept");
    book.set_formula("B1:B2000", "=REPT(\"x\",200)&$A$1&ROW()&$C$1");
    for (int round = 0; round < 60; ++round) {
        book.set("A1", round);
        REQUIRE(shown(book, "B7") == std::string(200, 'x') + std::to_string(round) + "7kept");
    }
    CHECK(book.held().cells.texts.bytes_held() < 8'000'000);
}

TEST_CASE("a workbook is saved, and loaded again") {
    const std::string path = FILLDOWN_BUILD_DIR "/workbook_test_" + std::to_string(getpid()) + ".xlsx";
    workbook book = new_workbook();
    book.define_name("factor", "=2");
    book.set_column("A1", std::vector<value>{1.0, "=text", true});
    book.set_formula("B1", "=IFERROR(A1:A3*factor,0)");
    book.save(path);
    workbook again = workbook::load(path, {.where = test::cpu_engine()});
    unlink(path.c_str());
    again.set("A1", 4);
    CHECK(shown(again, "A:B") == "4,8;=text,0;TRUE,2");
}

TEST_CASE("an edit that is refused changes nothing") {
    workbook book = new_workbook();
    book.set("A1", 1);
    CHECK_THROWS_AS(book.set_formula("A1", "=1+"), formula_failure);
    CHECK_THROWS_AS(book.set("Missing!A1", 1), usage_failure);
    CHECK_THROWS_AS(book.get("A1:A2"), usage_failure);
    CHECK_THROWS_AS(book.add_sheet("sheet1"), usage_failure);
    CHECK_THROWS_AS(book.define_name("B2", "1"), usage_failure);
    CHECK_THROWS_AS(book.define_name("broken", "1+"), formula_failure);
    book.define_name("sound", "1");
    CHECK_THROWS_AS(book.set_formula("A1", "=broken"), formula_failure);
    book.set_formula("B1", "=sound");
    CHECK(shown(book, "A1:B1") == "1,1");
}

}  // namespace
}  // namespace filldown
