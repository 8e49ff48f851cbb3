#include "series.h"

#include <criterion/criterion.h>
#include <math.h>

enum { FIGURE_COUNT = 9 };

static const char *const NAMES[FIGURE_COUNT] = {"mean", "sd",       "median",   "HDI low", "HDI high",
                                                "MCSE", "bulk ESS", "tail ESS", "R-hat"};

/* By ArviZ 0.23.4, from the same recurrence with seed 1. Two figures avoid its rounding errors: the STICKY
   tail ESS takes NumPy's quantile, which stays exact among ties, and the FAR MCSE is of the draws less 5e7.
 */
static const struct {
    Recipe recipe;
    double figures[FIGURE_COUNT];
} REFERENCES[] = {
    {{SMOOTH, 4, 1000, 0, 0, 0},
     {-0.00223342105168, 0.402435078296, -0.00250614665801, -0.797968015892, 0.70637757684, 0.00642773784873,
      3897.50569835, 3817.22718618, 1.00013999376}},
    {{SMOOTH, 4, 1000, 0.9, 0, 0},
     {-0.0257518788621, 0.922341111369, -0.0262000613889, -1.65348441271, 1.75109835526, 0.0656441984011,
      198.294195303, 483.57289517, 1.00754431796}},
    {{SMOOTH, 4, 1000, -0.7, 0, 0},
     {-0.00129730361083, 0.559680429119, 0.00265138568292, -1.06964881727, 0.994592981316, 0.00466266973078,
      14408.2399653, 2820.89928224, 1.00236512338}},
    {{SMOOTH, 3, 333, 0.5, 0, 0},
     {-0.0349336028147, 0.468401992734, -0.0358387093445, -0.928989948151, 0.81354778387, 0.0238283038806,
      385.23351495, 665.605090567, 1.00195076017}},
    {{SMOOTH, 4, 500, 0.3, 0.5, 0},
     {0.74318487514, 0.715530282555, 0.750964775589, -0.572403878951, 2.0083379235, 0.288884396126,
      6.3427184782, 35.9004467175, 1.70176768897}},
    {{SMOOTH, 4, 500, 0.3, 0, 1},
     {0.000793642242472, 1.15924343747, -0.0135088898812, -2.3412780825, 2.37407364269, 0.0372861601617,
      1007.51817972, 113.649467726, 1.14876232212}},
    {{SMOOTH, 2, 5, 0.3, 0, 0},
     {0.242388942196, 0.375791755133, 0.291744017921, -0.347449455334, 0.820855349732, 0.139809518631,
      7.22471989594, 7.22471989594, 1.31879964162}},
    {{SMOOTH, 2, 14, 0.3, 0, 0},
     {0.123998805369, 0.383166637696, 0.0876596960258, -0.438748932535, 0.674448494058, 0.0875916913923,
      19.3441082064, 39.595959596, 1.11497492799}},
    {{SMOOTH, 2, 9001, 0.999, 0, 0},
     {1.13601946502, 8.25629476323, 1.30727393573, -13.1650284857, 16.326672653, 3.21254452309, 6.61920841246,
      45.501982563, 1.28109400389}},
    {{SMOOTH, 2, 3000, 0.5, 1, 0},
     {0.499928986617, 0.69167683811, 0.495945152877, -0.758314253627, 1.71644075872, 0.379127274339,
      3.51499300158, 49.0100937688, 1.55368528544}},
    {{HEAVY, 4, 1000, 0.5, 0, 0},
     {-325083578.144, 23039170106.2, -0.633728541222, -24682.3614252, 17073.9529914, 363571208.627,
      3171.16512695, 3555.18445822, 1.00078781075}},
    {{COUNTS, 4, 1000, 0.6, 0, 0},
     {-0.51575, 1.53585209181, -1, -3, 2, 0.0484261906625, 1006.84478524, 1728.36550403, 1.0012014305}},
    {{COUNTS, 4, 251, 0.6, 0, 0.5},
     {-0.729083665339, 2.76610858191, -1, -6, 4, 0.163186192827, 289.418315762, 434.894822851, 1.0655229607}},
    {{BOOLEAN, 4, 1000, 0.8, 0, 0},
     {0.31825, 0.465855334625, 0, 0, 1, 0.018089669398, 663.194454956, 663.194454956, 1.00097091851}},
    {{BOOLEAN, 4, 1000, -0.5, 0, 0},
     {0.271, 0.444531666027, 0, 0, 1, 0.00568166307066, 6121.45208484, 4000, 0.999352180331}},
    {{QUARTERS, 4, 1000, 0.6, 0, 0},
     {-0.139125, 1.00918846095, -0.25, -2.25, 1.5, 0.0320017641388, 994.413046255, 1403.8131767,
      1.00068144486}},
    {{STICKY, 4, 1000, 0.5, 0, 0},
     {0.00999285444947, 0.488492625243, 0.0130557738806, -0.834295819249, 0.877450238238, 0.029956755092,
      269.958155639, 402.524552159, 1.01852576802}},
    {{FAR, 4, 1000, 0.5, 0, 0},
     {49999999.9952, 0.466102620869, 49999999.9958, 49999999.136, 50000000.8771, 0.0128307829661,
      1316.94740232, 2116.11205049, 1.00075657364}},
};

static void list_figures(size_t index, double *figures) {
    Recipe recipe = REFERENCES[index].recipe;
    double *draws = series_make(recipe, 1);
    ColumnSummary found = series_summarize(draws, recipe.chains, recipe.length);
    free(draws);
    const double listed[] = {found.mean, found.sd,       found.median,   found.hdi_low, found.hdi_high,
                             found.mcse, found.ess_bulk, found.ess_tail, found.rhat};
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        figures[figure] = listed[figure];
}

Test(reference, agrees_with_arviz) {
    for (size_t index = 0; index < COUNT_OF(REFERENCES); index++) {
        double found[FIGURE_COUNT];
        list_figures(index, found);
        for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
            double expected = REFERENCES[index].figures[figure];
            cr_expect(fabs(found[figure] - expected) <= 1e-9 * fabs(expected),
                      "series %zu, %s: %.12g, not %.12g", index, NAMES[figure], found[figure], expected);
        }
    }
}

Test(reference, every_instruction_set_gives_the_same_bits) {
    static const char *const SETS[] = {"portable", "avx2", "avx512"};
    for (size_t index = 0; index < COUNT_OF(REFERENCES); index++) {
        double found[COUNT_OF(SETS)][FIGURE_COUNT];
        for (size_t set = 0; set < COUNT_OF(SETS); set++) {
            setenv("PROB_KERNELS", SETS[set], 1);
            list_figures(index, found[set]);
            for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
                cr_expect(found[set][figure] == found[0][figure], "series %zu, %s, %s", index, NAMES[figure],
                          SETS[set]);
        }
    }
}
