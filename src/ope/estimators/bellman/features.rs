//! Features of a belief. Each kind sums to 1, so that all of them can hold a constant.

use super::BellmanOptions;
use crate::abstraction::{Abstraction, Centers, check_epsilon};
use crate::error::{ErrorCode, Result};
use crate::limits::{Limit, WEIGHTS};
use crate::model::{Entry, Filter};
use crate::ope::estimators::method::EstimatorDetails;
use crate::ope::input::{PreparedLog, RADII};

/// The most weights, and the finest radius, that are chosen automatically. Tents interpolate, so finer covers only add noise.
const AUTOMATIC_WEIGHTS: f64 = 120.0;
const FINEST_AUTOMATIC: f64 = 0.1;
/// In many dimensions a belief lies under hundreds of tents. They are narrowed until only this many remain.
const MOST_TENTS: usize = 16;

/// The functions of a belief that Q is linear in.
#[apply(data!)]
#[derive(Copy, Default, Eq)]
pub enum Features {
    /// A cone around each centre of a cover, normalised.
    #[default]
    Tents,
    /// One for each bin of a cover.
    Bins,
    /// The belief's own coordinates.
    Linear,
}

pub struct FeatureMap {
    kind: Features,
    pub count: usize,
    pub epsilon: f64,
    /// Empty for linear features of the true belief.
    centers: Centers,
    /// Whether beliefs are first moved to their centres, as in Definition 4.
    snaps: bool,
}

impl FeatureMap {
    pub fn new(prepared: &PreparedLog, options: &BellmanOptions) -> Result<Self> {
        let (kind, snaps) = (options.features.unwrap_or_default(), options.at_centers.unwrap_or(false));
        let (states, actions) =
            (prepared.require_model()?.states().len(), prepared.names.actions.len() as u64);
        let limit =
            |weights: u64| Limit { most: (weights / actions).max(1), what: "centres for its features" };
        let (epsilon, centers) = match options.epsilon.map(check_epsilon).transpose()? {
            epsilon if kind == Features::Linear && !snaps => {
                (epsilon.unwrap_or(FINEST_AUTOMATIC), Centers::new(states))
            }
            Some(epsilon) => (epsilon, prepared.net_within(epsilon, limit(WEIGHTS.most))?),
            None => {
                finest(prepared, limit((prepared.log.rows() as f64).sqrt().min(AUTOMATIC_WEIGHTS) as u64))?
            }
        };
        let count = if kind == Features::Linear { states } else { centers.len() };
        WEIGHTS.check(count as u64 * actions)?;
        Ok(Self { kind, count, epsilon, centers, snaps })
    }

    /// The belief that the features and the policy see.
    pub fn seen<'b>(&'b self, belief: &'b [Entry]) -> &'b [Entry] {
        if self.snaps { self.centers.get(self.centers.nearest(belief).0 as usize) } else { belief }
    }

    pub fn write(&self, belief: &[Entry], out: &mut Vec<Entry>) {
        out.clear();
        match self.kind {
            Features::Linear => out.extend_from_slice(belief),
            Features::Bins => out.push((self.centers.nearest(belief).0, 1.0)),
            Features::Tents => self.tents(belief, out),
        }
    }

    /// φ_j ∝ max(0, max(ε, the nearest distance) + ε − ‖b − c_j‖₁).
    fn tents(&self, belief: &[Entry], out: &mut Vec<Entry>) {
        let mut radius = 2.0 * self.epsilon;
        self.centers.within(belief, radius, out);
        if out.iter().all(|entry| entry.1 > self.epsilon) {
            radius = self.centers.nearest(belief).1 + self.epsilon;
            self.centers.within(belief, radius, out);
        }
        if out.len() > MOST_TENTS {
            let mut distances: Vec<f64> = out.iter().map(|entry| entry.1).collect();
            distances.sort_unstable_by(f64::total_cmp);
            radius = distances[MOST_TENTS];
        }
        out.iter_mut().for_each(|entry| entry.1 = radius - entry.1);
        out.retain(|entry| entry.1 > 0.0);
        if out.is_empty() {
            out.push((self.centers.nearest(belief).0, 1.0));
        }
        Filter::normalize(out);
    }

    pub fn details(&self) -> EstimatorDetails {
        let covers = self.centers.len() > 0;
        let abstraction =
            covers.then(|| Abstraction::Cover { centers: Some(self.centers.to_dense()), epsilon: None });
        EstimatorDetails { abstraction, epsilon: covers.then_some(self.epsilon), ..Default::default() }
    }
}

fn finest(prepared: &PreparedLog, limit: Limit) -> Result<(f64, Centers)> {
    let mut best = (RADII[0], prepared.net(RADII[0])?);
    for &epsilon in RADII[1..].iter().take_while(|&&epsilon| epsilon >= FINEST_AUTOMATIC) {
        match prepared.net_within(epsilon, limit) {
            Ok(centers) => best = (epsilon, centers),
            Err(error) if error.code == ErrorCode::Limit => break,
            Err(error) => return Err(error),
        }
    }
    Ok(best)
}
