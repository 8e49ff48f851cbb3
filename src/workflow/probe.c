#include "workflow/probe.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIES = 30 };

const Address *address_row(const Address *address) {
    const Address *row = NULL;
    for (; address; address = address->parent)
        row = address->type ? address : row;
    return row;
}

static void append_names(Buffer *text, const Address *address) {
    if (address->parent)
        append_names(text, address->parent);
    if (!address->type)
        buffer_format(text, "%s%s", text->length ? "." : "", address->text->bytes);
}

static const Text *intern_taken(Interner *interner, Buffer *text) {
    const Text *interned = text_intern(interner, buffer_string(text), text->length);
    buffer_free(text);
    return interned;
}

const Text *address_stem(Interner *interner, const Address *address) {
    Buffer text = {};
    append_names(&text, address);
    return intern_taken(interner, &text);
}

const Text *quantity_stem(Interner *interner, const StoredQuantity *quantity) {
    Buffer text = {};
    for (const char *next = quantity->family; *next; next++)
        buffer_append(&text, next, !strchr("[]", *next));
    return intern_taken(interner, &text);
}

/* NaN where the value does not suit the site. */
static double density_at(const Site *site, Value value) {
    Real log_prob;
    Error ignored;
    return site_log_prob(NULL, site, value, &log_prob, &ignored) ? log_prob.number : NAN;
}

static bool draw_at(const Probe *probe, const Site *site, Value *reply, Error *error) {
    Random random = address_stream(probe->key, site->address);
    return distribution_sample(site->distribution, &random, reply, error);
}

static bool note_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Probe *probe = CONTAINER_OF(self, Probe, handler);
    bool is_choice = site->kind == SITE_SAMPLE && site->node->kind == NODE_SAMPLE;
    Error partly_stored;
    if (is_choice && !lookup_site(&probe->stored, site, reply, &partly_stored))
        *reply = NO_VALUE;
    if (site->kind == SITE_SAMPLE && !reply->type && !draw_at(probe, site, reply, error))
        return false;
    Value value = value_retain(reply->type ? *reply : site->value);
    VECTOR_PUSH(probe->sites,
                (ProbedSite){site->address, site->node, value, density_at(site, value), is_choice});
    VECTOR_EXTEND(probe->positions, site->address->id + (size_t)1);
    probe->positions.items[site->address->id] = (uint32_t)probe->sites.count;
    return true;
}

void probe_open(Probe *probe, const Problem *problem, const Choices *stored) {
    *probe = (Probe){.handler = {note_site}};
    session_open(&probe->session, problem, NULL);
    probe->stored = lookup_open(stored, &probe->session.world.addresses);
}

static void forget(Probe *probe) {
    for (size_t index = 0; index < probe->sites.count; index++)
        value_release(probe->sites.items[index].value);
    probe->sites.count = probe->positions.count = 0;
    walker_free(&probe->walker);
}

void probe_close(Probe *probe) {
    forget(probe);
    free(probe->sites.items);
    free(probe->positions.items);
    lookup_close(&probe->stored);
    session_close(&probe->session);
}

bool probe_walk(Probe *probe, Error *error) {
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        forget(probe);
        probe->key.draw++;
        probe->walker = walker_start(&probe->session.world);
        if (session_run(&probe->session, &probe->walker, &probe->handler, error))
            return true;
        if (error->kind != ERROR_REJECTED)
            break;
    }
    return false;
}

typedef struct Move {
    Handler handler;
    Probe *probe;
    const Address *moved;
    Reach *reach;
    const Node *last_reached;
} Move;

static bool draw_another(Probe *probe, const Site *site, Value former, Value *reply, Error *error) {
    if (distribution_event(site->distribution).improper && value_is_number(former)) {
        *reply = value_real(value_to_double(former) + 1);
        return true;
    }
    for (size_t tries = 0; tries < MOST_TRIES && (!tries || !value_compare(*reply, former)); tries++) {
        probe->key.draw++;
        if (!draw_at(probe, site, reply, error))
            return false;
        if (value_is_object(*reply) || !former.type || value_is_object(former))
            return true;
    }
    if (former.type == VALUE_BOOLEAN) /* the other value may be too rare to be drawn */
        *reply = value_boolean(!former.integer);
    else if (former.type == VALUE_INTEGER && !value_compare(*reply, former))
        *reply = value_integer(former.integer > 0 ? former.integer - 1 : former.integer + 1);
    return true;
}

static void note_reach(Move *move, const Site *site) {
    const Address *row = address_row(site->address);
    const Address *own = address_row(move->moved);
    bool within = row && own && row->type == own->type && row->integer == own->integer;
    move->reach->within |= within;
    move->reach->beyond |= !within;
    if (site->node->kind != NODE_OBSERVE)
        return;
    move->reach->wide |= site->node == move->last_reached;
    move->last_reached = site->node;
}

static bool move_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Move *move = CONTAINER_OF(self, Move, handler);
    Probe *probe = move->probe;
    uint32_t id = site->address->id;
    uint32_t position = id < probe->positions.count ? probe->positions.items[id] : 0;
    ProbedSite former = position ? probe->sites.items[position - 1] : (ProbedSite){};
    if (site->address != move->moved) {
        double now = position ? density_at(site, site->kind == SITE_SAMPLE ? former.value : site->value) : 0;
        if (position && (now == former.log_prob || (isnan(now) && isnan(former.log_prob)))) {
            *reply = site->kind == SITE_SAMPLE ? value_retain(former.value) : NO_VALUE;
            return true;
        }
        note_reach(move, site);
    }
    if (move->reach->beyond)
        return error_set(error, NO_SPAN, "nothing more is to be learnt");
    return !site->distribution || draw_another(probe, site, former.value, reply, error);
}

/* A move that makes a later parameter invalid ends early, and what it reached until then counts. */
void probe_move(Probe *probe, size_t position, Reach *reach) {
    Move move = {{move_site}, probe, probe->sites.items[position].address, reach, NULL};
    Walker walker = walker_start(&probe->session.world);
    Error ended;
    session_run(&probe->session, &walker, &move.handler, &ended);
    walker_free(&walker);
}
