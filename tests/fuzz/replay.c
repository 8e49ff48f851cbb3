/* Stands in for libFuzzer under any compiler: gives a harness each file that is named, by its full path. */
#include "harness.h"

int main(int count, char **words) {
    EXPECT(count > 1, "no inputs");
    LLVMFuzzerInitialize(&count, &words);
    for (char **path = words + 1; *path; path++) {
        FILE *file = fopen(*path, "rb");
        Buffer bytes = {};
        EXPECT(file && buffer_read_stream(&bytes, file, *path, INT32_MAX, &(Error){}), "cannot read %s",
               *path);
        fclose(file);
        setenv("FUZZ_INPUT", *path, true);
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_string(&bytes), bytes.length);
        buffer_free(&bytes);
    }
}
