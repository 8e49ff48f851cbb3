/* CmdStan's CSV: a folder with a file for each chain. */
#include "stats/stats.h"
#include "workflow/export_layout.h"
#include "workflow/export_parts.h"
#include "workflow/weights.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The version is that of the layout. The first line marks the file as one that a later export may remove. */
#define SIGNATURE "# Draws from Prob, in the layout of CmdStan\n"
#define MAJOR "2"
#define MINOR "39"

enum { USUAL_DEPTH_LIMIT = 10, FOLDER_MODE = 0777 };

typedef struct StanExport {
    Run *run;
    const RunFacts *facts;
    const char *folder;
    StanLayout layout;
    size_t draws;  /* in each file */
    size_t *picks; /* of a weighted run: by chain, the draws to write */
    VECTOR(Output) files;
} StanExport;

/* Stan's readers want chains of one length. In a partial run, this is the one that keeps the most draws. */
static size_t common_length(const RunFacts *facts, Warnings *warnings) {
    if (facts->complete)
        return facts->settings.draws;
    size_t best = 0;
    size_t most = 0;
    for (size_t chain = 0; chain < facts->settings.chains; chain++) {
        size_t length = facts->chain_draws[chain];
        size_t kept = 0;
        for (size_t other = 0; length && other < facts->settings.chains; other++)
            kept += facts->chain_draws[other] >= length ? length : 0;
        if (kept > most) {
            most = kept;
            best = length;
        }
    }
    if (most < facts->total_draws) {
        Error warning;
        error_set(&warning, NO_SPAN, "Stan's tools need chains of one length, so %zu draws are left out",
                  facts->total_draws - most);
        error_hint(&warning, "--format csv and --format json keep them all");
        VECTOR_PUSH(*warnings, warning);
    }
    return best;
}

static unsigned depth_limit(const Settings *settings) {
    return settings->depth_limit ? settings->depth_limit : USUAL_DEPTH_LIMIT;
}

static void append_settings(Buffer *text, const StanExport *export, size_t chain) {
    const Settings *settings = &export->facts->settings;
    buffer_append_string(text, SIGNATURE "# stan_version_major = " MAJOR "\n# stan_version_minor = " MINOR
                                         "\n# stan_version_patch = 0\n# model = ");
    stan_append_identifier(text, basename(export->facts->model));
    buffer_format(text,
                  "\n# method = sample\n#   sample\n#     num_samples = %zu\n#     num_warmup = %zu\n"
                  "#     save_warmup = 0\n#     thin = 1\n",
                  export->draws, settings->warmup);
    if (settings->method == METHOD_NUTS)
        buffer_format(text,
                      "#     algorithm = hmc\n#       hmc\n#         engine = nuts\n#           nuts\n"
                      "#             max_depth = %u\n#         metric = diag_e\n",
                      depth_limit(settings));
    else
        buffer_append_string(text, "#     algorithm = fixed_param\n");
    buffer_format(text, "# id = %zu\n# random\n#   seed = %" PRIu64 "\n", export->files.count,
                  settings->seed);
    buffer_format(text, "# prob_chain = %zu\n", chain);
    buffer_format(text, "# prob_method = %s\n# prob_thin = %zu\n# prob_complete = %s\n",
                  method_name(settings->method), settings->thin, export->facts->complete ? "true" : "false");
}

/* Prob's metric is in other coordinates than Stan's, so none is given. */
static void append_head(Buffer *text, const StanExport *export, size_t chain, double step_size) {
    append_settings(text, export, chain);
    buffer_append_string(text, buffer_string(&export->layout.legend));
    for (size_t index = 0; index < EXPORT_STATISTICS; index++)
        buffer_format(text, "%s%s", index ? "," : "", export_statistic_name(index));
    buffer_format(text, "%s\n", buffer_string(&export->layout.header));
    if (export->facts->settings.method == METHOD_NUTS)
        buffer_format(text,
                      "# Adaptation terminated\n# Step size = %.17g\n"
                      "# Diagonal elements of inverse mass matrix:\n# nan\n",
                      step_size);
}

static void append_row(Buffer *text, const StanLayout *layout, const Row *row) {
    for (size_t index = 0; index < EXPORT_STATISTICS; index++) {
        buffer_append(text, ",", index > 0);
        export_append_number(text, export_statistic(&row->statistics, index));
    }
    for (size_t index = 0; index < layout->columns.count; index++) {
        const StanColumn *column = &layout->columns.items[index];
        buffer_append(text, ",", 1);
        export_append_number(text, stan_number(column, row->values[column->quantity]));
    }
    buffer_append(text, "\n", 1);
}

static bool write_chain(Output *output, const StanExport *export, size_t chain, Error *error) {
    for (size_t draw = 0; draw < export->draws; draw++) {
        Row row;
        size_t pick = export->picks ? export->picks[chain * export->draws + draw] : draw;
        if (!run_row(export->run, chain, pick, &row, error) || !output_drain(output, error))
            return false;
        if (!draw)
            append_head(&output->text, export, chain, row.statistics.step_size);
        append_row(&output->text, &export->layout, &row);
    }
    double seconds = export->facts->seconds / (double)export->facts->settings.chains;
    buffer_format(&output->text,
                  "# \n#  Elapsed Time: 0 seconds (Warm-up)\n#                %.6f seconds (Sampling)\n"
                  "#                %.6f seconds (Total)\n# \n",
                  seconds, seconds);
    return output_close(output, error);
}

