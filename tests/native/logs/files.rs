//! One log, saved in many ways and damaged in many ways.

use super::*;
use beliefcover::internal::preview_log;
use beliefcover::logs::ObservationColumn;
use beliefcover::{ErrorCode, read_model};

const CLEAN: &str = "episode,step,obs,action,reward,action_prob,target_prob
a,0,café,wait,1.5,0.5,0.25
a,1,bar,call,-2,0.125,1
b,0,bar,wait,0,0.5,0
";

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Each row of a simple CSV as a JSON object.
fn objects(csv: &str) -> Vec<String> {
    let header = csv.lines().next().unwrap();
    let value = |v: &str| if v.parse::<f64>().is_ok() { v.to_owned() } else { format!("{v:?}") };
    let object = |line: &str| {
        let pairs = header.split(',').zip(line.split(',')).map(|(k, v)| format!("{k:?}: {}", value(v)));
        format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
    };
    csv.lines().skip(1).map(object).collect()
}

#[test]
fn a_clean_file_gives_its_own_numbers() {
    let log = read(CLEAN);
    assert_eq!(log.actions(), ["call", "wait"]);
    assert_eq!(log.observations(), ["bar", "café"]);
    assert_eq!((lengths(&log), log.terminated()), (vec![2, 1], &[false, true][..]));
    assert_eq!((log.action_indices(), log.observation_indices()), (&[1, 0, 1][..], &[1, 0, 0][..]));
    assert_eq!(log.rewards(), [1.5, -2.0, 0.0]);
    assert_eq!(log.behavior_probabilities().unwrap(), [0.5, 0.125, 0.5]);
    assert_eq!(log.column("target_prob").unwrap(), [0.25, 1.0, 0.0]);
    assert!(log.warnings().is_empty());
}

