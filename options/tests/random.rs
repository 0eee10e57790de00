//! The grammar on random text.

use fastrand::Rng;
use polynest_options::{Error, Options, TABLE};

const VALUES: &[&str] = &["on", "off", "0", "7", "-1", "18446744073709551616", "static", "^a+"];
const NOISE: &[&str] =
    &[";", "=", "no-", " ", "\r\n", "\0", "é", "<", "(", "[", "\\", "*", "{9999}{9999}", ""];

/// Settings as a user would write them, some with noise in between.
fn settings(rng: &mut Rng) -> String {
    let mut words = Vec::new();
    for _ in 0..rng.usize(..4) {
        let (name, value) = (rng.choice(TABLE).unwrap().name, *rng.choice(VALUES).unwrap());
        words
            .extend(*rng.choice(&[[name, "", ""], ["no-", name, ""], [name, "=", value]]).unwrap());
        words.push(";");
    }
    for _ in 0..rng.usize(..3) {
        words.insert(rng.usize(..=words.len()), rng.choice(NOISE).unwrap());
    }
    words.concat()
}

#[test]
fn an_error_quotes_the_first_bad_setting() {
    let (mut rng, mut rejected) = (Rng::with_seed(0), 0);
    for _ in 0..5000 {
        let text = settings(&mut rng);
        let Err(error) = text.parse::<Options>() else { continue };
        let (Error::Unknown(setting) | Error::BadValue { setting, .. }) = error;
        let first = text.split(';').find(|setting| setting.parse::<Options>().is_err());
        assert_eq!(first.map(str::trim), Some(&setting[..]), "{text:?}");
        rejected += 1;
    }
    assert!(rejected > 1000, "{rejected}");
}

/// A link reads the options of the compile step from one joined list.
#[test]
fn joining_two_lists_equals_applying_both() {
    let (mut rng, mut changed) = (Rng::with_seed(1), 0);
    for _ in 0..20000 {
        let (first, second) = (settings(&mut rng), settings(&mut rng));
        let both = first.parse().and_then(|mut o: Options| o.apply(&second).map(|()| o));
        assert_eq!(format!("{first};{second}").parse(), both, "{first:?} {second:?}");
        changed += usize::from(both.is_ok_and(|options| options != Options::default()));
    }
    assert!(changed > 100, "{changed}");
}
