#include "value/map.h"

enum { DIGIT_BITS = 4, BRANCHES = 1 << DIGIT_BITS };

/* A radix tree that is as tall as its largest key needs. */
typedef struct MapNode {
    Object object;
    unsigned shift; /* of this node's digit; 0 in a leaf */
    Value branches[BRANCHES];
} MapNode;

static Value node_new(unsigned shift) {
    MapNode *node = object_new(offsetof(MapNode, branches), BRANCHES);
    node->shift = shift;
    return value_object(VALUE_INTERNAL, node);
}

static MapNode *node_of(Value map) {
    return (MapNode *)map.object;
}

static bool reaches(Value map, uint64_t key) {
    return map.type && key >> node_of(map)->shift < BRANCHES;
}

static unsigned digit(const MapNode *node, uint64_t key) {
    return (key >> node->shift) % BRANCHES;
}

Value map_get(Value map, uint64_t key) {
    if (!reaches(map, key))
        return NO_VALUE;
    for (;;) {
        const MapNode *node = node_of(map);
        map = node->branches[digit(node, key)];
        if (!node->shift || !map.type)
            return map;
    }
}

Value *map_entry(Value *map, uint64_t key) {
    if (!map->type)
        *map = node_new(0);
    while (!reaches(*map, key)) {
        Value root = node_new(node_of(*map)->shift + DIGIT_BITS);
        node_of(root)->branches[0] = *map;
        *map = root;
    }
    for (;;) {
        MapNode *node = value_unshare(map);
        map = &node->branches[digit(node, key)];
        if (!node->shift)
            return map;
        if (!map->type)
            *map = node_new(node->shift - DIGIT_BITS);
    }
}

static Value first_from(const MapNode *node, uint64_t *key) {
    uint64_t from = *key;
    for (unsigned branch = digit(node, from); branch < BRANCHES; branch++) {
        if (branch > digit(node, from))
            *key = ((from >> node->shift) / BRANCHES * BRANCHES + branch) << node->shift;
        Value found = node->branches[branch];
        if (found.type && node->shift)
            found = first_from(node_of(found), key);
        if (found.type)
            return found;
    }
    return NO_VALUE;
}

Value map_next(Value map, uint64_t *key) {
    return reaches(map, *key) ? first_from(node_of(map), key) : NO_VALUE;
}
