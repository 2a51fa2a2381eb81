/* A formula over the program's own numbers, its result through Arrow, and a sweep of a workbook. */
#include <filldown/filldown.h>
#include <stdio.h>
#include <stdlib.h>

static void check(filldown_status status) {
    if (status == FILLDOWN_OK) return;
    fprintf(stderr, "%s\n", filldown_last_failure());
    exit(1);
}

static void print_totals(const filldown_table* orders) {
    filldown_formula* formula;
    filldown_column* totals;
    check(filldown_formula_compile("ROUND([@price]*1.2,2)", NULL, &formula));
    check(filldown_formula_evaluate(formula, orders, &totals));

    struct ArrowSchema schema;
    struct ArrowArray array;
    const filldown_arrow_writing plain_numbers = {FILLDOWN_ARROW_NUMBER, FILLDOWN_REFUSE_ERRORS};
    check(filldown_column_to_arrow(totals, &plain_numbers, &schema, &array));
    for (int64_t row = 0; row < array.length; ++row) printf("%g\n", ((const double*)array.buffers[1])[row]);

    array.release(&array);
    schema.release(&schema);
    filldown_column_free(totals);
    filldown_formula_free(formula);
}

static void print_sweep(const filldown_table* scenarios) {
    filldown_workbook* book;
    check(filldown_workbook_create(NULL, &book));
    check(filldown_workbook_set_formula(book, "B1", "=100/A1"));

    const char *input = "A1", *output = "B1";
    filldown_sweep* sweep;
    filldown_table* results;
    filldown_column* shares;
    check(filldown_sweep_create(book, &input, 1, &output, 1, &sweep));
    check(filldown_sweep_evaluate(sweep, scenarios, &results));
    check(filldown_table_column(results, 0, &shares));
    for (size_t row = 0; row < filldown_column_size(shares); ++row) {
        filldown_value share;
        check(filldown_column_get(shares, row, &share));
        puts(share.text);
    }

    filldown_column_free(shares);
    filldown_table_free(results);
    filldown_sweep_free(sweep);
    filldown_workbook_free(book);
}

int main(void) {
    const double numbers[] = {12.5, 0, 40};
    filldown_column* prices;
    filldown_table* table;
    check(filldown_column_from_numbers(numbers, 3, &prices));
    check(filldown_table_create(&table));
    check(filldown_table_add(table, "price", prices));

    print_totals(table); /* 15, 0, 48 */
    print_sweep(table);  /* 8, #DIV/0!, 2.5 */

    filldown_table_free(table);
    filldown_column_free(prices);
    return 0;
}
