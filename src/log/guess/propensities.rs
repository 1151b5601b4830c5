//! Guesses the column of propensities, and whether it is the probability of the logged action or of a treatment.

use super::Guesser;
use crate::log::column::Column;
use crate::log::labels::fold_label;
use crate::log::names::{BEHAVIOR, BEHAVIOR_LOG, PROPENSITY_SCORE, TREATMENT, is_among};
use crate::log::number::is_probability;
use crate::log::number::{Decimal, is_missing_label, parse_number};
use crate::log::options::{NumberOrColumn, TreatmentProbability, set};
use crate::numeric::words::quoted;

const BANDS: usize = 10;
/// One reading is preferred to another if its misfit is this many times smaller.
const CLEARLY: f64 = 4.0;
/// A probability and the exponential of its logarithm may differ by this much, from rounding.
const ROUNDING: f64 = 0.011;

/// The rows of a log with two actions.
struct TwoActions {
    /// The second is the treatment, unless the frequencies show otherwise.
    names: [String; 2],
    /// For each row, whether it took the second action. None if it has no action, or had no choice.
    second: Vec<Option<bool>>,
    /// Whether the second is known to be the treatment, because the unavailable rows have the first.
    settled: bool,
}

impl TwoActions {
    fn new(action: &Column, decimal: Decimal) -> Option<Self> {
        let labels = action.choices(decimal);
        let mut names: Vec<_> =
            labels.texts().filter(|name| !is_missing_label(name)).take(3).map(str::to_owned).collect();
        if names.len() == 1 && is_action(&names[0], "0") {
            names.push("1".to_owned());
        }
        let mut names: [String; 2] = names.try_into().ok()?;
        if (is_action(&names[0], "1"), &names[0]) > (is_action(&names[1], "1"), &names[1]) {
            names.swap(0, 1);
        }
        let second = labels.map(|name| (!is_missing_label(name)).then(|| name == names[1]));
        Some(Self { names, second, settled: false })
    }

    /// Leaves out the unavailable rows, whose action is the one that is no treatment.
    fn keep_available(&mut self, available: &[Option<bool>]) {
        let mut forced = [0, 0];
        for (second, _) in self.second.iter_mut().zip(available).filter(|row| *row.1 == Some(false)) {
            second.take().into_iter().for_each(|second| forced[usize::from(second)] += 1);
        }
        self.settled = forced[0] != forced[1] && !is_action(&self.names[1], "1");
        if self.settled && forced[1] > forced[0] {
            self.names.swap(0, 1);
            self.second.iter_mut().flatten().for_each(|second| *second = !*second);
        }
    }

    /// Pearson's χ² of the second action's frequency against `probability(row, took it)`, in bands of that probability.
    /// It is scaled so that chance gives more than 1 about once in ten thousand logs.
    fn misfit(&self, probability: impl Fn(usize, bool) -> f64) -> f64 {
        let mut bands = [(0.0, 0.0); BANDS + 1];
        for (row, second) in
            self.second.iter().enumerate().filter_map(|(row, second)| Some((row, (*second)?)))
        {
            let p = probability(row, second);
            if is_probability(p) {
                let (excess, variance) = &mut bands[(p * BANDS as f64) as usize];
                (*excess, *variance) = (*excess + f64::from(second) - p, *variance + p * (1.0 - p));
            }
        }
        // One is added to each variance, so that a band of few rows can't decide.
        let statistic: f64 = bands.iter().map(|(excess, variance)| excess * excess / (variance + 1.0)).sum();
        let freedom = bands.iter().filter(|band| band.1 > 0.0).count() as f64;
        statistic / (freedom + 5.0 * (2.0 * freedom).sqrt() + 5.0)
    }

    /// The action that `p` is the probability of, and the misfit if it is.
    fn treatment(&self, p: impl Fn(usize) -> f64) -> (&String, f64) {
        let second = self.misfit(|row, _| p(row));
        let first =
            if second > 1.0 && !self.settled { self.misfit(|row, _| 1.0 - p(row)) } else { f64::INFINITY };
        if CLEARLY * first < second { (&self.names[0], first) } else { (&self.names[1], second) }
    }
}

/// Whether a label is this action: by name, or as the same number. True counts as 1.
pub fn is_action(label: &str, action: &str) -> bool {
    let number = |text| parse_number(text, Decimal::Point).ok();
    fold_label(label) == fold_label(action) || (number(label).is_some() && number(label) == number(action))
}

fn treatment(column: NumberOrColumn, action: &str) -> Option<Option<TreatmentProbability>> {
    Some(Some(match is_action(action, "1") {
        true => TreatmentProbability::OfActionOne(column),
        false => TreatmentProbability::of(action, column),
    }))
}

