//! The claims that captions print, against the exact figures beside them. Small budgets make many of those figures bounds.

use crate::support::{assert_close, named, parse, public_data};
use beliefcover::internal::{Subject, figure};
use beliefcover::{Basis, Model, Progress, Quantity, read_model};
use serde_json::{Value, json};

type Curve = Vec<(f64, Quantity)>;

fn curve(points: &Value) -> Curve {
    points
        .as_array()
        .unwrap()
        .iter()
        .map(|point| (point["x"].as_f64().unwrap(), parse(point["y"].clone())))
        .collect()
}

fn is_bound(figure: Quantity) -> bool {
    matches!(figure.basis, Basis::AtLeast | Basis::AtMost)
}

fn number(figure: &Value) -> f64 {
    parse::<Quantity>(figure.clone()).to_f64()
}

/// How many claims were checked, and how many bounds lay beside them, so that a test can't pass by finding none.
#[derive(Default)]
struct Tally {
    claims: usize,
    bounds: usize,
    shortfalls: usize,
}

impl Tally {
    /// A growth joins two points that are not bounds. Returns the points that it spans.
    fn growth(&mut self, growth: &Value, points: &Curve, power: f64) -> Option<Curve> {
        self.bounds += points.iter().filter(|point| is_bound(point.1)).count();
        let (from, to) = (growth["from"].as_f64()?, growth["to"].as_f64()?);
        let spanned: Curve = points.iter().copied().filter(|point| (from..=to).contains(&point.0)).collect();
        let (first, last) = (spanned[0].1, spanned[spanned.len() - 1].1);
        assert!(!is_bound(first) && !is_bound(last), "{growth} rests on a bound");
        let expected = 10f64.powf(power * (last.log10? - first.log10?) / (to - from));
        assert_close(number(&growth["factor"]), expected, 1e-6 * expected);
        self.claims += 1;
        Some(spanned)
    }

    fn table_1(&mut self, data: &Value) {
        for row in ["bellman", "l2", "linf"] {
            for side in ["history", "binned"] {
                let (trend, points) = (&data[row][side]["trend"], curve(&data[row][side]["curve"]));
                let Some(spanned) = self.growth(&trend["growth"], &points, 1.0) else { continue };
                let change = spanned[spanned.len() - 1].1.to_f64() / spanned[0].1.to_f64();
                let agrees = match trend["kind"].as_str().unwrap() {
                    "level" | "uneven" => (change - 1.0).abs() < 0.04,
                    "withinNoise" => {
                        spanned[spanned.len() - 1].1.standard_error.is_some()
                            || spanned[0].1.standard_error.is_some()
                    }
                    "falling" => change < 1.0,
                    _ => change > 1.0,
                };
                assert!(agrees, "{row} on {side}: {trend} beside {points:?}");
            }
        }
    }

    fn example_1(&mut self, details: &Value, picture: &Value, slope: &Value) {
        // The caption's count is the chart's, at the same radius and horizon.
        let chosen = picture["covers"].as_array().unwrap().last().unwrap();
        let (balls, by_radius): (Quantity, _) =
            (parse(chosen["balls"].clone()), curve(&details["byRadius"]["curve"]));
        assert!(by_radius.iter().all(|&(x, y)| chosen["precision"] != x || y == balls));
        assert_eq!(curve(&details["byHorizon"]).last().unwrap().1, balls);
        if !chosen["shortfall"].is_null() {
            assert_eq!(balls.basis, Basis::AtLeast);
            assert!(!details["byRadius"]["shortfall"].is_null() && by_radius.len() < 13, "{by_radius:?}");
            self.shortfalls += 1;
        }
        assert!(curve(&slope["curve"]).iter().all(|point| point.1.basis == Basis::Exact));
        assert_eq!(slope["dimension"], details["dimension"]);
        let measured = curve(&details["coverage"]).iter().filter(|point| !is_bound(point.1)).count();
        assert!(details["exponents"].is_null() || measured >= 2);
    }

