//! Times the native build on one job of `npm run bench`, given as JSON.

use beliefcover::{EvaluateRequest, LogOptions, LoggedBeliefsRequest, Progress};
use cpu_time::ProcessTime;
use serde::Deserialize;
use std::error::Error;
use std::fs;
use std::path::PathBuf;

#[derive(Deserialize)]
struct Job {
    #[serde(flatten)]
    work: Work,
    folder: PathBuf,
    repeats: Repeats,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Work {
    Cover { beliefs: PathBuf, dimension: usize, epsilon: f64 },
    Filter { model: PathBuf, log: PathBuf, last_only: bool },
    Csv { log: PathBuf, request: EvaluateRequest },
}

#[derive(Deserialize)]
struct Repeats {
    runs: u32,
    seconds: f64,
}

impl Repeats {
    /// The least CPU time of several calls, with what the last returned.
    fn best<T>(&self, call: impl Fn() -> beliefcover::Result<T>) -> beliefcover::Result<(f64, T)> {
        let (mut best, mut spent, mut runs) = (f64::INFINITY, 0.0, 0);
        loop {
            let started = ProcessTime::now();
            let result = call()?;
            let seconds = started.elapsed().as_secs_f64();
            (best, spent, runs) = (best.min(seconds), spent + seconds, runs + 1);
            if runs >= self.runs && spent >= self.seconds {
                return Ok((best, result));
            }
        }
    }
}

fn run(work: Work, repeats: &Repeats) -> Result<(f64, Vec<f64>), Box<dyn Error>> {
    let quiet = Progress::none();
    let read_log = |bytes: &[u8]| beliefcover::read_log(bytes, &LogOptions::default(), quiet);
    Ok(match work {
        Work::Cover { beliefs, dimension, epsilon } => {
            let beliefs: Vec<f64> =
                fs::read(beliefs)?.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect();
            let (seconds, net) = repeats.best(|| beliefcover::cover(&beliefs, dimension, epsilon, quiet))?;
            (seconds, net.centers.into_iter().chain(net.assignment).map(f64::from).collect())
        }
        Work::Filter { model, log, last_only } => {
            let (model, log) = (beliefcover::read_model(fs::read(model)?)?, read_log(&fs::read(log)?)?);
            let request = LoggedBeliefsRequest::default().with_last_only(last_only);
            let (seconds, found) =
                repeats.best(|| beliefcover::logged_beliefs(&model, &log, &request, quiet))?;
            (seconds, found.beliefs)
        }
        Work::Csv { log, request } => {
            let bytes = fs::read(log)?;
            let (seconds, log) = repeats.best(|| read_log(&bytes))?;
            let mean_return = number(&beliefcover::evaluate(&log, None, &request, quiet)?.estimates[0]);
            (seconds, vec![log.rows() as f64, log.episodes() as f64, mean_return])
        }
    })
}

fn number(estimate: &beliefcover::estimates::Estimate) -> f64 {
    estimate.value.and_then(|quantity| quantity.value).unwrap_or(f64::NAN)
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(job) = std::env::args().nth(1).filter(|job| job.starts_with('{')) else {
        println!("Run the benchmarks with: npm run bench");
        return Ok(());
    };
    let Job { work, folder, repeats } = serde_json::from_str(&job)?;
    let (seconds, answer) = run(work, &repeats)?;
    let file = folder.join("native.f64");
    fs::write(&file, answer.iter().flat_map(|number| number.to_ne_bytes()).collect::<Vec<_>>())?;
    println!("{}", serde_json::json!([{ "name": "native", "seconds": seconds, "file": file }]));
    Ok(())
}
