//! A row of Table 1: coverage grows exponentially on histories, and levels off on windows.

use beliefcover::{Abstraction, CoverageRequest, PresetRequest, Progress, coverage, preset};

fn main() -> beliefcover::Result<()> {
    let ring = preset(&PresetRequest::A {})?;
    for horizon in [5, 20, 100, 1000] {
        let window = Abstraction::Window { length: 2 };
        let request = CoverageRequest::new(ring.behavior.clone(), ring.target.clone(), horizon, window);
        let found = coverage(&ring.model, &request, Progress::none())?;
        println!(
            "H = {horizon}: L∞ is {} on histories and {} on windows",
            found.history.linf, found.r#abstract.linf
        );
    }
    Ok(())
}
