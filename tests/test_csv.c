#include "tests/support/shell.h"
#include "variants/fit/csv/cells.h"
#include "variants/fit/csv/table.h"

#define ROWS(a, b, c) a "\n" b "\n" c "\n" /* NOLINT(bugprone-macro-parentheses) */

static char summary[sizeof((csv_table){0}).summary];

/* The names of the series, each with its values; or else the refusal. */
static const char *numbers_at(const char *path, csv_settings settings) {
    static char found[512];
    need_libcsv();
    csv_table table = {0};
    size_t used = 0;
    const gt_status status = csv_table_read(path, &settings, &table, &why);
    for (int64_t column = 0; status == GT_OK && column < table.columns; column++) {
        used += (size_t)snprintf(found + used, sizeof found - used, "%s%s:", used ? " " : "",
                                 table.names[column]);
        for (int64_t row = 0; row < table.rows; row++)
            used += (size_t)snprintf(found + used, sizeof found - used, " %g",
                                     table.values[column * table.rows + row]);
    }
    memcpy(summary, table.summary, sizeof summary);
    csv_table_clear(&table);
    assert_true(status == GT_OK || status == GT_INVALID);
    return status == GT_OK ? found : why.message;
}

static const char *numbers_with(const char *text, csv_settings settings) {
    return numbers_at(write_file("t.csv", text), settings);
}

static const char *numbers_in(const char *text) { return numbers_with(text, (csv_settings){0}); }

typedef struct example {
    const char *text, *expected;
    csv_settings settings;
} example;

static void check_examples(const example *examples, size_t count, bool are_refused) {
    for (const example *e = examples; e < examples + count; e++) {
        const char *found = numbers_with(e->text, e->settings);
        REQUIRE(are_refused ? found == why.message && strstr(found, e->expected)
                            : strcmp(found, e->expected) == 0,
                "%s\ngives %s\nand not %s", e->text, found, e->expected);
    }
}
#define ALL_READ(examples) check_examples((examples), COUNT(examples), false)
#define ALL_REFUSED(examples) check_examples((examples), COUNT(examples), true)

/* A file that is refused as it stands, and what it gives with the setting that the message names.
 */
typedef struct question {
    const char *text, *cause, *setting;
    csv_settings answer;
    const char *expected;
} question;

static void check_questions(const question *questions, size_t count) {
    for (const question *q = questions; q < questions + count; q++) {
        check_examples(&(example){q->text, q->cause, {0}}, 1, true);
        HAS(why.message, q->setting);
        check_examples(&(example){q->text, q->expected, q->answer}, 1, false);
    }
}
#define ALL_RESOLVED(questions) check_questions((questions), COUNT(questions))
#define HEADER(line) .is_header_set = true, .header = (line)
#define FOOTER(rows) .is_footer_set = true, .footer = (rows)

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
        "a|b\n1.5|-2\n0.25|0.3\n4|0.5\n",
        "   a    b\n 1.5   -2\n0.25  0.3\n   4  0.5\n",
        "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 0.25 0.3\n\"3\" 4 0.5\n",
        "a,b\n\"2024-01-02\",1.5,-2\n\"2024-01-03\",0.25,0.3\n\"2024-01-04\",4,0.5\n",
        ",Date,a,b\n1,2024-01-04,4,0.5\n2,2024-01-02,1.5,-2\n0,2024-01-03,0.25,0.3\n",
        "Date,a,b,CYP,\n2024-01-04,4,0.5,N/A,\n2024-01-03,0.25,0.3,N/A,\n2024-01-02,1.5,-2,N/A,\n",
        ",Date,a,b\n2001,2024-01-04,4,0.5\n2002,2024-01-03,0.25,0.3\n2003,2024-01-02,1.5,-2\n",
        "t,a,b\n45295,4,0.5\n45294,0.25,0.3\n45293,1.5,-2\n",
        ",a,b\n7,1.5,-2\n2,0.25,0.3\n5,4,0.5\n",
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
    assert_string_equal(numbers_in("r\n" ROWS("0,12", "-1,05", "2")), "r: 0.12 -1.05 2");
    assert_string_equal(numbers_in("a,b\n" ROWS("3,12", "1,5", "2,7")), "a: 3 1 2 b: 12 5 7");
    assert_string_equal(numbers_in("p\n" ROWS("\"1,234.5\"", "987.25", "\"1,002\"")),
                        "p: 1234.5 987.25 1002");
    assert_string_equal(numbers_in("p;q\n" ROWS("1.234,5;1,125", "987,25;2,250", "1.002;1,500")),
                        "p: 1234.5 987.25 1002 q: 1.125 2.25 1.5");
}

