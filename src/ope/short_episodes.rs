//! Where nothing says why some episodes are short, no policy is called better unless that holds under both readings.

use super::inference::Difference;
use super::result::{Contrast, Evaluation};
use crate::error::Result;
use crate::log::Log;

impl Contrast {
    /// Whether the first is the better, if the interval says.
    fn direction(&self) -> Option<bool> {
        self.interval.filter(|&[low, high]| low > 0.0 || high < 0.0).map(|[low, _]| low > 0.0)
    }
}

impl Evaluation {
    pub(super) fn contrasts(&self) -> Vec<Contrast> {
        let [first, second] = ["the target", "the logging policy"].map(String::from);
        let Some(Difference { value, interval, .. }) = self.difference else { return Vec::new() };
        vec![Contrast { first, second, value: Some(value), interval }]
    }
}

/// Asks the user if a contrast clearly shrinks, and loses its direction, when the short episodes count as cut off.
pub fn check(
    log: &Log,
    contrasts: &[Contrast],
    in_words: fn(&str) -> String,
    analyse: impl FnOnce(&Log) -> Result<Vec<Contrast>>,
) -> Result<()> {
    let has_direction = contrasts.iter().any(|contrast| contrast.direction().is_some());
    let Some(cut) = has_direction.then(|| log.if_cut_off()).flatten() else { return Ok(()) };
    for (ended, cut) in contrasts.iter().zip(analyse(&cut)?) {
        if let (Some(is_first), Some(value), Some([low, high])) =
            (ended.direction(), ended.value, cut.interval)
            && cut.direction() != Some(is_first)
            && !(low..=high).contains(&value.to_f64())
        {
            let names = [in_words(&ended.first), in_words(&ended.second)];
            return log.ask_about_ends(&names[usize::from(!is_first)], &names[usize::from(is_first)]);
        }
    }
    Ok(())
}
