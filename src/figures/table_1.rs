//! Table 1, with a number in every cell.

use super::Subject;
use super::curve::{Curve, steps_up_to};
use super::subject::Problem;
use super::trend::Trend;
use crate::abstraction::{Abstraction, Bins, check_epsilon, window_length};
use crate::coverage::{
    Comparison, CoverageCoefficients, CoveringNumber, FdvfRatio, beliefs_are_one_hot, cover_size,
    cover_within, history_counts,
};
use crate::error::{Result, in_range};
use crate::guarantees::DoubleSamplingBound;
use crate::model::Model;
use crate::planning::default_target;
use crate::policy::{CompiledPolicy, Domain, Policy, Probabilities, Rule, softmax_lipschitz};
use crate::presets::identity;
use crate::quantity::{Basis, Quantity};
use crate::runtime::Progress;
use crate::simulation::{Reachable, compile_on};
use serde::{Deserialize, Serialize};

/// Work for each method: on a preset of up to so many steps, and on a user's model.
const QUICK: f64 = 2e6;
const QUICK_STEPS: f64 = 40.0;
const THOROUGH: f64 = 2e7;
/// A curve has this many horizons evenly spaced, and also the first few, which are often the only exact ones.
const HORIZONS: usize = 20;
const FIRST_HORIZONS: usize = 8;
/// The longest memory for which the earlier analysis of FDVF is evaluated.
const LONGEST_BASELINE: usize = 6;
/// The constants of Corollary 1 are as printed for any policy this smooth.
const SMOOTH_POLICY: f64 = 2.0;

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Table1Target {
    /// The preset's own, or the default for a model that has none.
    Usual,
    Qmdp,
    Reactive,
    Leaky,
}

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Table1Settings {
    model: String,
    target: Table1Target,
    /// The probability that the behaviour policy acts uniformly, and not as the target does.
    exploration: f64,
    horizon: u32,
    window_length: u32,
    epsilon: f64,
    /// The n of Corollary 1.
    samples: f64,
    seed: u32,
}

/// One figure against the horizon.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Table1Trend {
    last: Quantity,
    curve: Curve,
    trend: Trend,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Table1Row {
    history: Table1Trend,
    binned: Table1Trend,
    /// The lifted target's figure on histories, which Theorems 4 and 5 compare with, where it differs.
    lifted: Option<Quantity>,
}

/// Policies that remember only a window have no curse of memory beyond it: the earlier analysis of FDVF needs only that window.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Table1Baseline {
    window: usize,
    linf: Quantity,
    fdvf: FdvfRatio,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Table1Data {
    /// |S|, |A| and |O|.
    sizes: [usize; 3],
    discount: f64,
    /// Against the cover.
    bellman: Table1Row,
    /// Whether the target acts at the cover's centres. One that doesn't act on beliefs is taken as given.
    at_centers: bool,
    histories: Quantity,
    balls: CoveringNumber,
    corollary_epsilon: Quantity,
    corollary_balls: CoveringNumber,
    /// Against windows.
    l2: Table1Row,
    linf: Table1Row,
    fdvf: [FdvfRatio; 2],
    baseline: Option<Table1Baseline>,
    /// Whether the model meets the hypothesis under which the paper states the L2 and L∞ rows.
    one_hot: bool,
    /// (|O||A|)^H and (|O||A|)^T.
    worst_case: [Quantity; 2],
    /// |A|^H and |A|^(H−1): the Bellman and L∞ rows of the most exploratory data, at worst.
    exploratory: [Quantity; 2],
}

impl Table1Settings {
    fn problem<'a>(&self, subject: &Subject<'a>) -> Result<Problem<'a>> {
        let mut problem = subject.or_preset(&self.model)?;
        let model = &*problem.model;
        let (actions, observations) = (model.actions().len(), model.observations().len());
        match self.target {
            _ if subject.target.is_some() => {}
            Table1Target::Usual => {}
            Table1Target::Qmdp => problem.target = default_target(model),
            Table1Target::Reactive => problem.target = reactive(model),
            Table1Target::Leaky => {
                problem.target =
                    Policy::Leaky { weights: identity(actions, observations), keep: 0.5, beta: 3.0 }
            }
        }
        if subject.behavior.is_none() && in_range("exploration", self.exploration, 0.0, 1.0)? < 1.0 {
            problem.behavior =
                Policy::EpsilonGreedy { policy: Box::new(problem.target.clone()), epsilon: self.exploration };
        }
        Ok(problem)
    }
}

