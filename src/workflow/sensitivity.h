/* How far a stored posterior moves when its prior or its likelihood is raised to a power (Kallioinen,
   Paananen, Bürkner and Vehtari 2024). */
#pragma once

#include "workflow/project.h"

typedef struct SensitivityRequest {
    Strings only;   /* the quantities, as for a summary */
    Strings priors; /* the choices whose priors are scaled; none for all whose distribution is fixed */
    size_t threads;
} SensitivityRequest;

typedef enum Diagnosis { DIAGNOSIS_SOUND, DIAGNOSIS_PRIOR_DOMINATES, DIAGNOSIS_CONFLICT } Diagnosis;

typedef struct Sensitive {
    const char *name; /* borrowed from the run */
    double prior, likelihood;
    double prior_pull, likelihood_pull; /* on its mean, in sds for each doubling of the power */
    Diagnosis diagnosis;
} Sensitive;

/* Starts zeroed, and ends with sensitivity_free, also after a failure. */
typedef struct Sensitivity {
    VECTOR(Sensitive) quantities; /* those that are finite numbers and vary */
    Warnings warnings;
} Sensitivity;

/* The project was opened from the run. */
bool sensitivity_compute(Sensitivity *sensitivity, Project *project, Run *run,
                         const SensitivityRequest *request, Error *error);
void sensitivity_free(Sensitivity *sensitivity);
void sensitivity_print(FILE *stream, const Sensitivity *sensitivity, size_t width);
void sensitivity_json(Buffer *json, const Sensitivity *sensitivity);
