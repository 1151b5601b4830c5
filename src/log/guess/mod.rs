//! Gives each role a column: the one that the caller names, or else one whose name is in common use.
//!
//! Where libraries use one name for different things, the values decide. Every doubtful choice gets a warning.

mod availability;
mod episodes;
mod observations;
mod propensities;
mod stages;

pub use availability::untreated_action;
pub use propensities::is_action;
pub use stages::is_stage_name;

use super::column::Column;
use super::kinds::Kind;
use super::names::{
    ACTION, ARM, AVAILABLE, CLUSTER, COST, CUSTOMER, EPISODE, NUMERIC, REWARD, STEP, TARGET, TIME, USER,
    WEIGHT, as_headed, is_among, plain,
};
use super::number::Decimal;
use super::options::{LogColumns, LogOptions, Names, ObservationColumn, Role, set};
use super::table::Table;
use crate::error::{Error, Result};
use crate::numeric::words::quoted;

/// A column with more values than this holds no arms, unless its name says so plainly.
const MOST_ARMS: usize = 20;

pub struct Guess {
    /// Every role, with its column or with none.
    pub roles: LogColumns,
    pub warnings: Vec<String>,
    pub decimal: Decimal,
    /// The columns that have a role or might get one when more rows are known, by what is needed of them.
    pub(super) as_text: Vec<String>,
    pub(super) as_numbers: Vec<String>,
}

struct Guesser<'a> {
    table: &'a Table,
    given: &'a LogColumns,
    roles: LogColumns,
    decimal: Decimal,
    warnings: Vec<String>,
    /// Every column that was a candidate for a role.
    considered: Vec<&'a str>,
}

pub fn guess(table: &Table, options: &LogOptions) -> Result<Guess> {
    let given = &as_in_table(&options.columns, table);
    let mut guesser = Guesser {
        table,
        given,
        roles: given.clone(),
        decimal: Decimal::LikelyPoint,
        warnings: Vec::new(),
        considered: Vec::new(),
    };
    guesser.decimal = match options.decimal {
        Some('.') => Decimal::Point,
        Some(',') => Decimal::Comma,
        Some(other) => return Err(Error::request(format!("decimal is {other:?}. Give \".\" or \",\"."))),
        None => table.decimal.unwrap_or_else(|| guesser.decimal_shown()),
    };
    if set(&given.stages).is_none() {
        guesser.roles.action = guesser.pick(&given.action, "action", ACTION);
        guesser.stages();
        guesser.arm();
    }
    guesser.roles.weight = guesser.pick(&given.weight, "sampling weight", WEIGHT);
    match set(&guesser.roles.stages) {
        Some(_) => guesser.beside_stages(),
        None => guesser.beside_action(),
    }
    if options.decimal.is_none() && table.decimal.is_none() {
        // Columns that were just found to hold measurements show the mark too.
        guesser.decimal = guesser.decimal_shown();
    }
    Ok(guesser.finish())
}

/// The roles with the table's own spelling of each name, and with the covariates that it holds as categories.
fn as_in_table(given: &LogColumns, table: &Table) -> LogColumns {
    let mut roles = given.clone();
    roles.rename(&|name| as_headed(name, table.columns.iter().map(|column| &column.name)).to_owned());
    let is_coded = |name: &&str| {
        table.column(name).is_some_and(|column| column.categorical) && !roles.is_categorical(name)
    };
    let coded: Vec<String> =
        roles.covariate_names().into_iter().filter(is_coded).map(str::to_owned).collect();
    if !coded.is_empty() {
        roles.categorical.get_or_insert_default().get_or_insert_default().0.extend(coded);
    }
    roles
}

/// Whether a JSON key would be taken as the action.
pub fn is_action_name(name: &str, given: &LogColumns) -> bool {
    set(&given.action).map_or_else(|| is_among(name, &[ACTION]), |action| action.eq_ignore_ascii_case(name))
}

/// Whether a JSON key would be taken as the reward or the cost.
pub fn is_reward_name(name: &str, given: &LogColumns) -> bool {
    let reward = set(&given.reward).or(set(&given.cost));
    reward.map_or_else(|| is_among(name, &[REWARD, COST]), |reward| reward.eq_ignore_ascii_case(name))
}

/// The column of dates that may stand beside a column of times of day.
pub(super) fn date_column(columns: &[Column]) -> Option<&Column> {
    columns.iter().find(|column| plain(&column.name) == "date")
}