/// After the i-th observation, takes the i-th action (counting round) four times as often as each other one.
fn reactive(model: &Model) -> Policy {
    let actions = model.actions().len();
    let rule = |(index, name): (usize, &String)| {
        let probability = |action| if action == index % actions { 4.0 } else { 1.0 } / (actions + 3) as f64;
        Rule {
            window: vec![name.clone()],
            probabilities: Probabilities::InOrder((0..actions).map(probability).collect()),
        }
    };
    Policy::Table { rules: model.observations().iter().enumerate().map(rule).collect(), otherwise: None }
}

fn corollary_epsilon(problem: &Problem, horizon: usize, samples: f64) -> f64 {
    let (least, most) = problem.model.reward_range();
    // Without discount, H stands in for 1/(1 − γ).
    let discount =
        Some(problem.model.discount()).filter(|&given| given < 1.0).unwrap_or(1.0 - 1.0 / horizon as f64);
    let smoothness = match &problem.target {
        Policy::Softmax { weights, beta } => softmax_lipschitz(weights, *beta),
        _ => SMOOTH_POLICY,
    };
    DoubleSamplingBound::conventional(most - least, discount, smoothness).corollary_1_epsilon(samples)
}

/// What one abstraction gives at each horizon, as (histories, bins), and whether its target is a lifted one.
struct Binned {
    found: Vec<(CoverageCoefficients, CoverageCoefficients)>,
    lifted: bool,
}

impl Binned {
    fn new(
        given: Comparison,
        lifted: Option<&dyn CompiledPolicy>,
        bins: &mut Bins,
        horizons: &[usize],
        progress: Progress,
    ) -> Result<Self> {
        let comparison = Comparison { target: lifted.unwrap_or(given.target), ..given };
        Ok(Self { found: comparison.ratios(bins, horizons, progress)?, lifted: lifted.is_some() })
    }

    fn row(
        &self,
        history: &[CoverageCoefficients],
        horizons: &[usize],
        pick: fn(&CoverageCoefficients) -> Quantity,
    ) -> Table1Row {
        let trend = |figures: Vec<Quantity>| {
            let curve: Curve = horizons.iter().map(|&horizon| horizon as f64).zip(figures).collect();
            Table1Trend { last: curve.0[horizons.len() - 1].y, trend: Trend::of(&curve), curve }
        };
        let history = trend(history.iter().map(pick).collect());
        let lifted = pick(&self.found[horizons.len() - 1].0);
        Table1Row {
            lifted: Some(lifted)
                .filter(|lifted| self.lifted && (lifted.ln() - history.last.ln()).abs() > 1e-9),
            binned: trend(self.found.iter().map(|sides| pick(&sides.1)).collect()),
            history,
        }
    }
}

fn power(base: usize, exponent: usize) -> Quantity {
    let exact = libm::pow(base as f64, exponent as f64);
    if exact.is_finite() {
        Quantity::exact(exact)
    } else {
        Quantity::from_ln(exponent as f64 * libm::log(base as f64), Basis::Exact)
    }
}

fn baseline(given: Comparison, horizon: usize) -> Result<Option<Table1Baseline>> {
    let memories = [given.target, given.behavior].map(|policy| policy.memory_needed());
    let fits = |length: &usize| memories.iter().all(|memory| memory.fits_window(*length));
    let Some(window) = (1..=LONGEST_BASELINE).find(fits) else { return Ok(None) };
    let linf = given.ratios(&mut Bins::window(window), &[horizon], Progress::none())?[0].1.linf;
    Ok(Some(Table1Baseline { window, linf, fdvf: given.fdvf(&Bins::window(window), horizon)[1] }))
}

