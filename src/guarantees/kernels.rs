//! One step of a two-state model, as small dense matrices.

use crate::model::Model;

/// K[a, o](s, s′): the probability of moving from s to s′ and observing o.
pub(super) type Kernel = [[f64; 2]; 2];

/// By action, then observation. Observations that an action never yields are left out.
pub(super) fn kernels(model: &Model) -> Vec<Vec<Kernel>> {
    let of_action = |action| {
        let (transition, emission) = (model.transition(action), model.emission(action));
        let kernel = |observation| {
            [0, 1].map(|from| {
                [0, 1].map(|to| transition.get(from, to) * emission.get(to as usize, observation))
            })
        };
        (0..model.observations().len() as u32).map(kernel).filter(|kernel| *kernel != [[0.0; 2]; 2]).collect()
    };
    (0..model.actions().len() as u32).map(of_action).collect()
}
