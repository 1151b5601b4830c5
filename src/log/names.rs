//! The names that the field gives to each role. They are compared in lower case and without punctuation, and earlier ones win.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

pub const EPISODE: &str =
    "episode episodeid epsid mdpid trajectory trajectoryid trajid traj ep session sessionid id";
/// Without a column for the episode, each of these is one.
pub const USER: &str = "user userid subject subjectid patient patientid participant participantid \
    usubjid subjid ptid recordid";
/// Without a column for the episode, these only cluster episodes of one step.
pub const CUSTOMER: &str = "customer customerid visitor visitorid account accountid client clientid member memberid \
    person personid player playerid student studentid uid username userpseudoid deviceid \
    cookieid anonymousid respondentid";
pub const CLUSTER: &str = "cluster clusterid";
pub const STEP: &str = "step t timestep sequencenumber stepid stepindex";
pub const TIME: &str = "timestamp time datetime date";
pub const OBSERVATION: &str = "obs observation observations state states context position";
pub const ACTION: &str = "action actions itemid act arm treatment labelaction intervention variant";
/// Failing those and a wide table's stages, one of these is the action, if it has few values.
pub const ARM: &str = "treatmentgroup testgroup experimentgroup abgroup treatmentarm studyarm variantid variantname variation \
    treated treat trt assignment group version condition bucket";
pub const WEIGHT: &str =
    "sampleweight samplingweight surveyweight designweight samplewt surveywt sampwt pweight pdrop";
/// These are asked about, and never guessed.
pub const MAYBE_WEIGHT: &str = "weight weights wt wgt";
pub const COUNT: &str = "count counts freq frequency cnt n";
pub const COUNTED: &str =
    "num number total size users visitors people patients sessions cases rows impressions trials weight wt w";
/// What may be assigned whole.
const PLACE: &str = "clinic school site hospital centre center practice village ward classroom class store shop branch \
    district facility community city region geo market household county";
/// What no treatment changes, and what a split may differ by.
pub const SEGMENT: &str =
    "country platform device os browser segment channel cohort stratum strata sex gender";
pub const PERIOD: &str = "date day week month period wave phase batch";
pub const AVAILABLE: &str = "available avail availability isavailable";
pub const REWARD: &str = "reward rewards click rew outcome converted conversion";
/// Results of an experiment that are not guessed as its reward, and are not suggested as covariates either.
pub const RESULTS: &str =
    "revenue sales profit spend purchase purchased purchases conversions clicked clicks ordervalue";
/// With a stage's number, these name what followed its action.
pub const OUTCOME_STEMS: &str = "reward outcome y r";
pub const COST: &str = "cost costs labelcost";
pub const BEHAVIOR: &str = "actionprob pscore propensityscore actionprobability behaviorprob behaviourprob \
    behaviorprobability behaviourprobability propensity loggingprob labelprobability";
/// In causal inference these are the probability of treatment, and in bandit libraries that of the logged action.
pub const PROPENSITY_SCORE: &str = "pscore propensityscore propensity";
pub const BEHAVIOR_LOG: &str = "actionlogp actionlogprob logprob logp behaviorlogprob behaviourlogprob";
pub const TREATMENT: &str = "treatmentprobability treatmentprob treatprob randprob probtreatment ptreat";
pub const TARGET: &str = "targetprob targetprobability evaluationprob evalprob";
pub const TERMINATED: &str = "terminated terminateds terminations terminals terminal isterminal isterminated";
pub const TRUNCATED: &str =
    "truncated truncateds truncations timeouts timeout istruncated timelimittruncated";
pub const DONE: &str = "episodeterminals episodeterminal done dones isdone islast";
pub const FIRST: &str = "isfirst episodestart episodestarts";

pub const ENDS: [&str; 3] = [TERMINATED, TRUNCATED, DONE];
pub const NUMERIC: [&str; 9] = [WEIGHT, STEP, TIME, REWARD, COST, BEHAVIOR, BEHAVIOR_LOG, TREATMENT, TARGET];
const OTHERS: [&str; 8] = [EPISODE, USER, CUSTOMER, CLUSTER, OBSERVATION, ACTION, AVAILABLE, FIRST];

/// Words that mark an observation as the one after the step.
const AFTER: &str = "tp1 tplus1 prime after successor";
/// These do so only beside a column without them: `context_new_user` is no successor.
const MAYBE_AFTER: &str = "new post t1";
/// Words that mark an observation as the one before the step.
const BEFORE: &str = "prev previous last old before pre tm1";

pub fn plain(name: &str) -> String {
    // A unit or remark in brackets is no part of the name.
    let name = name.split('(').next().unwrap_or(name);
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn is_among(name: &str, lists: &[&str]) -> bool {
    let name = plain(name);
    lists.iter().flat_map(|list| list.split_ascii_whitespace()).any(|known| known == name)
}

pub fn is_known_name(name: &str) -> bool {
    // Every field of a file's first rows is looked up here, in the search for the header.
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        ENDS.iter().chain(&NUMERIC).chain(&OTHERS).flat_map(|list| list.split_ascii_whitespace()).collect()
    });
    KNOWN.contains(plain(name).as_str())
}

