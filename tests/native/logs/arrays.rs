//! Logs made from arrays, read back, and cut into parts.

use super::*;
use beliefcover::{Column, log_from_columns};

const FILE: &str = "session,user,t,obs,action,cost,p
7,ann,1,0.5,1,2,0.25
7,ann,0,1,0,0,0.25
8,bo,0,1,1,1,0.5
9,ann,0,,0,4,0.5
";

fn columns() -> Vec<Column> {
    vec![
        Column::numbers("session", [7, 7, 8, 9]),
        Column::labels("user", ["ann", "ann", "bo", "ann"]),
        Column::numbers("t", [1, 0, 0, 0]),
        Column::numbers("obs", [0.5, 1.0, 1.0, f64::NAN]),
        Column::numbers("action", [true, false, true, false]),
        Column::labels("cost", [2, 0, 1, 4]),
        Column::numbers("p", [0.25_f32, 0.25, 0.5, 0.5]),
    ]
}

fn options() -> LogOptions {
    LogOptions::default().with_columns(roles().with_treatment_probability("p"))
}

#[test]
fn arrays_give_the_log_that_their_file_does() {
    let log = log_from_columns(columns(), &options()).unwrap();
    assert_eq!(log, try_read(FILE, options()).unwrap());
    assert_eq!(log.rewards(), [0.0, -2.0, -1.0, -4.0]);
    assert_eq!(log.behavior_probabilities().unwrap(), [0.75, 0.25, 0.5, 0.5]);
    assert_eq!((log.span(1), log.clusters().unwrap()), (2..3, &[0, 1, 0][..]));
}

#[test]
fn a_fault_in_an_array_names_its_row() {
    for (index, column, words) in [
        (
            5,
            Column::numbers("cost", [1.0, 1.0, f64::INFINITY, 1.0]),
            "In row 3 (index 2): Column \"cost\" is \"inf\"",
        ),
        (0, Column::numbers("session", [7.0, 7.0, 8.0, 896_748_521_681_811_844.0]), "lost digits"),
        (2, Column::numbers("t", [0, 0, 0, 0]), "repeats the step on row 1 (index 0)"),
        (6, Column::numbers("p", [0.5]), "\"p\" has 1 value, and \"session\" has 4"),
    ] {
        let mut columns = columns();
        columns[index] = column;
        let error = log_from_columns(columns, &options()).unwrap_err();
        assert!(error.message.contains(words) && error.line.is_none(), "{error}");
    }
    assert!(log_from_columns([], &options()).unwrap_err().message.contains("no rows"));
}

#[test]
fn selected_episodes_keep_their_steps_names_and_clusters() {
    let log = log_from_columns(columns(), &options()).unwrap();
    let part = log.select(&[2, 0]).unwrap();
    assert_eq!((part.rewards(), lengths(&part)), (&[-4.0, 0.0, -2.0][..], vec![1, 2]));
    assert_eq!((part.episode_name(0), part.terminated()), ("9".to_owned(), &[true, false][..]));
    assert_eq!((part.clusters().unwrap(), log.select(&[1, 2]).unwrap().clusters()), (&[0, 0][..], None));
    assert_eq!(log.select(&[0, 1, 2]).unwrap(), log);
    assert!(log.select(&[3]).is_err() && log.select(&[]).is_err());
}
