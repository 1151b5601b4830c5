//! Estimators run again and again on simulated logs, against the true value.
//!
//! An experiment is cut into parts that any worker can do, in any order. The page gathers them and asks for a summary.

use super::curve::Curve;
use super::subject::Problem;
use super::tally::{Measured, Outcome, Part};
use crate::error::{Error, ErrorCode, Result};
use crate::model::discounted_steps;
use crate::occupancy::ImportanceError;
use crate::occupancy::{ValueRequest, value};
use crate::ope::{Estimator, EvaluationInput, PreparedLog};
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::{SimulateRequest, compile_on, simulate};
use serde::Deserialize;

/// One point of the sweep.
pub struct Place {
    pub x: f64,
    pub episodes: u32,
    pub horizon: u32,
    /// The same methods at every place, perhaps with other settings. They all see the same logs.
    pub estimators: Vec<Estimator>,
}

pub struct Experiment<'a> {
    pub problem: Problem<'a>,
    pub places: Vec<Place>,
    /// The place whose estimates are shown one by one.
    pub focus: usize,
    pub runs: u32,
    pub seed: u32,
    pub discount: f64,
    /// Whether the truth is the infinite sum.
    pub infinite: bool,
    /// Whether errors are divided by the discounted number of steps.
    pub per_step: bool,
    /// A power of n to draw beside the first method.
    pub rate: Option<f64>,
    /// For each true value.
    pub budget: Budget,
}

/// What the page asks for: one part, or the summary of some. With neither, all of it is done at once.
#[derive(Deserialize)]
pub struct Stage {
    part: Option<usize>,
    parts: Option<Vec<Part>>,
}

impl<'a> Experiment<'a> {
    /// One estimator on ever more episodes, with the problem's own discount.
    pub fn against_episodes(
        problem: Problem<'a>,
        estimator: Estimator,
        episodes: &[u32],
        horizon: u32,
        seed: u32,
    ) -> Self {
        let infinite = estimator.definition().is_infinite();
        let place = |&episodes: &u32| Place {
            x: episodes.into(),
            episodes,
            horizon,
            estimators: vec![estimator.clone()],
        };
        let (places, discount): (Vec<_>, _) =
            (episodes.iter().map(place).collect(), problem.model.discount());
        let (focus, budget) = (places.len() - 1, Budget::new(2e7));
        Self {
            problem,
            places,
            focus,
            runs: 10,
            seed,
            discount,
            infinite,
            per_step: false,
            rate: None,
            budget,
        }
    }

    pub fn answer(&self, stage: Stage, progress: Progress) -> Result<String> {
        let tasks = self.tasks();
        let parts = match stage {
            Stage { part: Some(part), .. } => {
                let missing = || Error::request(format!("part is {part}. Give less than {}.", tasks.len()));
                return crate::runtime::request::encode(&self.part(*tasks.get(part).ok_or_else(missing)?)?);
            }
            Stage { parts: Some(parts), .. } => parts,
            _ => {
                let each = |(done, &task)| {
                    progress.tick(done, tasks.len())?;
                    self.part(task)
                };
                tasks.iter().enumerate().map(each).collect::<Result<_>>()?
            }
        };
        crate::runtime::request::encode(&Measured::new(self, &parts, tasks.len()))
    }

    /// (place, run), where no run means the truth. Every place gets its first point before any gets its second.
    fn tasks(&self) -> Vec<(usize, Option<u32>)> {
        let mut tasks = Vec::new();
        for (run, place) in
            (0..self.runs).flat_map(|run| (0..self.places.len()).map(move |place| (run, place)))
        {
            if run == 0 && self.truth_source(place) == place {
                tasks.push((place, None));
            }
            if (0..self.methods()).any(|method| self.source(place, method) == place) {
                tasks.push((place, Some(run)));
            }
        }
        tasks
    }

    pub fn methods(&self) -> usize {
        self.places[0].estimators.len()
    }