#define DATED(a, b, c) ROWS("2024-01-02," a, "2024-01-03," b, "2024-01-04," c)

TEST(a_bad_cell_is_named_by_row_and_column) {
    static const example examples[] = {
        {"Title\na,b\n1.5,2.5\n\n0.5,\n3,1\n2,4\n",
         "t.csv: row 5, column b: the value is missing",
         {0}},
        {"r\nNA\n" ROWS("1.5", "0.5", "3"), "row 2, column r: the value is missing", {0}},
        {"a\n1.5\n\"\"\n" ROWS("0.5", "3", "1"), "row 3, column a: the value is missing", {0}},
        {"a,b\n" ROWS("1.5,1", "0.5,4", "3,2") "NA,x\n",
         "row 5, column a: the value is missing",
         {0}},
        {"a,b\nx7,2.5\n" ROWS("1.5,1", "0.5,4", "3,2"), "row 2, column a: 'x7'", {0}},
        {"a,b\n" ROWS("1.5,1", "0.5,3", "3,inf"),
         "row 4, column b: 'inf' is not a finite number",
         {0}},
        {"a,b\n" ROWS("1.5,1.5", "0.5,3", "3,2") "1\n",
         "row 5, column b: the value is missing",
         {0}},
        {"a,b\n1.5,2.5\nx,y\n" ROWS("1.5,1", "0.5,3", "3,2") "1,1\n", "row 3, column a: 'x'", {0}},
        {"Date,a\n1/1/24,#DIV/0!\n" DATED("1.5", "0.5", "3"), "row 2, column a: '#DIV/0!'", {0}},
        {"Date,a,b\n2024-01-01,1.5\n" DATED("3,2.5", "1,1", "2,3"), "row 2, column b", {0}},
        {"a;b\n" ROWS("1,5;2", "0.5;1", "3;4"),
         "'0.5' is not a finite number with the decimal mark",
         {0}},
        {"r\n" ROWS("1.5%", "0.005", "3%"),
         "row 3, column r: only one of '1.5%' and '0.005' has a per",
         {0}},
        {"p\n" ROWS("1.5", "0", "3"), "row 3, column p: 0 is no price", {.has_prices = true}},
    };
    ALL_REFUSED(examples);
}

TEST(titles_notes_and_closed_days_are_left_out) {
    static const example examples[] = {
        {"Observations,3\n\nDate,a\n" DATED("1.5", "0.5", "3"), "a: 1.5 0.5 3", {0}},
        {"Date,a\n" DATED("1.5", "0.5", "3"), "a: 0.5 3", {.skip = 1}},
        {"Date,a\n2024-01-01,\n" DATED("1.5", "0.5", "3"), "a: 1.5 0.5 3", {0}},
        {"Return, in %\n" ROWS("0,12", "-0,05", "2,5"), "Return, in %: 0.12 -0.05 2.5", {0}},
        {"DATE,DEXUSEU\n" DATED("1.5", ".", "3") "2024-01-05,\nSource: FRED, in May 2024\n",
         "DEXUSEU: 1.5 3",
         {0}},
    };
    ALL_READ(examples);
    HAS(summary,
        "Left out 2 dates with no values, from line 3. Left out the notes from line 6 on.");
}

TEST(numbers_below_the_data_need_a_footer) {
    static const question questions[] = {
        {"Date,a\n" DATED("1", "5", "3") "\nTotal,9\n",
         "row 6 holds numbers",
         "footer=1",
         {FOOTER(1)},
         "a: 1 5 3"},
        {"Date,a\n" DATED("1", "5", "3") ",9\nMean,3\nSource: a bank\n",
         "row 5 holds numbers",
         "footer=3",
         {FOOTER(3)},
         "a: 1 5 3"},
        {"Date,a\n" DATED("1", "5", "3") "Total 2024,9\n",
         "row 5, column Date",
         "footer=",
         {FOOTER(1)},
         "a: 1 5 3"},
        {"Date,a\n" DATED("1", "5", "3") "today,7\n",
         "row 5 holds numbers",
         "footer=",
         {FOOTER(0), .dates = NO_DATES},
         "a: 1 5 3 7"},
        {",a\n" ROWS("0,1.5", "1,5.5", "2,3.5") ",7\n",
         "row 5 holds numbers",
         "footer=1",
         {FOOTER(1)},
         "a: 1.5 5.5 3.5"},
        {"a\n" ROWS("1.5", "5.5", "3.5") "about 2.5\n",
         "row 5 holds numbers",
         "footer=1",
         {FOOTER(1)},
         "a: 1.5 5.5 3.5"},
    };
    ALL_RESOLVED(questions);
}

