// Builds a loan table, changes its rate, and saves it if a path is given.
#include <filldown/failure.hpp>
#include <filldown/workbook.hpp>
#include <iostream>

int main(int count, char** arguments) try {
    filldown::workbook book;
    book.add_sheet("Inputs");
    book.define_name("loan", "Inputs!$B$1");
    book.define_name("yearly_rate", "Inputs!$B$2");
    book.set("loan", 250'000);
    book.enter("yearly_rate", "4.5%");
    book.set_formula("Inputs!B3", "=-PMT(yearly_rate/12,360,loan)");

    book.set("A1", "interest");
    book.set("B1", "balance");
    book.set_formula("B2", "=loan");
    book.set_formula("A3:A362", "=B2*yearly_rate/12");
    book.set_formula("B3:B362", "=B2+A3-Inputs!$B$3");
    book.set_formula("Inputs!B4", "=ROUND(SUM(Sheet1!A:A),2)");

    for (const double rate : {0.035, 0.045, 0.055}) {
        book.set("yearly_rate", rate);
        std::cout << "interest at " << rate << ": " << filldown::to_string(book.get("Inputs!B4")) << '\n';
    }
    if (count > 1) book.save(arguments[1]);
} catch (const filldown::failure& fault) {
    std::cerr << fault.what() << '\n';
    return 1;
}
