//! The measured error of FQE on a cover against two baselines, over the model's mixing and its sensor's accuracy.

use super::Map;
use crate::benchmark::root_mean_square;
use crate::error::{Result, in_range};
use crate::figures::Subject;
use crate::figures::estimators::{EstimatorsSettings, FamilyMember, Method, experiment};
use crate::figures::family::Family;
use crate::figures::tally::too_close;
use crate::quantity::{Basis, Quantity};
use serde::{Deserialize, Serialize};

const MIXINGS: [f64; 6] = [0.02, 0.05, 0.1, 0.2, 0.4, 0.8];
const ACCURACIES: [f64; 5] = [0.55, 0.65, 0.75, 0.85, 0.95];
const CELLS: usize = MIXINGS.len() * ACCURACIES.len();
/// Every cell gets this many runs before any gets more, so that the whole map appears early.
const RUNS_PER_PART: u32 = 4;

/// Where the cover's beliefs come from.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum BeliefSource {
    /// The true model's filter.
    True,
    /// A hidden Markov model fitted to each log.
    Fitted,
}

#[derive(Deserialize)]
pub struct ErrorsSettings {
    model: Family,
    beliefs: BeliefSource,
    runs: u32,
    seed: u32,
}

/// Some runs of one cell. The page only passes these back.
#[derive(Serialize, Deserialize)]
pub struct ErrorsPart {
    cell: usize,
    /// In the cell's first part only.
    truth: Option<Quantity>,
    /// By run, then method.
    estimates: Vec<Vec<Option<f64>>>,
}

/// The settings of the figure `estimators` that all cells share.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ErrorsCase {
    model: Family,
    /// Weighted per-decision IS, FQE on windows, and FQE on the cover.
    methods: [Method; 3],
    horizon: u32,
    episodes: u32,
    epsilon: f64,
    window_length: u32,
    beta: f64,
    discount: f64,
    runs: u32,
    seed: u32,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ErrorsCell {
    column: usize,
    row: usize,
    runs: usize,
    /// The root mean square error of each method of the case.
    errors: [Quantity; 3],
    /// A rival's error over the cover's: for the first method, the second, and the better of the two.
    advantages: [Quantity; 3],
    /// For each of those, whether the two errors are within two standard errors of each other.
    close: [bool; 3],
}

/// How the cover does against one rival, over the cells so far.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Score {
    wins: usize,
    losses: usize,
    close: usize,
    /// The least and the greatest advantage.
    range: Option<[Quantity; 2]>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ErrorsMap {
    parts: usize,
    case: ErrorsCase,
    /// By column, and by row.
    mixings: Vec<f64>,
    accuracies: Vec<f64>,
    /// Those that have results.
    cells: Vec<ErrorsCell>,
    /// In the order of a cell's advantages.
    scores: [Score; 3],
}

impl ErrorsSettings {
    fn case(&self) -> ErrorsCase {
        let cover = match self.beliefs {
            BeliefSource::True => Method::FqeBins,
            BeliefSource::Fitted => Method::FqeFitted,
        };
        ErrorsCase {
            model: self.model,
            methods: [Method::Wpdis, Method::FqeWindow, cover],
            horizon: 40,
            episodes: 300,
            epsilon: 0.1,
            window_length: 2,
            beta: 4.0,
            discount: 0.95,
            runs: self.runs,
            seed: self.seed,
        }
    }
}

fn cell(index: usize, parts: &[ErrorsPart]) -> Option<ErrorsCell> {
    let parts = parts.iter().filter(|part| part.cell == index);
    let truth = parts.clone().find_map(|part| part.truth)?.to_f64();
    let runs: Vec<Vec<f64>> =
        parts.flat_map(|part| &part.estimates).filter_map(|run| run.iter().copied().collect()).collect();
    let estimates =
        [0, 1, 2].map(|method| runs.iter().filter_map(|run| run.get(method).copied()).collect::<Vec<_>>());
    let error = |method: usize| root_mean_square(&estimates[method], truth, 1.0);
    let errors = [error(0)?, error(1)?, error(2)?];
    let rivals = [0, 1, usize::from(errors[1].ln() < errors[0].ln())];
    Some(ErrorsCell {
        column: index % MIXINGS.len(),
        row: index / MIXINGS.len(),
        runs: runs.len(),
        errors,
        advantages: rivals
            .map(|rival| Quantity::from_ln(errors[rival].ln() - errors[2].ln(), Basis::Estimate)),
        close: rivals.map(|rival| too_close(&estimates[rival], &estimates[2], truth)),
    })
}

fn score(cells: &[ErrorsCell], rival: usize) -> Score {
    let mut score = Score::default();
    for cell in cells {
        let advantage = cell.advantages[rival];
        *match (cell.close[rival], advantage.ln() > 0.0) {
            (true, _) => &mut score.close,
            (false, true) => &mut score.wins,
            (false, false) => &mut score.losses,
        } += 1;
        let [least, greatest] = score.range.get_or_insert([advantage; 2]);
        *least = if advantage.ln() < least.ln() { advantage } else { *least };
        *greatest = if advantage.ln() > greatest.ln() { advantage } else { *greatest };
    }
    score
}

impl Map for ErrorsSettings {
    type Part = ErrorsPart;
    type Summary = ErrorsMap;

    fn parts(&self) -> Result<usize> {
        in_range("runs", self.runs.into(), 1.0, 1000.0)?;
        Ok(CELLS * self.runs.div_ceil(RUNS_PER_PART) as usize)
    }

    /// It runs the figure `estimators`, so that opening a cell there shows the same numbers.
    fn part(&self, index: usize) -> Result<ErrorsPart> {
        let (cell, first) = (index % CELLS, (index / CELLS) as u32 * RUNS_PER_PART);
        let ErrorsCase {
            model,
            methods,
            horizon,
            episodes,
            epsilon,
            window_length,
            beta,
            discount,
            runs,
            seed,
        } = self.case();
        let (mixing, accuracy) = (MIXINGS[cell % MIXINGS.len()], ACCURACIES[cell / MIXINGS.len()]);
        let settings = EstimatorsSettings {
            model: model.name().into(),
            member: FamilyMember { mixing, accuracy, beta, discount },
            methods: methods.into(),
            horizon,
            episodes,
            epsilon,
            window_length,
            runs,
            seed,
            ..EstimatorsSettings::unswept()
        };
        let experiment = experiment(&settings, &Subject::default())?;
        let run = |run| Ok(experiment.run(0, run)?.iter().map(|outcome| outcome.as_ref()?.value).collect());
        Ok(ErrorsPart {
            cell,
            truth: (first == 0).then(|| experiment.true_value(0)).transpose()?,
            estimates: (first..runs.min(first + RUNS_PER_PART)).map(run).collect::<Result<_>>()?,
        })
    }

    fn summary(&self, parts: &[ErrorsPart]) -> Result<ErrorsMap> {
        let cells: Vec<_> = (0..CELLS).filter_map(|index| cell(index, parts)).collect();
        Ok(ErrorsMap {
            parts: self.parts()?,
            case: self.case(),
            mixings: MIXINGS.into(),
            accuracies: ACCURACIES.into(),
            scores: [0, 1, 2].map(|rival| score(&cells, rival)),
            cells,
        })
    }
}
