//! What the fitted hidden states look like, and how well the log covers the beliefs that the target would hold.

use crate::abstraction::net;
use crate::learning::{FittedBeliefs, StateProfile, spread_indices};
use crate::model::Entry;
use crate::numeric::vector::{add_scaled, normalize, transposed_times};
use crate::ope::input::{EvaluationInput, RADII};
use crate::quantity::Quantity;

const BELIEFS_SHOWN: usize = 600;
const STEPS_SHOWN: usize = 300;
/// The cover is the finest with at most this many balls, and its shares are counted on about this many rows.
const MOST_BALLS: usize = 30;
const ROWS_COUNTED: usize = 30_000;

/// The hidden Markov model that was fitted to the log. Everything in it is an estimate.
#[apply(data!)]
pub struct HiddenStates {
    /// For 1, 2, … states, the log-likelihood of a held-out row. Empty if the number of states was not chosen.
    pub held_out: Vec<Quantity>,
    /// In falling order of mean reward.
    pub states: Vec<StateProfile>,
    /// The belief at each step of the first of the longest episodes, for up to 300 steps.
    pub episode: EpisodeBeliefs,
    /// An ε-net of the log's beliefs. None if there is only one state.
    pub cover: Option<BeliefCover>,
}

/// One episode's beliefs.
#[apply(data!)]
pub struct EpisodeBeliefs {
    /// The episode's id.
    pub name: String,
    /// For each step, the probability of each state before acting.
    pub beliefs: Vec<Vec<f64>>,
    /// The action taken at each step.
    pub actions: Vec<String>,
}

/// The log's beliefs, and balls that cover them.
#[apply(data!)]
pub struct BeliefCover {
    /// The balls' radius, in L1.
    pub epsilon: f64,
    /// A sample of the beliefs, which the balls cover.
    pub beliefs: Vec<Vec<f64>>,
    /// The balls.
    pub balls: Vec<BeliefBall>,
    /// Σ target² / logged over the balls: 1 if the target goes where the log did, and larger as they part.
    pub coverage: Option<Quantity>,
}

/// One ball of a cover.
#[apply(data!)]
pub struct BeliefBall {
    /// The belief at its centre.
    pub center: Vec<f64>,
    /// Its share of the log's steps.
    pub logged: f64,
    /// Its share of the target's steps, if the ball were a Markov state.
    pub target: f64,
}

impl HiddenStates {
    pub(crate) fn new(input: &EvaluationInput, fitted: &FittedBeliefs) -> Option<Self> {
        let log = input.log;
        let longest = log.spans().position(|rows| rows.len() == input.horizon)?;
        let rows = || log.span(longest).take(STEPS_SHOWN);
        Some(Self {
            held_out: fitted.held_out.clone(),
            states: fitted.profiles.clone(),
            episode: EpisodeBeliefs {
                name: log.episode_name(longest),
                beliefs: rows().map(|row| fitted.at(row)).collect(),
                actions: rows().map(|row| log.actions()[log.action[row] as usize].clone()).collect(),
            },
            cover: (fitted.beliefs.len() > 1).then(|| BeliefCover::new(input, fitted)).flatten(),
        })
    }
}

fn entries(belief: &[f64]) -> Vec<Entry> {
    (0..).zip(belief.iter().copied()).collect()
}

impl BeliefCover {
    fn new(input: &EvaluationInput, fitted: &FittedBeliefs) -> Option<Self> {
        let log = input.log;
        let beliefs: Vec<Vec<f64>> =
            spread_indices(log.rows(), BELIEFS_SHOWN).map(|row| fitted.at(row)).collect();
        let points: Vec<Vec<Entry>> = beliefs.iter().map(|belief| entries(belief)).collect();
        let net = |epsilon| net(points.iter().map(Vec::as_slice), fitted.beliefs.len(), epsilon).ok();
        let nets = RADII.iter().map_while(|&epsilon| Some((epsilon, net(epsilon)?)));
        let (epsilon, centers) = nets.take_while(|(_, centers)| centers.len() <= MOST_BALLS).last()?;
        let balls = centers.len();
        let (mut logged, mut now, mut moves) =
            (vec![0.0; balls], vec![0.0; balls], vec![0.0; balls * (balls + 1)]);
        let counted = (ROWS_COUNTED * log.episodes() / log.rows()).max(1);
        for episode in spread_indices(log.episodes(), counted) {
            let rows = log.span(episode);
            let path: Vec<usize> =
                rows.clone().map(|row| centers.nearest(&entries(&fitted.at(row))).0 as usize).collect();
            now[path[0]] += 1.0;
            // One more column is for an episode's own end.
            let end = (log.terminated[episode] && path.len() < input.horizon).then_some(balls);
            path.iter().for_each(|&ball| logged[ball] += 1.0);
            for ((row, ball), next) in rows.zip(&path).zip(path[1..].iter().copied().chain(end)) {
                moves[ball * (balls + 1) + next] += input.ratio(row);
            }
        }
        for row in moves.chunks_exact_mut(balls + 1).filter(|row| row.iter().any(|&mass| mass > 0.0)) {
            normalize(row);
        }
        let (mut target, mut next) = (vec![0.0; balls], vec![0.0; balls + 1]);
        for _ in 0..input.horizon {
            add_scaled(&mut target, 1.0, &now);
            transposed_times(&moves, &now, &mut next);
            now.copy_from_slice(&next[..balls]);
        }
        if !(normalize(&mut logged) * normalize(&mut target)).is_normal() {
            return None;
        }
        let visited = target.iter().zip(&logged).filter(|(_, logged)| **logged > 0.0);
        let coverage =
            Some(Quantity::estimate(visited.map(|(target, logged)| target * target / logged).sum()));
        let ball = |(index, center)| BeliefBall { center, logged: logged[index], target: target[index] };
        let balls = centers.to_dense().into_iter().enumerate().map(ball).collect();
        Some(Self { epsilon, beliefs, balls, coverage })
    }
}
