#include "reference.h"

#include <criterion/criterion.h>

Staged *stage_all(const TestModel *model, RecordingForm form, unsigned passes, Error *error) {
    Recording *recording = recording_new(&model->problem, form, error);
    if (!recording)
        return NULL;
    if (recording->network)
        network_assign(recording->network, TREAT_BY_NUTS, TREAT_BY_SUMMING, false);
    return staged_new(recording, passes, SIZE_MAX, error);
}

void free_all(Staged *staged) {
    Recording *recording = (Recording *)staged->recording;
    staged_free(staged);
    recording_free(recording);
}

double walk(Reference *reference, const double *position, const char *source) {
    Error error;
    Placer placer = placer_at(NULL, position);
    cr_assert(trace_run(&reference->trace, &reference->session, &reference->origin, &placer.chooser, &error),
              "%s in\n%s", error.message, source);
    cr_assert(!reference->trace.violations, "%s", source);
    return trace_log_joint(&reference->trace);
}

void reference_open(Reference *reference, const TestModel *model) {
    Error error;
    *reference = (Reference){};
    session_open(&reference->session, &model->problem, NULL);
    cr_assert(trace_origin(&reference->session, &reference->origin, &error), "%s", error.message);
}

void reference_close(Reference *reference) {
    trace_free(&reference->trace);
    walker_free(&reference->origin);
    session_close(&reference->session);
}
