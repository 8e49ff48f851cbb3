# Checks and mends the form of the sources.

.PHONY: lint lint-format lint-layers lint-scripts lint-python lint-prob format

PYTHON_FOLDERS := bench tests/editors tests/install
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

lint: packages-build packages-test packages-lint
	@$(MAKE) $(MAKE_ALL_OF) -s lint-format lint-layers lint-scripts lint-python lint-prob $(TIDY_STAMPS)

lint-format:
	$(CLANG:clang%=clang-format%) --dry-run --Werror $(C_FILES) editors/tree-sitter/src/scanner.c

lint-layers:
	scripts/check-layers

lint-scripts:
	shellcheck .ci/run $(shell grep -rlE '^#!/.*\<(ba)?sh$$' scripts packaging)

lint-python:
	ruff check --quiet $(PYTHON_FOLDERS)
	ruff format --quiet --diff $(PYTHON_FOLDERS)
	mypy --no-error-summary bench

lint-prob: $(BUILD)/prob
	$< fmt --check examples stdlib

$(BUILD)/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES)) $(BUILD)/generated/parser.h
	$(call step,tidy,$<) $(CLANG:clang%=clang-tidy%) --quiet $< -- $(LANGUAGE) $(CPPFLAGS) -fno-caret-diagnostics \
	    $(if $(filter %.lanes.c,$<),$(FLAGS_portable)) && touch $@

format: packages-lint $(BUILD)/prob
	@$(BUILD)/prob fmt examples stdlib
	@$(CLANG:clang%=clang-format%) -i $(C_FILES) editors/tree-sitter/src/scanner.c
	@ruff format --quiet $(PYTHON_FOLDERS)
