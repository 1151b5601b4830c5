//! Logs episodes under one policy, estimates another's value from them, and compares with the truth.

use beliefcover::{
    Abstraction, Estimator, EvaluateRequest, PresetRequest, Progress, SimulateRequest, ValueRequest,
    evaluate, preset, simulate, value,
};

const HORIZON: u32 = 32;

fn main() -> beliefcover::Result<()> {
    let machine = preset(&PresetRequest::Machine {})?;
    let (model, target) = (&machine.model, machine.target);

    let request = ValueRequest::new(target.clone(), Some(HORIZON));
    println!("The true value: {}", value(model, &request, Progress::none())?);

    let request = SimulateRequest::new(machine.behavior, 1000, HORIZON);
    let log = simulate(model, &request, Progress::none())?;

    let mut request = EvaluateRequest::new(target, model.discount());
    request.estimators = Some(vec![Estimator::Is {}, Estimator::fqe(Some(Abstraction::cover(0.05)))]);
    let evaluation = evaluate(&log, Some(model), &request, Progress::none())?;
    for (name, estimate) in ["Importance sampling", "FQE on a cover"].iter().zip(evaluation.estimates) {
        match estimate.value {
            Some(value) => println!("{name}: {value}"),
            None => println!("{name} can't run: {}", estimate.unavailable.unwrap_or_default()),
        }
    }
    Ok(())
}