impl<'a> Guesser<'a> {
    /// The columns that the caller gave no role. A covariate or a stratum may still say where its row belongs, or if it was available.
    fn free(&self) -> Vec<&'a Column> {
        let mut taken = self.given.named();
        for covariate in
            self.given.covariate_names().into_iter().chain(set(&self.given.strata).map(String::as_str))
        {
            if is_among(covariate, &[EPISODE, USER, CUSTOMER, CLUSTER, STEP, TIME, AVAILABLE])
                && let Some(index) = taken.iter().position(|&name| name == covariate)
            {
                taken.swap_remove(index);
            }
        }
        self.table.columns.iter().filter(|column| !taken.contains(&column.name.as_str())).collect()
    }

    /// The free columns that have one of these names, the likeliest first.
    fn candidates(&mut self, lists: &[&str]) -> Vec<&'a Column> {
        // A vector of one, as JSON often holds an action, is the column `action.0`.
        let key = |column: &'a Column| {
            let stem = column
                .name
                .strip_suffix(".0")
                .filter(|stem| self.table.column(&format!("{stem}.1")).is_none());
            (plain(stem.unwrap_or(&column.name)), column)
        };
        let keys: Vec<_> = self.free().into_iter().map(key).collect();
        let known = lists.iter().flat_map(|list| list.split_ascii_whitespace());
        let found: Vec<_> =
            known.flat_map(|known| keys.iter().filter(move |key| key.0 == known)).map(|key| key.1).collect();
        self.considered.extend(found.iter().map(|column| column.name.as_str()));
        found
    }

    /// The role as given, or else the likeliest column.
    fn pick(&mut self, given: &Role, what: &str, names: &str) -> Role {
        given.clone().or_else(|| {
            let candidates = self.candidates(&[names]);
            Some(self.choose(what, &candidates))
        })
    }

    /// The first candidate, with a warning that names its rivals.
    fn choose(&mut self, what: &str, candidates: &[&Column]) -> Option<String> {
        let (chosen, rivals) = candidates.split_first()?;
        let rivals: Vec<_> = rivals
            .iter()
            .filter(|rival| rival.name != chosen.name)
            .map(|rival| quoted(&rival.name))
            .collect();
        if !rivals.is_empty() {
            let (name, rivals) = (quoted(&chosen.name), rivals.join(" or "));
            self.warnings.push(format!(
                "{name} was taken as the {what}, and not {rivals}. If that is wrong, name the column."
            ));
        }
        Some(chosen.name.clone())
    }

    fn column(&self, role: &Role) -> Option<&'a Column> {
        self.table.column(set(role)?).filter(|column| column.len() == self.table.rows)
    }

    /// The roles of the other columns of a table that has a row for each step.
    fn beside_action(&mut self) {
        self.reward();
        self.propose_availability();
        self.propensities();
        self.confirm_availability();
        self.roles.target_probability =
            self.pick(&self.given.target_probability, "target's probability", TARGET);
        self.episodes();
        self.observations();
    }

    fn arm(&mut self) {
        if self.given.action.is_none()
            && set(&self.roles.action).is_none()
            && set(&self.roles.stages).is_none()
        {
            let mut candidates = self.candidates(&[ARM]);
            candidates.retain(|column| (2..=MOST_ARMS).contains(&column.to_labels().distinct()));
            self.roles.action = Some(self.choose("action", &candidates));
        }
    }

    fn reward(&mut self) {
        if set(&self.given.reward).or(set(&self.given.cost)).is_some() {
            return;
        }
        let open = |role: &Role, names| if role.is_none() { names } else { "" };
        let candidates = self.candidates(&[open(&self.given.reward, REWARD), open(&self.given.cost, COST)]);
        match self.choose("reward", &candidates) {
            Some(name) if is_among(name.trim_end_matches(".0"), &[COST]) => {
                self.warnings.push(format!(
                    "{} was taken as a cost, so each reward is minus its value.",
                    quoted(&name)
                ));
                self.roles.cost = Some(Some(name));
            }
            name => self.roles.reward = Some(name),
        }
    }

    /// The columns whose role needs their text.
    fn label_columns(&self) -> Vec<&str> {
        let LogColumns {
            episode,
            cluster,
            action,
            available,
            terminated,
            truncated,
            done,
            first,
            closing,
            ..
        } = &self.roles;
        let labelled =
            self.roles.observed().iter().filter(|column| matches!(column, ObservationColumn::Labels(_)));
        let roles = [episode, cluster, action, available, terminated, truncated, done, first, closing];
        roles
            .into_iter()
            .filter_map(set)
            .flat_map(Names::names)
            .chain(set(&self.roles.categorical).into_iter().flat_map(Names::names))
            .chain(self.roles.stage_list().iter().map(|stage| stage.action.as_str()))
            .chain(labelled.map(ObservationColumn::name))
            .collect()
    }

    /// Whether a column is, or by its name may be, read as numbers.
    fn is_numeric(&self, name: &str) -> bool {
        !self.label_columns().contains(&name)
            && (self.roles.named().contains(&name) || is_among(name.trim_end_matches(".0"), &NUMERIC))
    }

    /// Only numbers show the decimal mark. A label such as "2,3" says nothing about it.
    fn decimal_shown(&self) -> Decimal {
        let names = self.roles.covariate_names();
        let (covariates, others): (Vec<_>, Vec<_>) = (self.table.columns.iter())
            .filter(|column| self.is_numeric(&column.name))
            .partition(|column| names.contains(&column.name.as_str()));
        let covariates =
            covariates.into_iter().filter(|column| Kind::of(column, Decimal::Point) == Kind::Numbers);
        let unknown =
            if self.table.source.separator == Some(';') { Decimal::Unknown } else { Decimal::LikelyPoint };
        (Decimal::shown_by(others.into_iter().flat_map(Column::texts)))
            .or_else(|| Decimal::shown_by(covariates.flat_map(Column::texts)))
            .unwrap_or(unknown)
    }

    fn finish(self) -> Guess {
        let needed = self.roles.named().into_iter().chain(self.considered.iter().copied()).map(str::to_owned);
        let (as_numbers, as_text) = needed.partition(|name| self.is_numeric(name));
        Guess {
            roles: self.roles.settled(),
            warnings: self.warnings,
            decimal: self.decimal,
            as_text,
            as_numbers,
        }
    }
}
