//! Estimators run again and again on simulated logs, against the true value.
//!
//! An experiment is cut into parts that any worker can do, in any order. The page gathers them and asks for a summary.

use super::curve::Curve;
use super::fitted_beliefs::FittedBeliefs;
use super::outcome::{Needs, Outcome, Part};
use super::subject::Problem;
use crate::benchmark::{LogRequest, benchmark_log, unless_unavailable};
use crate::error::Result;
use crate::model::discounted_steps;
use crate::occupancy::ImportanceError;
use crate::occupancy::{ValueRequest, value};
use crate::ope::{Estimator, EvaluationInput, Need, PreparedLog};
use crate::policy::CompiledPolicy;
use crate::quantity::Quantity;
use crate::runtime::{Budget, Progress};
use crate::simulation::{SimulateRequest, compile_on};

/// One point of the sweep.
pub struct SweepPoint {
    pub x: f64,
    pub episodes: u32,
    pub horizon: u32,
    /// The same methods at every point, perhaps with other settings. They all see the same logs.
    pub estimators: Vec<Estimator>,
}

pub struct Experiment<'a> {
    pub problem: Problem<'a>,
    pub points: Vec<SweepPoint>,
    /// The index of the method, if any, that runs on beliefs fitted to each log.
    pub fitted: Option<usize>,
    /// The point whose estimates are shown one by one.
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

