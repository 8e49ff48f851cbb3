/* The walker stops at effects, and its forks go on independently. */
#include "../support/model.h"

#include <criterion/criterion.h>

/* Answers every choice with `answer`, for at most `count` sites. */
static Pause answer_sites(Walker *walker, size_t count, double answer) {
    Site site;
    Error error;
    Pause pause = walker_advance(walker, &site, &error);
    for (; count && pause == PAUSE_AT_SITE; count--) {
        walker_resume(walker, value_real(answer));
        pause = walker_advance(walker, &site, &error);
    }
    cr_assert_neq(pause, PAUSE_AT_ERROR, "%s", error.message);
    return pause;
}

Test(forking, a_fork_at_any_site_has_its_own_future) {
    /* Each makes 20 choices, and gives their sum. */
    static const char *const SOURCES[] = {
        "var t = 0\nfor i in 0..20 { sample x ~ Normal(0, 1); t += x }\npure t",
        "sample x[0..4, 0..5] ~ Normal(0, 1)\npure sum(x)",
        "for i in 0..20 { sample x[i] ~ Normal(0, 1) }\npure sum(x)",
        "fn one() { sample x ~ Normal(0, 1); pure x }\npure sum([one() for i in 0..20])",
        ("fn all_of(n) { sample x ~ Normal(0, 1); pure if n == 1 then x else x + all_of(n - 1) }\npure "
         "all_of(20)"),
        "data y = fill(missing, 20)\nobserve y ~ Normal(0, 1)\npure sum(y)",
    };
    for (size_t source = 0; source < COUNT_OF(SOURCES); source++) {
        TestModel *model = test_model_new(SOURCES[source]);
        World world;
        world_open(&world, &model->problem.model, NULL);
        Walker trunk = walker_start(&world);
        Walker forks[20];
        for (size_t site = 0; site < COUNT_OF(forks); site++) {
            cr_assert_eq(answer_sites(&trunk, site != 0, 1), PAUSE_AT_SITE);
            forks[site] = walker_fork(&trunk);
        }
        walker_free(&trunk);
        for (size_t site = 0; site < COUNT_OF(forks); site++) {
            cr_assert_eq(answer_sites(&forks[site], SIZE_MAX, 100), PAUSE_AT_END);
            cr_assert_eq(value_to_double(walker_result(&forks[site])), (double)(site + 100 * (20 - site)),
                         "%s", SOURCES[source]);
            walker_free(&forks[site]);
        }
        world_close(&world);
        test_model_free(model);
    }
}

Test(forking, a_site_stays_until_it_is_answered) {
    TestModel *model = test_model_new("sample x ~ Normal(0, 1)\nobserve 3 ~ Normal(x, 1) as y");
    World world;
    world_open(&world, &model->problem.model, NULL);
    Walker walker = walker_start(&world);
    Site site;
    Error error;
    for (int ask = 0; ask < 2; ask++) {
        cr_assert_eq(walker_advance(&walker, &site, &error), PAUSE_AT_SITE);
        Phrase name = address_brief(site.address);
        cr_assert_str_eq(name.text, "x");
    }
    walker_resume(&walker, value_real(2));
    cr_assert_eq(walker_advance(&walker, &site, &error), PAUSE_AT_SITE);
    cr_assert_eq(site.kind, SITE_OBSERVE);
    cr_assert_eq(site.value.integer, 3);
    walker_free(&walker);
    world_close(&world);
    test_model_free(model);
}

Test(forking, handlers_stack) {
    TestModel *model = test_model_new(
        "sample a ~ Normal(0, 1)\nsample b ~ Normal(a, 1)\nsample c ~ Normal(b, 1)\npure a + b + c");
    Error error;
    Choices at = {};
    cr_assert(choices_add(&model->forced, "a", value_real(10), &error));
    cr_assert(choices_add(&model->given, "b", value_real(11), &error));
    cr_assert(choices_add(&at, "c", value_real(13), &error));
    Session session;
    session_open(&session, &model->problem, NULL);
    Lookup lookup = lookup_open(&at, &session.world.addresses);
    Replay replay = replay_handler(&lookup, NULL);
    Score score = score_handler(&replay.handler);
    Walker walker = walker_start(&session.world);
    cr_assert(session_run(&session, &walker, &score.handler, &error));
    const double log_root_two_pi = 0.9189385332046727;
    cr_assert_eq(value_to_double(walker_result(&walker)), 34);
    cr_assert_float_eq(score.log_likelihood, -0.5 - log_root_two_pi, 1e-14);
    cr_assert_float_eq(score.log_prior, -2 - log_root_two_pi, 1e-14);
    walker_free(&walker);
    lookup_close(&lookup);
    session_close(&session);
    choices_free(&at);
    test_model_free(model);
}
