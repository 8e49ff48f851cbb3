# Installs and packs the program; see docs/install.md.

.PHONY: install uninstall dist deb test-install

# The scripts read these from the environment, so a path may hold spaces and quotes.
PREFIX ?= /usr/local
export PREFIX DESTDIR

VERSION := $(shell sed -n 's/.*PROB_VERSION "\(.*\)"/\1/p' src/base/version.h)

# Once the MPI library has been asked for, it is kept up to date with the program.
all: $(if $(filter mpi,$(MAKECMDGOALS))$(wildcard $(BUILD)/prob-mpi.so),mpi)

install: all
	@packaging/files install $(BUILD)/prob $(BUILD)/describe

uninstall:
	@packaging/files uninstall

dist:
	@packaging/tarball $(BUILD) prob-$(VERSION)

# A package links every library as a shared one, so that it gets the system's security updates.
$(BUILD)/shared/prob: override STATIC :=
$(BUILD)/shared/prob: $(BUILD)/src/cli/main.o $(BUILD)/libprob.a
	$(LINK)

deb: $(BUILD)/shared/prob $(BUILD)/describe packages-deb
	@packaging/deb $(BUILD) $(VERSION)

# ONLY=Zsh picks tests by name.
test-install: all mpi packages-deb packages-install
	$(call step,test,tests/install) BUILD=$(BUILD) python3 -B -m unittest discover -s tests/install $(ONLY:%=-k %)
