#include "handlers/handlers.h"

static bool replay_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    const Replay *replay = CONTAINER_OF(self, Replay, handler);
    if (site->kind == SITE_SAMPLE && !lookup_site(replay->choices, site, reply, error))
        return false;
    if (reply->type)
        return true;
    if (replay->next)
        return replay->next->handle(replay->next, site, reply, error);
    if (site->kind != SITE_SAMPLE)
        return true;
    Phrase name = address_brief(site->address);
    error_set(error, NO_SPAN, "no value is given for `%s`", name.text);
    return error_hint(error, "every choice needs one, as in `--at '%s=VALUE'`", name.text);
}

Replay replay_handler(Lookup *choices, Handler *next) {
    return (Replay){.handler = {replay_handle}, .choices = choices, .next = next};
}
