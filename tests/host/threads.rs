//! Option `parallel`, on both OpenMP runtimes.

use crate::support::*;

const RUNTIMES: [&str; 2] = ["-fopenmp=libgomp", "-fopenmp=libomp"];

#[test]
fn any_team_and_schedule_gives_the_same_bits() {
    let sandbox = programs();
    let flags = "-O3 -march=native -DN=331 families.c";
    sandbox.run(&format!("clang-22 {flags} -o plain"));
    let expected = sandbox.run("./plain").stdout;
    for schedule in ["static", "dynamic"] {
        let options = format!("-mllvm -polynest=force;parallel;schedule={schedule}");
        sandbox.run(&format!("{TRACED} {options} {flags} -c"));
        assert_contains(&sandbox.run("llvm-nm-22 families.o").stdout, "GOMP_parallel");
        for runtime in RUNTIMES {
            sandbox.run(&format!("clang-22 {runtime} families.o"));
            for threads in [1, 2, 3, 7] {
                let run = format!("env OMP_WAIT_POLICY=passive OMP_NUM_THREADS={threads} ./a.out");
                let printed = sandbox.assert_runs_fast(&run).stdout;
                assert_eq!(printed, expected, "{schedule} {runtime} {threads}");
            }
        }
    }
}

#[test]
fn no_team_starts_inside_the_programs_own_region() {
    let sandbox = programs();
    sandbox.run(&format!("{CLANG} -O3 -mllvm -polynest=parallel -c product.c"));
    for runtime in RUNTIMES {
        sandbox.run(&format!("clang-22 {runtime} teams.c product.o -Wl,--wrap=GOMP_parallel"));
        for (threads, alone) in [(1, "serial"), (3, "threaded")] {
            let printed = sandbox.run(&format!("env OMP_NUM_THREADS={threads} ./a.out")).stdout;
            assert_eq!(printed, format!("alone {alone}, inside serial\n"), "{runtime}");
        }
    }
}

#[test]
fn threads_leave_errno_rounding_and_fork_as_they_were() {
    let sandbox = programs();
    sandbox.run("clang-22 -O2 thread_state.c -lm -o plain");
    let expected = sandbox.run("./plain").stdout;
    let options = "-mllvm -polynest=force;parallel;schedule=static";
    sandbox.run(&format!("{TRACED} {options} -O2 -c thread_state.c"));
    for runtime in RUNTIMES {
        sandbox.run(&format!("clang-22 {runtime} thread_state.o -lm"));
        let printed = sandbox.assert_runs_fast("env OMP_NUM_THREADS=3 ./a.out").stdout;
        assert_eq!(printed, expected, "{runtime}");
    }
}