#[test]
fn every_way_of_saving_gives_the_same_log() {
    let (lines, objects): (Vec<&str>, _) = (CLEAN.lines().collect(), objects(CLEAN));
    let numbered = |row: usize| format!("\"{}\",{}", row + 1, lines[row + 1]);
    let variants: Vec<Vec<u8>> = vec![
        CLEAN.replace(',', "\t").into(),
        CLEAN.replace(',', ";").replace('.', ",").into(),
        CLEAN.replace(',', "   ").into(),
        CLEAN.replace(',', " ,\u{a0}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', ",,\n\n,,,,,,,,\n").into(),
        CLEAN.trim_end().into(),
        CLEAN.replace("0.125", "12.5%").replace("-2", "(2.00)").replace("1.5", "[1.5]").into(),
        CLEAN.replace('é', "e\u{301}").into(),
        format!("\u{feff}Trial 7, second wave\n\n{CLEAN}# exported on Monday\n").into(),
        format!("# {CLEAN}").into(),
        format!("```csv\n{CLEAN}```").into(),
        table(lines[0], 3, numbered).into(),
        table(lines[0], 3, numbered).replace(',', "\t").replace('"', "").into(),
        [lines[0], lines[3], lines[2], lines[0], lines[1]].join("\n").into(),
        CLEAN.replace("bar,call", "bar\u{a0},call").chars().map(|c| c as u8).collect(),
        utf16(&format!("\u{feff}{CLEAN}")),
        objects.join("\n").into(),
        format!("// steps\n[\n{},\n]", objects.join(",\n").replace(", ", ",\n  ")).into(),
        format!("{{\"schema\": {{\"fields\": [1]}}, \"data\": [{}]}}", objects.join(",")).into(),
    ];
    for variant in variants {
        let shown = String::from_utf8_lossy(&variant);
        let log =
            try_read(&variant, LogOptions::default()).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        assert_eq!(content(&log), content(&read(CLEAN)), "{shown}");
    }
}

#[test]
fn a_legacy_encoding_is_told_from_the_first_text_that_needs_it() {
    use encoding_rs::{WINDOWS_1251, WINDOWS_1252};
    for (encoding, action, reward) in [
        (WINDOWS_1252, "call", "£2"),
        (WINDOWS_1252, "call", "2\u{a0}€"),
        (WINDOWS_1252, "don’t call", "2"),
        (WINDOWS_1252, "Größe", "2"),
        (WINDOWS_1252, "señal", "2"),
        (WINDOWS_1252, "på vei", "2"),
        (WINDOWS_1252, "5 µg", "2"),
        (WINDOWS_1252, "ação", "2"),
        (WINDOWS_1251, "позвонить клиенту", "2"),
    ] {
        for plain_rows in [0, 160_000] {
            let file = format!("action,reward\n{}{action},{reward}\n", "wait,1\n".repeat(plain_rows));
            let log = read(encoding.encode(&file).0);
            assert!(log.actions().contains(&action.to_owned()), "{action}: {:?}", log.actions());
            assert_eq!(log.rewards().last(), Some(&2.0));
        }
    }
    assert!(refusal(utf16(CLEAN)).message.contains("UTF-16 with no byte-order mark"));
}

#[test]
fn bytes_of_another_encoding_are_refused_only_where_they_matter() {
    let file =
        |row: &[u8]| [table("action,reward,note", 9000, |_| "café,1,".into()).as_bytes(), row].concat();
    assert_eq!(read(file(b"tea,0,Jos\xe9\n")).rows(), 9001);
    let error = refusal(file(b"caf\xe9,0,\n"));
    assert!(error.line == Some(9002) && error.message.contains("Save the file as UTF-8"), "{error}");
}

/// Past its first rows a file is read in blocks, and its columns are held differently.
#[test]
fn a_large_file_reads_as_a_small_one_does() {
    let rows = 30_000;
    let csv = table("id,t,obs,action,reward,mine,note", rows, |row| {
        format!("{},{},😀 {},go,{row}.25,0.{},n{row}", row / 3, row % 3, row % 7, row % 10)
    });
    let windows = csv.replace("😀 ", "\"😀 ").replace(",go", "\",go").replace('\n', "\r\n");
    let quoted_late = csv.replace("go,20000.25", "\"go\",20000.25");
    let commas = csv.replace(',', ";").replace('.', ",");
    let json = objects(&csv).join("\n").replace("}", ", \"x\": NaN}");
    for file in [
        utf16(&format!("\u{feff}{windows}")),
        windows.into(),
        quoted_late.clone().into(),
        commas.into(),
        json.into(),
    ] {
        assert!(file.len() > 1 << 20);
        let log = read(file);
        assert_eq!((log.episodes(), log.observations().len()), (rows / 3, 7));
        assert!((0..rows).all(|row| log.rewards()[row] == row as f64 + 0.25));
        assert_eq!((log.columns(), log.column("mine").unwrap()[rows - 1]), (vec!["mine".to_owned()], 0.9));
        assert!(log.column("note").unwrap_err().message.contains("\"n0\""));
    }
    let error = refusal(quoted_late.replace("29998.25", "lots"));
    assert!(
        error.line == Some(30_000) && error.message.contains("\"lots\" in episode 9999 at step 1"),
        "{error}"
    );
    let preview = preview_log(&csv.as_bytes()[..300_000], &LogOptions::default()).unwrap();
    assert_eq!((&preview.columns, &preview.rows[1][4][..]), (read(&csv).roles(), "1.25"));
}

#[test]
fn a_key_that_first_appears_late_is_named() {
    let file = |key: &str| {
        let late = format!("{{\"id\": 0, \"action\": 1, \"reward\": 0, \"{key}\": true}}");
        table("", 9000, |row| format!("{{\"id\": {}, \"action\": 1, \"reward\": 0}}", row + 1)) + &late
    };
    let log = read(file("terminated"));
    assert_warns(&log, &["\"terminated\" first appears on line 9002"]);
    assert_eq!(log.terminated()[8999..], [false, true]);
    assert_warns(&read(file("mood")), &["\"mood\"", "not read"]);
    assert_eq!(
        read_as(file("mood"), roles().with_observation("mood")).unwrap().observations(),
        ["(blank)", "true"]
    );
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
        ("a,1,", "a,01/02/2024,", 3, "Give a number on every row"),
        ("call", "\"call", 3, "never closed"),
        ("call", "", 3, "\"action\" is blank"),
        ("wait,1.5", ",", 2, "Only a row after an episode's last step"),
        (",0.5,0\n", "\n", 4, "5 fields"),
        ("b,0", "8.96749E+17,0", 4, "lost digits"),
        ("b,0", "NA,0", 4, "Give every row its episode's id"),
        ("b,0", "null,0", 4, "Give every row its episode's id"),
        ("reward", "gain", 1, "hold the reward"),
        ("target_prob", "reward", 1, "Two columns"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let error = refusal(CLEAN.replace(from, to).replace('\n', ending));
            assert!(error.line == Some(line) && error.message.contains(words), "{to}: {error}");
        }
    }
    for (second, words) in [
        ("{\"action\": 1, \"reward\": 0\n{}", "never closed"),
        ("{\"action\": 1 \"reward\": 0}", "a comma or a closing bracket is missing"),
        ("{action: 1}", "a name in double quotation marks"),
        ("{\"action\": go}", "lacks its double quotation marks"),
        ("7", "not a JSON object"),
    ] {
        let error = refusal(format!("{{\"action\": 1, \"reward\": 0}}\n{second}"));
        assert!(error.line == Some(2) && error.message.contains(words), "{second}: {error}");
    }
}