    /// The first place that has the same true value.
    pub fn truth_source(&self, place: usize) -> usize {
        self.places.iter().position(|other| other.horizon == self.places[place].horizon).unwrap_or(place)
    }

    /// The first place that runs this method in the same way on the same logs.
    pub fn source(&self, place: usize, method: usize) -> usize {
        let Place { episodes, horizon, estimators, .. } = &self.places[place];
        let same = |other: &Place| {
            (other.episodes, other.horizon, &other.estimators[method])
                == (*episodes, *horizon, &estimators[method])
        };
        self.places.iter().position(same).unwrap_or(place)
    }

    fn part(&self, (place, run): (usize, Option<u32>)) -> Result<Part> {
        let mut part = Part { place, run, truth: None, importance_error: None, outcomes: Vec::new() };
        match run {
            Some(run) => part.outcomes = self.run(place, run)?,
            None => (part.truth, part.importance_error) = self.truth(&self.places[place])?,
        }
        Ok(part)
    }

    fn truth(&self, place: &Place) -> Result<(Option<Quantity>, Option<Quantity>)> {
        let (Problem { model, target, behavior }, horizon) = (&self.problem, place.horizon as usize);
        let target_actor = compile_on(model, target, horizon).map_err(|error| error.within("target"))?;
        let behavior = compile_on(model, behavior, horizon).map_err(|error| error.within("behavior"))?;
        let request = ValueRequest {
            policy: target.clone(),
            horizon: (!self.infinite).then_some(place.horizon),
            discount: Some(self.discount),
            seed: Some(self.seed),
            budget: Some(self.budget.left()),
        };
        let truth = value(model, &request, Progress::none())?;
        let error = ImportanceError {
            model,
            target: &*target_actor,
            behavior: &*behavior,
            horizon,
            discount: self.discount,
        };
        let wanted = place.estimators.contains(&Estimator::Is {});
        Ok((
            Some(truth),
            wanted.then(|| error.on_one_episode(truth, self.seed, self.budget.share(0.25))).flatten(),
        ))
    }

    fn run(&self, place: usize, run: u32) -> Result<Vec<Option<Outcome>>> {
        let (Problem { model, target, behavior }, Place { episodes, horizon, estimators, .. }) =
            (&self.problem, &self.places[place]);
        let request = SimulateRequest {
            policy: behavior.clone(),
            episodes: *episodes,
            horizon: *horizon,
            seed: Some(self.seed.wrapping_mul(1000).wrapping_add(run)),
            double_sample: estimators
                .iter()
                .any(|estimator| matches!(estimator, Estimator::DoubleSampling(_))),
        };
        let log = simulate(model, &request, Progress::none())?;
        let prepared = PreparedLog::new(&log, Some(model))?;
        let input = EvaluationInput::new(&prepared, target, self.discount)?;
        let outcome = |estimator: &Estimator| match estimator.definition().fit(&input, Progress::none()) {
            Ok(fit) => Ok(Outcome::new(&fit)),
            Err(error) if matches!(error.code, ErrorCode::Unsupported | ErrorCode::Limit) => {
                Ok(Outcome::unavailable(error.message))
            }
            Err(error) => Err(error),
        };
        let each = |(method, estimator)| {
            (self.source(place, method) == place).then(|| outcome(estimator)).transpose()
        };
        estimators.iter().enumerate().map(each).collect()
    }

    /// What an error at this place is divided by.
    pub fn unit(&self, place: usize) -> f64 {
        let steps = if self.per_step { self.places[place].horizon } else { 1 };
        discounted_steps(self.discount, steps as usize)
    }

    /// A line of slope `rate` through the first point of a curve. Only its slope has meaning.
    pub fn reference(&self, errors: &Curve) -> Curve {
        let Some((rate, first)) = self.rate.zip(errors.0.first()) else { return Curve::default() };
        let through = |place: &Place| {
            (place.x, Quantity::estimate(first.y.to_f64() * libm::pow(place.x / first.x, rate)))
        };
        self.places.iter().map(through).collect()
    }
}
