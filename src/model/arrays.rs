//! Makes a model from arrays, and reads its tables back.

use super::names::numbered;
use super::pomdp::{Model, ModelParts, check_count};
use super::reward::RewardTable;
use super::sparse::{SparseMatrix, to_dense};
use crate::error::Result;
use crate::limits;

/// A POMDP as dense arrays, laid out as in a JSON model. [`Model::from_arrays`] checks them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelArrays {
    /// The names of the states.
    pub states: Vec<String>,
    /// The names of the actions.
    pub actions: Vec<String>,
    /// The names of the observations.
    pub observations: Vec<String>,
    /// The discount γ, from 0 to 1.
    pub discount: f64,
    /// The distribution of the first state.
    pub initial: Vec<f64>,
    /// `transition[action][state][next state]`.
    pub transition: Vec<Vec<Vec<f64>>>,
    /// `emission[action][next state][observation]`.
    pub emission: Vec<Vec<Vec<f64>>>,
    /// `first_emission[state][observation]`, if something is observed before the first action.
    pub first_emission: Option<Vec<Vec<f64>>>,
    /// `reward[state][action]`.
    pub reward: Vec<Vec<f64>>,
}

fn owned(rows: &[impl AsRef<[f64]>]) -> Vec<Vec<f64>> {
    rows.iter().map(|row| row.as_ref().to_vec()).collect()
}

