//! Damaged input gets an error, never a panic.

use fastrand::Rng;
use polynest_options::{Options, TABLE};
use polynest_script::File;
use polynest_script::jscop::Jscop;

const SCRIPT: &str = r#"polynest-schedule 1
nest "a b/1"  # a comment
  set tile-rows=4; no-fusion
  distribute i0 in S0
  interchange i1 i2
  order i0 i1
  skew i1 i0 2
  shift i0 -1 in S1
  reverse i0
  tile i0 8 i1 16
  fuse i0.tile
  pack b i1.tile
  unroll-and-jam i0 2
  vectorize i1 2
  parallel i0.tile
  isl [n] -> { S0[i, j] -> [0, i, j, 0];
               S1[i, j, k] -> [1, floor(i/4), k, j] }
"#;

const NEST: &str = r#"{ "context": "[n] -> { : n > 0 }", "statements": [
  { "name": "Clear", "domain": "[n] -> { Clear[i, j] : 0 <= i, j < n }",
    "schedule": "{ Clear[i, j] -> [i, j, 0, 0] }",
    "accesses": [{ "kind": "write", "relation": "{ Clear[i, j] -> c[i, j] }" }] },
  { "name": "Add", "domain": "[n] -> { Add[i, j, k] : 0 <= i, j, k < n }",
    "schedule": "{ Add[i, j, k] -> [i, j, 1, k] }",
    "accesses": [{ "kind": "read", "relation": "{ Add[i, j, k] -> b[k, j] }" },
                 { "kind": "write", "relation": "{ Add[i, j, k] -> c[i, j] }" }] }] }"#;

/// Deletes, repeats or replaces a few short runs of bytes.
fn damage(text: &str, random: &mut Rng) -> Vec<u8> {
    const NOISE: &[&str] = &[
        "\"",
        "#",
        "{",
        "}",
        ";",
        "=",
        "-",
        "0",
        "9999999999999999999",
        "\n",
        "\r",
        "\0",
        "é",
        " in ",
    ];
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let range = start..bytes.len().min(start + random.usize(..4));
        let new = match random.u8(..4) {
            0 => Vec::new(),
            1 => bytes[range.clone()].repeat(2),
            2 => vec![random.u8(..)],
            _ => random.choice(NOISE).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(range, new);
    }
    bytes
}

#[test]
fn damaged_scripts() {
    let scop = Jscop::parse(NEST.as_bytes()).unwrap().model().unwrap().scop;
    let outline = |bytes: &[u8]| {
        File::parse(bytes)?.sections.iter().try_for_each(|section| section.outline(&scop).map(drop))
    };
    assert_eq!(outline(SCRIPT.as_bytes()), Ok(()));
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        if let Err(error) = outline(&damage(SCRIPT, &mut random)) {
            assert!((1..=24).contains(&error.at.line) && error.at.column > 0, "{error}");
        }
    }
}

#[test]
fn damaged_jscop_files() {
    let mut random = Rng::with_seed(2);
    let is_read =
        |_: &u32| Jscop::parse(&damage(NEST, &mut random)).and_then(|f| f.model()).is_ok();
    assert!((10..900).contains(&(0..1000).filter(is_read).count()));
}

#[test]
fn damaged_options() {
    let all: Vec<_> =
        TABLE.iter().map(|row| format!("{}={}", row.name, row.default_value())).collect();
    let (all, mut random) = (all.join(";") + ";only=^(a|b)+[0-9]{2}$", Rng::with_seed(3));
    for _ in 0..3000 {
        if let Err(error) = String::from_utf8_lossy(&damage(&all, &mut random)).parse::<Options>() {
            assert!(error.to_string().contains("option"), "{error}");
        }
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let read = |bytes: &[u8]| format!("{:?}", File::parse(bytes).unwrap());
    let utf16 = format!("\u{feff}{SCRIPT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        SCRIPT.replace('\n', "\r\n").into_bytes(),
        SCRIPT.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{SCRIPT}\n\n").into_bytes(),
        utf16,
    ] {
        assert_eq!(read(&bytes), read(SCRIPT.as_bytes()));
    }
}
