#include "math/instruction_set.h"

#include <stdlib.h>
#include <string.h>

static InstructionSet widest_supported(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return INSTRUCTIONS_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return INSTRUCTIONS_AVX2;
#endif
    return INSTRUCTIONS_PORTABLE;
}

InstructionSet instruction_set_best(void) {
    InstructionSet widest = widest_supported();
    const char *wanted = getenv("PROB_KERNELS");
    for (InstructionSet set = INSTRUCTIONS_PORTABLE; wanted && set < widest; set++)
        if (!strcmp(wanted, instruction_set_name(set)))
            return set;
    return widest;
}

const char *instruction_set_name(InstructionSet set) {
    static const char *const names[] = {"portable", "avx2", "avx512"};
    return names[set];
}