fn names(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl ModelArrays {
    /// Takes nested arrays, vectors or slices. The first state is uniform, nothing is observed before the first action,
    /// and the names are `s0`, `a0`, `o0` and so on.
    pub fn new<T: AsRef<[f64]>, O: AsRef<[f64]>>(
        transition: &[impl AsRef<[T]>],
        emission: &[impl AsRef<[O]>],
        reward: &[impl AsRef<[f64]>],
        discount: f64,
    ) -> Self {
        let transition: Vec<_> = transition.iter().map(|table| owned(table.as_ref())).collect();
        let emission: Vec<_> = emission.iter().map(|table| owned(table.as_ref())).collect();
        let states = transition.first().map_or(0, Vec::len);
        Self {
            states: numbered("s", states),
            actions: numbered("a", transition.len()),
            observations: numbered("o", emission.iter().flatten().next().map_or(0, Vec::len)),
            discount,
            initial: vec![1.0 / states as f64; states],
            transition,
            emission,
            first_emission: None,
            reward: owned(reward),
        }
    }

    /// Names the states.
    #[must_use]
    pub fn with_states(self, states: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { states: names(states), ..self }
    }

    /// Names the actions.
    #[must_use]
    pub fn with_actions(self, actions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { actions: names(actions), ..self }
    }

    /// Names the observations.
    #[must_use]
    pub fn with_observations(self, observations: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { observations: names(observations), ..self }
    }

    /// Sets the distribution of the first state.
    #[must_use]
    pub fn with_initial(self, initial: &[f64]) -> Self {
        Self { initial: initial.to_vec(), ..self }
    }

    /// Sets the distribution of the first observation in each state.
    #[must_use]
    pub fn with_first_emission(self, first_emission: &[impl AsRef<[f64]>]) -> Self {
        Self { first_emission: Some(owned(first_emission)), ..self }
    }
}

/// Refuses a row of the wrong length, which a sparse table could not tell from one that ends in zeros.
fn check_widths(name: &str, rows: &[Vec<f64>], columns: usize, each: &str) -> Result<()> {
    let mut rows = rows.iter().enumerate();
    rows.try_for_each(|(index, row)| check_count(&format!("{name}[{index}]"), row.len(), columns, each))
}

fn sparse(name: &str, rows: &[Vec<f64>], columns: usize, each: &str) -> Result<SparseMatrix> {
    check_widths(name, rows, columns, each)?;
    Ok(SparseMatrix::from_fn(rows.len(), columns, |row, column| rows[row][column]))
}

impl Model {
    /// Checks the arrays, and makes a model of them. Each distribution must sum to 1, within 10⁻⁵.
    ///
    /// ```
    /// use beliefcover::{Model, ModelArrays, UpdateRequest, update_belief};
    ///
    /// let transition = [[[0.9, 0.1], [0.2, 0.8]]];
    /// let emission = [[[0.8, 0.2], [0.3, 0.7]]];
    /// let arrays = ModelArrays::new(&transition, &emission, &[[0.0], [1.0]], 0.95)
    ///     .with_states(["shut", "open"])
    ///     .with_actions(["wait"])
    ///     .with_observations(["still", "draught"])
    ///     .with_initial(&[1.0, 0.0]);
    /// let door = Model::from_arrays(arrays)?;
    ///
    /// let step = update_belief(&door, &UpdateRequest::new(door.initial(), "wait", "draught"))?;
    /// assert!((step.probability - (0.9 * 0.2 + 0.1 * 0.7)).abs() < 1e-15);
    /// # Ok::<(), beliefcover::Error>(())
    /// ```
    pub fn from_arrays(arrays: ModelArrays) -> Result<Self> {
        let (states, observations) = (arrays.states.len(), arrays.observations.len());
        let by_action = |name: &str, tables: &[Vec<Vec<f64>>], columns, each| -> Result<Vec<_>> {
            let tables = tables.iter().enumerate();
            tables.map(|(action, rows)| sparse(&format!("{name}[{action}]"), rows, columns, each)).collect()
        };
        let first =
            arrays.first_emission.map(|rows| sparse("first_emission", &rows, observations, "observation"));
        check_count("reward", arrays.reward.len(), states, "state")?;
        check_widths("reward", &arrays.reward, arrays.actions.len(), "action")?;
        Self::new(ModelParts {
            transition: by_action("transition", &arrays.transition, states, "state")?,
            emission: by_action("emission", &arrays.emission, observations, "observation")?,
            first_emission: first.transpose()?,
            reward: RewardTable::ByAction(arrays.reward.concat()),
            states: arrays.states,
            actions: arrays.actions,
            observations: arrays.observations,
            discount: arrays.discount,
            initial: arrays.initial,
            warnings: Vec::new(),
        })
    }

    /// The model as dense arrays. A reward that depends on the next state or the observation becomes its expectation.
    /// This refuses a model of over 30 million cells: read that with [`transition_row`](Self::transition_row).
    ///
    /// ```
    /// use beliefcover::{Model, PresetRequest, preset};
    ///
    /// let mut arrays = preset(&PresetRequest::Tiger {})?.model.to_arrays()?;
    /// assert_eq!(arrays.reward[0], [-1.0, -100.0, 10.0]);
    /// arrays.emission[0] = vec![vec![0.6, 0.4], vec![0.4, 0.6]];
    /// let hard_of_hearing = Model::from_arrays(arrays)?;
    /// assert_eq!(hard_of_hearing.emission_row(0, 1), Some(&[(0, 0.4), (1, 0.6)][..]));
    /// # Ok::<(), beliefcover::Error>(())
    /// ```
    pub fn to_arrays(&self) -> Result<ModelArrays> {
        let (states, observations) = (self.states().len(), self.observations().len());
        limits::ENTRIES
            .check(self.actions().len() as u64 * states as u64 * (states + observations) as u64)?;
        let dense = |table: &SparseMatrix, columns| table.iter().map(|row| to_dense(row, columns)).collect();
        let actions = 0..self.actions().len() as u32;
        Ok(ModelArrays {
            states: self.states().to_vec(),
            actions: self.actions().to_vec(),
            observations: self.observations().to_vec(),
            discount: self.discount(),
            initial: self.initial(),
            transition: actions.clone().map(|action| dense(self.transition(action), states)).collect(),
            emission: actions.map(|action| dense(self.emission(action), observations)).collect(),
            first_emission: self.first_emission().map(|table| dense(table, observations)),
            reward: (0..states as u32).map(|state| self.rewards(state).to_vec()).collect(),
        })
    }

    /// Each possible next state, in order, with its probability. None if an index is out of range.
    ///
    /// ```
    /// # use beliefcover::{PresetRequest, preset};
    /// let tiger = preset(&PresetRequest::Tiger {})?.model;
    /// assert_eq!(tiger.transition_row(0, 1), Some(&[(1, 1.0)][..]));
    /// assert_eq!((tiger.reward(1, 0), tiger.reward(2, 0)), (Some(-1.0), None));
    /// # Ok::<(), beliefcover::Error>(())
    /// ```
    pub fn transition_row(&self, action: usize, state: usize) -> Option<&[(u32, f64)]> {
        self.has(state, action).then(|| self.transition(action as u32).row(state))
    }

    /// Each observation that is possible on arriving in `next_state`, with its probability. None if an index is out of range.
    pub fn emission_row(&self, action: usize, next_state: usize) -> Option<&[(u32, f64)]> {
        self.has(next_state, action).then(|| self.emission(action as u32).row(next_state))
    }

    /// The same for the first observation. None also if nothing is observed before the first action.
    pub fn first_emission_row(&self, state: usize) -> Option<&[(u32, f64)]> {
        self.first_emission().filter(|table| state < table.rows()).map(|table| table.row(state))
    }

    /// The expected reward r(s, a). None if an index is out of range.
    pub fn reward(&self, state: usize, action: usize) -> Option<f64> {
        self.has(state, action).then(|| self.rewards(state as u32)[action])
    }

    fn has(&self, state: usize, action: usize) -> bool {
        state < self.states().len() && action < self.actions().len()
    }
}