TEST(a_row_of_names_or_values_needs_a_header) {
    static const question questions[] = {
        {"7203,6758\n" ROWS("1.5,2", "0.5,1.5", "3,2.5"),
         "row 1 may hold names or values",
         "header=1",
         {HEADER(1)},
         "7203: 1.5 0.5 3 6758: 2 1.5 2.5"},
        {"7203;6758\n" ROWS("1;2", "5;1", "3;4"),
         "row 1 may hold",
         "header=1",
         {HEADER(1)},
         "7203: 1 5 3 6758: 2 1 4"},
        {"0\n" ROWS("1.5", "-2", "0.5"),
         "row 1 may hold",
         "header=0",
         {HEADER(0)},
         "c1: 0 1.5 -2 0.5"},
        {"NA,b\n" ROWS("1.5,2", "0.5,1", "3,4"),
         "row 1 may hold",
         "header=1",
         {HEADER(1)},
         "NA: 1.5 0.5 3 b: 2 1 4"},
        {"Date,a\nyesterday,7\n" DATED("1", "5", "3"),
         "row 2 may hold",
         "header=LINE",
         {HEADER(1), .skip = 1},
         "a: 1 5 3"},
        {"Day,7203\n" ROWS("Mon,1.5", "Tue,0.5", "Wed,3"),
         "row 1 may hold",
         "header=1",
         {HEADER(1)},
         "7203: 1.5 0.5 3"},
        {"a\nabout 0.5\n" ROWS("1", "5", "3"),
         "row 2 may hold",
         "header=LINE",
         {HEADER(1), .skip = 1},
         "a: 1 5 3"},
        {"a\n\uFF17\n" ROWS("1", "5", "3"),
         "row 2 may hold",
         "header=LINE",
         {HEADER(1), .skip = 1},
         "a: 1 5 3"},
        {"a\n0.5x\n" ROWS("1", "5", "3"),
         "row 2 may hold",
         "header=LINE",
         {HEADER(1), .skip = 1},
         "a: 1 5 3"},
        {",0.5\n" DATED("1", "5", "3"), "row 1 may hold", "header=1", {HEADER(1)}, "0.5: 1 5 3"},
        {"Rows,3\na,b\n" ROWS("1.5,2", "0.5,1", "3,4"),
         "row 1 may hold",
         "header=LINE",
         {HEADER(2)},
         "a: 1.5 0.5 3 b: 2 1 4"},
        {"x a b\n" ROWS("1.5 2", "0.5 1", "3 4"),
         "row 2 has 2 cells, and row 1 has 3",
         "header=0",
         {HEADER(0)},
         "c1: 1.5 0.5 3 c2: 2 1 4"},
        {"a\tb\n" ROWS("x\t1\t2", "y\t5\t1", "z\t3\t4"),
         "row 2 has 3 cells, and row 1 has 2",
         "header=0",
         {HEADER(0)},
         "c2: 1 5 3 c3: 2 1 4"},
    };
    ALL_RESOLVED(questions);
}

TEST(names_tell_the_columns_apart) {
    static const example examples[] = {
        {"Price,Close,High\nTicker,X,X\nDate,,\n" DATED("1,2", "5,1", "3,4"),
         "Close: 1 5 3 High: 2 1 4",
         {0}},
        {"Price,Close,High,High\nTicker,7203.T,7203.T,X\nDate,,,\n" DATED("1,2,7", "5,1,6",
                                                                          "3,4,8"),
         "Close:7203.T: 1 5 3",
         {.columns = "Close"}},
        {",X,,Y\nDate,Open,Close,Open\n" DATED("1,2,7", "5,1,6", "3,4,8"),
         "X:Open: 1 5 3 Y:Open: 7 6 8",
         {.columns = "open"}},
        {"# a b\n" ROWS("1.5 2", "0.5 1", "3 4"), "a: 1.5 0.5 3 b: 2 1 4", {0}},
        {"# a b\n" ROWS("1 1.5 2", "2 0.5 1", "3 3 4"), "b: 2 1 4", {.columns = "b"}},
        {"Date,NA,b\n" DATED("1,2", "5,1", "3,4"), "NA: 1 5 3 b: 2 1 4", {0}},
        {"Date,a,a\n" DATED("1,2", "5,1", "3,4"), "a: 1 5 3 a:c3: 2 1 4", {0}},
        {"Prices\n\n,7203,6758\n" DATED("1,2", "5,1", "3,4"), "7203: 1 5 3 6758: 2 1 4", {0}},
        {",7203,X\n" ROWS("0,1,2", "1,5,1", "2,3,4"), "7203: 1 5 3 X: 2 1 4", {0}},
        {"c1;c2\n" ROWS("1;2", "5;1", "3;4"), "c1: 1 5 3 c2: 2 1 4", {0}},
    };
    ALL_READ(examples);
}

