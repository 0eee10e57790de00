//! Schedule files, function filters and pragmas.

use crate::support::*;

const HEADER: &str = "polynest-schedule 1\n";

/// Builds `scheduled.c`, and compares what it prints with a build without the plugin.
pub struct Experiment {
    pub sandbox: Sandbox,
    expected: String,
}

impl Experiment {
    pub fn new() -> Experiment {
        let sandbox = programs();
        sandbox.run("clang-22 -O1 -march=native scheduled.c");
        Experiment { expected: sandbox.run("./a.out").stdout, sandbox }
    }

    pub fn compiler(options: &str) -> String {
        format!("{CLANG} -O3 -march=native -g scheduled.c -mllvm '-polynest=trace;{options}'")
    }

    /// The plan of the function's nest, whose fast branch must run and give the same bits.
    #[track_caller]
    pub fn plan(&self, function: &str, options: &str, flags: &str) -> String {
        let compiler = Experiment::compiler(&format!("only=^{function}$;{options}"));
        let remarks = self.sandbox.run(&format!("{compiler} -Rpass-analysis=polynest {flags}"));
        assert_eq!(self.sandbox.assert_runs_fast("./a.out").stdout, self.expected);
        remarks.stderr
    }

    #[track_caller]
    fn follow(&self, nest: &str, script: &str) -> String {
        self.sandbox.write("s", &format!("{HEADER}nest {nest}\n{script}\n"));
        let (options, flags) = match script.contains("parallel") {
            true => ("schedule-file=s;parallel", "-lomp"),
            false => ("schedule-file=s", ""),
        };
        self.plan(nest.split('/').next().unwrap(), options, flags)
    }

    #[track_caller]
    fn refuse(&self, text: &str) -> String {
        self.sandbox.write("s", text).fail(&Experiment::compiler("schedule-file=s"))
    }
}

/// The statement calls in a plan, and the steps of its loops, in order.
pub fn shape(remarks: &str) -> String {
    let plan = remarks.split("\nrun if").nth(1).unwrap().lines().map(str::trim);
    let item = |line: &str| match line.split([' ', ':']).next()? {
        "for" => Some(match line.split_once(" += ") {
            Some((_, rest)) => format!("for/{}", rest.split(')').next()?),
            None => "for".into(),
        }),
        word if word.starts_with("pack(") => Some("pack".into()),
        word => word.starts_with('S').then(|| word.into()),
    };
    plan.filter_map(item).collect::<Vec<_>>().join(" ")
}

#[test]
fn loops_run_in_the_order_given() {
    let experiment = Experiment::new();
    assert_contains(&experiment.follow("product/1", "interchange i0 i2"), "a[c2][c0] * b[c0][c1]");
    assert_contains(&experiment.follow("product/1", "order i1 i2 i0"), "a[c2][c1] * b[c1][c0]");
    assert_contains(
        &experiment.follow("product/1", "reverse i0\norder i2"),
        "a[-c0][c2] * b[c2][c1]",
    );
    assert_contains(&experiment.follow("sweep/1", "skew i1 i0 2\ninterchange i0 i1"), "c0 - 2*c1");
}

#[test]
fn the_planner_completes_what_is_inside_tiles() {
    let plan = Experiment::new().follow("product/1", "tile i0 48 i1 64\ntile i0 24");
    assert!(shape(&plan).starts_with("for/48 for/64 for/24 "), "{plan}");
    assert_contains(&plan, "in_registers");
}

#[test]
fn a_product_is_tiled_packed_jammed_and_vectorized() {
    let script = "tile i1 64 i2 20\norder i1.tile i2.tile i0\n\
                  pack b i2.tile\nunroll-and-jam i0 3\nvectorize i1 2";
    let plan = Experiment::new().follow("product/1", script);
    assert_contains(&shape(&plan), "for/64 for/20 pack for/3 ");
    assert_contains(&plan, "lockstep (row < 3, lane < ");
}

#[test]
fn a_loop_that_carries_a_dependence_is_jammed_in_order() {
    let plan = Experiment::new().follow("product/1", "interchange i1 i2\nunroll-and-jam i2 5");
    assert_contains(&shape(&plan), "for/5 ");
}

