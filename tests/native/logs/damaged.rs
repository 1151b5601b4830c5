//! Fuzzes the reader of logs.

use super::*;
use crate::damaged_files::fuzz_with;
use beliefcover::internal::preview_log;
use beliefcover::logs::ObservationColumn;

const WORDS: &str = "0 1 -1 0.5 1.0 1,250 1e308 1e-320 NaN -Infinity NA null true 8.9E+17 , ; | \t \n \r \" \\ # [ ] { } : [] {} é \u{a0} \
    \u{feff} 1/2/2024 13/1/24 23:59 days id user_id cluster t time date obs prev_obs obs_tp1 action reward rewards cost pscore \
    rand_prob action_logp target_prob done terminal is_last is_first steps";

const SEEDS: [&str; 4] = [
    "id,user,t,obs,action,reward,pscore,mine\n1,a,0,x,0,1,0.4,1\n1,a,1,y,1,2,0.6,0\n2,a,0,x,1,0,0.6,1\n2,a,1,y,,,,\n3,b,0,x,0,0,0.4,0\n",
    "is_first;is_last;is_terminal;obs_a;obs_b;action;cost;rand_prob\n1;0;0;0,5;p;1;1,5;0,5\n0;1;1;1,5;q;0;0;0,5\n1;0;0;2;p;0;2;0,5\n0;1;0;3;q;0;0;0,5\n",
    "session,date,time,state,arm,click,done,terminal\n1,1/2/2024,9:05,x,a,1,0,0\n2,1/3/2024,9:00,x,b,0,0,1\n1,1/2/2024,8:05,y,b,0,0,0\n",
    "{\"id\": 1, \"obs\": {\"x\": [0.5, NaN]}, \"action\": \"a\", \"reward\": 1}\n{\"id\": 2, \"steps\": [{\"action\": \"b\", \"reward\": 0}]}\n",
];

/// Whatever is read must be a sound log, which can be written and read again.
#[test]
fn a_damaged_log_is_read_or_refused() {
    let exports = ["minari-episodes.jsonl", "pandas-default.json", "r-write-table.txt", "excel-us-date.csv"];
    let exports = exports.map(|name| std::fs::read_to_string(format!("tests/cases/exports/{name}")).unwrap());
    fuzz_with(WORDS, &[SEEDS.map(String::from), exports].concat(), |bytes| {
        let columns = match bytes.len() % 7 {
            0 => roles().without_episode(),
            1 => roles().with_treatment_probability(0.25),
            2 => roles().with_observation(ObservationColumn::Quantiles { name: "obs".into(), bins: 3 }),
            _ => roles(),
        };
        let options = LogOptions::default().with_columns(columns).with_drop_invalid(bytes.len() % 3 == 0);
        _ = preview_log(bytes, &options);
        let log = try_read(bytes, options.clone())?;
        assert!(log.episodes() > 0 && log.spans().all(|rows| !rows.is_empty()));
        assert!(log.rewards().iter().all(|reward| reward.is_finite()));
        assert!(log.behavior_probabilities().unwrap_or_default().iter().all(|&p| p > 0.0 && p <= 1.0));
        assert_eq!(lengths(&read(content(&log))).iter().sum::<usize>(), log.rows());
        Ok(())
    });
}
