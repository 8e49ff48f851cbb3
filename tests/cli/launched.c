/* A build without MPI, started as a launcher would start it. tests/cluster has the rest. */
#include "expect.h"

Test(launched, a_build_without_mpi_refuses_to_be_one_of_several) {
    static const char *const SEVERAL[] = {"PMI_SIZE=4", "OMPI_COMM_WORLD_SIZE=4", "SLURM_STEP_NUM_TASKS=4"};
    static const char *const ALONE[] = {"PMI_SIZE=1 SLURM_STEP_NUM_TASKS=4", "PMI_SIZE=4 PROB_MPI=0",
                                        "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1", "SLURM_NTASKS=4"};
    Shell shell = shell_open();
    shell_succeed(&shell, "cp \"$PROB\" plain");
    for (size_t index = 0; index < COUNT_OF(SEVERAL); index++) {
        ShellResult result = shell_run(&shell, "%s ./plain examples/coin.prob", SEVERAL[index]);
        cr_expect_eq(result.status, 1);
        EXPECT_HAS(result.err, "one of 4 processes of a job, but this Prob was built without MPI");
    }
    ShellResult result = shell_run(&shell, "./plain examples/coin.prob --shard");
    cr_expect_eq(result.status, 1);
    EXPECT_HAS(result.err, "--shard needs a cluster, but this Prob was built without MPI");
    shell_succeed(&shell, "! test -e coin.trace && echo broken >prob-mpi.so");
    EXPECT_HAS(shell_run(&shell, "PMI_SIZE=2 ./plain examples/coin.prob").err, "MPI cannot be loaded");
    for (size_t index = 0; index < COUNT_OF(ALONE); index++) /* these never load the library */
        shell_succeed(&shell, "%s ./plain examples/coin.prob", ALONE[index]);
    shell_close(&shell);
}
