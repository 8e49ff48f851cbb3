#include "math/instruction_set.h"

#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

/* The loader has asked the processor already, and asking again is slow in a virtual machine. */
static InstructionSet widest_supported(void) {
#ifdef __x86_64__
    if (CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512VL))
        return INSTRUCTIONS_AVX512;
    if (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA))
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