impl<'a> Experiment<'a> {
    /// One estimator on ever more episodes, with the problem's own discount.
    pub fn against_episodes(
        problem: Problem<'a>,
        estimator: Estimator,
        episodes: &[u32],
        horizon: u32,
        seed: u32,
    ) -> Self {
        let infinite = estimator.is_infinite();
        let point = |&episodes: &u32| SweepPoint {
            x: episodes.into(),
            episodes,
            horizon,
            estimators: vec![estimator.clone()],
        };
        let (points, discount): (Vec<_>, _) =
            (episodes.iter().map(point).collect(), problem.model.discount());
        let (focus, budget) = (points.len() - 1, Budget::new(2e7));
        Self {
            problem,
            points,
            fitted: None,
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

    /// (point, run), where no run means the truth. Every point gets its first point before any gets its second.
    pub fn tasks(&self) -> Vec<(usize, Option<u32>)> {
        let mut tasks = Vec::new();
        for (run, point) in
            (0..self.runs).flat_map(|run| (0..self.points.len()).map(move |point| (run, point)))
        {
            if run == 0 && self.truth_source(point) == point {
                tasks.push((point, None));
            }
            if (0..self.methods()).any(|method| self.source(point, method) == point) {
                tasks.push((point, Some(run)));
            }
        }
        tasks
    }

    pub fn methods(&self) -> usize {
        self.points[0].estimators.len()
    }

    /// The first point that has the same true value.
    pub fn truth_source(&self, point: usize) -> usize {
        self.points.iter().position(|other| other.horizon == self.points[point].horizon).unwrap_or(point)
    }

    /// The first point that runs this method in the same way on the same logs.
    pub fn source(&self, point: usize, method: usize) -> usize {
        let SweepPoint { episodes, horizon, estimators, .. } = &self.points[point];
        let same = |other: &SweepPoint| {
            (other.episodes, other.horizon, &other.estimators[method])
                == (*episodes, *horizon, &estimators[method])
        };
        self.points.iter().position(same).unwrap_or(point)
    }

    pub fn part(&self, (point, run): (usize, Option<u32>)) -> Result<Part> {
        let mut part = Part { point, run, truth: None, importance_error: None, outcomes: Vec::new() };
        match run {
            Some(run) => part.outcomes = self.run(point, run)?,
            None => {
                let truth = self.true_value(point)?;
                (part.truth, part.importance_error) = (Some(truth), self.importance_error(point, truth)?);
            }
        }
        Ok(part)
    }

    pub fn true_value(&self, point: usize) -> Result<Quantity> {
        let request = ValueRequest {
            horizon: (!self.infinite).then_some(self.points[point].horizon),
            discount: Some(self.discount),
            seed: Some(self.seed),
            budget: Some(self.budget.left()),
            ..ValueRequest::new(self.problem.target.clone(), None)
        };
        // Compiled first, so that a bad policy is reported under its own name.
        self.compiled(point)?;
        value(&self.problem.model, &request, Progress::none())
    }

    /// The target and the behaviour policy.
    fn compiled(&self, point: usize) -> Result<[Box<dyn CompiledPolicy + '_>; 2]> {
        let (Problem { model, target, behavior }, horizon) =
            (&self.problem, self.points[point].horizon as usize);
        Ok([
            compile_on(model, target, horizon).map_err(|error| error.within("target"))?,
            compile_on(model, behavior, horizon).map_err(|error| error.within("behavior"))?,
        ])
    }

    /// The true error of importance sampling on one episode, if that is among the methods.
    fn importance_error(&self, point: usize, truth: Quantity) -> Result<Option<Quantity>> {
        if !self.points[point].estimators.contains(&Estimator::Is {}) {
            return Ok(None);
        }
        let [target, behavior] = self.compiled(point)?;
        let error = ImportanceError {
            model: &self.problem.model,
            target: &*target,
            behavior: &*behavior,
            horizon: self.points[point].horizon as usize,
            discount: self.discount,
        };
        Ok(error.on_one_episode(truth, self.seed, self.budget.share(0.25)))
    }

    /// Simulates one log, and runs on it each method that no earlier point runs in the same way.
    pub fn run(&self, point: usize, run: u32) -> Result<Vec<Option<Outcome>>> {
        let (Problem { model, target, behavior }, SweepPoint { episodes, horizon, estimators, .. }) =
            (&self.problem, &self.points[point]);
        let simulation = SimulateRequest::new(behavior.clone(), *episodes, *horizon).with_seed(self.seed);
        let request = LogRequest { simulation, run, estimators: estimators.clone() };
        let (log, seed) = (benchmark_log(model, &request, Progress::none())?, request.seed());
        let prepared = PreparedLog::new(&log, Some(model))?;
        let input = EvaluationInput::new(&prepared, target, self.discount)?;
        let fit = |method: usize, estimator: &Estimator| {
            if self.fitted != Some(method) {
                return Ok(Outcome::new(&estimator.fit(&input, Progress::none())?));
            }
            let fitted = FittedBeliefs::new(&self.problem, &log, *horizon as usize, seed)?;
            let prepared = PreparedLog::new(&fitted.log, Some(&fitted.model))?;
            let input = EvaluationInput::new(&prepared, &fitted.target, self.discount)?;
            Ok(Outcome::new(&estimator.fit(&input, Progress::none())?))
        };
        let outcome = |method, estimator| unless_unavailable(fit(method, estimator), Outcome::unavailable);
        let each = |(method, estimator)| {
            (self.source(point, method) == point).then(|| outcome(method, estimator)).transpose()
        };
        estimators.iter().enumerate().map(each).collect()
    }

    /// What a method needs besides the log.
    pub fn needs(&self, method: usize) -> Needs {
        let needs = self.points[0].estimators[method].needs();
        if needs.contains(&Need::SecondSamples) {
            Needs::Resets
        } else if needs.contains(&Need::Model) && self.fitted != Some(method) {
            Needs::Model
        } else {
            Needs::Log
        }
    }

    /// What an error at this point is divided by.
    pub fn unit(&self, point: usize) -> f64 {
        let steps = if self.per_step { self.points[point].horizon } else { 1 };
        discounted_steps(self.discount, steps as usize)
    }

    /// A line of slope `rate` through the first point of a curve. Only its slope has meaning.
    pub fn reference(&self, errors: &Curve) -> Curve {
        let Some((rate, first)) = self.rate.zip(errors.0.first()) else { return Curve::default() };
        let through = |point: &SweepPoint| {
            (point.x, Quantity::estimate(first.y.to_f64() * libm::pow(point.x / first.x, rate)))
        };
        self.points.iter().map(through).collect()
    }
}
