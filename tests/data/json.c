#include "fixture.h"

Test(json, values) {
    static const Example EXAMPLES[] = {
        {"\uFEFF{\"N\": 2, \"n\": 0.5, \"y\": [1, -2.5e0], \"z\": [1]}", "N y", "N=2 y=[1, -2.5]"},
        {"{\"m\": [[1], [ 2 ,\r\n3 ], [], [ ]]}", "m", "m=[[1], [2, 3], [], []]"},
        {"{\"y\": [1, null, true], \"r\": {\"a\": \"[1] \\\" NaN\"}}", "y r",
         "y=[1, missing, true] r={a: \"[1] \\\" NaN\"}"},
        {"{\"a\": \"-Inf\", \"y\": [\"NaN\", \"+inf\", \"Infinity\", 1]}", "a y",
         "a=-inf y=[nan, inf, inf, 1]"},
        {"{\"y\": [NaN, -Infinity, Inf]}", "y", "y=[nan, -inf, inf]"},
        {"{\"g\": [\"Inf\", \"Sup\"], \"h\": \"Nancy\"}", "g h", "g=[\"Inf\", \"Sup\"] h=\"Nancy\""},
        {"[{\"x\": 1, \"g\": \"a\"}, {\"g\": \"b\", \"x\": 2}, {\"g\": \"c\"}]", NULL,
         "t={x: [1, 2, missing], g: [\"a\", \"b\", \"c\"]}"},
        {"[{\"x\": 1}, {\"x\": 2}]", "x", "x=[1, 2]"},
        {"[{\"a\": 1}, {\"b\": 2}]", NULL, "t=[{a: 1}, {b: 2}]"},
        {"{\"y\": [1, \"NA\"], \"z\": [\"NA\", \"Inf\"], \"g\": [\"NA\", \"FR\"], \"h\": [\"NA\"]}",
         "y z g h", "y=[1, missing] z=[missing, inf] g=[\"NA\", \"FR\"] h=[\"NA\"]"},
        {"{\"N\": 0, \"y\": [], \"X\": [[1, \"Inf\"], [2, 3]], \"a\": [[[1], [2.5]], [[3], [4]]]}", "N y X a",
         "N=0 y=[] X=[[1, inf], [2, 3]] a=[[[1], [2.5]], [[3], [4]]]"},
        {"[7]", NULL, "t=[7]"},
        {"7", NULL, "t=7"},
    };
    expect_examples("d.json", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(json, faults_have_a_line_and_a_column) {
    static const Example EXAMPLES[] = {
        {"{\"y\": [1,\n2,\n3],\n\"y\": 1}", "y", "!d.json:4:3: duplicate object key"},
        {"{\"y\": [NaN, NaN, oops]}", "y", "!d.json:1:21:"},
        {"{\"y\": [1,\n 2,]}", "y", "!d.json:2:4:"},
        {"{\"y\": [1 2]}", "y", "!d.json:1:10:"},
        {"{\"y\": [1, 02]}", "y", "!d.json:1:"},
        {"{\"y\": [1e999]}", "y", "!overflow"},
        {"{\"y\": [99999999999999999999]}", "y", "!too big"},
        {"{\"y\": [1, 2", "y", "!end of file"},
        {"{\"y\": \"caf\xE9\"}", "y", "!not UTF-8"},
        {"{\"y\": [[1], [2] [3]]}", "y", "!d.json:1:17:"},
        {"{\"y\": [[1], [2],]}", "y", "!d.json:1:17:"},
        {"{\"y\": \"\\u0000\"}", "y", "!cannot hold"},
        {"[1, 2]", "y", "!without names"},
    };
    expect_examples("d.json", EXAMPLES, COUNT_OF(EXAMPLES));
}

Test(json, nesting_is_limited) {
    const size_t depths[] = {VALUE_DEPTH_LIMIT, VALUE_DEPTH_LIMIT + 1, 100000};
    for (size_t index = 0; index < COUNT_OF(depths); index++) {
        size_t depth = depths[index];
        char *text = memset(NEW(char, 2 * depth + 1), '[', depth);
        memset(text + depth, ']', depth);
        Fixture fixture;
        fixture_open(&fixture);
        if (fixture_load(&fixture, "d.json", text, NULL))
            cr_expect(!index && fixture_find(&fixture, "t").array->depth == depth);
        else
            cr_expect(index && strstr(fixture.error.message, "nested more than"));
        fixture_close(&fixture);
        free(text);
    }
}
