/* Which build of the *.lanes.c files runs. */
#pragma once

typedef enum InstructionSet { INSTRUCTIONS_PORTABLE, INSTRUCTIONS_AVX2, INSTRUCTIONS_AVX512 } InstructionSet;

/* The widest that this CPU has, or a narrower one named by the environment variable PROB_KERNELS. */
InstructionSet instruction_set_best(void);
const char *instruction_set_name(InstructionSet set);

/* LANES_DECLARE declares every build of an export, and LANES_PICK points at one of them. */
#ifdef __x86_64__
#define LANES_DECLARE(Type, name) extern const Type name##_portable, name##_avx2, name##_avx512
#define LANES_PICK(name, set)                                                                                \
    ((set) == INSTRUCTIONS_AVX512 ? &name##_avx512                                                           \
     : (set) == INSTRUCTIONS_AVX2 ? &name##_avx2                                                             \
                                  : &name##_portable)
#else
#define LANES_DECLARE(Type, name) extern const Type name##_portable
#define LANES_PICK(name, set) ((void)(set), &name##_portable)
#endif
