//! What a caller may say about the study behind a log. Whatever is left out is worked out, or asked.

/// What a blank outcome means.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Blank {
    /// Nothing was earned.
    Zero,
    /// It is not known. Like episodes whose outcome is known stand in for it.
    Unrecorded,
}

/// How an episode's outcomes make its return.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum EpisodeOutcome {
    /// They add up.
    Total,
    /// Only the last counts.
    Last,
    /// Beside a `count`, it says how many of those episodes earned 1. The others earned 0.
    Successes,
}

/// How often an episode's action was chosen.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Assigned {
    /// At its first row. The others are visits.
    Once,
    /// At every row.
    EachStep,
}

/// What became of episodes that are shorter than the longest.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Ends {
    /// They ended by themselves.
    Terminated,
    /// They were cut off.
    Truncated,
}

/// What to do with a row that exactly repeats another of its episode.
#[apply(data!)]
#[derive(Copy, Eq)]
pub enum Duplicates {
    /// Leave it out.
    Drop,
    /// Count it as a further step.
    Keep,
}