pub fn compute(settings: &Table1Settings, subject: &Subject, progress: Progress) -> Result<Table1Data> {
    let horizon = in_range("horizon", settings.horizon.into(), 1.0, 1000.0)? as usize;
    let (length, epsilon) = (window_length(settings.window_length)?, check_epsilon(settings.epsilon)?);
    let problem = settings.problem(subject)?;
    let corollary_epsilon =
        corollary_epsilon(&problem, horizon, in_range("samples", settings.samples, 1.0, 1e15)?);
    let (model, seed, budget) = (&*problem.model, settings.seed, subject.budget(QUICK));
    let later = steps_up_to(horizon, HORIZONS).into_iter().filter(|&step| step > FIRST_HORIZONS);
    let horizons: Vec<usize> = (1..=horizon.min(FIRST_HORIZONS)).chain(later).collect();
    let target = compile_on(model, &problem.target, horizon).map_err(|error| error.within("target"))?;
    let behavior = compile_on(model, &problem.behavior, horizon).map_err(|error| error.within("behavior"))?;
    // Samples need work for every step, or a long horizon would leave only trivial bounds.
    let (least, longer) =
        (subject.model.map_or(QUICK, |_| THOROUGH), (horizon as f64 / QUICK_STEPS).max(1.0));
    let for_steps = least.max(QUICK * longer);
    let given = Comparison {
        model,
        target: &*target,
        behavior: &*behavior,
        seed,
        budget: subject.allowance(for_steps),
    };
    let memory_needed = target.memory_needed();

    let reachable = Reachable::by_any_policy(model, horizon, seed, budget)?;
    let (centers, balls) = cover_within(&reachable, epsilon, budget)?;
    let at_centers = memory_needed.belief && memory_needed.window == 0 && memory_needed.memory == 0;
    let net = |_| Ok(centers.clone());
    let on_cover = at_centers
        .then(|| problem.target.lifted(Abstraction::cover(epsilon)).compile(Domain::of(model, &net)))
        .transpose()?;
    // The Bellman row sums over the steps, so each needs fewer samples when there are more.
    let cover = Binned::new(
        Comparison { budget: subject.allowance(least * longer.sqrt()), ..given },
        on_cover.as_deref(),
        &mut Bins::Cover(centers),
        &horizons,
        progress.part(0.1, 0.4),
    )?;

    let fits = memory_needed.fits_window(length);
    let restarted = problem.target.lifted(Abstraction::Window { length: settings.window_length });
    let on_window = (!fits).then(|| compile_on(model, &restarted, horizon)).transpose()?;
    let window = Binned::new(
        given,
        on_window.as_deref(),
        &mut Bins::window(length),
        &horizons,
        progress.part(0.4, 0.65),
    )?;

    let history = match fits {
        true => window.found.iter().map(|sides| sides.0).collect(),
        false => given.on_histories(&horizons, progress.part(0.65, 0.85))?,
    };
    let given = Comparison { budget, ..given };
    let mut fdvf = Comparison { target: on_window.as_deref().unwrap_or(&*target), ..given }
        .fdvf(&Bins::window(length), horizon);
    if !fits {
        fdvf[0] = given.fdvf(&Bins::new(&Abstraction::History {}, None)?, fdvf[1].step as usize)[0];
    }
    let (actions, observations) = (model.actions().len(), model.observations().len());
    Ok(Table1Data {
        sizes: [model.states().len(), actions, observations],
        discount: model.discount(),
        bellman: cover.row(&history, &horizons, |ratios| ratios.bellman),
        at_centers,
        histories: history_counts(model, horizon, budget)[horizon - 1],
        balls: CoveringNumber::new(&reachable, epsilon, balls[horizon - 1], budget)?,
        corollary_epsilon: Quantity::exact(corollary_epsilon),
        corollary_balls: CoveringNumber::new(
            &reachable,
            corollary_epsilon,
            cover_size(&reachable, corollary_epsilon, budget)?,
            budget,
        )?,
        l2: window.row(&history, &horizons, |ratios| ratios.l2),
        linf: window.row(&history, &horizons, |ratios| ratios.linf),
        fdvf,
        baseline: baseline(given, horizon)?,
        one_hot: beliefs_are_one_hot(model),
        worst_case: [horizon, length].map(|steps| power(observations * actions, steps)),
        exploratory: [horizon, horizon - 1].map(|steps| power(actions, steps)),
    })
}