static const char *file_path(Buffer *path, const StanExport *export, size_t index) {
    buffer_truncate(path, 0);
    buffer_format(path, "%s/chain_%zu.csv", export->folder, index + 1);
    return path->bytes;
}

static Output *add_file(StanExport *export) {
    VECTOR_PUSH(export->files, (Output){});
    return &export->files.items[export->files.count - 1];
}

/* CmdStanPy 2 finds the chains of a folder, and their settings, only through this file. */
static bool write_configuration(StanExport *export, Buffer *path, Error *error) {
    const Settings *settings = &export->facts->settings;
    size_t chains = export->files.count;
    Output *output = add_file(export);
    Buffer *json = &output->text;
    buffer_append_string(json, "{\"stan_major_version\": \"" MAJOR "\", \"stan_minor_version\": \"" MINOR
                               "\", \"stan_patch_version\": \"0\", \"model_name\": \"");
    stan_append_identifier(json, basename(export->facts->model));
    buffer_format(json,
                  "\",\n \"method\": {\"value\": \"sample\", \"sample\": {\"num_samples\": %zu, "
                  "\"num_warmup\": %zu, \"save_warmup\": false, \"thin\": 1, \"num_chains\": %zu,\n"
                  "  \"algorithm\": {\"value\": \"%s\", \"hmc\": {\"engine\": {\"value\": \"nuts\", "
                  "\"nuts\": {\"max_depth\": %u}}}}}},\n \"id\": 1, \"output\": {\"file\": \"",
                  export->draws, settings->warmup, chains,
                  settings->method == METHOD_NUTS ? "hmc" : "fixed_param", depth_limit(settings));
    for (size_t index = 0; index < chains; index++)
        buffer_format(json, "%schain_%zu.csv", index ? "," : "", index + 1);
    buffer_append_string(json, "\"}}\n");
    buffer_truncate(path, 0);
    buffer_format(path, "%s/chain_1_config.json", export->folder);
    return output_open(output, path->bytes, error) && output_close(output, error);
}

/* No file is replaced until all are whole. Further chains of an earlier export go, or they would pass for
   chains of this one. */
static bool write_files(StanExport *export, Error *error) {
    Buffer path = {};
    bool written = true;
    for (size_t chain = 0; written && chain < export->facts->settings.chains; chain++) {
        if (export->facts->chain_draws[chain] < export->draws)
            continue;
        Output *output = add_file(export);
        written = output_open(output, file_path(&path, export, export->files.count - 1), error) &&
                  write_chain(output, export, chain, error);
    }
    size_t chains = export->files.count;
    written = written && write_configuration(export, &path, error);
    for (size_t index = 0; index < export->files.count; index++) {
        written = written && output_publish(&export->files.items[index], error);
        output_free(&export->files.items[index]);
    }
    for (size_t index = chains;
         written && export_file_starts_with(file_path(&path, export, index), SIGNATURE); index++)
        unlink(path.bytes);
    free(export->files.items);
    buffer_free(&path);
    return written;
}

/* Stan's tools know nothing of weights. */
static bool resample(StanExport *export, Warnings *warnings, Error *error) {
    const RunFacts *facts = export->facts;
    double *weights = run_weights(export->run, error);
    if (!weights)
        return false;
    export->picks = NEW(size_t, facts->settings.chains * export->draws);
    for (size_t chain = 0, first = 0; chain < facts->settings.chains; first += facts->chain_draws[chain++])
        if (facts->chain_draws[chain])
            stats_resample(weights + first, facts->chain_draws[chain], 0.5,
                           export->picks + chain * export->draws, export->draws);
    free(weights);
    Error warning;
    error_set(&warning, NO_SPAN,
              "Stan's tools ignore weights, so each draw is repeated in proportion to its weight");
    error_hint(&warning, "--format csv and --format json keep the draws as they are, with `log_weight__`");
    VECTOR_PUSH(*warnings, warning);
    return true;
}

static void remove_folder(void *folder) {
    rmdir(folder);
}

bool export_stan(Run *run, const char *folder, Warnings *warnings, Error *error) {
    struct stat status;
    bool made = !mkdir(folder, FOLDER_MODE);
    if (!made && (errno != EEXIST || stat(folder, &status)))
        return error_set(error, NO_SPAN, "cannot make the folder %s: %s", folder, strerror(errno));
    if (!made && !S_ISDIR(status.st_mode))
        return error_set(error, NO_SPAN, "%s is a file, and stan-csv needs a folder for its chains", folder);
    Rescue removal = {};
    if (made)
        rescue_add(&removal, remove_folder, (char *)folder);
    StanExport export = {.run = run, .facts = run_facts(run), .folder = folder};
    export.draws = common_length(export.facts, warnings);
    bool written = (!run_is_weighted(export.facts) || resample(&export, warnings, error)) &&
                   stan_layout_make(&export.layout, run, warnings, error) && write_files(&export, error);
    free(export.picks);
    stan_layout_free(&export.layout);
    if (made && !written)
        rmdir(folder);
    rescue_remove(&removal);
    return written;
}