#define PAIRS ROWS("41,17", "44,12", "42,15")

TEST(numbers_that_read_two_ways_need_a_setting) {
    static const question questions[] = {
        {PAIRS,
         "row 1: '41,17' may be one number or two",
         "delimiter=comma header=0",
         {.delimiter = ',', HEADER(0)},
         "c1: 41 44 42 c2: 17 12 15"},
        {"r\n" PAIRS,
         "row 2: '41,17'",
         "delimiter=none",
         {.delimiter = NO_DELIMITER},
         "r: 41.17 44.12 42.15"},
        {"72,67\n" PAIRS, "row 1: '72,67'", "header=1", {HEADER(1)}, "72: 41 44 42 67: 17 12 15"},
        {"600519,000001\n" PAIRS,
         "row 1: '600519,000001'",
         "header=1",
         {HEADER(1)},
         "600519: 41 44 42 000001: 17 12 15"},
        {"r\n" ROWS("\"1,034\"", "987", "\"1,002\""),
         "row 2, column r: '1,034'",
         "decimal=point",
         {.decimal_mark = '.'},
         "r: 1034 987 1002"},
        {"r;s\n" ROWS("1.034;2", "-2.500;1", "1.002;3"),
         "row 2, column r: '1.034'",
         "decimal=comma",
         {.decimal_mark = ','},
         "r: 1034 -2500 1002 s: 2 1 3"},
    };
    static const example refused[] = {
        {"Date,a\n" DATED("1,034", "1,020", "1,047"), "row 2 has 3 cells, and row 1 has 2", {0}},
        {"p\n" ROWS("1.034", "987", "1.002"),
         "decimal=point or decimal=comma",
         {.has_prices = true}},
    };
    static const example read[] = {
        {"r\n" ROWS("4.184E+03", "1.784E+03", "2.500E+03"), "r: 4184 1784 2500", {0}},
        {ROWS("41,17", "44,02", "42,15"), "c1: 41.17 44.02 42.15", {0}},
        {"p\n" ROWS("1.034", "1.001", "1.002"), "p: 1.034 1.001 1.002", {.has_prices = true}},
        {"p;q\n" ROWS("1.034;$1 234,5", "987;($2,5)", "1.002;7 \u20AC"),
         "p: 1034 987 1002 q: 1234.5 -2.5 7",
         {0}},
    };
    ALL_RESOLVED(questions);
    ALL_REFUSED(refused);
    ALL_READ(read);
}

