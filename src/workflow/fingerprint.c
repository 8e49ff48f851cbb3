#include "workflow/fingerprint.h"

#include "base/version.h"
#include "math/instruction_set.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>

static size_t note_padded(size_t length) {
    return (length + 3) / 4 * 4;
}

static void append_build_id(Buffer *text, const char *notes, size_t length) {
    for (const char *end = notes + length; notes + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const void *)notes;
        const char *content = notes + sizeof *note + note_padded(note->n_namesz);
        for (size_t index = 0; note->n_type == NT_GNU_BUILD_ID && index < note->n_descsz; index++)
            buffer_format(text, "%02x", (unsigned char)content[index]);
        notes = content + note_padded(note->n_descsz);
    }
}

/* The first object is the program itself, and the linker has hashed it already. */
static int identify_binary(struct dl_phdr_info *object, size_t size, void *text) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
        if (part->p_type == PT_NOTE) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            append_build_id(text, (const char *)(object->dlpi_addr + part->p_vaddr), part->p_memsz);
    return 1;
}

Phrase fingerprint_here(void) {
    Buffer text = {};
    dl_iterate_phdr(identify_binary, &text);
    buffer_format(&text, " %s", instruction_set_name(instruction_set_best()));
    return phrase_take(&text);
}

static const char *instructions_of(const char *fingerprint) {
    const char *space = strchr(fingerprint, ' ');
    return space ? space + 1 : "";
}

Phrase fingerprint_mismatch(const RunFacts *facts) {
    Phrase here = fingerprint_here();
    Buffer text = {};
    if (strncmp(here.text, facts->fingerprint, strcspn(here.text, " ") + 1) != 0)
        buffer_format(&text,
                      "run %" PRId64 " was made by another build of Prob (%.16s, %.8s; this is %s, %.8s)",
                      facts->number, facts->version, facts->fingerprint, PROB_VERSION, here.text);
    else if (strcmp(here.text, facts->fingerprint) != 0)
        buffer_format(&text, "run %" PRId64 " was made on another kind of processor (%.16s; this is %s)",
                      facts->number, instructions_of(facts->fingerprint), instructions_of(here.text));
    return phrase_take(&text);
}