#[test]
fn a_mark_that_has_two_readings_is_refused_until_one_is_chosen() {
    for (number, with_comma, with_point) in [("1,250", 1.25, 1250.0), ("1.250", 1250.0, 1.25)] {
        // A label is no evidence.
        let file = format!("obs;action;reward\n2,3;0.5;{number}\n");
        assert!(refusal(&file).message.contains("decimal mark"));
        let with =
            |decimal| try_read(&file, LogOptions::default().with_decimal(decimal)).unwrap().rewards()[0];
        assert_eq!((with(','), with('.')), (with_comma, with_point));
    }
    assert_eq!(read("action;reward;pscore\ngo;1.250;0,5\n").rewards(), [1250.0]);
    let log = try_read("action:reward\ngo:2\n", LogOptions::default().with_separator(':')).unwrap();
    assert_eq!(log.rewards(), [2.0]);
}

#[test]
fn labels_keep_their_spelling_unless_they_are_one_whole_number() {
    let actions = |labels: &[&str]| {
        read(table("action,reward", labels.len(), |row| format!("\"{}\",0.5", labels[row])))
    };
    for labels in
        [&["1", "01,00", "1,0", "1,2"][..], &["1.0", "1.0b"], &["01.0", "1"], &["1.1", "1.10"], &["a\u{a0}b"]]
    {
        assert_eq!(actions(labels).actions(), labels);
    }
    assert_eq!(actions(&["1.0", "1", "0.5", "2.000e+00", "start"]).actions(), ["0.5", "1", "2", "start"]);
    assert_eq!(actions(&["a\u{a0}b", "a b"]).actions(), ["a b"]);
    assert_eq!(actions(&["wait", "wait", "Wait.", "ｗａｉｔ", "go"]).actions(), ["go", "wait"]);
    assert_eq!(actions(&["x2", "x²", "x..", "x"]).actions().len(), 4);
    // Pairs of coordinates are not decimals to be binned.
    assert_eq!(
        read(table("obs,action,reward", 90, |row| format!("\"{},{}\",a,1", row % 6, row % 5)))
            .observations()
            .len(),
        30
    );
}

#[test]
fn times_order_the_rows() {
    let file = |name: &str, first: &str, second: &str| {
        format!("id,{name},action,reward\nx,{first},0,2\ny,{first},0,3\nx,{second},0,1\n")
    };
    for [early, late] in [
        ["1700000000", "1700003600"],
        ["2024-03-09 23:00", "2024-03-10T01:00Z"],
        ["3/9/2024", "3/13/2024"],
        ["13/3/2024", "2/4/2024"],
        ["1/2/2024", "1/3/2024"],
        ["11:05 AM", "1:05 PM"],
        ["2 days 00:00:00", "10 days 00:00:00"],
    ] {
        for name in ["time", "sequence_number"] {
            assert_eq!(read(file(name, late, early)).rewards(), [1.0, 2.0, 3.0], "{early}");
        }
    }
    assert_eq!(read(file("date,time", "2024-03-02,1:00", "2024-03-01,23:00")).rewards(), [1.0, 2.0, 3.0]);
    let shuffled = "id,date,action,reward\nx,2/3/2024,0,1\nx,1/4/2024,0,2\nx,1/2/2024,0,3\n";
    assert!(refusal(shuffled).message.contains("The day or the month may be first"));
}

#[test]
fn episodes_of_one_step_are_in_order_of_time() {
    for file in [
        "user,action,reward\nzoe,a,1\nann,a,2\n",
        "user,date,action,reward\nann,2024-02-01,a,2\nzoe,2024-01-01,a,1\n",
        "timestamp,action,reward\n1700000060,a,2\n1700000000,a,1\n",
    ] {
        assert_eq!(read(file).rewards(), [1.0, 2.0], "{file}");
    }
}

#[test]
fn a_guessed_time_never_blocks_a_file_that_is_in_order() {
    for [first, second] in
        [["morning", "evening"], ["2024-03-01", ""], ["23:00", "01:00"], ["1/2/2024", "2/1/2024"]]
    {
        let file = format!("id,time,action,reward\nx,{first},0,1\nx,{second},0,2\n");
        assert_eq!(read(&file).rewards(), [1.0, 2.0], "{first}");
    }
    let words = "id,time,action,reward\nx,morning,0,1\n";
    assert_warns(&read(words), &["\"time\"", "keep their order"]);
    assert_eq!(read_as(words, roles().with_time("time")).unwrap_err().line, Some(2));
}

