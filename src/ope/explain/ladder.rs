//! The ladder of pooled weights, as a result shows it.

use crate::ope::estimators::pooled::Rung as Fitted;
use crate::ope::inference::{Difference, Guarded};
use crate::ope::nuisance::MemoryLevel;
use crate::quantity::Quantity;

/// One of the estimates that the default blends. Each assumes less than the one before, and its interval is of sampling
/// noise alone. If the answer is a blend, it comes last, with its own interval.
#[apply(data!)]
pub struct Rung {
    /// Such as "weights: recent steps".
    pub name: String,
    /// The memory of its Q, if that is linear.
    pub memory: Option<MemoryLevel>,
    /// The share λ of each weight that is kept as it was, and not pooled. None on a rung that uses no weights, and on a blend.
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

fn name(rung: &Fitted, is_corrected: bool) -> String {
    match rung.kept.unwrap_or(0.0) {
        _ if !is_corrected => format!("regression: {}", rung.memory.unwrap_or_default().name()),
        0.0 => "weights: last step".into(),
        1.0 => "weights: all steps".into(),
        ..0.8 => "weights: recent steps".into(),
        _ => "weights: older steps too".into(),
    }
}

impl Rung {
    pub(crate) fn all(
        rungs: &[Fitted],
        is_answered: bool,
        behavior: &Guarded,
        (z, episodes): (f64, usize),
    ) -> Vec<Self> {
        let shown = |(index, rung): (usize, &Fitted)| {
            let interval = rung.scores.interval(z).filter(|_| rung.is_usable());
            let coverage = if rung.episodes > 0.0 { rung.coverage.max(1.0) } else { f64::INFINITY };
            let is_corrected = rung.kept > Some(0.0) || index > 0 && rungs[index - 1].memory == rung.memory;
            Self {
                name: name(rung, is_corrected),
                memory: rung.memory,
                kept: rung.kept,
                value: interval.map(|_| rung.scores.estimate()),
                interval,
                difference: interval.map(|_| Difference::between(&rung.scores.clone().into(), behavior, z)),
                coverage: Quantity::estimate(coverage.min(episodes as f64)),
                effective_sample_size: episodes as f64 / coverage,
                chosen: rung.is_chosen && is_answered,
            }
        };
        rungs.iter().enumerate().map(shown).collect()
    }

    /// A blend has the memory and the coverage of the rung whose weights are fully pooled.
    pub(crate) fn blend(
        ladder: &[Self],
        value: Option<Quantity>,
        interval: Option<[f64; 2]>,
        difference: Option<Difference>,
    ) -> Option<Self> {
        let pooled = ladder.iter().rfind(|rung| rung.kept == Some(0.0))?.clone();
        let blend = Self {
            name: "their blend".into(),
            kept: None,
            chosen: true,
            value,
            interval,
            difference,
            ..pooled
        };
        ladder.iter().all(|rung| !rung.chosen).then_some(blend)
    }
}
