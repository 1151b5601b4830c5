use crate::support::{assert_close, parse, public_data, sample};
use beliefcover::{Model, Progress, read_model, update_belief, value, write_model};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn tables(model: &Model) -> Value {
    serde_json::from_str(&write_model(model, &Default::default()).unwrap().text).unwrap()
}

#[test]
fn pomdpx_puts_the_seen_variables_first_and_shows_them_to_the_agent() {
    let pond = read_model(sample("pond.pomdpx")).unwrap();
    assert_eq!(pond.states(), ["s0 deep", "s0 near", "s0 gone", "s1 deep", "s1 near", "s1 gone"]);
    assert_eq!(
        pond.observations(),
        ["s0 still", "s0 ripple", "s1 still", "s1 ripple", "s0 (start)", "s1 (start)"]
    );
    assert_eq!(tables(&pond)["firstEmission"][4], json!([0., 0., 0., 0., 0., 1.]));

    // Crossing from s1 stirs the fish, because the fish depends on the new bank.
    let request = json!({ "belief": pond.initial(), "action": "cross", "observation": "s0 ripple" });
    let update = update_belief(&pond, &parse(request)).unwrap();
    assert_close(update.probability, 0.75 * (0.3 * 0.5 + 0.7 * 0.9), 1e-12);
    assert_close(update.belief.unwrap()[1], 0.63 / 0.78, 1e-12);

    let request =
        json!({ "policy": { "kind": "table", "rules": [], "otherwise": { "cast": 1 } }, "horizon": 1 });
    let first_cast = value(&pond, &parse(request), Progress::none()).unwrap();
    assert_close(first_cast.to_f64(), -1.0 + 0.75 * 0.8 * 0.6 * 20.0, 1e-12);
}

#[test]
fn pomdpx_rows_rounded_to_four_digits_are_rescaled_with_a_warning() {
    let pond = read_model(sample("pond.pomdpx").replace("0.3 0.7 0<", "0.3333 0.3333 0.3333<")).unwrap();
    assert!(matches!(pond.warnings(), [only] if only.starts_with("Line 24") && only.contains("0.9999")));
    assert_close(tables(&pond)["transition"][1][3][0].as_f64().unwrap(), 1.0 / 3.0, 1e-15);
}

#[test]
fn a_faulty_pomdpx_file_is_refused_on_its_line() {
    for (from, to, line, cause) in [
        ("0.3 0.7 0<", "0.3 0.6 0<", 24, "fish_1, given do = cross, bank_1 = s0, fish_0 = deep, sum to 0.9"),
        ("0.3 0.7 0<", "0.3 0.7<", 24, "Expected 3 in all"),
        ("cross s0 *", "Cross s0 *", 24, "write \"cross\""),
        ("cross s0 * -", "cross * -", 24, "Expected 4 words"),
        ("do bank_0</", "do fish_1</", 29, "needs a square"),
        (">fish_1</Parent>", ">fish_0</Parent>", 34, "\"fish_0\" can't stand here"),
        (">fish_1</Parent>", ">water</Parent>", 36, "no water value \"near\""),
        ("type=\"TBL\"", "type=\"DD\"", 14, "decision diagrams"),
        ("<pomdpx ", "<!DOCTYPE pomdpx>\n<pomdpx ", 2, "DTD"),
        ("</ObsFunction>", "</Obs>", 38, "not valid XML"),
        ("</pomdpx>", "", 46, "ends before"),
        ("<NumValues>2", "<NumValues>4000000000", 7, "limit"),
    ] {
        let error = read_model(sample("pond.pomdpx").replacen(from, to, 1)).unwrap_err();
        assert!(error.line == Some(line) && error.message.contains(cause), "{to}: {error}");
    }
}

#[test]
fn line_endings_encodings_and_leading_space_change_no_model() {
    let json = write_model(&read_model(sample("kiln.pomdp")).unwrap(), &Default::default()).unwrap().text;
    for text in [sample("pond.pomdpx"), sample("kiln.pomdp"), json] {
        let wide =
            |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
        let texts = [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}\n  {text}")];
        for bytes in
            texts.map(String::into_bytes).into_iter().chain([wide(u16::to_le_bytes), wide(u16::to_be_bytes)])
        {
            assert_eq!(read_model(bytes).unwrap(), read_model(&text).unwrap());
        }
    }
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn every_public_model_survives_being_written() {
    let corpus = public_data("corpus");
    let expected: Value =
        serde_json::from_slice(&std::fs::read(corpus.join("expected.json")).unwrap()).unwrap();
    for entry in expected["models"].as_array().unwrap() {
        if entry["states"].as_u64().is_some_and(|states| states < 1000) {
            let model =
                read_model(std::fs::read(corpus.join(entry["file"].as_str().unwrap())).unwrap()).unwrap();
            assert_round_trips(&model);
        }
    }
}

/// JSON loses nothing. A `.pomdp` file loses only names and the first observation, and says so exactly when it does.
fn assert_round_trips(model: &Model) {
    let mut original = tables(model);
    assert!(tables(&read_model(original.to_string()).unwrap()) == original);
    let written = write_model(model, &parse(json!({ "format": "pomdp" }))).unwrap();
    let mut again = tables(&read_model(&written.text).unwrap());
    assert_eq!(again == original, written.warnings.is_empty(), "{:?}", written.warnings);
    for lost in ["states", "actions", "observations", "firstEmission"] {
        (again[lost], original[lost]) = (Value::Null, Value::Null);
    }
    assert!(again == original, "{}", written.text);
}

fn rows(count: usize, width: usize) -> impl Strategy<Value = Vec<Vec<f64>>> {
    let weight = prop_oneof![6 => Just(0.0), 2 => 0.001..1.0, 1 => 1e-30..1e-20];
    let row = (vec(weight, width), 0..width).prop_map(|(mut weights, sure)| {
        weights[sure] += 0.01;
        let sum: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / sum).collect()
    });
    vec(row, count)
}

fn names(count: usize) -> impl Strategy<Value = Vec<String>> {
    let list = |pattern| proptest::collection::btree_set(pattern, count).prop_map(Vec::from_iter);
    prop_oneof![3 => list("[a-z][a-z0-9-]{0,5}"), 1 => list("[0-9]{1,2}|T|uniform|[ -~é]{0,4}")]
}

fn models() -> impl Strategy<Value = Value> {
    (1..16usize, 1..4usize, 1..5usize).prop_flat_map(|(s, a, o)| {
        let pick = |count| proptest::option::of(0..count);
        let reward = (pick(a), pick(s), pick(s), pick(o), -1e3..1e3).prop_map(|(a, s, next, o, reward)| {
            json!({ "action": a, "state": s, "next": next, "observation": o, "reward": reward })
        });
        let laws = (rows(1, s), vec(rows(s, s), a), vec(rows(s, o), a), proptest::option::weighted(0.3, rows(s, o)));
        ([s, a, o].map(names), laws, vec(reward, 0..6), 0.0..=1.0).prop_map(|(names, laws, reward, discount)| {
            json!({
                "version": 1, "states": names[0], "actions": names[1], "observations": names[2], "discount": discount,
                "initial": laws.0[0], "transition": laws.1, "emission": laws.2, "firstEmission": laws.3, "reward": reward,
            })
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn writing_and_reading_gives_the_same_model_or_a_warning(tables in models()) {
        let model = read_model(tables.to_string()).unwrap();
        prop_assert_eq!(&read_model(write_model(&model, &Default::default()).unwrap().text).unwrap(), &model);
        assert_round_trips(&model);
    }
}
