/* Sessions through a pipe. */
#include "../cli/expect.h"

#include <math.h>

static const char NESTED[] = "let scale = 2\n"
                             "fn arm(centre) {\n"
                             "  sample theta ~ Normal(centre, scale)\n"
                             "  pure theta\n"
                             "}\n"
                             "sample mean ~ Normal(0, 1)\n"
                             "plate j in 0..3 {\n"
                             "  let a[j] = arm(mean + j)\n"
                             "  observe j ~ Normal(a[j], 1) as y\n"
                             "}\n"
                             "pure {total: sum(a)}\n";

static ShellResult converse(Shell *shell, const char *words, const char *script) {
    shell_write(shell, "nested.prob", NESTED);
    shell_write(shell, "script", script);
    return shell_run(shell, "prob repl %s --seed 1 <script", words);
}

/* Each text must come after the one before, on standard output, and no entry may fail. */
static void expect_in_order(const char *words, const char *script, const char *const *texts) {
    Shell shell = shell_open();
    ShellResult result = converse(&shell, words, script);
    cr_expect_eq(result.status, 0, "%s", result.err);
    for (const char *rest = result.out; *texts; rest += strlen(*texts++)) {
        rest = strstr(rest, *texts);
        cr_assert(rest, "`%s` is missing or out of order in:\n%s", *texts, result.out);
    }
    shell_close(&shell);
}
#define EXPECT_SESSION(words, script, ...) expect_in_order(words, script, (const char *[]){__VA_ARGS__, NULL})

/* Drops the rows that hold Monte Carlo figures, which any change to a sampler moves. */
static void append_stable(Buffer *text, const char *line) {
    if (strstr(line, " ± ") || strstr(line, "▁") || strstr(line, "▂") || strstr(line, "█") ||
        strstr(line, "MCSE"))
        return;
    buffer_format(text, "%s\n", line);
}

Test(transcripts, the_manual_shows_what_the_prompt_prints) {
    Buffer page = {};
    Buffer script = {};
    Buffer shown = {};
    Buffer printed = {};
    cr_assert(buffer_read_file(&page, "docs/repl.md", SIZE_MAX, &(Error){}));
    bool inside = false;
    char *rest = page.bytes;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        if (!strncmp(line, "```", 3))
            inside = !strcmp(line, "```repl");
        else if (inside && !strncmp(line, "prob> ", strlen("prob> ")))
            buffer_format(&script, "%s\n", line + strlen("prob> "));
        else if (inside)
            append_stable(&shown, line);
    }
    cr_assert_gt(script.length, 0);
    Shell shell = shell_open();
    ShellResult result = converse(&shell, "", script.bytes);
    cr_expect_str_empty(result.err);
    rest = arena_string(&shell.arena, result.out);
    for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n"))
        append_stable(&printed, line);
    cr_expect_str_eq(buffer_string(&printed), buffer_string(&shown));
    shell_succeed(&shell, "prob run mine.prob --no-store");
    Buffer *buffers[] = {&page, &script, &shown, &printed};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    shell_close(&shell);
}

Test(transcripts, the_posterior_follows_each_observation) {
    /* Beta(3, 1) and then Beta(3, 2), with means of 0.75 and 0.6. */
    Shell shell = shell_open();
    ShellResult result = converse(
        &shell, "",
        "sample p ~ Beta(2, 1)\nobserve 1 ~ Bernoulli(p)\n:infer\nobserve 0 ~ Bernoulli(p)\n:infer\n");
    const char *row = strstr(result.out, "this fit\np");
    cr_assert(row, "%s", result.out);
    cr_expect_float_eq(strtod(row + strlen("this fit\np"), NULL), 0.75, 0.02);
    cr_expect_float_eq(strtod(strstr(strstr(row, "±"), "  "), NULL), 0.6, 0.02);
    shell_close(&shell);
}

Test(transcripts, entries_span_lines_and_functions_see_the_model) {
    EXPECT_SESSION(
        "", "let k = 2 +\n  3\nfn f(x) {\n  pure x * k\n}\nf(4)\nfn g() { sample z ~ Normal(0, 1) }\ng()\n",
        "20\n", "#1 sample g.z = ");
}

Test(transcripts, an_error_leaves_the_model_as_it_was) {
    Shell shell = shell_open();
    ShellResult result = converse(&shell, "",
                                  "let x = 1\nsample y ~ Normal(0, -x)\nx = 2\nnope\n:nope\n:load "
                                  "absent\n:step x\n:list\nlet z = [\n");
    cr_expect_eq(result.status, 1);
    cr_expect_str_eq(result.out, "   1  let x = 1\n");
    EXPECT_HAS(result.err, "must be a positive number");
    EXPECT_HAS(result.err, "unknown name `nope`");
    EXPECT_HAS(result.err, "there is no command `:nope`");
    shell_close(&shell);
}

Test(transcripts, expressions_see_the_paused_scope) {
    EXPECT_SESSION("nested.prob",
                   ":break a[1].theta\n:continue\n:where\ncentre - mean > 0.99\nmean([scale, 4])\ntheta == "
                   "value\n:step\n[j, len(a)]\n",
                   "#4 sample a[1].theta", "at key 1 of the plate over j", "in the call of arm, line 8",
                   "true\n3\ntrue\n", "[1, 2]\n");
}

