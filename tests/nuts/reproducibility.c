#include "chains.h"

#include <criterion/criterion.h>

/* Targets that get a diagonal, a dense and a low-rank metric. */
enum { KINDS = 3 };

static Target target_of_kind(int kind) {
    return kind == 0   ? target_log_gamma(11, 5)
           : kind == 1 ? target_regression(3, 0.99, 100, 1000, 1)
                       : target_normal(45, 0.6);
}

static bool same_draw(const Nuts *one, const Nuts *other, size_t dimension) {
    bool same = nuts_transition(one).energy == nuts_transition(other).energy;
    for (size_t i = 0; i < dimension; i++)
        same &= nuts_position(one)[i] == nuts_position(other)[i];
    return same;
}

static Nuts *load(const NutsSettings *settings, const Buffer *checkpoint, size_t length) {
    Cursor cursor = {.bytes = checkpoint->bytes, .left = length};
    Nuts *nuts = nuts_load(settings, &cursor);
    cr_assert(!nuts || !cursor.left);
    return nuts;
}

Test(checkpoint, a_chain_reloaded_before_every_transition_has_the_same_bits) {
    for (int kind = 0; kind < KINDS; kind++) {
        Target target = target_of_kind(kind);
        NutsSettings settings = default_settings(&target, 1);
        Nuts *whole = start_chain(&settings);
        Nuts *resumed = start_chain(&settings);
        for (size_t transition = 0; transition < settings.warmup + 20; transition++) {
            Buffer checkpoint = {};
            nuts_save(resumed, &checkpoint);
            nuts_free(resumed);
            resumed = load(&settings, &checkpoint, checkpoint.length);
            buffer_free(&checkpoint);
            cr_assert_not_null(resumed);
            advance_chain(whole, &target, 1);
            advance_chain(resumed, &target, 1);
            cr_assert(same_draw(whole, resumed, target.dimension), "kind %d, transition %zu", kind,
                      transition);
        }
        nuts_free(whole);
        nuts_free(resumed);
    }
}

Test(checkpoint, damage_is_refused) {
    Target target = target_normal(3, 0.9);
    NutsSettings settings = default_settings(&target, 1);
    Nuts *nuts = start_chain(&settings);
    advance_chain(nuts, &target, 15);
    Buffer checkpoint = {};
    nuts_save(nuts, &checkpoint);
    nuts_free(nuts);
    for (size_t byte = 0; byte < checkpoint.length; byte++) {
        cr_assert_null(load(&settings, &checkpoint, byte));
        unsigned char *damaged = (unsigned char *)checkpoint.bytes + byte;
        *damaged ^= 1U << byte % 7;
        cr_assert_null(load(&settings, &checkpoint, checkpoint.length));
        *damaged ^= 1U << byte % 7;
    }
    settings.dimension++;
    cr_assert_null(load(&settings, &checkpoint, checkpoint.length));
    buffer_free(&checkpoint);
}

static bool same_chain(const Target *target, const NutsSettings *first, const NutsSettings *second) {
    Nuts *one = nuts_new(first, target->sds);
    Nuts *other = nuts_new(second, target->sds);
    advance_chain(one, target, first->warmup + 100);
    advance_chain(other, target, first->warmup + 100);
    bool same = same_draw(one, other, target->dimension);
    nuts_free(one);
    nuts_free(other);
    return same;
}

Test(streams, differ_by_seed_and_by_chain) {
    Target target = target_normal(2, 0);
    NutsSettings settings = default_settings(&target, 1);
    NutsSettings other = default_settings(&target, 2);
    cr_expect_not(same_chain(&target, &settings, &other));
    other.seed = settings.seed;
    cr_expect(same_chain(&target, &settings, &other));
    other.chain++;
    cr_expect_not(same_chain(&target, &settings, &other));
}

Test(kernels, avx2_and_avx512_give_the_same_bits) {
    if (instruction_set_best() != INSTRUCTIONS_AVX512)
        cr_skip_test("this CPU lacks AVX-512");
    for (int kind = 0; kind < KINDS; kind++) {
        Target target = target_of_kind(kind);
        NutsSettings wide = default_settings(&target, 1);
        NutsSettings narrow = wide;
        narrow.instructions = INSTRUCTIONS_AVX2;
        cr_expect(same_chain(&target, &wide, &narrow), "kind %d", kind);
    }
}

Test(kernels, the_portable_build_samples_correctly) {
    for (int kind = 0; kind < KINDS; kind++) {
        Target target = target_of_kind(kind);
        NutsSettings settings = default_settings(&target, 1);
        settings.instructions = INSTRUCTIONS_PORTABLE;
        Fit fit = fit_chains(&target, settings, 1000, NULL);
        expect_moments(&fit, 2000);
        free(fit.draws);
    }
}
