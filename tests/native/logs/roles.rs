//! Which column is taken for which role, where names alone would mislead.

use super::*;
use beliefcover::logs::{NumberOrColumn, TreatmentProbability};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

fn name(role: &Option<Option<String>>) -> Option<&str> {
    role.as_ref().unwrap().as_deref()
}

/// Reads a file, and checks that its roles can be passed back and that it survives being written.
#[track_caller]
fn read_stable(file: &str) -> Log {
    let log = read(file);
    assert_eq!(content(&read_as(file, log.roles().clone()).unwrap()), content(&log));
    assert_eq!(content(&read(content(&log))), content(&log));
    log
}

#[test]
fn a_key_of_the_row_is_not_the_episode() {
    for user in ["user_id", "Patient", "customer_id"] {
        let log = read_stable(&format!("id,{user},action,reward\n1,ann,a,1\n2,ann,b,0\n3,bo,a,1\n"));
        assert_eq!((name(&log.roles().episode), lengths(&log)), (Some(user), vec![1, 2]));
        assert_warns(&log, &[user, "not \"id\""]);
    }
    let log = read_stable("id,user_id,action,reward\n1,ann,a,1\n1,ann,b,0\n2,ann,a,1\n3,bo,a,1\n");
    assert_eq!((name(&log.roles().episode), name(&log.roles().cluster)), (Some("id"), Some("user_id")));
}

#[test]
fn a_user_who_repeats_beside_the_episode_is_its_cluster() {
    let file = "session,user,action,reward\n1,ann,a,1\n2,bo,b,0\n3,ann,a,1\n4,,a,1\n5,NA,a,1\n";
    let log = read_stable(file);
    assert_eq!(log.clusters().unwrap(), [0, 1, 0, 2, 3]);
    assert_warns(&log, &["\"user\"", "5 episodes in 4 clusters"]);
    assert_eq!(read_as(file, roles().without_cluster()).unwrap().clusters(), None);
    let by_site = read_as(file.replace("user", "site"), roles().with_cluster("site")).unwrap();
    assert_eq!(content(&by_site), content(&log));
    assert_eq!(read("session,user,action,reward\n1,ann,a,1\n2,bo,b,0\n").roles().cluster, Some(None));
    assert_eq!(
        read_stable("visitor,action,reward\nann,a,1\nbo,b,0\nann,a,0\n").clusters().unwrap(),
        [0, 1, 0]
    );
}

#[test]
fn episodes_that_are_numbered_within_each_user_stay_apart() {
    let log = read_stable("user,session,action,reward\na,1,x,1\na,2,x,2\nb,1,x,3\nb,1,x,4\n");
    assert_eq!((lengths(&log), log.clusters().unwrap()), (vec![1, 1, 2], &[0, 0, 1][..]));
    assert_eq!(log.episode_name(2), "b/1");
    // Here the steps show that each episode serves several users.
    let log = read_stable("user,episode,step,action,reward\na,1,0,x,1\nb,1,1,x,2\na,2,0,x,3\n");
    assert_eq!((lengths(&log), log.clusters()), (vec![2, 1], None));
    assert_warns(&log, &["\"user\" changes within"]);
}

#[test]
fn a_rival_is_named() {
    let file = "episode,session,state,context,action,arm,reward,click,cost\n1,1,x,y,a,b,2,1,3\n";
    let log = read_stable(file);
    for pair in [
        ["episode", "session"],
        ["state", "context"],
        ["action", "arm"],
        ["reward", "click"],
        ["reward", "cost"],
    ] {
        assert_warns(&log, &[&format!("\"{}\" was taken", pair[0]), &format!("\"{}\"", pair[1])]);
    }
    assert!(read_as(file, log.roles().clone()).unwrap().warnings().is_empty());
    assert_eq!(read_as(file, roles().with_cost("cost")).unwrap().rewards(), [-3.0]);
    assert!(
        read_as(file, roles().with_cost("cost").with_reward("click"))
            .unwrap_err()
            .message
            .contains("both reward and cost")
    );
}

#[test]
fn what_followed_the_action_is_not_observed() {
    let file = |before: &str, after: &str| {
        table(&format!("id,{after},{before},action,reward"), 12, |row| format!("1,s{},s{row},a,0", row + 1))
    };
    for [before, after] in [
        ["obs_t", "obs_tp1"],
        ["obs_t", "obs_t1"],
        ["state_t", "state_t+1"],
        ["state", "state'"],
        ["state_x", "state_prime_x"],
        ["state_before", "state_after"],
        ["obs_0", "obs_new_0"],
        ["prev_obs", "obs"],
        ["old_state", "state"],
        ["obs_prev_x", "obs_x"],
    ] {
        let log = read_stable(&file(before, after));
        assert_eq!(
            log.observations()[log.observation_indices()[0] as usize],
            "s0",
            "{before} beside {after}"
        );
    }
    assert_warns(&read(file("obs_a", "obs_b")), &["\"obs_b\" always equals the next row's \"obs_a\""]);
    let log = read("context_age,context_new_user,action,reward\n3,1,a,0\n");
    assert_eq!(log.observations(), ["context_age = 3, context_new_user = 1"]);
    let lagged = read("id,prev_obs,obs,action,reward\n1,,x,a,0\n1,x,y,a,0\n");
    assert_eq!(lagged.observations(), ["x", "y"]);
}