/* Each set of dates is oldest first, and is saved that way and the other. */
TEST(dated_rows_come_oldest_first) {
    static const char *const dates[][4] = {
        {"Date", "2023-12-31", "2024-01-02", "2024-02-01"},
        {"Date", "31/12/2023", "02/01/2024", "01/02/2024"},
        {"Date", "12/31/2023", "1/2/2024", "2/1/2024"},
        {"Date", "01/02/2024", "02/02/2024", "01/03/2024"},
        {"Datum", "30.12.99", "03.01.00", "01.02.00"},
        {"Date", "12/31/68", "1/13/69", "1/14/05"},
        {"Date", "31-Dec-99", "03-Jan-00", "01-Feb-00"},
        {"", "Dec 31, 2023", "2 January 2024", "Thu, 1 Feb 2024"},
        {"", "20231231", "20240102", "20240201"},
        {"date", "991231", "000103", "000201"},
        {"Date", "31122023", "02012024", "01022024"},
        {"Date", "45291", "45293", "45323"},
        {"timestamp", "1703980800", "1704153600", "1706745600"},
        {"Month", "2023-12", "2024-01", "2024-02"},
        {"", "202312", "202401", "202402"},
        {"", "Dec-23", "Jan-24", "Feb-24"},
        {"", "2023Q4", "Q1 2024", "2024-Q2"},
        {"Year", "1999", "2000", "2001"},
        {"Time", "1/2/2024 12:30 AM", "1/2/2024 9:30 AM", "1/2/2024 1:30 PM"},
        {"", "2023-11-05 01:30:00-04:00", "2023-11-05 01:00:00-05:00", "2023-11-05T06:00:00.5Z"},
        {"Time", "9:30", "10:00", "10:00:01"},
        {"<DATE>;<TIME>", "20240102;93000", "20240102;153000", "20240103;93000"},
        {"Date;Hour", "2024.01.02;9:30", "2024.01.02;15:30", "2024.01.03;9:30"},
        {"Date", "12.2023", "01.2024", "02.2024"},
        {"Month;Year", "12;2023", "1;2024", "2;2024"},
    };
    static const char *const values[] = {"", "1.5", "0.5", "3"};
    for (size_t i = 0; i < 2 * COUNT(dates); i++) {
        const char *const *d = dates[i / 2];
        const int top = i % 2 ? 3 : 1;
        char text[256];
        snprintf(text, sizeof text, "%s;a\n%s;%s\n%s;0.5\n%s;%s\n", d[0], d[top], values[top], d[2],
                 d[4 - top], values[4 - top]);
        ALL_READ(((example[]){{text, "a: 1.5 0.5 3", {0}}}));
        assert_int_equal(strstr(summary, "reversed") != NULL, i % 2);
    }
}

#define UNSORTED "Date,a\n" ROWS("03/02/2024,1", "01/03/2024,5", "02/01/2024,3") "04/04/2024,2\n"

TEST(dates_that_give_no_one_order_need_a_setting) {
    static const question questions[] = {
        {UNSORTED, "no one sure order", "dmy", {.dates = DAY_FIRST}, "a: 3 1 5 2"},
        {UNSORTED, "row 4, column Date", "mdy", {.dates = MONTH_FIRST}, "a: 5 3 1 2"},
        {UNSORTED, "no one sure order", "dates=none", {.dates = NO_DATES}, "a: 1 5 3 2"},
        {"Date,a\n" ROWS("01/03/2024,1", "02/02/2024,5", "03/01/2024,3"),
         "no one sure order",
         "dmy",
         {.dates = DAY_FIRST},
         "a: 3 5 1"},
        {"Date,a\n" ROWS("45293,1", "45291,5", "45323,3"),
         "row 4, column Date",
         "number",
         {.dates = AS_NUMBERS},
         "a: 5 1 3"},
        {"Date,a\n" ROWS("12/30/49,1", "1/13/50,5", "1/14/50,3"),
         "row 4, column Date",
         "dates=none",
         {.dates = NO_DATES},
         "a: 1 5 3"},
        {"Date,a\n" ROWS("Jan 30,1", "Jan 31,5", "Feb 1,3"),
         "row 4, column Date",
         "dates=none",
         {.dates = NO_DATES},
         "a: 1 5 3"},
        {"Time,a\n" ROWS("23:00,1", "23:30,5", "00:00,3"),
         "row 4, column Time",
         "dates=none",
         {.dates = NO_DATES},
         "a: 1 5 3"},
        {"Date,a\n" ROWS("01/02/24,1", "02/01/24,5", "03/02/24,3") "04/01/24,2\n31/01/24,7\n",
         "no one sure order",
         "dmy",
         {.dates = DAY_FIRST},
         "a: 5 2 7 1 3"},
        {"Date,a\n" ROWS("2023-11-05 01:10 EDT,1", "2023-11-05 01:50 EDT,5",
                         "2023-11-05 01:30 EST,3"),
         "no one sure order",
         "dates=none",
         {.dates = NO_DATES},
         "a: 1 5 3"},
        {"Date,a,Date,b\n" DATED("1,2024-01-04,4", "5,2024-01-03,1", "3,2024-01-02,2"),
         "a and b have dates of their own",
         "columns=",
         {.columns = "b"},
         "b: 2 1 4"},
        {"Tag;a\n" ROWS("1. Okt 2024;1", "2. Okt 2024;5", "3. Okt 2024;3"),
         "row 2, column Tag: '1. Okt 2024' is not a date",
         "dates=none",
         {.dates = NO_DATES},
         "a: 1 5 3"},
        {"Year,Month,Day,a\n" ROWS("2023,12,31,1", "2024,1,2,5", "2024,1,3,3"),
         "rows 3 and 4 have the same date",
         "dates=none",
         {.dates = NO_DATES},
         "a: 1 5 3"},
    };
    static const example refused[] = {
        {"Date,a\n" DATED("1", "5", "3") "2024-01-03,2\n", "rows 3 and 5 have the same date", {0}},
        {"Date,a,Note\n" DATED("1,\"open", "5,", "3,shut\"") "2024-01-05,2,\n",
         "row 2, column Note: a quote opens",
         {0}},
        {"Date,a\n" DATED("1", "5", "3") "2024-02-30,2\n", "row 5, column Date: '2024-02-30'", {0}},
        {"Date,a\n" DATED("1", "5", "3") ",9\n2024-01-05,2\n", "row 5, column Date: ''", {0}},
        {"Date,a\n" ROWS("20240102,1", "20241303,5", "20240104,3"),
         "row 3, column Date",
         {.dates = YEAR_FIRST}},
        {"Date,a\n" ROWS("13/01/2024,1", "01/14/2024,5", "15/01/2024,3"),
         "row 3, column Date",
         {0}},
    };
    ALL_RESOLVED(questions);
    ALL_REFUSED(refused);
    assert_string_equal(numbers_in("Date,a\n" DATED("1", "5", "3") "2024-01-01,2\n"), "a: 2 1 5 3");
    HAS(summary, "sorted by column Date");
}

