#include "tests/support/test.h"

#define ROWS(a, b, c) a "\n" b "\n" c "\n" /* NOLINT(bugprone-macro-parentheses) */

/* The names of the columns of numbers, each with its values. */
static const char *numbers_in(const char *text) {
    static char found[512];
    gt_csv *table = NULL;
    size_t used = 0;
    OK(gt_csv_open(write_file("t.csv", text), &table, &why));
    for (int column = 0; column < gt_csv_columns(table); column++) {
        if (gt_csv_kind(table, column) != GT_COLUMN_NUMBERS) continue;
        used += (size_t)snprintf(found + used, sizeof found - used, "%s%s:", used ? " " : "",
                                 gt_csv_name(table, column));
        for (int64_t row = 0; row < gt_csv_rows(table); row++) {
            double value = NAN;
            const bool reads = gt_csv_number(table, row, column, &value, &why) == GT_OK;
            used +=
                (size_t)snprintf(found + used, sizeof found - used, reads ? " %g" : " ?", value);
        }
    }
    found[used] = '\0';
    gt_csv_close(table);
    return found;
}

TEST(layout_does_not_matter) {
    static const char *const files[] = {
        "a,b\n1.5,-2\n0.25,3e-1\n4,0.5",
        "a;b\n1,5;-2\n0,25;3e-1\n4;0,5\n",
        "a\tb\n1,5\t-2\n0,25\t0,3\n4\t,5\n",
        "\xEF\xBB\xBF\"a\",\"b\"\r\n\"1,5\",\"-2\"\r\n\"0,25\",\"0,3\"\r\n4,\"0,5\"\r\n",
        "  a , b  \n\n 1.5 ,\t-2 \n,\n  .25, 0.3\n\n4., +0.5\n\n\n",
        "Returns, daily; 2024\n\na,b\n1.5,-2\n0.25,0.3\n4,0.5\nSource: a bank\n",
        "sep=;\nReport 7;;\na;b;\n1,5%;\u22122;\n0,25%;0,3;\n4%;0,5;\n",
        ",d,a,e,b\n0,24-1-2,1.5,\"Tue, wet\",-2\n1,24-1-3,0.25,Wed,0.3\n2,24-1-4,4,Thu,0.5\n",
        "when,a,b,n\n991230,1.5,-2,9\n991231,0.25,0.3,8\n100103,4,0.5,7\n",
        "\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",0.25,0.3\n\"3\",4,0.5\n",
        "a,b\r1.5,-2\r0.25,0.3\r4,0.5\r",
    };
    for (size_t i = 0; i < COUNT(files); i++)
        REQUIRE(strcmp(numbers_in(files[i]), "a: 1.5 0.25 4 b: -2 0.3 0.5") == 0, "%s\nreads as %s",
                files[i], numbers_in(files[i]));
}

TEST(headers_may_be_absent_or_look_like_numbers) {
    assert_string_equal(numbers_in(ROWS("1.5,2", "0.5,1.5", "3,2.5")),
                        "c1: 1.5 0.5 3 c2: 2 1.5 2.5");
    assert_string_equal(numbers_in("A title\n" ROWS("1.5,2", "0.5,1.5", "3,2.5")),
                        "c1: 1.5 0.5 3 c2: 2 1.5 2.5");
    assert_string_equal(
        numbers_in("Date,7203\n" ROWS("2024-01-02,1.5", "2024-01-03,0.5", "2024-01-04,3")),
        "7203: 1.5 0.5 3");
    assert_string_equal(numbers_in(",0,1\n" ROWS("0,1.5,2", "1,0.5,1.5", "2,3,2.5")),
                        "0: 1.5 0.5 3 1: 2 1.5 2.5");
    assert_string_equal(numbers_in("index\n" ROWS("101", "99", "104")), "index: 101 99 104");
}

TEST(a_comma_is_a_delimiter_a_decimal_mark_or_a_group) {
    assert_string_equal(numbers_in("r\n" ROWS("0,12", "-1,5", "2")), "r: 0.12 -1.5 2");
    assert_string_equal(numbers_in("a,b\n" ROWS("3,12", "1,5", "2,7")), "a: 3 1 2 b: 12 5 7");
    assert_string_equal(numbers_in("p\n" ROWS("\"1,234.5\"", "987.25", "\"1,002\"")),
                        "p: 1234.5 987.25 1002");
    assert_string_equal(numbers_in("p;q\n" ROWS("1.234,5;1,125", "987,25;2,250", "1.002;1,500")),
                        "p: 1234.5 987.25 1002 q: 1.125 2.25 1.5");
}

