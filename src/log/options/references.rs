//! The columns that the value of each role refers to.

use super::{
    ColumnNames, FittedValues, NumberOrColumn, ObservationColumn, ObservationColumns, Stage, StageReward,
    TreatmentProbability,
};

pub trait Names {
    fn names(&self) -> Vec<&str>;
    fn rename(&mut self, new: &dyn Fn(&str) -> String);
}

impl Names for String {
    fn names(&self) -> Vec<&str> {
        vec![self]
    }

    fn rename(&mut self, new: &dyn Fn(&str) -> String) {
        *self = new(self);
    }
}

/// Each type lists its parts once, for both methods.
macro_rules! parts {
    ($($kind:ty: $($pattern:pat => [$($parts:expr),*]),*;)*) => {$(
        impl Names for $kind {
            fn names(&self) -> Vec<&str> {
                let mut names = Vec::new();
                match self {
                    $($pattern => { $(for part in $parts { names.extend(part.names()); })* })*
                }
                names
            }

            fn rename(&mut self, new: &dyn Fn(&str) -> String) {
                match self {
                    $($pattern => { $(for part in $parts { part.rename(new); })* })*
                }
            }
        }
    )*};
}

parts! {
    ColumnNames: Self(names) => [names];
    FittedValues: Self(columns) => [IntoIterator::into_iter(columns).map(|column| column.1)];
    NumberOrColumn: Self::Column(name) => [[name]], _ => [];
    TreatmentProbability: Self::OfActionOne(column) | Self::Of { column, .. } => [[column]];
    ObservationColumn: Self::Labels(name) | Self::Quantiles { name, .. } | Self::Edges { name, .. } => [[name]];
    ObservationColumns: Self::Several(columns) => [columns], Self::One(column) => [[column]];
    StageReward: Self::Column(name) => [[name]], Self::Change { from, to, .. } => [[from, to]];
    Stage: Self { action, covariates, reward, behavior_probability, treatment_probability } => [
        [action],
        covariates,
        IntoIterator::into_iter(reward),
        IntoIterator::into_iter(behavior_probability),
        IntoIterator::into_iter(treatment_probability)
    ];
    Vec<Stage>: stages => [stages];
}
