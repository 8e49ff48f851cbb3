#include "fixture.h"

Test(csv, every_way_of_saving_gives_the_same_table) {
    static const char *const FILES[] = {
        "x,g,y\n0.5,a,3\n4.25,b,7\n",
        "x,g,y\n0.5,a,3\n4.25,b,7",
        "\uFEFF\"x\",\"g\",\"y\"\r\n\"0.5\",\"a\",\"3\"\r\n4.25,b,7\r\n",
        "x,g,y\r0.5,a,3\r4.25,b,7\r",
        "x,g,y\r\r\n0.5,a,3\r\r\n4.25,b,7\r\r\n",
        "x\tg\ty\n0.5\ta\t3\n4.25\tb\t7\n",
        "x|g|y\n0.5|a|3\n4.25|b|7\n",
        "x;g;y\n0,5;a;3\n4,25;b;7\n",
        "x,g,y\n\"0,5\",a,3\n\"4,25\",b,7\n",
        "sep=;\r\nx;g;y\r\n0,5;a;3\r\n4,25;b;7\r\n",
        "Yields, by plot\n\nx,g,y\n0.5,a,3\n4.25,b,7\n",
        "Yields, by plot\nx;g;y\n0,5;a;3\n4,25;b;7\n",
        "Yields, by plot, in May\n\nx,g,y\n0.5,a,3\n4.25,b,7\n",
        "Yields,,\n,,\nx,g,y\n0.5,a,3\n4.25,b,7\n",
        "Year,2024,\nPlot,7,\nx,g,y\n0.5,a,3\n4.25,b,7\n",
        "Yields\nYear,2024\nx,g,y\n0.5,a,3\n4.25,b,7\n",
        "\"New\" yields\n# made by a, b, c, d\nx,g,y\n0.5,a,3\n4.25,b,7\n",
        "\n\nx,g,y\n\n0.5,a,3\n,,\n \n4.25,b,7\n,,\n\n",
        "\"\",\"x\",\"g\",\"y\"\n\"1\",0.5,\"a\",3\n\"2\",4.25,\"b\",7\n",
        "\"x\",\"g\",\"y\"\n\"1\",0.5,\"a\",3\n\"2\",4.25,\"b\",7\n",
        " x , \"g\" ,y\u00A0\n 0.5 ,\" a\",+3\n425e-2,b\t, 7\n",
        "x,g,y\n\u30000.5\u2009,a,3\n4.25,b,7\n",
        "# x,g,y\n0.5,a,3\n4.25,b,7\n",
        "# chain = 1\nx,g,y\n# step, size\n0.5,a,3\n4.25,b,7\n#\n# done\n",
        "x,g,y\n0.5,a,3\n\uFEFFx,g,y\n4.25,b,7\n",
        "x,g,y,,\n0.5,a,3,,\n4.25,b,7\n",
        "x,g,y\n0.5,a,3,\n4.25,b,7,\n",
        ",,,,,,\n,x,g,y,,,\n,0.5,a,3,,,\n,4.25,b,7,,,\n",
        "Yields,,,,,,,\nx,g,y,,,,,\n0.5,a,3,,,,,\n4.25,b,7,,,,,\n",
    };
    for (size_t index = 0; index < COUNT_OF(FILES); index++) {
        const Example examples[] = {{FILES[index], "x g y", "x=[0.5, 4.25] g=[\"a\", \"b\"] y=[3, 7]"},
                                    {FILES[index], "y other", "y=[3, 7]"},
                                    {FILES[index], NULL, "t={x: [0.5, 4.25], g: [\"a\", \"b\"], y: [3, 7]}"}};
        expect_examples("d.csv", examples, COUNT_OF(examples));
    }
}

