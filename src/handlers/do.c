#include "handlers/handlers.h"

static bool do_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    const Do *intervention = CONTAINER_OF(self, Do, handler);
    if (site->kind == SITE_SAMPLE && !lookup_site(intervention->forced, site, reply, error))
        return false;
    return reply->type || intervention->next->handle(intervention->next, site, reply, error);
}

Do do_handler(Lookup *forced, Handler *next) {
    return (Do){.handler = {do_handle}, .forced = forced, .next = next};
}