Test(transcripts, next_passes_a_plate_and_breakpoints_stop) {
    EXPECT_SESSION("nested.prob", ":next\n:next\n:back 9\n:break 9\n:c\n:delete\n:break if j == 2\n:c\n",
                   "#1 sample mean", "passed over 5 sites", "#7 observe y[2]", "At the start",
                   "#3 observe y[0]", "#6 sample a[2].theta");
}

Test(transcripts, continue_stops_where_the_density_is_lost) {
    EXPECT_SESSION("",
                   "sample top ~ Uniform(0, 1)\nobserve [0, 2, 0] ~ Uniform(0, top) as y\nfactor log(top - "
                   "2)\n:goto 0\n:c\n:break nan\n:c\n",
                   "first site whose log density is not finite", "#3 observe y[1] = 2",
                   "Stopped at breakpoint 1", "log weight NaN");
}

Test(transcripts, set_keeps_the_other_choices_and_undo_takes_it_back) {
    EXPECT_SESSION("",
                   "sample on ~ Bernoulli(0.5)\n:set on = false\nif on { sample x ~ Normal(0, 1) }\n"
                   "sample c ~ Categorical([0.5, 0.5], labels: [\"a\", \"b\"])\n:set c = \"b\"\n:set on = "
                   "true\nlet d = c == \"b\"\nd\n:undo\n:undo\non\n",
                   "false → true", "(new) →", "true\n", "change to the choices.\nfalse\n");
}

Test(transcripts, going_back_gives_the_same_sites) {
    Shell shell = shell_open();
    shell_write(&shell, "walk.prob", "var x = 0\nfor t in 0..2000 {\n sample s ~ Normal(x, 1)\n x = s\n}\n");
    cr_expect_str_eq(strstr(converse(&shell, "walk.prob", ":continue\n:back 1234\nx\n").out, "line 3"),
                     strstr(converse(&shell, "walk.prob", ":step 767\nx\n").out, "line 3"));
    shell_close(&shell);
}

static double last_number(const char *out) {
    const char *line = out + strlen(out) - 1;
    while (line > out && line[-1] != '\n')
        line--;
    return strtod(line, NULL);
}

Test(transcripts, a_seed_and_a_store_give_the_draw_of_prob_prior) {
    Shell shell = shell_open();
    double stepped =
        last_number(converse(&shell, "nested.prob", ":handler prior\n:seed 7\n:continue\nsum(a)\n").out);
    json_t *summary = prob_json(&shell, "prior nested.prob --seed 7 --chains 1 --draws 1");
    cr_expect_eq(stepped, json_number_value(json_object_get(
                              json_object_get(json_object_get(summary, "variables"), "total"), "mean")));
    cr_expect_eq(stepped,
                 last_number(converse(&shell, "nested.trace", ":draw 0 0\n:continue\nsum(a)\n").out));
    shell_close(&shell);
}

Test(transcripts, a_divergence_opens) {
    Shell shell = shell_open();
    shell_write(&shell, "cliff.prob", "sample x ~ Normal(0, 1)\nfactor -1e6 * max(x, 0)^2\n");
    shell_succeed(&shell, "prob run cliff.prob --method nuts --seed 1");
    ShellResult result = converse(&shell, "cliff.trace", ":divergence\n:step\n");
    EXPECT_HAS(result.out, "Divergence 1 of");
    EXPECT_HAS(result.out, "#1 sample x");
    shell_close(&shell);
}

Test(transcripts, the_parts_of_a_ratio_are_those_of_the_model) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample s ~ Exponential(1)\nobserve 3 ~ Poisson(s)\n");
    const char *out = converse(&shell, "m.prob", ":set s = 2\n:stepsize 0.5\n:mh\n").out;
    double to = strtod(strstr(out, "s = 2 → ") + strlen("s = 2 → "), NULL);
    cr_expect_float_eq(strtod(strstr(out, "= likelihood ") + strlen("= likelihood "), NULL),
                       3 * log(to / 2) - (to - 2), 1e-3);
    cr_expect_float_eq(strtod(strstr(out, "+ prior ") + strlen("+ prior "), NULL), 2 - to, 1e-3);
    cr_expect_float_eq(strtod(strstr(out, "+ proposal ") + strlen("+ proposal "), NULL), log(to / 2), 1e-3);
    shell_close(&shell);
}

Test(transcripts, save_spares_other_files_and_a_statement_goes_before_pure) {
    Shell shell = shell_open();
    ShellResult result =
        converse(&shell, "examples/coin.prob",
                 "observe 1 ~ Bernoulli(p)\n:data flips = [1, 0]\n:save nested.prob\n:save new.prob\n");
    EXPECT_HAS(result.out, "#14 observe obs1");
    EXPECT_HAS(result.err, "nested.prob exists");
    cr_expect_str_eq(shell_succeed(&shell, "cat nested.prob").out, NESTED);
    shell_succeed(&shell, "%s", strstr(result.out, "prob run new.prob --set"));
    shell_close(&shell);
}

