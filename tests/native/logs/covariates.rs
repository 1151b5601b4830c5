//! Covariates, availability and fitted values: how they are read, what is said about them, and that they are written back.

use super::*;
use crate::support::{parse, public_data};
use beliefcover::internal::preview_log;
use beliefcover::{SplitRequest, split_log};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;

/// A file whose column `x` has these values in turn, and is the one covariate.
fn with_x(values: &[&str]) -> Result<Log, Error> {
    let file = table("action;reward;x", values.len(), |row| format!("{};1;{}", row % 2, values[row]));
    read_as(file, roles().with_covariates(["x"]))
}

#[test]
fn numbers_stay_numbers_and_text_stays_categories() {
    for (values, written, categories) in [
        (&["1.5", "", "NA", "NaN", "null", "None", "n/a", ".", "-2e3"][..], "1.5,,,,,,,,-2000", None),
        (&["1,5", "1.200,25", "?"], "1.5,1200.25,", None),
        (&["TRUE", "false", "", "1"], "1,0,,1", None),
        (&["12%", "$3.50"], "0.12,3.5", None),
        (&["87.9 kg", "n/a", "-2KG"], "87.9,,-2", None),
        (&["21,5 °C", "", "3 °C"], "21.5,,3", None),
        (&["24 kg/m2", "31 kg/m2"], "24,31", None),
        (&["1st", "2nd", "1st"], "1st,2nd,1st", Some(&["1st", "2nd"][..])),
        (&["1970-01-02", "", "1970-01-01T01:00:00+01:00"], "86400,,0", None),
        (&["13/01/1970", "02/01/1970"], "1036800,86400", None),
        (&["F", "F", "M", "NA"], "F,F,M,", Some(&["F", "M"])),
        (&["yes", "no", "null"], "yes,no,", Some(&["no", "yes"])),
        (&["None", "private", ""], "None,private,", Some(&["None", "private"])),
        (&["18-25", "65+", "9"], "18-25,65+,9", Some(&["9", "18-25", "65+"])),
    ] {
        let log = with_x(values).unwrap();
        assert_eq!(written_column(&log, "x").join(","), written);
        let found = log.rule_columns().remove(0).categories;
        assert_eq!(
            found,
            categories.map(|names| names.iter().map(|name| name.to_string()).collect()),
            "{values:?}"
        );
    }
    let codes = read_as("action,reward,site\n0,1,7\n1,1,12.0\n", roles().with_categorical(["site"])).unwrap();
    assert_eq!(codes.rule_columns()[0].categories.as_deref().unwrap(), ["7", "12"]);
}

#[test]
fn a_value_of_another_kind_is_refused_on_its_line() {
    for (values, line, words) in [
        (&["1.5", "2.5", "high"][..], 4, "categorical"),
        (&["1.5", "T", "2"], 3, "\"T\""),
        (&["1.5", "true", "2"], 3, "\"true\""),
        (&["1.5", "<0.1", "2"], 3, "\"<0.1\""),
        (&["1.5", "inf", "2"], 3, "\"inf\""),
        (&["1e200", "2"], 2, "1e100"),
        (&["2", "1,250"], 3, "decimal mark"),
        (&["2024-03-01", "2024-03-02", "soon"], 4, "Give a date"),
        (&["01/01/2024", "01/02/2024"], 3, "day or the month"),
    ] {
        let error = with_x(values).unwrap_err();
        assert!(error.line == Some(line) && error.message.contains(words), "{values:?}: {error}");
    }
}

#[test]
fn a_large_file_is_read_as_a_small_one_is() {
    const ROWS: usize = 20_000;
    let file = |last: &str| {
        table("action;reward;x;sex;late", ROWS, |row| match row + 1 {
            ROWS => format!("0;0,5;{last};M;true"),
            _ => format!("{};0,5;1,{:03};F;", row % 2, row % 1000),
        })
    };
    let columns = roles().with_covariates(["x", "sex", "late"]);
    let found = read_as(file("NA"), columns.clone()).unwrap().rule_columns();
    assert_eq!((found[0].range, found[2].range), (Some([1.0, 1.999]), Some([1.0, 1.0])));
    assert_eq!(found[1].categories.as_deref().unwrap(), ["F", "M"]);
    assert_eq!(read_as(file("n"), columns.clone()).unwrap_err().line, Some(ROWS as u32 + 1));
    let dropped =
        try_read(file("n"), LogOptions::default().with_columns(columns).with_drop_invalid(true)).unwrap();
    assert_eq!((dropped.rows(), dropped.rule_columns()[0].range), (ROWS - 1, Some([1.0, 1.999])));
}

