/* The plots of a stored run. A study works out what they share, once, and only when it is asked for. */
#pragma once

#include "plot/replicates.h"
#include "plot/sample.h"
#include "workflow/summary.h"

typedef struct StudyRequest {
    SummaryRequest summary; /* a check's `only` names what is observed */
    const char *predictor;  /* of a fan; NULL to let it choose */
} StudyRequest;

/* It must not move once it is open. Close it after a failure too. */
typedef struct Study {
    Project *project;
    Run *run;
    const RunFacts *facts;
    StudyRequest request;
    DrawStatistics *statistics;
    size_t *picks; /* as many as there are draws, rising, and each as often as its weight says */
    bool summarized, surveyed, prior_tried;
    Summary summary;
    Survey survey;
    Replicates posterior_data, prior_data;
    Store *prior_store;
    Run *prior;
} Study;

/* The project holds the run's problem. */
bool study_open(Study *study, Project *project, Run *run, const StudyRequest *request, Error *error);
void study_close(Study *study);

/* Adds plots, or fails with the reason why this run has none of the kind. */
typedef bool Describe(Plots *plots, Study *study, Error *error);
Describe describe_posteriors, describe_traces, describe_ranks, describe_forests, describe_pairs,
    describe_prior_checks, describe_posterior_checks, describe_fans;

typedef struct PlotKind {
    const char *name;
    Describe *describe;
} PlotKind;

/* NULL after the last. */
const PlotKind *plot_kind(size_t index);

/* One self-contained HTML page. */
bool report_write(Buffer *page, Study *study, Error *error);

/* The rest serves the descriptions. */

bool study_summarize(Study *study, Error *error);
/* Fails unless the run has data to compare with, and `only` names some of it. */
bool study_replicate(Study *study, bool from_prior, Error *error);
bool study_survey(Study *study, Error *error);
/* Draws from the prior, or NULL if it is improper or too large, or the study was interrupted. */
Run *study_prior(Study *study);
/* "posterior", "prior" or "prediction". */
const char *study_subject(const Study *study);

typedef VECTOR(const Variable *) Chosen;
enum { STUDY_NAMED_FACTOR = 4 };

/* Up to `most` variables that `suits` accepts, or several times as many if the user named them: one of each
   family before a second of any, and within a family the worst mixed first. The note tells of the rest. */
bool study_choose(Study *study, bool (*suits)(const Variable *), size_t most, Chosen *chosen, Buffer *note,
                  Error *error);
bool study_column(Study *study, const Variable *variable, Column *column, Error *error);
/* Adds the variable's numbers, by their weights, and settles the sample. */
bool study_sample(Study *study, const Variable *variable, Sample *sample, Error *error);

/* It has numbers that differ. */
bool variable_varies(const Variable *variable);
/* How many variables from this one on are of its family. */
size_t family_length(const Summary *summary, size_t first);
/* Adds the median and the HDI of each of a family's elements, over `places` or else over its keys. False if
   there are no places and its keys are not single numbers. */
bool describe_family_band(Plots *plots, const Study *study, const Variable *family, size_t count,
                          Value places);
