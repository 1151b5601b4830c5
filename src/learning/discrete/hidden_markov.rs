//! A hidden Markov model with actions as inputs, and the Baum–Welch step that improves it.
//!
//! Rewards and endings are outputs too, since they help to tell states apart. The model that is built from this one
//! filters on observations alone.

use super::table::Table;
use crate::log::Log;
use crate::numeric::Rng;

/// Rewards with more values than this are put into bins of about equal size.
const REWARD_LEVELS: usize = 12;
const REWARDS_SAMPLED: usize = 100_000;
/// Observations that are seen less often share one symbol. Otherwise held-out episodes hold many that training never
/// saw, and a state with no data, which gives those the most probability, looks like an improvement.
const RARE: usize = 10;
/// The weights of the Dirichlet priors, in rows of data, which shrink each action's table towards the pooled one.
/// Sensors seldom depend on the action, so their prior is stronger.
const SENSOR_PRIOR: f64 = 10.0;
const DIRICHLET_PRIOR: f64 = 0.1;

/// A log, with each row's reward and ending as one discrete result.
pub struct Outputs<'a> {
    pub log: &'a Log,
    /// The least reward of each level but the first.
    edges: Vec<f64>,
    /// For each observation, the symbol that it is fitted as.
    pub symbol_of: Vec<usize>,
    /// For each symbol, how many observations share it.
    pub members: Vec<usize>,
}

impl<'a> Outputs<'a> {
    /// Observations are rare or not by their count in these episodes.
    pub fn new(log: &'a Log, episodes: &[u32]) -> Self {
        let mut counts = vec![0; log.observations().len()];
        for row in episodes.iter().flat_map(|&episode| log.span(episode as usize)) {
            counts[log.observation[row] as usize] += 1;
        }
        let (mut members, mut shared) = (Vec::new(), None);
        let symbol = |&count: &usize| {
            let symbol = if count < RARE { *shared.get_or_insert(members.len()) } else { members.len() };
            members.resize(members.len().max(symbol + 1), 0);
            members[symbol] += 1;
            symbol
        };
        let symbol_of = counts.iter().map(symbol).collect();
        let mut edges: Vec<f64> =
            log.reward.iter().copied().step_by(log.rows() / REWARDS_SAMPLED + 1).collect();
        edges.sort_unstable_by(f64::total_cmp);
        if edges.windows(2).filter(|pair| pair[0] != pair[1]).count() >= REWARD_LEVELS {
            edges = (0..REWARD_LEVELS).map(|level| edges[level * edges.len() / REWARD_LEVELS]).collect();
        }
        edges.dedup();
        edges.remove(0);
        Self { log, edges, symbol_of, members }
    }

    pub fn levels(&self) -> usize {
        self.edges.len() + 1
    }

    /// The reward's level, plus the number of levels if the episode ends by itself here.
    #[inline]
    fn result(&self, row: usize, ends: bool) -> usize {
        self.edges.partition_point(|&edge| edge <= self.log.reward[row]) + usize::from(ends) * self.levels()
    }
}

#[derive(Clone)]
pub struct HiddenMarkov {
    pub states: usize,
    /// Its outcomes are the states.
    pub initial: Table,
    pub first_emission: Table,
    pub transition: Table,
    pub emission: Table,
    pub result: Table,
    /// By action: Σr and the number of rows, until normalising replaces Σr by the mean.
    pub reward: Table,
}

impl HiddenMarkov {
    fn zeros(outputs: &Outputs, states: usize) -> Self {
        let (actions, observations) = (outputs.log.actions().len(), outputs.members.len());
        Self {
            states,
            initial: Table::zeros(1, states, 1),
            first_emission: Table::zeros(1, observations, states),
            transition: Table::zeros(actions, states, states),
            emission: Table::zeros(actions, observations, states),
            result: Table::zeros(actions, 2 * outputs.levels(), states),
            reward: Table::zeros(actions, 2, states),
        }
    }

    /// The frequencies of the episodes' outputs, made to differ at random between states that tend to persist.
    pub fn random(outputs: &Outputs, episodes: &[u32], states: usize, rng: &mut Rng) -> Self {
        let (log, mut model, ones) = (outputs.log, Self::zeros(outputs, states), vec![1.0; states]);
        for &episode in episodes {
            let rows = log.span(episode as usize);
            for row in rows.clone() {
                model.count_outputs(outputs, episode as usize, row, &ones);
            }
        }
        let stay = states as f64 * rng.uniform();
        for next in 0..states {
            model.initial.add(0, next, &[1.0]);
            for action in 0..log.actions().len() {
                let moves = model.transition.at_mut(action, next);
                moves.iter_mut().for_each(|probability| *probability = 0.1 + rng.uniform());
                moves[next] += 2.0 * stay;
            }
        }
        model.emission.scatter(rng);
        model.result.scatter(rng);
        model.normalized(log)
    }

    fn normalized(mut self, log: &Log) -> Self {
        for table in [&mut self.initial, &mut self.first_emission, &mut self.transition, &mut self.result] {
            table.normalize(DIRICHLET_PRIOR);
        }
        self.emission.normalize(SENSOR_PRIOR);
        for action in 0..log.actions().len() {
            // A state that never meets the action takes the action's mean reward.
            let [sums, rows] = [0, 1].map(|part| self.reward.at(action, part).to_vec());
            let mean = sums.iter().sum::<f64>() / rows.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            for (state, reward) in self.reward.at_mut(action, 0).iter_mut().enumerate() {
                *reward = (sums[state] + DIRICHLET_PRIOR * mean) / (rows[state] + DIRICHLET_PRIOR);
            }
        }
        self
    }