#[test]
fn a_covariate_takes_no_other_role_but_still_orders_the_rows() {
    let file = "id,step,state,share,action,reward\na,2,5,0.5,1,2\na,1,6,0.25,0,1\n";
    let log = read_as(file, roles().with_covariates(["state", "share", "step"])).unwrap();
    assert_eq!((log.observations().len(), log.columns(), log.rewards()), (1, vec![], &[1.0, 2.0][..]));
    assert!(log.warnings().iter().all(|warning| !warning.contains("observation")));
    assert_eq!(read(file).covariate_names(), [""; 0]);
}

#[test]
fn rules_can_test_the_observations_columns_and_the_step() {
    let file =
        "id,t,ward,level,bmi,action,reward\na,1,north,3,24.9,0,1\na,2,south,12,25,1,1\nb,1,,3,31,1,0\n";
    let observation = json!(["ward", "level", { "name": "bmi", "edges": [25, 30] }]);
    let log = read_as(file, parse(json!({ "observation": observation }))).unwrap();
    assert_eq!(
        serde_json::to_value(log.rule_columns()).unwrap(),
        json!([
            { "name": "ward", "categories": ["north", "south"], "range": null },
            { "name": "level", "categories": null, "range": [3.0, 12.0] },
            { "name": "bmi", "categories": null, "range": [24.9, 31.0] },
            { "name": "t", "categories": null, "range": [1.0, 2.0] },
        ])
    );
    let bins: Vec<_> = log
        .observation_indices()
        .iter()
        .map(|&seen| log.observations()[seen as usize].rsplit(", ").next().unwrap())
        .collect();
    assert_eq!(bins, ["bmi < 25", "25 ≤ bmi < 30", "bmi ≥ 30"]);
    assert_eq!(log.select(&[1]).unwrap().rule_columns()[2].range, Some([31.0, 31.0]));
}

#[test]
fn more_than_a_hundred_covariates_are_refused() {
    let names: Vec<_> = (0..101).map(|index| format!("x{index}")).collect();
    let file = format!("action,reward,{}\n0,1{}\n", names.join(","), ",1".repeat(101));
    assert!(read_as(&file, roles().with_covariates(&names[1..])).is_ok());
    assert!(
        read_as(&file, roles().with_covariates(&names))
            .unwrap_err()
            .message
            .contains("covariates, and the limit is 100")
    );
}

/// A randomised trial of 40 people, with good covariates and then every sort of bad one.
fn screened() -> (String, Vec<&'static str>) {
    let header = "user,t,action,reward,action_prob,age,ward,mood,mood_lag1,post_code,\
        blank,one,months,name,line,nextWeight,score,later,dose,total,rare,lab";
    let mut random = Pcg32::seed_from_u64(1);
    let mut file = header.to_owned();
    for user in 0..40 {
        let age = random.random_range(20..80);
        let moods: Vec<f64> = (0..11).map(|_| random.random()).collect();
        let rewards: Vec<f64> = (0..10).map(|_| random.random()).collect();
        for t in 0..10 {
            let (action, line, mut noise) =
                (random.random_range(0..2), 10 * user + t, || random.random::<f64>());
            let lag = if t == 0 { 0.0 } else { moods[t - 1] };
            let (ward, code) = (["a", "b"][usize::from(noise() < 0.5)], ["N1", "E2"][user % 2]);
            file +=
                &format!("\n{user},{t},{action},{},0.5,{age},{ward},{},{lag},{code}", rewards[t], moods[t]);
            file += &format!(",,7,{},p{user},{line},{},{}", 12 * age, noise(), 10.0 * rewards[t] + noise());
            file += &format!(
                ",{},{},{}",
                moods[t + 1],
                f64::from(action) + 2.0 * noise(),
                rewards.iter().sum::<f64>()
            );
            file += &format!(
                ",{},{}",
                if line == 7 { "odd" } else { ["x", "y"][line % 3 / 2] },
                if line % 50 == 0 { -999.0 } else { noise() }
            );
        }
    }
    (file, header.split(',').skip(5).collect())
}

