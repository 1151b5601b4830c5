//! What a cover gains on histories in Theorem 7, with one norm for both, over the discount and the target's sharpness.

use super::Map;
use crate::error::Result;
use crate::figures::Subject;
use crate::figures::family::Family;
use crate::figures::guarantees::GuaranteesProblem;
use crate::guarantees::{Conventions, Norm, Theorem};
use crate::numeric::DEFAULT_SEED;
use crate::quantity::Quantity;
use crate::runtime::Progress;
use serde::{Deserialize, Serialize};

const DISCOUNTS: [f64; 10] = [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95];
const BETAS: [f64; 8] = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0];
const HORIZON: u32 = 100;
/// n is ten to this power.
const POWER: f64 = 5.0;
/// A smaller factor prints as 1.
const LEAST_GAIN: f64 = 1.05;
/// This reaches ε = 2⁻¹², which is finer than the best ε in every cell.
const BUDGET_SHARE: f64 = 0.25;

#[derive(Deserialize)]
pub struct BoundsSettings {
    model: Family,
    norm: Norm,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct BoundsCell {
    column: usize,
    row: usize,
    /// Theorem 7's least bound, and its bound on histories. Those are the cover of radius 0, so the first is never larger.
    cover: Quantity,
    histories: Quantity,
    /// The second over the first.
    advantage: Quantity,
    gains: bool,
    beats_trivial: bool,
    /// λ, and whether γλ > 1, so that the bound on histories grows without limit in H.
    growth: Quantity,
    cursed: bool,
}

/// The settings of the figure `guarantees` that all cells share.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct BoundsCase {
    model: Family,
    norm: Norm,
    mixing: f64,
    horizon: u32,
    power: f64,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct BoundsMap {
    parts: usize,
    case: BoundsCase,
    /// By column, and by row.
    discounts: Vec<f64>,
    betas: Vec<f64>,
    /// Those that are done.
    cells: Vec<BoundsCell>,
    /// For each row that has a cell, the discount at which γλ = 1.
    boundary: Vec<Option<f64>>,
    /// The cells in which a cover gains, and all cells: where γλ > 1, and elsewhere.
    when_cursed: [usize; 2],
    otherwise: [usize; 2],
    beat_trivial: usize,
}

impl Map for BoundsSettings {
    type Part = BoundsCell;
    type Summary = BoundsMap;

    fn parts(&self) -> Result<usize> {
        Ok(DISCOUNTS.len() * BETAS.len())
    }

    fn part(&self, index: usize) -> Result<BoundsCell> {
        let (column, row, samples) = (index % DISCOUNTS.len(), index / DISCOUNTS.len(), libm::exp10(POWER));
        let problem = GuaranteesProblem {
            model: self.model,
            theorem: Theorem::Seven,
            norm: self.norm,
            horizon: HORIZON,
            discount: DISCOUNTS[column],
            own_discount: 0.0,
            mixing: self.model.usual()[0],
            beta: BETAS[row],
            keep: 0.0,
            seed: DEFAULT_SEED,
        };
        let analysis =
            problem.analyse(&Subject::default(), Conventions::USUAL, BUDGET_SHARE, Progress::none())?;
        let histories = analysis.guarantee(&analysis.histories, samples).bound;
        let cover = Quantity::estimate(analysis.least_bound(samples).min(histories.to_f64()));
        let advantage = histories.over(cover);
        let growth = analysis.growth.unwrap_or(Quantity::INFINITE);
        Ok(BoundsCell {
            column,
            row,
            cover,
            histories,
            advantage,
            gains: advantage.to_f64() >= LEAST_GAIN,
            beats_trivial: cover.ln() < analysis.trivial().ln(),
            growth,
            cursed: problem.discount * growth.to_f64() > 1.0,
        })
    }

    fn summary(&self, cells: &[BoundsCell]) -> Result<BoundsMap> {
        let wins = |cursed: bool| {
            let those = cells.iter().filter(move |cell| cell.cursed == cursed);
            [those.clone().filter(|cell| cell.gains).count(), those.count()]
        };
        let boundary =
            |row| cells.iter().find(|cell| cell.row == row).map(|cell| cell.growth.to_f64().recip());
        Ok(BoundsMap {
            parts: self.parts()?,
            case: BoundsCase {
                model: self.model,
                norm: self.norm,
                mixing: self.model.usual()[0],
                horizon: HORIZON,
                power: POWER,
            },
            discounts: DISCOUNTS.into(),
            betas: BETAS.into(),
            cells: cells.to_vec(),
            boundary: (0..BETAS.len()).map(boundary).collect(),
            when_cursed: wins(true),
            otherwise: wins(false),
            beat_trivial: cells.iter().filter(|cell| cell.beats_trivial).count(),
        })
    }
}
