/* Shows an explanation by source line. */
#pragma once

#include "infer/explain.h"

/* Puts the remarks in the order of the source, with those on `model` first. */
void explanation_sort(Explanation *explanation, const Source *model);
/* These two need it sorted. */
void explanation_print(FILE *stream, const Explanation *explanation, const Source *model);
void explanation_json(Buffer *json, const Explanation *explanation, const Warnings *warnings);
