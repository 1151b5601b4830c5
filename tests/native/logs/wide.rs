//! Wide tables, which have a row for each episode and columns for each stage.

use super::*;
use crate::support::{assert_close, parse, public_data};
use beliefcover::internal::preview_log;
use beliefcover::logs::{Blank, Choice};
use beliefcover::{Change, Column, Stage, StageReward, log_from_columns};
use serde_json::json;

const TRIAL: &str = "id,sex,before,A1,middle,A2,after,p2\n\
    ann,F,40,diet,38,drug,30,0.25\n\
    bob,M,20,drug,21,,25,\n\
    cat,F,50,diet,45,NA,,\n";

fn trial(change: Change) -> LogColumns {
    let second = Stage::new("A2").with_covariates(["middle"]).with_behavior_probability("p2");
    let stages = [Stage::new("A1"), second.with_reward(StageReward::change("before", "after", change))];
    roles().with_stages(stages).with_covariates(["sex"]).with_behavior_probability(0.5)
}

/// Cat's last outcome is blank, which these tests take as no change.
fn read_as(file: impl AsRef<[u8]>, columns: LogColumns) -> Result<Log, Error> {
    try_read(file, LogOptions::default().with_columns(columns).with_blank(Blank::Zero))
}

#[test]
fn a_blank_outcome_is_asked_about_and_each_choice_reads_the_file() {
    let question = super::read_as(TRIAL, trial(Change::Fall)).unwrap_err().question.unwrap();
    let last_reward =
        |choice: &Choice| written_column(&try_read(TRIAL, choice.options()).unwrap(), "reward").pop();
    assert_eq!(question.choices.iter().filter_map(last_reward).collect::<Vec<_>>(), ["0", ""]);
}

#[test]
fn each_stage_becomes_a_row_that_knows_only_what_came_before() {
    let log = read_as(TRIAL, trial(Change::PercentFall)).unwrap();
    for (name, expected) in [
        ("episode", "ann,ann,bob,cat"),
        ("stage", "1,2,1,1"),
        ("action", "diet,drug,drug,diet"),
        ("sex", "F,F,M,F"),
        ("middle", ",38,,"),
        ("A1", ",diet,,"),
        ("behavior_prob", "0.5,0.25,0.5,0.5"),
        ("reward", "0,25,-25,0"),
    ] {
        assert_eq!(written_column(&log, name).join(","), expected, "{name}");
    }
    assert_warns(&log, &["1 episode ended before stage 2", "last stage reached"]);
    assert_eq!(read_as(TRIAL, log.roles().clone()).unwrap(), log);
    let written = write_log(&log).unwrap();
    assert_eq!(content(&try_read(&written.text, written.options.unwrap()).unwrap()), written.text);

    for (change, reward) in [(Change::Rise, -10.0), (Change::Fall, 10.0), (Change::PercentRise, -25.0)] {
        assert_eq!(read_as(TRIAL, trial(change)).unwrap().rewards()[1], reward);
    }
}

#[test]
fn a_fault_is_reported_on_the_wide_tables_line() {
    for (right, wrong, line, words) in [
        ("21,,25", "21,,lost", 3, "\"after\" is \"lost\""),
        ("M,20", "M,0", 3, "\"before\" is \"0\""),
        ("50,diet", "50,", 4, "\"A1\" is blank"),
        ("0.25", "0", 2, "probability 0"),
        ("45,NA,,", "45,drug,1,", 4, "\"p2\" is blank"),
        ("cat,", "ann,", 4, "repeats the step on line 2"),
        ("cat,F,", "cat,", 4, "7 fields"),
    ] {
        let error = read_as(TRIAL.replace(right, wrong), trial(Change::PercentFall)).unwrap_err();
        assert!(error.line == Some(line) && error.message.contains(words), "{wrong}: {error}");
    }
    let lenient = LogOptions::default().with_columns(trial(Change::Fall)).with_drop_invalid(true);
    assert_eq!(try_read(TRIAL.replace("drug,30", "drug,"), lenient).unwrap().rewards(), [-5.0]);
    assert!(
        refusal("a1,a2,a3,y\nx,x,x,1\nx,,x,1\n").to_string().starts_with("Line 3: Column \"a2\" is blank")
    );
    let columns = [
        Column::labels("a1", ["x", "x"]),
        Column::labels("a2", ["x", "y"]),
        Column::numbers("y", [1.0, f64::NAN]),
    ];
    assert!(
        log_from_columns(columns, &LogOptions::default()).unwrap_err().message.contains("row 2 (index 1)")
    );
}