    fn example_2(&mut self, data: &Value, epsilon: f64) {
        self.growth(&data["races"][0]["growth"], &curve(&data["coverage"]), 1.0);
        self.growth(&data["races"][1]["growth"], &curve(&data["ratio"]), 2.0);
        let (lower, upper) = (curve(&data["lower"]), curve(&data["upper"]));
        if let Some(window) = parse::<Option<Quantity>>(data["modelWindow"].clone()) {
            // A window that is said to be enough is not shown too short, and one said to be too short is not shown enough.
            let length = window.to_f64() as usize;
            match window.basis {
                Basis::AtLeast => assert!(upper[length - 2].1.to_f64() > epsilon),
                _ => assert!(lower[length - 1].1.to_f64() <= epsilon + 1e-12),
            }
            self.claims += 1;
        }
        for race in data["races"].as_array().unwrap() {
            assert_eq!(race["outcome"] == "fading", !race["rate"].is_null());
            assert!(data["fading"]["kind"] != "unknown" || race["rate"].is_null());
        }
    }

    fn check(&mut self, model: &Model, effort: f64) {
        let settings = json!({
            "model": "ring", "target": "usual", "exploration": 1, "horizon": 12, "windowLength": 2, "epsilon": 0.1,
            "samples": 1000, "blocks": 3, "beta": 2, "accuracy": 0.8, "mixing": 0.4, "keep": 0.3, "seed": 1,
        });
        let drawn = |name: &str| -> Value {
            let subject = Subject { model: Some(model), effort: Some(effort), ..Subject::default() };
            serde_json::from_str(&figure(name, settings.clone(), subject, Progress::none()).unwrap()).unwrap()
        };
        self.table_1(&drawn("table-1"));
        self.example_1(&drawn("example-1"), &drawn("example-1-picture"), &drawn("example-1-slopes")[0]);
        self.example_2(&drawn("example-2"), 0.1);
    }
}

#[test]
fn coverage_on_the_maze_grows_as_its_exact_figures_do() {
    let settings = json!({ "mixing": 0.4, "keep": 0.3, "epsilon": 0.01, "beta": 2, "accuracy": 0.8, "horizon": 20, "seed": 1 });
    let maze = named("maze").model;
    let subject = Subject { model: Some(&maze), ..Subject::default() };
    let data: Value =
        serde_json::from_str(&figure("example-2", settings, subject, Progress::none()).unwrap()).unwrap();
    assert_close(number(&data["races"][0]["growth"]["factor"]), 2.25, 0.005);
}

#[test]
fn no_caption_contradicts_an_exact_figure_on_the_gallery() {
    let mut tally = Tally::default();
    for name in ["workshop", "tiger", "maze", "tMaze", "maintenance", "rockSample", "tree", "lock", "drift"] {
        println!("{name}");
        [0.002, 0.03].into_iter().for_each(|effort| tally.check(&named(name).model, effort));
    }
    assert!(tally.claims > 60 && tally.bounds > 60 && tally.shortfalls > 0);
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn no_caption_contradicts_an_exact_figure_on_public_models() {
    let mut tally = Tally::default();
    for folder in std::fs::read_dir(public_data("corpus")).unwrap() {
        for file in std::fs::read_dir(folder.unwrap().path()).into_iter().flatten() {
            let path = file.unwrap().path();
            let is_model =
                path.extension().is_some_and(|end| end.eq_ignore_ascii_case("pomdp") || end == "pomdpx");
            // This one's 250,000 states take longer than all the other models together.
            if path.ends_with("RockSample_11_11.pomdpx") {
                continue;
            }
            // Some public files are malformed on purpose. The readers' own tests say which.
            if let Some(model) = is_model.then(|| read_model(std::fs::read(&path).unwrap()).ok()).flatten() {
                println!("{}", path.display());
                tally.check(&model, 0.005);
            }
        }
    }
    assert!(tally.claims > 100 && tally.bounds > 100 && tally.shortfalls > 0);
}
