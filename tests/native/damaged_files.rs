//! Fuzzes the readers of models and policies. `FUZZ_ROUNDS` sets the length of a run.

use crate::support::{parse, sample};
use beliefcover::{Error, Progress, read_model, read_policy, simulate, solve, write_model, write_policy};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;
use std::panic::RefUnwindSafe;

const WORDS: &str = "* - : 0 1 2 -1 1e308 1e-320 NaN 4294967296 99999999999999999999999 300 uniform identity reset \
    start include T O R # \" < > </Entry> & [ ] { } , null => entries action é \u{feff} \r fish_1 bank_0 water X";

/// One or two edits, of whole words more often than of bytes, so that many files get past the syntax.
fn damage(text: &str, words: &str, rng: &mut Pcg32) -> Vec<u8> {
    let mut below = |count: usize| rng.next_u32() as usize % count;
    let words: Vec<_> = words.split(' ').collect();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    let mut pieces: Vec<Vec<u8>> =
        text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).map(Vec::from).collect();
    for _ in 0..=below(2) {
        let index =
            (0..4).map(|_| below(pieces.len())).find(|&index| pieces[index].iter().any(is_word)).unwrap_or(0);
        let (other, end) = (below(pieces.len()), pieces.len().min(index + below(60)));
        match below(12) {
            0..=3 => pieces[index] = words[below(words.len())].into(),
            4 | 5 => pieces[index] = pieces[other].clone(),
            6 => pieces.swap(index, other),
            7 => pieces[other] = vec![below(256) as u8],
            8 => pieces[index..end].fill(Vec::new()),
            9 => pieces.insert(other, pieces[index..end].concat()),
            10 => pieces.insert(other, format!(" {} ", words[below(words.len())]).into()),
            _ => pieces.truncate(other + 1),
        }
    }
    pieces.concat()
}

fn fuzz(seeds: &[String], read: impl Fn(&[u8]) -> Result<(), Error> + RefUnwindSafe) {
    fuzz_with(WORDS, seeds, read);
}

/// Whatever is read must be usable, and whatever is refused must name a line of the file.
pub fn fuzz_with(words: &str, seeds: &[String], read: impl Fn(&[u8]) -> Result<(), Error> + RefUnwindSafe) {
    let rounds: usize = std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (mut rng, mut accepted) = (Pcg32::seed_from_u64(1), 0);
    for seed in seeds.iter().cycle().take(rounds) {
        let bytes = damage(seed, words, &mut rng);
        let text = String::from_utf8_lossy(&bytes);
        match std::panic::catch_unwind(|| read(&bytes)).unwrap_or_else(|_| panic!("on this file:\n{text}")) {
            Ok(()) => accepted += 1,
            Err(error) => {
                let lines = 1..=text.split(['\n', '\r']).count() as u32;
                assert!(error.line.is_none_or(|line| lines.contains(&line)), "{error}\n{text}");
            }
        }
    }
    assert!(accepted > rounds / 200 && accepted < rounds / 2, "{accepted} of {rounds} were accepted");
}

fn fuzz_models(seeds: &[String]) {
    fuzz(seeds, |bytes| {
        let model = read_model(bytes)?;
        for format in ["json", "pomdp"] {
            read_model(write_model(&model, &parse(json!({ "format": format }))).unwrap().text).unwrap();
        }
        let solution =
            solve(&model, &parse(json!({ "budget": 3000, "discount": 0.9 })), Progress::none()).unwrap();
        assert!(solution.lower.is_finite() && solution.upper.is_finite());
        Ok(())
    });
}

#[test]
fn a_damaged_pomdp_file_is_read_or_refused() {
    let mdp = "discount: 0.9 values: cost states: 3 actions: go stay start exclude: 1\n\
        T: go uniform T: stay identity T: go : 2 reset R: go : 0 1 2 3 R: stay : * : * - 4";
    fuzz_models(&[
        sample("kiln.pomdp"),
        include_str!("../cases/models/reward-cells.pomdp").into(),
        mdp.into(),
    ]);
}

#[test]
fn a_damaged_pomdpx_file_is_read_or_refused() {
    fuzz_models(&[sample("pond.pomdpx")]);
}

#[test]
fn a_damaged_json_model_is_read_or_refused() {
    let as_json = |name| write_model(&read_model(sample(name)).unwrap(), &Default::default()).unwrap().text;
    fuzz_models(&["kiln.pomdp", "pond.pomdpx"].map(as_json));
}

#[test]
fn a_damaged_policy_is_read_or_refused() {
    for (model, files, partner) in [
        ("pond.pomdpx", ["pond.policy", "pond-planes.policy"], None),
        ("kiln.pomdp", ["kiln.alpha", "kiln.pg"], Some(sample("kiln.alpha"))),
    ] {
        let model = read_model(sample(model)).unwrap();
        let policy = read_policy(&model, &[sample(files[1])]).unwrap();
        let softened = json!({ "kind": "boltzmann", "policy": policy, "beta": 2 }).to_string();
        fuzz(&[sample(files[0]), sample(files[1]), softened], |bytes| {
            let paired =
                partner.as_ref().and_then(|alpha| read_policy(&model, &[alpha.as_bytes(), bytes]).ok());
            let policy = paired.map_or_else(|| read_policy(&model, &[bytes]), Ok)?;
            simulate(
                &model,
                &parse(json!({ "policy": policy, "episodes": 2, "horizon": 5 })),
                Progress::none(),
            )
            .unwrap();
            for format in ["json", "alpha", "pg"] {
                _ = write_policy(&model, &policy, &parse(json!({ "format": format })));
            }
            Ok(())
        });
    }
}
