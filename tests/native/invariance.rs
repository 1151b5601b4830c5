//! The default answer moves only as it should when a log is written in another way.

use crate::checks::{chance, read};
use crate::support::{assert_close, parse};
use beliefcover::{Progress, evaluate};
use serde_json::json;

const EPISODES: usize = 400;

#[derive(Clone, Copy)]
struct Study {
    seed: u64,
    steps: usize,
    is_logged: bool,
    is_censored: bool,
    /// Each reward is scaled and then shifted.
    scale: f64,
    shift: f64,
    names: [&'static str; 2],
    is_sorted: bool,
}

impl Study {
    /// A patient whose level drifts, and is treated more often when it is high.
    fn episode(&self, episode: usize) -> Vec<(usize, f64, String)> {
        let (mut level, mut rows) = (0.0, Vec::new());
        for step in 0..self.steps {
            let draw = |stream: u64| chance(episode * self.steps + step, 10 * self.seed + stream);
            level = 0.6 * level + 2.0 * draw(0) - 1.0;
            let treated = if level > 0.0 { 0.7 } else { 0.4 };
            let action = usize::from(draw(1) < treated);
            let reward = ((draw(2) - level * level - 0.1 * action as f64) * 64.0).round() / 64.0;
            let is_lost = self.is_censored && step + 1 < self.steps && draw(3) < 0.02 + 0.05 * level.abs();
            let (name, written) = (self.names[action], self.scale * reward + self.shift);
            let probability = [1.0 - treated, treated][action];
            rows.push((
                action,
                reward,
                format!("{level:.3},{name},{written},{probability},{}", u8::from(is_lost)),
            ));
            level -= 0.4 * action as f64;
            if is_lost {
                break;
            }
        }
        rows
    }

    /// The value, the interval's ends, and the difference from the logger's value.
    fn answer(&self) -> [f64; 4] {
        let mut episodes: Vec<_> = (0..EPISODES).map(|episode| self.episode(episode)).collect();
        if self.is_sorted {
            episodes.sort_by(|a, b| (a[0].0.cmp(&b[0].0)).then(a[0].1.total_cmp(&b[0].1)));
        }
        let numbered = episodes.iter().enumerate();
        let rows: Vec<_> =
            numbered.flat_map(|(id, rows)| rows.iter().map(move |row| format!("{id},{}", row.2))).collect();
        let options = json!({ "columns": { "covariates": ["level"], "behaviorProbability": self.is_logged.then_some("pscore") } });
        let log = read("episode,level,action,reward,pscore,truncated", rows.len(), options, |row| {
            rows[row].clone()
        });
        let target =
            json!({ "kind": "rules", "rules": [], "otherwise": { self.names[0]: 0.1, self.names[1]: 0.9 } });
        let request = json!({ "target": target, "discount": 1, "estimators": [{ "kind": "pooled" }] });
        let found = evaluate(&log, None, &parse(request), Progress::none()).unwrap();
        let [low, high] = found.interval.unwrap_or_else(|| panic!("{:?}", found.verdict));
        [found.value.unwrap().to_f64(), low, high, found.difference.unwrap().value.to_f64()]
    }
}

fn studies() -> impl Iterator<Item = Study> {
    let kinds = [(1, true, false), (1, false, false), (3, false, true), (12, true, false), (12, false, true)];
    (1..).zip(kinds).map(|(seed, (steps, is_logged, is_censored))| Study {
        seed,
        steps,
        is_logged,
        is_censored,
        scale: 1.0,
        shift: 0.0,
        names: ["a", "b"],
        is_sorted: false,
    })
}

/// To within a share of the interval's width.
#[track_caller]
fn assert_alike(found: [f64; 4], expected: [f64; 4], share: f64) {
    for (found, one) in found.into_iter().zip(expected) {
        assert_close(found, one, share * (expected[2] - expected[1]));
    }
}

#[test]
fn rewards_in_other_units_give_the_answer_in_those_units() {
    for study in studies() {
        let [value, low, high, gap] = study.answer();
        for (scale, shift) in [(1.0, 100.0), (1024.0, 0.0), (1.0 / 1024.0, -3.0), (-1.0, 0.0)] {
            let moved = |number: f64| scale * number + shift * study.steps as f64;
            let ends = if scale > 0.0 { [low, high] } else { [high, low] };
            let expected = [moved(value), moved(ends[0]), moved(ends[1]), scale * gap];
            // A change of sign also changes where EM starts, as another seed would.
            let share = if scale > 0.0 { 0.01 } else { 0.15 };
            assert_alike(Study { scale, shift, ..study }.answer(), expected, share);
        }
    }
}

#[test]
fn the_names_of_the_actions_do_not_matter() {
    for study in studies() {
        assert_alike(Study { names: ["z", "y"], ..study }.answer(), study.answer(), 0.01);
    }
}

#[test]
fn the_order_of_the_episodes_matters_only_as_the_seed_does() {
    for study in studies() {
        assert_alike(Study { is_sorted: true, ..study }.answer(), study.answer(), 0.15);
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let names = ["wait", "treat"];
    for steps in [1, 3, 12] {
        let study = Study {
            seed: 9,
            steps,
            is_logged: false,
            is_censored: true,
            scale: 1.0,
            shift: 0.0,
            names,
            is_sorted: false,
        };
        let [one, five] = [1, 5].map(|threads| {
            beliefcover::set_threads(threads);
            study.answer().map(f64::to_bits)
        });
        beliefcover::set_threads(0);
        assert_eq!(one, five);
    }
}
