#include "handlers/handlers.h"

static bool substitute_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    const Substitute *substitute = CONTAINER_OF(self, Substitute, handler);
    if (site->kind != SITE_OBSERVE)
        return substitute->next->handle(substitute->next, site, reply, error);
    if (!lookup_site(substitute->observed, site, reply, error))
        return false;
    if (!reply->type) {
        error_set(error, NO_SPAN, "`%s` is observed in some runs only, so it has no simulated value",
                  address_brief(site->address).text);
        return error_hint(error, "give an observation one name in every branch");
    }
    Site observed = *site;
    observed.value = *reply;
    Value ignored = NO_VALUE;
    bool handled = substitute->next->handle(substitute->next, &observed, &ignored, error);
    value_release(ignored);
    return handled;
}

Substitute substitute_handler(Lookup *observed, Handler *next) {
    return (Substitute){.handler = {substitute_handle}, .observed = observed, .next = next};
}
