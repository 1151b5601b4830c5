//! Fitted Q evaluation that is linear in a row's columns, in fitted beliefs and in fading averages of earlier actions.

use super::definition::{Assumption, Definition, Merit, Weighting};
use super::method::{EstimatorDetails, Method, finite};
use crate::error::Result;
use crate::ope::input::evaluation_input::{EvaluationInput, LinearFit};
use crate::ope::input::memory::MemoryLevel;
use crate::ope::input::needs::{Need, needs};
use crate::quantity::Quantity;
use crate::runtime::{Progress, WHOLE_CORE};

pub struct LinearFqe {
    /// None to choose it by the length of the episodes.
    pub memory: Option<MemoryLevel>,
}

impl LinearFqe {
    fn memory(&self, input: &EvaluationInput) -> MemoryLevel {
        self.memory.unwrap_or(if input.is_staged() { MemoryLevel::Row } else { MemoryLevel::Short })
    }
}

impl Definition for LinearFqe {
    fn name(&self) -> &'static str {
        "Linear FQE"
    }

    fn needs(&self) -> Vec<Need> {
        vec![Need::TargetDistribution]
    }

    fn weighting(&self) -> Weighting {
        Weighting::Linear
    }

    fn assumption(&self, _: &EstimatorDetails, input: &EvaluationInput) -> Option<Assumption> {
        let text = match (input.horizon, input.is_staged()) {
            (1, _) => "Assumes that each action's reward is linear in the covariates.".into(),
            (_, true) => {
                "Assumes that the remaining return is linear in the covariates and the earlier actions."
                    .into()
            }
            (_, false) => {
                format!("Assumes that effects add up, and that each lasts {}.", self.memory(input).lasts())
            }
        };
        Some(Assumption {
            text,
            unconfounded: true,
            forgets: input.horizon > 1,
            stationary: !input.is_staged(),
        })
    }

    fn merit(&self, details: &EstimatorDetails) -> Merit {
        match details.memory.unwrap_or_default() {
            MemoryLevel::Short => Merit(
                6,
                "It turns each history into a belief, and allows for effects that the belief misses.",
            ),
            MemoryLevel::Long => {
                Merit(7, "It allows for effects that last longer than the short memory does.")
            }
            MemoryLevel::Beliefs => Merit(11, "It turns each history into a belief."),
            MemoryLevel::Row => Merit(12, "It regresses on the covariates, and needs no weights."),
        }
    }

    fn method<'r>(&self, input: &'r EvaluationInput<'r>, progress: Progress) -> Result<Box<dyn Method + 'r>> {
        if !WHOLE_CORE {
            return Err(needs("the whole core, which an embedded figure does not load"));
        }
        let memory = self.memory(input);
        Ok(Box::new(Influences { fit: input.linear_fit(memory, progress)?, memory }))
    }

    fn setting(&self, details: &EstimatorDetails) -> Option<String> {
        // Stages have no ladder, so the only rung needs no name.
        let chosen = details.memory.filter(|&memory| memory > MemoryLevel::Row);
        self.memory.or(chosen).map(|memory| memory.name().into())
    }
}

/// The moments are n and the sum of the episodes' influences.
struct Influences<'r> {
    fit: &'r LinearFit,
    memory: MemoryLevel,
}

impl Method for Influences<'_> {
    fn size(&self) -> usize {
        2
    }

    fn add(&self, episode: usize, count: f64, moments: &mut [f64]) {
        moments[0] += count;
        moments[1] += count * self.fit.influences[episode];
    }

    fn solve(&self, moments: &[f64]) -> Option<Quantity> {
        finite(moments[1] / moments[0])
    }

    fn explain(&self, moments: &[f64], details: &mut EstimatorDetails) -> Option<Quantity> {
        (details.memory, details.cells) = (Some(self.memory), Some(self.fit.weights));
        self.solve(moments)
    }
}
