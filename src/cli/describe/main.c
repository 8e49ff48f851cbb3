#include "cli/describe/describe.h"

#include <string.h>

int main(int count, char **words) {
    if (count == 3 && !strcmp(words[1], "man"))
        describe_man(words[2]);
    else if (count == 2 && !strcmp(words[1], "bash"))
        describe_bash();
    else if (count == 2 && !strcmp(words[1], "zsh"))
        describe_zsh();
    else if (count == 2 && !strcmp(words[1], "fish"))
        describe_fish();
    else {
        fputs("Usage: describe man FOLDER | bash | zsh | fish\n", stderr);
        return EXIT_FAILURE;
    }
    return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
