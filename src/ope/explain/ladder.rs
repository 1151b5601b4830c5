//! The ladder of pooled weights, as a result shows it.

use crate::ope::estimators::pooled::Rung as Fitted;
use crate::ope::inference::difference::Difference;
use crate::ope::inference::scores::Guarded;
use crate::quantity::Quantity;
use serde::{Deserialize, Serialize};

/// The default estimate at one amount of pooling. Its intervals are of sampling noise alone, and allow for no bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rung {
    /// How far back an episode's own weights reach, such as "about 3 steps".
    pub name: String,
    /// The share λ of each weight that is kept as it was, and not pooled. None on the rung that uses no weights.
    pub kept: Option<f64>,
    /// The estimate. There is none where the weights have given out.
    pub value: Option<Quantity>,
    /// Its interval.
    pub interval: Option<[f64; 2]>,
    /// Its distance from the logging policy's value.
    pub difference: Option<Difference>,
    /// The weights' mean square, on average over the steps: the paper's L2 coverage. It falls short where they have given out.
    pub coverage: Quantity,
    /// The number of episodes over that.
    pub effective_sample_size: f64,
    /// Whether this rung is the answer.
    pub chosen: bool,
}

/// A ratio keeps a share λ of its effect at each later step, and so lasts 1 / (1 − λ) steps on average.
fn reach(kept: Option<f64>) -> String {
    match kept {
        None => "no weights".into(),
        Some(0.0) => "1 step".into(),
        Some(1.0) => "the whole episode".into(),
        Some(kept) => format!("about {} steps", libm::round(1.0 / (1.0 - kept))),
    }
}

impl Rung {
    pub(crate) fn all(
        rungs: &[Fitted],
        chosen: Option<usize>,
        behavior: &Guarded,
        (z, episodes): (f64, usize),
    ) -> Vec<Self> {
        let shown = |(index, rung): (usize, &Fitted)| {
            let interval = rung.scores.interval(z).filter(|_| rung.is_usable() || chosen == Some(index));
            let coverage = if rung.episodes > 0.0 { rung.coverage.max(1.0) } else { f64::INFINITY };
            Self {
                name: reach(rung.kept),
                kept: rung.kept,
                value: interval.map(|_| rung.scores.estimate()),
                interval,
                difference: interval.map(|_| Difference::between(&rung.scores.clone().into(), behavior, z)),
                coverage: Quantity::estimate(coverage.min(episodes as f64)),
                effective_sample_size: episodes as f64 / coverage,
                chosen: chosen == Some(index),
            }
        };
        rungs.iter().enumerate().map(shown).collect()
    }
}
