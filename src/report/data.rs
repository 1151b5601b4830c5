//! The log, in a few facts.

use super::request::{ReportRequest, SplitPart};
use crate::log::{Log, LogColumns, NumberOrColumn, TreatmentProbability};
use crate::numeric::words::{count, listed, listed_labels, number, quoted};

pub fn facts(log: &Log, request: &ReportRequest) -> Vec<(String, String)> {
    let available = log.available.as_ref().map(|available| {
        let rows = available.of_row.iter().filter(|&&is_available| is_available).count();
        format!("Treatment was possible in {}.", count(rows, "row"))
    });
    let observations = Some(log.observations()).filter(|names| names.len() > 1);
    let facts = [
        ("Source", source(request)),
        ("Actions", Some(actions(log))),
        ("Availability", available),
        ("Reward", Some(reward(log))),
        ("Logging policy", Some(propensities(log, request.request["estimateBehavior"] == true))),
        (
            "Observations",
            observations
                .map(|names| format!("{} in all: {}", number(names.len() as f64), listed_labels(names))),
        ),
        ("Covariates", Some(log.covariate_names().join(", ")).filter(|names| !names.is_empty())),
    ];
    facts.into_iter().filter_map(|(term, fact)| Some((term.into(), fact?))).collect()
}

fn source(ReportRequest { file, split, .. }: &ReportRequest) -> Option<String> {
    let Some(split) = split else { return file.clone() };
    let part = match split.part {
        SplitPart::Training => "training",
        SplitPart::HeldOut => "held-out",
    };
    Some(format!("The {part} part of {}", file.as_deref().unwrap_or("a log")))
}

fn actions(log: &Log) -> String {
    let mut counts = vec![0; log.actions().len()];
    log.action_indices().iter().for_each(|&action| counts[action as usize] += 1);
    let each = log
        .actions()
        .iter()
        .zip(counts)
        .map(|(name, times)| format!("{} {}", quoted(name), count(times, "time")));
    let all = if log.actions().len() > 2 {
        format!("{} in all: ", number(log.actions().len() as f64))
    } else {
        String::new()
    };
    all + &listed(&each.collect::<Vec<_>>())
}

fn reward(log: &Log) -> String {
    let [least, most] = [f64::min, f64::max].map(|pick| log.rewards().iter().copied().fold(f64::NAN, pick));
    format!("A step's reward runs from {} to {}, and more is better.", number(least), number(most))
}

fn propensities(log: &Log, were_estimated: bool) -> String {
    if were_estimated {
        return "Its probabilities were estimated from the logged actions.".into();
    }
    if log.behavior_probabilities().is_none() {
        return "Its probabilities were not recorded, so they are estimated where they are needed.".into();
    }
    if let Some(Some(name)) = &log.roles().strata {
        return format!("Its probabilities are the actions' shares within strata of {}.", quoted(name));
    }
    if log.options.chronological == Some(true) {
        return "Its probabilities are the actions' shares within each period, by the order of the rows."
            .into();
    }
    let LogColumns { behavior_probability, behavior_log_probability, treatment_probability, .. } =
        log.roles();
    let given = |source: &NumberOrColumn| match source {
        NumberOrColumn::Number(probability) => format!("was given as {probability}"),
        NumberOrColumn::ByAction(_) => "was given for each action".into(),
        NumberOrColumn::Column(name) => format!("is in column {}", quoted(name)),
    };
    match (behavior_probability, behavior_log_probability, treatment_probability) {
        (.., Some(Some(TreatmentProbability::Of { column, action }))) => {
            format!("Its probability of action {} {}.", quoted(action), given(column))
        }
        (.., Some(Some(TreatmentProbability::OfActionOne(column)))) => {
            format!("Its probability of treating {}.", given(column))
        }
        (Some(Some(column)), ..) => format!("Its probability of the logged action {}.", given(column)),
        (_, Some(Some(name)), _) => {
            format!("Its log-probability of the logged action is in column {}.", quoted(name))
        }
        _ => "Its probabilities are known.".into(),
    }
}