#[test]
fn observations_combine_and_measurements_are_binned() {
    let file = table("", 400, |row| {
        format!("{{\"obs\": [{row}.5, {}], \"action\": [1.0], \"reward\": 0}}", row % 2)
    });
    let log = read(&file);
    assert_eq!((log.observations().len(), log.actions()), (8, &["1".to_owned()][..]));
    assert_eq!(log.observations()[3], "100 ≤ obs.0 < 200, obs.1 = 1");
    assert_eq!(log.observation_indices().iter().filter(|&&seen| seen == 3).count(), 50);
    let edges = ObservationColumn::Edges { name: "obs.0".into(), edges: vec![1.5] };
    let log = read_as(&file, roles().with_observation(edges)).unwrap();
    assert_eq!(log.observations(), ["obs.0 < 1.5", "obs.0 ≥ 1.5"]);
    assert_eq!(log.observation_indices()[..3], [0, 1, 1]);
    assert_warns(
        &read_as(&file, roles().with_observation("obs.0")).unwrap(),
        &["its own observation", "\"obs.0\""],
    );
}

#[test]
fn a_column_that_holds_no_probabilities_says_so_when_a_target_names_it() {
    let log = read("action,reward,mine,age\n0,1,0.5,0.5\n1,0,0.25,31\n");
    assert_eq!(log.column("mine").unwrap(), [0.5, 0.25]);
    assert_eq!(log.column("age").unwrap_err().line, Some(3));
}

#[test]
fn written_names_stay_text_and_read_back() {
    let text = content(&read(
        CLEAN.replace("wait", "\"=SUM(A1,\"\"x\"\")\"").replace("bar", "-1").replace("b,0", "@b,0"),
    ));
    assert!(text.contains("\n'@b,0,-1,\"'=SUM(A1,\"\"x\"\")\",0,1,0,0.5,0\n"), "{text}");
    assert_eq!(content(&read(&text)), text);
}

#[test]
fn other_formats_are_refused_by_name() {
    let files: [(&[u8], &str); 8] = [
        (b"PK\x03\x04\x14\0\0\0\0\0actions.npy", ".npz"),
        (b"\x1f\x8b\x08\0\0\0", ".RData"),
        (b"RDX3\nX\n\0\0", "write.csv"),
        (b"\x80\x04\x95", "pickle"),
        (b"// Exported by storm\n@type: POMDP\n@parameters\n", "DRN"),
        (b"const int N = 2;\nmodule pump\n  x : [0..N];\nendmodule\n", "PRISM"),
        (b"shared |user age=3\n|arm a\n0:-1:0.25 |arm b\n", "Vowpal Wabbit"),
        (b"1:2:0.4 | a c\n", "action,cost,action_prob"),
    ];
    for (file, name) in files {
        for error in [refusal(file), read_model(file).unwrap_err()] {
            assert!(error.code == ErrorCode::Unsupported && error.message.contains(name), "{name}: {error}");
        }
    }
    // The remedy works.
    assert_eq!(read("action,cost,action_prob\n1,2,0.4\n").rewards(), [-2.0]);
    assert!(
        refusal("{\"columns\": [\"action\", \"reward\"], \"data\": [[0, 1]]}").message.contains("orient")
    );
}

#[test]
fn a_row_of_totals_is_no_episode() {
    let people = table("id,action,reward", 12, |row| format!("{row},{},{}.5", row % 2, row));
    let wide = table("id,a1,a2,y", 12, |row| format!("{row},{},{},{row}", row % 2, row / 6));
    let arms = "action,reward\nA,1000\nB,900\n".to_owned();
    for (clean, totals) in [(&people, "Summe,6,72"), (&wide, ",6,6,66"), (&arms, "Grand total,1900")] {
        let file = format!("{clean}{totals}\n");
        let error = refusal(&file);
        assert_eq!(error.line, Some(file.lines().count() as u32), "{error}");
        assert!(error.message.contains("adds up the others"), "{error}");
        let lenient = try_read(&file, LogOptions::default().with_drop_invalid(true)).unwrap();
        assert_eq!(lenient.rewards(), read(clean).rewards());
    }
    // One sum, or two short ones, may be chance.
    assert_eq!(read(format!("{people}12,1,72\n")).episodes(), 13);
    assert_eq!(read("action,reward\n1,10\n2,10\n3,20\n").episodes(), 3);
}
