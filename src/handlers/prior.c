#include "handlers/handlers.h"

Random address_stream(RandomKey key, const Address *address) {
    key.update = hash_combine(key.update, address->hash);
    return random_stream(key);
}

static bool prior_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    const Prior *prior = CONTAINER_OF(self, Prior, handler);
    if (!site->distribution || (site->kind == SITE_OBSERVE && (!prior->simulates || site->given)))
        return true;
    Random random = address_stream(prior->key, site->address);
    return distribution_sample(site->distribution, &random, reply, error);
}

Prior prior_handler(RandomKey key, bool simulates) {
    return (Prior){.handler = {prior_handle}, .key = key, .simulates = simulates};
}