#[test]
fn loops_are_fused_and_distributed() {
    let experiment = Experiment::new();
    let plan = experiment.follow("heat/1", "shift i1 1 in S1\nfuse i1");
    assert_eq!(shape(&plan), "for for S0 S1");
    let plan = experiment.follow("heat/1", "shift i1 1 in S1\nskew i1 i0 2\ntile i0 8 i1 32");
    assert!(shape(&plan).starts_with("for/8 for/32 "), "{plan}");
    let plan = experiment.follow("stages/1-2", "fuse i1\ninterchange i0 i1");
    assert_eq!(shape(&plan), "for for S0 S1");
    let plan = experiment.follow("product/1", "distribute i1\norder i0 i1 i2");
    assert!(shape(&plan).ends_with("S0 for for S1"), "{plan}");
}

#[test]
fn a_wavefront_of_tiles_runs_on_threads() {
    let script = "skew i1 i0\ntile i0 16 i1 16\nskew i0.tile i1.tile\nparallel i1.tile";
    assert_contains(&Experiment::new().follow("sweep/1", script), "parallel");
}

#[test]
fn isl_maps_and_trees_are_followed() {
    let experiment = Experiment::new();
    let map = "isl [n] -> { S0[i, j] -> [0, i, j, 0, 0];\n\
               S1[i, j, k] -> [1, floor(k/12), i, k mod 12, j] }\nvectorize t4";
    assert_contains(&shape(&experiment.follow("product/1", map)), "for/12 for for for/");
    let tree = r#"isl { domain: "{ S0[i, j] }", child: {
        schedule: "[{ S0[i, j] -> [(3i + j)] }, { S0[i, j] -> [(i)] }]" } }"#;
    assert_contains(&experiment.follow("sweep/1", tree), "c0 - 3*c1");
}

#[test]
fn options_are_set_for_one_nest() {
    let experiment = Experiment::new();
    let plan = experiment.follow("product/1", "set tile-rows=5; tile-vectors=1");
    assert_contains(&plan, "lockstep (row < 5, lane < ");
    experiment.sandbox.write("s", &format!("{HEADER}nest product/1\nset no-optimize"));
    let compiler = Experiment::compiler("schedule-file=s") + " -Rpass-missed=polynest";
    assert_contains(&experiment.sandbox.run(&compiler).stderr, "has 'set no-optimize'");
}

#[test]
fn an_illegal_schedule_is_refused_with_two_iterations() {
    let experiment = Experiment::new();
    for (nest, script, breach) in [
        ("sweep/1", "interchange i0 i1", "could run after it"),
        ("sweep/1", "tile i0 8 i1 8", "could run after it"),
        ("sweep/1", "unroll-and-jam i0 2", "could run after it"),
        ("sweep/1", "vectorize i1", "would run in lockstep with it"),
        ("product/1", "reverse i2", "could run after it"),
        ("heat/1", "fuse i1", "could run after it"),
        ("heat/1", "distribute i0", "could run after it"),
    ] {
        let message = experiment.refuse(&format!("{HEADER}nest {nest}\n{script}"));
        assert_contains(&message, &format!("s:2:6: the schedule for {nest} is illegal: a dep"));
        assert_contains(&message, " must run before S");
        assert_contains(&message, breach);
    }
    experiment.sandbox.write("s", &format!("{HEADER}nest sweep/1\nparallel i0"));
    let message = experiment.sandbox.fail(&Experiment::compiler("schedule-file=s;parallel"));
    assert_contains(&message, "could run on another thread");
}

#[test]
fn a_stale_or_mistyped_file_is_an_error_with_a_position() {
    let experiment = Experiment::new();
    for (text, expected) in [
        ("nest product/1\n  tile i0 many", "s:3:11: expected a tile size from 1 to"),
        ("nest product/1\n  reverse i3", "s:3:11: there is no loop 'i3'; the nest is S0(i0, i1)"),
        ("nest product/1\n  model 0", "s:3:9: the schedule is stale: product/1 has changed"),
        ("nest product/2", "s:2:6: the schedule is stale: product has no nest 2"),
        (
            "nest gone/1\nfile scheduled.c",
            "s:2:6: the schedule is stale: scheduled.c has no function",
        ),
        ("nest product/1\nisl { S0[i, j] -> [i] }", "s:3:5: S1 has no time"),
        ("nest product/1\nparallel i0", "'parallel' needs option 'parallel'"),
        ("nest sweep/1\npack a i0", "is illegal: a is written while its packed copy is in use"),
    ] {
        assert_contains(&experiment.refuse(&format!("{HEADER}{text}")), expected);
    }
    assert_contains(&experiment.refuse("polynest-schedule 2"), "s:1:19: expected version 1");
    let message = experiment.sandbox.fail(&Experiment::compiler("schedule-file=absent"));
    assert_contains(&message, "cannot read the schedule file absent");
}