#[test]
fn stages_that_contradict_themselves_are_refused() {
    for (columns, words) in [
        (json!({ "stages": [] }), "stages is empty"),
        (json!({ "stages": [{ "action": "A1" }], "action": "A2" }), "both stages and action"),
        (json!({ "stages": [{ "action": "A3" }] }), "no column \"A3\""),
        (json!({ "stages": [{ "action": "A1" }, { "action": "A1" }] }), "Two stages"),
        (
            json!({ "stages": [{ "action": "A1", "behaviorProbability": 0.5 }, { "action": "A2" }], "cost": "middle" }),
            "every stage",
        ),
    ] {
        let error = read_as(TRIAL, parse(columns)).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn numbered_actions_are_recognised_as_stages() {
    for (header, rewards) in [
        ("A1,r1,A2,r2", [3.0, 5.0]),
        ("action_1,reward_1,action_2,reward_2", [3.0, 5.0]),
        ("Stage 1 treatment,x,Stage 2 treatment,Outcome", [0.0, 5.0]),
        ("first_arm,x,second_arm,cost", [0.0, -5.0]),
        ("A1,R1,A2,Y", [0.0, 5.0]),
    ] {
        let log = read(format!("{header}\n1,3,1,5\n0,4,1,6\n"));
        assert_eq!((lengths(&log), &log.rewards()[..2]), (vec![2, 2], &rewards[..]), "{header}");
        assert_warns(&log, &["actions of its stages"]);
    }
    // One action's dummies, and the parts of one action.
    for file in ["action_0,action_1,reward\n1,0,3\n0,1,4\n", "step,action_1,action_2,reward\n0,1,1,3\n"] {
        assert!(!refusal(file).message.contains("Each row is an episode,"));
    }
    assert!(refusal(TRIAL).message.contains("stages: [{ action: \"A1\" }, { action: \"A2\", reward: { from"));
}

#[test]
fn a_stages_outcome_is_no_covariate_of_it() {
    let log = read_as(TRIAL, trial(Change::Fall).with_covariates(["after"])).unwrap();
    assert_warns(&log, &["\"after\"", "after the action"]);
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn the_bmi_trial_reads_as_it_stands() {
    let file = std::fs::read(public_data("logs").join("bmi_wide.csv")).unwrap();
    let preview = preview_log(&file, &LogOptions::default()).unwrap();
    assert_eq!(preview.suggested_covariates, ["gender", "race", "parentBMI", "baselineBMI"]);
    assert_eq!(preview.after_action[0].name, "month12BMI");
    let mut stages = preview.suggested_stages.unwrap();
    assert_eq!(stages, [Stage::new("A1"), Stage::new("A2").with_covariates(["month4BMI"])]);

    stages[1].reward = Some(StageReward::change("baselineBMI", "month12BMI", Change::PercentFall));
    let log =
        read_as(&file, roles().with_stages(stages).with_covariates(preview.suggested_covariates)).unwrap();
    for (regime, mean) in [([0, 0], 7.9175), ([0, 1], 8.0631), ([1, 0], 3.5236), ([1, 1], 6.2016)] {
        let followed = log.spans().filter(|rows| log.action_indices()[rows.clone()] == regime);
        let returns: Vec<f64> = followed.map(|rows| log.rewards()[rows].iter().sum()).collect();
        assert_close(returns.iter().sum::<f64>() / returns.len() as f64, mean, 5e-5);
    }
}