Test(transcripts, plots_take_counts_and_hierarchies) {
    EXPECT_SESSION("nested.prob",
                   "sample n ~ Poisson(3)\n:plot a[1].theta\n:plot n\n:mh 50\n:traceplot mean\n:help logit\n",
                   "a[1].theta   █ posterior   + likelihood (scaled)   · prior", "n   █ posterior",
                   "mean   ⠒", "logit(x)");
}

Test(transcripts, hints_and_bare_words_suit_a_newcomer) {
    Shell shell = shell_open();
    ShellResult result =
        converse(&shell, "examples/pooling.prob", ":data examples/pooling.csv\nhelp\nexit\n6 * 7\n");
    EXPECT_HAS(result.err, "write :data fields=examples/pooling.csv");
    EXPECT_HAS(result.out, ":step [N]");
    EXPECT_LACKS(result.out, "42");
    shell_close(&shell);
}

Test(transcripts, save_and_reload_follow_the_model_at_hand) {
    Shell shell = shell_open();
    ShellResult result = converse(&shell, "",
                                  "let x = 1\n:save mine.prob\n:load nested.prob\nlet y = 2\n:save\n"
                                  "let z = 3\n:save copy.prob\n:reload\n:list\n");
    cr_expect_str_eq(shell_succeed(&shell, "cat mine.prob").out, "let x = 1\n");
    EXPECT_HAS(shell_succeed(&shell, "cat nested.prob").out, "let y = 2");
    EXPECT_HAS(result.out, "let z = 3");
    shell_close(&shell);
}

Test(transcripts, a_line_continues_the_statement_before_as_in_a_file) {
    EXPECT_SESSION("",
                   "let a = 10 # start\n  - 3\n\n  + 1\n-a\n  -a\nlet b = if a > 9\n  then 1\n  else 2\nb\n"
                   "if a > 9 { let c = 3 }\nelse { let c = 4 }\nc\npure a\n  * b\n:continue\n",
                   "-8\n-8\n2\n4\n", "with 16");
}

Test(transcripts, a_definition_is_replaced_where_it_stands) {
    EXPECT_SESSION("nested.prob",
                   "let k = 1; let m = k + 1\nlet k = 5 # new\nm\nsample mean ~ Normal(9, 1)\n"
                   "fn arm(centre) {\n  pure 7\n}\nsum(a)\n:undo\nsample b[0..2] ~ Beta(1, 2)\n"
                   "sample b[2] ~ Beta(1, 3)\nsample b[0..2] ~ Beta(1, 4)\nlen(b)\n",
                   "Replaced the definition on line 11", "\n6\n", "on line 6", "~ Normal(9, 1)", "on line 2",
                   "\n21\n", "~ Beta(1, 3)", "on line 12", "\n3\n");
}

Test(transcripts, the_prior_handler_draws_again_as_prob_prior_does) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample s ~ Normal(-2, 1)\nsample x[0..300] ~ Normal(0, s)\n");
    const char *out = converse(&shell, "m.prob", ":handler prior\n:continue\nx[299]\n").out;
    EXPECT_HAS(out, "draw again");
    shell_succeed(&shell, "prob prior m.prob --seed 1 --chains 1 --draws 1");
    cr_expect_eq(last_number(out), last_number(converse(&shell, "m.trace", ":continue\nx[299]\n").out));
    shell_close(&shell);
}

Test(transcripts, help_explains_statements_and_commands_of_one_name) {
    EXPECT_SESSION("", ":help plate\n:help data\n", "plate i in", "Declares an input", ":data [BINDING]");
}

Test(transcripts, commands_take_comments_and_refuse_odd_operands) {
    Shell shell = shell_open();
    ShellResult result = converse(&shell, "nested.prob", ":goto #2 # the arm\n:worst 0\n:set mean == 1\n");
    EXPECT_HAS(result.out, "#2 sample a[0].theta");
    EXPECT_HAS(result.err, "at least 1");
    EXPECT_HAS(result.err, "`:set ADDRESS = EXPR`");
    shell_close(&shell);
}

Test(transcripts, a_prior_gains_a_level) {
    EXPECT_SESSION("",
                   "sample a ~ Normal(0, 1)\nobserve 1 ~ Normal(a, 1)\nlet k = 2; let other = a\n"
                   "sample tau ~ HalfNormal(k)\nsample a ~ Normal(0, tau)\n:list\n",
                   "moved those that it uses",
                   "   1  let k = 2\n   2  sample tau ~ HalfNormal(k)\n   3  sample a ~ Normal(0, tau)\n"
                   "   4  observe 1 ~ Normal(a, 1)\n   5  let other = a\n");
}

Test(transcripts, a_typed_value_replaces_a_bound_one) {
    EXPECT_SESSION("", ":data y=[7]\ndata y\ny\ndata y = [1, 2]\ny\n:undo\ny\n", "[7]\n", "[1, 2]\n",
                   "[7]\n");
}