    /// Roughly the multiplications in one [`Self::em_step`].
    pub fn work(&self, rows: usize) -> usize {
        rows.saturating_mul(self.states * (3 * self.states + 10)).saturating_add(4 * self.emission.len())
    }

    /// The probability of a row's observation, and of its result, in each state.
    #[inline]
    fn probabilities(&self, outputs: &Outputs, episode: usize, row: usize) -> impl Iterator<Item = f64> {
        let (log, rows) = (outputs.log, outputs.log.span(episode));
        let observation = outputs.symbol_of[log.observation[row] as usize];
        let seen = match row == rows.start {
            true => self.first_emission.at(0, observation),
            false => self.emission.at(log.action[row - 1] as usize, observation),
        };
        let result = outputs.result(row, row + 1 == rows.end && log.terminated[episode]);
        seen.iter().zip(self.result.at(log.action[row] as usize, result)).map(|(seen, result)| seen * result)
    }

    #[inline]
    fn count_outputs(&mut self, outputs: &Outputs, episode: usize, row: usize, by_state: &[f64]) {
        let (log, rows) = (outputs.log, outputs.log.span(episode));
        let (action, observation) =
            (log.action[row] as usize, outputs.symbol_of[log.observation[row] as usize]);
        match row == rows.start {
            true => self.first_emission.add(0, observation, by_state),
            false => self.emission.add(log.action[row - 1] as usize, observation, by_state),
        }
        self.result.add(
            action,
            outputs.result(row, row + 1 == rows.end && log.terminated[episode]),
            by_state,
        );
        let sums = self.reward.at_mut(action, 0).iter_mut().zip(by_state);
        sums.for_each(|(sum, share)| *sum += share * log.reward[row]);
        self.reward.add(action, 1, by_state);
    }

    /// An episode's log-likelihood. For each step, `trace` gets the filtered state and then the outputs' probabilities, divided
    /// by the step's likelihood.
    pub fn forward(&self, outputs: &Outputs, episode: usize, trace: &mut Vec<f64>) -> f64 {
        let (states, rows) = (self.states, outputs.log.span(episode));
        trace.resize(2 * states * rows.len(), 0.0);
        let (mut ln, mut product) = (0.0, 1.0);
        for (step, row) in rows.enumerate() {
            let (before, now) = trace.split_at_mut(2 * states * step);
            let (filtered, scaled) = now[..2 * states].split_at_mut(states);
            let mut total = 0.0;
            for (next, probability) in self.probabilities(outputs, episode, row).enumerate() {
                let predicted: f64 = match step {
                    0 => self.initial.at(0, next)[0],
                    _ => {
                        let moves = self.transition.at(outputs.log.action[row - 1] as usize, next);
                        moves.iter().zip(&before[2 * states * (step - 1)..]).map(|(a, b)| a * b).sum()
                    }
                };
                (filtered[next], scaled[next]) = (predicted * probability, probability);
                total += predicted * probability;
            }
            let inverse = 1.0 / total;
            now[..2 * states].iter_mut().for_each(|number| *number *= inverse);
            // One logarithm serves many steps.
            product *= total;
            if product < 1e-100 {
                (ln, product) = (ln + libm::log(product), 1.0);
            }
        }
        ln + libm::log(product)
    }

    /// One EM step: the next model, and the log-likelihood of this one.
    pub fn em_step(&self, outputs: &Outputs, episodes: &[u32]) -> (Self, f64) {
        let (log, states) = (outputs.log, self.states);
        let (mut counts, mut likelihood, mut trace) = (Self::zeros(outputs, states), 0.0, Vec::new());
        let [mut later, mut earlier, mut smoothed] = [(); 3].map(|()| vec![0.0; states]);
        for episode in episodes.iter().map(|&episode| episode as usize) {
            likelihood += self.forward(outputs, episode, &mut trace);
            later.fill(1.0);
            for (step, row) in log.span(episode).enumerate().rev() {
                let (filtered, scaled) = trace[2 * states * step..][..2 * states].split_at(states);
                (0..states).for_each(|state| smoothed[state] = filtered[state] * later[state]);
                counts.count_outputs(outputs, episode, row, &smoothed);
                if step == 0 {
                    (0..states).for_each(|state| counts.initial.add(0, state, &smoothed[state..]));
                    break;
                }
                let (action, before) =
                    (log.action[row - 1] as usize, &trace[2 * states * (step - 1)..][..states]);
                earlier.fill(0.0);
                for next in 0..states {
                    let onward = scaled[next] * later[next];
                    let (moves, moved) =
                        (self.transition.at(action, next), counts.transition.at_mut(action, next));
                    for state in 0..states {
                        earlier[state] += moves[state] * onward;
                        moved[state] += before[state] * moves[state] * onward;
                    }
                }
                std::mem::swap(&mut later, &mut earlier);
            }
        }
        (counts.normalized(log), likelihood)
    }
}
