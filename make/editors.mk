# Tests editors/ and keeps its lists of words current.

.PHONY: test-editors editor-words

# What Debian lacks, or has only in an old version, comes from conda-forge.
EDITOR_TOOLS ?= $(BUILD)/editor-tools
$(EDITOR_TOOLS)/bin/tree-sitter:
	@command -v micromamba >/dev/null || { echo "The editors' tests need micromamba, which is missing." >&2; exit 1; }
	micromamba create -y -p $(abspath $(EDITOR_TOOLS)) --override-channels -c conda-forge \
	    tree-sitter-cli=0.26.7 nvim=0.12.2 code-server=4.114.0

# ONLY=Emacs picks tests by name.
test-editors: $(BUILD)/prob $(EDITOR_TOOLS)/bin/tree-sitter packages-editors
	$(call step,test,tests/editors) PROB=$(abspath $<) EDITOR_TOOLS=$(abspath $(EDITOR_TOOLS)) \
	    python3 -B -m unittest discover -s tests/editors $(ONLY:%=-k %)

editor-words: $(BUILD)/tests/words/suite
	@PROB_REWRITE=1 $<
