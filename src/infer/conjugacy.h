/* Continuous choices whose posterior is in their prior's family. */
#pragma once

#include "graph/graph.h"

/* Gives every choice that is TREAT_BY_NUTS its posterior, by variable and frozen in `arena`, and treats it by
   conjugacy. If one has no such posterior, nothing changes, and the ERROR_UNSTAGEABLE says where. */
const Value *conjugacy_find(Network *network, Arena *arena, Error *error);
