/* A model from text, for tests below the command line. */
#pragma once

#include "infer/infer.h"

typedef struct TestModel {
    Interner interner;
    Program program;
    Dataset *dataset;
    Choices forced, given;
    Problem problem;
} TestModel;

/* Fails the test if the text does not parse. */
TestModel *test_model_new(const char *source);
void test_model_free(TestModel *model);