#[test]
fn a_schedule_is_followed_once_in_every_kind_of_build() {
    let experiment = Experiment::new();
    let script = "nest product/1\r\n\r\n\tfile scheduled.c\r\n\ttile i0 13 # rows\r\n\
                  nest gone/1\r\nfile other.c\r\n";
    experiment.sandbox.write("s", &format!("\u{feff}{HEADER}{script}"));
    let link = "-fuse-ld=lld -Wl,--load-pass-plugin=./plugin.so";
    for (options, flags) in
        [("", "-g0"), ("", "-flto=thin"), ("before-link", "-flto=thin"), ("", "-flto=full")]
    {
        let options = format!("schedule-file=s;export=nests;{options}");
        experiment.plan("product", &options, &format!("{flags} {link}"));
        let followed = experiment.sandbox.run(r#"grep -rl '"step":13,' nests"#).stdout;
        assert_eq!(followed.lines().count(), 1, "{flags}");
        experiment.sandbox.run("rm -r nests");
    }
}

/// Whatever the checker accepts must give the same bits.
#[test]
fn random_scripts_are_refused_or_right() {
    let experiment = Experiment::new();
    let number = |name: &str, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let mut followed = 0;
    for seed in 0..number("POLYNEST_SCRIPTS", 24) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (nest, depth) =
            [("product/1", 3), ("sweep/1", 2), ("heat/1", 2), ("stages/1-2", 2)][seed as usize % 4];
        let mut script = format!("{HEADER}nest {nest}\n");
        for _ in 0..random.usize(1..4) {
            let first = random.usize(..depth);
            let (a, b) =
                (format!("i{first}"), format!("i{}", (first + random.usize(1..depth)) % depth));
            let size = random.usize(2..9);
            let commands = [
                format!("interchange {a} {b}"),
                format!("tile {a} {size}"),
                format!("tile {a} {size} {b} 16"),
                format!("skew {a} {b} {}", size % 3),
                format!("reverse {a}"),
                format!("shift {a} {size} in S0"),
                format!("fuse {a}"),
                format!("distribute {a}"),
                format!("unroll-and-jam {a} {size}"),
                format!("vectorize {a} {}", size / 2),
                format!("pack MemRef{} {a}", size % 2),
            ];
            script += &(random.choice(commands).unwrap() + "\n");
        }
        let only = nest.split('/').next().unwrap();
        let compiler = Experiment::compiler(&format!("schedule-file=s;only={only}"));
        let output = experiment.sandbox.write("s", &script).command(&compiler).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            let printed = experiment.sandbox.assert_runs_fast("./a.out").stdout;
            assert_eq!(printed, experiment.expected, "{script}");
            followed += 1;
        } else {
            let is_users_fault =
                !message.contains("cannot be followed") || message.contains("packed");
            assert!(message.contains("error: polynest: s:") && is_users_fault, "{script}{message}");
        }
    }
    assert!(followed >= 5);
}

#[test]
fn filters_select_and_exclude_functions() {
    let sandbox = programs();
    let optimized = |options: &str| {
        sandbox.run(&Experiment::compiler(&format!("force;{options}")));
        let (nests, _) = polynest_cli::trace::split(&sandbox.run("./a.out").stderr);
        let mut functions: Vec<_> = nests.into_iter().map(|nest| nest.function).collect();
        functions.sort();
        functions.dedup();
        functions.join(" ")
    };
    assert_eq!(optimized("only=^(product|s.*)$"), "product stages sweep");
    assert_eq!(optimized("only=^(product|s.*)$;skip=ee"), "product stages");
    assert_contains(&sandbox.fail(&Experiment::compiler("only=(")), "takes a regular expression");
}

#[test]
fn a_pragma_leaves_its_nest_to_the_compiler() {
    let sandbox = programs();
    let source = include_str!("programs/scheduled.c");
    for hint in [
        "vectorize(disable)",
        "vectorize_width(4)",
        "interleave_count(2)",
        "distribute(disable)",
        "unroll(enable)",
        "unroll_count(2)",
        "pipeline(disable)",
    ] {
        let pragma = format!("\n#pragma clang loop {hint}\nfor (long k");
        sandbox.write("scheduled.c", &source.replace("for (long k", &pragma));
        let compiler = Experiment::compiler("only=product") + " -c -Rpass-missed=polynest";
        assert_contains(&sandbox.run(&compiler).stderr, "a loop has a pragma");
    }
}
