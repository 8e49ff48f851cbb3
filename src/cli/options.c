#include "cli/options.h"

#include "plot/study.h"
#include "workflow/export.h"

/* METHOD_PRIOR comes last, and has a command of its own. */
static const char *method_choice(size_t index) {
    return index < METHOD_PRIOR ? method_name((Method)index) : NULL;
}

static const char *kind_choice(size_t index) {
    return plot_kind(index) ? plot_kind(index)->name : NULL;
}

static const char *format_choice(size_t index) {
    static const char *const NAMES[] = {
        [EXPORT_CSV] = "csv", [EXPORT_JSON] = "json", [EXPORT_STAN_CSV] = "stan-csv"};
    return index < COUNT_OF(NAMES) ? NAMES[index] : NULL;
}

const Option OPTIONS[OPTION_COUNT] = {
    [OPTION_DATA] = {"--data", TAKES_TEXTS, "[NAME=]FILE",
                     .help = "bind the columns of a CSV file or the keys of a JSON object to the model's "
                             "`data` names; with NAME=, bind the whole file to one name"},
    [OPTION_SET] = {"--set", TAKES_TEXTS, "NAME=EXPR",
                    .help = "bind one `data` name to an expression's value"},
    [OPTION_ENCODING] = {"--encoding", TAKES_TEXT, "NAME",
                         .help = "the encoding of the data files if it is not UTF-8, such as windows-1252"},
    [OPTION_DO] = {"--do", TAKES_TEXTS, "ADDRESS=EXPR",
                   .help = "force a random choice to a value, and drop its density"},
    [OPTION_GIVEN] = {"--given", TAKES_TEXTS, "ADDRESS=EXPR", .help = "observe a random choice at a value"},
    [OPTION_METHOD] = {"--method", TAKES_CHOICE, "NAME", "the inference method", "auto",
                       .choice = method_choice},
    [OPTION_CHAINS] = {"--chains", TAKES_WHOLE, "N", "independent chains", "4", .least = 1,
                       .most = MOST_CHAINS},
    [OPTION_DRAWS] = {"--draws", TAKES_WHOLE, "N", "draws to keep from each chain", "1000", .least = 1,
                      .most = MOST_DRAWS},
    [OPTION_LENGTH] = {"--draws", TAKES_WHOLE, "N",
                       "the draws that each chain is to reach, if not as first asked", .least = 1,
                       .most = MOST_DRAWS},
    [OPTION_UNTIL_ESS] = {"--until-ess", TAKES_WHOLE, "N",
                          "go on until every quantity has this bulk and tail ESS, up to 100,000 draws a "
                          "chain, or N if that is more",
                          .least = 1, .most = MOST_DRAWS},
    [OPTION_DELETE] = {"--delete", TAKES_WHOLE, "N", "erase this run, and the data that only it uses",
                       .least = 1, .most = INT32_MAX},
    [OPTION_WARMUP] = {"--warmup", TAKES_WHOLE, "N",
                       "draws that tune each chain and are dropped, if not as many as suit the method",
                       .most = MOST_DRAWS},
    [OPTION_THIN] = {"--thin", TAKES_WHOLE, "N", "keep one draw in every N", "1", .least = 1,
                     .most = MOST_THIN},
    [OPTION_PARTICLES] = {"--particles", TAKES_WHOLE, "N",
                          "the weighted draws of a method that has particles, if not as many as suit it",
                          .least = 1, .most = MOST_PARTICLES},
    [OPTION_SUMMARY] = {"--summary", TAKES_TEXT, "NAME",
                        .help = "the model's function by which abc compares simulated with observed data"},
    [OPTION_TOLERANCE] =
        {"--tolerance", TAKES_POSITIVE, "X",
         .help = "the distance from the data that abc accepts, if not the least that it can reach"},
    [OPTION_FAMILY] = {"--family", TAKES_CHOICE, "NAME",
                       "the normals that vi fits, where auto is full-rank for up to 100 unknowns", "auto",
                       .choice = normal_family_name},
    [OPTION_TARGET_ACCEPT] =
        {"--target-accept", TAKES_FRACTION, "P",
         .help = "the acceptance rate that NUTS tunes for, where higher means smaller and safer steps"},
    [OPTION_MAX_DEPTH] = {"--max-depth", TAKES_WHOLE, "N", "how often NUTS may double a trajectory",
                          .least = 1, .most = MOST_DEPTH},
    [OPTION_WITHOUT] = {"--without", TAKES_CHOICES, "PASS",
                        .help = "switch off one of the optimisations, none of which changes the posterior",
                        .choice = pass_name},
    [OPTION_SEED] = {"--seed", TAKES_WHOLE, "N", "repeat a run with its seed, instead of a fresh one",
                     .most = UINT64_MAX},
    [OPTION_THREADS] = {"--threads", TAKES_WHOLE, "N",
                        "threads to use, if not one for each allowed core; no result depends on it",
                        .least = 1, .most = MOST_CHAINS},
    [OPTION_SHARD] = {"--shard", TAKES_NOTHING,
                      .help =
                          "under mpirun, give each rank a part of a large plate, instead of whole chains"},
    [OPTION_STORE] = {"--store", TAKES_TEXT, "PATH",
                      .help =
                          "add the run to this store, instead of <model name>.trace in the current folder"},
    [OPTION_NO_STORE] = {"--no-store", TAKES_NOTHING, .help = "keep no draws"},
    [OPTION_RUN] = {"--run", TAKES_WHOLE, "N", "the stored run to read, if not the latest fit", .least = 1,
                    .most = INT32_MAX},
    [OPTION_CHAIN] = {"--chain", TAKES_WHOLE, "N", "the chain, counted from 0", "0", .most = MOST_CHAINS - 1},
    [OPTION_DRAW] = {"--draw", TAKES_WHOLE, "N", "the draw in its chain, counted from 0", "0",
                     .most = INT32_MAX},
    [OPTION_DIVERGENCES] = {"--divergences", TAKES_NOTHING, .help = "list the divergent draws"},
    [OPTION_DIVERGENCE] = {"--divergence", TAKES_WHOLE, "N", "take this divergent draw, counted from 0",
                           .most = INT32_MAX},
    [OPTION_MODEL] = {"--model", TAKES_TEXT, "FILE", .help = "an edited model, in place of the stored one"},
    [OPTION_KEEP] = {"--keep", TAKES_TEXTS, "NAME",
                     .help = "keep the fitted values of this choice or family"},
    [OPTION_FRESH] = {"--fresh", TAKES_TEXTS, "NAME", .help = "draw this choice or family afresh"},
    [OPTION_LOG_LIK] = {"--log-lik", TAKES_NOTHING, .help = "add each observation's log density, as log_lik"},
    [OPTION_PREDICTIVE] = {"--predictive", TAKES_NOTHING,
                           .help = "add a predictive draw of each observation, as predicted"},
    [OPTION_AT] = {"--at", TAKES_TEXTS, "ADDRESS=EXPR",
                   .help = "the value of a random choice; --at FILE.json gives many"},
    [OPTION_GRADIENT] = {"--gradient", TAKES_NOTHING,
                         .help = "add the derivative of the log joint by each continuous choice"},
    [OPTION_CHECK] = {"--check", TAKES_NOTHING,
                      .help = "change nothing; name the files that would change, and fail if there are any"},
    [OPTION_FORMAT] = {"--format", TAKES_CHOICE, "NAME", "the format, which is json if --out ends in .json",
                       "csv", .choice = format_choice},
    [OPTION_OUT] = {"--out", TAKES_TEXT, "PATH",
                    .help = "the file to write, instead of standard output; for stan-csv, a folder"},
    [OPTION_KIND] = {"--kind", TAKES_CHOICE, "NAME", "what to draw", "posterior", .choice = kind_choice},
    [OPTION_OVER] = {"--over", TAKES_TEXT, "NAME", .help = "the column of data that a fan is drawn over"},
    [OPTION_PICTURE] = {"--out", TAKES_TEXT, "PATH", .help = "an SVG file to write, instead of drawing here"},
    [OPTION_PAGE] = {"--out", TAKES_TEXT, "PATH", .help = "the HTML file to write"},
    [OPTION_ONLY] = {"--only", TAKES_TEXTS, "NAME", .help = "show only this quantity or family, in full"},
    [OPTION_ONLY_OBSERVED] = {"--only", TAKES_TEXTS, "NAME", .help = "count only this observed variable"},
    [OPTION_PRIOR] = {"--prior", TAKES_TEXTS, "NAME",
                      .help = "scale only the prior of this choice or family"},
    [OPTION_SIMULATIONS] = {"--simulations", TAKES_WHOLE, "N", "data sets to simulate and fit", "500",
                            .least = 20, .most = 1000000},
    [OPTION_MODE] = {"--mode", TAKES_NOTHING, .help = "print each quantity's mode too"},
    [OPTION_QUANTILES] = {"--quantiles", TAKES_FRACTIONS, "P,P,...",
                          .help = "add these quantiles, such as 0.05,0.5,0.95"},
    [OPTION_HDI] = {"--hdi", TAKES_FRACTION, "MASS", "the probability in the highest-density interval",
                    .fallback = "0.94"},
    [OPTION_STDIO] = {"--stdio", TAKES_NOTHING, .help = "changes nothing; some editors always pass it"},
    [OPTION_JSON] = {"--json", TAKES_NOTHING, .help = "print one JSON document"},
};
