#include "model.h"

#include <criterion/criterion.h>
#include <string.h>

TestModel *test_model_new(const char *source) {
    TestModel *model = NEW(TestModel, 1);
    Environment environment = {&model->interner, global_count(), global_name, NULL};
    Error error;
    bool parsed =
        program_parse(&model->program, &environment, (Source){"test.prob", source, strlen(source)}, &error);
    cr_assert(parsed, "%s in\n%s", error.message, source);
    model->dataset = dataset_new(&model->interner, NULL);
    model->problem = (Problem){
        .model = {&model->program, model->dataset, text_intern_string(&model->interner, "result"), NULL},
        .forced = &model->forced,
        .given = &model->given};
    return model;
}

void test_model_free(TestModel *model) {
    choices_free(&model->forced);
    choices_free(&model->given);
    dataset_free(model->dataset);
    program_free(&model->program);
    interner_free(&model->interner);
    free(model);
}