TEST(numbers_in_order_are_dates_unless_they_are_asked_for) {
    const char *falling = "y,x\n" ROWS("1.5,1500", "0.5,1400", "3,1300");
    assert_string_equal(numbers_in(falling), "y: 3 0.5 1.5");
    assert_string_equal(numbers_with(falling, (csv_settings){.columns = "y,x"}),
                        "y: 1.5 0.5 3 x: 1500 1400 1300");
    HOST(0,
         "echo Jahr,Monat,a >years.csv; for year in 2024 2023; do for month in $(seq 12 -1 1); do "
         "echo $year,$month,$((month * 7 %% 5)).5; done; done >>years.csv");
    HAS(numbers_at("years.csv", (csv_settings){0}), "have the same date");
}

TEST(totals_with_no_label_are_known_by_their_sums) {
    static const question questions[] = {{"p\n" ROWS("1", "5", "3") ROWS("2", "6", "1")
                                              ROWS("4", "2", "5") "29\n",
                                          "row 11 holds the sums",
                                          "footer=1",
                                          {.footer = 1, .is_footer_set = true},
                                          "p: 1 5 3 2 6 1 4 2 5"}};
    ALL_RESOLVED(questions);
}

#define TWO_FIRMS "Date,Firm,p\n" DATED("Y,2", "Y,1", "Y,4") DATED("X,1", "X,5", "X,3")

TEST(a_long_table_is_fitted_a_ticker_at_a_time) {
    static const question questions[] = {
        {TWO_FIRMS, "long table", "where=COLUMN:VALUE", {.where = "Firm:X"}, "p: 1 5 3"},
        {"Date,Firm,p\n" DATED("72,1", "72,5", "72,3") DATED("67,2", "67,1", "67,4"),
         "rows 2 and 5 have the same date",
         "where=",
         {.where = "firm:67"},
         "p: 2 1 4"},
        {"Firm,p\n" ROWS("X,1", "Y,2", "X,5") ROWS("Y,1", "X,3", "Y,4"),
         "row 3 starts another ticker",
         "where=Firm:X",
         {.where = "Firm:X"},
         "p: 1 5 3"},
        {"Day,p\n" ROWS("Mon,1", "Tue,5", "Mon,3"),
         "long table",
         "dates=none",
         {.dates = NO_DATES},
         "p: 1 5 3"},
        {"Ticker,p\n" ROWS("X,1", "Y,2", "X,5") ROWS("Y,1", "X,3", "Y,4"),
         "row 3 starts another ticker",
         "where=Ticker:X",
         {.where = "Ticker:X"},
         "p: 1 5 3"},
    };
    static const example refused[] = {
        {TWO_FIRMS, "did you mean 'Firm'", {.where = "Frm:X"}},
        {TWO_FIRMS, "where takes COLUMN:VALUE", {.where = "X"}},
        {TWO_FIRMS, "no row of values is left by where=", {.where = "Firm:Z"}},
    };
    ALL_RESOLVED(questions);
    ALL_REFUSED(refused);
}

