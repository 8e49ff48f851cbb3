/* A model with its data and interventions, opened from the words that a user typed. */
#pragma once

#include "store/store.h"

typedef VECTOR(const char *) Words;

/* What it points to must outlive the project. */
typedef struct ProjectRequest {
    const char *path;       /* of the model */
    const char *text;       /* if given, it stands for what the file holds */
    bool extends_stored;    /* the text is a stored run's model with additions, and keeps its imports */
    const char *expression; /* stands for the model if there is no path */
    const char *encoding;   /* of the data files; NULL for UTF-8 */
    Strings data;           /* each FILE or NAME=FILE */
    Strings set;            /* each NAME=EXPR */
    Strings forced, given;  /* each ADDRESS=EXPR */
} ProjectRequest;

/* Starts zeroed, and must not move once it is open. Close it only when no error that points into its sources
   is needed, also after a failure. */
typedef struct Project {
    Problem problem;
    Recipe recipe;
    Warnings warnings;
    Interner interner;
    Program program;
    Dataset *dataset;
    Dataset *stored; /* a stored run's data, which is the base of `dataset`; or NULL */
    Choices forced, given;
    Arena arena;                   /* holds the values of expressions */
    VECTOR(Program *) expressions; /* which point into these */
    VECTOR(Dataset *) side_files;  /* of choices */
} Project;

bool project_open(Project *project, const ProjectRequest *request, Error *error);
/* Opens the problem of a stored run, which must outlive the project. With no `changes` it reads no file.
   Their `path` is an edited model, their data hides stored data of the same name, and their interventions
   join the stored ones or replace those at the same address. */
bool project_open_run(Project *project, Run *run, const ProjectRequest *changes, Error *error);
/* The same, from a recipe whose data is already in `project->stored`. */
bool project_open_recipe(Project *project, const Recipe *recipe, const ProjectRequest *changes, Error *error);
/* Whether this name was bound by the request, and not by the stored run. */
bool project_binds_anew(const Project *project, const Text *name);
/* Parses `text` in place of the model, with the model's own imports. */
bool project_parse_variant(Project *project, Program *program, const Buffer *text, Error *error);
void project_close(Project *project);

/* The first `=` outside brackets, since a key may hold one; or NULL. */
const char *project_find_equals(const char *text);
/* Adds ADDRESS=EXPR to `choices`. `option` is how the user gave it, such as "--at". */
bool project_add_choice(Project *project, Choices *choices, const char *option, const char *assignment,
                        Error *error);
/* Likewise, but text that is no assignment names a JSON file with a value for each address. */
bool project_add_choices(Project *project, Choices *choices, const char *option, const char *text,
                         Error *error);

/* The `pure` value of a model that has no effects. It lives as long as the project. */
bool project_evaluate(Project *project, Value *value, Error *error);

/* Finds what errors it can without sampling. If the model needs data and has been given none, that is only
   syntax and names, and `*unbound` is the first name that it needs; otherwise it is NULL. */
bool project_check(Project *project, const Text **unbound, Error *error);

/* `<model name>.trace`, in the current folder. It lives as long as the project. */
const char *project_store_path(Project *project);

/* One stored draw at a time, as a table for the replay handler: open a Lookup on `choices` once, and load
   draw after draw. The table holds every quantity, and its entries are numbered as the run's quantities are.
 */
typedef struct StoredDraw {
    Choices choices;
    Row row; /* as run_row gave it */
    Run *run;
    Interner *interner;
} StoredDraw;

StoredDraw stored_draw_open(Project *project, Run *run);
/* Chains and draws count from 0. */
bool stored_draw_load(StoredDraw *stored, size_t chain, size_t draw, Error *error);
/* A quantity's value in `row`, with a label interned in the project. */
Value stored_draw_value(const StoredDraw *stored, size_t quantity);
void stored_draw_close(StoredDraw *stored);

/* An error if the run has no draw. */
bool run_check_draws(const RunFacts *facts, Error *error);
