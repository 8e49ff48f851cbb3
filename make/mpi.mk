# Builds and tests the optional library through which the program uses MPI; see src/cluster/transport.h.

.PHONY: mpi

MPICC ?= mpicc
MPIRUN ?= mpirun

mpi: $(BUILD)/prob $(BUILD)/prob-mpi.so

$(BUILD)/prob-mpi.so: $(MPI_SOURCE) src/cluster/transport.h | packages-mpi
	$(call step,link) $(MPICC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) $(LDFLAGS) -shared -fPIC $< -o $@

test-cluster: mpi
test-cluster: export MPIRUN := $(MPIRUN)

# MPICH and Open MPI both answer -show with their compiler's command.
$(MPI_SOURCE:%.c=$(BUILD)/%.tidy): override CPPFLAGS += $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
$(MPI_SOURCE:%.c=$(BUILD)/%.tidy): | packages-mpi
