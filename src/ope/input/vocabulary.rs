//! Matches a log's labels with a model's names.

use crate::error::{Error, ErrorCode, Result};
use crate::log::{Log, fold_label};
use crate::model::{Model, NameIndex};
use crate::numeric::words::{listed, quoted};

/// The model's names, or the log's labels if there is no model.
pub struct Vocabulary {
    pub actions: Vec<String>,
    pub observations: Vec<String>,
    /// For each of the log's labels, its index here.
    pub action_of: Vec<u32>,
    pub observation_of: Vec<u32>,
    /// Where numbers were read as counted from 1.
    pub warnings: Vec<String>,
    /// Where numbers were read as counted from 0, but could as well be counted from 1.
    pub ambiguities: Vec<String>,
}

impl Vocabulary {
    pub fn new(log: &Log, model: Option<&Model>) -> Result<Self> {
        let mut vocabulary = Self {
            actions: model.map_or(log.actions(), Model::actions).to_vec(),
            observations: model.map_or(log.observations(), Model::symbols).to_vec(),
            action_of: (0..log.actions().len() as u32).collect(),
            observation_of: (0..log.observations().len() as u32).collect(),
            warnings: Vec::new(),
            ambiguities: Vec::new(),
        };
        let Some(model) = model else { return Ok(vocabulary) };
        let actions = in_use(log.actions().len(), log.action.iter());
        vocabulary.action_of = vocabulary.match_labels(log.actions(), &actions, model.actions(), "action")?;

        let mut observations = in_use(log.observations().len(), log.observation.iter());
        let start = model.start_symbol().zip(start_label(log, model));
        start.inspect(|&(_, label)| observations[label] = false);
        let (labels, names) = (log.observations(), model.observations());
        vocabulary.observation_of = vocabulary.match_labels(labels, &observations, names, "observation")?;
        start.inspect(|&(symbol, label)| vocabulary.observation_of[label] = symbol);
        Ok(vocabulary)
    }

    /// By name; or, if the model's own names are not numbers, by index. Refuses a label in use that the model lacks.
    fn match_labels(
        &mut self,
        labels: &[String],
        used: &[bool],
        names: &[String],
        what: &str,
    ) -> Result<Vec<u32>> {
        let by_name = NameIndex::new(names, what);
        let folded: Vec<String> = names.iter().map(|name| fold_label(name)).collect();
        let in_any_case = NameIndex::new(&folded, what);
        let is_clear = in_any_case.repeated().is_none();
        let named = |label: usize| {
            by_name
                .get(&labels[label])
                .or_else(|| in_any_case.get(&fold_label(&labels[label])).filter(|_| is_clear))
        };
        let unnamed = || (0..labels.len()).filter(|&label| used[label] && named(label).is_none());
        let are_words = names.iter().all(|name| name.parse::<u32>().is_err());
        let number = |label: usize| labels[label].parse::<u32>().ok().filter(|_| are_words);
        let (least, most) = (unnamed().filter_map(number).min(), unnamed().filter_map(number).max());
        let base = u32::from(least > Some(0) && most == Some(names.len() as u32));
        let index = |label: usize| {
            let by_number =
                || number(label)?.checked_sub(base).filter(|&index| (index as usize) < names.len());
            named(label).or_else(by_number)
        };
        if let Some(label) = unnamed().find(|&label| index(label).is_none()) {
            let (label, names) = (quoted(&labels[label]), listed(names));
            let message = format!(
                "The log has the {what} {label}, and the model has only {names}. Use the same names in both."
            );
            return Err(Error::new(ErrorCode::InvalidLog, message));
        }
        if let Some(least) = least.filter(|&least| least > 0) {
            let read_as = format!("\"{least}\" is the model's {}", quoted(&names[(least - base) as usize]));
            match base {
                1 => self.warnings.push(format!("The log's {what}s are read as counted from 1, so {read_as}.")),
                _ => self.ambiguities.push(format!(
                    "The log's {what}s could be counted from 0 or from 1. They are read as counted from 0, so {read_as}. Use the model's names in the log."
                )),
            }
        }
        Ok((0..labels.len()).map(|label| index(label).unwrap_or_default()).collect())
    }
}

fn in_use<'l>(labels: usize, rows: impl Iterator<Item = &'l u32>) -> Vec<bool> {
    let mut used = vec![false; labels];
    rows.for_each(|&label| used[label as usize] = true);
    used
}

/// Where the model emits nothing at first, a log may fill its first rows with any one label that it uses nowhere else.
fn start_label(log: &Log, model: &Model) -> Option<usize> {
    let labels = log.observations();
    let later = in_use(labels.len(), log.spans().flat_map(|rows| &log.observation[rows][1..]));
    let mut firsts = log.spans().map(|rows| log.observation[rows.start] as usize);
    firsts.find(|&label| !later[label] && !model.observations().contains(&labels[label]))
}