#[test]
fn useless_and_leaking_covariates_get_a_warning_and_good_ones_none() {
    let (file, names) = screened();
    let log = read_as(&file, roles().with_covariates(names.clone())).unwrap();
    let expected = [
        ("blank", "is empty"),
        ("one", "is constant"),
        ("months", "duplicates \"age\""),
        ("name", "like an id"),
        ("line", "like an id"),
        ("nextWeight", "its name"),
        ("score", "is the reward"),
        ("later", "next row's \"mood\""),
        ("dose", "predicts the action"),
        ("total", "total reward"),
        ("rare", "only once"),
        ("lab", "-999"),
    ];
    expected.iter().for_each(|(name, words)| assert_warns(&log, &[&format!("\"{name}\""), words]));
    assert_eq!(log.warnings().len(), expected.len(), "{:#?}", log.warnings());
    // The other column need not be a covariate.
    assert_warns(&read_as(&file, roles().with_covariates(["later"])).unwrap(), &["next row's \"mood\""]);

    let preview = preview_log(file.as_bytes(), &LogOptions::default()).unwrap();
    assert_eq!(preview.suggested_covariates, ["age", "ward", "mood", "mood_lag1", "rare", "lab"]);
    let after: Vec<_> = preview.after_action.iter().map(|found| found.name.as_str()).collect();
    assert_eq!(after, ["nextWeight", "later", "score", "dose", "total"]);
}

#[test]
fn a_covariate_that_the_logger_used_is_no_leak() {
    let mut random = Pcg32::seed_from_u64(2);
    let file = table("x,action,reward,action_prob", 5000, |_| {
        let x = random.random_range(0.05..0.95);
        let treated = random.random_bool(x);
        format!("{x},{treated},{},{}", x + random.random::<f64>(), if treated { x } else { 1.0 - x })
    });
    let log = read_as(file, roles().with_covariates(["x"])).unwrap();
    assert!(log.warnings().iter().all(|warning| !warning.contains("\"x\"")), "{:?}", log.warnings());
}

const TRIAL: &str = "user,avail,action,reward,p\na,1,1.0,1,0.6\na,0,0.0,2,0.6\na,1,0.0,3,0.6\nb,0,0.0,4,\n";

#[test]
fn an_unavailable_rows_action_is_certain() {
    for columns in [
        roles().with_available("avail").with_treatment_probability("p"),
        roles().with_available("avail").with_treatment_probability(0.6),
        roles().with_treatment_probability("p"),
    ] {
        assert_eq!(read_as(TRIAL, columns).unwrap().behavior_probabilities().unwrap(), [0.6, 1.0, 0.4, 1.0]);
    }
    // The action of the unavailable rows is not the treatment, whatever the alphabet says.
    let named = TRIAL.replace(",1.0,", ",send,").replace(",0.0,", ",wait,");
    let log = read_as(named, roles().with_available("avail").with_treatment_probability("p")).unwrap();
    assert_eq!(log.behavior_probabilities().unwrap(), [0.6, 1.0, 0.4, 1.0]);
}

#[test]
fn availability_is_guessed_only_where_the_propensities_need_it() {
    let said = TRIAL.replace("2,0.6", "2,0").replace("4,", "4,0");
    assert_eq!(read_as(said, roles().with_treatment_probability("p")).unwrap().roles().available, Some(None));
    let unused = read(TRIAL);
    assert_eq!(unused.roles().available, Some(None));
    assert_warns(&unused, &["\"avail\"", "name it as available"]);
}