#[test]
fn each_library_s_flags_mean_what_it_means() {
    // An episode of one step that ends by itself, and one that is cut off after two.
    for (header, rows) in [
        ("terminated,truncated", "1,0 0,0 0,1"),
        ("terminals,timeouts", "True,False False,False 0,1"),
        ("done,terminal", "1,0 0,0 0,1"),
        ("done,terminal", "1,1 0,0 1,0"),
        ("terminals,episode_terminals", "1,1 0,0 0,1"),
        ("dones,episode_terminals", "1,1 0,0 0,1"),
        ("is_first,is_last", "1,1 1,0 0,1"),
        ("t", "1 1 2"),
    ] {
        let rows: Vec<_> = rows.split(' ').collect();
        let log =
            read_stable(&table(&format!("action,reward,{header}"), 3, |row| format!("a,1,{}", rows[row])));
        assert_eq!((lengths(&log), log.terminated()), (vec![1, 2], &[true, false][..]), "{header}: {rows:?}");
    }
    assert_eq!(lengths(&read("action,reward\n0,1\n1,1\n")), [1, 1]);
    let padded = refusal("id,action,reward,done\n7,0,1,1\n7,0,0,1\n");
    assert!(padded.line == Some(2) && padded.message.contains("middle of episode 7"));
}

#[test]
fn a_closing_row_is_not_a_step() {
    for (header, rows) in [
        ("is_first,is_last,is_terminal", "a,1,1,0,0 -1,9,0,1,1 a,2,1,0,0 b,3,0,0,0 -1,9,0,1,0"),
        ("is_last", "a,1,0 a,0,1 a,2,0 b,3,0 a,0,1"),
        ("id", "a,1,7 NA,NA,7 a,2,8 b,3,8 ,,8"),
        ("terminated,truncated", "a,1,1,0 ,,NA,NA a,2,0,0 b,3,0,0 ,,0,1"),
    ] {
        let rows: Vec<_> = rows.split(' ').collect();
        let log =
            read_stable(&table(&format!("obs,action,reward,{header}"), 5, |row| format!("x,{}", rows[row])));
        assert_eq!((lengths(&log), log.terminated()), (vec![1, 2], &[true, false][..]), "{header}");
        assert_eq!((log.rewards(), log.actions().len()), (&[1.0, 2.0, 3.0][..], 2));
        assert_warns(&log, &["2 episodes", "final observation"]);
    }
    // Where the last row is rewarded and the other names are not RLDS's, it is a step.
    assert_eq!(lengths(&read("action,reward,is_last\na,0,0\nb,1,1\n")), [2]);
}

