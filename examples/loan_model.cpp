// Builds a loan's amortisation table as a workbook, and prices many offers with it in one sweep.
//
// With a path as its argument it also saves the workbook: examples/loan.xlsx was made so.
#include <filldown/sweep.hpp>
#include <iostream>

namespace {

filldown::workbook make_loan_model() {
    filldown::workbook book;
    auto add_named = [&book, row = 0](const std::string& name, const std::string& typed) mutable {
        book.set("A" + std::to_string(++row), name);
        book.enter("B" + std::to_string(row), typed);
        book.define_name(name, "Sheet1!$B$" + std::to_string(row));
    };
    book.add_sheet("Fees");
    book.set_column("Fees!A1", std::vector<double>{0, 100000, 250000, 500000});
    book.set_column("Fees!B1", std::vector<double>{0.02, 0.015, 0.01, 0.005});
    book.add_sheet("Months");

    add_named("principal", "250000");
    add_named("annual_rate", "0.045");
    add_named("years", "30");
    add_named("overpayment", "100");
    add_named("fee", "=principal*VLOOKUP(principal,Fees!A1:B4,2)");
    add_named("payment", "=ROUND(-PMT(annual_rate/12,years*12,principal+fee),2)");
    add_named("total_interest", "=SUM(Months!C2:C361)");
    add_named("present_cost", "=SUMPRODUCT(Months!D2:D361,Months!F2:F361)");

    const std::pair<const char*, const char*> columns[] = {
        {"month", "ROW()-1"},
        {"opening", "IF(A2=1,principal+fee,E1)"},
        {"interest", "ROUND(B2*annual_rate/12,2)"},
        {"paid", "MIN(payment+overpayment,B2+C2)"},
        {"closing", "B2+C2-D2"},
        {"discount", "1.03^(-A2/12)"},
    };
    for (char letter = 'A'; const auto& [heading, formula] : columns) {
        book.set(std::string("Months!") + letter + '1', heading);
        book.set_formula(std::string("Months!") + letter + "2:" + letter + "361", formula);
        ++letter;
    }
    return book;
}

}  // namespace

int main(int count, char** arguments) try {
    filldown::workbook book = make_loan_model();
    if (count > 1) book.save(arguments[1]);

    const std::vector<double> rates = {0.03, 0.045, 0.06}, years = {15, 30, 30};
    filldown::sweep offers(book, {"annual_rate", "years"}, {"payment", "total_interest"});
    for (const auto& [name, values] : offers.evaluate({rates, years})) {
        std::cout << name << ':';
        for (std::size_t row = 0; row < values.size(); ++row) std::cout << ' ' << filldown::to_string(values[row]);
        std::cout << '\n';
    }
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