TEST(a_bad_cell_is_named_by_row_and_column) {
    assert_string_equal(numbers_in("Title\na,b\n1.5,2.5\n\n0.5,\n3,1\n2,4\n"),
                        "a: 1.5 0.5 3 2 b: 2.5 ? 1 4");
    HAS(why.message, "t.csv: row 5, column b: the value is missing");
    assert_string_equal(numbers_in("r\nNA\n" ROWS("1.5", "0.5", "3")), "r: ? 1.5 0.5 3");
    HAS(why.message, "row 2, column r");
    assert_string_equal(numbers_in("a,b\nx7,2.5\n" ROWS("1.5,1", "0.5,inf", "3,2") "1,1\n"),
                        "a: ? 1.5 0.5 3 1 b: 2.5 1 ? 2 1");
    HAS(why.message, "row 4, column b: 'inf' is not a finite number");
    assert_string_equal(numbers_in("a,b\n" ROWS("1.5,1.5", "0.5,3", "3,2") "1\n"),
                        "a: 1.5 0.5 3 1 b: 1.5 3 2 ?");
}

TEST(bad_rows_at_the_top_are_kept_and_notes_are_not) {
    static const char *const files[][2] = {
        {"Date,a,b\n1.1.20,1.5\n2.1.20,0.5\n3.1.20,3,2.5\n4.1.20,1,1\n5.1.20,2,3\n6.1.20,1,2\n",
         "a: 1.5 0.5 3 1 2 1 b: ? ? 2.5 1 3 2"},
        {"Date,a\n1/1/20,#DIV/0!\n" ROWS("1/2/20,1.5", "1/3/20,0.5", "1/4/20,3"), "a: ? 1.5 0.5 3"},
        {"a,b\n1.5,2.5\nx,y\n" ROWS("1.5,1", "0.5,3", "3,2") "1,1\n",
         "a: 1.5 ? 1.5 0.5 3 1 b: 2.5 ? 1 3 2 1"},
        {"a\n1.5\n\"\"\n" ROWS("0.5", "3", "1"), "a: 1.5 ? 0.5 3 1"},
        {"Observations,3\n\nDate,a\n" ROWS("Jan 1,1.5", "Jan 2,0.5", "Jan 3,3") "\nTotal,5\n",
         "a: 1.5 0.5 3"},
        {"Price,Close,High\nTicker,X,X\nDate,,\n" ROWS("2020-01-01,1.5,2", "2020-01-02,0.5,1.5",
                                                       "2020-01-03,3,4") "2020-01-04,2,3\n",
         "Close: 1.5 0.5 3 2 High: 2 1.5 4 3"},
        {"7203,6758\n" ROWS("1.5,2", "0.5,1.5", "3,2.5"), "7203: 1.5 0.5 3 6758: 2 1.5 2.5"},
        {"Return, in %\n" ROWS("0,12", "-0,05", "2,5"), "Return, in %: 0.12 -0.05 2.5"},
        {"p;q\n" ROWS("1.034;$1 234,5", "987;($2,5)", "1.002;$7"),
         "p: 1034 987 1002 q: 1234.5 -2.5 7"},
    };
    for (size_t i = 0; i < COUNT(files); i++)
        REQUIRE(strcmp(numbers_in(files[i][0]), files[i][1]) == 0, "%s\nreads as %s", files[i][0],
                numbers_in(files[i][0]));
}

TEST(dates_that_run_backward_are_noticed) {
    static const char *const files[] = {
        "d,a\n" ROWS("2020-01-01,1.5", "2020-01-02,0.5", "2020-01-03,3"),
        "d,a\n" ROWS("2020-01-03,1.5", "2020-01-02,0.5", "2020-01-01,3"),
        "d,a\n" ROWS("30/12/2019,1.5", "31/12/2019,0.5", "01/01/2020,3"),
        "d,a\n" ROWS("01/01/2020,1.5", "31/12/2019,0.5", "30/12/2019,3")};
    for (size_t i = 0; i < COUNT(files); i++) {
        gt_csv *table = NULL;
        OK(gt_csv_open(write_file("t.csv", files[i]), &table, &why));
        assert_int_equal(gt_csv_is_newest_first(table), i % 2);
        gt_csv_close(table);
    }
}

TEST(a_file_with_no_table_is_refused) {
    static const char *const files[][2] = {
        {"", "is empty"},
        {"a,b\nx,y\n", "no column of numbers"},
        {"a,b\n1.5,2\n1.5,2,3\n2.5,1\n3,1\n", "t.csv:3: the row has 3 cells, and the others 2"},
        {"a,b\n1.5,2\n\"1.5,2\n", "ends inside a quoted cell"},
        {"\xFF\xFE"
         "a",
         "UTF-16"},
    };
    gt_csv *table = NULL;
    for (size_t i = 0; i < COUNT(files); i++)
        REFUSED(gt_csv_open(write_file("t.csv", files[i][0]), &table, &why), GT_INVALID,
                files[i][1]);
}

RUN_TESTS(CASE(layout_does_not_matter), CASE(headers_may_be_absent_or_look_like_numbers),
          CASE(a_comma_is_a_delimiter_a_decimal_mark_or_a_group),
          CASE(a_bad_cell_is_named_by_row_and_column),
          CASE(bad_rows_at_the_top_are_kept_and_notes_are_not),
          CASE(dates_that_run_backward_are_noticed), CASE(a_file_with_no_table_is_refused))
