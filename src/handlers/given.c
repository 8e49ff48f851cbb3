#include "handlers/handlers.h"

static bool given_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    const Given *given = CONTAINER_OF(self, Given, handler);
    if (site->kind == SITE_SAMPLE && !lookup_site(given->given, site, reply, error))
        return false;
    if (!reply->type)
        return given->next->handle(given->next, site, reply, error);
    Site observed = *site;
    observed.kind = SITE_OBSERVE;
    observed.value = *reply;
    observed.given = true;
    Value ignored = NO_VALUE;
    bool handled = given->next->handle(given->next, &observed, &ignored, error);
    value_release(ignored);
    return handled;
}

Given given_handler(Lookup *given, Handler *next) {
    return (Given){.handler = {given_handle}, .given = given, .next = next};
}
