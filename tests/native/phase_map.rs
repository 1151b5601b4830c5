//! The two maps, against counts and ranges that were computed independently with other bins and seeds.

use crate::support::{assert_close, parse};
use beliefcover::internal::{Subject, figure};
use beliefcover::{Progress, Quantity};
use serde_json::{Value, json};

fn computed(name: &str, settings: Value) -> Value {
    serde_json::from_str(&figure(name, settings, Subject::default(), Progress::none()).unwrap()).unwrap()
}

fn number(figure: &Value) -> f64 {
    parse::<Quantity>(figure.clone()).to_f64()
}

#[test]
fn in_one_norm_a_cover_never_loses_and_gains_wherever_the_weights_outgrow_the_discount() {
    let map = computed("phase-map-bounds", json!({ "model": "ring", "norm": "l2" }));
    let cells = map["cells"].as_array().unwrap();
    assert_eq!(map["whenCursed"], json!([34, 34]));
    assert!(cells.iter().all(|cell| number(&cell["advantage"]) >= 1.0 - 1e-12));
    // The independent table for β = 2, at discounts of 0.7, 0.8 and 0.9.
    for (column, expected) in [(4, [4.28, 6.18]), (6, [10.2, 158.0]), (8, [43.3, 84_500.0])] {
        for (side, expected) in ["cover", "histories"].into_iter().zip(expected) {
            assert_close(number(&cells[30 + column][side]) / expected, 1.0, 0.06);
        }
    }
    let printed = computed("phase-map-bounds", json!({ "model": "ring", "norm": "linf", "part": 36 }));
    assert_close(number(&printed["cover"]) / 21.1, 1.0, 0.06);
    assert!(number(&printed["histories"]) > 1e3 * 158.0);
}

#[test]
fn a_cell_opens_with_the_same_bounds_in_the_guarantee() {
    let settings = json!({ "model": "ring", "norm": "l2", "parts": [] });
    for part in [0, 22, 34, 79] {
        let (map, cell) = (
            computed("phase-map-bounds", settings.clone()),
            computed("phase-map-bounds", json!({ "model": "ring", "norm": "l2", "part": part })),
        );
        let mut case = json!({
            "theorem": "7", "discount": map["discounts"][part % 10], "beta": map["betas"][part / 10], "ownDiscount": 0, "keep": 0.01,
            "seed": 1, "goal": 3, "logClass": 10, "failure": 0.05, "slack": 1000, "firstConstant": 1, "secondConstant": 1,
        });
        case.as_object_mut().unwrap().extend(map["case"].as_object().unwrap().clone());
        let opened = &computed("guarantees", case)["bySamples"][6];
        let histories = number(&opened["histories"]["bound"]);
        let cover = number(&opened["abstractions"][opened["best"].as_u64().unwrap() as usize]["bound"]);
        assert_close(histories / cover.min(histories) / number(&cell["advantage"]), 1.0, 0.03);
    }
}

#[test]
fn covers_beat_windows_where_the_model_mixes_slowly() {
    let map =
        computed("phase-map-errors", json!({ "model": "ring", "beliefs": "true", "runs": 20, "seed": 1 }));
    let advantages = |rival: usize, columns: std::ops::Range<u64>| {
        let cells = map["cells"].as_array().unwrap().iter();
        let chosen = cells.filter(|cell| columns.contains(&cell["column"].as_u64().unwrap()));
        let mut found: Vec<_> = chosen.map(|cell| number(&cell["advantages"][rival])).collect();
        found.sort_by(f64::total_cmp);
        found
    };
    // Each end of a range is a ratio of errors over 20 seeds, so it may differ by a factor of 1.5.
    let found = [advantages(0, 0..6), advantages(1, 0..3), advantages(1, 4..5), advantages(1, 5..6)];
    for (found, expected) in found.iter().zip([[1.2, 20.0], [3.0, 18.0], [0.8, 2.4]]) {
        for (end, expected) in [found[0], found[found.len() - 1]].into_iter().zip(expected) {
            assert_close((end / expected).ln(), 0.0, 1.5f64.ln());
        }
    }
    // The independent run had the cover ahead of weighted per-decision IS in all 30 cells. With our seeds one is a tie.
    assert!(found[0].len() == 30 && found[0][1] > 1.0 && map["scores"][0]["losses"] == 0);
    assert!(found[3][2] < 1.0, "it mostly loses to the window at the fastest mixing");
}

#[test]
fn a_cell_opens_with_the_same_errors_in_the_estimators_figure() {
    for beliefs in ["true", "fitted"] {
        let settings = json!({ "model": "workshop-2", "beliefs": beliefs, "runs": 2, "seed": 3 });
        let with = |key: &str, value: Value| {
            let mut settings = settings.clone();
            settings[key] = value;
            computed("phase-map-errors", settings)
        };
        let map = with("parts", json!([with("part", json!(13))]));
        let (cell, mut case) = (&map["cells"][0], map["case"].clone());
        let rest = json!({
            "mixing": map["mixings"][1], "accuracy": map["accuracies"][2], "sweep": "none",
            "features": "tents", "penalty": 0,
        });
        case.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        let opened = computed("estimators", case);
        (0..3).for_each(|method| assert_eq!(opened["methods"][method]["error"], cell["errors"][method]));
        assert_eq!(opened["methods"][2]["needs"], if beliefs == "true" { "model" } else { "log" });
        assert!(number(&cell["errors"][2]) < number(&cell["errors"][1]), "{beliefs}: {cell}");
    }
}