#[test]
fn a_line_may_hold_an_episode() {
    let expected = content(&read("id,obs.x,action,reward,terminated\n0,5,a,1,1\n1,6,a,2,0\n1,7,b,3,0\n"));
    for file in [
        r#"{"observations": {"x": [5, 9]}, "actions": ["a"], "rewards": [1], "terminated": true}
           {"observations": {"x": [6, 7, 9]}, "actions": ["a", "b"], "rewards": [2, 3], "terminated": false}"#,
        r#"{"obs": [[5]], "action": ["a"], "reward": [1]} {"obs": [[6], [7]], "action": ["a", "b"], "reward": [2, 3]}"#,
        r#"{"id": 0, "steps": [{"obs": 5, "action": "a", "reward": 1}]}
           {"id": 1, "steps": [{"obs": 6, "action": "a", "reward": 2}, {"obs": 7, "action": "b", "reward": 3}]}"#,
        r#"{"id": [0, 1, 1], "obs": [5, 6, 7], "action": ["a", "a", "b"], "reward": [1, 2, 3]}"#,
    ] {
        assert_eq!(content(&read_stable(file)), expected, "{file}");
    }
    assert!(
        refusal(r#"{"actions": [0, 1, 1], "rewards": [1, 2]}"#).message.contains("\"actions\" has 3 values")
    );
    assert!(
        refusal(r#"{"t": 0, "actions": [0, 1], "rewards": [1, 2]}"#)
            .message
            .contains("parallel environments")
    );
    let packed = read(r#"{"obs": "BCJNGAEBAAA=", "actions": [1], "rewards": [4.0]}"#);
    assert_warns(&packed, &["\"obs\" is compressed"]);
}

#[test]
fn probabilities_come_as_logarithms_or_a_constant_and_are_never_assumed() {
    let file = "action,reward,action_logp\n0,1,-0.6931471805599453\n";
    assert_eq!(read_stable(file).behavior_probabilities(), Some(&[0.5][..]));
    let with = |columns| read_as(file, columns).unwrap().behavior_probabilities().map(<[f64]>::to_vec);
    assert_eq!(with(roles().with_behavior_probability(0.2)), Some(vec![0.2]));
    assert_eq!(with(roles().with_treatment_probability(0.25)), Some(vec![0.75]));
    assert_eq!(with(roles().without_behavior_log_probability()), None);
    for (probability, used) in [(1.0, 0.5), (0.25, 0.25)] {
        let log = read_stable(&format!(
            "action,reward,action_prob,action_logp\n0,1,{probability},-0.6931471805599453\n"
        ));
        assert_warns(&log, &["contradict", "line 2"]);
        assert_eq!(log.behavior_probabilities().unwrap(), [used]);
    }
}

/// A file whose column holds the probability of the treatment or of the logged action, and the true propensities.
fn trial(
    column: &str,
    of_treatment: bool,
    [control, treatment]: [&str; 2],
    scores: &[f64],
    rows: usize,
) -> (String, Vec<f64>) {
    let (mut rng, mut propensities) = (Pcg32::seed_from_u64(rows as u64), Vec::new());
    let file = table(&format!("treatment,outcome,{column}"), rows, |_| {
        let score = scores[rng.random_range(0..scores.len())];
        let (action, propensity) =
            if rng.random_bool(score) { (treatment, score) } else { (control, 1.0 - score) };
        propensities.push(propensity);
        format!("{action},1,{}", if of_treatment { score } else { propensity })
    });
    (file, propensities)
}

#[test]
fn a_propensity_score_is_read_as_the_frequencies_show() {
    let spread: Vec<f64> = (1..40).map(|score| f64::from(score) / 40.0).collect();
    for scores in [&[0.7][..], &[0.42, 0.6], &[0.0, 0.25], &spread] {
        for actions in [["0", "1"], ["FALSE", "TRUE"], ["placebo", "drug"]] {
            for (column, of_treatment) in
                [("propensity_score", true), ("propensity_score", false), ("rand_prob", true)]
            {
                let (file, propensities) = trial(column, of_treatment, actions, scores, 1500);
                let log = read_stable(&file);
                assert!(
                    log.behavior_probabilities() == Some(&propensities),
                    "{column} {scores:?}: {:?}",
                    log.warnings()
                );
                assert_eq!(log.warnings().iter().any(|warning| warning.contains(column)), of_treatment);
            }
        }
    }
}

#[test]
fn a_column_that_may_be_the_probability_of_treatment_is_never_taken_in_silence() {
    for rows in [4, 10, 30, 60, 100, 300] {
        let (file, propensities) = trial("propensity_score", true, ["0", "1"], &[0.3, 0.6], rows);
        assert_warns(&read(&file), &["treatmentProbability"]);
        let given = read_as(&file, roles().with_treatment_probability("propensity_score")).unwrap();
        assert_eq!(given.behavior_probabilities().unwrap(), propensities);
    }
    let (file, _) = trial("action_prob", true, ["0", "1"], &[0.3], 500);
    assert_warns(&read(&file), &["Name it as treatmentProbability"]);
    assert_eq!(read(&file).roles().behavior_probability, Some(Some(NumberOrColumn::from("action_prob"))));
}

#[test]
fn a_treatment_probability_needs_two_actions_and_names_one() {
    let file = "action,reward,p\nsend,1,0.25\nwait,0,0.25\n";
    let with = |file: &str, given| read_as(file, roles().with_treatment_probability(given));
    assert_eq!(
        with(file, TreatmentProbability::of("send", "p")).unwrap().behavior_probabilities().unwrap(),
        [0.25, 0.75]
    );
    assert_warns(&with(file, "p".into()).unwrap(), &["that of \"wait\""]);
    for (file, given, words) in [
        (file.to_owned(), TreatmentProbability::of("call", "p"), "the log has send, wait"),
        (format!("{file}call,0,0.25\n"), TreatmentProbability::of("send", "p"), "needs two actions"),
        (format!("{file}wait,0,1\n"), TreatmentProbability::of("send", "p"), "can't have had probability 0"),
    ] {
        let error = with(&file, given).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}