impl Guesser<'_> {
    pub(super) fn propensities(&mut self) {
        let given = self.given;
        let mut actions =
            self.column(&self.roles.action).and_then(|action| TwoActions::new(action, self.decimal));
        if let Some((actions, available)) = actions.as_mut().zip(self.column(&self.roles.available)) {
            actions.keep_available(&available.flags());
        }
        if let Some(TreatmentProbability::OfActionOne(column)) = set(&given.treatment_probability) {
            return actions.iter().for_each(|actions| self.name_treatment(column, actions));
        }
        if set(&given.treatment_probability).is_some() || set(&given.behavior_log_probability).is_some() {
            return;
        }
        if given.behavior_probability.is_none() {
            let candidates = self.candidates(&[BEHAVIOR]);
            let name = self.choose("behaviour probability", &candidates);
            self.roles.behavior_probability = Some(name.map(NumberOrColumn::Column));
        }
        let column = match set(&self.roles.behavior_probability) {
            Some(NumberOrColumn::Column(name)) => self.table.column(name),
            Some(_) => return,
            None => None,
        };
        if let Some(column) = column {
            if given.behavior_probability.is_some() || self.agrees_with_logarithm(column) {
                actions.iter().for_each(|actions| self.test_for_treatment(column, actions));
            }
        } else if set(&given.behavior_probability).is_none() {
            self.roles.behavior_log_probability =
                self.pick(&given.behavior_log_probability, "behaviour log-probability", BEHAVIOR_LOG);
            if set(&self.roles.behavior_log_probability).is_none()
                && (&given.behavior_probability, &given.treatment_probability) == (&None, &None)
            {
                self.guess_treatment(actions.as_ref());
            }
        }
    }

    /// Settles which action a given treatment probability is for, unless they are named 0 and 1.
    fn name_treatment(&mut self, column: &NumberOrColumn, actions: &TwoActions) {
        if is_action(&actions.names[1], "1") && is_action(&actions.names[0], "0") {
            return;
        }
        let numbers = match column {
            NumberOrColumn::Number(p) => vec![*p; self.table.rows].into(),
            NumberOrColumn::Column(name) => match self.table.column(name) {
                Some(column) => column.to_numbers(self.decimal),
                None => return,
            },
            NumberOrColumn::ByAction(_) => return,
        };
        let action = actions.treatment(|row| numbers[row]).0;
        self.warnings.push(format!(
            "The actions are not named 0 and 1, so the treatment probability was taken as that of {}. \
            If that is wrong, give it as {{ column, action }}.",
            quoted(action)
        ));
        self.roles.treatment_probability = treatment(column.clone(), action);
    }

    /// A name such as `rand_prob` says what it is, but the column is used only if the actions bear it out.
    fn guess_treatment(&mut self, actions: Option<&TwoActions>) {
        let candidates = self.candidates(&[TREATMENT]);
        let Some((column, actions)) = candidates.first().zip(actions) else { return };
        let numbers = column.to_numbers(self.decimal);
        let ((action, misfit), name) = (actions.treatment(|row| numbers[row]), quoted(&column.name));
        let unreadable =
            numbers.iter().zip(&actions.second).any(|(&p, second)| second.is_some() && !is_probability(p));
        if misfit > 1.0 || unreadable {
            return self.warnings.push(format!(
                "{name} was not used, because it doesn't match how often either action was taken. \
                If it applies only where a treatment was available, name the column that says where as available."
            ));
        }
        self.warnings.push(format!("{name} was taken as the probability of the action {}.", quoted(action)));
        self.choose("treatment probability", &candidates);
        self.roles.treatment_probability = treatment(column.name.as_str().into(), action);
    }

    /// Tests the two readings of a column: the probability of the logged action, and that of one action on every row.
    fn test_for_treatment(&mut self, column: &Column, actions: &TwoActions) {
        let p = column.to_numbers(self.decimal);
        if p.iter().all(|&p| p == 0.5 || p.is_nan()) {
            return;
        }
        let as_logged = actions.misfit(|row, second| if second { p[row] } else { 1.0 - p[row] });
        let guessed = self.given.behavior_probability.is_none() && self.given.treatment_probability.is_none();
        let open = guessed && is_among(&column.name, &[PROPENSITY_SCORE]);
        if as_logged <= 1.0 && !open {
            return;
        }
        let (action, as_treatment) = actions.treatment(|row| p[row]);
        let (name, shown) = (quoted(&column.name), quoted(action));
        let better = as_logged > 1.0 && (as_treatment <= 1.0 || CLEARLY * as_treatment < as_logged);
        let finding =
            format!("The actions' frequencies show that {name} is the probability of {shown} on every row");
        self.warnings.push(match (better, open) {
            (true, true) => {
                self.roles.behavior_probability = Some(None);
                self.roles.treatment_probability = treatment(column.name.as_str().into(), action);
                format!("{finding}, not of the logged action. So it was taken as treatmentProbability.")
            }
            (true, false) => {
                format!("{finding}, but it was taken as that of the logged action. Name it as treatmentProbability.")
            }
            (false, true) if as_treatment <= as_logged.max(1.0) => format!(
                "{name} was taken as the probability of the logged action. It may instead be that of {shown} on \
                every row; the actions' frequencies can't tell. If it is, name it as treatmentProbability."
            ),
            _ => return,
        });
    }

    /// Compares a column of probabilities with one of their logarithms, if there is one.
    fn agrees_with_logarithm(&mut self, column: &Column) -> bool {
        let candidates = self.candidates(&[BEHAVIOR_LOG]);
        let Some(logarithm) = candidates.first().filter(|_| self.given.behavior_log_probability.is_none())
        else {
            return true;
        };
        let (p, logs) = (column.to_numbers(self.decimal), logarithm.to_numbers(self.decimal));
        let Some(row) = p.iter().zip(logs.iter()).position(|(p, &log)| (p - libm::exp(log)).abs() > ROUNDING)
        else {
            return true;
        };
        // Some writers fill the probability with ones and record only its logarithm.
        let filler = p.iter().all(|&p| p == 1.0) && logs.iter().all(|&log| log <= 0.0);
        if filler {
            self.roles.behavior_probability = Some(None);
            self.roles.behavior_log_probability = Some(Some(logarithm.name.clone()));
        }
        let (name, other, place) =
            (quoted(&column.name), quoted(&logarithm.name), self.table.source.name_of(row));
        let used = if filler { &other } else { &name };
        self.warnings.push(format!(
            "{name} and {other} contradict each other, first on {place}. {used} was used. If that is wrong, name the other."
        ));
        false
    }
}
