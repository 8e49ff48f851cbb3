/* The stored draws wait in a temporary file. Threads can read that at once, and while the store that they
   came from is locked for the new run. */
#include "workflow/revisit.h"

#include "infer/method.h"
#include "workflow/fit.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

static bool fail_spool(Error *error) {
    return error_set(error, NO_SPAN, "cannot keep the draws in a temporary file: %s", strerror(errno));
}

static bool spool_chain(Revisit *revisit, StoredDraw *stored, size_t chain, const bool *wanted,
                        Error *error) {
    Value *values = NEW(Value, revisit->quantities.count);
    bool done = true;
    for (size_t draw = 0; done && draw < run_facts(stored->run)->chain_draws[chain]; draw++) {
        done = run_row(stored->run, chain, draw, &stored->row, error) &&
               model_goes_on(&revisit->problem.model, error);
        size_t count = 0;
        for (size_t index = 0; done && count < revisit->quantities.count; index++)
            if (!wanted || wanted[index])
                values[count++] = stored_draw_value(stored, index);
        if (done && (!fwrite(&stored->row.statistics, sizeof(DrawStatistics), 1, revisit->spool) ||
                     fwrite(values, sizeof *values, count, revisit->spool) < count))
            done = fail_spool(error);
    }
    free(values);
    return done;
}

bool revisit_fill(Revisit *revisit, Project *project, Run *run, const bool *wanted, Error *error) {
    const RunFacts *facts = run_facts(run);
    if (!run_check_draws(facts, error))
        return false;
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        const StoredQuantity *stored = &run_quantities(run)[index];
        if (!wanted || wanted[index])
            VECTOR_PUSH(revisit->quantities,
                        (Quantity){arena_string(&revisit->arena, stored->name), stored->role});
    }
    revisit->spool = tmpfile();
    if (!revisit->spool)
        return fail_spool(error);
    StoredDraw stored = {.run = run, .interner = &project->interner};
    revisit->starts = ARENA_NEW(&revisit->arena, size_t, facts->settings.chains + 1);
    for (size_t chain = 0; chain < facts->settings.chains; chain++) {
        revisit->starts[chain + 1] = revisit->starts[chain] + facts->chain_draws[chain];
        if (!spool_chain(revisit, &stored, chain, wanted, error))
            return false;
    }
    return !fflush(revisit->spool) || fail_spool(error);
}

void revisit_free(Revisit *revisit) {
    if (revisit->spool)
        fclose(revisit->spool);
    free(revisit->quantities.items);
    arena_free(&revisit->arena);
}

bool visit_walk(Visit *visit, Handler *handler, Error *error) {
    walker_free(&visit->walker);
    visit->walker = walker_fork(&visit->origin);
    recorder_begin(&visit->recorder);
    return session_run(&visit->session, &visit->walker, handler, error);
}

static bool visit_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Visit *visit = CONTAINER_OF(self, Visit, handler);
    return visit->revisit->answer(visit, site, reply, error);
}

/* Steps only count. A chain of a partial run stops where the stored one did. */
static bool visit_step(Chain *self, Error *error) {
    Visit *visit = CONTAINER_OF(self, Visit, chain);
    const Settings *settings = &visit->revisit->settings;
    const size_t *start = &visit->revisit->starts[visit->key.chain];
    if (++visit->steps <= settings->warmup + (start[1] - start[0]) * settings->thin)
        return true;
    error_set(error, NO_SPAN, "the stored chain has no more draws");
    return error_mark(error, ERROR_INTERRUPTED);
}

static bool visit_draw(Chain *self, Draw *draw, Error *error) {
    Visit *visit = CONTAINER_OF(self, Visit, chain);
    const Revisit *revisit = visit->revisit;
    visit->key.draw = (visit->steps - revisit->settings.warmup) / revisit->settings.thin - 1;
    struct iovec parts[] = {{&draw->statistics, sizeof draw->statistics},
                            {visit->values, revisit->quantities.count * sizeof(Value)}};
    size_t size = parts[0].iov_len + parts[1].iov_len;
    off_t offset = (off_t)((revisit->starts[visit->key.chain] + visit->key.draw) * size);
    if (preadv(fileno(revisit->spool), parts, COUNT_OF(parts), offset) != (ssize_t)size)
        return fail_spool(error);
    for (size_t index = 0; index < revisit->quantities.count; index++)
        choices_set(&visit->choices, index, visit->values[index]);
    if (!revisit->make(visit, error))
        return false;
    draw->count = visit->recorder.values.count;
    draw->quantities = visit->recorder.quantities.items;
    draw->values = visit->recorder.values.items;
    return true;
}

static void visit_save(const Chain *self, Buffer *checkpoint) {
    const Visit *visit = CONTAINER_OF(self, Visit, chain);
    chain_save_counts(self, visit->revisit->problem.model.program, checkpoint);
    BUFFER_PUT(checkpoint, visit->steps);
}

static void visit_free(Chain *self) {
    Visit *visit = CONTAINER_OF(self, Visit, chain);
    walker_free(&visit->walker);
    walker_free(&visit->origin);
    recorder_close(&visit->recorder);
    lookup_close(&visit->lookup);
    choices_free(&visit->choices);
    session_close(&visit->session);
    free(visit->values);
    free(visit);
}

static Chain *visit_start(const void *source, size_t index, Cursor *checkpoint, Error *error) {
    const Revisit *revisit = source;
    Visit *visit = NEW(Visit, 1);
    *visit =
        (Visit){.chain = {.step = visit_step, .draw = visit_draw, .save = visit_save, .free = visit_free},
                .handler = {visit_handle},
                .revisit = revisit,
                .key = {.seed = revisit->settings.seed, .chain = index},
                .values = NEW(Value, revisit->quantities.count)};
    session_open(&visit->session, &revisit->problem, NULL);
    visit->recorder = recorder_open(&visit->session.world, &visit->handler);
    for (size_t quantity = 0; quantity < revisit->quantities.count; quantity++)
        choices_entry(&visit->choices, revisit->quantities.items[quantity].name);
    visit->lookup = lookup_open(&visit->choices, &visit->session.world.addresses);
    if (checkpoint) {
        chain_load_counts(&visit->chain, revisit->problem.model.program, checkpoint);
        CURSOR_GET(checkpoint, visit->steps);
    }
    return chain_if_ready(&visit->chain, checkpoint && checkpoint->overrun
                                             ? fail_checkpoint(error)
                                             : trace_origin(&visit->session, &visit->origin, error));
}

Chains revisit_chains(Revisit *revisit, const char *reason) {
    return (Chains){.start = visit_start, .source = revisit, .reason = reason};
}

Run *revisit_record(Revisit *revisit, Run *run, Store *store, size_t threads, Error *error) {
    const RunFacts *facts = run_facts(run);
    Chains chains = revisit_chains(revisit, facts->reason);
    const Program *program = revisit->problem.model.program;
    Fit fit = {.problem = &revisit->problem,
               .recipe = {program->sources.items, .source_count = 1},
               .kind = facts->kind,
               .settings = revisit->settings,
               .chains = &chains,
               .threads = threads};
    Warnings warnings = {};
    Run *made = fit_run(store, &fit, &warnings, error);
    free(warnings.items);
    if (!made || model_goes_on(&revisit->problem.model, error))
        return made;
    run_close(made);
    return NULL;
}
