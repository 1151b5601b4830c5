//! Formats that are often brought and are not read. Each is refused by name, with a way to convert it.

use crate::error::{Error, ErrorCode, Result};

const R_DATA: &str =
    "In R, open it with load() or readRDS(), and save the data frame with write.csv(frame, \"log.csv\").";
const NUMPY_ARCHIVE: &str = "a NumPy .npz archive. Save its arrays as a table: pandas.DataFrame({key: list(array) for \
    key, array in numpy.load(path).items()}).to_json(\"log.jsonl\", orient=\"records\", lines=True, double_precision=15).";

/// By their first bytes.
const BINARY: [(&[u8], &str); 12] = [
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as CSV."),
    (b"\x28\xb5\x2f\xfd", "compressed with Zstandard. Unpack it first."),
    (
        b"PAR1",
        "a Parquet file, which can hold only a log. In JavaScript, give readParquet's columns to logFromColumns.",
    ),
    (b"ARROW1", "an Arrow or Feather file. Save it as CSV: pandas.read_feather(path).to_csv(\"log.csv\")."),
    (b"\x89HDF", "an HDF5 file. Save its arrays as the columns of a CSV file."),
    (
        b"\x93NUMPY",
        "a NumPy array. Save it as CSV: numpy.savetxt(\"log.csv\", array, delimiter=\",\", header=\"action,reward,…\").",
    ),
    (b"SQLite format", "an SQLite database. Export the table as CSV, with a header."),
    (b"<stata_dta>", "a Stata data set. Save it as CSV, with export delimited."),
    (b"$FL2", "an SPSS data set. Save it as CSV."),
    (b"MATLAB 5", "a MATLAB file. Save the table as CSV, with writetable."),
    (b"%PDF", "a PDF. Give the data as plain text."),
    (b"\xff\xfe\0\0", "in UTF-32. Save it as UTF-8."),
];

fn refuse(what: &str) -> Result<()> {
    Err(Error::new(ErrorCode::Unsupported, format!("This file is {what}")))
}

/// `head` is the first bytes of a file.
pub fn refuse_binary(head: &[u8]) -> Result<()> {
    // R compresses its files in any of these three ways.
    let compressed = |tool| {
        refuse(&format!("compressed with {tool}. Unpack it first, unless it is R's .RData or .rds. {R_DATA}"))
    };
    match head {
        [0x1f, 0x8b, ..] => compressed("gzip"),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => compressed("bzip2"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => compressed("xz"),
        [b'R', b'D', b'X' | b'A', b'2' | b'3', b'\n', ..] | [b'X', b'\n', 0, 0, ..] => {
            refuse(&format!("R's .RData or .rds. {R_DATA}"))
        }
        [b'P', b'K', 3, 4, ..] if head.windows(4).any(|name| name == b".npy") => refuse(NUMPY_ARCHIVE),
        [b'P', b'K', 3, 4, ..] => {
            refuse("a workbook or a compressed zip archive. Save the sheet as CSV, or unpack the archive.")
        }
        [0x80, 2..=5, ..] => {
            refuse("a Python pickle. Load it, and save it with pandas.DataFrame(data).to_csv(\"log.csv\").")
        }
        _ => {
            BINARY.iter().filter(|format| head.starts_with(format.0)).try_for_each(|format| refuse(format.1))
        }
    }
}

/// `head` is the first text of a file.
pub fn refuse_text(head: &str) -> Result<()> {
    const AS_MODEL: &str =
        "Write its transitions, observations and rewards as a .pomdp, POMDPX or JSON model.";
    let head = &head[..head.floor_char_boundary(1 << 16)];
    let lines = || {
        let lines = head.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
        lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
    };
    let first = lines().next().unwrap_or_default();
    if first.contains('\0') || head.bytes().take(1024).filter(|&byte| byte < 9).count() > 16 {
        Err(Error::new(
            ErrorCode::Syntax,
            "This file is not text, or is UTF-16 with no byte-order mark. Save it as plain text, in UTF-8.",
        ))
    } else if ["pomdp", "mdp", "dtmc", "ctmc", "popta"].contains(&first)
        || lines().any(|line| line == "endmodule")
    {
        refuse(&format!("a PRISM model, which is not read. {AS_MODEL}"))
    } else if first.starts_with("@type") {
        refuse(&format!("a model in Storm's DRN format, which is not read. {AS_MODEL}"))
    } else if lines().take(100).any(is_vowpal_wabbit) && lines().take(100).all(|line| line.contains('|')) {
        refuse(
            "in Vowpal Wabbit's text format, which is not read. Write each label action:cost:probability as a row of \
            a CSV file with the header action,cost,action_prob. Its DSJSON logs are read as they are.",
        )
    } else {
        Ok(())
    }
}

/// Whether a line has a label such as `2:-4:0.6`, and then features after a bar.
fn is_vowpal_wabbit(line: &str) -> bool {
    let is_label = |word: &str| {
        let numbers: Vec<f64> = word.split(':').map_while(|part| part.parse().ok()).collect();
        matches!(numbers[..], [_, _, probability] if probability > 0.0 && probability <= 1.0)
            && !word.ends_with(":01")
    };
    line.split_once('|').is_some_and(|(label, _)| label.split_whitespace().any(is_label))
}