TEST(common_exports_need_no_settings) {
    static const char *const files[][2] = {
        /* Yahoo, with a closed day */
        {"Date,Adj Close,Volume\n" DATED("1.5,900", "null,null", "3.25,700"),
         "Adj Close: 1.5 3.25 Volume: 900 700"},
        /* yfinance */
        {"Price,Close,Close\nTicker,A,B\nDate,,\n" DATED("1.5,2", "0.5,1", "3,4"),
         "A: 1.5 0.5 3 B: 2 1 4"},
        /* Stooq */
        {"<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>\n" ROWS("X.US,D,20240102,000000,1.5",
                                                       "X.US,D,20240103,000000,0.5",
                                                       "X.US,D,20240104,000000,3"),
         "<CLOSE>: 1.5 0.5 3"},
        /* Investing.com */
        {"\xEF\xBB\xBF\"Date\",\"Price\",\"Vol.\",\"Change %\"\n" ROWS(
             "\"01/04/2024\",\"4,688.5\",\"1.2M\",\"-0.34%\"",
             "\"01/03/2024\",\"4,704.8\",\"0.9M\",\"0.80%\"",
             "\"01/02/2024\",\"4,642.8\",\"1.1M\",\"-0.57%\""),
         "Price: 4642.8 4704.8 4688.5 Change %: -0.57 0.8 -0.34"},
        /* The ECB's data portal */
        {"\"DATE\",\"TIME PERIOD\",\"US dollar/Euro\"\n" DATED(
             "02 Jan 2024,1.0956", "03 Jan 2024,1.0919", "04 Jan 2024,1.0953"),
         "US dollar/Euro: 1.0956 1.0919 1.0953"},
        /* Excel in German */
        {"Datum;Kurs\r\n" ROWS("30.01.24;1.034,5", "31.01.24;987", "01.02.24;1.002"),
         "Kurs: 1034.5 987 1002"},
    };
    for (size_t i = 0; i < COUNT(files); i++)
        assert_string_equal(numbers_in(files[i][0]), files[i][1]);
}

TEST(a_file_with_no_table_is_refused) {
    static const example examples[] = {
        {"", "is empty", {0}},
        {"a,b\nx,y\n", "no column of numbers", {0}},
        {"a,b\n1.5,2\n1.5,2,3\n2.5,1\n3,1\n", "t.csv: row 3 has 3 cells, and row 1 has 2", {0}},
        {"a,b\n1.5,2\n\"1.5,2\n", "ends inside a quoted cell", {0}},
    };
    ALL_REFUSED(examples);
    HAS(numbers_at("absent.csv", (csv_settings){0}), "absent.csv: cannot open it");
}

TEST(gzip_is_read_and_its_truncation_noticed) {
    HOST(0, "gzip <%s >t.gz; head -c 25 t.gz >cut.gz",
         write_file("t.csv", "a\n" ROWS("1.5", "0.5", "3")));
    assert_string_equal(numbers_at("t.gz", (csv_settings){0}), "a: 1.5 0.5 3");
    HAS(numbers_at("cut.gz", (csv_settings){0}), "truncated");
}

RUN_TESTS(CASE(numbers_in_order_are_dates_unless_they_are_asked_for), CASE(layout_does_not_matter),
          CASE(headers_may_be_absent_or_look_like_numbers),
          CASE(a_comma_is_a_delimiter_a_decimal_mark_or_a_group),
          CASE(a_bad_cell_is_named_by_row_and_column),
          CASE(titles_notes_and_closed_days_are_left_out),
          CASE(numbers_below_the_data_need_a_footer), CASE(a_row_of_names_or_values_needs_a_header),
          CASE(names_tell_the_columns_apart), CASE(numbers_that_read_two_ways_need_a_setting),
          CASE(dated_rows_come_oldest_first), CASE(dates_that_give_no_one_order_need_a_setting),
          CASE(totals_with_no_label_are_known_by_their_sums),
          CASE(a_long_table_is_fitted_a_ticker_at_a_time), CASE(common_exports_need_no_settings),
          CASE(a_file_with_no_table_is_refused), CASE(gzip_is_read_and_its_truncation_noticed))