Test(csv, headers) {
    static const Example EXAMPLES[] = {
        {"X,Age\n1,2\n", "x age", "x=[1] age=[2]"},
        {"n,N\n1,2\n", "N n", "n=[1] N=[2]"},
        {"n,y\n1,2\n", "N n", "n=[1]"},
        {"age,AGE\n1,2\n", "age", "!columns 1 and 2, `age` and `AGE`, differ only in letter case"},
        {"a,a,y\n1,2,3\n", "y", "y=[3]"},
        {"a,y,a\n1,2,3\n", NULL, "!d.csv, row 1: columns 1 and 3, `a` and `a`, have the same name"},
        {"land,2019,2020\nFiji,1,2\n", NULL, "t={land: [\"Fiji\"], 2019: [1], 2020: [2]}"},
        {"Site,North\nx,y\n1,2\n", "x y", "x=[1] y=[2]"},
        {"smoker\nn\ny\nn\n", "y", ""},
        {"age,smoker\n40,y\n50,n\n", "y", ""},
        {",g\nr,a\n\ns,b\n", NULL, "t={g: [\"a\", \"b\"]}"},
        {"a,b\nb,c\na,b\n", "a", "a=[\"b\", \"a\"]"},
        {"x,y\n", "x", "x=[]"},
        {"1,2\n3,4\n", NULL, "!d.csv has no header"},
        {"1.5,2.5\n3.5,4.5\n", NULL, "!d.csv has no header"},
        {" \n", "x", "!d.csv is empty"},
    };
    expect_examples("d.csv", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(csv, column_types) {
    static const Example EXAMPLES[] = {
        {"x,y\n1,0\nNA,0\n,0\nN/A,0\nNaN,0\n", "x", "x=[1, missing, missing, missing, missing]"},
        {"x,y\nFR,0\nNA,0\n,0\n", "x", "x=[\"FR\", \"NA\", missing]"},
        {"x\n1\n.\n<NA>\n", "x", "x=[1, missing, missing]"},
        {"\"\",\"f\",\"g\"\n\"1\",\"a,\"\"\",NA\n\"2\",\"b,\",\"FR\"\n\"3\",\"c\",\"NA\"\n", "g",
         "g=[missing, \"FR\", \"NA\"]"},
        {"g,y\n\"Korea, South\",0\nNA,0\n", "g", "g=[\"Korea, South\", \"NA\"]"},
        {"g,y\n# 1,0\n#2,0\n", "g", "g=[\"# 1\", \"#2\"]"},
        {"x\nTRUE\nfalse\nNA\n", "x", "x=[true, false, missing]"},
        {"x\n1\n\n3\n\n\n", "x", "x=[1, missing, 3]"},
        {"x\r\n\r\n1\r\n\"\"\r\n", NULL, "t={x: [missing, 1, missing]}"},
        {"x\n1,5\n2,25\n", NULL, "t={x: [1.5, 2.25]}"},
        {"x\n007\n12\n", "x", "x=[\"007\", \"12\"]"},
        {"x\n12345678901234567890123\n", "x", "x=[\"12345678901234567890123\"]"},
        {"x\n9007199254740993\n", "x", "x=[9007199254740993]"},
        {"x\n2024-01-31\n", "x", "x=[\"2024-01-31\"]"},
        {"x\n1\n2\n3+\n3+\n", "x", "x=[\"1\", \"2\", \"3+\", \"3+\"]"},
        {"x\n\u22121.5\n-Inf\n.5\n", "x", "x=[-1.5, -inf, 0.5]"},
        {"x,y\n\"a,\"\"b\"\"\r\nc\",1\n5\" nail,2\n", "x", "x=[\"a,\\\"b\\\"\\nc\", \"5\\\" nail\"]"},
    };
    expect_examples("d.csv", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(csv, decimal_marks_are_never_guessed) {
    static const Example EXAMPLES[] = {
        {"x,y\n1.234,1\n", "x", "x=[1.234]"},
        {"x;y\n1,234;1\n2,5;1\n", "x", "x=[1.234, 2.5]"},
        {"x;y\n1,234;0,5\n", "x", "x=[1.234]"},
        {"x,y\n\"1,234\",1\n\"1,234.5\",1\n", "x", "x=[1234, 1234.5]"},
        {"x;y\n1.234;1\n1.234.567;1\n", "x", "x=[1234, 1234567]"},
        {"x;y\n1 234,5;1\n1'000;1\n", "x", "x=[1234.5, 1000]"},
        {"x,y\n2.5,1\n\"1,234\",1\n", "x", "!d.csv, row 3, column x: \"1,234\" is ambiguous"},
        {"x;y\n1,234;1\n", "x", "!ambiguous"},
        {"x;y\n1.234;1\n2,5;1\n", "x", "!ambiguous"},
        {"x;y\n1,5;1\n2.5;1\n3,5;1\n", "x", "!row 3, column x: \"2.5\" has another decimal mark"},
    };
    expect_examples("d.csv", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(csv, broken_files_are_refused_with_their_place) {
    static const Example EXAMPLES[] = {
        {"x,g,y\n1,a,2\n\n3,b\n", "x", "!d.csv, row 4, column y: the row has 2 cells, but the header has 3"},
        {"x,y\n1,2\n3,4,5\n", NULL, "!row 3, column 3: the row has 3 cells"},
        {"x,y\n1,2,3\n4,5,6\n", NULL, "!row 2, column 3"},
        {"x,g,y\n1,\"a,2\n3,b,4\n", "x", "!row 2, column g: a quote opens"},
        {"x,g,y\n1,\"a,2\n3,\"b\",4\n", NULL, "!row 2, column g: a quote opens"},
        {"x,\"g\n1,2\n", NULL, "!row 1, column 2: a quote opens"},
        {"g,x\n\"a\nb\",1\nc,1O\n", "x", "!row 3, column x: \"1O\" is not a number"},
        {"x\n1\n1e999\n", "x", "!\"1e999\" is not a number"},
        {"x\ntrue\nture\nfalse\n", "x", "!\"ture\" is not true or false"},
        {"x,g\n1,caf\xE9\n", "x", "!row 2, column 2: the text is not UTF-8"},
        {"g,x\na,1\nb,2\nTotal,3\n\n", "x", "!row 4: the last row looks like a total"},
        {"PK\3\4", "x", "!workbook"},
        {"\3757zXZ", "x", "!is compressed"},
        {"PAR1\x15\4", "x", "!Parquet"},
    };
    expect_examples("d.csv", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(csv, totals_and_notes_do_not_pass_for_data) {
    static const Example EXAMPLES[] = {
        {"g,x,y\na,1,0.5\nb,2,1\nc,4,2\n,7,3.5\n", "x y", "!row 5: the last row looks like a total"},
        {"g,x,y\na,1,0.5\nb,2,1\nc,4,2\n,7,3\n", "x y", "x=[1, 2, 4, 7] y=[0.5, 1, 2, 3]"},
        {",g,x\n1,a,1\n2,b,2\n3,c,4\n4,Total,7\n", "x", "!row 5: the last row looks like a total"},
        {"year,g,x\n9,a,1\n9,b,2\n9,c,4\n9,Total,7\n", NULL, "!row 5: the last row looks like a total"},
        {"x,g\n1,a\n2,b\n4,c\n5,total\n", "x", "x=[1, 2, 4, 5]"},
        {"g,x\na,1\nb,2\nc,4\nMean,2.33\n", "x", "!row 5: from here on, the rows look like a summary"},
        {"g,x\na,1\nb,2\ne,\nc,4\n\nTotal,7\nAverage,2.3\nSD,1.5\n", NULL, "!row 7: from here on"},
        {"g,x\na,1\nb,2\nc,4\nAverage,2.4\n", "x", "x=[1, 2, 4, 2.4]"},
        {"g,x\nAverage,1\nGood,2\nPoor,3\nAverage,2\n", "x", "x=[1, 2, 3, 2]"},
        {"g,x\na,1\nb,2\nc,3\nAverage,2\nd,9\n", "x", "x=[1, 2, 3, 2, 9]"},
        {"g,x\na,1\nb,2\nc,4\nd,7\n", "x", "x=[1, 2, 4, 7]"},
        {"g,x\na,1\nb,0\nc,0\n,1\n", "x", "x=[1, 0, 0, 1]"},
        {"g,x\na,1\n,\nFigures are rounded,\nDraft,\n", "x", "!row 4: this looks like a note"},
        {"g,x\na,1\nSource: survey,\n", NULL, "!row 3: this looks like a note"},
        {"g,x\na,1\nNew York,\n", "x", "x=[1, missing]"},
        {"g,x\na,1\n\nNew York,\nb,2\n", "x", "x=[1, missing, 2]"},
    };
    expect_examples("d.csv", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(csv, a_file_without_the_names_says_what_it_has) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(fixture_load(&fixture, "d.csv", ",Body Mass,y\n1,2,3\n", "mass"));
    cr_expect_str_eq(dataset_offered_names(fixture.dataset), "`Body Mass`, `y`");
    cr_assert(fixture_load(&fixture, "d.json", "{\"X\": 1}", "x"));
    cr_expect_str_eq(dataset_offered_names(fixture.dataset), "`X`");
    fixture_close(&fixture);
}

Test(csv, iso_dates_sort_in_order_of_time) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(
        fixture_load(&fixture, "d.csv", "d\n2023-12-31\n2024-02-09\n2024-02-09 08:00\n2024-10-01\n", "d"));
    Value dates = fixture_find(&fixture, "d");
    for (size_t index = 1; index < 4; index++)
        cr_expect_lt(value_compare(array_item(dates, index - 1), array_item(dates, index)), 0);
    fixture_close(&fixture);
}

Test(csv, a_slip_does_not_block_a_table_and_can_be_traced) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(fixture_load(&fixture, "d.csv", "Title\n\nx,g,y\n1,a,5\n\n2,b,6\n3x,c,NA\n", NULL));
    const Value *columns = fixture_find(&fixture, "t").record->fields;
    expect_cell(&fixture, array_item(columns[2], 2), "`t.y[2]` (d.csv, row 7, column y)");
    const Text *content = NULL;
    cr_expect(!dataset_first_non_number(fixture.dataset, array_item(columns[1], 0).cell, &content));
    uint32_t culprit = dataset_first_non_number(fixture.dataset, array_item(columns[0], 0).cell, &content);
    cr_expect(culprit == array_item(columns[0], 2).cell && content == fixture_name(&fixture, "3x"));
    fixture_close(&fixture);
}

Test(csv, a_table_and_its_rows_answer_to_one_heading_in_another_case) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(fixture_load(&fixture, "d.csv", "Dose,Age,AGE\n1,2,3\n", NULL));
    cr_assert(fixture_load(&fixture, "d.json", "{\"r\": {\"Dose\": 1}}", "r"));
    const Text *dose = fixture_name(&fixture, "dose");
    Value row = table_row(fixture_find(&fixture, "t"), 0);
    cr_expect(dataset_find_field(fixture.dataset, row, dose).integer == 1);
    cr_expect(dataset_find_field(fixture.dataset, row, fixture_name(&fixture, "AGE")).integer == 3);
    cr_expect(!dataset_find_field(fixture.dataset, row, fixture_name(&fixture, "age")).type);
    cr_expect(!dataset_find_field(fixture.dataset, fixture_find(&fixture, "r"), dose).type);
    value_release(row);
    fixture_close(&fixture);
}

Test(csv, encodings_and_pipes) {
    static const char WIDE[] = "\xFF\xFEg\0\n\0\xE9\0";
    Fixture fixture;
    fixture_open(&fixture);
    cr_expect(!fixture_load_bytes(&fixture, "d.csv", WIDE, sizeof WIDE - 1, "g"));
    cr_expect(strstr(fixture.error.hint, "--encoding"));
    dataset_set_encoding(fixture.dataset, "no-such");
    cr_expect(!fixture_load(&fixture, "d.csv", "g\na\n", "g") && fixture.error.kind == ERROR_USAGE);
    dataset_set_encoding(fixture.dataset, "utf-16");
    cr_assert(fixture_load_bytes(&fixture, "d.csv", WIDE, sizeof WIDE - 1, "g"));
    dataset_set_encoding(fixture.dataset, "latin1");
    cr_assert(fixture_load(&fixture, "e.csv", "\uFEFFh\n\u00E9\n", "h"));
    dataset_set_encoding(fixture.dataset, NULL);
    cr_assert(fixture_load(&fixture, "-", "X\n4\n", "x") && fixture_load(&fixture, "-", "{\"n\": 2}", "n"));
    cr_expect_str_eq(fixture_show(&fixture), "g=[\"\u00E9\"] h=[\"\u00E9\"] x=[4] n=2");
    expect_cell(&fixture, array_item(fixture_find(&fixture, "x"), 0),
                "`x[0]` (standard input, row 2, column X)");
    fixture_close(&fixture);
}

Test(csv, a_file_whose_text_is_released_on_the_way_keeps_every_row) {
    enum { ROWS = 100000 };
    Buffer text = {};
    buffer_append_string(&text, "x,note\n");
    for (int row = 0; row < ROWS; row++)
        buffer_format(&text, "%d,%0150d\n", row, 0);
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(fixture_load(&fixture, "d.csv", text.bytes, "x"));
    Value column = fixture_find(&fixture, "x");
    size_t right = 0;
    for (size_t row = 0; row < array_length(column); row++)
        right += value_identical(array_item(column, row), value_integer((int64_t)row));
    cr_expect(right == ROWS);
    fixture_close(&fixture);
    buffer_free(&text);
}
