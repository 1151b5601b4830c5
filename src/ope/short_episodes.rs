//! Where nothing says why some episodes are short, no policy is called better unless that holds under both readings.

use super::result::{Comparison, Evaluation};
use crate::error::Result;
use crate::log::Log;
use crate::numeric::words::quoted;
use crate::quantity::Quantity;

/// The value of one policy less that of another.
pub struct Gap {
    names: [String; 2],
    value: Option<Quantity>,
    interval: Option<[f64; 2]>,
}

impl Gap {
    /// Whether the first is the better, if the interval says.
    fn direction(&self) -> Option<bool> {
        self.interval.filter(|&[low, high]| low > 0.0 || high < 0.0).map(|[low, _]| low > 0.0)
    }
}

impl Evaluation {
    pub(super) fn gaps(&self) -> Vec<Gap> {
        let names = || ["the target", "the logging policy"].map(String::from);
        Vec::from_iter(self.difference.as_ref().map(|gap| Gap {
            names: names(),
            value: Some(gap.value),
            interval: gap.interval,
        }))
    }
}

impl Comparison {
    pub(super) fn gaps(&self) -> Vec<Gap> {
        let pairs = self.contrasts.iter();
        pairs
            .map(|pair| Gap {
                names: [quoted(&pair.first), quoted(&pair.second)],
                value: pair.value,
                interval: pair.interval,
            })
            .collect()
    }
}

/// Asks the user if one of these `gaps` clearly shrinks, and loses its direction, when the short episodes count as cut off.
pub fn check(log: &Log, gaps: &[Gap], analyse: impl FnOnce(&Log) -> Result<Vec<Gap>>) -> Result<()> {
    let has_direction = gaps.iter().any(|gap| gap.direction().is_some());
    let Some(cut) = has_direction.then(|| log.if_cut_off()).flatten() else { return Ok(()) };
    for (ended, cut) in gaps.iter().zip(analyse(&cut)?) {
        if let (Some(is_first), Some(value), Some([low, high])) =
            (ended.direction(), ended.value, cut.interval)
            && cut.direction() != Some(is_first)
            && !(low..=high).contains(&value.to_f64())
        {
            return log
                .ask_about_ends(&ended.names[usize::from(!is_first)], &ended.names[usize::from(is_first)]);
        }
    }
    Ok(())
}
