/* Every error that can be found without running anything. */
#pragma once

#include "syntax/survey.h"

/* Surveys the source, checks its calls, and orders the errors by their place in it. A NULL importer reads
   files. */
void review_source(Survey *survey, Source source, Importer *importer);
/* Puts in its order an error that another reading of the same source placed. It stands for any error at that
   place, or at none. */
void review_add(Survey *survey, Error error);
