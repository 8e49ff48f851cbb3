# Builds the program.

# Contraction would make the bits of a result depend on the instruction set.
LANGUAGE := -std=c23 -D_GNU_SOURCE -Isrc -I$(BUILD)/generated -pthread -ffp-contract=off -fno-math-errno
CLANG := clang-22
WARNINGS := -Wall -Wextra -Werror
# Loading these as shared libraries would slow the start of every command. SLEEF comes only as one.
STATIC ?= yes
ARCHIVES := -lgsl -lgslcblas -lsqlite3 -ljansson -lcsv -ledit
STATIC_ARCHIVES := -Wl,-Bstatic $(ARCHIVES) -ltinfo -lbsd -lmd -Wl,-Bdynamic
LIBRARIES = $(if $(STATIC),$(STATIC_ARCHIVES),$(ARCHIVES)) -lsleef -lm -pthread

COMPILE = $(call step,compile) $(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
# A run records the build ID, which not every linker writes unasked.
LINK = $(call step,link) $(CC) -Wl,--build-id $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# A *.lanes.c file is compiled once for each instruction set; see src/math/lanes.h.
INSTRUCTION_SETS := portable $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
FLAGS_portable := -DLANES_PORTABLE
FLAGS_avx2 := -DLANES_AVX2 -mavx2 -mfma
FLAGS_avx512 := -DLANES_AVX512 -mavx512f -mavx512dq -mavx512vl -mfma

C_FILES := $(sort $(shell find src tests -name '*.[ch]'))
SOURCES := $(filter src/%.c,$(C_FILES))
LANE_SOURCES := $(filter %.lanes.c,$(SOURCES))
MPI_SOURCE := src/cluster/mpi.c
GENERATED := lexer parser modules
DESCRIBE_SOURCES := $(filter src/cli/describe/%,$(SOURCES))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(LANE_SOURCES) $(DESCRIBE_SOURCES) $(MPI_SOURCE) src/cli/main.c,$(SOURCES))) \
    $(foreach set,$(INSTRUCTION_SETS),$(LANE_SOURCES:%.lanes.c=$(BUILD)/%.$(set).o)) \
    $(GENERATED:%=$(BUILD)/generated/%.o)

$(BUILD)/prob: $(BUILD)/src/cli/main.o $(BUILD)/libprob.a
	$(LINK)

# Prints the man page and the completions.
$(BUILD)/describe: $(DESCRIBE_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libprob.a
	$(LINK)

$(BUILD)/libprob.a: $(OBJECTS)
	$(call step,archive) rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/%.o: %.c | packages-build
	$(COMPILE) $(WARNINGS)

define lane_rule
$(BUILD)/%.$(1).o: %.lanes.c | packages-build
	$$(COMPILE) $(WARNINGS) $(FLAGS_$(1))
endef
$(foreach set,$(INSTRUCTION_SETS),$(eval $(call lane_rule,$(set))))

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(COMPILE)

$(BUILD)/generated/lexer.c: grammar/lexer.re | packages-build
	$(call step,re2c) re2c -W -Werror -8 --input-encoding utf8 --encoding-policy fail --no-generation-date -i $< -o $@

# Lemon leaves an unchanged header's time as it was.
$(BUILD)/generated/parser.c $(BUILD)/generated/parser.h &: grammar/parser.y | packages-build
	$(call step,lemon) lemon -q -d$(@D) $< && touch $(@D)/parser.h

$(BUILD)/generated/modules.o: LANGUAGE += --embed-dir=.
$(BUILD)/generated/modules.c: scripts/embed-modules stdlib $(wildcard stdlib/*.prob) | packages-build
	$(call step,embed) $< $(sort $(filter %.prob,$^)) >$@

# What includes syntax/token.h needs the token numbers before its first compilation.
$(filter $(addprefix $(BUILD)/,src/syntax/% src/repl/% src/lsp/% src/workflow/review.o src/cli/% generated/%),$(OBJECTS)): \
    $(BUILD)/generated/parser.h

-include $(shell find $(addprefix $(BUILD)/,src tests generated) -name '*.d' 2>/dev/null)
