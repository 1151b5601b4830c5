//! The question, with each policy in words.

use super::blocks::Block;
use super::request::Outcome;
use crate::log::Log;
use crate::numeric::words::{count, number, quoted};
use crate::policy::{ColumnRule, ColumnTest, ColumnValue, Policy, Probabilities};

/// The study holds the rest.
const MOST_RULES: usize = 8;

pub fn sentence(outcome: &Outcome, log: &Log) -> String {
    let (subject, discount, horizon) = match outcome {
        Outcome::One(request, _) => ("What would the policy earn", request.discount, request.horizon),
        Outcome::Several(request, _) => {
            ("Which of these policies would earn most", request.discount, request.horizon)
        }
    };
    let steps = horizon.map_or(log.horizon(), |steps| log.horizon().min(steps as usize));
    let span = match steps {
        _ if outcome.is_infinite_sum() => format!("over an endless episode, with a discount of {discount}"),
        1 if log.horizon() == 1 => "in one decision".into(),
        1 => "in an episode's first step".into(),
        _ if discount == 1.0 => format!("over an episode's first {}", count(steps, "step")),
        _ => format!("over an episode's first {}, with a discount of {discount}", count(steps, "step")),
    };
    format!("{subject}, on average, {span}?")
}

pub fn blocks(question: &str, outcome: &Outcome, has_model: bool) -> Vec<Block> {
    let model = if has_model { " A model was given, to turn histories into beliefs." } else { "" };
    let targets = outcome.targets().into_iter().map(|(name, policy)| (name.into(), in_words(policy)));
    vec![Block::Paragraph(format!("{question}{model}")), Block::Facts(targets.collect())]
}

fn in_words(policy: &Policy) -> String {
    match policy {
        Policy::Function { .. } => "A function of the belief or the history, given as code.".into(),
        Policy::Uniform {} => "Takes every action equally often.".into(),
        Policy::Rules { rules, otherwise } => {
            let line = |rule: &ColumnRule| (conditions(rule), choice(Some(&rule.probabilities)));
            rules_in_words(rules.iter().map(line), "else if", otherwise.as_ref())
        }
        Policy::Table { rules, otherwise } if rules.iter().all(|rule| rule.window.len() == 1) => {
            let lines = rules.iter().map(|rule| {
                (format!("the observation is {}", quoted(&rule.window[0])), choice(Some(&rule.probabilities)))
            });
            rules_in_words(lines, "if", otherwise.as_ref())
        }
        Policy::Table { rules, .. } => {
            format!("A table of {} on the recent history.", count(rules.len(), "rule"))
        }
        Policy::Tilted { odds } if odds.is_empty() => "The logging policy.".into(),
        Policy::Tilted { odds } => {
            let odds =
                odds.iter().map(|(action, factor)| format!("of {} multiplied by {factor}", quoted(action)));
            format!("The logging policy, with the odds {}.", joined(odds, " and "))
        }
        Policy::Column { name } => {
            format!("Takes the logged action with the probability in column {}.", quoted(name))
        }
        Policy::Columns { .. } => "Has a probability of each action for each row of the log.".into(),
        Policy::EpsilonGreedy { policy, epsilon } => {
            format!("Acts at random with probability {epsilon}. The rest of the time: {}", in_words(policy))
        }
        Policy::Softmax { .. } | Policy::Boltzmann { .. } => {
            "A softmax of the actions' values at the belief.".into()
        }
        Policy::Leaky { .. } => "A softmax of a fading average of the observations.".into(),
        Policy::Lifted { .. } => "Another policy, which sees only an abstraction of the history.".into(),
        Policy::AlphaVectors { vectors, .. } => {
            format!("Acts on the belief by {}.", count(vectors.len(), "alpha vector"))
        }
        Policy::Graph { nodes, .. } => format!("A policy graph of {}.", count(nodes.len(), "node")),
    }
}

fn joined(parts: impl Iterator<Item = String>, between: &str) -> String {
    parts.collect::<Vec<_>>().join(between)
}

fn rules_in_words(
    rules: impl ExactSizeIterator<Item = (String, String)>,
    next: &str,
    otherwise: Option<&Probabilities>,
) -> String {
    let rest = match rules.len() {
        0 => return format!("At every decision, {}.", choice(otherwise)),
        all if all > MOST_RULES => format!("; {} more", count(all - MOST_RULES, "rule")),
        _ => String::new(),
    };
    let lines = rules.take(MOST_RULES).map(|(condition, choice)| format!("{condition}, {choice}"));
    let default = otherwise.map_or(String::new(), |_| format!("; otherwise {}", choice(otherwise)));
    format!("If {}{rest}{default}.", joined(lines, &format!("; {next} ")))
}

fn conditions(rule: &ColumnRule) -> String {
    if rule.when.is_empty() {
        return "any row".into();
    }
    joined(rule.when.iter().map(|(column, test)| format!("{column} is {}", test_in_words(test))), " and ")
}

fn test_in_words(ColumnTest { is, one_of, above, at_least, below, at_most, missing }: &ColumnTest) -> String {
    let bounds = [("above", above), ("at least", at_least), ("below", below), ("at most", at_most)];
    let shown = |value: &ColumnValue| quoted(&value.to_string());
    let mut parts = Vec::from_iter(is.as_ref().map(shown));
    parts.extend(one_of.as_ref().map(|values| format!("one of {}", joined(values.iter().map(shown), " / "))));
    parts.extend(bounds.into_iter().filter_map(|(words, bound)| Some(format!("{words} {}", (*bound)?))));
    parts.extend(missing.map(|missing| if missing { "missing" } else { "not missing" }.into()));
    if parts.is_empty() { "anything".into() } else { parts.join(" and ") }
}

/// What is done, as an order.
fn choice(probabilities: Option<&Probabilities>) -> String {
    match probabilities {
        None => "no action is given".into(),
        Some(Probabilities::InOrder(shares)) => {
            format!(
                "take the actions, in order, with the probabilities {}",
                joined(shares.iter().map(|&share| number(share)), ", ")
            )
        }
        Some(Probabilities::ByName(shares)) => {
            let taken: Vec<_> = shares.iter().filter(|(_, share)| **share > 0.0).collect();
            let with_share = |(action, share): &(&String, &f64)| {
                format!("{} with probability {}", quoted(action), number(**share))
            };
            match taken[..] {
                [(action, _)] => format!("take {}", quoted(action)),
                _ => format!("take {}", joined(taken.iter().map(with_share), " or ")),
            }
        }
    }
}
