use super::reader::{File, read_log_from};
use super::*;
use crate::error::Result;
use crate::log::Log;
use crate::runtime::Progress;
use serde_json::{Value, json};

const CLEAN: &str = "episode,step,obs,action,reward,action_prob,target_prob
a,0,café,wait,1.5,0.5,0.25
a,1,bar,call,-2,0.125,1
b,0,bar,wait,0,0.5,0
";

fn read_with(file: impl AsRef<[u8]>, options: Value) -> Result<Log> {
    read_log(file.as_ref(), &serde_json::from_value(options).unwrap(), Progress::none())
}

fn read(file: impl AsRef<[u8]>) -> Log {
    read_with(file, json!({})).unwrap()
}

fn without_warnings(log: Log) -> Log {
    Log { warnings: Vec::new(), ..log }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_clean_file_gives_its_own_numbers() {
    let log = read(CLEAN);
    assert_eq!(log.actions(), ["call", "wait"]);
    assert_eq!(log.observations(), ["bar", "café"]);
    assert_eq!((&log.starts[..], &log.terminated[..]), (&[0, 2, 3][..], &[false, true][..]));
    assert_eq!((&log.action[..], &log.observation[..]), (&[1, 0, 1][..], &[1, 0, 0][..]));
    assert_eq!(log.reward, [1.5, -2.0, 0.0]);
    assert_eq!(log.column("action_prob").unwrap(), [0.5, 0.125, 0.5]);
    assert_eq!(log.column("target_prob").unwrap(), [0.25, 1.0, 0.0]);
    assert!(log.warnings.is_empty());
}

#[test]
fn every_way_of_saving_gives_the_same_log() {
    let lines: Vec<&str> = CLEAN.lines().collect();
    let object = |line: &&str| {
        let pairs = lines[0].split(',').zip(line.split(','));
        let value = |v: &str| if v.parse::<f64>().is_ok() { v.to_owned() } else { format!("{v:?}") };
        format!("{{{}}}", pairs.map(|(k, v)| format!("{k:?}: {}", value(v))).collect::<Vec<_>>().join(", "))
    };
    let objects: Vec<String> = lines[1..].iter().map(object).collect();
    let variants: Vec<Vec<u8>> = vec![
        CLEAN.replace(',', "\t").into(),
        CLEAN.replace(',', ";").replace('.', ",").into(),
        CLEAN.replace(',', "   ").into(),
        CLEAN.replace(',', " , ").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', ",,\n\n,,,,,,,,\n").into(),
        CLEAN.trim_end().into(),
        CLEAN.replace("0.125", "12.5%").replace("-2", "(2.00)").into(),
        format!("\u{feff}Trial 7, second wave\n\n{CLEAN}# exported on Monday\n").into(),
        [lines[0], lines[3], lines[2], lines[0], lines[1]].join("\n").into(),
        CLEAN.chars().map(|c| c as u8).collect(),
        utf16(CLEAN),
        objects.join("\n").into(),
        format!("[\n{}\n]", objects.join(",\n").replace(", ", ",\n  ")).into(),
    ];
    for variant in variants {
        assert_eq!(without_warnings(read(&variant)), read(CLEAN), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn chunks_may_be_cut_anywhere() {
    let rows = (0..9000).map(|row| (row / 3, row % 3));
    let csv: String =
        rows.clone().map(|(id, t)| format!("{id},{t},\"😀,\r\n{t}\",go,1.25,0.5,1\r\n")).collect();
    let csv = format!("{}\r\n{csv}", CLEAN.lines().next().unwrap());
    let json = rows.map(|(id, t)| format!("{{\"id\":{id},\"t\":{t},\"action\":\"}}\\\"\",\"reward\":1}}\n"));
    for file in [utf16(&csv), csv.into_bytes(), json.collect::<String>().into_bytes()] {
        let fetch = |start: usize, out: &mut [u8]| {
            out.copy_from_slice(&file[start..][..out.len()]);
            Ok(())
        };
        for chunk in [1, 23] {
            let chunked = File { size: file.len(), fetch: &fetch, chunk };
            let log = chunked.read(&LogOptions::default(), Progress::none()).unwrap();
            assert_eq!((log.episodes(), log.rows()), (3000, 9000));
            assert!(log == read(&file));
        }
    }
}

#[test]
fn rows_past_the_limit_are_refused_before_any_is_read() {
    // The first row's fault would be reported if it were read.
    for (first, row) in [
        ("action,reward\n0,none\n", "0,1\n"),
        ("action,reward\r0,none\r", "0,1\r"),
        ("{\"action\":0,\"reward\":\"none\",\"o\":{}}\n", "{\"action\":0,\"reward\":1,\"o\":{}}\n"),
    ] {
        let block = row.repeat(2 + (1 << 20) / row.len());
        let fetch = |start: usize, out: &mut [u8]| {
            let (front, rest) = out.split_at_mut(first.len().saturating_sub(start));
            front.copy_from_slice(&first.as_bytes()[..front.len()]);
            rest.copy_from_slice(
                &block.as_bytes()[start.saturating_sub(first.len()) % row.len()..][..rest.len()],
            );
            Ok(())
        };
        let code = |rows: usize| {
            let size = (first.len() + (rows - 1) * row.len()) as u64;
            read_log_from(size, &fetch, &LogOptions::default(), Progress::none()).unwrap_err().code
        };
        assert_eq!((code(20_000_000), code(20_005_000)), (ErrorCode::InvalidLog, ErrorCode::Limit), "{row}");
    }
}

#[test]
fn a_fault_names_its_line_and_its_cause() {
    for (from, to, line, words) in [
        ("0.125", "0", 3, "\"action_prob\" is \"0\" in episode a at step 1"),
        ("0.125", "1.2", 3, "at most 1"),
        ("0.125", "-2.1", 3, "log-probability"),
        ("0.125", "", 3, "\"action_prob\" is blank"),
        ("0.25", "2", 2, "\"target_prob\""),
        ("-2", "n/a", 3, "\"reward\" is \"n/a\""),
        ("-2", "1e200", 3, "1e100"),
        ("-2", "-2,5", 3, "8 fields"),
        ("a,1,", "a,0,", 3, "\"step\" repeats the step on line 2"),
        ("a,1,", "\n\na,2,", 5, "step 1 is missing"),
        ("a,1,", "a,01/02/2024,", 3, "begins with the year"),
        ("call", "\"call", 3, "never closed"),
        ("call", "", 3, "\"action\" is blank"),
        (",0.5,0\n", "\n", 4, "5 fields"),
        ("b,", "8.96749E+17,", 4, "lost digits"),
        ("reward", "gain", 1, "hold the reward"),
        ("target_prob", "reward", 1, "Two columns"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let error = read_with(CLEAN.replace(from, to).replace('\n', ending), json!({})).unwrap_err();
            assert!(error.line == Some(line) && error.message.contains(words), "{to}: {error}");
        }
    }
}

#[test]
fn a_comma_that_has_two_readings_is_refused_until_one_is_chosen() {
    let file = "action;reward\ngo;1,250\n";
    assert!(read_with(file, json!({})).unwrap_err().message.contains("decimal mark"));
    assert_eq!(read_with(file, json!({ "decimal": "," })).unwrap().reward, [1.25]);
    assert_eq!(read_with(file, json!({ "decimal": "." })).unwrap().reward, [1250.0]);
}

#[test]
fn flags_divide_episodes_and_keep_terminated_apart_from_truncated() {
    let log = read("actions,rewards,terminals,timeouts\n0,1,False,False\n1,1,True,False\n0,1,0,1\n1,0,0,0\n");
    assert_eq!((log.starts, log.terminated), (vec![0, 2, 3, 4], vec![true, false, false]));
    assert_eq!(read("action,reward,is_first\n0,1,1\n1,1,0\n0,1,1\n").starts, [0, 2, 3]);
    assert_eq!(read("t,action,reward\n1,0,1\n2,1,1\n1,0,1\n").starts, [0, 2, 3]);
    assert_eq!(read("action,reward\n0,1\n1,1\n").starts, [0, 1, 2]);
    let padded = read_with("id,action,reward,done\n7,0,1,1\n7,0,0,1\n", json!({})).unwrap_err();
    assert!(padded.line == Some(2) && padded.message.contains("middle of episode 7"));
}

#[test]
fn timestamps_order_rows_and_may_skip() {
    for [early, late] in [["1700000000", "1700003600"], ["2024-03-09 23:00", "2024-03-10T01:00Z"]] {
        let log = read(format!("mdp_id,sequence_number,action,reward\nx,{late},0,2\nx,{early},0,1\n"));
        assert_eq!(log.reward, [1.0, 2.0]);
    }
}

#[test]
fn probabilities_come_as_logarithms_or_a_constant_and_are_never_assumed() {
    let file = "action,reward,action_logp\n0,1,-0.6931471805599453\n";
    assert_eq!(read(file).behavior_probability, Some(vec![0.5]));
    let with = |columns| read_with(file, json!({ "columns": columns })).unwrap().behavior_probability;
    assert_eq!(with(json!({ "behaviorProbability": 0.2 })), Some(vec![0.2]));
    assert_eq!(with(json!({ "behaviorLogProbability": null })), None);
}

#[test]
fn observations_combine_and_measurements_are_binned() {
    let row = |i: i32| {
        format!("{{\"obs\": [{}, {}], \"action\": [1.0], \"reward\": 0}}\n", f64::from(i) + 0.5, i % 2)
    };
    let file: String = (0..400).map(row).collect();
    let log = read(&file);
    assert_eq!((log.observations().len(), log.actions()), (8, &["1".to_owned()][..]));
    assert_eq!(log.observations()[3], "100 ≤ obs.0 < 200, obs.1 = 1");
    assert_eq!(log.observation.iter().filter(|&&seen| seen == 3).count(), 50);
    let log = read_with(&file, json!({ "columns": { "observation": { "name": "obs.0", "edges": [1.5] } } }))
        .unwrap();
    assert_eq!(log.observations(), ["obs.0 < 1.5", "obs.0 ≥ 1.5"]);
    assert_eq!(log.observation[..3], [0, 1, 1]);
}

#[test]
fn a_column_that_holds_no_probabilities_says_so_when_a_target_names_it() {
    let log = read("action,reward,mine,age\n0,1,0.5,0.5\n1,0,0.25,31\n");
    assert_eq!(log.column("mine").unwrap(), [0.5, 0.25]);
    assert_eq!(log.column("age").unwrap_err().line, Some(3));
}

#[test]
fn written_names_stay_text_and_read_back() {
    let log = read(CLEAN.replace("wait", "\"=SUM(A1,\"\"x\"\")\"").replace("bar", "-1").replace("b,", "@b,"));
    let text = write_log(&log).unwrap().text;
    assert!(text.contains("\n'@b,0,-1,\"'=SUM(A1,\"\"x\"\")\",0,1,0,0.5,0\n"), "{text}");
    assert_eq!(Log { behavior_column: log.behavior_column.clone(), ..read(text) }, log);
}

#[test]
fn names_that_look_alike_stay_apart_with_a_warning() {
    for (first, second) in
        [("Wait", "wait"), ("wait", "wait."), ("wait", "ｗａｉｔ"), ("cafe\u{301}", "café")]
    {
        let log = read(format!("id,obs,action,reward\n1,x,{first},0\n2,x,{second},1\n"));
        assert!(log.actions().len() == 2 && log.warnings()[0].contains("count as different actions"));
    }
    assert!(read("id,obs,action,reward\n1,x,wait,0\n2,x,wade,1\n").warnings().is_empty());
}
