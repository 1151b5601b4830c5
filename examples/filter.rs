//! Reads a model, follows its belief through a few steps, and covers the beliefs that can be reached.

use beliefcover::{
    Policy, Progress, ReachableRequest, UpdateRequest, cover, reachable_beliefs, read_model, update_belief,
};

const DOOR: &str = "
discount: 0.95
states: shut open
actions: wait
observations: still draught
T: wait
0.9 0.1
0.2 0.8
O: wait
0.8 0.2
0.3 0.7
R: wait : open : * : * 1
";

fn main() -> beliefcover::Result<()> {
    let model = read_model(DOOR)?;
    let mut belief = model.initial();
    for observation in ["draught", "draught", "still"] {
        let request = UpdateRequest::new(belief, "wait", observation);
        belief =
            update_belief(&model, &request)?.belief.expect("every observation is possible in every state");
        println!("After {observation}, the door is open with probability {:.3}", belief[1]);
    }

    let request = ReachableRequest::new(Policy::Uniform {}, 12);
    let reached = reachable_beliefs(&model, &request, Progress::none())?;
    for epsilon in [0.5, 0.1, 0.02] {
        let found = cover(&reached.beliefs, reached.dimension, epsilon, Progress::none())?;
        println!(
            "{} balls of radius {epsilon} cover {} beliefs",
            found.centers.len(),
            found.assignment.len()
        );
    }
    Ok(())
}