#[test]
fn a_treated_or_blank_unavailable_row_is_refused_on_its_line() {
    let columns = roles().with_available("avail").with_treatment_probability("p");
    for (wrong, words) in [("a,0,1.0", "No treatment can be given"), ("a,,0.0", "is blank")] {
        let error = read_as(TRIAL.replace("a,0,0.0", wrong), columns.clone()).unwrap_err();
        assert!(error.line == Some(3) && error.message.contains(words), "{error}");
    }
}

#[test]
fn every_action_needs_its_fitted_values() {
    let file = "action,reward,q0,q1\n0.0,1,0.5,2\n1.0,1,1.5,\n";
    let both = roles().with_fitted_values([("0", "q0"), ("1", "q1")]);
    assert_eq!(read_as(file, both).unwrap_err().line, Some(3));
    assert!(
        read_as(file, roles().with_fitted_values([("0", "q0")]))
            .unwrap_err()
            .message
            .contains("action \"1\"")
    );
}

#[test]
fn a_written_log_reads_back_with_all_that_it_holds() {
    let file = "user,t,ok,action,gain,p,reward,site,note,q0,q1\n\
        b,1,1,1,1,0.6,0.25,7,\"=1,2\",1,2\nb,2,0,0,2,0.6,,8,,3,4\na,1,1,0,3,0.6,-1e-7,7,plain,5,6\n";
    let columns = json!({
        "covariates": ["reward", "note"], "categorical": ["site"], "available": "ok", "reward": "gain",
        "treatmentProbability": "p", "fittedValues": { "0": "q0", "1": "q1" },
    });
    let log = read_as(file, parse(columns)).unwrap();
    let written = write_log(&log).unwrap();
    assert_eq!(written.text.lines().nth(2), Some("b,0,(none),1,1,0,0,0.6,0.25,\"'=1,2\",7,1,1,2,1"));
    let again = try_read(&written.text, written.options.unwrap()).unwrap();
    assert_eq!(content(&again), written.text);
    assert!(log.rule_columns().iter().all(|column| again.rule_columns().contains(column)));
    assert_eq!(write_log(&read("action,reward\n0,1\n")).unwrap().options, None);
}

#[test]
fn a_split_keeps_clusters_whole_and_covariates_with_their_rows() {
    let file = table("session,user,x,action,reward", 60, |row| format!("{row},u{},{row},0,{row}", row / 3));
    let log = read_as(file, roles().with_covariates(["x"])).unwrap();
    let split = |seed| split_log(&log, &SplitRequest::default().with_seed(seed).with_share(0.25)).unwrap();
    let parts = split(1);
    assert_eq!((parts.training.episodes(), parts.held_out.episodes()), (45, 15));
    let (training, held_out) =
        (written_column(&parts.training, "cluster"), written_column(&parts.held_out, "cluster"));
    assert!(held_out.iter().all(|user| !training.contains(user)));
    assert_eq!(written_column(&parts.held_out, "x"), written_column(&parts.held_out, "reward"));
    assert!(split(1).held_out == parts.held_out && split(2).held_out != parts.held_out);
    assert!(split_log(&log, &SplitRequest::default().with_share(1.0)).is_err());
    assert!(split_log(&log.select(&[0]).unwrap(), &SplitRequest::default()).is_err());
}

#[test]
#[ignore = "needs BELIEFCOVER_DATA"]
fn heartsteps_reads_with_only_its_reward_named() {
    let file = std::fs::read(public_data("logs").join("heartsteps_mimic.csv")).unwrap();
    let columns = roles().with_reward("logstep_30min");
    let log = read_as(&file, columns.clone()).unwrap();
    assert_eq!(
        (log.episodes(), log.horizon(), log.actions()),
        (37, 210, &["0".to_owned(), "1".to_owned()][..])
    );
    let rows = written_column(&log, "avail")
        .into_iter()
        .zip(log.action_indices())
        .zip(log.behavior_probabilities().unwrap());
    rows.for_each(|((available, &action), &p)| {
        assert_eq!(p, if available == "0" { 1.0 } else { [0.4, 0.6][action as usize] })
    });
    let preview = preview_log(&file, &LogOptions::default().with_columns(columns)).unwrap();
    assert!(
        preview.after_action.is_empty()
            && preview.suggested_covariates.contains(&"logstep_pre30min".to_owned())
    );
}
