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

const PARALLEL: &str = "-O2 -mllvm -polynest=force;parallel;schedule=static";
/// What `worker_flags.c` prints.
const FLAGS: &str = "100 010 101 000 ";

#[test]
fn the_flags_of_each_thread_reach_the_caller() {
    let sandbox = programs();
    sandbox.run(&format!("{TRACED} {PARALLEL} -c worker_flags.c"));
    for runtime in RUNTIMES {
        sandbox.run(&format!("clang-22 {runtime} worker_flags.o -lm"));
        let printed = sandbox.assert_runs_fast("env OMP_NUM_THREADS=3 ./a.out").stdout;
        assert_eq!(printed, FLAGS, "{runtime}");
    }
}

#[test]
fn the_flags_reach_the_caller_on_aarch64() {
    let sandbox = programs();
    let target = "--target=aarch64-linux-gnu -fuse-ld=lld -static";
    sandbox.run(&format!("{TRACED} {PARALLEL} {target} worker_flags.c -lm -l:libgomp.a"));
    let run = "env OMP_NUM_THREADS=3 qemu-aarch64 ./a.out";
    assert_eq!(sandbox.assert_runs_fast(run).stdout, FLAGS);
}

#[test]
fn a_child_does_not_wait_for_threads_that_others_started() {
    let sandbox = programs();
    sandbox.run(&format!("{TRACED} {PARALLEL} -fPIC -c worker_flags.c"));
    for runtime in RUNTIMES {
        sandbox.run(&format!("clang-22 {runtime} -shared worker_flags.o -lm -o kernel.so"));
        sandbox.run(&format!("clang-22 {runtime} late_fork.c"));
        for loading in ["", "early"] {
            let run = format!("env OMP_NUM_THREADS=3 ./a.out {loading}");
            assert_eq!(
                sandbox.assert_runs_fast(&run).stdout,
                "9 9 status 0",
                "{runtime} {loading}"
            );
        }
    }
}

#[test]
fn system_calls_use_no_name_of_the_program_and_cancel_no_thread() {
    let sandbox = programs();
    let main = r#"#include <pthread.h>
        #include <stdio.h>
        double open[200 * 200] = {3}, close[200 * 200], read, getpid, mmap, munmap;
        void kernel(int n, double *a, double *b, double *c);
        void *work(void *done) {
          pthread_cancel(pthread_self());
          kernel(200, open, open, close);
          return done;
        }
        int main(void) {
          pthread_t thread;
          void *result;
          pthread_create(&thread, 0, work, close);
          pthread_join(thread, &result);
          printf("%d %g", result == close, close[0]);
        }"#;
    sandbox.write("names.c", main);
    sandbox.run(&format!("{TRACED} {PARALLEL} -c transposed.c"));
    // libomp itself calls some of those names, so there the program must keep them to itself.
    for (runtime, flags) in RUNTIMES.into_iter().zip(["", "-fvisibility=hidden"]) {
        sandbox.run(&format!("clang-22 {runtime} {flags} names.c transposed.o"));
        let printed = sandbox.assert_runs_fast("env OMP_NUM_THREADS=3 ./a.out").stdout;
        assert_eq!(printed, "1 9", "{runtime}");
    }
}
