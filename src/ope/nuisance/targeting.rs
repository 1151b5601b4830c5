//! A policy, as a fit of its Q sees it.

use crate::ope::input::{EvaluationInput, PreparedLog};

pub struct Targeting<'a> {
    pub prepared: &'a PreparedLog<'a>,
    pub discount: f64,
    /// μ of each row's action.
    pub ratios: Vec<f64>,
    /// Gives the probability of every action, if those are known.
    pub target: Option<&'a EvaluationInput<'a>>,
    /// Whether Q tells the actions apart. If not, it is taken to be V.
    pub by_action: bool,
}

impl<'a> Targeting<'a> {
    /// A tilt of estimated propensities moves with them. Kennedy's (2019) term for that is μ(Q − V), and adding it to
    /// the score is the same as taking Q to be V.
    pub fn new(input: &'a EvaluationInput<'a>, allows_actions: bool) -> Self {
        let target = (allows_actions && input.target.is_complete()).then_some(input);
        Self {
            prepared: input,
            discount: input.discount,
            ratios: (0..input.log.rows()).map(|row| input.ratio(row)).collect(),
            target,
            by_action: target.is_some() && !(input.policy.is_tilted() && input.has_estimated_propensities),
        }
    }

    pub fn of_logger(prepared: &'a PreparedLog<'a>, discount: f64) -> Self {
        Self { prepared, discount, ratios: vec![1.0; prepared.log.rows()], target: None, by_action: false }
    }
}