pub fn is_end_flag(name: &str) -> bool {
    is_among(name, &ENDS)
}

pub fn is_step_name(name: &str) -> bool {
    is_among(name, &[STEP])
}

pub fn is_target_name(name: &str) -> bool {
    is_among(name, &[TARGET])
}

pub fn is_probability_like(name: &str) -> bool {
    ["target", "prob", "pi"].iter().any(|part| plain(name).contains(part))
}

/// The words of a name, in lower case.
fn words(name: &str) -> Vec<String> {
    let name =
        name.to_ascii_lowercase().replace("t+1", "tp1").replace("t-1", "tm1").replace(['\'', '′'], " prime ");
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether a name is like `obs_speed`, `obs.0` or `obs2`, for the stem `obs`.
pub fn is_part_of(name: &str, stem: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.strip_prefix(stem).is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphabetic()))
}

/// Whether an observation's name says that it follows the step: `obs_tp1`, `state'`, or `obs_new` beside `obs_old`.
pub fn is_successor(name: &str, others: &[&str]) -> bool {
    let has = |name: &str, list| words(name).iter().any(|word| is_among(word, &[list]));
    let stem = |name: &str| {
        Vec::from_iter(words(name).into_iter().filter(|word| !is_among(word, &[MAYBE_AFTER, BEFORE, "t"])))
    };
    let has_counterpart = || others.iter().any(|other| !has(other, MAYBE_AFTER) && stem(other) == stem(name));
    plain(name).contains("next") || has(name, AFTER) || (has(name, MAYBE_AFTER) && has_counterpart())
}

/// Whether `earlier` is `name` with a word such as `prev`.
pub fn is_predecessor(earlier: &str, name: &str) -> bool {
    let (earlier, name) = (plain(earlier), plain(name));
    earlier.len() > name.len()
        && BEFORE.split(' ').any(|word| earlier.contains(word) && earlier.replacen(word, "", 1) == name)
}

/// The words of a name that may also be in camel case.
fn camel_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(letter);
    }
    words(&spaced)
}

/// Whether a covariate's name says that it was measured after the action: `next_bmi`, `painPost`, `x_tp1`.
pub fn says_after(name: &str) -> bool {
    let words = camel_words(name);
    let has = |list| {
        words
            .iter()
            .any(|word| is_among(word.trim_end_matches(char::is_numeric), &[list]) || is_among(word, &[list]))
    };
    // A post is also a message or a letter, and "days after signup" is known beforehand.
    let is_noun = has("code id count type length office");
    let at_edge = |list| {
        [words.first(), words.last()]
            .into_iter()
            .flatten()
            .any(|word| is_among(word.trim_end_matches(char::is_numeric), &[list]))
    };
    !is_lag_name(name)
        && (has("next tp1 tplus1 prime successor future followup posttreatment posttest")
            || at_edge("after final")
            || (has("post") && !is_noun))
}

/// Whether a name is like `steps_lag1` or `prev_action`.
pub fn is_lag_name(name: &str) -> bool {
    camel_words(name).iter().any(|word| {
        word == "tm1" || is_among(word.trim_end_matches(char::is_numeric), &[BEFORE, "lag lagged"])
    })
}

/// Whether a name, or one of its words, is in one of the lists.
pub fn has_word(name: &str, lists: &[&str]) -> bool {
    is_among(name, lists) || camel_words(name).iter().any(|word| is_among(word, lists))
}

/// Whether a name is like `clinic` or `school_id`.
pub fn is_place_name(name: &str) -> bool {
    let name = plain(name);
    ["", "id", "name", "code", "number", "no"]
        .iter()
        .any(|end| name.strip_suffix(end).is_some_and(|stem| is_among(stem, &[PLACE])))
}

/// Whether a name is like `site_id` or `zipCode`.
pub fn is_id_name(name: &str) -> bool {
    camel_words(name).last().is_some_and(|word| is_among(word, &["id uuid code zip zipcode postcode userid"]))
}

/// The letters and the one number of a name such as `A1`, `stage2_action` or `first_treatment`.
pub fn numbered(name: &str) -> Option<(String, u32)> {
    let ordinal =
        |word: String| match ["first", "second", "third"].iter().position(|ordinal| *ordinal == word) {
            Some(index) => (index + 1).to_string(),
            None => word,
        };
    let name = camel_words(name).into_iter().map(ordinal).collect::<Vec<_>>().join(" ");
    let mut numbers = name.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let number = numbers.next().filter(|_| numbers.next().is_none())?.parse().ok()?;
    Some((name.replace("stage", "").chars().filter(|c| c.is_alphabetic()).collect(), number))
}

/// The column that a name means: itself, or else the only one that differs from it in letter case alone.
pub fn as_headed<'a>(name: &'a str, header: impl IntoIterator<Item = &'a String>) -> &'a str {
    let lower = name.to_lowercase();
    match header.into_iter().filter(|column| column.to_lowercase() == lower).collect::<Vec<_>>()[..] {
        [only] => only,
        _ => name,
    }
}
